package cluster

import (
	"fmt"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Report implements engine.Reporter.
func (n *Node) Report(i *engine.Info) {
	switch i.Section {
	case "Clients":
		i.Int("cluster_connections", n.sumOverLinks(func(*member.Link) int64 { return 1 }))
	case "Memory":
		i.Int("mem_cluster_links", n.sumOverLinks((*member.Link).Backlog))
	case "Cluster":
		i.Flag("cluster_enabled", n.server.Mode == engine.Cluster)
	}
}

// ResetStats implements engine.Reporter.
func (n *Node) ResetStats() {
	if n.Member != nil {
		n.Stats = member.Stats{}
		n.meter.forget(func(int) bool { return true })
	}
}

func (n *Node) sumOverLinks(measure func(*member.Link) int64) (sum int64) {
	if n.Member == nil {
		return 0
	}
	for _, other := range n.Nodes() {
		for _, l := range other.Links() {
			sum += measure(l)
		}
	}
	return sum
}

func (n *Node) info(c *engine.Call) error {
	var sound, suspected, failed int
	for _, other := range n.Nodes() {
		switch {
		case other.Is(bus.Failed):
			failed += other.SlotCount()
		case other.Is(bus.Suspected):
			suspected += other.SlotCount()
		default:
			sound += other.SlotCount()
		}
	}
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\r\n", args...) }
	state := "fail"
	if n.Up() {
		state = "ok"
	}
	line("cluster_state:%s", state)
	line("cluster_slots_assigned:%d", sound+suspected+failed)
	line("cluster_slots_ok:%d", sound)
	line("cluster_slots_pfail:%d", suspected)
	line("cluster_slots_fail:%d", failed)
	line("cluster_known_nodes:%d", len(n.Nodes()))
	line("cluster_size:%d", n.Size())
	line("cluster_current_epoch:%d", n.CurrentEpoch)
	line("cluster_my_epoch:%d", n.Head(n.Me).Epoch)
	traffic := func(direction string, counts [bus.Types]int64) {
		var total int64
		for kind, count := range counts {
			if total += count; count > 0 {
				line("cluster_stats_messages_%s_%s:%d", bus.Type(kind), direction, count)
			}
		}
		line("cluster_stats_messages_%s:%d", direction, total)
	}
	traffic("sent", n.Stats.Sent)
	traffic("received", n.Stats.Received)
	line("total_cluster_links_buffer_limit_exceeded:%d", n.Stats.Overflows)
	c.Reply.Verbatim(text.String())
	return nil
}

func (n *Node) listLinks(c *engine.Call) error {
	mark, count := c.Reply.Mark(), 0
	for _, other := range n.Nodes() {
		for _, l := range other.Links() {
			describeLink(c.Reply, other, l)
			count++
		}
	}
	c.Reply.Enclose(mark, resp.Array, count)
	return nil
}

func describeLink(r *engine.Reply, other *member.Node, l *member.Link) {
	direction, events, backlog := "to", "r", l.Backlog()
	if l.Inbound {
		direction = "from"
	}
	if backlog > 0 {
		events = "rw"
	}
	r.Map(6)
	r.Field("direction").Text(direction)
	r.Field("node").Text(other.ID)
	r.Field("create-time").Int(l.Created.UnixMilli())
	r.Field("events").Text(events)
	r.Field("send-buffer-allocated").Int(backlog)
	r.Field("send-buffer-used").Int(backlog)
}

func (n *Node) countFailureReports(c *engine.Call) error {
	other, err := n.lookup(c.Args[0])
	if err != nil {
		return err
	}
	c.Reply.Count(n.FailureReports(other))
	return nil
}
