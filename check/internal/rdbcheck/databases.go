package rdbcheck

import (
	"cmp"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
)

const (
	noDatabase = -1
	noClaim    = -1
)

// section is the part of a run from one select to the next.
type section struct {
	piece
	sample
	// claimed is the count of keys in the size hint behind its select.
	claimed int64
	// run is the index of its run, and unproved counts its keys that have a second reading.
	run      int
	unproved int64
}

// provedSections cuts the runs down to their proved parts, and sets the rest aside. A section without a
// proved select has noDatabase.
func (s *salvager) provedSections() (proved []section) {
	for i, r := range s.runs {
		var unproved int64
		for _, c := range r.sections {
			if c.db != noDatabase && len(proved) > 0 {
				// The keys before a select are not of its database.
				proved[len(proved)-1].unproved, unproved = proved[len(proved)-1].unproved+unproved, 0
			}
			kept := span{max(c.start, r.proved.start), min(c.end, r.proved.end)}
			if kept.size() <= 0 {
				kept = span{c.end, c.end}
			}
			for _, rest := range []span{{c.start, kept.start}, {kept.end, c.end}} {
				if rest.size() > 0 {
					keys := s.keysIn(rest)
					s.aside = append(s.aside, piece{span: rest, db: c.db, standing: edgeRecords})
					c.keys, unproved = c.keys-keys, unproved+keys
				}
			}
			if kept.start != c.start {
				c.db, c.claimed = noDatabase, noClaim
			}
			if c.span, c.run = kept, i; kept.size() > 0 {
				c.unproved, unproved = unproved, 0
				proved = append(proved, c)
			}
		}
		if unproved > 0 && len(proved) > 0 {
			proved[len(proved)-1].unproved += unproved
		}
	}
	return proved
}

// stretch is the proved sections from one proved select up to the next. Only the file's first can lack its select.
type stretch struct {
	sections []section
	// db and claimed are those of its select, and next is the database of the next select, if they rise.
	db, next int
	claimed  int64
	// proved counts its proved keys, and seen those with a second reading too.
	proved, seen int64
}

func (st *stretch) add(c section) {
	st.sections = append(st.sections, c)
	st.proved, st.seen = st.proved+c.keys, st.seen+c.keys+c.unproved
}

// firstBeyond returns the index of the first section that cannot be of the select's database, because the count
// of keys is used up. It is the number of sections if there is none.
func (st *stretch) firstBeyond() int {
	var keys int64
	for i, c := range st.sections {
		if keys += c.keys; st.claimed != noClaim && keys > st.claimed {
			return i
		}
	}
	return len(st.sections)
}

// lacksOneKey reports whether by its count the stretch has lost a single key, in a single place.
func (st *stretch) lacksOneKey() bool {
	return st.claimed == st.seen+1 && len(st.sections) <= 2
}

// stretchesOf groups the sections by their selects, and sets aside those whose select is a stored RDB's.
func (s *salvager) stretchesOf(sections []section) (stretches []*stretch) {
	// Redis writes each database once, in rising order, with a size hint. Dragonfly does none of that.
	isOrdered := s.header.Version < rdb.SizeHintVersion || slices.ContainsFunc(sections, func(c section) bool { return c.claimed != noClaim })
	highest := noDatabase
	var last *stretch
	for _, c := range sections {
		isOutOfOrder := isOrdered && c.db <= highest && c.run > 0 && s.seal != sealIntact
		switch {
		case c.db == noDatabase && last != nil:
			last.add(c)
		case c.db != noDatabase && isOutOfOrder:
			c.standing = edgeRecords
			s.aside = append(s.aside, c.piece)
		default:
			if last != nil && isOrdered {
				last.next = c.db
			}
			last = &stretch{db: c.db, next: noDatabase, claimed: c.claimed}
			last.add(c)
			stretches, highest = append(stretches, last), max(highest, c.db)
		}
	}
	return stretches
}

// proveDatabases returns the proved pieces whose database is proved too, and sets the others aside. Under
// [Options.Salvage], a file that shows only one database is taken to have no other.
func (s *salvager) proveDatabases() (kept []piece) {
	stretches := s.stretchesOf(s.provedSections())
	for _, st := range stretches {
		certain := s.sectionsBeforeLostSelect(st)
		mayAssume := showsOneDatabase(stretches, st)
		s.countLosses(st, certain)
		for i, c := range st.sections {
			var isProved bool
			c.db, isProved = st.databaseOf(i, certain)
			isProved = isProved || s.seal == sealIntact
			if !isProved && mayAssume {
				s.assumable += c.keys
			}
			if isProved || mayAssume && s.options.Salvage {
				kept = append(kept, c.piece)
				s.placeBrokenRecord(c, st)
			} else {
				s.aside = append(s.aside, c.piece)
			}
		}
	}
	s.isUncounted = s.seal != sealIntact && (s.isUncounted || s.mayHaveLostDatabases(stretches))
	return kept
}

