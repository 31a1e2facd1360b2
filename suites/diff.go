package suites

import (
	"context"

	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/differ"
)

// DiffOptions seed and bound a differential run.
type DiffOptions = differ.Options

// Diff sends the same random commands to two targets that share a key prefix,
// and returns where they part. If ctx ends, it returns the result so far.
func Diff(ctx context.Context, a, b *target.Target, options DiffOptions) (reports.Differential, error) {
	return differ.Run(ctx, a, b, options)
}
