package aoffiles

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/filelock"
	"github.com/respgauge/respgauge/refserver/internal/disk"
)

// stagedPrefix marks a file that no manifest lists yet.
const stagedPrefix = "temp-"

// Location says where a log's files are.
type Location struct {
	Disk disk.Disk
	// Dir, DirName and FileName are the directives dir, appenddirname and appendfilename.
	Dir, DirName, FileName string
}

// Claim makes the log's directory and locks it. Whoever calls Open, Load or New holds this claim
// first, and until the log is closed.
func (at Location) Claim() (release func(), err error) {
	dir := filepath.Join(at.Dir, at.DirName)
	if err := at.Disk.Mkdir(dir); err != nil {
		return nil, err
	}
	if err := at.Disk.SyncDir(at.Dir); err != nil {
		return nil, err
	}
	return at.lock(dir)
}

func (at Location) lock(dir string) (release func(), err error) {
	if release, err = at.Disk.Lock(dir); errors.Is(err, filelock.ErrHeld) {
		err = fmt.Errorf("cannot use the append-only file in %s: %w by another server or a repair; "+
			"give each server a dir or an appenddirname of its own", dir, err)
	}
	return release, err
}

// directory is the appendonlydir.
type directory struct {
	Location
	manifest aof.Manifest
}

func (d *directory) path(name string) string {
	return filepath.Join(d.Dir, d.DirName, name)
}

func (d *directory) staged(part aof.Part) string {
	return d.path(stagedPrefix + part.Name)
}

func (d *directory) manifestPath() string {
	return d.path(d.FileName + aof.ManifestSuffix)
}

func (d *directory) nextManifestPath() string {
	return d.path(stagedPrefix + d.FileName + ".next")
}

// singlePath is where servers before Redis 7 keep the whole log.
func (d *directory) singlePath() string {
	return filepath.Join(d.Dir, d.FileName)
}

func (d *directory) names() ([]string, error) {
	return d.Disk.List(d.path(""))
}

func (d *directory) exists(path string) bool {
	file, err := d.Disk.Open(path, os.O_RDONLY)
	if err == nil {
		_ = file.Close() // Nothing was written.
	}
	return !errors.Is(err, fs.ErrNotExist)
}

func (d *directory) readManifest(path string) (manifest aof.Manifest, err error) {
	err = disk.Read(d.Disk, path, func(content *io.SectionReader) error {
		text, err := io.ReadAll(content)
		if err == nil {
			manifest, err = aof.ParseManifest(text)
		}
		return err
	})
	return manifest, err
}

// nextParts returns a base and an increment whose names are not taken.
func (d *directory) nextParts(isRDB bool) (base, increment aof.Part, err error) {
	names, err := d.names()
	present := aof.Rebuild(d.FileName, names)
	last := int64(0)
	for _, part := range slices.Concat(present.Increments, d.manifest.Increments) {
		last = max(last, part.Seq)
	}
	return aof.BasePart(d.FileName, present.Base.Seq+1, isRDB), aof.IncrementPart(d.FileName, last+1), err
}

// publish replaces the manifest, and gives its staged parts their names. Several renames are not
// one step, so the new manifest reaches the disk first, and a start finishes what was interrupted.
func (d *directory) publish(next aof.Manifest) error {
	err := disk.WriteFile(d.Disk, d.nextManifestPath(), func(w io.Writer) error {
		_, err := w.Write(next.Bytes())
		return err
	})
	if err == nil {
		err = d.Disk.SyncDir(d.path(""))
	}
	if err != nil {
		return err
	}
	return d.install(next)
}

func (d *directory) install(next aof.Manifest) error {
	for _, part := range next.Parts() {
		if d.exists(d.path(part.Name)) || !d.exists(d.staged(part)) {
			continue
		}
		if err := d.Disk.Rename(d.staged(part), d.path(part.Name)); err != nil {
			return err
		}
	}
	if err := d.Disk.SyncDir(d.path("")); err != nil {
		return err
	}
	if err := d.Disk.Rename(d.nextManifestPath(), d.manifestPath()); err != nil {
		return err
	}
	d.manifest = next
	return d.Disk.SyncDir(d.path(""))
}

// finishPublishing installs a new manifest if one of its new parts already has its name.
func (d *directory) finishPublishing() error {
	next, err := d.readManifest(d.nextManifestPath())
	if err != nil {
		return nil // There is none, or it was never whole and so never acted on.
	}
	isBegun := false
	for _, part := range next.Parts() {
		isNamed := d.exists(d.path(part.Name))
		if !isNamed && !d.exists(d.staged(part)) {
			return nil
		}
		isBegun = isBegun || isNamed && !slices.Contains(d.manifest.Parts(), part)
	}
	if !isBegun {
		return nil
	}
	return d.install(next)
}

// sweep removes the files that a rewrite has replaced or abandoned. What stays only takes room,
// and the next sweep tries again.
func (d *directory) sweep(keepHistory bool) {
	names, _ := d.names()
	for _, name := range names {
		if strings.HasPrefix(name, stagedPrefix+d.FileName+".") {
			_ = d.Disk.Remove(d.path(name))
		}
	}
	if keepHistory || len(d.manifest.History) == 0 {
		return
	}
	next := d.manifest
	next.History = slices.DeleteFunc(slices.Clone(next.History), func(part aof.Part) bool {
		if slices.ContainsFunc(next.Parts(), func(live aof.Part) bool { return live.Name == part.Name }) {
			return true
		}
		err := d.Disk.Remove(d.path(part.Name))
		return err == nil || errors.Is(err, fs.ErrNotExist)
	})
	_ = d.publish(next)
}
