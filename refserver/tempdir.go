package refserver

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// tempDir is the directory of a server without Options.Dir. Making and removing one takes as
// long as the rest of a start, so a server with the default settings does without until it is needed.
type tempDir struct {
	path   string
	exists bool
}

// assign gives the directory to a server, without making it.
func (d *tempDir) assign(cfg *config.Config) (err error) {
	if d.path == "" {
		d.path, err = filepath.Abs(filepath.Join(os.TempDir(), "refserver-"+rand.Text()))
	}
	cfg.Dir = d.path
	return err
}

// create makes the directory, if this is its first use, and sets it as dir.
func (d *tempDir) create(cfg *config.Config) error {
	if !d.exists {
		if err := os.Mkdir(d.path, 0o700); err != nil {
			return err
		}
		d.exists = true
	}
	return cfg.Set("dir", d.path)
}

// Admit makes the directory for the first administrative command. Under the
// default settings no other can lead to a file, or show the directory.
func (d *tempDir) Admit(c *engine.Call) error {
	if d.exists || !c.Command.Has("admin") {
		return nil
	}
	return d.create(c.Server.Config)
}

func (d *tempDir) remove() error {
	if !d.exists {
		return nil
	}
	d.exists = false
	return os.RemoveAll(d.path)
}
