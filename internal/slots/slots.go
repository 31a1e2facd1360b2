// Package slots owns a cluster's slot map: reading it, keeping it current, and
// routing respgauge's own commands by it.
package slots

import (
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// Range is a run of slots, and the host:port of the primary that serves it.
type Range struct {
	First, Last int
	Node        string
}

// Map says which node serves which slot.
type Map struct {
	Ranges []Range
	// Nodes has replicas too.
	Nodes []string
	// Replicas has those of each primary.
	Replicas map[string][]string
}

var errNoSlots = errors.New("no node of the cluster has a slot")

// Parse reads the reply of the asked node to CLUSTER SLOTS.
func Parse(reply resp.Value, asked string) (m Map, err error) {
	const firstNode = 2
	malformed := errors.New("the reply is not a slot map")
	m.Replicas = map[string][]string{}
	for _, entry := range reply.Items {
		if len(entry.Items) <= firstNode {
			return Map{}, malformed
		}
		first, last := entry.Items[0].Int, entry.Items[1].Int
		for i, node := range entry.Items[firstNode:] {
			if len(node.Items) < 2 || first < 0 || last < first || last >= catalog.Slots {
				return Map{}, malformed
			}
			// A node that does not know its own address is where it was reached.
			host := node.Items[0].Text
			if host == "" {
				host, _, _ = net.SplitHostPort(asked)
			}
			address := net.JoinHostPort(host, strconv.FormatInt(node.Items[1].Int, 10))
			if i == 0 {
				m.Ranges = append(m.Ranges, Range{First: int(first), Last: int(last), Node: address})
			} else if primary := m.Ranges[len(m.Ranges)-1].Node; !slices.Contains(m.Replicas[primary], address) {
				m.Replicas[primary] = append(m.Replicas[primary], address)
			}
			if !slices.Contains(m.Nodes, address) {
				m.Nodes = append(m.Nodes, address)
			}
		}
	}
	if len(m.Ranges) == 0 {
		return Map{}, errNoSlots
	}
	return m, nil
}

// Owner returns the node that serves a slot, or "" if none is known to.
func (m Map) Owner(slot int) string {
	for _, r := range m.Ranges {
		if r.First <= slot && slot <= r.Last {
			return r.Node
		}
	}
	return ""
}

// Primaries returns the nodes that serve slots, sorted.
func (m Map) Primaries() (primaries []string) {
	for _, r := range m.Ranges {
		primaries = append(primaries, r.Node)
	}
	slices.Sort(primaries)
	return slices.Compact(primaries)
}

// LocalTag returns a hash tag for a slot of the node that gave this reply to
// CLUSTER NODES, which unlike CLUSTER SLOTS says which node is itself.
func LocalTag(nodes resp.Value) string {
	for line := range strings.Lines(nodes.Text) {
		const flags, firstSlots = 2, 8
		fields := strings.Fields(line)
		if len(fields) <= firstSlots || !strings.Contains(fields[flags], "myself") {
			continue
		}
		first, _, _ := strings.Cut(fields[firstSlots], "-")
		if slot, err := strconv.Atoi(first); err == nil && slot < catalog.Slots {
			return catalog.TagIn(slot, slot)
		}
	}
	return "{0}"
}
