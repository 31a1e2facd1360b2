package appendlog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/aof"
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
	names, err := d.Disk.List(d.path(""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func (d *directory) exists(path string) bool {
	file, err := d.Disk.Open(path, os.O_RDONLY)
	if err == nil {
		_ = file.Close() // Nothing was written.
	}
	return !errors.Is(err, fs.ErrNotExist)
}

func (d *directory) make() error {
	if err := d.Disk.Mkdir(d.path("")); err != nil {
		return err
	}
	return d.Disk.SyncDir(d.Dir)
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

// claimed returns an error while another server appends to the log. A last increment is always
// open for writing, which serves as the lock, so logs of other names can share the directory.
func (d *directory) claimed() error {
	manifest, _ := d.readManifest(d.manifestPath()) // Loading reports what cannot be read.
	if len(manifest.Increments) == 0 {
		return nil
	}
	file, err := d.Disk.Open(d.path(manifest.Increments[len(manifest.Increments)-1].Name), os.O_WRONLY)
	if errors.Is(err, disk.ErrInUse) {
		return fmt.Errorf("another server is writing to the append-only file in %s; "+
			"give each a dir or an appendfilename of its own", d.path(""))
	}
	if err == nil {
		_ = file.Close() // Nothing was written.
	}
	return nil
}

// awaitUnclaimed is claimed, with time for a server that has answered SHUTDOWN to close its files.
func (d *directory) awaitUnclaimed() error {
	const patience, pause = time.Second, 10 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		if err := d.claimed(); err == nil || time.Since(start) > patience {
			return err
		}
	}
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
