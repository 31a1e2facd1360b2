package rdbcheck

import (
	"bytes"
	"slices"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

const (
	// A search does not stop at a key with a longer name, which most letters would pass for the length of.
	maxName = 1024
	// searchSize is how many bytes a search looks at in one go. A reading without credit gets as far.
	searchSize = 4 << 10
	// lookAhead is the bytes that the quick test of an offset needs.
	lookAhead = 16
	// Each byte searched earns this much credit, and each element read in vain costs as much.
	creditPerByte = 16
	// tailLength is more records than it takes to reach the weight of a proof.
	tailLength = 4 * proof
	// blankSize is the size of the smallest key, which is zeros: a string with no name and no value.
	blankSize = 3
)

// run is records in a row.
type run struct {
	span
	// isAnchored says that a record is known to begin at its start.
	isAnchored bool
	// isNested says that it may be a part of another RDB, which is stored as a value.
	isNested bool
	// sections are its parts from one select to the next. The first has no select.
	sections []section
	// tail holds its last records.
	tail []step
	// damage is what ends it, or nil if the file does.
	damage *damage
	// proved is the part that has no second reading.
	proved span
}

// step is a record that has been read.
type step struct {
	span
	kind      rdb.Kind
	valueType rdb.Type
	weight    int
	// isBareString says that it is a string key without an expiry.
	isBareString bool
	// isPacked says that its value is one packed or compressed string, so that a change inside it shows.
	isPacked bool
}

func stepOf(record *rdb.Record, isWhole bool) step {
	return step{
		span: span{record.Offset, record.End}, kind: record.Kind, valueType: record.Type, weight: weigh(record, isWhole),
		isBareString: record.Kind == rdb.KindKey && record.Type.IsString() && !record.HasExpiry,
		isPacked:     record.Type.IsPacked() || record.Compressed && record.Type.IsString(),
	}
}

// findRuns reads the file as runs with damage between them.
func (s *salvager) findRuns() {
	s.runs, s.damages, s.strays, s.doubts, s.oddities, s.credit = nil, nil, nil, nil, oddities{}, 1<<20+4*s.size
	r := &run{span: span{rdb.HeaderSize, rdb.HeaderSize}, isAnchored: true}
	if s.header == (rdb.Header{}) {
		r = &run{damage: s.headerDamage()}
	} else {
		s.follow(r)
	}
	for s.runs = append(s.runs, r); r.damage != nil && s.err == nil; s.runs = append(s.runs, r) {
		d := r.damage
		s.damages = append(s.damages, d)
		d.end = d.broken.end
		if !d.isInside {
			d.end = s.search(d)
		}
		if d.end >= s.size {
			d.end = s.size
			return
		}
		s.hasExpiringFields = s.hasExpiringFields || s.isExpiringField(r, d)
		r = &run{span: span{d.end, d.end}, isAnchored: s.provesItsEnd(d)}
		d.isInside = d.isDelimited && d.end == d.broken.end && d.cause != reports.CauseZeroed || d.isInside
		s.follow(r)
	}
}

// provesItsEnd reports whether a record surely begins behind damage that lies inside the broken one. More damage
// can move the end of a bare collection anywhere, and that of any record to just behind the next key's expiry.
func (s *salvager) provesItsEnd(d *damage) bool {
	if !d.isInside || s.seal == sealIntact {
		return d.isInside
	}
	return !isBareCollection(d.broken.valueType) && !s.followsExpiry(d.end)
}

func (s *salvager) headerDamage() *damage {
	d := &damage{reason: "the header is lost", cause: reports.CauseOverwritten, db: noDatabase}
	if s.size < rdb.HeaderSize {
		d.reason, d.cause = "the file is too short to hold a header", reports.CauseTornTail
	}
	if runs := s.zeros.touching(span{0, rdb.HeaderSize}); len(runs) > 0 {
		d.setZeros(runs[0])
	}
	return d
}

func (d *damage) setZeros(run span) {
	d.reason, d.cause, d.at = display.Count(run.size(), "zero byte"), reports.CauseZeroed, run.start
}

// follow reads a run from its start to the damage that ends it.
func (s *salvager) follow(r *run) {
	r.sections = []section{{piece: piece{span: r.span, db: noDatabase}, claimed: noClaim}}
	s.oddities.settle()
	s.scanner.Restrict(r.start, s.size)
	for {
		record, fault := s.read(s.scanner)
		current := stepOf(record, fault == nil)
		s.hasExpiringFields = s.hasExpiringFields || record.Type.MimicsKeys() && current.weight >= textWeight
		if r.damage = s.judge(record, fault, current); r.damage != nil {
			r.isNested = r.isNested || record.Kind == rdb.KindEnd && record.End < s.size && !r.isAnchored
			return
		}
		last := &r.sections[len(r.sections)-1]
		switch record.Kind {
		case rdb.KindKey:
			last.keys++
			s.oddities.add(record)
			s.noteDoubt(record)
			last.add(shapeOf(record))
			s.smallestKey = min(s.smallestKey, current.size())
			s.compresses = s.compresses || record.Compressed
		case rdb.KindSelect:
			s.oddities.settle()
			s.oddities.recent = 0 // Another database may have other names.
			r.sections = append(r.sections, section{piece: piece{span: current.span, db: record.DB}, claimed: noClaim})
		case rdb.KindSizeHint:
			if n := len(r.tail); n > 0 && r.tail[n-1].kind == rdb.KindSelect && record.Elements >= 0 {
				last.claimed, r.tail[n-1].weight = record.Elements, proof
			}
		case rdb.KindSlot:
			isFirst := r.start == rdb.HeaderSize && last.db == 0 && last.claimed != noClaim && last.keys == 0
			s.isCluster = s.isCluster || isFirst && !s.header.Valkey
		case rdb.KindAux:
			const endOfFirstFields = 128
			r.isNested = r.isNested || string(record.Key) == "redis-bits" && record.Offset > endOfFirstFields && !r.isAnchored
		}
		if len(r.tail) == 2*tailLength {
			r.tail = slices.Delete(r.tail, 0, tailLength)
		}
		r.tail = append(r.tail, current)
		r.end, r.sections[len(r.sections)-1].end = record.End, record.End
		if record.Kind == rdb.KindEnd {
			return
		}
	}
}

// suspicionOf says why a record that parses may not be what the server wrote. It is empty if nothing does.
// isOdd says that it is for how the record looks, and not for what it may hide.
func (s *salvager) suspicionOf(record *rdb.Record, read step) (reason string, isOdd bool) {
	_, isOddKey := slices.BinarySearch(s.oddKeys, read.start)
	switch {
	case s.seal == sealIntact:
		return "", false
	case isOddKey:
		return "a name is unlike all around it, and may be noise", true
	case s.mayHaveLostType(read):
		return "zeros may have made a string of a collection", true
	case s.noteInside(record) == swallowedRecords:
		return "a wrong length may take in the records that follow", false
	}
	return "", false
}

// judge returns the damage that a record shows, if any.
func (s *salvager) judge(record *rdb.Record, fault *rdb.Error, read step) *damage {
	zeros, hasZeros := s.zerosIn(read.span)
	wrong := s.wrong.touching(read.span)
	reason := misfit(record, fault, s.size)
	var isSuspicion, isOdd bool
	if isSound := reason == "" && !hasZeros && (len(wrong) == 0 || record.Kind == rdb.KindEnd); isSound {
		if reason, isOdd = s.suspicionOf(record, read); reason == "" {
			return nil
		}
		isSuspicion = true
	}
	d := &damage{reason: reason, cause: reports.CauseOverwritten, at: read.start, broken: read, db: noDatabase, isSuspicion: isSuspicion, isOdd: isOdd}
	d.start, d.isWhole = read.start, fault == nil
	d.isDelimited = record.Kind == rdb.KindKey && (fault == nil || fault.Problem == rdb.Invalid)
	if record.Kind == rdb.KindKey && record.HasName && read.weight < textWeight && s.beginsCollection(record) {
		d.broken.weight = textWeight
	}
	if record.Kind == rdb.KindKey && record.HasName && (d.broken.weight >= textWeight || s.seal == sealIntact) {
		d.name = bytes.Clone(record.Key)
	}
	switch {
	case hasZeros:
		d.setZeros(zeros)
		// Zeros read as elements, so they move the end of a collection that is not packed.
		keepsItsEnd := d.isWhole || d.isDelimited && (!record.Type.HasElements() || record.Type.HasNodes())
		if d.isInside = keepsItsEnd && d.name != nil && zeros.end < read.end; d.isInside {
			d.isSuspicion = d.isWhole && !s.isLostSectors(zeros, read.span)
		}
	case isSuspicion:
	case reason == "":
		d.reason, d.at = "the checksum points to "+display.Count(wrong[0].size(), "wrong byte"), wrong[0].start
	case s.seal == sealIntact && fault != nil && fault.Problem == rdb.Invalid:
		d.cause, d.isInside = "", true
	case fault != nil && fault.Problem == rdb.Truncated && s.seal == sealLost:
		d.reason, d.cause = "the file ends before its end marker and checksum", reports.CauseTornTail
		d.broken.end = s.size
	case fault != nil && fault.Problem == rdb.Truncated:
		d.reason = "a length reaches past the end of the file"
	}
	return d
}

// noteInside is lookInside, which also learns how large the values are that hold records.
func (s *salvager) noteInside(record *rdb.Record) inside {
	size := record.End - record.Offset
	found := s.lookInside(record)
	if found == storedRecords {
		s.nesting = max(s.nesting, size)
	}
	return found
}

// misfit says why what was read cannot be a record of a file of that size. It is empty if it can.
func misfit(record *rdb.Record, fault *rdb.Error, size int64) string {
	switch {
	case fault != nil:
		return fault.Reason
	case record.Kind == rdb.KindEnd && record.End != size:
		return "an end marker stands before the end"
	case record.Kind == rdb.KindEmptyKey:
		return "a collection has no elements"
	case record.Kind == rdb.KindKey && len(record.Key) == 0 && record.End-record.Offset == blankSize:
		return zerosForRecords
	}
	return ""
}

// search returns the start of the first run after damage, or the size of the file.
func (s *salvager) search(d *damage) int64 {
	at := d.start + 1
	marker := s.size - 1
	if s.header.HasChecksum() {
		marker -= rdb.ChecksumSize
	}
	for at < s.size && s.err == nil {
		if end := s.skipElements(at, d.broken.valueType); end > at {
			d.elements, at = d.elements+end-at, end
		}
		start := at
		data := bytes.Clone(s.bytes(span{start, start + searchSize + lookAhead}))
		for s.credit += creditPerByte * searchSize; at < start+min(searchSize, int64(len(data))); at++ {
			if at == marker && data[at-start] == rdb.EndMarker && s.seal != sealLost {
				return at
			}
			if end := s.skipNodes(at, data[at-start], d.broken.valueType); end > at {
				d.elements, at = d.elements+end-at, end
				break
			}
			if !s.header.MayStart(data[at-start:], maxName) {
				continue
			}
			if end, isProof := s.rowFrom(at); isProof && !s.areCrossedByNodes(span{at, end}, d.broken.valueType) {
				return at
			}
		}
		if len(data) == 0 {
			break
		}
	}
	return s.size
}

// startsRun reports whether the records from an offset on weigh a proof, or end the file. Fewer become strays.
func (s *salvager) startsRun(at int64) bool {
	_, isProof := s.rowFrom(at)
	return isProof
}

// rowFrom is startsRun, and also returns where those records end.
func (s *salvager) rowFrom(at int64) (end int64, isProof bool) {
	s.probe.Restrict(at, min(s.size, at+max(searchSize, s.credit)))
	var row []span
	weight := 0
	for weight < proof && len(row) < tailLength {
		record, fault := s.read(s.probe)
		read := stepOf(record, fault == nil)
		if _, hasZeros := s.zerosIn(read.span); hasZeros || misfit(record, fault, s.size) != "" {
			s.credit -= creditPerByte * record.Elements
			if fault == nil && record.Kind == rdb.KindKey && read.weight >= textWeight {
				s.strays = append(s.strays, read.span)
			}
			break
		}
		if end = read.end; record.Kind == rdb.KindEnd {
			return end, true
		}
		limit := min(s.size, at+max(searchSize, s.credit))
		if s.noteInside(record) == swallowedRecords {
			break
		}
		s.probe.Restrict(read.end, max(limit, read.end))
		row, weight = append(row, read.span), weight+read.weight
	}
	if weight < proof && weight > 1 {
		s.strays = append(s.strays, row...)
	}
	return end, weight >= proof
}

// areCrossedByNodes reports whether a node of a list or stream begins inside some records, and nodes lead from
// there past their end. Those records are then the bytes of a torn node that happen to parse.
func (s *salvager) areCrossedByNodes(records span, broken rdb.Type) bool {
	for i, first := range bytes.Clone(s.bytes(span{records.start, min(records.end, records.start+leap)})) {
		if s.skipNodes(records.start+int64(i), first, broken) > records.end {
			return true
		}
	}
	return false
}

// skipElements returns how far a search can skip from an offset, because the bytes there are the elements of
// a large collection. It stays short of their end, where the next record may read as a few more.
func (s *salvager) skipElements(at int64, broken rdb.Type) int64 {
	const (
		starts = 48
		// Longer elements could be leaps over records.
		short = 256
		spare = 64
	)
	if broken.HasNodes() {
		return at
	}
	for start := at; start < min(at+starts, s.size); start++ {
		s.hasExpiringFields = s.hasExpiringFields || s.showsExpiringFields(start)
		for _, t := range rdb.FlatTypes {
			var ends [spare]int64
			count := 0
			for element := range s.elementsFrom(span{start, s.size}, t) {
				if element.size() > short {
					break
				}
				ends[count%spare] = element.end
				count++
			}
			if count <= 2*spare {
				continue
			}
			// Records that are all of one size can read as elements too.
			for offset := at; offset < min(s.size, start+4*short); offset++ {
				if s.header.MayStart(s.bytes(span{offset, offset + lookAhead}), maxName) && s.startsRun(offset) {
					return at
				}
			}
			return ends[count%spare]
		}
	}
	return at
}

// skipNodes is skipElements for a list or stream: it passes over the nodes that begin right at the offset, where
// the byte first is. Damage can take a key's head, so they need not be of the broken type.
func (s *salvager) skipNodes(at int64, first byte, broken rdb.Type) int64 {
	for _, t := range [...]rdb.Type{broken, rdb.NodeStream, rdb.NodeList} {
		if !t.MayStartNode(first) {
			continue
		}
		for node := range s.elementsFrom(span{at, s.size}, t) {
			if !node.IsPacked {
				break
			}
			at = node.end
		}
		break
	}
	return at
}
