package cluster

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// slotUsage is what clients' commands have cost in one slot.
type slotUsage struct {
	cpu               time.Duration
	bytesIn, bytesOut int64
}

// slotMeter charges each command of a client to the slot of its keys. What a script calls is a part of the script.
type slotMeter struct {
	cpu, network, memory bool
	// slots is nil unless cpu or network is set.
	slots *[catalog.Slots]slotUsage

	running *engine.Call
	slot    int
}

// Meter returns what a server in cluster mode has to show each call to.
func (n *Node) Meter() engine.CallObserver {
	cfg := n.server.Config
	_ = n.meter.configure(cfg.ClusterSlotStatsEnabled, true) // Anything is allowed at the start.
	cfg.OnChange(func() error { return n.meter.configure(cfg.ClusterSlotStatsEnabled, n.meter.memory) }, "cluster-slot-stats-enabled")
	return &n.meter
}

func (m *slotMeter) configure(metrics []string, allowMemory bool) error {
	has := func(metric string) bool { return slices.Contains(metrics, metric) || slices.Contains(metrics, "yes") }
	if has("mem") && !allowMemory {
		return errors.New("memory tracking cannot be enabled at runtime")
	}
	m.cpu, m.network, m.memory = has("cpu"), has("net"), has("mem")
	if !m.cpu && !m.network {
		m.slots = nil
	} else if m.slots == nil {
		m.slots = new([catalog.Slots]slotUsage)
	}
	return nil
}

func (m *slotMeter) BeforeCall(c *engine.Call) {
	if m.slots == nil || c.Client.Local() {
		return
	}
	var room [4]catalog.Key
	if keys := c.Command.AppendKeys(room[:0], c.Request); len(keys) > 0 {
		m.running, m.slot = c, catalog.Slot(c.Request[keys[0].Position])
	}
}

func (m *slotMeter) AfterCall(c *engine.Call) {
	if m.running != c {
		return
	}
	if m.running = nil; m.slots == nil {
		return
	}
	usage := &m.slots[m.slot]
	if m.cpu {
		usage.cpu += c.Duration
	}
	if m.network {
		in, out := c.Traffic()
		usage.bytesIn += in
		usage.bytesOut += out
	}
}

func (*slotMeter) Settled() {}

// forget starts the counts of some slots anew.
func (m *slotMeter) forget(chosen func(slot int) bool) {
	if m.slots == nil {
		return
	}
	for slot := range m.slots {
		if chosen(slot) {
			m.slots[slot] = slotUsage{}
		}
	}
}

type slotMetric struct {
	name    string
	enabled bool
	of      func(slot int) int64
}

// slotMetrics returns those that are enabled.
func (n *Node) slotMetrics() []slotMetric {
	m := &n.meter
	return slices.DeleteFunc([]slotMetric{
		{"key-count", true, func(slot int) int64 { return int64(n.db.SlotLen(slot)) }},
		{"memory-bytes", m.memory, n.slotMemory},
		{"cpu-usec", m.cpu, func(slot int) int64 { return m.slots[slot].cpu.Microseconds() }},
		{"network-bytes-in", m.network, func(slot int) int64 { return m.slots[slot].bytesIn }},
		{"network-bytes-out", m.network, func(slot int) int64 { return m.slots[slot].bytesOut }},
	}, func(metric slotMetric) bool { return !metric.enabled })
}

func (n *Node) slotMemory(slot int) (bytes int64) {
	for key := range n.db.SlotKeys(slot) {
		bytes += n.db.SizeOf([]byte(key))
	}
	return bytes
}

// inShard reports whether this node or its primary owns a slot.
func (n *Node) inShard(slot int) bool {
	return n.Owner(slot) != nil && n.Owner(slot) == n.Head(n.Me)
}

func (n *Node) slotStats(c *engine.Call) (err error) {
	metrics := n.slotMetrics()
	var slots []int
	switch {
	case engine.Is(c.Args[0], "SLOTSRANGE") && len(c.Args) == 3:
		slots, err = n.slotsBetween(c.Args[1], c.Args[2])
	case engine.Is(c.Args[0], "ORDERBY"):
		slots, err = n.rankSlots(metrics, c.Args[1], c.Args[2:])
	default:
		err = c.SubcommandError()
	}
	if err != nil {
		return err
	}
	c.Reply.Array(len(slots))
	for _, slot := range slots {
		c.Reply.Array(2)
		c.Reply.Count(slot)
		c.Reply.Map(len(metrics))
		for _, metric := range metrics {
			c.Reply.Field(metric.name).Int(metric.of(slot))
		}
	}
	return nil
}

func (n *Node) slotsBetween(from, to []byte) ([]int, error) {
	first, err := parseSlot(from)
	if err != nil {
		return nil, err
	}
	last, err := parseSlot(to)
	if err != nil {
		return nil, err
	}
	if first > last {
		return nil, engine.Errorf("Start slot number %d is greater than end slot number %d", first, last)
	}
	return n.shardSlots(first, last), nil
}

func (n *Node) shardSlots(first, last int) (slots []int) {
	for slot := first; slot <= last; slot++ {
		if n.inShard(slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// rankSlots puts the lower slot first where two are equal, in either direction.
func (n *Node) rankSlots(metrics []slotMetric, name []byte, options engine.Options) ([]int, error) {
	chosen := slices.IndexFunc(metrics, func(metric slotMetric) bool { return engine.Is(name, metric.name) })
	if chosen < 0 {
		return nil, engine.Error("ERR Unrecognized sort metric for ORDERBY.")
	}
	limit, direction, err := parseRanking(options)
	if err != nil {
		return nil, err
	}
	slots, values := n.shardSlots(0, catalog.Slots-1), make([]int64, catalog.Slots)
	for _, slot := range slots {
		values[slot] = metrics[chosen].of(slot)
	}
	slices.SortStableFunc(slots, func(a, b int) int { return direction * cmp.Compare(values[a], values[b]) })
	return slots[:min(int(limit), len(slots))], nil
}

// parseRanking returns a direction of 1 for ascending order and -1 for descending.
func parseRanking(options engine.Options) (limit int64, direction int, err error) {
	limit, direction = catalog.Slots, -1
	for limits, directions := 0, 0; options.More(); {
		switch {
		case options.Valued("LIMIT", 1):
			limits++
			if limit, err = engine.IntBetween(options.Next(), 1, catalog.Slots); err != nil {
				return 0, 0, engine.Error("ERR Limit has to lie in between 1 and 16384 (maximum number of slots).")
			}
		case options.Flag("ASC"):
			direction, directions = 1, directions+1
		case options.Flag("DESC"):
			direction, directions = -1, directions+1
		default:
			return 0, 0, engine.ErrSyntax
		}
		if limits > 1 || directions > 1 {
			return 0, 0, engine.Error("ERR Multiple filters of the same type are disallowed.")
		}
	}
	return limit, direction, nil
}
