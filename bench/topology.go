package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/target"
)

// topology fetches a cluster's slot map. It remembers every node, so that it
// has someone to ask when the target itself has failed.
type topology struct {
	target *target.Target

	mu     sync.Mutex
	known  []string // the last to answer is first
	ranges []engine.SlotRange
}

func (t *topology) fetch(ctx context.Context) ([]engine.SlotRange, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	candidates := t.known
	if len(candidates) == 0 {
		candidates = []string{""}
	}
	var err error
	for _, node := range candidates {
		if err = t.ask(ctx, node); err == nil {
			return t.ranges, nil
		}
	}
	return nil, fmt.Errorf("CLUSTER SLOTS: %w", err)
}

func (t *topology) ask(ctx context.Context, node string) error {
	if len(t.known) > 1 {
		// A stalled node must leave time to ask the next.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	conn, err := t.target.Dial(ctx, target.Link{Node: node})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	reply, err := conn.Must("CLUSTER", "SLOTS")
	if err != nil {
		return err
	}
	asked := node
	if node == "" {
		_, asked = t.target.Addr()
	}
	ranges, nodes, err := target.ParseSlots(reply, asked)
	if err != nil {
		return err
	}
	t.ranges = nil
	for _, r := range ranges {
		t.ranges = append(t.ranges, engine.SlotRange(r))
	}
	t.known = append([]string{node}, slices.DeleteFunc(nodes, func(other string) bool { return other == node })...)
	return nil
}

// primaries returns the nodes that had slots when the map was last fetched.
func (t *topology) primaries() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var nodes []string
	for _, r := range t.ranges {
		nodes = append(nodes, r.Node)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
