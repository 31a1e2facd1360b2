package target

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/respgauge/respgauge/internal/display"
)

// StartFrom starts a launched server again on a copy of an RDB file. The server
// has been found disposable while it was empty, and so stays disposable.
func (t *Target) StartFrom(ctx context.Context, dump string) error {
	if t.Launched == nil || !t.Disposable || !t.isolated || t.Keys > 0 {
		return errors.New("--dump needs a server that respgauge launches empty on {port} and --dir {dir}, such as ref")
	}
	setting, _ := t.inquire(ctx, "CONFIG GET dbfilename", nil) // Unanswered, it leaves the usual name.
	name := filepath.Base(cmp.Or(setting.Field("dbfilename").Text, "dump.rdb"))
	t.Launched.Kill()
	digest, err := copyFile(dump, filepath.Join(t.Launched.Dir, name))
	if err != nil {
		return err
	}
	if err := t.Launched.Start(ctx); err != nil {
		return fmt.Errorf("on a copy of %s, %w", dump, err)
	}
	// The rest of its identity, of which the user may have chosen the profile, stands.
	known := t.Identity
	if err := t.identify(ctx, nil); err != nil {
		return err
	}
	known.Keys = t.Keys
	if t.Identity = known; t.Keys == 0 {
		return fmt.Errorf("it has no keys after starting on a copy of %s: they may have expired, or it reads no RDB file, as with appendonly yes", dump)
	}
	t.Dump = digest
	t.Log(fmt.Sprintf("%s has %s from a copy of %s", t.Name, display.Count(t.Keys, "key"), dump))
	return nil
}

// copyFile returns a digest of what it copied.
func copyFile(from, to string) (digest string, err error) {
	source, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer source.Close()
	copied, err := os.Create(to)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(copied, hash), source)
	return fmt.Sprintf("%.8x", hash.Sum(nil)), errors.Join(err, copied.Close())
}
