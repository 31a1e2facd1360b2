package disk

import (
	"errors"
	"os"
	"syscall"
)

// ErrInUse says that a file is locked.
var ErrInUse = errors.New("another server is using it")

// Lock claims a file against other servers, until Release or the end of the process.
func Lock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrInUse
	}
	return err
}

// Release unlocks and closes a file. Closing alone would leave the lock to any
// child process that is just being started.
func Release(file *os.File) error {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // It may not be locked.
	return file.Close()
}
