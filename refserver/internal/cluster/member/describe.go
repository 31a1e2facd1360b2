package member

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

type flagName struct {
	flag bus.Flags
	name string
}

var flagNames = []flagName{
	{bus.Myself, "myself"}, {bus.Primary, "master"}, {bus.Replica, "slave"}, {bus.Suspected, "fail?"},
	{bus.Failed, "fail"}, {bus.Handshake, "handshake"}, {bus.NoAddress, "noaddr"}, {bus.NoFailover, "nofailover"},
}

// Connected reports whether the node has answered on the link to it.
func (n *Node) Connected() bool {
	return n.Is(bus.Myself) || n.out != nil && !n.out.heard.IsZero()
}

// Describe returns a node's line in CLUSTER NODES, for a client that would reach it on port.
func (v *View) Describe(n *Node, port int) string {
	address := fmt.Sprintf("%s:%d@%d", n.IP, port, n.BusPort)
	if n.Hostname != "" {
		address += "," + n.Hostname
	}
	return v.line(n, address)
}

// conf returns the text of nodes.conf.
func (v *View) conf(tls bool) string {
	var text strings.Builder
	for _, n := range v.nodes {
		if n.Is(bus.Handshake) {
			continue
		}
		address := fmt.Sprintf("%s:%d@%d,%s,%s=%d", n.IP, n.Port, n.BusPort, n.Hostname, otherPortField(tls), n.OtherPort)
		if n.Nickname != "" {
			address += ",nodename=" + n.Nickname
		}
		text.WriteString(v.line(n, address+",shard-id="+n.Shard) + "\n")
	}
	fmt.Fprintf(&text, "vars currentEpoch %d lastVoteEpoch %d\n", v.CurrentEpoch, v.lastVote)
	return text.String()
}

func otherPortField(tls bool) string {
	if tls {
		return "tcp-port"
	}
	return "tls-port"
}

func (v *View) line(n *Node, address string) string {
	var flags []string
	for _, f := range flagNames {
		if n.Is(f.flag) {
			flags = append(flags, f.name)
		}
	}
	link := "disconnected"
	if n.Connected() {
		link = "connected"
	}
	line := fmt.Appendf(nil, "%s %s %s %s %d %d %d %s", n.ID, address, cmp.Or(strings.Join(flags, ","), "noflags"),
		cmp.Or(n.PrimaryID, "-"), unixMilli(n.pinged), unixMilli(n.ponged), v.Head(n).Epoch, link)
	for _, r := range n.Ranges() {
		if line = fmt.Appendf(line, " %d", r.First); r.Last > r.First {
			line = fmt.Appendf(line, "-%d", r.Last)
		}
	}
	if n == v.Me {
		for _, slot := range slices.Sorted(maps.Keys(v.migrating)) {
			line = fmt.Appendf(line, " [%d->-%s]", slot, v.migrating[slot].ID)
		}
		for _, slot := range slices.Sorted(maps.Keys(v.importing)) {
			line = fmt.Appendf(line, " [%d-<-%s]", slot, v.importing[slot].ID)
		}
	}
	return string(line)
}
