package value

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/number"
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
	if s.Score != other.Score {
		return cmp.Compare(s.Score, other.Score)
	}
	return cmp.Compare(s.Member, other.Member)
}

// ZSet is a sorted set. Every kind of range is turned into ranks with Search.
type ZSet struct {
	// The members are in small, until they have outgrown it and are in large.
	small  packed.Listpack
	large  *largeZSet
	limits *Limits
}

// largeZSet has a record for each member, with its score for data, and a tree of the same records in order.
type largeZSet struct {
	scores *table.Table
	order  rankTree
}

// NewZSet returns an empty sorted set.
func NewZSet(limits *Limits) *ZSet { return &ZSet{limits: limits, small: packed.NewListpack(nil)} }

// ZSetOf returns a sorted set of distinct members, which it sorts. It is large from
// the start if it ends so, which keeps the sign of every score of zero.
func ZSetOf(limits *Limits, members []Scored) *ZSet {
	slices.SortFunc(members, Scored.Compare)
	z, size := NewZSet(limits), 0
	isLarge := slices.ContainsFunc(members, func(s Scored) bool {
		size += len(s.Member)
		return z.outgrows(len(members), len(s.Member)) || size > packed.MaxSize
	})
	if isLarge {
		z.small, z.large = nil, largeOf(members, z.limits.Seeds)
		return z
	}
	for _, s := range members {
		z.small = z.small.Append(packed.Text(s.Member), scoreElement(s.Score))
	}
	return z
}

// largeOf takes members that are in order.
func largeOf(members []Scored, seeds *table.Seeds) *largeZSet {
	large := &largeZSet{scores: table.New(seeds)}
	large.scores.Reserve(len(members))
	ordered := make([]member, 0, len(members))
	fill(large.scores, members, func(s Scored) string { return s.Member }, func(s Scored) {
		ordered = append(ordered, large.store(large.scores.Locate(s.Member), s))
	})
	if len(ordered) > 0 {
		large.order = treeOf(ordered)
	}
	return large
}

func (l *largeZSet) store(place table.Place, s Scored) member {
	r, data := table.NewRecord(s.Member, 8)
	binary.LittleEndian.PutUint64(data, math.Float64bits(s.Score))
	l.scores.Store(place, r, false)
	return member{s.Score, r}
}

func scoredOf(r table.Record) (string, float64) {
	name, data := r.Open()
	return name, math.Float64frombits(binary.LittleEndian.Uint64(data))
}

func memberOf(r table.Record) member {
	_, score := scoredOf(r)
	return member{score, r}
}

// scoreElement stores a whole score as an integer, which loses the sign of -0.
func scoreElement(score float64) packed.Element {
	const largestInteger = 1 << 62
	if score == math.Trunc(score) && math.Abs(score) <= largestInteger {
		return packed.Number(int64(score))
	}
	return packed.Text(packed.View(number.AppendFloat(make([]byte, 0, 24), score)))
}

// scoreAt returns the score at an offset of small, and the offset after it.
func (z *ZSet) scoreAt(at int) (score float64, next int) {
	e, next := z.small.Read(at)
	if e.IsNumber {
		return float64(e.Number), next
	}
	score, _ = strconv.ParseFloat(e.Text, 64) // What is out of range becomes infinite.
	return score, next
}

// scoredAt returns the member at an offset of small, and the offset of the next.
func (z *ZSet) scoredAt(at int, speller *packed.Speller) (s Scored, next int) {
	name, next := z.small.Read(at)
	score, next := z.scoreAt(next)
	return Scored{speller.Text(name), score}, next
}

func (z *ZSet) outgrows(members, memberLength int) bool {
	return exceeds(members, z.limits.ZSetMaxListpackEntries) || exceeds(memberLength, z.limits.ZSetMaxListpackValue)
}

// Type returns "zset".
func (z *ZSet) Type() string { return "zset" }

// Encoding returns "listpack" or "skiplist".
func (z *ZSet) Encoding() string {
	if z.large != nil {
		return "skiplist"
	}
	return "listpack"
}

// Packed implements Packer.
func (z *ZSet) Packed() (packed.Layout, []byte) { return packed.SortedSet, z.small }

// Size implements Value.
func (z *ZSet) Size() int64 {
	if z.large == nil {
		return sizeOf(z.small, nil)
	}
	// The leaves of the tree are two thirds full.
	const treeBytes = 26
	return sizeOf(nil, z.large.scores) + int64(z.Len())*treeBytes
}

// Clone implements Value.
func (z *ZSet) Clone() Value {
	if z.large != nil {
		return &ZSet{limits: z.limits, large: &largeZSet{z.large.scores.Clone(), z.large.order.clone()}}
	}
	return &ZSet{limits: z.limits, small: slices.Clone(z.small)}
}

// Len returns the number of members. A nil set, which stands for a missing key, has none.
func (z *ZSet) Len() int {
	switch {
	case z == nil:
		return 0
	case z.large != nil:
		return z.large.scores.Len()
	}
	return z.small.Len() / 2
}

