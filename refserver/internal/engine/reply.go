package engine

import (
	"slices"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/number"
)

// Reply writes to a client in its protocol, RESP2 or RESP3.
//
// Writing cannot fail. After a method that opens an aggregate, the caller goes
// on to write its elements.
//
// Once a reply passes its client's output limit, the rest of it is dropped. The
// command still runs to its end, and then the client is closed.
type Reply struct {
	buf   []byte
	resp3 bool

	client *Client // nil if there is no limit
	// room is the length up to which buf may grow without a look at the limit.
	room int
	// cutAt is one more than the length at which writes began to be dropped, or zero.
	cutAt int
}

// uncheckedOutput is how far a reply may grow between two looks at the limit.
const uncheckedOutput = 16 << 10

// fits reports whether to write a value of about so many bytes.
func (r *Reply) fits(size int) bool {
	return len(r.buf)+size < r.room || r.makeRoom(size)
}

func (r *Reply) makeRoom(size int) bool {
	switch {
	case r.Overflowed():
		return false
	case r.client != nil && r.client.overHardLimit(size):
		// One more byte tells the marks that are taken from now on from the earlier ones.
		r.buf = append(r.buf, '\n')
		r.room, r.cutAt = 0, len(r.buf)
		return false
	}
	r.room = len(r.buf) + size + uncheckedOutput
	return true
}

// Overflowed reports whether the rest of the reply is dropped. A handler whose
// reply may be far larger than the data should then stop making it.
func (r *Reply) Overflowed() bool { return r.cutAt > 0 }

// NewReply returns a Reply that belongs to no client, and so needs no lock.
func NewReply(resp3 bool) *Reply {
	return &Reply{resp3: resp3}
}

// RESP3 reports whether the client speaks RESP3, for the few replies whose
// shape differs by more than their types.
func (r *Reply) RESP3() bool { return r.resp3 }

// OK writes the status OK.
func (r *Reply) OK() { r.literal("+OK\r\n") }

// Status writes a simple string.
func (r *Reply) Status(text string) {
	if r.fits(len(text)) {
		r.buf = resp.AppendLine(r.buf, resp.Status, text)
	}
}

// Error writes an error as an element of an aggregate. For the whole reply,
// return the error from the handler.
func (r *Reply) Error(err error) {
	if text := asReply(err); r.fits(len(text)) {
		r.buf = resp.AppendLine(r.buf, resp.Error, text)
	}
}

// Int writes an integer.
func (r *Reply) Int(n int64) {
	if r.fits(0) {
		r.buf = resp.AppendHeader(r.buf, resp.Int, n)
	}
}

// Count writes an int.
func (r *Reply) Count(n int) { r.Int(int64(n)) }

// Flag writes the integer 1 or 0, in both protocols.
func (r *Reply) Flag(set bool) {
	if set {
		r.Int(1)
	} else {
		r.Int(0)
	}
}

// Bool writes a boolean, which in RESP2 is the integer 1 or 0.
func (r *Reply) Bool(truth bool) {
	if truth {
		r.either(":1\r\n", "#t\r\n")
	} else {
		r.either(":0\r\n", "#f\r\n")
	}
}

// Bulk writes a bulk string.
func (r *Reply) Bulk(text []byte) {
	if r.fits(len(text)) {
		r.buf = resp.AppendBulk(r.buf, text)
	}
}

// BulkOrNull writes a bulk string if it was found, and otherwise a null.
func (r *Reply) BulkOrNull(text []byte, found bool) {
	if !found {
		r.Null()
	} else {
		r.Bulk(text)
	}
}

// Text is Bulk for a string.
func (r *Reply) Text(text string) {
	if r.fits(len(text)) {
		r.buf = resp.AppendBulk(r.buf, text)
	}
}

// Texts writes an array of bulk strings.
func (r *Reply) Texts(texts ...string) {
	r.Array(len(texts))
	for _, text := range texts {
		r.Text(text)
	}
}

// TextSet writes a set of bulk strings.
func (r *Reply) TextSet(texts ...string) {
	r.Set(len(texts))
	for _, text := range texts {
		r.Text(text)
	}
}

// StatusSet writes a set of simple strings.
func (r *Reply) StatusSet(texts ...string) {
	r.Set(len(texts))
	for _, text := range texts {
		r.Status(text)
	}
}

// Verbatim writes text for people to read, which in RESP2 is a bulk string.
func (r *Reply) Verbatim(text string) { r.VerbatimAs("txt", text) }

