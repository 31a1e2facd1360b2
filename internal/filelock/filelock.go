// Package filelock keeps servers and repairs off each other's files. Its locks are advisory, add no
// file, and end with the process.
package filelock

import (
	"errors"
	"os"
	"time"
)

// ErrHeld says that someone else holds a lock.
var ErrHeld = errors.New("it is locked")

// Mode says who else may hold a lock.
type Mode int

// A server locks the directory of its append-only file exclusively. Repairs share theirs, so that
// files which lie side by side can be repaired at once.
const (
	Exclusive Mode = iota
	Shared
)

// Dir locks a directory until release is called. On a file system without locks it holds nothing.
func Dir(path string, mode Mode) (release func(), err error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	release = func() { _ = Release(dir) } // Nothing was written.
	if err := Lock(dir, mode); errors.Is(err, ErrHeld) {
		release()
		return nil, err
	}
	return release, nil
}

// Await repeats take while it meets a lock, for long enough that a server which has answered
// SHUTDOWN can close its files.
func Await(take func() error) error {
	const patience, pause = time.Second, 10 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		if err := take(); !errors.Is(err, ErrHeld) || time.Since(start) > patience {
			return err
		}
	}
}
