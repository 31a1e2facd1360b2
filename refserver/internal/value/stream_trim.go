package value

// Trim says which of the oldest entries to remove.
type Trim struct {
	// ByID removes the entries below MinID. Otherwise MaxLen entries are kept.
	ByID   bool
	MinID  StreamID
	MaxLen int64
	// Approximate removes whole blocks only.
	Approximate bool
	// Limit, unless zero, bounds the number of entries removed.
	Limit int64
}

// Trim removes old entries, and returns how many.
func (s *Stream) Trim(trim Trim) (removed int) {
	for len(s.blocks) > 0 {
		b := &s.blocks[0]
		live, _ := b.Counts()
		count := min(live, int64(s.length)-trim.MaxLen)
		if trim.ByID {
			count = b.liveBelow(trim.MinID)
		}
		overLimit := trim.Limit > 0 && int64(removed)+count > trim.Limit
		if count <= 0 || overLimit || trim.Approximate && !s.isWhollyDue(b, trim) {
			break
		}
		s.cut(0, StreamID{}, count)
		removed += int(count)
	}
	return removed
}

// TrimIf is Trim for only those entries that it is allowed to remove, and is never approximate.
// As in Redis, it ends with the first block that is not wholly due, even if entries were spared.
func (s *Stream) TrimIf(trim Trim, allow func(StreamID) bool) (removed int) {
	for number, goesOn := 0, true; goesOn && number < len(s.blocks); {
		b := &s.blocks[number]
		live, _ := b.Counts()
		if trim.Limit > 0 && int64(removed)+live > trim.Limit {
			break
		}
		goesOn = s.isWhollyDue(b, trim)
		for _, run := range s.dueRuns(b, trim, allow) {
			s.cut(number, run.first, run.count)
			removed += int(run.count)
			live -= run.count
		}
		if live > 0 {
			number++
		}
	}
	return removed
}

func (s *Stream) isWhollyDue(b *block, trim Trim) bool {
	if trim.ByID {
		return b.lastID().Before(trim.MinID)
	}
	live, _ := b.Counts()
	return int64(s.length)-live >= trim.MaxLen
}

// entryRun is live entries that follow each other.
type entryRun struct {
	first StreamID
	count int64
}

// dueRuns returns the entries of a block that are due, and that may be removed.
func (s *Stream) dueRuns(b *block, trim Trim, allow func(StreamID) bool) (runs []entryRun) {
	excess, inRun := int64(s.length)-trim.MaxLen, false
	for e := range b.Entries(false) {
		switch id := IDOf(e.ID); {
		case e.IsDeleted():
		case trim.ByID && !id.Before(trim.MinID), !trim.ByID && excess <= 0:
			return runs
		case !allow(id):
			inRun = false
		default:
			if !inRun {
				runs, inRun = append(runs, entryRun{first: id}), true
			}
			runs[len(runs)-1].count++
			excess--
		}
	}
	return runs
}

// liveBelow counts the live entries below an ID.
func (b *block) liveBelow(id StreamID) (count int64) {
	for e := range b.Entries(false) {
		if !e.IsDeleted() && IDOf(e.ID).Before(id) {
			count++
		}
	}
	return count
}
