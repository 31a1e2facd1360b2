//go:build !unix

package filelock

import (
	"errors"
	"os"
)

// Lock fails, as this system has no flock.
func Lock(*os.File, Mode) error { return errors.ErrUnsupported }

// Release closes a file.
func Release(file *os.File) error { return file.Close() }
