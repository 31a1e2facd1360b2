package admin

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func (a *Admin) hotKeysCommands() engine.Handlers {
	return engine.Handlers{
		"hotkeys|start": a.hotKeysStart,
		"hotkeys|stop":  a.hotKeysStop,
		"hotkeys|get":   a.hotKeysGet,
		"hotkeys|reset": a.hotKeysReset,
		"hotkeys|help": engine.Help(
			"START METRICS <count> [CPU] [NET] [COUNT <keys>] [DURATION <seconds>] [SAMPLE <one in>] [SLOTS <count> <slot> ...]:"+
				" Ranks keys by the time or the traffic of their commands.",
			"STOP: Ends that, and keeps the results.",
			"GET: The results so far.",
			"RESET: Forgets the results, after STOP.",
		),
	}
}

// hotKeys is one session of HOTKEYS, from START to RESET.
type hotKeys struct {
	hotKeysOptions
	random *rand.Rand

	started  time.Time
	ends     time.Time // zero while only STOP can end it
	stopped  bool
	usage    syscall.Rusage // the process's, at the start
	overhead time.Duration

	all, selected, sampled cost
}

// cost is what commands with keys have taken.
type cost struct {
	time  time.Duration
	bytes int64
}

func (c *cost) add(more cost) {
	*c = cost{c.time + more.time, c.bytes + more.bytes}
}

func (h *hotKeys) isActive(s *engine.Server) bool {
	return h != nil && !h.stopped && (h.ends.IsZero() || s.Time.Data().Before(h.ends))
}

// record shares a command's cost among its keys. A script's goes to the keys that it declares.
func (h *hotKeys) record(c *engine.Call) {
	if !h.isActive(c.Server) || c.Client.Local() {
		return
	}
	keys := c.Command.Keys(c.Request)
	if len(keys) == 0 {
		return
	}
	in, out := c.Traffic()
	spent := cost{c.Duration, in + out}
	h.all.add(spent)
	if h.slots != nil && !h.slots.Has(catalog.Slot(c.Request[keys[0].Position])) {
		return
	}
	h.selected.add(spent)
	if h.random.Int64N(h.sampleRatio) != 0 {
		return
	}
	h.sampled.add(spent)
	start := time.Now()
	for _, key := range keys {
		if h.byTime != nil {
			h.byTime.add(c.Request[key.Position], spent.time.Nanoseconds()/int64(len(keys)))
		}
		if h.byBytes != nil {
			h.byBytes.add(c.Request[key.Position], spent.bytes/int64(len(keys)))
		}
	}
	h.overhead += time.Since(start)
}

func (a *Admin) hotKeysStart(c *engine.Call) error {
	if a.hotKeys.isActive(c.Server) {
		return engine.Error("ERR hotkey tracking session already in progress")
	}
	options, err := parseHotKeysOptions(c.Args, a.OwnsSlot)
	if err != nil {
		return err
	}
	h := &hotKeys{hotKeysOptions: options, random: c.Server.NewRand(), started: c.Server.Time.Data(), usage: usageOf(syscall.RUSAGE_SELF)}
	if options.seconds > 0 {
		h.ends = h.started.Add(time.Duration(options.seconds) * time.Second)
	}
	a.hotKeys = h
	c.Reply.OK()
	return nil
}

func (a *Admin) hotKeysStop(c *engine.Call) error {
	if !a.hotKeys.isActive(c.Server) {
		c.Reply.Null()
		return nil
	}
	a.hotKeys.ends, a.hotKeys.stopped = c.Server.Time.Data(), true
	c.Reply.OK()
	return nil
}

func (a *Admin) hotKeysReset(c *engine.Call) error {
	if a.hotKeys.isActive(c.Server) {
		return engine.Error("ERR hotkey tracking session in progress, stop tracking first")
	}
	a.hotKeys = nil
	c.Reply.OK()
	return nil
}

func (a *Admin) hotKeysGet(c *engine.Call) error {
	h := a.hotKeys
	if h == nil {
		c.Reply.Null()
		return nil
	}
	isActive, until := h.isActive(c.Server), h.ends
	if isActive {
		until = c.Server.Time.Data()
	}
	c.Reply.Array(1) // A client may join the replies of several nodes.
	report := c.Reply.OpenMap()
	report.Field("tracking-active").Flag(isActive)
	report.Field("sample-ratio").Int(h.sampleRatio)
	writeSlotRanges(report.Field("selected-slots"), a.selectedSlots())
	scopes := []struct {
		name string
		cost
		isShown bool
	}{
		{"sampled-commands-selected-slots", h.sampled, h.slots != nil && h.sampleRatio > 1},
		{"all-commands-selected-slots", h.selected, h.slots != nil},
		{"all-commands-all-slots", h.all, true},
	}
	for _, scope := range scopes {
		if scope.isShown {
			report.Field(scope.name + "-us").Int(scope.time.Microseconds())
		}
	}
	for _, scope := range scopes {
		if scope.isShown {
			report.Field("net-bytes-" + scope.name).Int(scope.bytes)
		}
	}
	report.Field("collection-start-time-unix-ms").Int(h.started.UnixMilli())
	report.Field("collection-duration-ms").Int(until.Sub(h.started).Milliseconds())
	if h.byTime != nil {
		usage := usageOf(syscall.RUSAGE_SELF)
		report.Field("total-cpu-time-user-ms").Int(time.Duration(usage.Utime.Nano() - h.usage.Utime.Nano()).Milliseconds())
		report.Field("total-cpu-time-sys-ms").Int(time.Duration(usage.Stime.Nano() - h.usage.Stime.Nano()).Milliseconds())
	}
	if h.byBytes != nil {
		report.Field("total-net-bytes").Int(h.byBytes.total)
	}
	if h.byTime != nil {
		writeRanked(report.Field("by-cpu-time-us"), h.byTime.heaviest(h.count), int64(time.Microsecond))
	}
	if h.byBytes != nil {
		writeRanked(report.Field("by-net-bytes"), h.byBytes.heaviest(h.count), 1)
	}
	report.Close()
	return nil
}

// selectedSlots returns those that START named, or else all that are served here.
func (a *Admin) selectedSlots() *bus.SlotSet {
	if a.hotKeys.slots != nil {
		return a.hotKeys.slots
	}
	var slots bus.SlotSet
	for slot := range catalog.Slots {
		if a.OwnsSlot == nil || a.OwnsSlot(slot) {
			slots.Add(slot)
		}
	}
	return &slots
}

func writeSlotRanges(out *engine.Reply, slots *bus.SlotSet) {
	ranges := slots.Ranges()
	out.Array(len(ranges))
	for _, r := range ranges {
		ends := slices.Compact([]int{r.First, r.Last})
		out.Array(len(ends))
		for _, slot := range ends {
			out.Count(slot)
		}
	}
}

// writeRanked rounds each weight up to the unit, so that none is zero.
func writeRanked(out *engine.Reply, keys []ranked, unit int64) {
	out.Array(2 * len(keys))
	for _, entry := range keys {
		out.Field(entry.key).Int((entry.weight + unit - 1) / unit)
	}
}

func (a *Admin) hotKeysInfo(i *engine.Info) {
	if h := a.hotKeys; h != nil {
		i.Flag("hotkeys-tracking-active", h.isActive(a.server))
		i.Int("hotkeys-cmd-cpu-time", h.overhead.Milliseconds())
	}
}