// databaseOf returns the likeliest database of a section, and whether it is proved. The sections before
// the index certain are known to follow the stretch's select with no other between.
func (st *stretch) databaseOf(index, certain int) (db int, isProved bool) {
	beyond := st.firstBeyond()
	switch {
	case index < certain:
		// A count that is exceeded may mean keys that are none, so it proves nothing beyond the first section.
		return max(st.db, 0), index == 0 || beyond == len(st.sections)
	case st.db == noDatabase:
		// Only one number lies below 1.
		return 0, st.next == 1
	case index >= beyond:
		// Its select is lost, and proved only if one number lies between the selects that are left.
		return st.db + 1, st.next == st.db+2 && beyond >= certain
	}
	// No number is left for a lost select. Yet if the count is exceeded, some keys are none.
	return st.db, st.next == st.db+1 && beyond == len(st.sections)
}

// sectionsBeforeLostSelect returns how many sections of a stretch precede the first gap that may have held a
// select. A gap held none if it lies inside one key, or if the keys that the database has yet to show do not fit
// into the gaps so far.
func (s *salvager) sectionsBeforeLostSelect(st *stretch) int {
	first := st.sections[0]
	switch {
	case s.seal == sealIntact:
		return len(st.sections)
	case st.db == noDatabase && (first.run > 0 || first.start != rdb.HeaderSize):
		return 0
	}
	var between gaps
	shown, count := first.keys, 1
	for ; count < len(st.sections); count++ {
		isInsideKey := s.addGap(&between, st.sections[count-1], st.sections[count], st.lacksOneKey())
		needsCount := !isInsideKey && !s.isCluster
		if needsCount && (st.claimed == noClaim || s.mayEndIn(&between, st.claimed-shown, st.claimed-st.seen)) {
			break
		}
		shown += st.sections[count].keys
	}
	return count
}

// showsOneDatabase reports whether nothing in the file speaks against a stretch being all of its only database.
func showsOneDatabase(stretches []*stretch, st *stretch) bool {
	isOther := func(other *stretch) bool { return other.db != noDatabase && other.db != st.db }
	return st.firstBeyond() == len(st.sections) && !slices.ContainsFunc(stretches, isOther)
}

// countLosses notes the keys that a stretch lacks. Its count says nothing of those behind a lost select.
func (s *salvager) countLosses(st *stretch, certain int) {
	if st.claimed != noClaim {
		s.claims[st.db] = st.claimed
		s.lost += max(0, st.claimed-st.seen)
	}
	s.isUncounted = s.isUncounted || certain < len(st.sections) || st.firstBeyond() < len(st.sections)
}

// mayHaveLostDatabases reports whether damage may have held whole databases: at the end of the file, or before a
// select whose number leaves room for one.
func (s *salvager) mayHaveLostDatabases(stretches []*stretch) bool {
	for i := 1; i < len(stretches); i++ {
		before, after := stretches[i-1], stretches[i]
		isBehindDamage := before.sections[len(before.sections)-1].run != after.sections[0].run
		if isBehindDamage && after.db != before.db+1 {
			return true
		}
	}
	return s.runs[len(s.runs)-1].damage != nil && !s.isCluster
}

// placeBrokenRecord gives the record that breaks off a kept section that section's database, and under
// [Options.Salvage] looks for what is left of it.
func (s *salvager) placeBrokenRecord(c section, st *stretch) {
	r := s.runs[c.run]
	if r.damage == nil || c.end != r.proved.end || r.selectsAfter(c.end) {
		return
	}
	if r.damage.db = c.db; s.options.Salvage {
		s.recoverElements(c.run, st.lacksOneKey())
	}
}

func (r *run) selectsAfter(offset int64) bool {
	return len(r.sections) > 1 && r.sections[len(r.sections)-1].start >= offset
}

// setAsideTheRest adds the broken records that parse and the strays to what is set aside, and gives a piece
// without a database that of the kept piece before it.
func (s *salvager) setAsideTheRest(kept []piece) {
	for _, d := range s.damages {
		if d.isWhole && d.broken.kind == rdb.KindKey && d.broken.weight > 0 && (d.isInside || d.isSuspicion) {
			s.strays = append(s.strays, d.broken.span)
		}
	}
	byStart := func(a, b piece) int { return cmp.Compare(a.start, b.start) }
	for _, stray := range s.strays {
		s.aside = append(s.aside, piece{span: stray, db: noDatabase, standing: strayRecords})
	}
	slices.SortStableFunc(s.aside, byStart)
	for i, p := range s.aside {
		if before, _ := slices.BinarySearchFunc(kept, p, byStart); p.db == noDatabase && before > 0 {
			p.db = kept[before-1].db
		}
		s.aside[i].db = max(p.db, 0)
	}
}
