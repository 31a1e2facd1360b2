package workload

import (
	"bytes"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
)

// cursor reads a reply whose framing is known to be valid, an element at a
// time and without allocating. A read of the wrong type marks it as failed.
type cursor struct {
	rest   []byte
	failed bool
	// partial says that what was read is right, but not all that was written.
	partial bool
}

// next returns the kind of the next element and its text, which for an
// aggregate is its length. Every null is resp.Null.
func (c *cursor) next() (resp.Kind, []byte) {
	if len(c.rest) == 0 {
		c.failed = true
		return 0, nil
	}
	end := 1
	for c.rest[end] != '\n' {
		end++
	}
	kind, line := resp.Kind(c.rest[0]), c.rest[1:end-1]
	c.rest = c.rest[end+1:]
	switch kind {
	case resp.Bulk, resp.Verbatim, resp.BulkError, resp.Array:
		if line[0] == '-' {
			return resp.Null, nil
		}
		if kind != resp.Array {
			size, _ := resp.ParseInt(line)
			line, c.rest = c.rest[:size], c.rest[size+2:]
		}
	}
	return kind, line
}

func (c *cursor) require(holds bool) {
	c.failed = c.failed || !holds
}

// sound reports whether everything was read, and was as required.
func (c *cursor) sound() bool {
	return !c.failed && len(c.rest) == 0
}

func (c *cursor) read(want resp.Kind) []byte {
	kind, text := c.next()
	c.require(kind == want)
	return text
}

func (c *cursor) bulk() []byte {
	return c.read(resp.Bulk)
}

func (c *cursor) integer() int64 {
	n, valid := resp.ParseInt(c.read(resp.Int))
	c.require(valid)
	return n
}

// score reads a double, which RESP2 sends as a string.
func (c *cursor) score() float64 {
	kind, text := c.next()
	score, err := strconv.ParseFloat(string(text), 64)
	c.require((kind == resp.Bulk || kind == resp.Double) && err == nil)
	return score
}

// aggregate opens an array, set or map, and returns its number of elements.
// A map's keys and values both count, as they do in RESP2.
func (c *cursor) aggregate() int {
	kind, text := c.next()
	n, _ := resp.ParseInt(text)
	switch kind {
	case resp.Map:
		return 2 * int(n)
	case resp.Array, resp.Set, resp.Push:
		return int(n)
	}
	c.failed = true
	return 0
}

// nested opens an array if one comes next, as where RESP3 groups what RESP2 lists flat.
func (c *cursor) nested() {
	if len(c.rest) > 0 && resp.Kind(c.rest[0]) == resp.Array {
		c.aggregate()
	}
}

// numbered reads a string of a prefix and twelve digits, and returns the number.
func (c *cursor) numbered(prefix string) uint64 {
	digits, found := bytes.CutPrefix(c.bulk(), []byte(prefix))
	c.require(found && len(digits) == len(zeros))
	return c.decimal(digits)
}

func (c *cursor) decimal(digits []byte) (n uint64) {
	c.require(len(digits) > 0)
	for _, d := range digits {
		c.require(d-'0' <= 9)
		n = n*10 + uint64(d-'0')
	}
	return n
}

// streamID reads the two halves of an entry's ID.
func (c *cursor) streamID() [2]uint64 {
	milliseconds, sequence, _ := bytes.Cut(c.bulk(), []byte("-"))
	return [2]uint64{c.decimal(milliseconds), c.decimal(sequence)}
}

// bulkText returns the text of a whole reply that is a bulk string.
func bulkText(reply []byte) (text []byte, isBulk bool) {
	if resp.Kind(reply[0]) != resp.Bulk || reply[1] == '-' {
		return nil, false
	}
	start := len("$0\r\n")
	for reply[start-1] != '\n' {
		start++
	}
	return reply[start : len(reply)-2], true
}

// isNull reports whether a whole reply is one of the three nulls.
func isNull(reply []byte) bool {
	return string(reply) == "$-1\r\n" || string(reply) == "*-1\r\n" || resp.Kind(reply[0]) == resp.Null
}

// isEmpty reports whether a whole reply is a null or has no elements.
func isEmpty(reply []byte) bool {
	return isNull(reply) || string(reply) == "*0\r\n" || string(reply) == "%0\r\n" || string(reply) == "~0\r\n"
}
