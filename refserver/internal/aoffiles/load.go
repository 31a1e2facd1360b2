package aoffiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/shell"
	"github.com/respgauge/respgauge/refserver/internal/disk"
)

// ErrNoLog says that a location holds no log.
var ErrNoLog = errors.New("there is no append-only file")

// Loader takes in the content of a log.
type Loader struct {
	// RDB loads the snapshot that r starts with, and returns its size.
	RDB func(r io.Reader) (int64, error)
	// Run runs a command. Those of a transaction come only once it is whole, without MULTI and EXEC.
	Run func(args [][]byte) error
	// CutsTorn allows a tail that breaks off, and MaxCorrupt a malformed one of up to so many bytes.
	CutsTorn   bool
	MaxCorrupt int64
	// Cut is told that such a tail was moved to a file of its own.
	Cut func(path string, size int64, savedAs string)
}

// DamageError is a log that cannot be loaded as it is.
type DamageError struct {
	// Log is the file or directory to repair.
	Log string
	Err error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%v\nNothing was changed. To see the damage and write a repaired copy:\n  %s\n  %s", e.Err,
		shell.Join("respgauge", "check", e.Log), shell.Join("respgauge", "repair", e.Log, "--out", "fixed"))
}

func (e *DamageError) Unwrap() error {
	return e.Err
}

