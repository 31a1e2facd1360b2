// Package cluster judges Redis Cluster. It builds its clusters out of the target,
// so it needs one that respgauge launches.
package cluster

import (
	"strings"
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/topology"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("cluster", Launches, SharesDeployments)

const (
	host = "127.0.0.1"
	// unknownID is well formed, and no node's.
	unknownID = "0123456789012345678901234567890123456789"
	idPattern = "^[0-9a-f]{40}$"
)

var clusterMode = []string{"--cluster-enabled", "yes", "--repl-diskless-sync-delay", "0"}

// lone starts a node that has no slots and knows no other.
func lone(c *Client) *Client {
	node := c.Launch(clusterMode...).Connect()
	if node.Do("CLUSTER", "MYID").IsError() {
		c.Skip("needs a server that starts as a node of Redis Cluster")
	}
	return node
}

// pair is the two shards, of one replica each, that most specs share.
type pair struct {
	*Deployment
	a, b topology.Shard
}

func sharedPair(c *Client) pair {
	return pairOf(c.Share(ClusterOf(topology.Options{Shards: 2, Replicas: 1, FailureTimeout: time.Minute})))
}

func pairOf(d *Deployment) pair {
	return pair{d, d.Shards[0], d.Shards[1]}
}

func slotOf(key string) string {
	return Itoa(catalog.Slot(key))
}

func beUnknownNode() Shape {
	return BeError("ERR Unknown node " + unknownID)
}

// haveInfo expects CLUSTER INFO to have a field with a value.
func haveInfo(field, value string) Shape {
	return BeText(`(?m)(^|txt:)` + field + ":" + value + "\r$")
}

// haveNode expects CLUSTER NODES to have a line for a node, whose part after the
// address starts with a pattern.
func haveNode(id, pattern string) Shape {
	return BeText(id + ` \S+ ` + pattern)
}

func myID(node *Client) string {
	return node.Given("CLUSTER", "MYID").Text
}

// meet returns once two lone nodes know each other.
func meet(node, other *Client) {
	node.Given("CLUSTER", "MEET", host, other.Server().Port())
	node.Converge(haveNode(myID(other), "master "), "CLUSTER", "NODES")
	other.Converge(haveNode(myID(node), "master "), "CLUSTER", "NODES")
}

// refuses declares that a primary of the shared cluster answers a line with an
// error. In the line, SELF, OTHER, REPLICA-ID and UNKNOWN stand for nodes' ids.
func refuses(what, line string, reply Shape, traits ...Trait) {
	It("refuses "+what, func(c *Client) {
		p := sharedPair(c)
		names := strings.NewReplacer("SELF", p.a.Primary.ID, "OTHER", p.b.Primary.ID, "REPLICA-ID", p.a.Replicas[0].ID, "UNKNOWN", unknownID)
		Expect(p.Connect(p.a.Primary).Line(names.Replace(line))).To(reply)
	}, append(traits, RESP2Only)...)
}

func port(n *topology.Node) Shape {
	number, _ := resp.ParseInt(n.Port)
	return BeInt(number)
}
