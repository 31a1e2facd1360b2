//go:build unix

package outdir

import (
	"io/fs"
	"os"
	"syscall"
)

// inherit gives a file the owner of the one that it replaces, so that the server can still open it after root's repair.
func inherit(path string, original fs.FileInfo) error {
	if owner, known := original.Sys().(*syscall.Stat_t); known && os.Geteuid() == 0 {
		if err := os.Chown(path, int(owner.Uid), int(owner.Gid)); err != nil {
			return err
		}
	}
	return os.Chmod(path, original.Mode().Perm())
}
