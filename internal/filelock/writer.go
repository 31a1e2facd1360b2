package filelock

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Writer finds a process that has one of the files open for writing, as Redis has its AOF without taking
// a lock. The path is empty if there is none among those that Linux's /proc lets it look into.
func Writer(paths ...string) (path string, pid int) {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is valid.
	for _, descriptor := range descriptors {
		// The name comes first, as following a link into a dead network mount would hang.
		name, _ := os.Readlink(descriptor)
		for _, path := range paths {
			if filepath.Base(name) == filepath.Base(path) && writesTo(descriptor, path) {
				pid, _ = strconv.Atoi(strings.Split(descriptor, "/")[2])
				return path, pid
			}
		}
	}
	return "", 0
}

// writesTo relies on a descriptor's link having the permissions that it was opened with.
func writesTo(descriptor, path string) bool {
	link, linkErr := os.Lstat(descriptor)
	opened, openedErr := os.Stat(descriptor)
	file, fileErr := os.Stat(path)
	return errors.Join(linkErr, openedErr, fileErr) == nil && link.Mode()&0o200 != 0 && os.SameFile(opened, file)
}
