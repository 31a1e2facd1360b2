package cluster

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func (n *Node) describe(c *engine.Call, other *member.Node) string {
	return n.Describe(other, n.port(other.Address, c.Client.Secure()))
}

func (n *Node) listNodes(c *engine.Call) error {
	var text strings.Builder
	for _, other := range n.Nodes() {
		text.WriteString(n.describe(c, other) + "\n")
	}
	c.Reply.Verbatim(text.String())
	return nil
}

func (n *Node) listReplicas(c *engine.Call) error {
	primary, err := n.lookup(c.Args[0])
	if err != nil {
		return err
	}
	if primary.Is(bus.Replica) {
		return engine.Error("ERR The specified node is not a master")
	}
	var lines []string
	for _, replica := range n.Replicas(primary) {
		lines = append(lines, n.describe(c, replica))
	}
	c.Reply.Texts(lines...)
	return nil
}

func (n *Node) offset(other *member.Node) int64 {
	if other != n.Me {
		return other.Offset
	}
	offset, _ := host{n}.Progress()
	return offset
}

// health says whether clients should use a node.
func (n *Node) health(other *member.Node) string {
	switch {
	case other.Is(bus.Failed):
		return "fail"
	case other.Is(bus.Replica) && n.offset(other) == 0:
		return "loading"
	default:
		return "online"
	}
}

func (n *Node) listSlots(c *engine.Call) error {
	mark, count := c.Reply.Mark(), 0
	for next := 0; next < catalog.Slots; {
		first, owner := next, n.Owner(next)
		for next < catalog.Slots && n.Owner(next) == owner {
			next++
		}
		if owner == nil {
			continue
		}
		replicas := slices.DeleteFunc(n.Replicas(owner), func(r *member.Node) bool { return n.health(r) != "online" })
		c.Reply.Array(3 + len(replicas))
		c.Reply.Count(first)
		c.Reply.Count(next - 1)
		for _, server := range append([]*member.Node{owner}, replicas...) {
			n.writeSlotServer(c, server)
		}
		count++
	}
	c.Reply.Enclose(mark, resp.Array, count)
	return nil
}

// writeSlotServer gives the preferred name of a node first, and its others last.
func (n *Node) writeSlotServer(c *engine.Call, server *member.Node) {
	r, preferred := c.Reply, n.server.Config.ClusterPreferredEndpointType
	r.Array(4)
	r.BulkOrNull([]byte(n.endpoint(server)), preferred != "unknown-endpoint")
	r.Count(n.port(server.Address, c.Client.Secure()))
	r.Text(server.ID)
	names := r.OpenMap()
	if preferred != "ip" {
		names.Field("ip").Text(server.IP)
	}
	if preferred != "hostname" && server.Hostname != "" {
		names.Field("hostname").Text(server.Hostname)
	}
	names.Close()
}

func (n *Node) listShards(c *engine.Call) error {
	var order []string
	shards := map[string][]*member.Node{}
	for _, other := range n.Nodes() {
		if other.Is(bus.Handshake) {
			continue
		}
		if shards[other.Shard] == nil {
			order = append(order, other.Shard)
		}
		shards[other.Shard] = append(shards[other.Shard], other)
	}
	c.Reply.Array(len(order))
	for _, id := range order {
		var ranges []bus.Range
		for _, other := range shards[id] {
			ranges = append(ranges, other.Ranges()...)
		}
		c.Reply.Map(2)
		c.Reply.Field("slots").Array(2 * len(ranges))
		for _, r := range ranges {
			c.Reply.Count(r.First)
			c.Reply.Count(r.Last)
		}
		c.Reply.Field("nodes").Array(len(shards[id]))
		for _, other := range shards[id] {
			n.writeShardNode(c.Reply.OpenMap(), other)
		}
	}
	return nil
}

func (n *Node) writeShardNode(f *engine.Fields, other *member.Node) {
	f.Field("id").Text(other.ID)
	if port := n.port(other.Address, false); port != 0 {
		f.Field("port").Count(port)
	}
	if port := n.port(other.Address, true); port != 0 {
		f.Field("tls-port").Count(port)
	}
	f.Field("ip").Text(other.IP)
	f.Field("endpoint").Text(n.endpoint(other))
	if other.Hostname != "" {
		f.Field("hostname").Text(other.Hostname)
	}
	role := "master"
	if other.Is(bus.Replica) {
		role = "replica"
	}
	f.Field("role").Text(role)
	f.Field("replication-offset").Int(n.offset(other))
	f.Field("health").Text(n.health(other))
	f.Close()
}
