package aof

import (
	"bytes"
	"errors"
	"io"
)

const (
	probeBytes    = 4096
	maxDigits     = 18
	maxAnnotation = 1024
	endOfFile     = -1
)

var crlf = []byte("\r\n")

// probe follows the framing of records anywhere in a file, hopping over their values.
// After a failed read it sees the end of the file everywhere, and err says why.
type probe struct {
	file   io.ReaderAt
	size   int64
	window []byte
	base   int64
	err    error
	// patch is a byte to see in place of the file's, while a repair is being tried.
	patch patch
	// credit is the number of headers left for trying repairs. It keeps any file's cost linear.
	credit int64
}

type patch struct {
	offset int64
	value  byte
}

var noPatch = patch{offset: -1}

func newProbe(file io.ReaderAt, size int64) probe {
	return probe{file: file, size: size, window: make([]byte, 0, probeBytes), patch: noPatch, credit: size + 1<<18}
}

func readFull(file io.ReaderAt, into []byte, offset int64) error {
	n, err := file.ReadAt(into, offset)
	if n == len(into) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file shrank while it was being read")
	}
	return err
}

// from returns some of the bytes from offset on: none only at the end of the file.
func (p *probe) from(offset int64) []byte {
	if offset >= p.size || p.err != nil {
		return nil
	}
	if offset < p.base || offset >= p.base+int64(len(p.window)) {
		p.base = offset - offset%probeBytes
		p.window = p.window[:min(probeBytes, p.size-p.base)]
		if p.err = readFull(p.file, p.window, p.base); p.err != nil {
			return nil
		}
	}
	return p.window[offset-p.base:]
}

// at returns the byte at offset, or endOfFile.
func (p *probe) at(offset int64) int {
	if offset == p.patch.offset {
		return int(p.patch.value)
	}
	rest := p.from(offset)
	if len(rest) == 0 {
		return endOfFile
	}
	return int(rest[0])
}

func (p *probe) has(offset int64, text string) bool {
	for i := range len(text) {
		if p.at(offset+int64(i)) != int(text[i]) {
			return false
		}
	}
	return true
}

// find returns the offset of the next byte that is in set, or the size of the file.
func (p *probe) find(offset int64, set string) int64 {
	for rest := p.from(offset); len(rest) > 0; rest = p.from(offset) {
		if i := bytes.IndexAny(rest, set); i >= 0 {
			return offset + int64(i)
		}
		offset += int64(len(rest))
	}
	return p.size
}

// skip returns the offset of the next byte that is not in set, or the size of the file.
func (p *probe) skip(offset int64, set string) int64 {
	for rest := p.from(offset); len(rest) > 0; rest = p.from(offset) {
		other := bytes.TrimLeft(rest, set)
		offset += int64(len(rest) - len(other))
		if len(other) > 0 {
			return offset
		}
	}
	return p.size
}

// span is the bytes from start up to end.
type span struct{ start, end int64 }

// frame is the outcome of following one record's framing.
type frame struct {
	start int64
	sound bool
	// stop is the end of a valid record, or else the first byte that does not fit. It lies at or
	// beyond the end of the file if the record is cut short.
	stop int64
	// name is where the first word lies, and value where the last one that was begun lies.
	name, value span
	// numbers are the digits of the count and of the last two lengths.
	numbers [3]span
}

func (f frame) isCommand() bool {
	return f.name != span{}
}

func (p *probe) frame(start int64) frame {
	f := frame{start: start, stop: start}
	if p.at(start) == '#' {
		f.sound = p.annotation(&f)
	} else {
		f.sound = p.command(&f)
	}
	return f
}

func (p *probe) annotation(f *frame) bool {
	f.stop++
	if isDigit(p.at(f.stop)) {
		f.stop-- // A command whose marker was damaged.
		return false
	}
	for f.stop-f.start < maxAnnotation && p.at(f.stop) >= ' ' {
		f.stop++
	}
	return p.expect(f, '\r') && p.expect(f, '\n')
}

func (p *probe) command(f *frame) bool {
	count, ok := p.header(f, '*', &f.numbers[0])
	if !ok {
		return false
	}
	if count == 0 {
		f.stop = f.numbers[0].start
		return false
	}
	for i := range count {
		f.numbers[1] = f.numbers[2]
		length, ok := p.header(f, '$', &f.numbers[2])
		if !ok {
			return false
		}
		f.value = span{f.stop, f.stop + length}
		if i == 0 {
			f.name = f.value
		}
		f.stop += length
		if !p.expect(f, '\r') || !p.expect(f, '\n') {
			return false
		}
	}
	return true
}

func (p *probe) header(f *frame, marker byte, digits *span) (number int64, ok bool) {
	if p.patch != noPatch {
		p.credit--
	}
	if !p.expect(f, marker) {
		return 0, false
	}
	start := f.stop
	for c := p.at(f.stop); isDigit(c) && f.stop-start < maxDigits; c = p.at(f.stop) {
		number = number*10 + int64(c-'0')
		f.stop++
	}
	*digits = span{start, f.stop}
	return number, f.stop > start && p.expect(f, '\r') && p.expect(f, '\n')
}

func (p *probe) expect(f *frame, c byte) bool {
	if p.at(f.stop) != int(c) {
		return false
	}
	f.stop++
	return true
}

func isDigit(c int) bool {
	return '0' <= c && c <= '9'
}
