package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/respgauge/respgauge/internal/target"
)

// Idle holds the options' connections open to each target and sends nothing,
// until their Duration is over or ctx ends.
func Idle(ctx context.Context, targets []*target.Target, options Options) error {
	o := options.withDefaults(1)
	if err := o.check(); err != nil {
		return err
	}
	for _, t := range targets {
		for i := range slices.Max(o.Connections) {
			conn, err := t.DialLoad(ctx, o.link(""))
			if err != nil {
				return t.Explain(fmt.Errorf("opening connection %d: %w", i+1, err))
			}
			defer conn.Close()
		}
	}
	held := ctx
	if o.Duration > 0 {
		var cancel context.CancelFunc
		held, cancel = context.WithTimeout(ctx, o.Duration)
		defer cancel()
	}
	<-held.Done()
	return ctx.Err()
}
