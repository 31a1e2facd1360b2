package resp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Limits on a reply. Each is far above what a server really sends.
const (
	maxDepth     = 10_000
	maxReplyLine = 16 << 20
	maxLength    = math.MaxInt32
)

// Reader reads replies. Its memory follows the bytes that arrive, never a
// length that was only claimed.
type Reader struct {
	in *bufio.Reader
}

// NewReader reads replies from r. It adds no second buffer to a *bufio.Reader,
// so the caller can go on to read raw bytes from that.
func NewReader(r io.Reader) *Reader {
	return &Reader{in: bufio.NewReader(r)}
}

// Read returns the next reply. The error is io.EOF only between replies.
func (r *Reader) Read() (Value, error) {
	if _, err := r.in.Peek(1); err != nil {
		return Value{}, err
	}
	v, err := r.read(0)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return v, err
}

func (r *Reader) read(depth int) (Value, error) {
	if depth > maxDepth {
		return Value{}, ProtocolError(fmt.Sprintf("reply nested more than %d deep", maxDepth))
	}
	// The marker is judged first: another protocol may never send a line end.
	first, err := r.in.Peek(1)
	if err != nil {
		return Value{}, err
	}
	kind := Kind(first[0])
	if !isMarker(kind) {
		arrived, _ := r.in.Peek(r.in.Buffered())
		return Value{}, unexpected(arrived)
	}
	line, err := r.line()
	if err != nil {
		return Value{}, err
	}
	switch kind {
	case Bulk, BulkError, Verbatim:
		return r.sized(kind, line)
	case Array, Set, Push, Map, attribute:
		return r.aggregate(kind, line, depth)
	default:
		return scalar(kind, line)
	}
}

func isMarker(kind Kind) bool {
	return strings.IndexByte("+-:$*_,#(!=%~>|", byte(kind)) >= 0
}

func unexpected(data []byte) ProtocolError {
	const excerpt = 40
	return ProtocolError("a reply cannot be " + Quote(string(data[:min(len(data), excerpt)])))
}

// line returns a line with its marker and without its CRLF.
func (r *Reader) line() ([]byte, error) {
	var line []byte
	for {
		part, err := r.in.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > maxReplyLine:
			return nil, ProtocolError(fmt.Sprintf("reply line longer than %d bytes", maxReplyLine))
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil:
			return nil, err
		case bytes.IndexByte(line, '\r') != len(line)-2:
			return nil, unexpected(line)
		}
		return line[:len(line)-2], nil
	}
}

func scalar(kind Kind, line []byte) (Value, error) {
	text := string(line[1:])
	v := Value{Kind: kind, Text: text}
	valid := true
	switch kind {
	case Int:
		n, err := strconv.ParseInt(text, 10, 64)
		v, valid = Value{Kind: Int, Int: n}, err == nil
	case Bool:
		v, valid = Value{Kind: Bool}, text == "t" || text == "f"
		if text == "t" {
			v.Int = 1
		}
	case Null:
		valid = text == ""
	case Double:
		// Before 7.2, Redis passes on the C library's "-nan".
		_, err := strconv.ParseFloat(text, 64)
		valid = !errors.Is(err, strconv.ErrSyntax) || text == "-nan"
	}
	if !valid {
		return Value{}, unexpected(line)
	}
	return v, nil
}

// length reads the number in a header. It is -1 for the two RESP2 nulls.
func length(line []byte) (int, error) {
	n, valid := ParseInt(line[1:])
	nullable := Kind(line[0]) == Bulk || Kind(line[0]) == Array
	if !valid || n > maxLength || n < -1 || n == -1 && !nullable {
		return 0, unexpected(line)
	}
	return int(n), nil
}

func (r *Reader) sized(kind Kind, header []byte) (Value, error) {
	n, err := length(header)
	if err != nil {
		return Value{}, err
	}
	if n < 0 {
		return Value{Kind: NullBulk}, nil
	}
	var text strings.Builder
	for text.Len() < n+2 {
		part, err := r.in.Peek(min(n+2-text.Len(), r.in.Size()))
		if err != nil {
			return Value{}, err
		}
		text.Write(part)
		_, _ = r.in.Discard(len(part))
	}
	payload, ended := strings.CutSuffix(text.String(), "\r\n")
	if !ended {
		return Value{}, ProtocolError(fmt.Sprintf("no CRLF after a string of %d bytes", n))
	}
	return Value{Kind: kind, Text: payload}, nil
}

func (r *Reader) aggregate(kind Kind, header []byte, depth int) (Value, error) {
	n, err := length(header)
	if err != nil {
		return Value{}, err
	}
	if n < 0 {
		return Value{Kind: NullArray}, nil
	}
	if kind == Map || kind == attribute {
		n *= 2
	}
	var items []Value
	for range n {
		item, err := r.read(depth + 1)
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	if kind != attribute {
		return Value{Kind: kind, Items: items}, nil
	}
	v, err := r.read(depth + 1)
	v.Attributes = items
	return v, err
}

// Scan returns the size of the reply at the start of buf, or 0 if it has not
// all arrived. It checks the framing only, and does not allocate.
func Scan(buf []byte) (int, error) {
	at := 0
	for pending := 1; pending > 0; pending-- {
		if at == len(buf) {
			return 0, nil
		}
		kind := Kind(buf[at])
		if !isMarker(kind) {
			return 0, unexpected(buf[at:])
		}
		end := bytes.IndexByte(buf[at:], '\n')
		if end < 0 {
			return 0, nil
		}
		if buf[at+end-1] != '\r' {
			return 0, unexpected(buf[at:])
		}
		line := buf[at : at+end-1]
		at += end + 1
		switch kind {
		case Status, Error, Int, Null, Double, Bool, BigNumber:
			continue
		}
		n, err := length(line)
		switch {
		case err != nil:
			return 0, err
		case n < 0:
		case kind == Map:
			pending += 2 * n
		case kind == attribute:
			pending += 2*n + 1
		case kind == Array || kind == Set || kind == Push:
			pending += n
		case at+n+2 > len(buf):
			return 0, nil
		case buf[at+n] != '\r' || buf[at+n+1] != '\n':
			return 0, unexpected(buf[at+n:])
		default:
			at += n + 2
		}
	}
	return at, nil
}
