package eviction

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	valueSize = 100_000
	groupSize = 10
)

// group is keys of one size with the same history.
type group struct {
	name string
	// ttl is in milliseconds, and idle in seconds.
	ttl, idle, frequency string
}

// Each policy that ranks keys ranks a different group lowest.
var (
	lastingCold  = group{"lasting-cold", "0", "5000", "1"}
	lastingHot   = group{"lasting-hot", "0", "0", "200"}
	expiringCold = group{"expiring-late-cold", "5000000", "1000", "20"}
	expiringHot  = group{"expiring-soon-hot", "1000000", "0", "200"}

	groups = []group{lastingCold, lastingHot, expiringCold, expiringHot}
)

func (g group) keys(c *Client) []string { return Numbered(c.Key(g.name), groupSize) }

func (g group) survivors(c *Client) Reply { return c.Do(Spread(g.keys(c), "EXISTS")...) }

// fill empties the server and stores the groups. RESTORE gives each key its
// history at once, and the sample covers all keys, which makes the ranking exact.
func fill(c *Client, policy string, groups ...group) {
	c.Configure("maxmemory-policy", policy)
	c.Configure("maxmemory-samples", "64")
	c.GivenLines("FLUSHALL", "SETRANGE $key "+Itoa(valueSize)+" x")
	payload := c.Given("DUMP", c.Key("key")).Text
	c.GivenLines("DEL $key")
	for _, g := range groups {
		history := []string{"IDLETIME", g.idle}
		if strings.HasSuffix(policy, "lfu") {
			history = []string{"FREQ", g.frequency}
		}
		for _, key := range g.keys(c) {
			c.Given(Spread(history, "RESTORE", key, g.ttl, payload)...)
		}
	}
}

// squeeze lowers maxmemory in steps of half a value, until so many of the keys are gone.
func squeeze(c *Client, evictions int) {
	limit := c.Info("memory", "used_memory").Int
	c.Configure("maxmemory", Itoa(limit))
	for stored := len(groups) * groupSize; c.Given("DBSIZE").Int > int64(stored-evictions); {
		limit -= valueSize / 2
		Expect(limit).To(BeNumerically(">", 0), "the limit at which enough keys are evicted")
		c.Given("CONFIG", "SET", "maxmemory", Itoa(limit))
	}
	c.Given("CONFIG", "SET", "maxmemory", "0")
}

func beOutOfMemory() Shape { return BeError("OOM command not allowed when used memory > 'maxmemory'.") }

var (
	_ = describePolicy("allkeys-lru", "evicts the longest unused, with or without an expiry", 3, lastingCold)
	_ = describePolicy("allkeys-lfu", "evicts the least used, with or without an expiry", 3, lastingCold)
	_ = describePolicy("allkeys-lrm", "evicts the longest unchanged, with or without an expiry", 3, lastingCold)
	_ = describePolicy("allkeys-random", "evicts keys of every kind", 31, groups...)
	_ = describePolicy("volatile-lru", "evicts the longest unused of those with an expiry", 3, expiringCold)
	_ = describePolicy("volatile-lfu", "evicts the least used of those with an expiry", 3, expiringCold)
	_ = describePolicy("volatile-lrm", "evicts the longest unchanged of those with an expiry", 3, expiringCold)
	_ = describePolicy("volatile-random", "evicts any key with an expiry", 11, expiringCold, expiringHot)
	_ = describePolicy("volatile-ttl", "evicts the soonest to expire, however often it is used", 3, expiringHot)
)

// describePolicy states which groups have lost keys after so many evictions.
func describePolicy(policy, rule string, evictions int, losers ...group) bool {
	profiles := AllProfiles
	if strings.HasSuffix(policy, "lrm") {
		profiles = Redis88
	}
	return Describe(policy, func() {
		It(rule, func(c *Client) {
			fill(c, policy, groups...)
			squeeze(c, evictions)
			for _, g := range groups {
				if slices.Contains(losers, g) {
					Expect(g.survivors(c)).To(BeIntBetween(0, groupSize-1))
				} else {
					Expect(g.survivors(c)).To(BeInt(groupSize))
				}
			}
		})

		if strings.HasPrefix(policy, "volatile") {
			It("refuses writes if no key has an expiry", func(c *Client, key, other string) {
				c.GivenLines("FLUSHALL", "SET $other v")
				c.Configure("maxmemory-policy", policy)
				c.Configure("maxmemory", "1")
				Expect(c.Do("SET", key, "v")).To(beOutOfMemory())
				Expect(c.Do("GET", other)).To(BeBulk("v"))
			})
		}
	}, RESP2Only, Only(profiles))
}

