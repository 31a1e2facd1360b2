package suites

import (
	// Importing an area declares its specs.
	_ "github.com/respgauge/respgauge/suites/internal/areas/arrays"
	_ "github.com/respgauge/respgauge/suites/internal/areas/bitmaps"
	_ "github.com/respgauge/respgauge/suites/internal/areas/connection"
	_ "github.com/respgauge/respgauge/suites/internal/areas/durability"
	_ "github.com/respgauge/respgauge/suites/internal/areas/eviction"
	_ "github.com/respgauge/respgauge/suites/internal/areas/expiry"
	_ "github.com/respgauge/respgauge/suites/internal/areas/geo"
	_ "github.com/respgauge/respgauge/suites/internal/areas/hashes"
	_ "github.com/respgauge/respgauge/suites/internal/areas/hyperloglogs"
	_ "github.com/respgauge/respgauge/suites/internal/areas/keys"
	_ "github.com/respgauge/respgauge/suites/internal/areas/lists"
	_ "github.com/respgauge/respgauge/suites/internal/areas/persistence"
	_ "github.com/respgauge/respgauge/suites/internal/areas/protocol"
	_ "github.com/respgauge/respgauge/suites/internal/areas/scenarios"
	_ "github.com/respgauge/respgauge/suites/internal/areas/server"
	_ "github.com/respgauge/respgauge/suites/internal/areas/sets"
	_ "github.com/respgauge/respgauge/suites/internal/areas/sorting"
	_ "github.com/respgauge/respgauge/suites/internal/areas/streams"
	_ "github.com/respgauge/respgauge/suites/internal/areas/strings"
	_ "github.com/respgauge/respgauge/suites/internal/areas/transactions"
	_ "github.com/respgauge/respgauge/suites/internal/areas/vectors"
	_ "github.com/respgauge/respgauge/suites/internal/areas/zsets"
)
