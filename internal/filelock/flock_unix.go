//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

// Lock claims an open file until Release.
func Lock(file *os.File, mode Mode) error {
	how := syscall.LOCK_EX
	if mode == Shared {
		how = syscall.LOCK_SH
	}
	err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrHeld
	}
	return err
}

// Release unlocks and closes a file. Closing alone would leave the lock to any
// child process that is just being started.
func Release(file *os.File) error {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // It may not be locked.
	return file.Close()
}
