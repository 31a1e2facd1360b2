package pubsub

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const notify = "notify-keyspace-events"

// eventLog follows the keyspace channels of a spec's own keys.
type eventLog struct {
	listener *Client
	prefix   string
}

func followKeys(c *Client, classes string) eventLog {
	c.Configure(notify, classes)
	prefix := "__keyspace@" + c.Server().DB() + "__:" + c.Key("")
	return eventLog{patterned.listen(c, prefix+"*"), prefix}
}

// expect takes events as "set other:del", where a bare name is an event of $key,
// and fails if any more have come.
func (l eventLog) expect(events string) {
	for event := range strings.FieldsSeq(events) {
		key, name, keyed := strings.Cut(event, ":")
		if !keyed {
			key, name = "key", event
		}
		Expect(l.listener.Receive()).To(beMatch(l.prefix+"*", l.prefix+key, name))
	}
	Expect(l.listener.Do("PING")).To(bePong())
}

// announcements gives, by class, commands to run in order and the events of each.
var announcements = []struct {
	class, what string
	sample      Sample
	steps       [][2]string
}{
	{"g", "generic commands", AString, [][2]string{
		{"EXPIRE $key 100", "expire"}, {"PERSIST $key", "persist"}, {"PERSIST $key", ""},
		{"GETEX $key PX 100000", "expire"}, {"GETEX $key PERSIST", "persist"},
		{"COPY $key $other", "other:copy_to"}, {"RENAME $other $key", "other:rename_from rename_to"},
		{"COPY $key $other", "other:copy_to"}, {"UNLINK $other", "other:del"}, {"DEL $key $other", "del"}, {"DEL $key", ""},
	}},
	{"$", "strings", Nothing, [][2]string{
		{"SET $key 1", "set"}, {"SET $key 1 NX", ""}, {"SETEX $key 100 1", "set expire"}, {"GETSET $key 1", "set"},
		{"DECR $key", "incrby"}, {"INCRBYFLOAT $key 1", "incrbyfloat"}, {"APPEND $key 0", "append"},
		{"SETRANGE $key 0 2", "setrange"}, {"MSET $key 1 $other 2", "set other:set"}, {"GET $key", ""}, {"GETDEL $key", "del"},
	}},
	{"$", "strings under a condition or a bound", Nothing, [][2]string{
		{"INCREX $key EX 100", "incrby expire"}, {"INCREX $key UBOUND 1", ""}, {"INCREX $key BYFLOAT 1 PERSIST", "incrbyfloat persist"},
		{"SET $key 3 IFEQ 1", ""}, {"SET $key 3 IFEQ 2", "set"}, {"DELEX $key IFEQ 3", "del"},
		{"MSETEX 1 $key 1 EX 100", "expire set"}, {"SET $key 1 PXAT 1", "del"}, {"SET $key 1 PXAT 1", ""},
	}},
	{"$", "bitmaps and HyperLogLogs", Nothing, [][2]string{
		{"SETBIT $key 1 1", "setbit"}, {"BITFIELD $key SET u8 8 1", "setbit"}, {"BITOP NOT $other $key", "other:set"},
		{"PFADD $third a", "third:pfadd"}, {"PFADD $third a", ""}, {"PFMERGE $fourth $third", "fourth:pfadd"},
	}},
	{"l", "lists", AList, [][2]string{
		{"LPUSH $key x", "lpush"}, {"RPUSHX $key y z", "rpush"}, {"LINSERT $key BEFORE a w", "linsert"}, {"LSET $key 0 v", "lset"},
		{"LREM $key 0 w", "lrem"}, {"LREM $key 0 w", ""}, {"LTRIM $key 0 3", "ltrim"}, {"SORT $key ALPHA STORE $other", "other:sortstore"},
		{"LMOVE $key $other LEFT RIGHT", "other:rpush lpop"}, {"BRPOP $key 1", "rpop"}, {"LPOP $key 9", "lpop del"},
	}},
	{"h", "hashes", AHash, [][2]string{
		{"HSET $key a 2 b 3", "hset"}, {"HSETNX $key a 1", ""}, {"HINCRBY $key a 1", "hincrby"},
		{"HINCRBYFLOAT $key a 1", "hincrbyfloat"}, {"HDEL $key x", ""}, {"HDEL $key a b c", "hdel del"},
	}},
	{"h", "hash fields that expire", AHash, [][2]string{
		{"HEXPIRE $key 100 FIELDS 1 a", "hexpire"}, {"HPERSIST $key FIELDS 1 a", "hpersist"},
	}},
	{"s", "sets", ASet, [][2]string{
		{"SADD $key d", "sadd"}, {"SADD $key d", ""}, {"SREM $key d", "srem"}, {"SMOVE $key $other a", "srem other:sadd"},
		{"SUNIONSTORE $other $key", "other:sunionstore"}, {"SINTERSTORE $other $key", "other:sinterstore"},
		{"SDIFFSTORE $other $key", "other:sdiffstore"}, {"SDIFFSTORE $other $key $key", "other:del"}, {"SPOP $key 9", "spop del"},
	}},
	{"z", "sorted sets", AZSet, [][2]string{
		{"ZADD $key 4 d 5 e 6 f 7 g", "zadd"}, {"ZADD $key 4 d", ""}, {"ZINCRBY $key 1 g", "zincr"}, {"ZADD $key INCR 1 g", "zincr"},
		{"ZUNIONSTORE $other 1 $key", "other:zunionstore"}, {"ZINTERSTORE $other 1 $key", "other:zinterstore"},
		{"ZDIFFSTORE $other 1 $key", "other:zdiffstore"}, {"ZRANGESTORE $other $key 0 0", "other:zrangestore"},
		{"ZREMRANGEBYLEX $other - +", "other:zremrangebylex other:del"}, {"ZREM $key a", "zrem"},
		{"ZREMRANGEBYSCORE $key 2 2", "zremrangebyscore"}, {"ZREMRANGEBYRANK $key 0 0", "zremrangebyrank"},
		{"ZPOPMIN $key", "zpopmin"}, {"ZPOPMAX $key 9", "zpopmax del"},
	}},
	{"z", "places", Nothing, [][2]string{
		{"GEOADD $key 1 1 a", "zadd"}, {"GEORADIUS $key 1 1 1 km STORE $other", "other:georadiusstore"},
		{"GEOSEARCHSTORE $other $key FROMMEMBER a BYRADIUS 1 km", "other:geosearchstore"},
	}},
	{"t", "streams under a policy", AStream, [][2]string{
		{"XGROUP CREATE $key g 2-1", "xgroup-create"}, {"XDELEX $key ACKED IDS 1 3-1", ""}, {"XDELEX $key IDS 2 1-1 2-1", "xdel"},
		{"XNACK $key g FAIL IDS 1 3-1 FORCE", ""}, {"XACKDEL $key g IDS 1 3-1", "xdel"},
	}},
	{"t", "streams", AStream, [][2]string{
		{"XADD $key MAXLEN 3 4-1 d 4", "xadd xtrim"}, {"XDEL $key 2-1", "xdel"}, {"XTRIM $key MAXLEN 1", "xtrim"},
		{"XSETID $key 9-1", "xsetid"}, {"XGROUP CREATE $key g 0", "xgroup-create"}, {"XGROUP SETID $key g 0", "xgroup-setid"},
		{"XGROUP CREATECONSUMER $key g reader", "xgroup-createconsumer"},
		{"XREADGROUP GROUP g reader STREAMS $key >", ""}, {"XACK $key g 4-1", ""},
		{"XGROUP DELCONSUMER $key g reader", "xgroup-delconsumer"}, {"XGROUP DESTROY $key g", "xgroup-destroy"},
	}},
}

