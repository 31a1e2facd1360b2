package transactions

import (
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// expectCommit checks that no WATCH stops a transaction.
func expectCommit(c *Client) {
	c.GivenLines("MULTI", "INCR $witness")
	Expect(c.Do("EXEC")).To(BeInts(1))
}

// expectAbort checks that a WATCH has been tripped.
func expectAbort(c *Client) {
	c.GivenLines("MULTI", "INCR $witness")
	Expect(c.Do("EXEC")).To(BeNullArray())
	Expect(c.Line("EXISTS $witness")).To(BeInt(0))
}

// event is what another client does to a watched key that holds the sample.
type event struct {
	what   string
	sample Sample
	lines  []string
}

func (e event) happen(c *Client, key string) {
	c.Fill(e.sample, key)
	Expect(c.Do("WATCH", key)).To(BeOK())
	c.Another().GivenLines(e.lines...)
}

var _ = Describe("WATCH", func() {
	for _, change := range []event{
		{"a new value", AString, []string{"SET $key new"}},
		{"the same value written again", AString, []string{"SET $key 10"}},
		{"a change that is undone", AString, []string{"INCR $key", "DECR $key"}},
		{"the key's creation", Nothing, []string{"RPUSH $key a"}},
		{"a key that comes and goes", Nothing, []string{"SET $key v", "DEL $key"}},
		{"a new expiry", AString, []string{"EXPIRE $key 100"}},
		{"a rename away", AString, []string{"RENAME $key $new"}},
		{"a rename onto the key", Nothing, []string{"SET $new v", "RENAME $new $key"}},
		{"another transaction", AString, []string{"MULTI", "INCR $key", "EXEC"}},
		{"FLUSHDB", AString, []string{"FLUSHDB"}},
		{"FLUSHALL", AString, []string{"FLUSHALL"}},
	} {
		It("is tripped by "+change.what, func(c *Client, key string) {
			change.happen(c, key)
			expectAbort(c)
		})
	}

	for _, harmless := range []event{
		{"a read", AString, []string{"GET $key", "TOUCH $key", "GETEX $key"}},
		{"a write to another key", AString, []string{"SET $key:other v"}},
		{"a write whose condition fails", AString, []string{"SETNX $key v", "SET $key v NX", "PERSIST $key"}},
		{"adding a member that is there", ASet, []string{"SADD $key a", "SREM $key x"}},
		{"deleting a missing key", Nothing, []string{"DEL $key", "LPOP $key", "EXPIRE $key 100"}},
		{"a discarded transaction", AString, []string{"MULTI", "INCR $key", "DISCARD"}},
		{"flushing a key that is not there", Nothing, []string{"FLUSHDB"}},
	} {
		It("is not tripped by "+harmless.what, func(c *Client, key string) {
			harmless.happen(c, key)
			expectCommit(c)
		})
	}

	It("is not tripped by a write that fails", func(c *Client, key string) {
		c.GivenLines("SET $key v", "WATCH $key")
		Expect(c.Do("INCR", key)).To(BeNotInteger())
		expectCommit(c)
	})

	It("is tripped by the client's own write, but not inside its transaction", func(c *Client) {
		c.GivenLines("WATCH $key", "MULTI", "INCR $key", "INCR $key")
		Expect(c.Do("EXEC")).To(BeInts(1, 2))
		c.GivenLines("WATCH $key", "INCR $key")
		expectAbort(c)
	})

	It("is tripped after MULTI too, for every watcher", func(c *Client) {
		second := c.Another()
		second.GivenLines("WATCH $key")
		c.GivenLines("WATCH $key", "MULTI")
		c.Another().GivenLines("SET $key v")
		Expect(c.Do("EXEC")).To(BeNullArray())
		expectAbort(second)
	})

	It("adds to the keys that are watched", func(c *Client) {
		for _, changed := range []string{"$a", "$b", "$c"} {
			c.GivenLines("WATCH $a $b $a", "WATCH $c", "INCR "+changed, "WATCH "+changed)
			expectAbort(c)
		}
	})

	It("is tripped when the key expires", func(c *Client, key string) {
		for life := 10 * time.Millisecond; ; life *= 4 {
			c.Given("SET", key, "v", "PX", Itoa(life.Milliseconds()))
			c.Given("WATCH", key)
			if c.Given("EXISTS", key).Int == 1 {
				c.Sleep(life + 2*time.Millisecond)
				break
			}
			c.Given("UNWATCH")
		}
		expectAbort(c)
	}, RESP2Only)

	It("is not tripped by a key that had expired before", func(c *Client, key string) {
		c.Fill(AString, key)
		c.Expire(key)
		c.GivenLines("WATCH $key", "GET $key")
		expectCommit(c)
	}, Only(Since72))

	It("belongs to the database in which it was set", func(c *Client, key string) {
		there, db := c.OtherDB()
		c.Given("WATCH", key)
		there.Given("SET", key, "v")
		expectCommit(c)
		c.GivenLines("WATCH $key", "SELECT "+db)
		c.Another().Given("SET", key, "v")
		expectAbort(c)
	})

	It("is refused inside MULTI", func(c *Client, key string) {
		c.Given("MULTI")
		Expect(c.Do("WATCH", key)).To(beForbiddenInMulti("watch", BeError("ERR WATCH inside MULTI is not allowed")))
		Expect(c.Do("EXEC")).To(BeEmptyArray().On(Valkey91, BeAborted()))
	})

	It("gives way to an error in the queue", func(c *Client, key string) {
		c.GivenLines("WATCH $key", "INCR $key", "MULTI")
		Expect(c.Do("GET", key, key)).To(BeArityError("get"))
		Expect(c.Do("EXEC")).To(BeAborted())
	})

	for _, ending := range []event{
		{what: "a commit", lines: []string{"MULTI", "EXEC"}},
		{what: "an abort", lines: []string{"INCR $key", "MULTI", "EXEC"}},
		{what: "DISCARD", lines: []string{"INCR $key", "MULTI", "DISCARD"}},
	} {
		It("ends with "+ending.what, func(c *Client, key string) {
			c.Given("WATCH", key)
			c.GivenLines(ending.lines...)
			c.Given("INCR", key)
			expectCommit(c)
		})
	}
})

var _ = Describe("UNWATCH", func() {
	Typical(Nothing, "UNWATCH", BeOK())

	It("forgets the keys, changed or not", func(c *Client) {
		c.GivenLines("WATCH $key $other", "INCR $key")
		Expect(c.Do("UNWATCH")).To(BeOK())
		c.GivenLines("INCR $other")
		expectCommit(c)
	})

	It("comes too late inside MULTI", func(c *Client) {
		c.GivenLines("WATCH $key", "INCR $key", "MULTI", "UNWATCH")
		Expect(c.Do("EXEC")).To(BeNullArray())
	})
})
