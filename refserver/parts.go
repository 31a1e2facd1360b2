package refserver

// Each part registers its commands and hooks with the engine.
import (
	_ "github.com/respgauge/respgauge/refserver/internal/acl"
	_ "github.com/respgauge/respgauge/refserver/internal/admin"
	_ "github.com/respgauge/respgauge/refserver/internal/appendonly"
	_ "github.com/respgauge/respgauge/refserver/internal/cluster"
	_ "github.com/respgauge/respgauge/refserver/internal/commands"
	_ "github.com/respgauge/respgauge/refserver/internal/modules"
	_ "github.com/respgauge/respgauge/refserver/internal/pubsub"
	_ "github.com/respgauge/respgauge/refserver/internal/replication"
	_ "github.com/respgauge/respgauge/refserver/internal/scripting"
	_ "github.com/respgauge/respgauge/refserver/internal/tracking"
)
