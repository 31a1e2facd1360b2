package commands

import (
	"iter"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// replyPairs opens an array of n pairs, which is flat in RESP2. Begin each
// pair with beginPair.
func replyPairs(r *engine.Reply, n int) {
	if !r.RESP3() {
		n *= 2
	}
	r.Array(n)
}

func beginPair(r *engine.Reply) *engine.Reply {
	if r.RESP3() {
		r.Array(2)
	}
	return r
}

// replyEach writes an array with an element for each item.
func replyEach[T any](r *engine.Reply, items iter.Seq[T], reply func(*engine.Reply, T)) {
	mark, count := r.Mark(), 0
	for item := range items {
		reply(r, item)
		count++
	}
	r.Enclose(mark, resp.Array, count)
}

func replyIfKnown(r *engine.Reply, n int64, known bool) {
	if !known {
		r.Null()
	} else {
		r.Int(n)
	}
}
