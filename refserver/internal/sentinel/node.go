package sentinel

import (
	"net"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// role is a node's part in its group, as the protocol spells it.
type role string

const (
	primaryRole  role = "master"
	replicaRole  role = "slave"
	sentinelRole role = "sentinel"
)

// node is a watched server, or another sentinel.
type node struct {
	g     *group
	role  role
	addr  address
	runID string
	link  link

	pingedAt, helloSentAt, infoAskedAt time.Time
	// repliedAt is the last reply to PING, and aliveAt the last good one.
	repliedAt, aliveAt time.Time
	// owingSince is when the oldest PING without a good reply was sent.
	owingSince time.Time
	// downAt is when this sentinel found the node down, while it does, and
	// upAt when it last ceased to.
	downAt, upAt time.Time
	scriptKilled bool

	server
	peer
}

func (g *group) newNode(r role, a address) *node {
	now := time.Now()
	return &node{
		g: g, role: r, addr: a, repliedAt: now, aliveAt: now, owingSince: now,
		server: server{report: report{role: r, priority: defaultPriority, announced: true}, reportedAt: now},
		peer:   peer{helloAt: now},
	}
}

func (n *node) name() string {
	switch n.role {
	case primaryRole:
		return n.g.name
	case sentinelRole:
		return n.runID
	default:
		return net.JoinHostPort(n.g.s.shown(n.addr), n.addr.port)
	}
}

// String names the node as events do.
func (n *node) String() string {
	text := string(n.role) + " " + n.name() + " " + n.g.s.spell(n.addr)
	if n.role != primaryRole {
		text += " @ " + n.g.name + " " + n.g.s.spell(n.g.primary.addr)
	}
	return text
}

func (n *node) emit(event string)  { n.g.s.emit(event, n.String()) }
func (n *node) alert(event string) { n.g.alert(event, n.String()) }

func (n *node) down() bool {
	return !n.downAt.IsZero()
}

// poll sends the node whatever is due.
func (n *node) poll() {
	periods := &n.g.s.periods
	n.connect()
	if !n.link.connected() {
		return
	}
	// A new connection may reach a node whose old one died without a word.
	if n.link.pending > 0 && n.silence() > n.g.downAfter/2 && time.Since(n.repliedAt) > n.g.downAfter/2 &&
		time.Since(n.link.since) > periods.reconnect {
		n.link.hangUp()
		return
	}
	if due(&n.pingedAt, n.pingPeriod()) {
		n.ping()
	}
	if n.role != sentinelRole && due(&n.infoAskedAt, n.infoPeriod()) {
		n.askInfo()
	}
	if due(&n.helloSentAt, periods.hello) {
		n.send(nil, n.command("PUBLISH", helloChannel, n.g.hello(n.link.localIP).String()))
	}
}

// due reports whether a period has passed since last, and if so starts the next.
func due(last *time.Time, period time.Duration) bool {
	if time.Since(*last) < period {
		return false
	}
	*last = time.Now()
	return true
}

func (n *node) pingPeriod() time.Duration {
	return min(n.g.s.periods.ping, n.g.downAfter)
}

func (n *node) ping() {
	if n.owingSince.IsZero() {
		n.owingSince = time.Now()
	}
	n.send(n.notePong, n.command("PING"))
}

func (n *node) notePong(reply resp.Value) {
	n.repliedAt = time.Now()
	switch word, _, _ := strings.Cut(reply.Text, " "); word {
	case "PONG":
		n.rebootedAt = time.Time{}
		fallthrough
	case "LOADING", "MASTERDOWN":
		n.aliveAt, n.owingSince = n.repliedAt, time.Time{}
	case "BUSY":
		if n.down() && !n.scriptKilled {
			n.scriptKilled = n.send(nil, n.command("SCRIPT", "KILL"))
		}
	}
}

// silence is how long the node has owed a sign of life.
func (n *node) silence() time.Duration {
	if n.owingSince.IsZero() {
		return 0
	}
	return time.Since(n.owingSince)
}

// checkDown forms this sentinel's own opinion: "subjectively down".
func (n *node) checkDown() {
	switch down := n.silence() > n.g.downAfter || n.role == primaryRole && n.unfitToLead(); {
	case down && !n.down():
		n.downAt = time.Now()
		n.alert("+sdown")
	case !down && n.down():
		n.downAt, n.upAt, n.scriptKilled = time.Time{}, time.Now(), false
		n.alert("-sdown")
	}
}

// unfitToLead finds a primary that answers but takes no writes: it has long
// called itself a replica, or is slow to load after a restart.
func (n *node) unfitToLead() bool {
	g := n.g
	demoted := n.report.role == replicaRole && time.Since(n.reportedAt) > g.downAfter+2*g.s.periods.info
	loading := g.rebootDownAfter > 0 && !n.rebootedAt.IsZero() && time.Since(n.rebootedAt) > g.rebootDownAfter
	return demoted || loading
}

// command applies rename-command, which concerns only the watched servers.
func (n *node) command(words ...string) []string {
	if name, renamed := n.g.renamed[words[0]]; renamed && n.role != sentinelRole {
		words[0] = name
	}
	return words
}