var _ = Describe("allkeys-lrm", func() {
	It("counts a change as a use of a key, but no read and no write that does nothing", func(c *Client, key string) {
		c.Configure("maxmemory-policy", "allkeys-lrm")
		c.GivenLines("SET $other v")
		c.Given("RESTORE", key, "0", c.Given("DUMP", c.Key("other")).Text, "IDLETIME", "1000")
		c.GivenLines("GET $key", "TOUCH $key", "SET $key w NX")
		Expect(c.Line("OBJECT IDLETIME $key")).To(BeIntAtLeast(999))
		c.GivenLines("APPEND $key w")
		Expect(c.Line("OBJECT IDLETIME $key")).To(BeIntBetween(0, 100))
	})
}, RESP2Only, Only(Redis88))

var _ = Describe("noeviction", func() {
	for _, line := range []string{"SET $new v", "APPEND $key x", "INCR $key", "RPUSH $new a", "HSET $new a 1", "SADD $new a", "ZADD $new 1 a", "COPY $key $new"} {
		It("refuses "+strings.Fields(line)[0]+" and evicts nothing", func(c *Client, key string) {
			c.Given("SET", key, "10", "EX", "100")
			c.ExhaustMemory()
			Expect(c.Line(line)).To(beOutOfMemory())
			Expect(c.Line("EXISTS $new")).To(BeInt(0))
			Expect(c.Do("GET", key)).To(BeBulk("10"))
		})
	}

	It("allows what frees memory", func(c *Client, key string) {
		c.Fill(AList, key)
		c.ExhaustMemory()
		Expect(c.Do("LPOP", key)).To(BeBulk("a"))
		Expect(c.Do("EXPIRE", key, "100")).To(BeInt(1))
		Expect(c.Do("DEL", key)).To(BeInt(1))
	})

	It("aborts a transaction that would take memory", func(c *Client, key string) {
		c.ExhaustMemory()
		c.Given("MULTI")
		Expect(c.Do("SET", key, "v")).To(beOutOfMemory())
		Expect(c.Do("EXEC")).To(BeAborted())
	})

	It("runs a transaction that only reads and deletes", func(c *Client, key string) {
		c.Given("SET", key, "v")
		c.ExhaustMemory()
		c.Given("MULTI")
		Expect(c.Do("GET", key)).To(BeQueued())
		Expect(c.Do("DEL", key)).To(BeQueued())
		Expect(c.Do("EXEC")).To(BeArray(BeBulk("v"), BeInt(1)))
	}, Only(Since74|Valkey91))
}, RESP2Only)

var _ = Describe("maxmemory", func() {
	It("makes room for writes, and counts the evictions", func(c *Client, key string) {
		const writes = 60
		fill(c, "allkeys-lru")
		c.Given("CONFIG", "RESETSTAT")
		c.Configure("maxmemory", Itoa(c.Info("memory", "used_memory").Int+writes/3*valueSize))
		for _, name := range Numbered(key, writes) {
			Expect(c.Do("SETRANGE", name, Itoa(valueSize), "x")).To(BeInt(valueSize + 1))
		}
		c.Given("CONFIG", "SET", "maxmemory", "0")
		left := c.Do("DBSIZE")
		Expect(left).To(BeIntBetween(1, writes-1))
		Expect(c.Info("stats", "evicted_keys")).To(BeInt(writes - left.Int))
	})

	It("trips the WATCH of a key that it evicts", func(c *Client, key string) {
		c.GivenLines("FLUSHALL", "SET $key v", "WATCH $key")
		c.Configure("maxmemory-policy", "allkeys-random")
		c.Configure("maxmemory", "1")
		c.Await(BeInt(0), "DBSIZE")
		c.GivenLines("CONFIG SET maxmemory 0", "MULTI")
		Expect(c.Do("EXEC")).To(BeNullArray())
	})
}, RESP2Only)
