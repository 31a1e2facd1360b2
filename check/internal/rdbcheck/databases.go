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

// proveDatabases returns the proved pieces whose database is proved too, and sets the others aside.
func (s *salvager) proveDatabases() (kept []piece) {
	sections := s.provedSections()
	// Redis writes each database once, in rising order, with a size hint. Dragonfly does none of that.
	isOrdered, numbers, highest := s.header.Version < rdb.SizeHintVersion, map[int]bool{}, noDatabase
	for _, c := range sections {
		isOrdered = isOrdered || c.claimed != noClaim
	}
	var stretches [][]section
	for _, c := range sections {
		switch {
		case c.db == noDatabase && len(stretches) > 0:
			stretches[len(stretches)-1] = append(stretches[len(stretches)-1], c)
		case c.db != noDatabase && c.db <= highest && isOrdered && c.run > 0 && s.seal != sealIntact:
			s.aside = append(s.aside, c.piece) // It is of an RDB that is stored as a value.
		default:
			stretches, highest = append(stretches, []section{c}), max(highest, c.db)
			if c.db != noDatabase {
				numbers[c.db] = true
			}
		}
	}
	for i, stretch := range stretches {
		// Damage before a select may have held whole databases, unless no number is left for one.
		if i > 0 && s.seal != sealIntact {
			before := stretches[i-1]
			isBehindDamage := before[len(before)-1].run != stretch[0].run
			s.isUncounted = s.isUncounted || isBehindDamage && stretch[0].db != before[0].db+1
		}
		next := noDatabase
		if i+1 < len(stretches) && isOrdered {
			next = stretches[i+1][0].db
		}
		for _, c := range s.place(stretch, next, len(numbers) <= 1) {
			kept = append(kept, c.piece)
		}
	}
	// The end of the file may have held any number of databases.
	isEndLost := s.runs[len(s.runs)-1].damage != nil && s.seal != sealIntact
	s.isUncounted = s.isUncounted || isEndLost && !s.isCluster
	s.setAsideTheRest(kept)
	return kept
}

// place returns those sections from one proved select up to the next whose database is proved. Damage
// between them may have held another select, unless no number is left for it, or the database's keys do not fit
// before it. Under [Options.Salvage], a file that shows only one database is taken to have no other.
func (s *salvager) place(stretch []section, next int, isOnly bool) (placed []section) {
	first := stretch[0]
	var total, seen int64
	for _, c := range stretch {
		total, seen = total+c.keys, seen+c.keys+c.unproved
	}
	if first.claimed != noClaim {
		s.claims[first.db] = first.claimed
		s.lost += max(0, first.claimed-seen)
	}
	// More keys than the database has means a lost select, or keys that are none.
	overflows := first.claimed != noClaim && total > first.claimed
	db, isProved := first.db, first.db != noDatabase || first.start == rdb.HeaderSize && first.run == 0
	// atLeast is the number of proved keys since the select.
	var atLeast int64
	var between gaps
	for i, c := range stretch {
		if i > 0 {
			isOneKey := first.claimed == seen+1 && len(stretch) == 2
			mayHideSelect := s.addGap(&between, stretch[i-1], c, isOneKey) && !s.isCluster
			isProved = isProved && (!mayHideSelect || first.claimed != noClaim && !s.mayEndIn(&between, first.claimed-atLeast, first.claimed-seen))
		}
		atLeast += c.keys
		isBeyond := first.db == noDatabase && (i > 0 || !isProved) || first.claimed != noClaim && atLeast > first.claimed
		// A count says nothing of the keys of another database.
		s.isUncounted = s.isUncounted || s.seal != sealIntact && (!isProved || overflows)
		switch {
		case i == 0 && isProved, s.seal == sealIntact, isProved && !overflows:
		case next == first.db+1 && next > 0 && !overflows:
		case next == first.db+2 && next > 0 && isBeyond && !isProved:
			db = first.db + 1
		default:
			if isOnly && !overflows && (first.db != noDatabase || next == noDatabase) {
				if s.assumable += c.keys; s.options.Salvage {
					break
				}
			}
			if c.db = max(db, 0); isBeyond && first.db != noDatabase {
				c.db = first.db + 1
			}
			s.aside = append(s.aside, c.piece)
			continue
		}
		c.db = max(db, 0)
		placed = append(placed, c)
		if r := s.runs[c.run]; r.damage != nil && c.end == r.proved.end && !r.selectsAfter(c.end) {
			r.damage.db = c.db
			if s.options.Salvage {
				s.recoverElements(c.run, first.claimed == seen+1 && len(stretch) <= 2)
			}
		}
	}
	return placed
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
