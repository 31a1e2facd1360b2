package rdbcheck

import (
	"bytes"
	"iter"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// The weight of a record says how seldom other bytes pass for it. Noise makes a record about once in a
// hundred times. It makes one with a name of text far more seldom, and never one that repeats its own sizes.
const (
	textWeight = 2
	// proof is the weight of records in a row that chance does not reach.
	proof = 6
	// leap is how far a length of two bytes reaches. Noise hardly makes a longer one that fits the file.
	leap = 16 << 10
)

// weigh returns the weight of a record, or of its head if it is not whole.
func weigh(record *rdb.Record, isWhole bool) int {
	isPacked := record.Type.IsPacked() || record.Type.HasNodes()
	switch {
	case record.Kind == rdb.KindKey && isWhole && record.Elements > 0 && (isPacked || record.Compressed && isText(record.Key)):
		return proof
	case record.Kind == rdb.KindFunction && isWhole:
		return proof
	case record.HasName && isText(record.Key):
		return textWeight
	case isWhole && (record.Kind != rdb.KindKey || len(record.Key) > 0):
		return 1
	}
	return 0
}

// beginsCollection reports whether the head of a broken record is followed by elements that noise does not
// make: a packed node, or a row of short ones. That vouches for a name that is short or binary.
func (s *salvager) beginsCollection(record *rdb.Record) bool {
	const short = 256
	s.probe.Restrict(record.Offset, s.size)
	head, ok := s.probe.NextHead()
	if !ok || len(record.Key) == 0 || len(record.Key) > short {
		return false
	}
	count := 0
	for e := range s.elementsFrom(span{head.End, s.size}, record.Type) {
		if count++; e.IsPacked || e.size() > short || count == elementMargin {
			return e.IsPacked || e.size() <= short
		}
	}
	return false
}

// proveRuns finds the part of each run that has no second reading.
func (s *salvager) proveRuns() {
	// Zeros and a cut show where they begin, unless noise lies before them.
	needed := textWeight
	if slices.ContainsFunc(s.runs, func(r *run) bool { return r.damage != nil && s.isNoise(r.damage) }) {
		needed = proof
	}
	for _, r := range s.runs {
		if r.isNested {
			s.nesting = max(s.nesting, r.size())
		}
	}
	s.markNestedRuns()
	// valueEnds has the ends that the records before damage claim for themselves.
	var valueEnds []int64
	for _, r := range s.runs {
		valueEnds = slices.DeleteFunc(valueEnds, func(end int64) bool { return end <= r.start })
		r.proved = span{s.provedStart(r, valueEnds), s.provedEnd(r, needed)}
		if r.proved.size() <= 0 {
			r.proved = span{r.end, r.end}
		}
		if d := r.damage; d != nil && d.broken.valueType.IsString() && (d.isDelimited || d.cause == reports.CauseTornTail && d.name != nil) {
			valueEnds = append(valueEnds, d.broken.end)
		}
	}
}

func (s *salvager) isNoise(d *damage) bool {
	return d.cause == reports.CauseOverwritten || d.cause == reports.CauseTornTail && d.end < s.size
}

// provedEnd returns the end of the last record that has enough weight behind it. Wrong bytes that begin
// inside a value parse, and show only in what is read next.
func (s *salvager) provedEnd(r *run, needed int) int64 {
	if r.damage == nil || s.seal == sealIntact {
		return r.end
	}
	end, weight := r.end, r.damage.broken.weight
	if t := r.damage.broken.valueType; isLongWord(r.damage.name) && (t.IsPacked() || t.HasNodes()) {
		weight = proof
	}
	for _, last := range slices.Backward(r.tail) {
		// A select with its size hint, and a listpack with its end marker, vouch for their own last bytes.
		isSealed := last.weight == proof && last.valueType.IsPacked() || last.kind == rdb.KindSizeHint && weight > 0
		if weight >= needed || isSealed {
			break
		}
		end, weight = last.start, weight+last.weight
	}
	return end
}

// isLongWord reports whether a name that is believed is also beyond chance. Noise makes a few letters, and any
// number, which is stored in five bytes or fewer.
func isLongWord(name []byte) bool {
	const shortest = 8
	return len(name) >= shortest && len(bytes.Trim(name, "-0123456789")) > 0
}

// provedStart returns the start of the first record of a run that lies beyond all its second readings.
func (s *salvager) provedStart(r *run, valueEnds []int64) int64 {
	switch {
	case r.isNested:
		return r.end
	case r.isAnchored:
		return r.start
	}
	asValue := s.endAsValue(r, valueEnds)
	asNoise := s.endAsNoise(r)
	asElements := s.endAsElements(r, asNoise)
	asFields := s.endAsExpiringFields(r, asNoise)
	// Only a stored RDB makes a select with its size hint, or an end marker in its place.
	start := min(max(asValue, asNoise.end, asElements, asFields), r.landmarkFrom(asValue))
	return s.firstStep(r, r.start, func(record step) bool { return record.start >= start }).start
}

// firstStep returns the first record of a run, from the one at an offset on, that is wanted. If none is, it
// returns an empty one at the run's end.
func (s *salvager) firstStep(r *run, from int64, isWanted func(step) bool) step {
	s.scanner.Restrict(from, s.size)
	for at := from; at < r.end && s.err == nil; {
		record, _ := s.read(s.scanner)
		if current := stepOf(record, true); isWanted(current) {
			return current
		}
		at = record.End
	}
	return step{span: span{r.end, r.end}}
}

// landmarkFrom returns the start of the first select with a size hint or end marker from an offset on, or the run's end.
func (r *run) landmarkFrom(offset int64) int64 {
	for _, c := range r.sections {
		if c.claimed != noClaim && c.start >= offset {
			return c.start
		}
	}
	if n := len(r.tail); n > 0 && r.tail[n-1].kind == rdb.KindEnd && r.tail[n-1].start >= offset {
		return r.tail[n-1].start
	}
	return r.end
}

// endAsValue returns how far a run may be the inside of a value: of one as large as those that are seen to hold
// records, or of one whose head is left and claims one of the ends.
func (s *salvager) endAsValue(r *run, valueEnds []int64) int64 {
	furthest := r.start + s.nesting
	for _, end := range valueEnds {
		if !s.runsAcross(r, end) {
			furthest = max(furthest, end)
		}
	}
	return furthest
}

// endAsNoise returns the last record of a run that may be noise: the one with which they weigh a proof.
func (s *salvager) endAsNoise(r *run) step {
	weight := 0
	return s.firstStep(r, r.start, func(record step) bool {
		weight += record.weight
		return weight >= proof
	})
}

// endAsExpiringFields returns how far a run may be a hash whose fields can expire, in a file that shows one.
// Its other fields have the very bytes of string keys without an expiry.
func (s *salvager) endAsExpiringFields(r *run, lastNoise step) int64 {
	if !s.hasExpiringFields || lastNoise.weight >= proof {
		return r.start
	}
	return s.firstStep(r, lastNoise.end, func(record step) bool { return !record.isBareString }).start
}

// runsAcross reports whether a record of a run begins before an offset and ends behind it, so that no value ends there.
func (s *salvager) runsAcross(r *run, offset int64) bool {
	s.probe.Restrict(r.start, s.size)
	for at := r.start; offset < r.end && at < offset && s.err == nil; {
		record, _ := s.read(s.probe)
		if at = record.End; at > offset {
			return true
		}
	}
	return false
}

// endAsElements returns how far a run, from its last record that may be noise, also reads as the elements of
// a collection. A reading must end where a record does. An element that takes in a whole record does not explain
// why that parses.
func (s *salvager) endAsElements(r *run, first step) int64 {
	// starts is how many offsets are tried for an element's. Few elements are longer.
	const starts = 128
	if first.weight >= proof || first.size() == 0 {
		return r.start
	}
	limit := r.end
	bounds := []int64{first.start, first.end}
	furthest := first.end
	s.scanner.Restrict(first.end, s.size)
	for start := max(first.start, first.end-starts); start <= first.end; start++ {
		for _, t := range rdb.FlatTypes {
			for element := range s.elementsFrom(span{start, limit}, t) {
				next, _ := slices.BinarySearch(bounds, element.start+1)
				for len(bounds) < next+2 && bounds[len(bounds)-1] < limit && s.err == nil {
					record, _ := s.read(s.scanner)
					bounds = append(bounds, record.End)
				}
				if next+1 < len(bounds) && bounds[next+1] <= element.end {
					break
				}
				if next < len(bounds) && bounds[next] == element.end {
					furthest = max(furthest, element.end)
				}
			}
		}
	}
	return furthest
}

// element is an [rdb.Element] with its place.
type element struct {
	span
	rdb.Element
}

// elementsFrom reads bytes as the elements of a collection, up to lost zeros or a second empty name.
func (s *salvager) elementsFrom(bytes span, t rdb.Type) iter.Seq[element] {
	return func(yield func(element) bool) {
		s.probe.Restrict(bytes.start, bytes.end)
		for at, empty := bytes.start, 0; at < bytes.end; {
			read, ok := s.probe.NextElement(t)
			if !t.HasNodes() && len(read.Name) == 0 {
				empty++
			}
			if !ok || empty > 1 {
				return
			}
			if _, hasZeros := s.zerosIn(span{at, read.End}); hasZeros || !yield(element{span{at, read.End}, read}) {
				return
			}
			at = read.End
		}
	}
}

// mayHaveExpiringFields reports whether the header, if it is left, allows the hash whose fields look like keys.
func (s *salvager) mayHaveExpiringFields() bool {
	return !s.header.Valkey && (s.header.Version == 0 || s.header.Version >= rdb.ExpiringHash.Since().Version)
}

// isExpiringField reports whether the damage between two runs is exactly a field with an expiry, behind one without.
func (s *salvager) isExpiringField(before *run, d *damage) bool {
	if before.isAnchored || len(before.tail) == 0 || !s.mayHaveExpiringFields() || !before.tail[len(before.tail)-1].isBareString {
		return false
	}
	s.probe.Restrict(d.start, d.end)
	field, ok := s.probe.NextElement(rdb.ExpiringHash)
	return ok && field.End == d.end && !d.broken.isBareString
}

// showsExpiringFields reports whether the bytes at an offset are fields of a hash, several with an expiry.
func (s *salvager) showsExpiringFields(at int64) bool {
	const fields, expiring, short = 40, 4, 256
	// A reading that starts inside a string key takes a few leaps before it falls into step.
	const leaps = 16
	if !s.mayHaveExpiringFields() {
		return false
	}
	read, times := 0, 0
	for field := range s.elementsFrom(span{at, min(s.size, at+fields*short)}, rdb.ExpiringHash) {
		if read >= leaps && !s.header.MayStart(s.bytes(field.span), maxName) {
			times++
		}
		if read++; read == fields || field.size() > short {
			break
		}
	}
	return read == fields && times >= expiring
}
