package rdbcheck

import (
	"cmp"
	"math"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// room is the keys that are seen to lie in a place, and the bytes that may hold any more.
type room struct {
	keys, bytes int64
}

// gaps are the places between the proved sections of one database.
type gaps struct {
	// all is their whole room, and zeros what is left of it if only the zeros hide keys.
	all, zeros room
	// isMoreThanZeros says that some gap shows other damage, or the bytes of a select.
	isMoreThanZeros bool
	// sizes are those of the first keys outside the gaps, and unread the sections that may add to them.
	sizes  []int64
	unread []span
}

// addGap adds what lies between two sections, and reports whether it lies inside one key, and so holds no select.
func (s *salvager) addGap(g *gaps, before, after section, isOneKey bool) (isInsideKey bool) {
	g.unread = append(g.unread, before.span)
	r, gap := s.runs[before.run], span{before.end, after.start}
	if after.run == before.run+1 && !r.selectsAfter(before.end) && s.runs[after.run].sections[0].end > after.start {
		if r.damage.isInside || s.recoverElements(before.run, isOneKey).isToItsEnd() {
			keys := 1 + s.keysIn(span{before.end, r.end}) + s.keysIn(span{r.damage.end, after.start})
			g.all.keys, g.zeros.keys = g.all.keys+keys, g.zeros.keys+keys
			return true
		}
	}
	const edges = 2
	g.all.keys, g.all.bytes = g.all.keys+edges, g.all.bytes+gap.size()
	for _, r := range s.runs[before.run:after.run] {
		g.all.bytes -= r.damage.elements
		g.isMoreThanZeros = g.isMoreThanZeros || r.damage.cause != reports.CauseZeroed
	}
	zeros := s.zeros.touching(gap)
	if g.isMoreThanZeros = g.isMoreThanZeros || len(zeros) == 0 || s.showsSelect(gap); !g.isMoreThanZeros {
		// The keys at both edges of the gap are not proved, but they may count toward the database.
		g.zeros.keys += edges + s.keysIn(span{before.end, r.end}) + s.keysIn(span{s.runs[after.run].start, after.start})
		g.zeros.bytes += zeros[len(zeros)-1].end - zeros[0].start
	}
	return false
}

// showsSelect reports whether a select with its size hint begins anywhere in a gap.
func (s *salvager) showsSelect(gap span) (found bool) {
	before := content{ReaderAt: s.ReaderAt, size: gap.end}
	err := before.search(gap.start, []byte{selectOpcode}, func(at int64) bool {
		s.probe.Restrict(at, min(s.size, at+2*lookAhead))
		if _, fault := s.read(s.probe); fault == nil {
			record, _ := s.read(s.probe)
			found = record.Kind == rdb.KindSizeHint
		}
		return !found
	})
	s.err = cmp.Or(s.err, err)
	return found
}

// mayEndIn reports whether a database may end in its gaps, given the keys that it has yet to show, and those
// that it never does. A lost select lies behind all of the former, so there is none while they do not fit.
// Zeros that have room for the missing keys are taken for all the damage.
func (s *salvager) mayEndIn(g *gaps, toCome, missing int64) bool {
	if !g.isMoreThanZeros && s.mayHold(g, g.zeros, missing) && !s.mayHold(g, g.zeros, toCome) {
		return false
	}
	return s.mayHold(g, g.all, toCome)
}

// mayHold reports whether that many keys fit in a room. A server writes keys in the order of their
// hashes, so those outside the gaps are a random sample, and the others cannot all be far smaller.
func (s *salvager) mayHold(g *gaps, in room, keys int64) bool {
	const (
		// Chance reaches this logarithm of a likelihood ratio about once in a million times.
		beyondChance = 12
		widest       = 64 << 10
	)
	// A lost key may be somewhat smaller than any that is left.
	least := max(blankSize, s.smallestKey*3/4)
	if keys -= in.keys; keys <= 0 {
		return true
	}
	spare := in.bytes - keys*least
	if spare < 0 {
		return false
	}
	s.sample(g)
	// Sizes count only up to a limit, so that a few large keys do not speak for the rest.
	for limit := int64(4); limit <= widest && len(g.sizes) > 0; limit *= 2 {
		var sum int64
		for _, size := range g.sizes {
			sum += min(size-least, limit)
		}
		seen := share{float64(sum) / float64(limit), float64(len(g.sizes))}
		hidden := share{float64(spare) / float64(limit), float64(keys)}
		both := share{seen.part + hidden.part, seen.whole + hidden.whole}
		if hidden.ratio() < seen.ratio() && seen.likelihood()+hidden.likelihood()-both.likelihood() > beyondChance {
			return false
		}
	}
	return true
}

// sample reads the sizes of keys, until there are enough.
func (s *salvager) sample(g *gaps) {
	const enough = 4096
	for _, records := range g.unread {
		s.probe.Restrict(records.start, s.size)
		for at := records.start; at < records.end && len(g.sizes) < enough; {
			record, fault := s.read(s.probe)
			if fault != nil {
				break
			}
			if at = record.End; record.Kind == rdb.KindKey {
				g.sizes = append(g.sizes, record.End-record.Offset)
			}
		}
	}
	g.unread = nil
}

// share is a part of a whole, as in a G-test.
type share struct {
	part, whole float64
}

func (s share) ratio() float64 {
	return s.part / s.whole
}

// likelihood returns the logarithm of how likely the share is, given its own ratio.
func (s share) likelihood() float64 {
	p := s.ratio()
	if p <= 0 || p >= 1 {
		return 0
	}
	return s.part*math.Log(p) + (s.whole-s.part)*math.Log(1-p)
}
