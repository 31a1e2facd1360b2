// Package disk owns how the server's files are made to last: locking, replacing and syncing them.
// Snapshots and the append-only file go through a Disk, so that tests can make it fill up, fail
// and lose power.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/respgauge/respgauge/internal/filelock"
)

// Disk holds files. Nothing written survives a power cut for certain until its file is synced,
// and no name until its directory is.
type Disk interface {
	// Open opens a file with the flags of [os.OpenFile]. Writes go to its end.
	Open(path string, flag int) (File, error)
	// CreateLike makes a new file for reading and writing, with the permissions of model if that exists.
	CreateLike(path, model string) (File, error)
	// List returns the names in a directory, sorted.
	List(dir string) ([]string, error)
	// Mkdir does nothing if the directory exists.
	Mkdir(dir string) error
	Rename(from, to string) error
	Remove(path string) error
	SyncDir(dir string) error
	// Lock claims a file or directory against other servers and repairs, or fails with [filelock.ErrHeld].
	Lock(path string) (release func(), err error)
}

// File is an open file.
type File interface {
	io.ReaderAt
	io.WriteCloser
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
}

// Create is the flag for a new or emptied file.
const Create = os.O_WRONLY | os.O_CREATE | os.O_TRUNC

// WriteFile creates a file, fills it and syncs it.
func WriteFile(d Disk, path string, fill func(io.Writer) error) error {
	file, err := d.Open(path, Create)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Read hands the content of a file to use.
func Read(d Disk, path string, use func(content *io.SectionReader) error) error {
	file, err := d.Open(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	return ReadOpen(file, use)
}

// ReadOpen is Read for a file that is open.
func ReadOpen(file File, use func(content *io.SectionReader) error) error {
	size, err := file.Size()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, size))
}

// Real is the operating system's file system.
type Real struct{}

func (Real) Open(path string, flag int) (File, error) {
	file, err := os.OpenFile(path, flag|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	return realFile{file}, nil
}

func (Real) CreateLike(path, model string) (File, error) {
	mode := fs.FileMode(0o644)
	existing, err := os.Lstat(model)
	hasModel := err == nil && existing.Mode().IsRegular()
	if hasModel {
		mode = existing.Mode().Perm()
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, mode)
	if err != nil {
		return nil, err
	}
	if hasModel {
		_ = file.Chmod(mode) // This gives back what the umask took, so a failure only leaves it stricter.
	}
	return realFile{file}, nil
}

func (Real) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (Real) Mkdir(dir string) error {
	if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (Real) Rename(from, to string) error {
	return os.Rename(from, to)
}

func (Real) Remove(path string) error {
	return os.Remove(path)
}

func (Real) SyncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (Real) Lock(path string) (release func(), err error) {
	return filelock.Dir(path, filelock.Exclusive)
}

type realFile struct {
	*os.File
}

func (f realFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
