//go:build !cgo

package modules

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/modulecmd"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// New returns a host that says why it can load no module.
func New(*engine.Server, *pubsub.Hub) modulecmd.Host {
	return modulecmd.Refusing("this server was built without cgo, so it cannot load modules; " +
		"build it with CGO_ENABLED=1 and a C compiler")
}
