package modules

import "C"

import (
	"math"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// The flags of ZsetAdd and ZsetIncrby: first conditions, and then results.
const (
	zsetIfPresent = 1 << 0
	zsetIfMissing = 1 << 1
	zsetIfGreater = 1 << 5
	zsetIfLess    = 1 << 6

	zsetAdded     = 1 << 2
	zsetUpdated   = 1 << 3
	zsetUntouched = 1 << 4
)

func (k *key) addMember(member stringRef, score float64, increments bool, flags *int32, newScore *float64) status {
	var conditions, result int32
	if flags != nil {
		conditions = *flags
	}
	fits := edit(k, value.NewZSet, func(zset *value.ZSet) {
		old, exists := zset.Score(member.view())
		if increments {
			score += old
		}
		barred := flagIf(!exists, zsetIfPresent) | flagIf(exists, zsetIfMissing) |
			flagIf(exists && score <= old, zsetIfGreater) | flagIf(exists && score >= old, zsetIfLess)
		if conditions&barred != 0 {
			result = zsetUntouched
		} else if !math.IsNaN(score) {
			added, changed := zset.Set(member.view(), score)
			result = flagIf(added, zsetAdded) | flagIf(changed && !added, zsetUpdated)
			store(newScore, score)
		}
	})
	store(flags, result)
	return statusOf(fits && !math.IsNaN(score))
}

//export apiZsetAdd
func apiZsetAdd(ref keyRef, score float64, member stringRef, flags *int32) status {
	return ref.get().addMember(member, score, false, flags, nil)
}

//export apiZsetIncrby
func apiZsetIncrby(ref keyRef, increment float64, member stringRef, flags *int32, newScore *float64) status {
	return ref.get().addMember(member, increment, true, flags, newScore)
}

//export apiZsetRem
func apiZsetRem(ref keyRef, member stringRef, deleted *int32) status {
	return statusOf(edit(ref.get(), value.NewZSet, func(zset *value.ZSet) {
		store(deleted, cBool(zset.Remove(member.view())))
	}))
}

//export apiZsetScore
func apiZsetScore(ref keyRef, member stringRef, out *float64) status {
	zset, _ := view[*value.ZSet](ref.get())
	score, found := zset.Score(member.view())
	if found {
		*out = score
	}
	return statusOf(found)
}

// memberRange is a key's iterator: the ranks from first up to but not including end.
type memberRange struct {
	first, end, rank int
	// more is false once a step has failed. The iterator then stays where it was.
	more bool
}

func (k *key) startRange(from, to value.Edge, atLast bool) status {
	zset, _ := view[*value.ZSet](k)
	if zset == nil || from == nil || to == nil {
		return failed
	}
	first, end := zset.Search(from), zset.Search(to)
	k.members = memberRange{first: first, end: end, rank: first, more: first < end}
	if atLast {
		k.members.rank = end - 1
	}
	return ok
}

func (r *memberRange) holds(rank int) bool { return rank >= r.first && rank < r.end }

func (r *memberRange) step(by int) int32 {
	if !r.holds(r.rank + by) {
		r.more = false
		return 0
	}
	r.rank += by
	return 1
}

//export apiZsetFirstInScoreRange
func apiZsetFirstInScoreRange(ref keyRef, low, high float64, lowOpen, highOpen int32) status {
	return ref.get().startRange(value.ScoreEdge(low, lowOpen != 0), value.ScoreEdge(high, highOpen == 0), false)
}

//export apiZsetLastInScoreRange
func apiZsetLastInScoreRange(ref keyRef, low, high float64, lowOpen, highOpen int32) status {
	return ref.get().startRange(value.ScoreEdge(low, lowOpen != 0), value.ScoreEdge(high, highOpen == 0), true)
}

//export apiZsetFirstInLexRange
func apiZsetFirstInLexRange(ref keyRef, low, high stringRef) status {
	return ref.get().startRange(value.ParseLexEdge(low.view(), false), value.ParseLexEdge(high.view(), true), false)
}

//export apiZsetLastInLexRange
func apiZsetLastInLexRange(ref keyRef, low, high stringRef) status {
	return ref.get().startRange(value.ParseLexEdge(low.view(), false), value.ParseLexEdge(high.view(), true), true)
}

//export apiZsetRangeCurrentElement
func apiZsetRangeCurrentElement(ref keyRef, score *float64) stringRef {
	k := ref.get()
	zset, _ := view[*value.ZSet](k)
	if rank := k.members.rank; k.members.holds(rank) && rank < zset.Len() {
		for member := range zset.Range(rank, rank+1, false) {
			store(score, member.Score)
			return k.ctx.newString([]byte(member.Member))
		}
	}
	return 0
}

//export apiZsetRangeNext
func apiZsetRangeNext(ref keyRef) int32 { return ref.get().members.step(+1) }

//export apiZsetRangePrev
func apiZsetRangePrev(ref keyRef) int32 { return ref.get().members.step(-1) }

//export apiZsetRangeEndReached
func apiZsetRangeEndReached(ref keyRef) int32 { return cBool(!ref.get().members.more) }

//export apiZsetRangeStop
func apiZsetRangeStop(ref keyRef) { ref.get().members = memberRange{} }
