package refserver

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/modulecmd"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// ModuleHost lets a server load modules. The only one is modulehost.New.
type ModuleHost newModuleHost

type newModuleHost = func(*engine.Server, *pubsub.Hub) modulecmd.Host

func withoutModules(*engine.Server, *pubsub.Hub) modulecmd.Host {
	return modulecmd.Refusing("this server was started without a module host; import " +
		"github.com/respgauge/respgauge/refserver/modulehost, and set Modules: modulehost.New in its options")
}
