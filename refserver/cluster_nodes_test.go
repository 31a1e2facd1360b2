package refserver

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
)

var clusterMode = []string{"--cluster-enabled", "yes", "--repl-diskless-sync-delay", "0", "--enable-debug-command", "yes"}

// clusterNode is a session with a node, ours or real.
type clusterNode struct {
	*session
	id, addr string
	kill     func()
}

func newClusterNode(c *session, kill func()) *clusterNode {
	return &clusterNode{c, c.do("CLUSTER MYID").Text, c.socket.RemoteAddr().String(), kill}
}

func startClusterNode(t *testing.T, args ...string) *clusterNode {
	s := Test(t, slices.Concat(clusterMode, args)...)
	return newClusterNode(connect(t, s.Addr()), s.Kill)
}

// lineOf returns the fields of a node's line in CLUSTER NODES, which are empty if it has none.
func (n *clusterNode) lineOf(other *clusterNode) []string {
	for line := range strings.Lines(n.do("CLUSTER NODES").Text) {
		if strings.HasPrefix(line, other.id) {
			return strings.Fields(line)
		}
	}
	return make([]string, 8)
}

func (n *clusterNode) up() bool {
	return strings.Contains(n.do("CLUSTER INFO").Text, "cluster_state:ok")
}

func (n *clusterNode) meet(other *clusterNode) {
	host, port, _ := net.SplitHostPort(other.addr)
	_, busPort, _ := strings.Cut(other.lineOf(other)[1], "@")
	n.given(fmt.Sprintln("CLUSTER MEET", host, port, busPort))
}

// formCluster shares the slots among the first nodes. The rest replicate those, in turn.
func formCluster(t *testing.T, primaries int, nodes ...*clusterNode) {
	t.Helper()
	for i, n := range nodes {
		n.given(fmt.Sprint("CLUSTER SET-CONFIG-EPOCH ", i+1))
		if i < primaries {
			n.given(fmt.Sprintln("CLUSTER ADDSLOTSRANGE", i*catalog.Slots/primaries, (i+1)*catalog.Slots/primaries-1))
		}
		for _, earlier := range nodes[:i] {
			n.meet(earlier)
		}
	}
	awaitAgreement(t, nodes...)
	for i, replica := range nodes[primaries:] {
		replica.given("CLUSTER REPLICATE " + nodes[i%primaries].id)
	}
	for _, replica := range nodes[primaries:] {
		replica.awaitInfo("master_link_status", "up")
	}
	awaitAgreement(t, nodes...)
}

// awaitAgreement waits until the nodes are up and linked, and each is to all what it is to itself.
func awaitAgreement(t *testing.T, nodes ...*clusterNode) {
	t.Helper()
	for _, subject := range nodes {
		for _, n := range nodes {
			eventually(t, n.addr+" up and informed of "+subject.addr, func() bool {
				own, seen := subject.lineOf(subject), n.lineOf(subject)
				return n.up() && own[3] == seen[3] && slices.Equal(own[7:], seen[7:]) && !strings.Contains(seen[2], "fail")
			})
		}
	}
}

// hears checks the next message that a node sends.
func (s *session) hears(want string) {
	s.t.Helper()
	message, err := s.Receive()
	check(s.t, err)
	got := message.Text
	if len(message.Items) > 0 {
		got = message.Items[0].Text + " " + message.Items[1].Text
	}
	if !strings.HasPrefix(got, want) {
		s.t.Fatalf("got %q, want %q", got, want)
	}
}