// Open loads the log at a location and makes it ready for more. A single file, as Redis 6.2 writes
// it, becomes the base of a multi-part log.
func Open(at Location, settings Settings, loader Loader) (*Log, error) {
	l := newLog(directory{Location: at}, settings)
	d := &l.dir
	// A single file lies outside the claimed directory, so a repair of it locks the one that it is in.
	if d.exists(d.singlePath()) && d.path("") != d.Dir {
		release, err := at.lock(d.Dir)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	size, err := d.load(loader)
	if err == nil && d.isSingleFile() {
		err = d.upgrade()
	}
	if err == nil {
		d.sweep(settings.KeepHistory)
		l.file, err = d.openLastIncrement()
	}
	if err != nil {
		return nil, err
	}
	l.status.Size, l.status.BaseSize = size, size
	l.upkeep.Go(l.keepUp)
	return l, nil
}

// Load only loads the log at a location, which nothing may be writing to.
func Load(at Location, loader Loader) error {
	_, err := (&directory{Location: at}).load(loader)
	return err
}

// load returns the size of all files.
func (d *directory) load(loader Loader) (int64, error) {
	var err error
	if d.manifest, err = d.readManifest(d.manifestPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, &DamageError{d.path(""), fmt.Errorf("%s: %w", d.manifestPath(), err)}
	}
	if err := d.finishPublishing(); err != nil {
		return 0, err
	}
	subject := d.path("")
	paths, err := d.paths()
	if err != nil {
		return 0, &DamageError{subject, err}
	}
	if d.isSingleFile() {
		subject, paths = d.singlePath(), []string{d.singlePath()}
	}
	if len(paths) == 0 {
		return 0, ErrNoLog
	}
	total := int64(0)
	for i, path := range paths {
		size, err := d.loadFile(path, loader, d.mayBeTorn(paths, i))
		if err != nil {
			return 0, &DamageError{subject, fmt.Errorf("%s: %w", path, err)}
		}
		total += size
	}
	return total, nil
}

// paths returns the files that the manifest lists, unless the directory has data that it does not.
func (d *directory) paths() ([]string, error) {
	names, err := d.names()
	if err != nil {
		return nil, err
	}
	listed := d.manifest.Parts()
	present := aof.Rebuild(d.FileName, names)
	if len(listed) == 0 && len(present.Parts()) > 0 {
		return nil, fmt.Errorf("%s is missing, and %s would be lost without it", d.manifestPath(), present.Parts()[0].Name)
	}
	for _, part := range present.Increments {
		isLater := len(d.manifest.Increments) == 0 || part.Seq > d.manifest.Increments[0].Seq
		isKnown := slices.Contains(listed, part) || slices.Contains(d.manifest.History, part)
		if isLater && !isKnown && !d.isEmpty(d.path(part.Name)) {
			return nil, fmt.Errorf("%s holds later writes, but the manifest does not list it", d.path(part.Name))
		}
	}
	var paths []string
	for _, part := range listed {
		paths = append(paths, d.path(part.Name))
	}
	return paths, nil
}

func (d *directory) isEmpty(path string) (isEmpty bool) {
	_ = disk.Read(d.Disk, path, func(content *io.SectionReader) error { // Loading reports what cannot be read.
		isEmpty = content.Size() == 0
		return nil
	})
	return isEmpty
}

// mayBeTorn reports whether a crash can have interrupted a write to one of the files.
func (d *directory) mayBeTorn(paths []string, index int) bool {
	later := paths[index+1:]
	isBase := index == 0 && d.manifest.Base.Name != ""
	return len(later) == 0 || !isBase && !slices.ContainsFunc(later, func(path string) bool { return !d.isEmpty(path) })
}

// isSingleFile reports whether the log is one file outside the directory, which it still is if an upgrade was interrupted.
func (d *directory) isSingleFile() bool {
	parts := d.manifest.Parts()
	isMoving := len(parts) == 1 && parts[0].Name == d.FileName && !d.exists(d.path(d.FileName))
	return (len(parts) == 0 || isMoving) && d.exists(d.singlePath())
}

func (d *directory) upgrade() error {
	if err := d.publish(aof.Manifest{Base: aof.Part{Name: d.FileName, Seq: 1}}); err != nil {
		return err
	}
	if err := d.Disk.Rename(d.singlePath(), d.path(d.FileName)); err != nil {
		return err
	}
	return errors.Join(d.Disk.SyncDir(d.path("")), d.Disk.SyncDir(d.Dir))
}

func (d *directory) openLastIncrement() (disk.File, error) {
	if n := len(d.manifest.Increments); n > 0 {
		file, err := d.Disk.Open(d.path(d.manifest.Increments[n-1].Name), os.O_WRONLY)
		if err != nil {
			return nil, err
		}
		// A killed server may have left writes, or a new manifest, that were never synced.
		if err := errors.Join(file.Sync(), d.Disk.SyncDir(d.path(""))); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return file, nil
	}
	_, increment, err := d.nextParts(true)
	if err != nil {
		return nil, err
	}
	return d.addIncrement(increment, false)
}

// loadFile returns the size that the file is left with.
func (d *directory) loadFile(path string, loader Loader, mayBeTorn bool) (whole int64, err error) {
	err = disk.Read(d.Disk, path, func(content *io.SectionReader) error {
		whole, err = replay(content, loader)
		_, isCorrupt := errors.AsType[*aof.Hole](err)
		switch {
		case isCorrupt && mayBeTorn && content.Size()-whole <= loader.MaxCorrupt:
		case err != nil || whole == content.Size():
			return err
		case !mayBeTorn:
			return fmt.Errorf("it breaks off at offset %d, but is not the last file of the log", whole)
		case !loader.CutsTorn:
			return fmt.Errorf("it breaks off at offset %d, and aof-load-truncated is no", whole)
		}
		savedAs, err := d.cut(path, io.NewSectionReader(content, whole, content.Size()-whole), whole)
		if err == nil {
			loader.Cut(path, content.Size()-whole, savedAs)
		}
		return err
	})
	return whole, err
}

// cut moves the tail of a file, from an offset on, to a new file beside it.
func (d *directory) cut(path string, tail io.Reader, offset int64) (savedAs string, err error) {
	for n := 1; savedAs == "" || d.exists(savedAs); n++ {
		savedAs = fmt.Sprintf("%s.torn-%d.bak", path, n)
	}
	err = disk.WriteFile(d.Disk, savedAs, func(w io.Writer) error {
		_, err := io.Copy(w, tail)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("saving its torn tail: %w", err)
	}
	if err := d.Disk.SyncDir(filepath.Dir(path)); err != nil {
		return "", err
	}
	file, err := d.Disk.Open(path, os.O_WRONLY)
	if err != nil {
		return "", err
	}
	return savedAs, errors.Join(file.Truncate(offset), file.Sync(), file.Close())
}