// Score returns the score of a member. The set may be nil.
func (z *ZSet) Score(name []byte) (score float64, found bool) {
	switch {
	case z == nil:
	case z.large != nil:
		if r := z.large.scores.Get(packed.View(name)); r.Exists() {
			return memberOf(r).score, true
		}
	default:
		if at, found := z.small.Find(packed.View(name), 2); found {
			score, _ = z.scoreAt(z.small.Next(at))
			return score, true
		}
	}
	return 0, false
}

// Expect says that so many members are about to be set. Redis goes by that
// number, and not by how many of them prove to be new.
func (z *ZSet) Expect(members int) {
	if z.outgrows(members, 0) {
		z.enlarge()
	}
}

func (z *ZSet) enlarge() {
	if z.large == nil {
		// A listpack from a file need not be in order.
		z.small, z.large = nil, largeOf(slices.SortedFunc(z.Range(0, z.Len(), false), Scored.Compare), z.limits.Seeds)
	}
}

// Set gives a member a score, which must not be NaN. It reports whether the
// member is new, and whether the set changed at all.
func (z *ZSet) Set(name []byte, score float64) (added, changed bool) {
	s := Scored{packed.View(name), score}
	if z.large != nil {
		return z.large.set(s)
	}
	at, found := z.small.Find(s.Member, 2)
	if found {
		if old, _ := z.scoreAt(z.small.Next(at)); old == score {
			return false, false
		}
		z.small = z.small.Replace(at, 2)
	} else if z.outgrows(z.Len()+1, len(name)) || len(z.small)+len(name) > packed.MaxSize {
		z.enlarge()
		return z.large.set(s)
	}
	z.small = z.small.Replace(z.placeOf(s), 0, packed.Text(s.Member), scoreElement(score))
	return !found, true
}

// placeOf returns the offset in small of the first member that sorts after s.
func (z *ZSet) placeOf(s Scored) int {
	at := packed.First
	for at < z.small.End() {
		score, next := z.scoreAt(z.small.Next(at))
		if s.Score < score || s.Score == score && s.Member < textAt(z.small, at) {
			break
		}
		at = next
	}
	return at
}

func (l *largeZSet) set(s Scored) (added, changed bool) {
	place := l.scores.Locate(s.Member)
	if place.Record.Exists() {
		old := memberOf(place.Record)
		if old.score == s.Score {
			return false, false
		}
		l.order.remove(old)
	}
	l.order.insert(l.store(place, s))
	return !place.Record.Exists(), true
}

// Remove deletes a member, and reports whether it was there.
func (z *ZSet) Remove(name []byte) bool {
	if z.large != nil {
		r := z.large.scores.Delete(packed.View(name))
		if r.Exists() {
			z.large.order.remove(memberOf(r))
		}
		return r.Exists()
	}
	at, found := z.small.Find(packed.View(name), 2)
	if found {
		z.small = z.small.Replace(at, 2)
	}
	return found
}

// RemoveRange deletes the members with ranks from first up to but not including end, and returns them.
func (z *ZSet) RemoveRange(first, end int) []Scored {
	removed := slices.AppendSeq(make([]Scored, 0, end-first), z.Range(first, end, false))
	for i, s := range removed {
		if z.large != nil {
			z.Remove(packed.Bytes(s.Member))
		} else {
			removed[i].Member = strings.Clone(s.Member)
		}
	}
	if len(removed) > 0 && z.large == nil {
		z.small = z.small.Replace(z.small.Seek(2*first), 2*len(removed))
	}
	return removed
}

// Search returns the rank of the first member for which reached is true, or Len.
// Once true, reached must stay true for all later members. The set may be nil.
func (z *ZSet) Search(reached func(Scored) bool) (rank int) {
	if z.Len() > 0 && z.large != nil {
		return z.large.order.search(reached)
	}
	for s := range z.Range(0, z.Len(), false) {
		if reached(s) {
			break
		}
		rank++
	}
	return rank
}

// Range yields the members with ranks from first up to but not including end,
// highest first if reverse is set. The set may be nil if the range is empty.
func (z *ZSet) Range(first, end int, reverse bool) iter.Seq[Scored] {
	return func(yield func(Scored) bool) {
		if first >= end {
			return
		}
		if z.large != nil {
			z.large.order.root.walk(first, end, z.Len(), reverse, yield)
			return
		}
		var speller packed.Speller
		at := z.small.Seek(2 * first)
		if reverse {
			at = z.small.Seek(2 * end)
		}
		for range end - first {
			var s Scored
			if reverse {
				at = z.small.Skip(at, -2)
				s, _ = z.scoredAt(at, &speller)
			} else {
				s, at = z.scoredAt(at, &speller)
			}
			if !yield(s) {
				return
			}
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
	if z.large == nil {
		return visitAll(z.All(), visit)
	}
	return z.large.scores.Scan(cursor, count, func(r table.Record) { visit(scoredOf(r)) })
}

// Random returns any member of a set that is not empty.
func (z *ZSet) Random(random *rand.Rand) (member string, score float64) {
	if z.large != nil {
		return scoredOf(z.large.scores.Random(random))
	}
	s, _ := z.scoredAt(z.small.Seek(2*random.IntN(z.Len())), new(packed.Speller))
	return s.Member, s.Score
}
