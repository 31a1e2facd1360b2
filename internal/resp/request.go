package resp

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"slices"
)

// Redis's limits on a request.
const (
	maxRequestLine      = 64 << 10
	defaultMaxBulk      = 512 << 20
	maxUntrustedArgs    = 10
	maxUntrustedBulkLen = 16 << 10
)

const (
	readSize    = 16 << 10 // the least room offered to one read
	idleBufSize = 1 << 20  // a larger buffer is dropped once it is empty
)

// Requests parses a client's byte stream into commands, sent as arrays or
// inline. Input and parsing are separate steps, so that a server can read
// outside its lock and then run every command that has arrived.
//
// Memory follows the bytes received, and each byte is parsed once however the
// stream is split. The zero value is ready to use.
type Requests struct {
	// MaxBulk is the longest argument. Zero means 512 MiB.
	MaxBulk int64
	// Untrusted applies Redis's limits for a client that has yet to log in.
	Untrusted bool

	buf     []byte
	start   int    // where the current request begins in buf
	parsed  int    // how much of it is parsed
	missing int    // how many arguments it still lacks
	spans   []span // the arguments so far, relative to start
	args    [][]byte
}

type span struct{ from, to int }

// Fill reads from r once. It ends the life of the arguments that Next returned.
func (q *Requests) Fill(r io.Reader) (int, error) {
	n, err := r.Read(q.Room())
	q.Filled(n)
	return n, err
}

// Room is the first half of Fill, for a caller that reads by itself. It returns where to put the input.
func (q *Requests) Room() []byte {
	q.makeRoom(readSize)
	return q.buf[len(q.buf):cap(q.buf)]
}

// Filled says how many bytes were put there.
func (q *Requests) Filled(n int) {
	q.buf = q.buf[:len(q.buf)+n]
}

// Feed adds input. It ends the life of the arguments that Next returned.
func (q *Requests) Feed(input []byte) {
	q.makeRoom(len(input))
	q.buf = append(q.buf, input...)
}

func (q *Requests) makeRoom(n int) {
	switch {
	case q.Buffered() == 0 && cap(q.buf) > idleBufSize:
		q.Release()
	case q.start >= q.Buffered():
		q.buf = q.buf[:copy(q.buf, q.buf[q.start:])]
		q.start = 0
	}
	if cap(q.buf)-len(q.buf) < n {
		q.buf = slices.Grow(q.buf, max(n, len(q.buf)))
	}
}

// Size returns the bytes of the buffer, used or not.
func (q *Requests) Size() int {
	return cap(q.buf)
}

// Release frees the buffer, unless it holds input. It ends the life of the arguments that Next returned.
func (q *Requests) Release() {
	if q.Buffered() == 0 {
		q.buf, q.spans, q.args, q.start = nil, nil, nil, 0
	}
}

// Buffered returns the number of bytes that Next has not yet handed over.
func (q *Requests) Buffered() int {
	return len(q.buf) - q.start
}

// Next returns the next command, or nil if none has fully arrived. The result
// is valid until the next call of any method: copy what must be kept. After a
// ProtocolError the stream cannot be read further.
func (q *Requests) Next() ([][]byte, error) {
	for q.Buffered() > 0 {
		parse := q.inline
		if Kind(q.buf[q.start]) == Array {
			parse = q.array
		}
		complete, err := parse(q.buf[q.start:])
		if !complete {
			return nil, err
		}
		q.start += q.parsed
		q.parsed = 0
		if len(q.args) > 0 {
			return q.args, nil
		}
	}
	return nil, nil
}

// Upcoming appends, up to the capacity of dst, the word after the name in each
// request that Next is about to return. It is a quick guess that checks nothing.
func (q *Requests) Upcoming(dst [][]byte) [][]byte {
	const mostWords = 16 // so that a long request that arrives in pieces is not read each time
	input := q.buf[q.start:]
	for len(dst) < cap(dst) && len(input) > 0 && Kind(input[0]) == Array {
		var words, size int
		if words, input = guessHeader(input); words < 2 || words > mostWords {
			break
		}
		for word := range words {
			if size, input = guessHeader(input); size+2 > len(input) {
				return dst
			}
			if word == 1 {
				dst = append(dst, input[:size])
			}
			input = input[size+2:]
		}
	}
	return dst
}

