package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// evalWorkload runs a Lua script, which the guard cannot see into.
const evalWorkload = "script"

// features are the workloads for what redis-benchmark has no test of.
var features = []Workload{
	simple("mget", forEachKey(send("MSET"+tenTimes(" key:__key__:%d __data__"), okay)),
		send("MGET"+tenTimes(" key:__key__:%d"), arrayOf(slices.Repeat([]expectation{itsData}, 10)...))).titled("MGET (10 keys)"),
	simple("hget", forEachKey(setField), getField),
	scripted("bitmap", bitmap),
	scripted("hyperloglog", hyperLogLog),
	scripted("geo", geo),
	scripted("stream", streamGroup),
	counting("transaction",
		send("MULTI", okay),
		send("SET key:__key__ __data__", queued),
		send("INCR counter:__key__", queued),
		send("GET key:__key__", queued),
		send("EXEC", required(arrayOf(okay, positive, itsData)))),
	simple(evalWorkload, nil, command{
		words:  []string{"EVAL", "redis.call('SET', KEYS[1], ARGV[1]) return redis.call('GET', KEYS[1])", "1", "key:__key__", "__data__"},
		expect: required(itsData),
	}),
	scripted("leaderboard", leaderboard),
}

// perLane is the most keys that fall to one copy of a collection.
func (p Params) perLane() int64 {
	return int64((p.Keys + p.collections() - 1) / p.collections())
}

func bitmap(p Params) script {
	set := send("SETBIT bitmap __number__ 1", zeroOne)
	return script{
		loads: forEachKey(set),
		operations: []operation{
			do("setbit", 45, set),
			do("getbit", 45, send("GETBIT bitmap __number__", isThere)),
			do("bitcount", 10, send("BITCOUNT bitmap", found(":0\r\n", between(1, p.perLane())))),
		},
	}
}

func hyperLogLog(p Params) script {
	const add = "PFADD visitors visitor:__key__"
	// The standard error is 0.81%, so an estimate is never a tenth off, but for a
	// few visitors that share a register.
	least, most := max(1, p.perLane()-p.perLane()/10-4), p.perLane()+p.perLane()/10+1
	if p.NoLoad {
		least = 1
	}
	estimate := reading(func(_ *source, _ *engine.Request, c *cursor) {
		visitors := c.integer()
		c.require(0 <= visitors && visitors <= most)
		c.partial = visitors < least
	})
	return script{
		loads: forEachKey(send(add, zeroOne)),
		operations: []operation{
			do("pfadd", 90, send(add, p.again())),
			do("pfcount", 10, send("PFCOUNT visitors", estimate)),
		},
	}
}

// geo scatters places over one degree square, and asks for those near one of them.
func geo(p Params) script {
	const add = "GEOADD places 13.__noise__ 52.__noise__ place:__key__"
	nearby := reading(func(_ *source, r *engine.Request, c *cursor) {
		itself := false
		for range c.aggregate() {
			itself = c.numbered("place:") == r.Key || itself
		}
		c.require(itself)
	})
	return script{
		loads: forEachKey(send(add, zeroOne)),
		operations: []operation{
			do("geoadd", 50, send(add, p.again())),
			do("geosearch", 50, send("GEOSEARCH places FROMMEMBER place:__key__ BYRADIUS 1 km ASC COUNT 10", nearby)),
		},
	}
}

// streamGroup adds an entry, has a consumer group read one, and acknowledges it.
func streamGroup(p Params) script {
	// No entry may be trimmed before it is read.
	keep := max(p.collectionLength()/p.collections(), 2*uint64(p.inFlight()))
	entry := reading(func(s *source, r *engine.Request, c *cursor) {
		c.aggregate()
		c.nested()
		c.bulk()
		c.require(c.aggregate() == 1 && c.aggregate() == 2)
		r.Memo = c.streamID()
		c.require(c.aggregate() == 2 && string(c.bulk()) == "body" && s.values.isAny(c.bulk()))
	})
	return script{
		loads: []load{{trip: trip{send("XGROUP CREATE events workers $ MKSTREAM", okay)}, times: 1}},
		operations: []operation{{name: "stream", weight: 1, trips: []trip{
			{send(fmt.Sprintf("XADD events MAXLEN %d * body __data__", keep), newEntry)},
			{send("XREADGROUP GROUP workers worker__digit__ COUNT 1 STREAMS events >", entry)},
			{send("XACK events workers __memo0__-__memo1__", between(1, 1))},
		}}},
	}
}

func leaderboard(p Params) script {
	score := required(reading(func(_ *source, r *engine.Request, c *cursor) {
		score := c.score()
		c.require(score > 0)
		r.Memo[0] = uint64(score)
	}))
	noLower := reading(func(_ *source, r *engine.Request, c *cursor) {
		c.partial = c.score() < float64(r.Memo[0])
	})
	topTen := reading(func(s *source, _ *engine.Request, c *cursor) {
		c.aggregate()
		players := 0
		for above := math.Inf(1); len(c.rest) > 0 && !c.failed; players++ {
			c.nested()
			c.require(c.numbered("player:") < s.Keys)
			score := c.score()
			c.require(score <= above)
			above = score
		}
		c.require(players <= 10)
	})
	return script{
		loads: forEachKey(send("ZADD board __rand_int__ player:__key__", zeroOne)),
		operations: []operation{
			do("score", 50, send("ZINCRBY board 1__digit__ player:__key__", score)).readBy(send("ZSCORE board player:__key__", noLower)),
			do("rank", 30, send("ZREVRANK board player:__key__", found("", between(0, p.perLane()-1)))),
			do("top", 20, send("ZREVRANGE board 0 9 WITHSCORES", topTen)),
		},
	}
}
