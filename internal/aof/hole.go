package aof

import (
	"fmt"
	"slices"
)

// Cause is the likely origin of a hole.
type Cause int

// The causes that the bytes give away.
const (
	Overwritten Cause = iota
	CutShort
	Zeroed
	FlippedByte
	LineEnds
	// Blank is white space between records, or a byte order mark, as an editor leaves them.
	Blank
)

const (
	blanks        = "\r\n \t"
	byteOrderMark = "\xef\xbb\xbf"
	// zeroRun is the number of zero bytes in a row that no single accident explains.
	zeroRun = 8
	// maxRubble is the most bytes of no known origin that count as a torn tail.
	maxRubble = 64 << 10
)

// Span is the bytes from Start up to End.
type Span struct{ Start, End int64 }

// Hole is a damaged stretch of a log.
type Hole struct {
	// Offset is the start of the first damaged record. End is where valid commands resume, or the end of the log.
	Offset, End int64
	// Fault is the offset of the first byte that does not fit, or the end of the log.
	Fault int64
	Cause Cause
	// Zeros is the length of the run of zero bytes, if the cause is Zeroed.
	Zeros int64
	// Torn says that the hole is a tail with no valid command beyond it, so that cutting it off is the one right answer.
	Torn bool
	// Mended is not nil if one damaged byte explains the hole. It holds the words of the one record that was lost.
	Mended [][]byte
	// Withheld counts commands inside the hole that parse, but look like the content of a value.
	Withheld int64
	// Disputed are the runs among those that may as well be the log's.
	Disputed []Span
	// Contested says that the commands after the hole lie within the length that its record claims.
	// They are the log if that length is damaged, and a value if the log is torn.
	Contested bool
}

func (h *Hole) Error() string {
	return fmt.Sprintf("%d damaged bytes at offset %d", h.End-h.Offset, h.Offset)
}

// HidesCommands reports whether the hole is more than white space or an annotation.
func (h *Hole) HidesCommands() bool {
	return h.Cause != Blank && (h.Mended == nil || len(h.Mended) > 0)
}

// hole finds the extent and the cause of the damage that f ran into.
func (p *probe) hole(f frame) *Hole {
	h := &Hole{Offset: f.start, Fault: min(f.stop, p.size)}
	if !f.sound && p.isPadding(f.start) && !p.opensRecord(f.start) {
		h.End = p.skip(f.start, blanks)
		h.Cause = Blank
		h.Torn = h.End == p.size
		return h
	}

	if f.start == 0 && p.has(0, byteOrderMark) && p.isPadding(int64(len(byteOrderMark))) {
		h.End = p.skip(int64(len(byteOrderMark)), blanks)
		h.Cause = Blank
		return h
	}

	mends := p.mends(f)
	isDisputed := p.resume(h, f, mends)
	zeros := p.zerosAround(f)
	mended := slices.IndexFunc(mends, func(m mend) bool { return m.end == h.End })
	switch {
	case f.stop >= p.size && h.End == p.size:
		h.Cause = CutShort
	case zeros.end-zeros.start >= zeroRun || zeros.end == p.size && zeros.start < zeros.end:
		h.Cause = Zeroed
		h.Zeros = p.skip(zeros.end, "\x00") - zeros.start
	case mended >= 0:
		h.Cause = FlippedByte
		h.Fault = mends[mended].patch.offset
		h.Mended = p.mendedArgs(f, mends[mended])
	case p.hasConvertedLineEnds(f):
		h.Cause = LineEnds
	}
	isExplained := h.Cause == CutShort || h.Cause == FlippedByte || h.Cause == Zeroed && zeros.start+h.Zeros == p.size
	isRubble := h.Cause != LineEnds && h.Offset > 0 && h.End-h.Offset-h.Zeros <= maxRubble
	h.Torn = h.End == p.size && !isDisputed && (isExplained || isRubble)
	if h.Torn {
		h.Disputed = nil
	}
	return h
}

// zerosAround returns the zero bytes around the place where f failed, looking only a little ahead.
func (p *probe) zerosAround(f frame) span {
	zeros := span{f.stop, f.stop}
	for zeros.end-f.stop < zeroRun && p.at(zeros.end) == 0 {
		zeros.end++
	}
	for zeros.end > f.stop && zeros.start > f.start && p.at(zeros.start-1) == 0 {
		zeros.start--
	}
	return zeros
}

// hasConvertedLineEnds reports whether the record's first line ends in LF or CR CR LF.
func (p *probe) hasConvertedLineEnds(f frame) bool {
	isFirstLine := !f.isCommand() && f.numbers[2] == span{} && f.stop > f.start+1
	return isFirstLine && (p.at(f.stop) == '\n' && p.at(f.stop-1) != '\r' || p.has(f.stop-1, "\r\r\n"))
}
