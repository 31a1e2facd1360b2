package value

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Scored is a member of a sorted set with its score.
type Scored struct {
	Member string
	Score  float64
}

// Before reports whether s sorts before other: by score, and then by bytes.
func (s Scored) Before(other Scored) bool {
	return s.Score < other.Score || s.Score == other.Score && s.Member < other.Member
}

// Compare is Before in the form that sorting takes.
func (s Scored) Compare(other Scored) int {
	return cmp.Or(cmp.Compare(s.Score, other.Score), cmp.Compare(s.Member, other.Member))
}

// ZSet is a sorted set: a table from member to score, and a tree of both in
// order. Every kind of range is turned into ranks with Search.
type ZSet struct {
	scores table.Table[float64]
	order  rankTree
	limits *Limits
	bytes  int64
	large  bool
}

// NewZSet returns an empty sorted set.
func NewZSet(limits *Limits) *ZSet { return &ZSet{limits: limits} }

// ZSetOf returns a sorted set of distinct members. It is large from the start if
// it ends so, which keeps the sign of every score of zero.
func ZSetOf(limits *Limits, members []Scored) *ZSet {
	z := NewZSet(limits)
	z.large = slices.ContainsFunc(members, func(s Scored) bool { return z.outgrows(len(members), len(s.Member)) })
	for _, s := range members {
		z.Set([]byte(s.Member), s.Score)
	}
	return z
}

func (z *ZSet) outgrows(members, memberLength int) bool {
	return int64(members) > z.limits.ZSetMaxListpackEntries || int64(memberLength) > z.limits.ZSetMaxListpackValue
}

// Type returns "zset".
func (z *ZSet) Type() string { return "zset" }

// Encoding returns "listpack" or "skiplist".
func (z *ZSet) Encoding() string {
	if z.large {
		return "skiplist"
	}
	return "listpack"
}

// Size implements Value.
func (z *ZSet) Size() int64 {
	const treeEntryOverhead = 40
	return collectionOverhead + z.bytes + int64(z.Len())*(tableEntryOverhead+treeEntryOverhead)
}

// Clone implements Value.
func (z *ZSet) Clone() Value {
	clone := *z
	clone.scores = z.scores.Clone()
	clone.order = z.order.clone()
	return &clone
}

// Len returns the number of members. A nil set, which stands for a missing key, has none.
func (z *ZSet) Len() int {
	if z == nil {
		return 0
	}
	return z.scores.Len()
}

// Score returns the score of a member. The set may be nil.
func (z *ZSet) Score(member []byte) (score float64, found bool) {
	if z == nil {
		return 0, false
	}
	return z.scores.Get(member)
}

// Expect is as for a Set.
func (z *ZSet) Expect(members int) { z.large = z.large || z.outgrows(members, 0) }

// Set gives a member a score, which must not be NaN. It reports whether the
// member is new, and whether the set changed at all.
func (z *ZSet) Set(member []byte, score float64) (added, changed bool) {
	name, stored, added := z.scores.Upsert(member)
	switch {
	case added:
		z.bytes += int64(len(member))
		z.large = z.large || z.outgrows(z.Len(), len(member))
	case *stored == score:
		return false, false
	default:
		z.order.remove(Scored{name, *stored})
	}
	if score == 0 && !z.large {
		score = 0 // A listpack stores whole scores as integers, which loses the sign of -0.
	}
	*stored = score
	z.order.insert(Scored{name, score})
	return added, true
}

// Remove deletes a member, and reports whether it was there.
func (z *ZSet) Remove(member []byte) bool {
	score, found := z.scores.Delete(member)
	if found {
		z.bytes -= int64(len(member))
		z.order.remove(Scored{string(member), score})
	}
	return found
}

// Search returns the rank of the first member for which reached is true, or Len.
// Once true, reached must stay true for all later members. The set may be nil.
func (z *ZSet) Search(reached func(Scored) bool) int {
	if z.Len() == 0 {
		return 0
	}
	return z.order.search(reached)
}

// Range yields the members with ranks from first up to but not including end,
// highest first if reverse is set. The set may be nil if the range is empty.
func (z *ZSet) Range(first, end int, reverse bool) iter.Seq[Scored] {
	return func(yield func(Scored) bool) {
		if first < end {
			z.order.root.walk(first, end, reverse, yield)
		}
	}
}

// All yields every member and its score, in order. The set may be nil.
func (z *ZSet) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		z.Range(0, z.Len(), false)(func(s Scored) bool { return yield(s.Member, s.Score) })
	}
}

// Scan is one step of ZSCAN.
func (z *ZSet) Scan(cursor uint64, count int, visit func(member string, score float64)) uint64 {
	if z.large {
		return z.scores.Scan(cursor, count, visit)
	}
	for member, score := range z.All() {
		visit(member, score)
	}
	return 0
}

// Random returns any member of a set that is not empty.
func (z *ZSet) Random(random *rand.Rand) (member string, score float64) {
	member, score, _ = z.scores.Random(random)
	return member, score
}