// guessHeader reads a short header, and returns no rest for anything else.
func guessHeader(input []byte) (n int, rest []byte) {
	const longest = len("$999999\r")
	for i := 1; i < min(len(input)-1, longest); i++ {
		if input[i] == '\r' {
			return n, input[i+2:]
		}
		n = n*10 + int(input[i]&0xf)
	}
	return 0, nil
}

func (q *Requests) inline(input []byte) (complete bool, err error) {
	end := bytes.IndexByte(input[q.parsed:], '\n')
	if end < 0 {
		q.parsed = len(input)
		if len(input) > maxRequestLine {
			return false, ProtocolError("too big inline request")
		}
		return false, nil
	}
	q.parsed += end + 1
	words, err := Split(string(bytes.TrimSuffix(input[:q.parsed-1], []byte("\r"))))
	if err != nil {
		return false, ProtocolError("unbalanced quotes in request")
	}
	q.args = q.args[:0]
	for _, word := range words {
		q.args = append(q.args, []byte(word))
	}
	return true, nil
}

func (q *Requests) array(input []byte) (complete bool, err error) {
	if q.parsed == 0 {
		n, valid, size := readHeader(input)
		if size == 0 {
			return false, unfinished(input, "too big mbulk count string")
		}
		if !valid || n > math.MaxInt32 {
			return false, ProtocolError("invalid multibulk length")
		}
		if q.Untrusted && n > maxUntrustedArgs {
			return false, ProtocolError("unauthenticated multibulk length")
		}
		q.parsed, q.missing, q.spans = size, int(n), q.spans[:0]
	}
	for ; q.missing > 0; q.missing-- {
		if complete, err := q.argument(input[q.parsed:]); !complete {
			return false, err
		}
	}
	q.args = q.args[:0]
	for _, s := range q.spans {
		q.args = append(q.args, input[s.from:s.to:s.to])
	}
	return true, nil
}

func (q *Requests) argument(input []byte) (complete bool, err error) {
	n, valid, size := readHeader(input)
	if size == 0 {
		return false, unfinished(input, "too big bulk count string")
	}
	if Kind(input[0]) != Bulk {
		return false, ProtocolError("expected '$', got '" + string(input[:1]) + "'")
	}
	if !valid || n < 0 || n > cmp.Or(q.MaxBulk, defaultMaxBulk) {
		return false, ProtocolError("invalid bulk length")
	}
	if q.Untrusted && n > maxUntrustedBulkLen {
		return false, ProtocolError("unauthenticated bulk length")
	}
	if int64(len(input)-size-2) < n {
		return false, nil
	}
	// Like Redis, skip the two bytes after the argument without a look.
	from := q.parsed + size
	q.spans = append(q.spans, span{from, from + int(n)})
	q.parsed = from + int(n) + 2
	return true, nil
}

// readHeader returns the number after the first byte of the first line, and that line's size with
// its end, which is 0 while the line is incomplete.
func readHeader(input []byte) (n int64, valid bool, size int) {
	const shortest = len("$1\r\n")
	if len(input) >= shortest && input[2] == '\r' && input[1]-'0' < 10 && input[0] != '\r' {
		return int64(input[1] - '0'), true, shortest
	}
	// A header is too short for bytes.IndexByte to pay.
	for end := range len(input) - 1 {
		if input[end] == '\r' {
			n, valid = ParseInt(input[min(1, end):end])
			return n, valid, end + 2
		}
	}
	return 0, false, 0
}

// unfinished refuses a header that has gone on too long to be one.
func unfinished(input []byte, tooLong ProtocolError) error {
	if len(input) > maxRequestLine {
		return tooLong
	}
	return nil
}

// Strings copies the words of a request, which are valid only until the next is read.
func Strings(words [][]byte) []string {
	request := make([]string, len(words))
	for i, word := range words {
		request[i] = string(word)
	}
	return request
}
