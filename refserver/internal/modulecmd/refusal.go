package modulecmd

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Refusal is why a server can load no module at all.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refusing returns a Host that loads nothing.
func Refusing(why Refusal) Host {
	return refusing{why: why}
}

type refusing struct {
	engine.NoModules
	why Refusal
}

func (refusing) KeyEvent(*keyspace.Event)      {}
func (refusing) Memory() int64                 { return 0 }
func (refusing) Report(*engine.Info)           {}
func (r refusing) Load(string, []string) error { return r.why }
func (refusing) Unload(string) error           { return ErrNoSuchModule }
