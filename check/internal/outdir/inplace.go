package outdir

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/filelock"
)

// ErrInUse says that a server is running on the files.
var ErrInUse = errors.New("stop the server first")

// Change is a file that is about to be replaced or created.
type Change struct {
	Path string
	// From and To are its sizes before and after.
	From, To int64

	staged string
	// original is nil if the file is new.
	original fs.FileInfo
}

// Within stages files inside home, the directory that they are for.
func Within(home string) (*Dir, error) {
	staging, err := os.MkdirTemp(home, stagingName)
	if err != nil {
		return nil, err
	}
	return &Dir{staging: staging, destination: home}, nil
}

// Changes returns the files of a staged subdirectory that differ from those in the home directory.
// They are in an order that is safe to interrupt: later parts of an AOF first, so that what is left is
// always an earlier state, and the manifest last.
func (d *Dir) Changes(subdirectory string) ([]Change, error) {
	entries, err := os.ReadDir(d.Path(subdirectory))
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, entry := range entries {
		change := Change{Path: filepath.Join(d.destination, entry.Name()), staged: filepath.Join(d.Path(subdirectory), entry.Name())}
		if resolved, err := filepath.EvalSymlinks(change.Path); err == nil {
			change.Path = resolved
		}
		d.counterparts = append(d.counterparts, change.Path)
		after, staged, err := digest(change.staged)
		if err != nil {
			return nil, err
		}
		before, original, err := digest(change.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if change.To, change.original = staged.Size(), original; original != nil {
			change.From = original.Size()
		}
		if !bytes.Equal(before, after) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(len(b.staged), len(a.staged)), strings.Compare(b.staged, a.staged))
	})
	return changes, nil
}

func (c Change) rank() int {
	switch {
	case strings.HasSuffix(c.staged, ".incr.aof"):
		return 0
	case strings.HasSuffix(c.staged, ".manifest"):
		return 2
	}
	return 1
}

func digest(path string) ([]byte, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return sum.Sum(nil), info, err
}

// CheckUnused finds the servers that take no lock. One that writes to any part of an AOF would undo its repair.
func (d *Dir) CheckUnused() error {
	if path, pid := filelock.Writer(d.counterparts...); path != "" {
		return fmt.Errorf("process %d has %s open for writing, so nothing was changed: %w", pid, path, ErrInUse)
	}
	return nil
}

// Replace carries out the changes, and returns the paths of the originals. Every backup exists before the
// first file is replaced, and no name is ever missing: a server that found none would start empty.
func (d *Dir) Replace(changes []Change) (backups []string, err error) {
	if err := d.CheckUnused(); err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.original == nil {
			continue
		}
		now, err := os.Stat(change.Path)
		if err != nil {
			return nil, err
		}
		if now.Size() != change.From || !now.ModTime().Equal(change.original.ModTime()) {
			return nil, fmt.Errorf("%s changed during the repair: %w", change.Path, ErrInUse)
		}
		if err := inherit(change.staged, change.original); err != nil {
			return nil, err
		}
		backup, err := backUp(change.Path)
		if err != nil {
			return nil, fmt.Errorf("no backup could be kept, so nothing was changed; use respgauge repair: %w", err)
		}
		backups = append(backups, backup)
	}
	if err := syncDirectory(d.destination); err != nil {
		return nil, err
	}
	for _, change := range changes {
		if err := errors.Join(os.Rename(change.staged, change.Path), syncDirectory(filepath.Dir(change.Path))); err != nil {
			return nil, err
		}
	}
	return backups, nil
}

// backUp gives a file a second name, which takes no room, and never that of an earlier backup.
func backUp(path string) (string, error) {
	backup := path + ".bak"
	for n := 2; ; n++ {
		if err := os.Link(path, backup); !errors.Is(err, fs.ErrExist) {
			return backup, err
		}
		backup = fmt.Sprintf("%s.%d.bak", path, n)
	}
}
