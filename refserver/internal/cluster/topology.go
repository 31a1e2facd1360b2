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

func (n *node) describe(c *engine.Call, other *member.Node) string {
	return n.Describe(other, n.port(other.Address, c.Client.Secure()))
}

func (n *node) listNodes(c *engine.Call) error {
	var text strings.Builder
	for _, other := range n.Nodes() {
		text.WriteString(n.describe(c, other) + "\n")
	}
	return c.Reply.Verbatim(text.String())
}

func (n *node) listReplicas(c *engine.Call) error {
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
	return c.Reply.Texts(lines...)
}

func (n *node) offset(other *member.Node) int64 {
	if other != n.Me {
		return other.Offset
	}
	offset, _ := host{n}.Progress()
	return offset
}

// health says whether clients should use a node.
func (n *node) health(other *member.Node) string {
	switch {
	case other.Is(bus.Failed):
		return "fail"
	case other.Is(bus.Replica) && n.offset(other) == 0:
		return "loading"
	default:
		return "online"
	}
}

func (n *node) listSlots(c *engine.Call) error {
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
		_ = c.Reply.Count(first)
		_ = c.Reply.Count(next - 1)
		for _, server := range append([]*member.Node{owner}, replicas...) {
			n.writeSlotServer(c, server)
		}
		count++
	}
	return c.Reply.Enclose(mark, resp.Array, count)
}

// writeSlotServer gives the preferred name of a node first, and its others last.
func (n *node) writeSlotServer(c *engine.Call, server *member.Node) {
	r, preferred := c.Reply, n.server.Config.String("cluster-preferred-endpoint-type")
	r.Array(4)
	_ = r.BulkOrNull([]byte(n.endpoint(server)), preferred != "unknown-endpoint")
	_ = r.Count(n.port(server.Address, c.Client.Secure()))
	_ = r.Text(server.ID)
	names := openFields(r)
	if preferred != "ip" {
		names.text("ip", server.IP)
	}
	if preferred != "hostname" && server.Hostname != "" {
		names.text("hostname", server.Hostname)
	}
	names.close()
}

func (n *node) listShards(c *engine.Call) error {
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
			_ = c.Reply.Count(r.First)
			_ = c.Reply.Count(r.Last)
		}
		c.Reply.Field("nodes").Array(len(shards[id]))
		for _, other := range shards[id] {
			n.writeShardNode(openFields(c.Reply), other)
		}
	}
	return nil
}

func (n *node) writeShardNode(f *fields, other *member.Node) {
	defer f.close()
	f.text("id", other.ID)
	if port := n.port(other.Address, false); port != 0 {
		f.number("port", int64(port))
	}
	if port := n.port(other.Address, true); port != 0 {
		f.number("tls-port", int64(port))
	}
	f.text("ip", other.IP)
	f.text("endpoint", n.endpoint(other))
	if other.Hostname != "" {
		f.text("hostname", other.Hostname)
	}
	f.text("role", map[bool]string{false: "master", true: "replica"}[other.Is(bus.Replica)])
	f.number("replication-offset", n.offset(other))
	f.text("health", n.health(other))
}

// fields writes a map whose size is not known beforehand.
type fields struct {
	reply       *engine.Reply
	mark, count int
}

func openFields(r *engine.Reply) *fields {
	return &fields{reply: r, mark: r.Mark()}
}

func (f *fields) text(name, value string) {
	f.count++
	_ = f.reply.Field(name).Text(value)
}

func (f *fields) number(name string, value int64) {
	f.count++
	_ = f.reply.Field(name).Int(value)
}

func (f *fields) close() {
	_ = f.reply.Enclose(f.mark, resp.Map, f.count)
}
