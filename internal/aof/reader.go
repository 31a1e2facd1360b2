// Package aof owns the append-only file: its records, its manifest, and the search for sound
// commands beyond damage. The checker and the reference server share it, so they agree on what a
// torn tail is.
//
// A log is a sequence of records, with no checksum and no marker between them:
//
//	*<count> CRLF  then count times:  $<length> CRLF <bytes> CRLF     a command
//	#<text> CRLF                                                     an annotation, such as #TS:1700000000
package aof

import (
	"bytes"
	"io"
	"strconv"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	readAhead       = 256 << 10
	timestampPrefix = "#TS:"
)

// Record is one command or annotation. Its bytes are valid until the next call of [Reader.Next].
type Record struct {
	Offset int64
	// Raw is the record as the file has it.
	Raw []byte
	// Args are a command's words, name first. An annotation has none.
	Args [][]byte
}

// End returns the offset of the first byte after the record.
func (r *Record) End() int64 {
	return r.Offset + int64(len(r.Raw))
}

// Timestamp returns the time that a timestamp annotation gives to the commands after it.
func (r *Record) Timestamp() (time.Time, bool) {
	digits, found := bytes.CutPrefix(r.Raw, []byte(timestampPrefix))
	if !found {
		return time.Time{}, false
	}
	seconds, ok := resp.ParseInt(bytes.TrimSuffix(digits, crlf))
	return time.Unix(seconds, 0), ok
}

// AppendTimestamp appends the annotation that dates the commands after it.
func AppendTimestamp(dst []byte, now time.Time) []byte {
	dst = append(dst, timestampPrefix...)
	return append(strconv.AppendInt(dst, now.Unix(), 10), crlf...)
}

// Reader reads a log from front to back. It holds one record at a time, and makes room for a
// large one only after it has seen the record end where its lengths claim.
type Reader struct {
	probe  probe
	offset int64
	buffer []byte
	// unread is the part of buffer that starts at offset.
	unread []byte
	record Record
}

// NewReader reads the records between the offsets start and end of file.
func NewReader(file io.ReaderAt, start, end int64) *Reader {
	return &Reader{probe: newProbe(file, end), offset: start}
}

// Next returns the next record, or io.EOF after the last. Damage is returned as a *[Hole], after
// which Next goes on with the first valid command beyond it.
func (r *Reader) Next() (*Record, error) {
	args, size := split(r.unread, r.record.Args[:0])
	if size == 0 || size == len(r.unread) || r.unread[size] != '*' {
		return r.nextWithCare()
	}
	return r.take(args, size), nil
}

// nextWithCare handles all but the usual case, a buffered command with another behind it.
func (r *Reader) nextWithCare() (*Record, error) {
	if r.offset >= r.probe.size {
		return nil, io.EOF
	}
	found := r.probe.frame(r.offset)
	if !found.sound || r.probe.endsInWrongPlace(found) {
		hole := r.probe.hole(found)
		if r.probe.err != nil {
			return nil, r.probe.err
		}
		r.advance(hole.End - r.offset)
		return nil, hole
	}
	size := int(found.stop - r.offset)
	if size > len(r.unread) {
		if err := r.fill(size); err != nil {
			return nil, err
		}
	}
	args, _ := split(r.unread[:size], r.record.Args[:0])
	return r.take(args, size), nil
}

func (r *Reader) take(args [][]byte, size int) *Record {
	r.record.Offset = r.offset
	r.record.Raw = r.unread[:size]
	r.record.Args = args
	r.advance(int64(size))
	return &r.record
}

func (r *Reader) advance(n int64) {
	r.offset += n
	r.unread = r.unread[min(n, int64(len(r.unread))):]
}

// fill buffers at least the next need bytes.
func (r *Reader) fill(need int) error {
	size := max(need, int(min(readAhead, r.probe.size-r.offset)))
	if size > len(r.buffer) {
		r.buffer = make([]byte, size)
	}
	r.unread = r.buffer[:size]
	return readFull(r.probe.file, r.unread, r.offset)
}

// split appends to args the words of the command that data starts with, and returns the command's
// size. The size is zero unless all of a well-formed command is there.
func split(data []byte, args [][]byte) ([][]byte, int) {
	count, at := header(data, 0, '*')
	if count <= 0 {
		return args, 0
	}
	for range count {
		length, start := header(data, at, '$')
		if length < 0 || length > int64(len(data)-start-2) {
			return args, 0
		}
		end := start + int(length)
		if data[end] != '\r' || data[end+1] != '\n' {
			return args, 0
		}
		args = append(args, data[start:end:end])
		at = end + 2
	}
	return args, at
}

// header reads a marker, a number and CRLF. It returns the number, or -1, and the index after them.
func header(data []byte, at int, marker byte) (number int64, next int) {
	if at+4 > len(data) || data[at] != marker {
		return -1, 0
	}
	next = at + 1
	for next < len(data) && data[next]-'0' <= 9 {
		number = number*10 + int64(data[next]-'0')
		next++
	}
	digits := next - at - 1
	if digits == 0 || digits > maxDigits || next+2 > len(data) || data[next] != '\r' || data[next+1] != '\n' {
		return -1, 0
	}
	return number, next + 2
}
