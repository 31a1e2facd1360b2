package disk

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
)

// pendingDigits is the least length of the number in a pending file's name. No person would choose such a name.
const pendingDigits = 12

// Pending is a file that will replace another, whole or not at all. Until then it is hidden
// beside that one, as .dump.rdb and a long number, and locked to show that its writer lives.
type Pending struct {
	File
	disk         Disk
	path, target string
	release      func()
}

// NewPending begins a file that is to replace target. Discard it when done.
func NewPending(d Disk, target string) (*Pending, error) {
	dir, name := filepath.Split(target)
	path := fmt.Sprintf("%s.%s%0*d", dir, name, pendingDigits, rand.Uint64())
	file, err := d.CreateLike(path, target)
	if err != nil {
		return nil, err
	}
	release, err := d.Lock(path)
	if err != nil {
		return nil, errors.Join(err, file.Close(), d.Remove(path))
	}
	return &Pending{file, d, path, target, sync.OnceFunc(release)}, nil
}

// Commit gives the file, which must have been synced, its name. It returns once that would survive a power cut.
func (p *Pending) Commit() error {
	if err := p.disk.Rename(p.path, p.target); err != nil {
		return err
	}
	p.path = ""
	p.release()
	return p.disk.SyncDir(filepath.Dir(p.target))
}

// Discard closes the file, and removes it unless it was committed.
func (p *Pending) Discard() {
	_ = p.Close() // What is to last has been synced.
	if p.path != "" {
		_ = p.disk.Remove(p.path) // RemoveAbandoned tries again.
	}
	p.release()
}

// RemoveAbandoned removes the pending files for target whose writers were killed, and returns their names.
func RemoveAbandoned(d Disk, target string) (removed []string) {
	dir := filepath.Dir(target)
	names, _ := d.List(dir) // If it cannot be read, a save will say so.
	for _, name := range names {
		number, isPending := strings.CutPrefix(name, "."+filepath.Base(target))
		if !isPending || len(number) < pendingDigits || strings.Trim(number, "0123456789") != "" {
			continue
		}
		path := filepath.Join(dir, name)
		if release, err := d.Lock(path); err == nil {
			if d.Remove(path) == nil {
				removed = append(removed, name)
			}
			release()
		}
	}
	return removed
}