// VerbatimAs is Verbatim with a format, which is cut or padded to three letters.
func (r *Reply) VerbatimAs(format, text string) {
	if !r.resp3 {
		r.Text(text)
		return
	}
	if r.fits(len(text)) {
		r.buf = resp.AppendValue(r.buf, resp.Value{Kind: resp.Verbatim, Text: (format + "   ")[:3] + ":" + text})
	}
}

// Double writes a float, which in RESP2 is a bulk string.
func (r *Reply) Double(f float64) {
	var room [32]byte
	r.Digits(resp.Double, number.AppendFloat(room[:0], f))
}

// Digits writes a resp.Double or resp.BigNumber as it is spelled, which in RESP2 is a bulk string.
func (r *Reply) Digits(kind resp.Kind, text []byte) {
	if !r.resp3 {
		r.Bulk(text)
		return
	}
	if r.fits(len(text)) {
		r.buf = resp.AppendLine(r.buf, kind, text)
	}
}

// Null writes the null that stands for a missing string.
func (r *Reply) Null() { r.either("$-1\r\n", "_\r\n") }

// NullArray writes the null that stands for a missing array.
func (r *Reply) NullArray() { r.either("*-1\r\n", "_\r\n") }

// EmptyArray writes an array of nothing.
func (r *Reply) EmptyArray() { r.literal("*0\r\n") }

// Raw writes bytes that are already in the client's protocol.
func (r *Reply) Raw(wire []byte) {
	if r.fits(len(wire)) {
		r.buf = append(r.buf, wire...)
	}
}

// Array opens an array of n elements.
func (r *Reply) Array(n int) { r.open(resp.Array, n) }

// Set opens a set of n elements, which in RESP2 is an array.
func (r *Reply) Set(n int) { r.open(resp.Set, n) }

// Map opens a map of n pairs, which in RESP2 is a flat array.
func (r *Reply) Map(n int) { r.open(resp.Map, n) }

// Push opens a message of n elements, which in RESP2 is an array.
func (r *Reply) Push(n int) { r.open(resp.Push, n) }

// Field writes a map's key, and returns the Reply for its value.
func (r *Reply) Field(name string) *Reply {
	r.Text(name)
	return r
}

// Mark returns the place where an aggregate of a length yet unknown begins.
func (r *Reply) Mark() int { return len(r.buf) }

// Enclose makes all that was written since mark into an aggregate of a kind:
// resp.Array, resp.Set, or resp.Map, for which n counts pairs.
func (r *Reply) Enclose(mark int, kind resp.Kind, n int) {
	var room [24]byte
	if r.fits(0) {
		r.buf = slices.Insert(r.buf, mark, r.appendHeader(room[:0], kind, n)...)
	}
}

// Fields is a map whose size is not known beforehand.
type Fields struct {
	reply       *Reply
	mark, pairs int
}

// OpenMap begins a map, which Close ends.
func (r *Reply) OpenMap() *Fields { return &Fields{reply: r, mark: r.Mark()} }

// Field is Reply.Field.
func (f *Fields) Field(name string) *Reply {
	f.pairs++
	return f.reply.Field(name)
}

// Close ends the map.
func (f *Fields) Close() { f.reply.Enclose(f.mark, resp.Map, f.pairs) }

// Since returns what was written since mark.
func (r *Reply) Since(mark int) []byte {
	return r.buf[mark:]
}

// Rewind takes back all that was written since mark.
func (r *Reply) Rewind(mark int) {
	r.buf = r.buf[:mark]
	if mark < r.cutAt {
		r.cutAt = 0
	}
}

// discard takes back everything, and frees the buffer.
func (r *Reply) discard() { r.buf, r.room, r.cutAt = nil, 0, 0 }

func (r *Reply) open(kind resp.Kind, n int) {
	if r.fits(0) {
		r.buf = r.appendHeader(r.buf, kind, n)
	}
}

func (r *Reply) appendHeader(dst []byte, kind resp.Kind, n int) []byte {
	if r.resp3 {
		return resp.AppendHeader(dst, kind, int64(n))
	}
	if kind == resp.Map {
		n *= 2
	}
	return resp.AppendHeader(dst, resp.Array, int64(n))
}

func (r *Reply) either(resp2, resp3 string) {
	if r.resp3 {
		r.literal(resp3)
	} else {
		r.literal(resp2)
	}
}

func (r *Reply) literal(wire string) {
	if r.fits(len(wire)) {
		r.buf = append(r.buf, wire...)
	}
}
