package aofcheck

// shortStretch is the most commands, in all, between holes that are dropped because one transaction
// may span them. More are kept, and the report names the doubt.
const shortStretch = 1000

// mark is a place in a part, with the state of a salvage on arriving there.
type mark struct {
	start int64
	// kept counts the commands that a salvage keeps before start, and db is selected there.
	kept, db int64
	// sound counts the commands before start, kept or not.
	sound int64
}

// fate is what becomes of the bytes in a gap.
type fate int

const (
	// lost is damage, with the commands that depend on it.
	lost fate = iota
	// blank holds no command.
	blank
	// setAside is valid commands whose database is not proved.
	setAside
	// undone is a command that the user wants gone.
	undone
)

// gap is a stretch that a repair leaves out, such as damage with each transaction that it touches.
type gap struct {
	mark
	end  int64
	fate fate
	// dbAfter is the database selected at end.
	dbAfter int64
	// mayBeOpen says that a transaction was open in the gap, whose EXEC may be yet to come.
	mayBeOpen bool
	// soundAtHole counts the commands before the gap's first hole.
	soundAtHole int64
	// commands counts those that are set aside or undone, and hole is the offset of the damage that they follow.
	commands, hole int64
}

// transaction is the commands from a MULTI on.
type transaction struct {
	mark
	// isSpoiled says that one of its commands is lost.
	isSpoiled bool
	// isUnplaced says that the database of one of its commands is not proved.
	isUnplaced bool
}

var noTransaction = transaction{mark: mark{start: -1}}

func (s *scanner) inTransaction() bool {
	return s.transaction.start >= 0
}

func (s *scanner) here(offset int64) mark {
	return mark{offset, s.kept, s.db, s.sound}
}

// drop makes one gap of everything between from and end, and returns it.
func (s *scanner) drop(from mark, end int64) *gap {
	for len(s.gaps) > 0 && s.gaps[len(s.gaps)-1].start >= from.start {
		s.gaps = s.gaps[:len(s.gaps)-1]
	}
	for len(s.loose) > 0 && s.loose[len(s.loose)-1] >= len(s.gaps) {
		s.loose = s.loose[:len(s.loose)-1]
	}
	s.kept = from.kept
	s.gaps = append(s.gaps, gap{mark: from, end: end, dbAfter: s.db, soundAtHole: s.sound})
	return &s.gaps[len(s.gaps)-1]
}

func (s *scanner) begin(offset int64) {
	s.abandonTransaction(offset)
	s.hasTransactions = true
	s.loose = nil
	s.transaction = transaction{mark: s.here(offset)}
}

// commit ends a transaction, and drops it if it is not whole. It reports whether there was one.
func (s *scanner) commit(end int64) bool {
	open, loose := s.transaction, s.loose
	s.transaction, s.loose = noTransaction, nil
	switch {
	case open.start >= 0 && open.isSpoiled:
		s.drop(open.mark, end)
	case open.start >= 0 && open.isUnplaced:
		s.setAside(open.mark, end)
	case open.start < 0 && len(loose) > 0:
		// The MULTI lay in a hole: the last one, or an earlier one close by.
		first := len(loose) - 1
		for last := s.gaps[loose[first]]; first > 0 && last.soundAtHole-s.gaps[loose[first-1]].soundAtHole <= shortStretch; {
			first--
		}
		s.hasTransactions = true
		s.drop(s.gaps[loose[first]].mark, end)
	}
	return open.start >= 0 || len(loose) > 0
}

// loseStretch drops a hole that may hide any commands, a MULTI or an EXEC among them.
func (s *scanner) loseStretch(d damage) {
	from, mayBeOpen, soundAtHole := s.here(d.start), d.opensTransaction, s.sound
	if s.inTransaction() {
		from, mayBeOpen = s.transaction.mark, true
		s.transaction = noTransaction
	} else if len(s.loose) > 0 {
		if last := s.gaps[s.loose[len(s.loose)-1]]; last.mayBeOpen && s.sound-last.soundAtHole <= shortStretch {
			from, mayBeOpen, soundAtHole = last.mark, true, last.soundAtHole
		}
	}
	s.goAstray(d.start)
	g := s.drop(from, d.end)
	g.mayBeOpen, g.soundAtHole = mayBeOpen, soundAtHole
	s.loose = append(s.loose, len(s.gaps)-1)
	s.spansHoles = s.spansHoles || len(s.loose) > 1
}

// abandonTransaction drops the open transaction, which reaches end without an EXEC.
func (s *scanner) abandonTransaction(end int64) {
	if !s.inTransaction() {
		return
	}
	s.record(damage{start: s.transaction.start, end: end, code: "open-multi", fragments: fragments{name: "MULTI"},
		problem: "the transaction that begins here has no EXEC"})
	s.drop(s.transaction.mark, end)
	s.transaction = noTransaction
}
