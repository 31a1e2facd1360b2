package durability

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/respgauge/respgauge/refserver/internal/disk"
)

// Operation names a kind of change to a simulated disk.
type Operation string

// The operations.
const (
	Write   Operation = "write"
	Sync    Operation = "sync"
	SyncDir Operation = "sync directory"
	// Link is any change of names: a file or directory is made, renamed or removed.
	Link Operation = "link"
)

// Simulated is a disk in memory that knows which of its contents a power cut would spare.
type Simulated struct {
	// Before, if set, is called ahead of each change, and fails it by returning an error.
	// A write that fails still stores the first half of its bytes.
	Before func(op Operation, path string) error

	mu sync.Mutex
	// names are what a program sees, and lasting what has reached the disk. The changes lie between.
	names, lasting map[string]*node
	changes        []change
}

// node is a file or a directory.
type node struct {
	data   []byte
	synced int
}

// change gives a node the name to in place of the name from. Either may be empty.
type change struct {
	from, to string
	node     *node
}

func (c change) apply(names map[string]*node) {
	if names[c.from] == c.node {
		delete(names, c.from)
	}
	if c.to != "" {
		names[c.to] = c.node
	}
}

// NewSimulated returns a disk with one empty directory.
func NewSimulated(root string) *Simulated {
	names := map[string]*node{root: {}}
	return &Simulated{names: names, lasting: maps.Clone(names)}
}

// AfterPowerCut returns the disk as it could be found if the power failed now. Each unsynced change
// of names is kept or lost by chance. A file keeps some start of its unsynced bytes, and may have
// zeros in place of others.
func (s *Simulated) AfterPowerCut(chance *rand.Rand) *Simulated {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := maps.Clone(s.lasting)
	for _, c := range s.changes {
		if chance.IntN(2) == 0 {
			c.apply(names)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(names)) {
		old := names[path]
		if s.names[filepath.Dir(path)] != nil && names[filepath.Dir(path)] == nil {
			delete(names, path)
			continue
		}
		kept := old.synced + chance.IntN(2)*chance.IntN(len(old.data)-old.synced+1)
		data := make([]byte, kept+chance.IntN(2)*chance.IntN(len(old.data)-kept+1))
		copy(data, old.data[:kept])
		names[path] = &node{data: data, synced: len(data)}
	}
	return &Simulated{names: names, lasting: maps.Clone(names)}
}

// do runs a change under the lock, unless Before fails it.
func (s *Simulated) do(op Operation, path string, act func() error) error {
	var err error
	if s.Before != nil {
		err = s.Before(op, path)
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		err = act()
	}
	if err != nil {
		return &fs.PathError{Op: string(op), Path: path, Err: err}
	}
	return nil
}

func (s *Simulated) link(c change) error {
	if c.node == nil || c.to != "" && s.names[filepath.Dir(c.to)] == nil {
		return fs.ErrNotExist
	}
	c.apply(s.names)
	s.changes = append(s.changes, c)
	return nil
}

func (s *Simulated) lookup(path string) (*node, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.names[path] == nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return s.names[path], nil
}

func (s *Simulated) Open(path string, flag int) (disk.File, error) {
	found, err := s.lookup(path)
	if flag&os.O_TRUNC != 0 {
		found = &node{}
		err = s.do(Link, path, func() error { return s.link(change{to: path, node: found}) })
	}
	if err != nil {
		return nil, err
	}
	return &simulatedFile{s, found, path}, nil
}

func (s *Simulated) CreateLike(path, _ string) (disk.File, error) {
	return s.Open(path, disk.Create)
}

func (s *Simulated) List(dir string) ([]string, error) {
	_, err := s.lookup(dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for path := range s.names {
		if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	slices.Sort(names)
	return names, err
}

func (s *Simulated) Mkdir(dir string) error {
	if _, err := s.lookup(dir); err == nil {
		return nil
	}
	return s.do(Link, dir, func() error { return s.link(change{to: dir, node: &node{}}) })
}

func (s *Simulated) Rename(from, to string) error {
	return s.do(Link, from, func() error { return s.link(change{from, to, s.names[from]}) })
}

func (s *Simulated) Remove(path string) error {
	return s.Rename(path, "")
}

func (s *Simulated) SyncDir(dir string) error {
	return s.do(SyncDir, dir, func() error {
		s.changes = slices.DeleteFunc(s.changes, func(c change) bool {
			isInside := filepath.Dir(c.from) == dir || filepath.Dir(c.to) == dir
			if isInside {
				c.apply(s.lasting)
			}
			return isInside
		})
		return nil
	})
}

// Lock holds nothing, as a simulated disk has one server.
func (*Simulated) Lock(string) (release func(), err error) {
	return func() {}, nil
}

type simulatedFile struct {
	disk *Simulated
	*node
	path string
}

func (f *simulatedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	return bytes.NewReader(f.data).ReadAt(p, offset)
}

func (f *simulatedFile) Size() (int64, error) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	return int64(len(f.data)), nil
}

func (f *simulatedFile) Write(p []byte) (int, error) {
	err := f.disk.do(Write, f.path, func() error { return nil })
	if err != nil {
		p = p[:len(p)/2]
	}
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.data = append(f.data, p...)
	return len(p), err
}

func (f *simulatedFile) Truncate(size int64) error {
	return f.disk.do(Write, f.path, func() error {
		f.data = f.data[:size]
		f.synced = min(f.synced, len(f.data))
		return nil
	})
}

// Sync covers the bytes written before the call, and none that arrive while it waits in Before.
func (f *simulatedFile) Sync() error {
	size, _ := f.Size()
	return f.disk.do(Sync, f.path, func() error {
		f.synced = max(f.synced, int(size))
		return nil
	})
}

func (f *simulatedFile) Close() error {
	return nil
}
