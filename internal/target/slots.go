package target

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// SlotRange is a run of slots, and the host:port of the primary that serves it.
type SlotRange struct {
	First, Last int
	Node        string
}

var errNoSlots = errors.New("no node of the cluster has a slot")

// ParseSlots reads the reply of the asked node to CLUSTER SLOTS. It returns the
// slot map, and every node in it, replicas too.
func ParseSlots(reply resp.Value, asked string) (ranges []SlotRange, nodes []string, err error) {
	const firstNode = 2
	malformed := errors.New("the reply is not a slot map")
	for _, entry := range reply.Items {
		if len(entry.Items) <= firstNode {
			return nil, nil, malformed
		}
		first, last := entry.Items[0].Int, entry.Items[1].Int
		for i, node := range entry.Items[firstNode:] {
			if len(node.Items) < 2 || first < 0 || last < first || last >= catalog.Slots {
				return nil, nil, malformed
			}
			// A node that does not know its own address is where it was reached.
			host := node.Items[0].Text
			if host == "" {
				host, _, _ = net.SplitHostPort(asked)
			}
			address := net.JoinHostPort(host, strconv.FormatInt(node.Items[1].Int, 10))
			if i == 0 {
				ranges = append(ranges, SlotRange{First: int(first), Last: int(last), Node: address})
			}
			if !slices.Contains(nodes, address) {
				nodes = append(nodes, address)
			}
		}
	}
	if len(ranges) == 0 {
		return nil, nil, errNoSlots
	}
	return ranges, nodes, nil
}

// Primaries returns the host:port of each node that serves slots, or nothing if
// the target is in no cluster that has any.
func (t *Target) Primaries(ctx context.Context) ([]string, error) {
	if !t.Cluster {
		return nil, nil
	}
	conn, done, err := t.control(ctx, "")
	if err != nil {
		return nil, t.Explain(err)
	}
	defer done()
	reply, err := conn.Must("CLUSTER", "SLOTS")
	var ranges []SlotRange
	if err == nil {
		ranges, _, err = ParseSlots(reply, t.endpoint.addr)
	}
	if err != nil && !errors.Is(err, errNoSlots) {
		return nil, t.Explain(fmt.Errorf("CLUSTER SLOTS: %w", err))
	}
	var primaries []string
	for _, r := range ranges {
		primaries = append(primaries, r.Node)
	}
	slices.Sort(primaries)
	return slices.Compact(primaries), nil
}
