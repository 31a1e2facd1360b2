package engine

import (
	"fmt"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Modules is what other parts ask of the one that hosts modules.
type Modules interface {
	// List writes the reply of MODULE LIST.
	List(*Reply) error
	// TypeNames returns the names of their data types.
	TypeNames() []string
	// LoadValue has a module read a key that holds an *rdb.Module.
	LoadValue(rdb.Entry) (value.Value, error)
	// SaveAux returns the modules' data that goes before and after a snapshot's keys.
	SaveAux() (before, after []*rdb.Module, err error)
	// LoadAux hands such data back.
	LoadAux(*rdb.Module) error
}

// NoModules is the Modules of a server that has loaded none.
type NoModules struct{}

// List implements Modules.
func (NoModules) List(r *Reply) error { return r.EmptyArray() }

// TypeNames implements Modules.
func (NoModules) TypeNames() []string { return nil }

// LoadValue implements Modules.
func (NoModules) LoadValue(entry rdb.Entry) (value.Value, error) {
	stored, _ := entry.Value.(*rdb.Module)
	return nil, fmt.Errorf("a value of the module type %s, which is not loaded", stored.ID.Name())
}

// SaveAux implements Modules.
func (NoModules) SaveAux() (before, after []*rdb.Module, err error) { return nil, nil, nil }

// LoadAux implements Modules.
func (NoModules) LoadAux(stored *rdb.Module) error {
	return fmt.Errorf("it holds data of the module type %s, which is not loaded", stored.ID.Name())
}

// Keys locates the keys of a request.
func (c *Command) Keys(request [][]byte) []catalog.Key {
	return c.AppendKeys(nil, request)
}

// AppendKeys is Keys for a caller that has room for them.
func (c *Command) AppendKeys(keys []catalog.Key, request [][]byte) []catalog.Key {
	if c.FindKeys != nil {
		return append(keys, c.FindKeys(request)...)
	}
	return catalog.AppendKeys(keys, c.Command, request)
}

// Channel is a channel among the words of a request.
type Channel struct {
	Position  int
	IsPattern bool
}

// Hold takes the lock until LetGo, for a module's thread, which cannot wrap
// its work in Do. That work is one atomic change.
func (s *Server) Hold() {
	s.lock()
	for s.interruption != nil {
		s.resumed.Wait()
	}
	s.beginHold()
}

// TryHold is Hold, but gives up where that would wait.
func (s *Server) TryHold() bool {
	if !s.mu.TryLock() {
		return false
	}
	if s.interruption != nil {
		s.mu.Unlock()
		return false
	}
	s.setClock()
	s.beginHold()
	return true
}

func (s *Server) beginHold() {
	s.Keys.NoTouch = false
	s.setExpiryMode(nil)
	s.descend()
}

// LetGo ends a Hold.
func (s *Server) LetGo() {
	s.depth--
	s.settle()
	s.unlock(nil)
}

// Atomically makes one change of the commands that work runs outside a handler.
func (s *Server) Atomically(work func()) {
	s.descend()
	defer func() { s.depth-- }()
	work()
}

func (s *Server) descend() {
	if s.depth == len(s.calls) {
		s.calls = append(s.calls, &Call{Server: s})
	}
	s.depth++
}

// Propagate logs a command that did not run, and counts it as a write.
func (s *Server) Propagate(db int, withheld Audience, request [][]byte) {
	if !s.loading {
		s.Changes++
		s.logEffect(db, withheld, request[0], request[1:])
	}
}

// NewReply returns a Reply that belongs to no client, and so needs no lock.
func NewReply(resp3 bool) *Reply {
	return &Reply{resp3: resp3}
}

// Since returns what was written since mark.
func (r *Reply) Since(mark int) []byte {
	return r.buf[mark:]
}
