package workload

import (
	"fmt"
	"math"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// collectionBytes is about how much a collection that grows is left to hold.
const collectionBytes = 8 << 20

// collectionLength is the number of values in collectionBytes.
func (p Params) collectionLength() uint64 {
	const overhead = 200
	return uint64(collectionBytes >> p.Halvings / (p.Sizes.Max + overhead))
}

// trimmer returns the census of a collection, and a command that trims it once
// a thread has added so many elements. The census learns what each trim removes.
type trimmer func(p Params, key string, added uint64) (*census, command)

// trimList removes a fixed number, because LTRIM does not say how many it removed.
func trimList(_ Params, key string, added uint64) (*census, command) {
	length := &census{count: "LLEN " + key, each: 1}
	return length, send(fmt.Sprintf("LTRIM %s 0 -%d", key, added+1), func(s *source, r *engine.Request, reply []byte) engine.Verdict {
		length.others.Add(-int64(added))
		return okay(s, r, reply)
	})
}

func trimStream(p Params, key string, added uint64) (*census, command) {
	length := &census{count: "XLEN " + key, each: 1}
	removed := required(reading(func(_ *source, _ *engine.Request, c *cursor) {
		length.others.Add(-c.integer())
	}))
	return length, send(fmt.Sprintf("XTRIM %s MAXLEN %d", key, added*uint64(p.Threads)), removed)
}

// growing is a workload that adds to a collection, which a chore trims.
func growing(name string, add command, trimming trimmer) Workload {
	return scripted(name, func(p Params) script {
		lanes, threads := p.collections(), uint64(p.Threads)
		every := max(1, p.collectionLength()/2/lanes/threads)
		length, trim := trimming(p, name, every)
		op := do(name, 1, add)
		op.census = length
		op.chore = &chore{trip: trip{trim}, after: lanes * every, every: every}
		op.holds = int64(2*lanes*every*threads) + int64(p.inFlight())
		return script{operations: []operation{op}}
	})
}

// draining is a workload that pops from a collection. It is stocked with enough
// for the whole run if that is known and modest, and else refilled by a chore.
func draining(name string, pop command, add, element, count string) Workload {
	return scripted(name, func(p Params) script {
		const mostBatchBytes, mostStock = 64 << 10, 32
		lanes, threads := p.collections(), uint64(p.Threads)
		batch := uint64(min(max(mostBatchBytes>>p.Halvings/p.Sizes.Max, 1), 100))
		op := do(name, 1, pop)
		op.census = &census{count: count + " " + name, each: -1, exact: true}
		refill := add + " " + name + strings.Repeat(" "+element, int(batch))
		added := stocking(op.census, int64(batch), count == "LLEN")
		refilled := func(s *source, r *engine.Request, reply []byte) engine.Verdict {
			s.refilling--
			return added(s, r, reply)
		}

		stock := p.collectionLength()
		if p.Counted {
			stock = min(uint64(p.Requests), mostStock*stock)
		}
		// The reserve lasts while refills are on their way.
		reserve := 4 * (uint64(p.inFlight())/lanes + batch*threads)
		// Threads share the work by their clients, of which some have one more.
		after := stock * uint64(engine.Share(int64(p.Clients), 0, p.Threads)) / uint64(p.Clients)
		// A lane may also be up to two batches behind while it waits for its turn.
		op.chore = &chore{trip: trip{send(refill, refilled)}, after: after, every: batch, slack: int(reserve/batch/threads) - 2}
		times := (after*threads/lanes+reserve)/batch + 1
		return script{loads: []load{{trip: trip{send(refill, added)}, times: times}}, operations: []operation{op}}
	})
}

// stocking expects the reply to a batch of new elements, and tells the census of
// them. A list replies with its length. A set replies with how many were new,
// which random members nearly always are.
func stocking(length *census, batch int64, isList bool) expectation {
	least, most := batch-2, batch
	if isList {
		least, most = batch, math.MaxInt64
	}
	return required(reading(func(_ *source, _ *engine.Request, c *cursor) {
		n := c.integer()
		c.require(max(0, least) <= n && n <= most)
		length.others.Add(min(n, batch))
	}))
}
