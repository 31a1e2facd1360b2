package rdbcheck

import "github.com/respgauge/respgauge/internal/rdb"

// A small hole can change one key and leave the records around it in step. Such a key is set aside alone.

const (
	// expirySize is that of the opcode and the time before a key's type.
	expirySize = 9
	// latestExpiry is in the year 10889. Noise makes an earlier one once in 65,536 times.
	latestExpiry = 1 << 48
	// longestID is the size of a UUID. A binary name that has taken in another is longer.
	longestID = 16
)

// doubt is a key that has a second reading.
type doubt struct {
	span
	// isCommon says that sound keys often read so, and that it counts only in a file that shows noise.
	isCommon bool
	// collection is its name if only its last elements are in doubt. [Options.Salvage] then keeps it.
	collection []byte
}

// isBareCollection reports whether a value of the type is a row of elements, with no size that says where it ends.
func isBareCollection(t rdb.Type) bool {
	return !t.IsString() && !t.IsPacked() && !t.HasNodes()
}

// noteDoubt remembers a key that has an expiry beyond any calendar, or that ends as another key would. Noise that
// leaps over elements, or lengthens a name, makes a key take in the next.
func (s *salvager) noteDoubt(key *rdb.Record) {
	whole := span{key.Offset, key.End}
	typeAt := key.Offset
	if key.HasExpiry {
		typeAt += expirySize
	}
	switch {
	case s.seal == sealIntact:
	case key.HasExpiry && uint64(key.ExpireAt) > latestExpiry || uint64(key.EarliestExpiry) > latestExpiry:
		s.doubts = append(s.doubts, doubt{span: whole})
	case len(key.Key) > longestID && !isText(key.Key) && s.beginsKey(span{typeAt + 1, typeAt + int64(len(key.Key))}, key.End):
		s.doubts = append(s.doubts, doubt{span: whole})
	case isBareCollection(key.Type) && s.beginsKey(span{max(latestValueStart(key), key.End-searchSize), key.End}, key.End):
		s.doubts = append(s.doubts, doubt{span: whole, isCommon: !key.Type.MimicsKeys(), collection: append([]byte{}, key.Key...)})
	}
}

// beginsKey reports whether a key with a name begins somewhere in a span, and has that end.
func (s *salvager) beginsKey(in span, end int64) bool {
	if in.size() <= 0 {
		return false
	}
	data := s.bytes(span{in.start, min(end, in.end+lookAhead)})
	for i := range min(len(data), int(in.size())) {
		if !s.header.MayStart(data[i:], maxName) {
			continue
		}
		s.probe.Restrict(in.start+int64(i), end)
		if record, fault := s.read(s.probe); fault == nil && record.Kind == rdb.KindKey && len(record.Key) > 0 && record.End == end {
			return true
		}
	}
	return false
}

// followsExpiry reports whether the key at an offset also reads as one with an expiry that stands before it.
func (s *salvager) followsExpiry(at int64) bool {
	s.probe.Restrict(max(0, at-expirySize), min(s.size, at+searchSize))
	record, _ := s.read(s.probe)
	return record.HasExpiry && uint64(record.ExpireAt) <= latestExpiry
}

// withoutDoubts cuts the keys in doubt out of the pieces, and sets them aside.
func (s *salvager) withoutDoubts(pieces []piece) (kept []piece) {
	if len(s.damages) == 0 {
		return pieces // The damage is not located, so all keys are in doubt.
	}
	doubts, isNoisy := s.doubts, showsNoise(s.damages)
	for _, p := range pieces {
		for ; len(doubts) > 0 && doubts[0].start < p.end; doubts = doubts[1:] {
			d := doubts[0]
			isKept := d.isCommon && !isNoisy || d.collection != nil && s.options.Salvage
			if d.start < p.start || isKept {
				continue
			}
			if d.collection != nil {
				s.doubtedCollections = append(s.doubtedCollections, d.collection)
			}
			s.aside = append(s.aside, piece{span: d.span, db: p.db, standing: edgeRecords})
			if d.start > p.start {
				kept = append(kept, piece{span: span{p.start, d.start}, db: p.db})
			}
			p.start = d.end
		}
		if p.size() > 0 {
			kept = append(kept, p)
		}
	}
	return kept
}
