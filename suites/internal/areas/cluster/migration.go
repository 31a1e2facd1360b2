package cluster

import (
	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/topology"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// migration is a slot on its way from a's primary to b's, with one key on each.
type migration struct {
	pair
	source, target     *Client
	slot, stays, moved string
}

func startMigration(p pair) migration {
	m := migration{pair: p, source: p.Connect(p.a.Primary), target: p.Connect(p.b.Primary), stays: KeyIn(p.a, "stays"), moved: KeyIn(p.a, "moved")}
	m.slot = slotOf(m.stays)
	m.source.Given("MSET", m.stays, "1", m.moved, "2")
	Expect(m.target.Do("CLUSTER", "SETSLOT", m.slot, "IMPORTING", p.a.Primary.ID)).To(BeOK())
	Expect(m.source.Do("CLUSTER", "SETSLOT", m.slot, "MIGRATING", p.b.Primary.ID)).To(BeOK())
	m.move(m.moved)
	return m
}

func (m migration) move(key string) {
	request := []string{"MIGRATE", host, m.b.Primary.Port, key, "0", "5000"}
	if _, password := m.source.Login(); password != "" {
		request = append(request, "AUTH", password)
	}
	Expect(m.source.Do(request...)).To(BeOK())
}

func (m migration) abandon() {
	for _, node := range []*Client{m.source, m.target} {
		Expect(node.Do("CLUSTER", "SETSLOT", m.slot, "STABLE")).To(BeOK())
	}
}

func ownPair(c *Client) pair {
	return pairOf(c.Deploy(ClusterOf(topology.Options{Shards: 2})))
}

var _ = Describe("CLUSTER SETSLOT", func() {
	It("has the source serve the keys that it still has, and send for the rest", func(c *Client) {
		m := startMigration(sharedPair(c))
		Expect(m.source.Do("GET", m.stays)).To(BeBulk("1"))
		Expect(m.source.Do("GET", m.moved)).To(BeRedirect("ASK", m.moved, m.b.Primary))
		Expect(m.source.Do("SET", KeyIn(m.a, "new"), "v")).To(BeRedirect("ASK", m.moved, m.b.Primary))
		Expect(m.source.Do("MGET", m.stays, m.moved)).To(beTryAgain().On(Redis62, BeRedirect("ASK", m.moved, m.b.Primary)))
		m.abandon()
		Expect(m.source.Do("GET", m.moved)).To(BeNull())
	})
	It("shows a migration on both nodes", func(c *Client) {
		m := startMigration(sharedPair(c))
		Expect(m.source.Do("CLUSTER", "NODES")).To(BeText(`\[` + m.slot + "->-" + m.b.Primary.ID + `\]`))
		Expect(m.target.Do("CLUSTER", "NODES")).To(BeText(`\[` + m.slot + "-<-" + m.a.Primary.ID + `\]`))
		m.abandon()
		Expect(m.source.Do("CLUSTER", "NODES")).NotTo(BeText(`\[`))
	}, RESP2Only)
	It("does not give away a slot that has keys", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		node.GivenLines("SET b v")
		Expect(node.Do("CLUSTER", "SETSLOT", "3300", "NODE", p.b.Primary.ID)).
			To(BeError("ERR Can't assign hashslot 3300 to a different node while I still hold keys for this hash slot."))
		Expect(node.Do("GET", "b")).To(BeBulk("v"))
	}, RESP2Only)
	It("hands a slot over with its keys, and wakes who waits on it", func(c *Client) {
		p := ownPair(c)
		waiter := p.Connect(p.a.Primary).Block("BLPOP", KeyIn(p.a, "list"), "0")
		m := startMigration(p)
		m.move(m.stays)
		for _, node := range []*Client{m.target, m.source} {
			Expect(node.Do("CLUSTER", "SETSLOT", m.slot, "NODE", p.b.Primary.ID)).To(BeOK())
		}
		Expect(m.source.Do("GET", m.stays)).To(BeRedirect("MOVED", m.stays, p.b.Primary))
		Expect(m.target.Do("MGET", m.stays, m.moved)).To(BeBulks("1", "2"))
		Expect(waiter.Receive()).To(BeRedirect("MOVED", m.stays, p.b.Primary))
	}, SlowTopology)
	It("takes a TIMEOUT for its replicas to follow", func(c *Client) {
		p := sharedPair(c)
		Expect(p.Connect(p.a.Primary).Line("CLUSTER SETSLOT 1 STABLE TIMEOUT 4000")).To(BeOK())
	}, RESP2Only)
	It("is refused by a replica", func(c *Client) {
		p := sharedPair(c)
		Expect(p.Connect(p.a.Replicas[0]).Line("CLUSTER SETSLOT 1 STABLE")).To(BeError("ERR Please use SETSLOT only with masters."))
	}, RESP2Only)
	refuses("to import its own slot", "CLUSTER SETSLOT 1 IMPORTING OTHER", BeError("ERR I'm already the owner of hash slot 1"))
	refuses("to migrate another's slot", "CLUSTER SETSLOT 9000 MIGRATING OTHER", BeError("ERR I'm not the owner of hash slot 9000"))
	refuses("to migrate to an unknown node", "CLUSTER SETSLOT 1 MIGRATING UNKNOWN", BeError("ERR I don't know about node "+unknownID))
	refuses("to migrate to a replica", "CLUSTER SETSLOT 1 MIGRATING REPLICA-ID", BeError("ERR Target node is not a master"), Only(Since72))
	refuses("an unknown action", "CLUSTER SETSLOT 1 nonesuch", BeError("ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP"))
})

func beTryAgain() Shape {
	return BeError("TRYAGAIN Multiple keys request during rehashing of slot")
}

