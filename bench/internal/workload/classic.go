package workload

import (
	"fmt"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/resp"
)

// classic are redis-benchmark's tests, under its names and in its order.
var classic = []Workload{
	simple("ping_inline", nil, command{words: []string{"PING"}, expect: pong, inline: true}),
	simple("ping_mbulk", nil, send("PING", pong)),
	simple("set", nil, setKey),
	simple("get", forEachKey(setKey), getKey),
	counting("incr", send("INCR counter:__key__", positive)),
	growing("lpush", send("LPUSH lpush __data__", positive), trimList),
	growing("rpush", send("RPUSH rpush __data__", positive), trimList),
	draining("lpop", send("LPOP lpop", someData), "RPUSH", "__data__", "LLEN"),
	draining("rpop", send("RPOP rpop", someData), "LPUSH", "__data__", "LLEN"),
	writing("sadd", send("SADD sadd element:__key__", zeroOne), send("SISMEMBER sadd element:__key__", isThere)),
	simple("hset", nil, setField),
	draining("spop", send("SPOP spop", poppedMember), "SADD", "element:__noise__", "SCARD"),
	writing("zadd", send("ZADD zadd __rand_int__ element:__key__", zeroOne), send("ZSCORE zadd element:__key__", someScore)),
	draining("zpopmin", send("ZPOPMIN zpopmin", poppedPair), "ZADD", "__noise__ element:__same__", "ZCARD"),
	listRange(100),
	listRange(300),
	listRange(500),
	listRange(600),
	simple("mset", nil, send("MSET"+tenTimes(" key:__rand_int__:%d __data__"), okay)).titled("MSET (10 keys)"),
	growing("xadd", send("XADD xadd * myfield __data__", newEntry), trimStream),
}

var (
	pong     = exactly("+PONG\r\n")
	setKey   = send("SET key:__key__ __data__", okay)
	getKey   = send("GET key:__key__", itsData)
	getField = send("HGET hash element:__key__", itsData)
	setField = send("HSET hash element:__key__ __data__", zeroOne)

	isThere   = found(":0\r\n", between(1, 1))
	someScore = reading(func(_ *source, _ *engine.Request, c *cursor) {
		c.score()
	})
	poppedMember = reading(func(_ *source, _ *engine.Request, c *cursor) {
		c.numbered("element:")
	})
	// A member is named for its score.
	poppedPair = reading(func(_ *source, _ *engine.Request, c *cursor) {
		c.require(c.aggregate() == 2)
		c.require(float64(c.numbered("element:")) == c.score())
	})
	newEntry = required(reading(func(_ *source, _ *engine.Request, c *cursor) {
		c.streamID()
	}))
)

func tenTimes(format string) string {
	var all strings.Builder
	for i := range 10 {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func scripted(name string, write func(Params) script) Workload {
	return Workload{Name: name, Title: strings.ToUpper(name), script: write}
}

func (w Workload) titled(title string) Workload {
	w.Title = title
	return w
}

// simple is a workload of one round trip.
func simple(name string, loads []load, commands ...command) Workload {
	return scripted(name, func(Params) script {
		return script{loads: loads, operations: []operation{do(name, 1, commands...)}}
	})
}

// writing is a workload of one write, which is read back after the measurement.
func writing(name string, write, read command) Workload {
	return scripted(name, func(Params) script {
		return script{operations: []operation{do(name, 1, write).readBy(read)}}
	})
}

// counting is a workload that raises a counter, all of which are added up after
// the measurement.
func counting(name string, commands ...command) Workload {
	return scripted(name, func(Params) script {
		op := do(name, 1, commands...)
		op.census = &census{count: "GET counter:__key__", each: 1}
		return script{operations: []operation{op}}
	})
}

// listRange reads the start of a list whose every byte is known.
func listRange(count int) Workload {
	const length = 600
	name := fmt.Sprint("lrange_", count)
	return scripted(name, func(p Params) script {
		values := p.newValues(length)
		fill := send("RPUSH lrange", between(length, length))
		for n := range uint64(length) {
			fill.words = append(fill.words, string(values.append(nil, n, p.Seed)))
		}
		want := resp.AppendCommand(nil, fill.words[2:2+count]...)
		op := do(name, 1, send(fmt.Sprint("LRANGE lrange 0 ", count-1), exactly(string(want))))
		return script{loads: []load{{trip: trip{fill}, times: 1}}, operations: []operation{op}}
	}).titled(fmt.Sprintf("LRANGE_%d (first %[1]d elements)", count))
}
