// Package sentinel judges Redis Sentinel. It starts the target as a primary, as
// its replicas and, with --sentinel, as their sentinels, so it needs one that
// respgauge launches.
package sentinel

import (
	"time"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/topology"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("sentinel", Launches, SharesDeployments)

const (
	host  = "127.0.0.1"
	group = topology.Group
	// The ids of sentinels that a spec speaks for.
	oneID   = "1111111111111111111111111111111111111111"
	otherID = "2222222222222222222222222222222222222222"
)

var brisk = topology.Watch{Brisk: true}

// watched is a deployment, with a connection to its first sentinel.
type watched struct {
	*Deployment
	*Client
	primary  *topology.Node
	replicas []*topology.Node
}

func watch(d *Deployment) watched {
	return watched{d, d.Connect(d.Sentinels[0]), d.Shards[0].Primary, d.Shards[0].Replicas}
}

// shared is a primary with one replica and two sentinels, for specs that only look.
func shared(c *Client) watched {
	return watch(c.Share(SentinelsOver(topology.Options{Replicas: 1, FailureTimeout: time.Minute}, 2, brisk)))
}

// lone is a primary with one sentinel, which the spec may change.
func lone(c *Client) watched {
	return watch(c.Deploy(SentinelsOver(topology.Options{FailureTimeout: time.Minute}, 1, brisk)))
}

// restart kills the first sentinel, and connects to it when it has started again.
func (w watched) restart() *Client {
	return w.Deployment.Server(w.Sentinels[0]).Restart(w.Sentinels[0].Directives...)
}

// listen returns a connection to a sentinel that hears these events.
func (w watched) listen(sentinel *topology.Node, events ...string) *Client {
	listener := w.Connect(sentinel)
	for _, event := range events {
		listener.Given("SUBSCRIBE", event)
	}
	return listener
}

func beAt(n *topology.Node) Shape {
	return BeBulks(host, n.Port)
}

// haveTexts expects a map that has at least these alternating names and values.
func haveTexts(namesAndValues ...string) Shape {
	fields := Fields{}
	for i := 0; i < len(namesAndValues); i += 2 {
		fields[namesAndValues[i]] = BeBulk(namesAndValues[i+1])
	}
	return HaveFields(fields)
}

// refuses declares that a sentinel answers a line with an error.
func refuses(what, line string, reply Shape, traits ...Trait) {
	It("refuses "+what, func(c *Client) {
		Expect(shared(c).Line(line)).To(reply)
	}, append(traits, RESP2Only)...)
}

func refusesUnknownName(line string) {
	refuses("an unknown name", line, BeError("ERR No such master with that name"))
}