var _ = Describe("ASKING", func() {
	It("opens an importing slot for one command", func(c *Client) {
		m := startMigration(sharedPair(c))
		Expect(m.target.Do("GET", m.moved)).To(BeRedirect("MOVED", m.moved, m.a.Primary))
		Expect(m.target.Do("ASKING")).To(BeOK())
		Expect(m.target.Do("GET", m.moved)).To(BeBulk("2"))
		Expect(m.target.Do("GET", m.moved)).To(BeRedirect("MOVED", m.moved, m.a.Primary))
		m.target.Given("ASKING")
		Expect(m.target.Do("MGET", m.stays, m.moved)).To(beTryAgain())
		m.abandon()
	})
	It("lasts for a whole transaction", func(c *Client) {
		m := startMigration(sharedPair(c))
		m.target.GivenLines("ASKING", "MULTI", "INCR "+m.moved, "INCR "+m.moved)
		Expect(m.target.Do("EXEC")).To(BeInts(3, 4))
		m.abandon()
	})
	It("opens no slot that is not importing", func(c *Client) {
		p := sharedPair(c)
		node, key := p.Connect(p.b.Primary), KeyIn(p.a, "k")
		node.Given("ASKING")
		Expect(node.Do("GET", key)).To(BeRedirect("MOVED", key, p.a.Primary))
	})
})

// movesWhole checks that start, one command, moves a slot with its keys.
func movesWhole(c *Client, start func(p pair, slot string)) pair {
	p := ownPair(c)
	source, key := p.Connect(p.a.Primary), KeyIn(p.a, "k")
	source.Given("SET", key, "v")
	start(p, slotOf(key))
	p.Connect(p.b.Primary).Converge(BeBulk("v"), "GET", key)
	source.Converge(BeRedirect("MOVED", key, p.b.Primary), "GET", key)
	return p
}

var _ = Describe("CLUSTER MIGRATION", func() {
	It("imports a slot with its keys", func(c *Client) {
		var task string
		p := movesWhole(c, func(p pair, slot string) {
			task = p.Connect(p.b.Primary).Given("CLUSTER", "MIGRATION", "IMPORT", slot, slot).Text
		})
		p.Connect(p.b.Primary).Converge(BeArray(HaveFields(Fields{"id": BeBulk(task), "state": BeBulk("completed")})),
			"CLUSTER", "MIGRATION", "STATUS", "ID", task)
	}, SlowTopology)
	It("has nothing to show or cancel at first", func(c *Client) {
		p := sharedPair(c)
		node := p.Connect(p.a.Primary)
		for _, which := range []string{"ALL", "ID " + unknownID} {
			Expect(node.Line("CLUSTER MIGRATION STATUS " + which)).To(BeEmptyArray())
			Expect(node.Line("CLUSTER MIGRATION CANCEL " + which)).To(BeInt(0))
		}
	})
	refuses("to import its own slots", "CLUSTER MIGRATION IMPORT 0 1", BeError("ERR this node is already the owner of the slot range"))
})

var _ = Describe("CLUSTER MIGRATESLOTS", func() {
	It("exports a slot with its keys", func(c *Client) {
		p := movesWhole(c, func(p pair, slot string) {
			Expect(p.Connect(p.a.Primary).Do("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", p.b.Primary.ID)).To(BeOK())
		})
		p.Connect(p.a.Primary).Converge(BeArray(HaveFields(Fields{"operation": BeBulk("EXPORT"), "state": BeBulk("success")})),
			"CLUSTER", "GETSLOTMIGRATIONS")
	}, SlowTopology)
	refuses("another's slots", "CLUSTER MIGRATESLOTS SLOTSRANGE 9000 9000 NODE OTHER", BeError("ERR Slots are not served by this node."))
})

var _ = Describe("CLUSTER GETSLOTMIGRATIONS", func() {
	It("lists none at first", func(c *Client) {
		p := sharedPair(c)
		Expect(p.Connect(p.a.Primary).Do("CLUSTER", "GETSLOTMIGRATIONS")).To(BeEmptyArray())
	})
})

var _ = Describe("CLUSTER CANCELSLOTMIGRATIONS", func() {
	refuses("when none is under way", "CLUSTER CANCELSLOTMIGRATIONS", BeError("ERR No migrations ongoing"))
})

var _ = Describe("CLUSTER SYNCSLOTS", func() {
	It("is for the nodes of a migration alone", func(c *Client) {
		p := sharedPair(c)
		for _, line := range []string{"SYNC id 0 1", "RDBCHANNEL id", "SNAPSHOT-EOF", "STREAM-EOF", "ACK streaming 0", "FAIL why", "CONF name value"} {
			Expect(p.Connect(p.a.Primary).Line("CLUSTER SYNCSLOTS " + line)).
				To(BeError("ERR CLUSTER SYNCSLOTS subcommands are only allowed for internal clients"))
		}
	}, Only(Redis88))
	refuses("an ordinary client", "CLUSTER SYNCSLOTS snapshot-eof",
		BeError("ERR CLUSTER SYNCSLOTS SNAPSHOT-EOF should only be used by slot migration clients"), Only(Valkey91))
}, RESP2Only)

var _ = Describe("TRIMSLOTS", func() {
	It("removes the keys that a node holds of another's slots", func(c *Client) {
		m := startMigration(sharedPair(c))
		m.abandon()
		Expect(m.target.Do("DBSIZE")).To(BeInt(1))
		Expect(m.target.Do("TRIMSLOTS", "RANGES", "1", m.slot, m.slot)).To(BeOK())
		m.target.Converge(BeInt(0), "DBSIZE")
	}, RESP2Only)
	refuses("its own slots", "TRIMSLOTS RANGES 1 0 5", BeError("ERR the slot 0 is served by this node"))
})
