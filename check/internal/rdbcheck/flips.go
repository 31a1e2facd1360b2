package rdbcheck

import (
	"iter"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// A hole explains a failed checksum. A flipped bit does not: where there is one, there may be another, inside a
// value. This file tells the two apart, by looking for a bit that lets the reading go on.

const (
	// lostPerFlip is the most keys that a bit takes: its own, and the next few if they are too few for a run.
	lostPerFlip = 4
	// maxRetried is the size of the largest record or node in which every bit is tried.
	maxRetried = 16 << 10
	// maxReread is the most bytes that are read again for each bit of a record's head.
	maxReread = 256 << 10
	// headSize covers an expiry, a type, all but a very long name, and the length behind it.
	headSize = 128
	// inStep is a number of ordinary elements in a row that a reading which is out of step does not reach.
	inStep = 2 * elementMargin
)

// smallChange is damage that flipped bits account for.
type smallChange struct {
	// at is where a bit that accounts for it lies, and end how far it may have misled the reading.
	at, end int64
	// keys is how many of the lost keys it accounts for.
	keys int64
}

// weighDamage finds out whether the damage explains a failed checksum, and where flipped bits may lie if it does not.
func (s *salvager) weighDamage() {
	if s.isHoled = s.showsHole(); s.isHoled || s.seal != sealBroken {
		s.isExplained = s.isHoled
		return
	}
	var accountedUpTo, accountedKeys int64
	for i, d := range s.damages {
		if d.start < accountedUpTo {
			continue
		}
		change, isSmall := smallChange{}, false
		if !d.isOdd && (!d.isSuspicion || d.cause != reports.CauseZeroed) {
			change, isSmall = s.asSmallChange(i)
		}
		switch {
		case isSmall:
			s.likelyFlips = append(s.likelyFlips, change.at)
			accountedUpTo, accountedKeys = change.end, accountedKeys+max(0, change.keys)
		case d.isSuspicion:
			accountedKeys++ // It may be valid, and then its key only seems lost.
		default:
			// Beside a flipped bit, this may be another, or the same one's wake. Then only lost keys show a hole.
			s.isExplained = len(s.likelyFlips) == 0 || s.isUncounted || s.lost > accountedKeys
			return
		}
	}
	// A wrong bit can make a length leap over a hole, but it does not bring back the keys in there.
	s.isExplained = len(s.damages) > 0 && s.lost > accountedKeys
}

// showsHole reports whether some damage is plainly more than flipped bits, or is what the checksum points to.
func (s *salvager) showsHole() bool {
	var damaged int64
	for _, d := range s.damages {
		isHeadLost := d.start == 0 && d.end > headSize
		if !d.isSuspicion && (isHeadLost || s.isZeroedHole(d) || len(s.wrong) > 0) {
			return true
		}
		damaged += d.size()
	}
	// A count that the damage has no room for is itself wrong.
	return s.lost > lostPerFlip*int64(len(s.damages)) && s.lost*blankSize <= damaged
}

// isZeroedHole reports whether damage is zeros that are no part of a bitmap, into which a wrong length may lead.
// Those come in many short runs.
func (s *salvager) isZeroedHole(d *damage) bool {
	if d.cause != reports.CauseZeroed {
		return false
	}
	zeros := s.zeros.touching(span{d.at, d.at + 1})[0]
	return zeros.size() >= sectorSize || len(s.zeros.touching(span{zeros.start - headSize, zeros.end + headSize})) == 1
}

// asSmallChange tries to read the damage behind a run as flipped bits.
func (s *salvager) asSmallChange(index int) (smallChange, bool) {
	r, d := s.runs[index], s.runs[index].damage
	if d.start == 0 {
		return smallChange{end: d.end}, d.end <= rdb.HeaderSize
	}
	// The bit lies in the broken record, or in one of the last that still parsed.
	suspects := []step{d.broken}
	for _, last := range slices.Backward(r.tail) {
		if suspects = append(suspects, last); last.start <= r.proved.end {
			break
		}
	}
	meeting, keysBefore := s.meetingPoint(index)
	for i, suspect := range suspects {
		isBroken := i == 0
		isNoJunk := !isBroken || d.name != nil || d.isDelimited && suspect.valueType.HasNodes()
		if suspect.valueType.HasElements() {
			// What may be junk counts only if it ends where the records go on.
			change, isSmall := s.mendCollection(suspect, isBroken)
			if isSmall && (isNoJunk || d.end <= change.end && change.end <= meeting) {
				return change, true
			}
		}
		if change, isSmall := s.mendRecord(suspect, meeting); isSmall {
			change.keys -= s.keysIn(span{suspect.start, r.end}) + keysBefore
			return change, true
		}
		// Another bit may lie before the meeting point.
		if change, isSmall := s.mendRecord(suspect, d.end); isSmall {
			change.keys -= s.keysIn(span{suspect.start, r.end})
			return change, true
		}
	}
	return smallChange{}, false
}

// meetingPoint returns the first offset behind a run's damage at which a record surely begins, and counts the keys
// of the later runs before it. Short runs, and the first records of any, may be false.
func (s *salvager) meetingPoint(index int) (at, keys int64) {
	for _, r := range s.runs[index+1:] {
		if r.proved.size() == 0 && r.size() <= searchSize {
			keys += s.keysIn(r.span)
			continue
		}
		sure := min(r.proved.start, r.start+searchSize)
		at = s.firstStep(r, r.start, func(record step) bool { return record.start >= sure }).start
		return at, keys + s.keysIn(span{r.start, at})
	}
	return s.size, keys
}

// retry is a part of the file in memory, which is read again with one bit after another flipped.
type retry struct {
	*rdb.Scanner
	span
	data []byte
}

func (s *salvager) newRetry(part span) retry {
	part.end = min(part.end, s.size)
	data := s.peek(part.start, int(part.size()))
	return retry{rdb.NewBytesScanner(data, s.header), part, data}
}

// flips flips one bit after another up to an offset, and yields its offset with the scanner at the start.
func (r retry) flips(before int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for bit := range 8 * (min(before, r.end) - r.start) {
			r.data[bit/8] ^= 1 << (bit % 8)
			if r.Restrict(0, r.size()); !yield(r.start + bit/8) {
				return
			}
			r.data[bit/8] ^= 1 << (bit % 8)
		}
	}
}

