package suites

import (
	// Importing an area declares its specs.
	_ "github.com/respgauge/respgauge/suites/internal/areas/strings"
)
