package filelock

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Writer finds a process that has a file open for writing, as Redis has its AOF without taking a lock.
// It sees what /proc shows: not macOS's processes, another container's or, unless it is root, another user's.
func Writer(path string) (pid int, found bool) {
	file, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is sound.
	for _, descriptor := range descriptors {
		// The name comes first, as following a link into a dead network mount would hang.
		if name, _ := os.Readlink(descriptor); filepath.Base(name) == file.Name() && writesTo(descriptor, file) {
			pid, _ = strconv.Atoi(strings.Split(descriptor, "/")[2])
			return pid, true
		}
	}
	return 0, false
}

// writesTo relies on a descriptor's link having the permissions that it was opened with.
func writesTo(descriptor string, file os.FileInfo) bool {
	link, err := os.Lstat(descriptor)
	if err != nil || link.Mode()&0o200 == 0 {
		return false
	}
	opened, err := os.Stat(descriptor)
	return err == nil && os.SameFile(opened, file)
}
