package aof

import (
	"bytes"
	"cmp"
	"io"
)

// sector is the fewest bytes that a disk loses at once.
const sector = 512

// Copy is one copy of a log.
type Copy interface {
	io.ReaderAt
	Size() int64
}

// Merged is the account of a [Merge].
type Merged struct {
	// Agreed counts the records that both copies have alike, and Taken those that the second has supplied.
	Agreed, Taken int64
	// Conflicts are the offsets of the records that both copies have, each in its own way. The first copy's was written.
	Conflicts []int64
}

// Merge writes the records of two copies of one log from the offset start on, each from a copy that has it whole.
// Damage in both at one place stays. Where both have a command and differ, one that isValid wins over one that is not.
func Merge(w io.Writer, first, second Copy, start int64, isValid func(args [][]byte) bool) (Merged, error) {
	m := &merger{isValid: isValid, a: newVersion(first), b: newVersion(second), both: newVersion(overlay{first, second})}
	for offset := start; offset < m.both.size; {
		content := m.next(offset)
		if err := cmp.Or(m.a.err, m.b.err, m.both.err); err != nil {
			return m.Merged, err
		}
		if _, err := io.Copy(w, content); err != nil {
			return m.Merged, err
		}
		offset += content.Size()
	}
	return m.Merged, nil
}

// version is a copy with the record that it has at the current offset.
type version struct {
	probe
	found frame
	// raw is the record, if it is valid.
	raw []byte
	// resumesAt is the end of the last hole that was measured.
	resumesAt int64
}

func newVersion(file Copy) *version {
	return &version{probe: newProbe(file, file.Size())}
}

func (v *version) look(offset int64) {
	if v.found, v.raw = v.frame(offset), v.raw[:0]; v.found.sound {
		v.raw = v.appendBytes(v.raw, offset, v.found.stop)
	}
}

// appendBytes appends the bytes from offset up to end, or up to the end of the file.
func (p *probe) appendBytes(dst []byte, offset, end int64) []byte {
	for rest := p.from(offset); offset < end && len(rest) > 0; rest = p.from(offset) {
		rest = rest[:min(int64(len(rest)), end-offset)]
		dst, offset = append(dst, rest...), offset+int64(len(rest))
	}
	return dst
}

type merger struct {
	Merged
	a, b, both *version
	isValid    func(args [][]byte) bool
	record     bytes.Reader
}

// content is the bytes of one record or one hole.
type content interface {
	io.Reader
	Size() int64
}

func (m *merger) next(offset int64) content {
	m.a.look(offset)
	m.b.look(offset)
	chosen := m.choose(offset)
	if chosen == nil {
		return m.sharedHole(offset)
	}
	if !bytes.Equal(chosen.raw, m.a.raw) {
		m.Taken++
	}
	m.record.Reset(chosen.raw)
	return &m.record
}

// choose returns the version that has the record at offset, or nil if none has.
func (m *merger) choose(offset int64) *version {
	a, b := m.a, m.b
	switch {
	case a.found.sound && bytes.Equal(a.raw, b.raw):
		m.Agreed++
		return a
	case m.differOnlyByZeros(offset):
		return m.both
	case !a.found.sound && !b.found.sound:
		return nil
	}
	if isBetter := m.isBelievable(a); isBetter != m.isBelievable(b) || a.found.sound != b.found.sound {
		if isBetter || !b.found.sound {
			return a
		}
		return b
	}
	m.Conflicts = append(m.Conflicts, offset)
	return a
}

// isBelievable reports whether a version's record is valid, and ends where another begins in either copy.
func (m *merger) isBelievable(v *version) bool {
	if !v.found.sound {
		return false
	}
	args, _ := split(v.raw, nil)
	end := v.found.stop
	return (len(args) == 0 || m.isValid(args)) && (end == m.both.size || m.a.opensRecord(end) || m.b.opensRecord(end))
}

// differOnlyByZeros reports whether the copies have one record at offset, of which each has lost other bytes to zeros.
func (m *merger) differOnlyByZeros(offset int64) bool {
	if m.both.look(offset); !m.both.found.sound {
		return false
	}
	x, y := m.a.appendBytes(nil, offset, m.both.found.stop), m.b.appendBytes(nil, offset, m.both.found.stop)
	differences := 0
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] && x[i] != 0 && y[i] != 0 {
			return false
		} else if x[i] != y[i] {
			differences++
		}
	}
	if m.a.found.sound && m.b.found.sound {
		// A value may hold zeros of its own, so a few that differ show nothing. A sector of random bytes has some zeros too.
		return differences >= sector*9/10
	}
	// Where neither has the record whole, zeros that are left may be damage to both.
	return m.a.found.sound || m.b.found.sound || !bytes.Contains(m.both.raw, make([]byte, zeroRun))
}

// sharedHole returns the bytes from offset up to where either copy goes on.
func (m *merger) sharedHole(offset int64) content {
	end, source := m.both.size, m.a
	for _, v := range []*version{m.a, m.b} {
		if v.resumesAt <= offset && offset < v.size {
			v.resumesAt = v.hole(v.found).End
		}
		if v.resumesAt > offset {
			end = min(end, v.resumesAt)
		}
	}
	if end > source.size {
		source = m.b
	}
	return io.NewSectionReader(source.file, offset, end-offset)
}

// overlay is the first copy, with the second's byte wherever it has a zero or has ended.
type overlay struct{ first, second Copy }

func (o overlay) Size() int64 {
	return max(o.first.Size(), o.second.Size())
}

func (o overlay) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	buffer := make([]byte, len(p))
	for _, file := range []Copy{o.first, o.second} {
		part := buffer[:min(int64(len(p)), max(0, file.Size()-offset))]
		if err := readFull(file, part, offset); err != nil {
			return 0, err
		}
		for i, c := range part {
			p[i] = cmp.Or(p[i], c)
		}
	}
	return len(p), nil
}