var _ = Describe("keyspace notifications", func() {
	for _, family := range announcements {
		It("announce each change to "+family.what, func(c *Client, key string) {
			c.Fill(family.sample, key)
			log := followKeys(c, "Kg"+family.class)
			for _, step := range family.steps {
				c.GivenLines(step[0])
				log.expect(step[1])
			}
		}, RESP2Only)
	}

	It("go to the key's channel with K and to the event's with E", func(c *Client, key string) {
		db := "@" + c.Server().DB() + "__:"
		byKey, byEvent := "__keyspace"+db+key, "__keyevent"+db+"set"
		listener := plain.listen(c, byKey, byEvent)
		for _, classes := range []string{"", "A", "KE", "K$", "E$", "KEA"} {
			c.Configure(notify, classes)
			c.Given("SET", key, "v")
			if strings.Contains(classes, "K") && classes != "KE" {
				Expect(listener.Receive()).To(plain.beMessage(byKey, "set"))
			}
			if strings.Contains(classes, "E") && classes != "KE" {
				Expect(listener.Receive()).To(plain.beMessage(byEvent, key))
			}
			Expect(listener.Do("PING")).To(bePong())
		}
	})

	It("leave out the classes that are not chosen", func(c *Client) {
		log := followKeys(c, "Kl")
		c.GivenLines("SET $other v", "SADD $third a", "RPUSH $key a", "LPOP $key")
		log.expect("rpush lpop")
	})

	It("announce nothing for a command that fails", func(c *Client, key string) {
		c.Fill(AList, key)
		log := followKeys(c, "KA")
		Expect(c.Do("INCR", key)).To(BeWrongType())
		log.expect("")
	})

	It("follow the order of a transaction", func(c *Client) {
		log := followKeys(c, "KA")
		c.GivenLines("MULTI", "SET $key 1", "INCR $other", "DEL $key", "EXEC")
		log.expect("set other:incrby del")
	})

	It("announce an expiry with x", func(c *Client, key string) {
		log := followKeys(c, "Kx")
		c.Given("SET", key, "v", "PX", "1")
		c.Await(BeInt(0), "EXISTS", key)
		log.expect("expired")
	})

	It("announce an eviction with e", func(c *Client, key string) {
		log := followKeys(c, "Ke")
		c.Given("SET", key, "v", "EX", "100")
		c.Configure("maxmemory-policy", "volatile-random")
		c.Configure("maxmemory", "1")
		c.Await(BeInt(0), "EXISTS", key)
		log.expect("evicted")
	}, RESP2Only)

	It("announce a miss with m, which A leaves out", func(c *Client, key string) {
		log := followKeys(c, "KA")
		c.Given("GET", key)
		c.Configure(notify, "Km")
		c.GivenLines("GET $other", "SET $key v", "GET $key")
		log.expect("other:keymiss")
	})

	It("announce a new key with n, which A leaves out", func(c *Client) {
		log := followKeys(c, "KA")
		c.GivenLines("SET $other v")
		c.Configure(notify, "Kn$")
		c.GivenLines("SET $key v", "SET $key w")
		log.expect("other:set new set set")
	}, Only(Since72))

	It("announce an overwrite with o and a new type with c, which A leaves out", func(c *Client, key string) {
		log := followKeys(c, "KA")
		c.GivenLines("SET $key 1", "SET $key 2", "SADD $other a")
		log.expect("set set other:sadd")
		c.Configure(notify, "Kg$soc")
		c.GivenLines("SET $key 3", "INCR $key", "SUNIONSTORE $key $other")
		log.expect("overwritten set incrby overwritten type_changed sunionstore")
		c.GivenLines("COPY $other $key REPLACE", "SET $third v", "RENAME $third $key")
		log.expect("copy_to overwritten third:set third:rename_from rename_to overwritten type_changed")
		c.Given("RESTORE", key, "0", c.Given("DUMP", key).Text, "REPLACE")
		log.expect("restore overwritten")
	}, Only(Redis88))

	It("name each database of a MOVE", func(c *Client, key string) {
		_, db := c.OtherDB()
		c.Given("SET", key, "v")
		log, arrival := followKeys(c, "Kg"), "__keyspace@"+db+"__:"+key
		listener := plain.listen(c, arrival)
		c.Given("MOVE", key, db)
		log.expect("move_from")
		Expect(listener.Receive()).To(plain.beMessage(arrival, "move_to"))
	})

	It("announce RESTORE", func(c *Client, key, other string) {
		c.Given("SET", other, "v")
		log := followKeys(c, "Kg")
		c.Given("RESTORE", key, "0", c.Given("DUMP", other).Text)
		log.expect("restore")
	})
}, Label("notifications"))
