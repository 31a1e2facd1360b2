package sentinel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// fields is a map of texts, in order.
type fields [][2]string

func (f *fields) add(name, value string) {
	*f = append(*f, [2]string{name, value})
}

func (f *fields) number(name string, n int64) {
	f.add(name, strconv.FormatInt(n, 10))
}

func (f *fields) age(name string, at time.Time) {
	f.number(name, age(at))
}

func (f *fields) reply(r *engine.Reply) {
	r.Map(len(*f))
	for _, field := range *f {
		r.Field(field[0]).Text(field[1])
	}
}

func spelled(truth bool, ifTrue, ifFalse string) string {
	if truth {
		return ifTrue
	}
	return ifFalse
}

// age is in milliseconds, and 0 for what has not happened.
func age(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return time.Since(at).Milliseconds()
}

func describePrimary(c *engine.Call, g *group) error {
	g.primary.describe().reply(c.Reply)
	return nil
}

func (s *Sentinel) describePrimaries(c *engine.Call) error {
	describeAll(c, s.primaries())
	return nil
}

func describeReplicas(c *engine.Call, g *group) error {
	describeAll(c, slices.DeleteFunc(slices.Clone(g.replicas), func(n *node) bool { return !n.report.announced }))
	return nil
}

func describePeers(c *engine.Call, g *group) error {
	describeAll(c, g.peers)
	return nil
}

func describeAll(c *engine.Call, nodes []*node) {
	c.Reply.Array(len(nodes))
	for _, n := range nodes {
		n.describe().reply(c.Reply)
	}
}

func (n *node) flags() string {
	var flags []string
	add := func(flag string, applies bool) {
		if applies {
			flags = append(flags, flag)
		}
	}
	add("s_down", n.down())
	add("o_down", n.role == primaryRole && n.g.agreedDown())
	add(string(n.role), true)
	add("disconnected", !n.link.connected())
	add("master_down", n.seesPrimaryDown())
	if f := n.g.failover; f != nil {
		add("failover_in_progress", n.role == primaryRole)
		add("promoted", n == f.chosen)
		if m := f.moves[n]; m != nil {
			add("reconf_"+m.state, true)
		}
		add("force_failover", n.role == primaryRole && f.forced)
	}
	return strings.Join(flags, ",")
}

func (n *node) describe() *fields {
	g := n.g
	f := &fields{{"name", n.name()}, {"ip", g.s.shown(n.addr)}, {"port", n.addr.port}, {"runid", n.runID}, {"flags", n.flags()}}
	f.number("link-pending-commands", int64(n.link.pending))
	f.number("link-refcount", 1)
	if n.role == primaryRole && g.failover != nil {
		f.add("failover-state", string(g.failover.phase))
	}
	f.age("last-ping-sent", n.owingSince)
	f.age("last-ok-ping-reply", n.aliveAt)
	f.age("last-ping-reply", n.repliedAt)
	if n.down() {
		f.age("s-down-time", n.downAt)
	}
	if n.role == primaryRole && g.agreedDown() {
		f.age("o-down-time", g.agreedDownAt)
	}
	f.number("down-after-milliseconds", g.downAfter.Milliseconds())
	if n.role == sentinelRole {
		f.age("last-hello-message", n.helloAt)
		f.add("voted-leader", cmp.Or(n.vote.leader, "?"))
		f.number("voted-leader-epoch", n.vote.epoch)
		return f
	}
	f.age("info-refresh", n.infoAt)
	f.add("role-reported", string(n.report.role))
	f.age("role-reported-time", n.reportedAt)
	if n.role == primaryRole {
		g.describe(f)
	} else {
		n.report.describe(f)
	}
	return f
}

func (g *group) describe(f *fields) {
	f.number("config-epoch", g.configEpoch)
	f.number("num-slaves", int64(len(g.replicas)))
	f.number("num-other-sentinels", int64(len(g.peers)))
	f.number("quorum", g.quorum)
	f.number("failover-timeout", g.failoverTimeout.Milliseconds())
	f.number("parallel-syncs", g.parallelSyncs)
	if g.notificationScript != "" {
		f.add("notification-script", g.notificationScript)
	}
	if g.reconfigScript != "" {
		f.add("client-reconfig-script", g.reconfigScript)
	}
}

func (r report) describe(f *fields) {
	f.number("master-link-down-time", r.linkDownFor.Milliseconds())
	f.add("master-link-status", spelled(r.linkUp, "ok", "err"))
	f.add("master-host", cmp.Or(r.primaryHost, "?"))
	f.add("master-port", cmp.Or(r.primaryPort, "0"))
	f.number("slave-priority", r.priority)
	f.number("slave-repl-offset", r.offset)
	f.add("replica-announced", spelled(r.announced, "1", "0"))
}

func (s *Sentinel) infoCache(c *engine.Call) error {
	groups := slices.DeleteFunc(s.sortedGroups(), func(g *group) bool {
		return !slices.ContainsFunc(c.Args, func(name []byte) bool { return string(name) == g.name })
	})
	c.Reply.Array(2 * len(groups))
	for _, g := range groups {
		c.Reply.Field(g.name).Array(len(g.servers()))
		for _, n := range g.servers() {
			c.Reply.Array(2)
			c.Reply.Int(age(n.infoAt))
			c.Reply.BulkOrNull([]byte(n.infoText), n.infoText != "")
		}
	}
	return nil
}

func (s *Sentinel) pendingScripts(c *engine.Call) error {
	c.Reply.Array(len(s.scripts.queue))
	for _, j := range s.scripts.queue {
		state, clock, milliseconds := "running", "run-time", age(j.at)
		if j.pid == 0 {
			state, clock, milliseconds = "scheduled", "run-delay", max(-milliseconds, 0)
		}
		c.Reply.Map(5)
		c.Reply.Field("argv").Texts(j.argv...)
		c.Reply.Field("flags").Text(state)
		c.Reply.Field("pid").Text(strconv.Itoa(j.pid))
		c.Reply.Field(clock).Text(strconv.FormatInt(milliseconds, 10))
		c.Reply.Field("retry-num").Text(strconv.Itoa(j.runs))
	}
	return nil
}

// Report implements engine.Reporter.
func (s *Sentinel) Report(i *engine.Info) {
	if i.Section != "Sentinel" {
		return
	}
	tiltSeconds := int64(-1)
	if s.tilted() {
		tiltSeconds = int64(time.Since(s.tiltedAt).Seconds())
	}
	i.Count("sentinel_masters", len(s.groups))
	i.Flag("sentinel_tilt", s.tilted())
	i.Int("sentinel_tilt_since_seconds", tiltSeconds)
	i.Count("sentinel_running_scripts", s.scripts.running)
	i.Count("sentinel_scripts_queue_length", len(s.scripts.queue))
	i.Count("sentinel_simulate_failure_flags", s.crashAfter)
	for at, g := range s.sortedGroups() {
		status := "ok"
		if g.agreedDown() {
			status = "odown"
		} else if g.primary.down() {
			status = "sdown"
		}
		i.Textf(fmt.Sprint("master", at), "name=%s,status=%s,address=%s:%s,slaves=%d,sentinels=%d",
			g.name, status, s.shown(g.primary.addr), g.primary.addr.port, len(g.replicas), len(g.peers)+1)
	}
}
