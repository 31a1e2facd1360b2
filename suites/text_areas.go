package suites

import (
	"embed"

	"github.com/respgauge/respgauge/suites/internal/textspec"
)

//go:embed internal/areas/*/*.txt
var areaCases embed.FS

// They are declared here, after every area's Go specs, because a command's arity specs take the traits of its first Describe.
var _ = textspec.Declare(areaCases, "internal/areas/*/*.txt")
