package disk

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Replace gives a settings file new content, whole or not at all, and returns once that would
// survive a power cut. It keeps a symbolic link and permissions. A new file is private.
func Replace(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	if err := renameio.WriteFile(path, []byte(text), 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return Real{}.SyncDir(dir)
}
