//go:build !cgo

package modules

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// Host can load no module without cgo.
type Host struct {
	engine.Idle
	engine.NoModules
	server *engine.Server
}

// New returns a Host.
func New(s *engine.Server, _ *pubsub.Hub) *Host { return &Host{server: s} }

func (*Host) KeyEvent(*keyspace.Event)    {}
func (*Host) Memory() int64               { return 0 }
func (*Host) Report(*engine.Info)         {}
func (*Host) load(string, []string) error { return errNoCgo }
func (*Host) unload(string) error         { return errNoSuchModule }
