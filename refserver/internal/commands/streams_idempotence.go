package commands

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamIdempotenceCommands = engine.Handlers{"xcfgset": xcfgset, "xidmprecord": xidmprecord}

// message names what a producer sends. XADD has no producer without IDMP or IDMPAUTO.
type message struct{ producer, identifier []byte }

// parse takes the values of IDMP, or of IDMPAUTO, which leaves the identifier nil.
func (m *message) parse(options *engine.Options, option string) error {
	if m.producer != nil {
		return engine.Errorf("syntax error, IDMP/IDMPAUTO specified multiple times")
	}
	if m.producer = options.Next(); len(m.producer) == 0 {
		return engine.Errorf("syntax error, %s requires a non-empty producer ID", option)
	}
	if option == "IDMP" {
		if m.identifier = options.Next(); len(m.identifier) == 0 {
			return engine.Errorf("syntax error, IDMP requires a non-empty idempotent ID")
		}
	}
	return nil
}

// identifierOf returns the identifier of IDMPAUTO, which does not depend on the order of the
// fields. Files and replicas hold it, so it must be the very bytes that Redis computes.
func identifierOf(fields [][]byte) []byte {
	var sum, xor xxh3.Uint128
	var text []byte
	for pair := range slices.Chunk(fields, 2) {
		text = binary.LittleEndian.AppendUint64(append(text[:0], pair[0]...), uint64(len(pair[0])))
		text = append(text, pair[1]...)
		hash := xxh3.Hash128(text)
		sum.Lo, sum.Hi = sum.Lo+hash.Lo, sum.Hi+hash.Hi
		xor.Lo, xor.Hi = xor.Lo^hash.Lo, xor.Hi^hash.Hi
	}
	low := binary.LittleEndian.AppendUint64(text[:0], sum.Lo^bits.RotateLeft64(xor.Hi, 1))
	return binary.LittleEndian.AppendUint64(low, sum.Hi^bits.RotateLeft64(xor.Lo, 1))
}

// refuseDuplicate answers XADD and returns true if the stream has had the message.
//
// In a replay the primary has decided, whatever this server's clock says: Redis logs
// an entry that it added with its ID, and a duplicate with "*".
func (m message) refuseDuplicate(c *engine.Call, stream *value.Stream, id newID) bool {
	if m.producer == nil || !id.autoTime {
		return false
	}
	original, found := stream.Idempotence.Find(m.producer, m.identifier, c.Now())
	if !found && !c.Replayed() {
		return false
	}
	stream.Idempotence.Duplicates++
	c.DB.Updated(c.Args[0], "")
	c.PropagateNothing() // A Redis that has just forgotten the message would add it again.
	replyID(c.Reply, original)
	return true
}

// record is logged apart from the entry, so that no replica takes that for a duplicate.
func (m message) record(c *engine.Call, stream *value.Stream, id value.StreamID) {
	// Redis forgets once a second, so even the message of an old entry lasts a while.
	const graceMillis = 1000
	stream.Idempotence.Record(m.producer, value.Message{Identifier: string(m.identifier), ID: id, KeptUntil: c.Now() + graceMillis})
	if c.Propagating() {
		c.PropagateAs("XIDMPRECORD", c.Args[0], m.producer, m.identifier, id.Append(nil))
	}
}

func xidmprecord(c *engine.Call) error {
	m := message{c.Args[1], c.Args[2]}
	id, err := parseID(c.Args[3])
	switch {
	case err != nil:
		return err
	case len(m.producer) == 0:
		return engine.Errorf("producer ID must be non-empty")
	case len(m.identifier) == 0:
		return engine.Errorf("idempotent ID must be non-empty")
	}
	stream, err := requireStream(c)
	if err != nil {
		return err
	}
	if !stream.Has(id) {
		return engine.DataError("ERR No such message in stream")
	}
	switch known, found := stream.Idempotence.Find(m.producer, m.identifier, c.Now()); {
	case found && known == id:
	case found && !c.Replayed():
		return engine.DataError("ERR IID already exists for this producer with a different stream ID")
	default:
		m.record(c, stream, id)
		c.DB.Updated(c.Args[0], "")
	}
	c.Reply.OK()
	return nil
}

func xcfgset(c *engine.Call) error {
	const mostSeconds, mostMessages = 86400, 10000
	stream, err := requireStream(c)
	var seconds, maxSize int64
	for options := engine.Options(c.Args[1:]); options.More() && err == nil; {
		switch {
		case options.Valued("IDMP-DURATION", 1):
			err = parseIdempotenceLimit(&seconds, options.Next(), "IDMP-DURATION", mostSeconds, "seconds")
		case options.Valued("IDMP-MAXSIZE", 1):
			err = parseIdempotenceLimit(&maxSize, options.Next(), "IDMP-MAXSIZE", mostMessages, "entries")
		default:
			err = engine.ErrSyntax
		}
	}
	if err != nil {
		return err
	}
	if seconds == 0 && maxSize == 0 {
		return engine.Errorf("At least one parameter must be specified")
	}
	if memory := &stream.Idempotence; memory.Configure(cmp.Or(seconds, memory.Seconds), cmp.Or(maxSize, memory.MaxSize)) {
		c.DB.Updated(c.Args[0], "")
	}
	c.Reply.OK()
	return nil
}

// parseIdempotenceLimit sets a limit that is still zero.
func parseIdempotenceLimit(limit *int64, arg []byte, name string, most int64, unit string) (err error) {
	if *limit != 0 {
		return engine.Errorf("%s specified multiple times", name)
	}
	if *limit, err = engine.Int(arg); err == nil && (*limit < 1 || *limit > most) {
		err = engine.Errorf("%s must be between 1 and %d %s", name, most, unit)
	}
	return err
}
