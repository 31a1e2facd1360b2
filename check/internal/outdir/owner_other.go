//go:build !unix

package outdir

import (
	"io/fs"
	"os"
)

func inherit(path string, original fs.FileInfo) error {
	return os.Chmod(path, original.Mode().Perm())
}
