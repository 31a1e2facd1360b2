package value

import (
	"bytes"
	"math"
	"strconv"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
)

// StreamID identifies and orders the entries of a stream.
type StreamID struct{ Time, Seq uint64 }

// MaxStreamID is the greatest ID. The zero value is the least.
var MaxStreamID = StreamID{math.MaxUint64, math.MaxUint64}

// ParseStreamID reads "time-seq", or a time alone, which gets defaultSeq.
func ParseStreamID(text []byte, defaultSeq uint64) (id StreamID, ok bool) {
	const maxLength = 127
	if len(text) > maxLength {
		return id, false
	}
	time, seq, hasSeq := bytes.Cut(text, []byte("-"))
	id.Seq = defaultSeq
	id.Time, ok = parseIDPart(time)
	if ok && hasSeq {
		id.Seq, ok = parseIDPart(seq)
	}
	return id, ok
}

// parseIDPart refuses a plain negative number. Like Redis it takes all else that
// C's strtoull does: leading space and zeros, and a sign, of which minus wraps round.
func parseIDPart(text []byte) (uint64, bool) {
	if n, plain := resp.ParseInt(text); plain {
		return uint64(n), n >= 0
	}
	digits, negative := bytes.CutPrefix(bytes.TrimLeft(text, " \t\n\v\f\r"), []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	n, err := strconv.ParseUint(string(digits), 10, 64)
	if negative {
		n = -n
	}
	return n, err == nil
}

// Append appends the ID as "time-seq".
func (id StreamID) Append(dst []byte) []byte {
	dst = strconv.AppendUint(dst, id.Time, 10)
	return strconv.AppendUint(append(dst, '-'), id.Seq, 10)
}

func (id StreamID) String() string { return string(id.Append(nil)) }

// Stored returns the ID as the file codec has it.
func (id StreamID) Stored() rdb.StreamID { return rdb.StreamID{Ms: id.Time, Seq: id.Seq} }

// IDOf is the reverse of [StreamID.Stored].
func IDOf(id rdb.StreamID) StreamID { return StreamID{id.Ms, id.Seq} }

// IsZero reports whether id is 0-0, which no entry can have.
func (id StreamID) IsZero() bool { return id == StreamID{} }

// Before reports whether id is less than other.
func (id StreamID) Before(other StreamID) bool {
	return id.Time < other.Time || id.Time == other.Time && id.Seq < other.Seq
}

// Next returns the least ID above id, if there is one.
func (id StreamID) Next() (StreamID, bool) {
	if id.Seq == math.MaxUint64 {
		return StreamID{id.Time + 1, 0}, id != MaxStreamID
	}
	return StreamID{id.Time, id.Seq + 1}, true
}

// Previous returns the greatest ID below id, if there is one.
func (id StreamID) Previous() (StreamID, bool) {
	if id.Seq == 0 {
		return StreamID{id.Time - 1, math.MaxUint64}, !id.IsZero()
	}
	return StreamID{id.Time, id.Seq - 1}, true
}