// keysToEnd reads records, and counts their keys. It is false unless they lead exactly to the end.
func (r retry) keysToEnd() (keys int64, ok bool) {
	for r.Offset() < r.size() {
		record, err := r.Next()
		if err != nil {
			return 0, false
		}
		if record.Kind == rdb.KindKey {
			keys++
		}
	}
	return keys, true
}

// mendRecord looks for the bit in a record with which the most keys lead to the meeting point.
func (s *salvager) mendRecord(suspect step, meeting int64) (best smallChange, found bool) {
	if meeting-suspect.start > maxReread {
		return best, false
	}
	tried := suspect.start + min(headSize, suspect.size()+lookAhead)
	if suspect.isPacked && suspect.weight > 0 && suspect.size() <= maxRetried {
		tried = max(tried, suspect.end)
	}
	again := s.newRetry(span{suspect.start, meeting})
	for at := range again.flips(tried) {
		if keys, ok := again.keysToEnd(); ok && (!found || keys > best.keys) {
			best, found = smallChange{at, meeting, keys}, true
		}
		if found && at >= suspect.start+headSize {
			break // No bit beyond the head moves the record's end.
		}
	}
	return best, found
}

// mendCollection reads a collection, and looks for a bit wherever its elements fall out of step. It succeeds if
// it always finds one, and if that accounts for the damage: a bit was needed, or the collection is what is broken.
func (s *salvager) mendCollection(suspect step, isBroken bool) (change smallChange, found bool) {
	// lookBack is how many bare elements can parse between a wrong length and the first sign of it.
	const lookBack = 4
	s.scanner.Restrict(suspect.start, s.size)
	head, ok := s.scanner.NextHead()
	if !ok {
		return change, false
	}
	row := elementRow{valueType: suspect.valueType, left: head.Count, at: head.End}
	change.at, change.keys, found = suspect.start, 1, isBroken
	var recent []elementRow
	for row.left > 0 {
		recent = append(recent[max(0, len(recent)-lookBack):], row)
		if row.read(s.scanner, 1) {
			continue
		}
		if row.valueType.HasNodes() {
			recent = recent[len(recent)-1:] // A node that parses has the right length.
		}
		if at, isMended := s.mendElements(recent, &row); isMended {
			change.at, found = at, true
		} else if !row.passUnusual(s.scanner, s.size) {
			// Several bits may fit, and a wrong one leaves the count off by a few.
			change.end = row.at
			return change, change.at > suspect.start && row.left <= lookBack
		}
		recent = nil
		s.scanner.Restrict(row.at, s.size)
	}
	change.end = row.at
	return change, found
}

