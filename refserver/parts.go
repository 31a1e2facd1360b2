package refserver

import (
	"github.com/respgauge/respgauge/refserver/internal/acl"
	"github.com/respgauge/respgauge/refserver/internal/admin"
	"github.com/respgauge/respgauge/refserver/internal/appendonly"
	"github.com/respgauge/respgauge/refserver/internal/cluster"
	"github.com/respgauge/respgauge/refserver/internal/commands"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/modules"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
	"github.com/respgauge/respgauge/refserver/internal/replication"
	"github.com/respgauge/respgauge/refserver/internal/scripting"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
	"github.com/respgauge/respgauge/refserver/internal/tracking"
)

// handlers returns every command.
func handlers() engine.Handlers {
	return engine.Merge(
		acl.Handlers(),
		admin.Handlers(),
		appendonly.Handlers(),
		cluster.Handlers(),
		commands.Handlers(),
		modules.Handlers(),
		pubsub.Handlers(),
		replication.Handlers(),
		scripting.Handlers(),
		snapshot.Handlers(),
		tracking.Handlers(),
	)
}
