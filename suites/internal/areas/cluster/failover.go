package cluster

import (
	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/topology"
	"github.com/respgauge/respgauge/suites/internal/drill"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// threeShards is the least that can lose a primary and keep a majority.
var threeShards = ClusterOf(topology.Options{Shards: 3, Replicas: 1, FailureTimeout: drill.FailureTimeout, Separable: true})

// replicatedKey writes a key in the first shard, and waits until its replica has it.
func replicatedKey(d *Deployment) string {
	primary, key := d.Connect(d.Shards[0].Primary), KeyIn(d.Shards[0], "k")
	primary.Given("SET", key, "v")
	primary.Converge(BeInt(1), "WAIT", "1", "1000")
	return key
}

// expectPromotion waits until the first shard's replica serves a key, and
// another shard's primary sends clients there.
func expectPromotion(d *Deployment, key string) {
	promoted := d.Shards[0].Replicas[0]
	d.Connect(promoted).Converge(BeBulk("v"), "GET", key)
	d.Connect(d.Shards[1].Primary).Converge(BeRedirect("MOVED", key, promoted), "GET", key)
}

var _ = Describe("CLUSTER FAILOVER", func() {
	calm := ClusterOf(topology.Options{Shards: 3, Replicas: 1})
	It("swaps a replica with its primary, and loses no write", func(c *Client) {
		d := c.Deploy(calm)
		shard := d.Shards[0]
		old, key := d.Connect(shard.Primary), KeyIn(shard, "k")
		old.Given("SET", key, "v")
		Expect(d.Connect(shard.Replicas[0]).Do("CLUSTER", "FAILOVER")).To(BeOK())
		expectPromotion(d, key)
		old.Converge(haveNode(shard.Primary.ID, "myself,slave "+shard.Replicas[0].ID), "CLUSTER", "NODES")
	}, SlowTopology)
	It("does without the primary under FORCE, and without a majority under TAKEOVER", func(c *Client) {
		d := c.Deploy(calm)
		key := replicatedKey(d)
		d.Server(d.Shards[0].Primary).Kill()
		Expect(d.Connect(d.Shards[0].Replicas[0]).Do("CLUSTER", "FAILOVER", "FORCE")).To(BeOK())
		expectPromotion(d, key)

		d.Server(d.Shards[1].Primary).Kill()
		d.Server(d.Shards[2].Primary).Kill()
		heir := d.Shards[1].Replicas[0]
		Expect(d.Connect(heir).Do("CLUSTER", "FAILOVER", "TAKEOVER")).To(BeOK())
		d.Connect(d.Shards[0].Replicas[0]).Converge(haveNode(heir.ID, `master .* connected \d+-\d+\n`), "CLUSTER", "NODES")
	}, SlowTopology)
	toReplica := BeError("ERR You should send CLUSTER FAILOVER to a replica")
	refuses("a primary", "CLUSTER FAILOVER", toReplica)
	refuses("a primary under FORCE", "CLUSTER FAILOVER FORCE", toReplica)
	refuses("a primary under TAKEOVER", "CLUSTER FAILOVER TAKEOVER", toReplica)
	refuses("an unknown option", "CLUSTER FAILOVER nonesuch", BeSyntaxError())
})

var _ = Describe("failure", func() {
	It("of a primary promotes its replica, which it follows when it returns", func(c *Client) {
		d := c.Deploy(threeShards)
		old, key := d.Shards[0].Primary, replicatedKey(d)
		ctx, client := goRedis(c, d.Shards[1].Primary)
		Expect(client.Get(ctx, key).Result()).To(Equal("v"))

		d.Server(old).Kill()
		d.Connect(d.Shards[1].Primary).Converge(haveNode(old.ID, "master,fail "), "CLUSTER", "NODES")
		expectPromotion(d, key)
		Eventually(func() (string, error) {
			client.ReloadState(ctx)
			return client.Get(ctx, key).Result()
		}).WithTimeout(c.Patience()).Should(Equal("v"))

		returned := d.Server(old).Restart(old.Directives...)
		returned.Converge(haveNode(old.ID, "myself,slave "+d.Shards[0].Replicas[0].ID), "CLUSTER", "NODES")
		returned.Given("READONLY")
		returned.Converge(BeBulk("v"), "GET", key)
	})
	It("of the network stops a primary in the minority from taking writes", func(c *Client) {
		d := c.Deploy(threeShards)
		old, key := d.Connect(d.Shards[0].Primary), replicatedKey(d)
		d.CutOff(d.Shards[0].Primary)
		old.Converge(BeError("CLUSTERDOWN The cluster is down"), "SET", key, "doomed")
		expectPromotion(d, key)
		d.Reconnect()
		old.Converge(BeRedirect("MOVED", key, d.Shards[0].Replicas[0]), "GET", key)
	})
}, SlowTopology)

var _ = Describe("drill", func() {
	drill.Declare(threeShards, func(d *Deployment) *topology.Node { return d.Shards[1].Primary })
}, SlowTopology)