// mendElements looks for a bit with which the elements lead past the place where they are stuck, and moves that on.
// The bit lies in the head of a recent element, or anywhere in the last, which may be packed or compressed.
func (s *salvager) mendElements(recent []elementRow, stuck *elementRow) (at int64, found bool) {
	// mostHeld bounds the memory for a row of very large elements.
	const mostHeld = 16 << 20
	for _, from := range recent {
		s.probe.Restrict(from.at, s.size)
		e, _ := s.probe.NextElement(from.valueType)
		tried := min(e.End+lookAhead, from.at+headSize)
		if from.at == stuck.at && e.End <= from.at+maxRetried {
			tried = max(tried, e.End)
		}
		count := inStep + from.left - stuck.left
		if from.valueType.HasNodes() {
			count = 1
		}
		again := s.newRetry(span{from.at, from.at + min(mostHeld, maxRetried+2*count*from.largest)})
		for at := range again.flips(tried) {
			if row := from; row.read(again.Scanner, count) {
				row.at += again.start
				*stuck = row
				return at, true
			}
		}
	}
	return 0, false
}

// elementRow is how far the reading of a collection has come.
type elementRow struct {
	valueType rdb.Type
	// at is the offset of the next element in the last scanner that was read.
	at int64
	// left counts the elements to come, and largest is the size of the largest so far.
	left, largest int64
	// hasBinary says that some name so far is not text.
	hasBinary bool
}

// read reads up to count elements where a scanner stands. It stops short of one that fails or is unlike the rest.
func (r *elementRow) read(scanner *rdb.Scanner, count int64) bool {
	for r.at = scanner.Offset(); count > 0 && r.left > 0; count-- {
		e, ok := scanner.NextElement(r.valueType)
		isBinary := binaryWidth(e.Name) > 0
		isUnlike := isLeap(e.End-r.at, r.largest) || isBinary && !r.hasBinary && r.largest > 0
		if !ok || isUnlike && !r.valueType.HasNodes() {
			return false
		}
		r.hasBinary = r.hasBinary || isBinary
		r.at, r.left, r.largest = e.End, r.left-1, max(r.largest, e.End-r.at)
	}
	return true
}

// passUnusual moves past the next element if it is merely unusual, which shows in that those behind it are in step.
func (r *elementRow) passUnusual(scanner *rdb.Scanner, size int64) bool {
	scanner.Restrict(r.at, size)
	unusual, ok := scanner.NextElement(r.valueType)
	behind := *r
	behind.hasBinary = behind.hasBinary || binaryWidth(unusual.Name) > 0
	if behind.left--; !ok || !behind.read(scanner, inStep) {
		return false
	}
	behind.largest = max(behind.largest, unusual.End-r.at)
	*r = behind
	return true
}

// isLeap reports whether a bare element is too large to be like those before it. Wrong lengths make such ones.
func isLeap(size, largest int64) bool {
	return largest > 0 && size > 2*largest+elementMargin
}
