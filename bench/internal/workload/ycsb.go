package workload

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// A YCSB record has ten fields of 100 bytes, and a scan reads up to 100 records.
const (
	recordFields = 10
	fieldSize    = 100
	longestScan  = 100
)

// ycsb are the six core workloads of the Yahoo! Cloud Serving Benchmark. A
// record is a hash, and E finds records in order through a sorted set.
var ycsb = []Workload{
	ycsbWorkload("a", Zipfian, do("read", 50, getRecord), do("update", 50, updateRecord)),
	ycsbWorkload("b", Zipfian, do("read", 95, getRecord), do("update", 5, updateRecord)),
	ycsbWorkload("c", Zipfian, do("read", 100, getRecord)),
	ycsbWorkload("d", Latest, do("read", 95, getRecord), insertRecord(5, writeRecord)),
	{Name: "ycsb_e", Title: "YCSB_E", valueSize: fieldSize, distribution: Zipfian, script: shortRanges},
	ycsbWorkload("f", Zipfian, do("read", 50, getRecord),
		operation{name: "read-modify-write", weight: 50, trips: []trip{{getRecord}, {updateRecord}}}),
}

var (
	writeRecord  = send("HSET user:__key__"+tenTimes(" field%d __data__"), between(0, recordFields))
	updateRecord = send("HSET user:__key__ field__digit__ __data__", zeroOne)
	indexRecord  = send("ZADD users __number__ __key__", zeroOne)
	getRecord    = send("HGETALL user:__key__", reading(func(s *source, r *engine.Request, c *cursor) {
		fields := c.aggregate() / 2
		var seen uint
		for range min(fields, recordFields) {
			field, named := bytes.CutPrefix(c.bulk(), []byte("field"))
			seen |= 1 << c.decimal(field)
			c.require(named && s.values.is(c.bulk(), r.Key))
		}
		c.require(seen < 1<<recordFields && bits.OnesCount(seen) == fields)
		// An update of a record that is not there makes one of a single field.
		c.partial = fields < recordFields
	}))
)

func ycsbWorkload(letter string, keys Distribution, operations ...operation) Workload {
	w := scripted("ycsb_"+letter, func(Params) script {
		return script{loads: forEachKey(writeRecord), operations: operations}
	})
	w.valueSize = fieldSize
	w.distribution = keys
	return w
}

func insertRecord(weight float64, commands ...command) operation {
	op := do("insert", weight, commands...)
	op.inserts = true
	return op
}

// shortRanges scans only the loaded records, so that the answer is known.
func shortRanges(p Params) script {
	inOrder := reading(func(_ *source, r *engine.Request, c *cursor) {
		lanes := p.collections()
		r.Memo[1] = min(r.Memo[0], (p.Keys-r.Key+lanes-1)/lanes)
		records, next := uint64(c.aggregate()), r.Key
		c.require(records <= r.Memo[1])
		for range min(records, r.Memo[1]) {
			number := c.numbered("")
			c.require(next <= number && number < p.Keys)
			c.partial = c.partial || number > next
			next = number + lanes
		}
		c.partial = c.partial || records < r.Memo[1]
	})
	scan := operation{
		name:   "scan",
		weight: 95,
		scans:  true,
		begin: func(_ *source, r *engine.Request) {
			r.Key %= p.Keys
			r.Memo[0] = 1 + below(scramble(r.Salt), longestScan)
		},
		trips: []trip{
			{send(fmt.Sprintf("ZRANGEBYSCORE users __number__ %d LIMIT 0 __memo0__", p.Keys-1), inOrder)},
			{getRecord},
		},
	}
	return script{
		loads:      forEachKey(writeRecord, indexRecord),
		operations: []operation{scan, insertRecord(5, writeRecord, indexRecord)},
	}
}
