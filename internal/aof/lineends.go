package aof

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"github.com/respgauge/respgauge/internal/resp"
)

// RestoreLineEnds copies the log between start and end to w, turning LF back into CRLF in each
// record whose lengths prove how. A value lost either none of its line ends or all of them; if
// neither fits, or both do, its record is copied as it is. A log that gained a CR before each LF
// loses it again. It reports whether anything was changed.
func RestoreLineEnds(w io.Writer, file io.ReaderAt, start, end int64) (isChanged bool, err error) {
	p := newProbe(file, end)
	out := bufio.NewWriter(w) // It keeps the first error for Flush.
	if lf := p.find(start, "\n"); lf >= start+2 && p.has(lf-2, "\r\r\n") {
		p.dropReturns(out, start)
		return true, cmp.Or(p.err, out.Flush())
	}
	for offset := start; offset < end && p.err == nil; {
		next := p.frame(offset)
		if next.sound {
			p.copy(out, span{offset, next.stop}, false)
			offset = next.stop
			continue
		}
		stop, ok := p.restoreRecord(out, offset)
		if ok {
			isChanged = true
		} else {
			stop = min(max(stop, p.find(offset, "\n")+1), end)
			p.copy(out, span{offset, stop}, false)
		}
		offset = stop
	}
	return isChanged, cmp.Or(p.err, out.Flush())
}

// dropReturns copies the rest of the file without the CR before each LF.
func (p *probe) dropReturns(out *bufio.Writer, offset int64) {
	for offset < p.size && p.err == nil {
		lf := p.find(offset, "\n")
		end := lf
		if lf < p.size && lf > offset && p.at(lf-1) == '\r' {
			end--
		}
		p.copy(out, span{offset, end}, false)
		offset = min(lf+1, p.size)
		p.copy(out, span{lf, offset}, false)
	}
}

// bareWord is a word of a converted record.
type bareWord struct {
	span
	length int64
}

// restoreRecord writes the converted record at offset as it was, and returns its end. If that
// cannot be done, it returns how far the record certainly reaches.
func (p *probe) restoreRecord(out *bufio.Writer, offset int64) (int64, bool) {
	if p.has(offset, timestampPrefix) {
		end := p.skip(offset+int64(len(timestampPrefix)), digits)
		if p.at(end) != '\n' {
			return end, false
		}
		p.copy(out, span{offset, end + 1}, true)
		return end + 1, true
	}
	count, offset := p.bareHeader(offset, '*')
	var words []bareWord
	for left := count; left > 0; left-- {
		length, start := p.bareHeader(offset, '$')
		if length < 0 {
			return offset, false
		}
		end, ok := p.bareValue(start, length, left == 1)
		if !ok {
			return end, false
		}
		words = append(words, bareWord{span{start, end}, length})
		offset = end + 1
	}
	if count <= 0 {
		return offset, false
	}
	_, _ = out.Write(resp.AppendHeader(out.AvailableBuffer(), resp.Array, count))
	for _, word := range words {
		_, _ = out.Write(resp.AppendHeader(out.AvailableBuffer(), resp.Bulk, word.length))
		p.copy(out, word.span, word.end-word.start < word.length)
		_, _ = out.Write(crlf)
	}
	return offset, true
}

// bareHeader reads a marker, a number and LF. It returns the number, or -1, and the offset after them.
func (p *probe) bareHeader(offset int64, marker byte) (number, next int64) {
	if p.at(offset) != int(marker) {
		return -1, offset
	}
	for next = offset + 1; isDigit(p.at(next)) && next-offset <= maxDigits; next++ {
		number = number*10 + int64(p.at(next)-'0')
	}
	if next == offset+1 || p.at(next) != '\n' {
		return -1, offset
	}
	return number, next + 1
}

// bareValue returns the end of the value at start that had the given length before the conversion.
// If that is not proven, it returns the earliest place where the value can end.
func (p *probe) bareValue(start, length int64, isLast bool) (int64, bool) {
	if length > 2*(p.size-start) {
		return start, false
	}
	fits := func(end int64) bool {
		if p.at(end) != '\n' {
			return false
		}
		if isLast {
			return end+1 == p.size || p.opensRecord(end+1)
		}
		return p.at(end+1) == '$'
	}
	shortest, left := start, length
	for ; left > 0 && shortest < p.size; shortest++ {
		left--
		if p.at(shortest) == '\n' {
			left--
		}
	}
	longest := start + length
	switch lostAll := left == 0 && fits(shortest); {
	case shortest == longest, !lostAll && fits(longest):
		return longest, fits(longest)
	case lostAll && !fits(longest):
		return shortest, true
	}
	return shortest, false
}

func (p *probe) copy(out *bufio.Writer, s span, expand bool) {
	for s.start < s.end && p.err == nil {
		chunk := p.from(s.start)
		chunk = chunk[:min(int64(len(chunk)), s.end-s.start)]
		s.start += int64(len(chunk))
		if expand {
			chunk = bytes.ReplaceAll(chunk, []byte("\n"), crlf)
		}
		_, _ = out.Write(chunk)
	}
}
