package rdbcheck

import (
	"bytes"

	"github.com/respgauge/respgauge/internal/rdb"
)

// inside is what the bytes within a record read as.
type inside int

const (
	noRecords inside = iota
	// storedRecords are the value itself: it is records from its first byte, or ends as an RDB does.
	storedRecords
	// swallowedRecords may be the record's neighbours. A damaged length that happens to end where a record
	// does leaves no other sign.
	swallowedRecords
)

// lookInside reads the bytes of a record as other records, from each offset where a wrong length could hide some.
func (s *salvager) lookInside(record *rdb.Record) inside {
	// The record may be the probe's own, which the readings below overwrite.
	record = new(*record)
	hasTextName := isText(record.Key)
	searched := unvouched(record)
	data := s.bytes(searched)
	for i := range data {
		at := searched.start + int64(i)
		// Fields that can expire read as keys anyway, so only a select among them is news.
		isField := record.Type.MimicsKeys() && at > latestValueStart(record) && !beginsDatabase(data[i:])
		if isField || !s.header.MayStart(data[i:], min(maxName, int(record.End-at))) {
			continue
		}
		row := s.recordsFrom(at, record.End)
		if !row.isBeyondChance(record) {
			continue
		}
		endsAsRDB := row.end < record.End && bytes.HasPrefix(s.bytes(span{row.end, row.end + 1}), []byte{rdb.EndMarker})
		beginsValue := record.Kind == rdb.KindKey && record.Type.IsString() && hasTextName && at <= latestValueStart(record)
		if endsAsRDB || beginsValue {
			return storedRecords
		}
		return swallowedRecords
	}
	return noRecords
}

// beginsDatabase reports whether bytes begin with the select of one of the first 64 databases, and a size hint.
func beginsDatabase(data []byte) bool {
	return len(data) > 2 && data[0] == selectOpcode && data[2] == sizeHintOpcode
}

var selectOpcode, sizeHintOpcode = rdb.AppendSelect(nil, 0)[0], rdb.AppendSizeHint(nil, 0, 0)[0]

// unvouched returns the bytes of a record that a wrong length may have taken in.
func unvouched(record *rdb.Record) span {
	// smallest is fewer bytes than records beyond chance take.
	const smallest = 16
	bytes := span{max(record.Offset+1, record.End-2*leap), record.End}
	// Packed and compressed values repeat their sizes.
	t := record.Type
	if t.IsPacked() || t.HasNodes() || record.Compressed && t.IsString() {
		if len(record.Key) < smallest {
			return span{}
		}
		bytes = span{record.Offset + 1, min(record.End, latestValueStart(record))}
	}
	if bytes.size() < smallest {
		return span{}
	}
	return bytes
}

// latestValueStart returns an offset that the value of a key begins at, or a few bytes before.
func latestValueStart(record *rdb.Record) int64 {
	// lengthsSize is the most that a type and the lengths of a name and a value take.
	const lengthsSize = 8
	start := record.Offset + lengthsSize + int64(len(record.Key))
	if record.HasExpiry {
		start += expirySize
	}
	return start
}

// recordRow is records that were read one behind the other.
type recordRow struct {
	span
	weight, count int
}

// isBeyondChance reports whether a row that begins inside a record is more than its bytes make by accident.
// A row that leads to the record's end needs less weight.
func (r recordRow) isBeyondChance(host *rdb.Record) bool {
	switch {
	case r.count == 1:
		// Any key reads as one without its expiry, and a hash with empty values ends as a string key does.
		return host.Type.IsString() && r.start > latestValueStart(host) && r.end == host.End && r.weight >= textWeight
	case r.end >= host.End:
		return r.weight >= 2*textWeight
	}
	return r.weight >= 2*proof
}

// recordsFrom reads the records that begin from one offset up to another. It spends credit on them.
func (s *salvager) recordsFrom(at, before int64) recordRow {
	s.probe.Restrict(at, min(s.size, before+searchSize, at+max(searchSize, s.credit)))
	row := recordRow{span: span{at, at}}
	for ; row.end < before; row.count++ {
		record, fault := s.read(s.probe)
		s.credit -= record.Elements
		if misfit(record, fault, -1) != "" || record.Kind == rdb.KindKey && len(record.Key) == 0 {
			break
		}
		row.weight, row.end = row.weight+weigh(record, true), record.End
	}
	return row
}
