package refserver

// Each part registers its commands and hooks with the engine.
import (
	_ "github.com/respgauge/respgauge/refserver/internal/admin"
	_ "github.com/respgauge/respgauge/refserver/internal/commands"
	_ "github.com/respgauge/respgauge/refserver/internal/replication"
)
