package sentinel

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

const defaultPriority = 100

// server is what is known of a primary or a replica alone.
type server struct {
	report report
	// infoText is the last INFO, which came at infoAt.
	infoText string
	infoAt   time.Time
	// reportedAt is when the server began to report its role and its primary.
	reportedAt time.Time
	// rebootedAt is when a restart was noticed, until the server has loaded.
	rebootedAt time.Time
	// refused says that the server answers INFO with an error.
	refused bool
}

// report is what a server says of itself in INFO.
type report struct {
	runID    string
	role     role
	replicas [][2]string // host and port

	primaryHost, primaryPort string
	linkUp                   bool
	// linkDownFor is negative if the link has never been up.
	linkDownFor      time.Duration
	priority, offset int64
	announced        bool
}

var replicaLine = regexp.MustCompile(`^slave\d+:ip=([^,]+),port=(\d+)`)

func parseReport(info string) report {
	r := report{priority: defaultPriority, announced: true}
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		number, _ := strconv.ParseInt(value, 10, 64)
		switch name {
		case "run_id":
			r.runID = value
		case "role":
			r.role = role(value)
		case "master_host":
			r.primaryHost = value
		case "master_port":
			r.primaryPort = value
		case "master_link_status":
			r.linkUp = value == "up"
		case "master_link_down_since_seconds":
			r.linkDownFor = time.Duration(number) * time.Second
		case "slave_priority":
			r.priority = number
		case "slave_repl_offset":
			r.offset = number
		case "replica_announced":
			r.announced = number != 0
		default:
			if match := replicaLine.FindStringSubmatch(line); match != nil {
				r.replicas = append(r.replicas, [2]string(match[1:]))
			}
		}
	}
	return r
}

// infoPeriod is short while a failover may depend on the answer.
func (n *node) infoPeriod() time.Duration {
	g := n.g
	if n.role == replicaRole && (g.primary.down() || g.failover != nil || !n.report.linkUp) {
		return min(g.s.periods.info, g.s.periods.ping)
	}
	return g.s.periods.info
}

func (n *node) askInfo() {
	n.send(n.noteInfo, n.command("INFO"))
}

func (n *node) noteInfo(reply resp.Value) {
	g := n.g
	if reply.IsError() && !n.refused {
		code := resp.ServerError(reply.Text).Code()
		g.s.server.Log.Warn("a server refuses INFO; check auth-pass and auth-user", "server", n.String(), "error", code)
	}
	n.refused = reply.IsError()
	old, r := n.report, parseReport(reply.Text)
	if r.role != primaryRole && r.role != replicaRole {
		return
	}
	n.report, n.infoText, n.infoAt = r, reply.Text, time.Now()
	if n.runID != "" && n.runID != r.runID {
		n.rebootedAt = n.infoAt
		n.emit("+reboot")
	}
	n.runID = r.runID
	if r.role != old.role || r.primaryHost != old.primaryHost || r.primaryPort != old.primaryPort {
		n.reportedAt = n.infoAt
	}
	if r.role != old.role {
		sign := spelled(r.role == n.role, "+", "-")
		g.s.emit(sign+"role-change", n.String()+" new reported role is "+string(r.role))
	}
	switch {
	case n.role == primaryRole:
		g.discover(r.replicas)
	case !g.s.tilted() && g.failover == nil:
		n.correct()
	}
}

func (g *group) discover(replicas [][2]string) {
	for _, listed := range replicas {
		if a, err := g.s.parseAddress(listed[0], listed[1]); err == nil {
			if n := g.addReplica(a); n != nil {
				n.emit("+slave")
			}
		}
	}
}

// follows reports whether the server says that it replicates another.
func (n *node) follows(primary *node) bool {
	a, err := n.g.s.parseAddress(n.report.primaryHost, n.report.primaryPort)
	return err == nil && n.g.s.find(a, primary) != nil
}

// correct points a stray replica back at the primary. It first leaves time for
// news of a failover that would explain the straying.
func (n *node) correct() {
	const hellosToWait = 4
	g, primary := n.g, n.g.primary
	event, patience := "+fix-slave-config", g.failoverTimeout
	if n.report.role == primaryRole {
		event, patience = "+convert-to-slave", hellosToWait*g.s.periods.hello
	}
	sound := !primary.down() && primary.report.role == primaryRole && time.Since(primary.infoAt) < 2*g.s.periods.info
	settled := !n.down() && min(time.Since(n.upAt), time.Since(n.reportedAt)) > patience
	if sound && settled && !n.follows(primary) && n.replicate(primary) {
		n.reportedAt = time.Now()
		n.emit(event)
	}
}

// replicate orders the server to follow a primary, or none, to keep that across
// a restart, and to drop its clients, so that they ask a sentinel again.
func (n *node) replicate(primary *node) bool {
	host, port := "NO", "ONE"
	if primary != nil {
		host, port = n.g.s.shown(primary.addr), primary.addr.port
	}
	done := func(reply resp.Value) {
		if reply.IsError() {
			n.g.s.server.Log.Warn("a server refuses to be reconfigured", "server", n.String(), "error", reply.Text)
			return
		}
		n.askInfo()
	}
	return n.send(done,
		n.command("MULTI"),
		n.command("SLAVEOF", host, port),
		n.command("CONFIG", "REWRITE"),
		n.command("CLIENT", "KILL", "TYPE", "normal"),
		n.command("CLIENT", "KILL", "TYPE", "pubsub"),
		n.command("EXEC"))
}
