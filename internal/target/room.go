package target

import (
	"context"
	"errors"
	"fmt"
)

// CheckHoldsKeys refuses a sentinel, which would pass for a server that lacks every command.
func (t *Target) CheckHoldsKeys() error {
	if t.Sentinel {
		return t.Explain(errors.New("the server is a sentinel, which holds no keys: name a primary that SENTINEL MASTERS lists"))
	}
	return nil
}

// CheckWritable refuses a sentinel and a read-only replica, whose refusals would pass for faults.
func (t *Target) CheckWritable() error {
	if t.ReadOnly {
		return t.Explain(errors.New("the server is a read-only replica, and the specs have to write: name its primary"))
	}
	return t.CheckHoldsKeys()
}

// CheckRoom refuses to write about this many bytes to a server that is not
// disposable if they could bring it to its maxmemory, where the user's keys
// would be evicted or their writes refused. node is "" for the target itself.
func (t *Target) CheckRoom(ctx context.Context, node string, bytes int64) error {
	if t.Disposable {
		return nil
	}
	info, err := t.Info(ctx, node, "memory")
	if err != nil {
		return t.Explain(err)
	}
	if t.infoIsForbidden {
		return t.Explain(errors.New("INFO is refused, so there is no telling whether the run fits under maxmemory: allow INFO, or pass --disposable"))
	}
	// The margin is for buffers, table growth and the user's own traffic.
	limit := info.Int("maxmemory")
	free := limit - limit/10 - info.Int("used_memory")
	if limit > 0 && bytes > free {
		return t.Explain(fmt.Errorf("the run needs about %d KiB, and only %d KiB are free below 90%% of maxmemory: "+
			"use a smaller load or a server with more room (--disposable puts its keys at risk)",
			bytes>>10, max(free, 0)>>10))
	}
	return nil
}
