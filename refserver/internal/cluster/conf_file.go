package cluster

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/respgauge/respgauge/internal/filelock"
	"github.com/respgauge/respgauge/refserver/internal/disk"
)

// confFile is nodes.conf. It stays locked, because two servers that shared it
// would be one node with two votes.
type confFile struct {
	path   string
	latest atomic.Pointer[string] // the text that it should have

	mu      sync.Mutex // held while writing
	locked  *os.File
	written *string
}

// open creates the file if it is missing, and returns its text.
func (f *confFile) open(path string) (text string, err error) {
	f.path = path
	if f.locked, err = openLocked(path); err != nil {
		return "", err
	}
	content, err := io.ReadAll(f.locked)
	return string(content), err
}

func openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	err = filelock.Lock(file, filelock.Exclusive)
	if errors.Is(err, filelock.ErrHeld) || err == nil && replaced(file, path) {
		err = fmt.Errorf("another server is using %s; give each node a file of its own", path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// replaced reports whether the name has passed to another file since it was opened.
func replaced(file *os.File, path string) bool {
	opened, _ := file.Stat()
	named, _ := os.Stat(path)
	return !os.SameFile(opened, named)
}

// flush returns once the latest text is on disk. It needs no other lock, and
// callers that overlap share a write.
func (f *confFile) flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	text := f.latest.Load()
	if text == f.written {
		return nil
	}
	err := f.replace(*text)
	if err == nil {
		f.written = text
	}
	return err
}

// replace locks the new file before it takes the name.
func (f *confFile) replace(text string) error {
	next, err := openLocked(f.path + ".tmp")
	if err != nil {
		return err
	}
	if err = fill(next, text); err == nil {
		err = os.Rename(next.Name(), f.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(next.Name()), next.Close())
	}
	f.close()
	f.locked = next
	return disk.Real{}.SyncDir(filepath.Dir(f.path))
}

func fill(file *os.File, text string) error {
	if err := file.Truncate(0); err != nil {
		return err
	}
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	return file.Sync()
}

func (f *confFile) close() {
	if f.locked != nil {
		_ = filelock.Release(f.locked) // What was written is synced.
	}
}
