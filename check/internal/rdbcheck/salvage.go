package rdbcheck

import (
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// An RDB has no marks to find a record by, so near damage many offsets parse. findLosses lists the steps of a salvage.

// losses are the parts of a damaged file that a repair leaves out.
type losses struct {
	// holes are all the bytes outside the proved records.
	holes   []hole
	damages []*damage
	// kept are the records that are proved, and aside those that are not, by their offsets.
	kept, aside []piece
	// lost is the least number of keys that the file's counts show to be in no run.
	lost int64
	// isUncounted says that keys may be lost that no count covers.
	isUncounted bool
	// isExplained says that some damage accounts for a failed checksum.
	isExplained bool
	// isHoled says that some damage is plainly more than flipped bits.
	isHoled bool
	// likelyFlips are the offsets of bits that would account for damage.
	likelyFlips []int64
	// assumable counts the keys that lack only the proof of their database, in a file that shows one.
	// [Options.Salvage] keeps them.
	assumable int64
	// doubtedCollections names those that are set aside for their last bytes alone, which it keeps too.
	doubtedCollections [][]byte
	// claims has the number of keys of each database, as far as the file still says so.
	claims map[int]int64
}

// hole is bytes that a walk skips.
type hole struct {
	span
	// dbAfter is the database of the keys that follow.
	dbAfter int
}

// piece is records in a row that belong to one database.
type piece struct {
	span
	db       int
	keys     int64
	standing standing
}

// damage is what lies between two runs.
type damage struct {
	span
	reason string
	cause  reports.Cause
	// at is where the damage shows.
	at int64
	// broken is the record that ends the run before, and name is its key, if that can be believed.
	broken step
	name   []byte
	// db is the database of the broken record, or noDatabase if that is not proved.
	db int
	// isWhole says that the broken record parses, and isDelimited that at least its end is known.
	isWhole, isDelimited bool
	// isSuspicion says that nothing failed to parse: the record only has a second reading.
	isSuspicion bool
	// isOdd says that the record's head looks damaged, though it parses.
	isOdd bool
	// isInside says that the damage lies inside the broken record, so that it hides no other.
	isInside bool
	// elements counts the bytes in it that read as a collection's elements.
	elements int64
	// partial is what is left of a collection that the damage lies in.
	partial *partial
}

// isInCollection reports whether the damage begins in a collection whose name and database are known.
func (d *damage) isInCollection() bool {
	return d.name != nil && d.db != noDatabase && (d.broken.valueType.HasElements() || d.isPackedWithRepeats())
}

// isPackedWithRepeats reports whether the server itself wrote a packed collection that may only repeat a member.
func (d *damage) isPackedWithRepeats() bool {
	return d.cause == "" && d.name != nil && d.broken.valueType.IsPacked() && (d.reason == rdb.RepeatedMember || d.reason == rdb.UnorderedIntset)
}

// salvager holds what the steps of a salvage share.
type salvager struct {
	content
	losses
	options Options
	seal    seal
	// scanner follows a run, probe tries readings, and window only shows bytes.
	scanner, probe, window *rdb.Scanner

	runs []*run
	// strays are records that parse, but belong to no run.
	strays []span
	zeros  spans
	// wrong are the few bytes that the checksum points to.
	wrong spans
	// oddKeys are the offsets of those oddities that are taken for damage.
	oddKeys  []int64
	oddities oddities
	// doubts are the keys of the runs that have a second reading of their own, by their offsets.
	doubts []doubt

	// These say what the file is seen to hold.
	compresses, hasExpiringFields bool
	smallestKey                   int64
	// isCluster says that a node of a Redis cluster wrote it, which has only database 0.
	isCluster bool
	// nesting is the size of the largest value that is seen to hold records.
	nesting int64

	// credit is the work that failed readings may still take.
	credit int64
	err    error
}

func findLosses(c content, seal seal, flips []rdb.Flip, options Options) (losses, error) {
	s := &salvager{content: c, seal: seal, options: options, scanner: c.scanner(), probe: c.scanner(), window: c.scanner()}
	s.smallestKey, s.claims = c.size, map[int]int64{}
	if s.zeros, s.err = c.zeroRuns(); s.err != nil {
		return losses{}, s.err
	}
	if len(flips) == 1 {
		s.wrong = spans{{flips[0].Offset, flips[0].Offset + flips[0].Width()}}
	}
	// 1. Find the runs: records in a row that lead from one damaged place to the next, or to the end.
	s.findRuns()
	// A key that looks like noise is a damaged place too, which only all the others can show.
	if s.oddKeys = s.oddities.suspects(s.damages); len(s.oddKeys) > 0 && seal != sealIntact {
		s.findRuns()
	}
	// 2. Take off each run the records that have a second reading: as noise, as the elements of a
	// collection, or as the inside of a value.
	s.proveRuns()
	// 3. Prove the database of what is left: by a select, by the counts of keys, or because only one number fits.
	s.kept = s.proveDatabases()
	// 4. Take out the single keys that unseen damage may have changed.
	s.kept = s.withoutDoubts(s.kept)
	// 5. Copy what passed all that. All else that parses as a key is set aside.
	s.skipAllBut(s.kept)
	s.setAsideTheRest(s.kept)
	// 6. Tell holes, which explain a failed checksum, from flipped bits, which do not.
	s.weighDamage()
	return s.losses, s.err
}

// skipAllBut makes holes of the bytes between the pieces.
func (s *salvager) skipAllBut(kept []piece) {
	if len(s.damages) == 0 {
		return
	}
	end := int64(0)
	if s.header != (rdb.Header{}) {
		end = rdb.HeaderSize
	}
	for _, p := range append(kept, piece{span: span{s.size, s.size}}) {
		if p.start > end {
			s.holes = append(s.holes, hole{span{end, p.start}, p.db})
		}
		end = p.end
	}
	if s.runs[len(s.runs)-1].damage != nil {
		s.holes = append(s.holes, hole{span: span{s.size, s.size}})
	}
}

// read returns the next record of a scanner. A failure to read the file is kept, and ends all work.
func (s *salvager) read(scanner *rdb.Scanner) (*rdb.Record, *rdb.Error) {
	record, err := scanner.Next()
	if err == nil {
		return record, nil
	}
	fault := rdb.AsError(err)
	if fault == nil {
		s.err, fault = err, &rdb.Error{Problem: rdb.Truncated}
	}
	return record, fault
}

// bytes returns a part of the file, valid until the next call.
func (s *salvager) bytes(part span) []byte {
	s.window.Restrict(part.start, s.size)
	return s.window.Peek(int(min(part.end, s.size) - part.start))
}

// keysIn counts the keys of records in a row.
func (s *salvager) keysIn(records span) (keys int64) {
	s.probe.Restrict(records.start, s.size)
	for at := records.start; at < records.end; {
		record, fault := s.read(s.probe)
		if fault != nil {
			break
		}
		if at = record.End; record.Kind == rdb.KindKey {
			keys++
		}
	}
	return keys
}
