package refserver

import (
	"errors"

	"github.com/respgauge/respgauge/refserver/internal/acl"
	"github.com/respgauge/respgauge/refserver/internal/admin"
	"github.com/respgauge/respgauge/refserver/internal/aofkeeper"
	"github.com/respgauge/respgauge/refserver/internal/cluster"
	"github.com/respgauge/respgauge/refserver/internal/commands"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/modulecmd"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
	"github.com/respgauge/respgauge/refserver/internal/replication"
	"github.com/respgauge/respgauge/refserver/internal/scripting"
	"github.com/respgauge/respgauge/refserver/internal/sentinel"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
	"github.com/respgauge/respgauge/refserver/internal/tracking"
)

// assemble makes a server from its parts. Each list is in the order in which its parts are asked.
func assemble(env engine.Environment, asSentinel bool, newHost ModuleHost) (*engine.Server, error) {
	if newHost == nil {
		newHost = withoutModules
	}
	core := engine.New(env)
	var (
		administration = admin.New(core)
		hub            = pubsub.New(core.Config)
		users          = acl.New(core, hub)
		tracker        = tracking.New(core)
		scripts        = scripting.New(core)
		moduleHost     = modulecmd.New(core, newHost(core, hub))
		saver          = snapshot.NewSaver(core, scripts.Libraries())
		keeper         = aofkeeper.New(core, saver)
		replicator     = replication.New(core, saver, keeper)
		clusterNode    = cluster.New(core, hub, replicator)
		migrator       = commands.NewMigrator(core)
	)
	saver.History, saver.Rewriter = replicator, keeper

	parts := engine.Parts{
		Handlers: engine.Merge(
			commands.Handlers(), administration.Handlers(), hub.Handlers(), users.Handlers(), tracker.Handlers(),
			scripts.Handlers(), moduleHost.Handlers(), saver.Handlers(), keeper.Handlers(), replicator.Handlers(),
			clusterNode.Handlers(), migrator.Handlers(),
		),
		Users:       users,
		Guards:      []engine.Gate{saver, keeper, replicator},
		Persistence: keeper,
		Replication: replicator,
		Scripts:     scripts,
		Modules:     moduleHost,
		// Modules come first, as a user's rules may name their commands.
		Services:        []engine.Service{moduleHost, users, saver, keeper, replicator, migrator},
		CallObservers:   []engine.CallObserver{administration, tracker},
		KeyObservers:    []engine.KeyObserver{hub, replicator, moduleHost, tracker},
		ClientObservers: []engine.ClientObserver{hub, administration, tracker, keeper, replicator},
		MemoryHolders:   []engine.MemoryHolder{moduleHost, scripts, tracker},
		Sections:        admin.Sections,
		Reporters: []engine.Reporter{
			administration, hub, users, saver, keeper, replicator, clusterNode, migrator, moduleHost, scripts, tracker,
		},
	}

	switch {
	case asSentinel:
		watcher, err := sentinel.New(core, hub)
		if err != nil {
			return nil, err
		}
		// It holds no data, so it neither loads nor saves any.
		core.Mode, parts.Persistence, parts.Services = engine.Sentinel, nil, []engine.Service{moduleHost, users, watcher}
		parts.Specs, parts.Handlers = watcher.Commands(parts.Handlers)
		parts.Sections, parts.Reporters = sentinel.Sections, append(parts.Reporters, watcher)
	case len(core.Config.Sentinel) > 0:
		return nil, errors.New("the configuration is a sentinel's: run `respgauge sentinel`, or add --sentinel")
	case core.Mode == engine.Cluster:
		parts.Router, hub.Relay = clusterNode, clusterNode.Relay
		administration.OwnsSlot = func(slot int) bool { return clusterNode.Owner(slot) == clusterNode.Me }
		parts.Services = append(parts.Services, clusterNode.Service())
		parts.CallObservers = append(parts.CallObservers, clusterNode.Meter())
	}
	return core, core.Assemble(parts)
}
