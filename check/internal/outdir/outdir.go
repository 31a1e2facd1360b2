// Package outdir writes a directory that appears whole or not at all, and changes files in place without losing a byte.
package outdir

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const stagingName = ".respgauge-unfinished-*"

// Dir is a hidden staging directory that becomes the destination on Commit.
type Dir struct {
	staging     string
	destination string
}

// New stages a directory for destination, which must be missing or hold only files with the spared suffixes.
func New(destination string, spared ...string) (*Dir, error) {
	destination, err := filepath.Abs(destination)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(destination)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, suffix := range spared {
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), suffix) })
	}
	if slices.ContainsFunc(entries, IsContent) {
		return nil, fmt.Errorf("%s is not empty: name a new directory", destination)
	}
	if err == nil {
		// It may be a mount point, or have the owner and mode that the server needs.
		return Within(destination)
	}
	parent := filepath.Dir(destination)
	if err := os.MkdirAll(parent, 0o750); err != nil {
		return nil, err
	}
	staging, err := os.MkdirTemp(parent, stagingName)
	if err != nil {
		return nil, err
	}
	return &Dir{staging: staging, destination: destination}, nil
}

// IsContent is false for what a killed repair left, and for what a new file system comes with.
func IsContent(entry fs.DirEntry) bool {
	isStaging, _ := filepath.Match(stagingName, entry.Name())
	return !isStaging && entry.Name() != "lost+found"
}

// Path returns where the file of that name is until Commit.
func (d *Dir) Path(name string) string {
	return filepath.Join(d.staging, name)
}

// WriteFile creates the file name, which may lie in a subdirectory, fills it through a buffer and syncs it.
func (d *Dir) WriteFile(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q lies outside the output directory", name)
	}
	path := d.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// The server must be able to append to a copy of a read-only backup.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode|0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	if err = fill(buffered); err == nil {
		err = errors.Join(buffered.Flush(), file.Sync())
	}
	return errors.Join(err, file.Close(), syncDirectory(filepath.Dir(path)))
}

// Commit moves the staged directory to its destination.
func (d *Dir) Commit() error {
	if err := syncDirectory(d.staging); err != nil {
		return err
	}
	if filepath.Dir(d.staging) == d.destination {
		return d.moveUp()
	}
	if err := os.Rename(d.staging, d.destination); err != nil {
		return err
	}
	return syncDirectory(filepath.Dir(d.destination))
}

// moveUp moves each staged data set, a file or an appendonlydir, whole into the directory around it.
func (d *Dir) moveUp() error {
	entries, err := os.ReadDir(d.staging)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(d.destination, entry.Name())
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s appeared during the repair", path)
		}
		if err := os.Rename(d.Path(entry.Name()), path); err != nil {
			return err
		}
	}
	return syncDirectory(d.destination)
}

// Discard removes whatever is still staged.
func (d *Dir) Discard() {
	_ = os.RemoveAll(d.staging) // What stays is hidden, and its name says that it is unfinished.
}

func syncDirectory(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
