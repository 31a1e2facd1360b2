package engine

import (
	"fmt"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Modules is what other parts ask of the one that hosts modules.
type Modules interface {
	// List writes the reply of MODULE LIST.
	List(*Reply)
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
func (NoModules) List(r *Reply) { r.EmptyArray() }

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

// ErrNoModuleCopy is COPY's error for a type whose module cannot copy it.
const ErrNoModuleCopy = Error("ERR not supported for this module key")
