package rdb

import (
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/packed"
)

const (
	// A command that adds to a collection ends after this many words or bytes.
	batchWords = 512
	batchBytes = 1 << 20
)

// Redis 8.6 gives every stream these limits for remembering what producers sent.
const (
	DefaultIdempotenceSeconds = 100
	DefaultIdempotenceSize    = 100
)

// IsDefault reports whether a stream, whose Idempotence may be nil, remembers nothing and has the default limits.
func (i *Idempotence) IsDefault() bool {
	return i == nil || len(i.Sent) == 0 && i.hasDefaultLimits()
}

func (i *Idempotence) hasDefaultLimits() bool {
	return i.Seconds == DefaultIdempotenceSeconds && i.MaxSize == DefaultIdempotenceSize
}

// Commands calls send with each command that it takes to make the entry where its key is missing.
// They are the oldest commands that can, so a server answers with an error only for what it cannot hold.
// The words are valid during the call. It returns false, and sends nothing, for a module's value.
func (e Entry) Commands(send func(words ...string)) bool {
	key := string(e.Key)
	switch value := e.Value.(type) {
	case *Module:
		return false
	case String:
		send("SET", key, string(value))
	default:
		builder := CommandBuilder{Send: send}
		builder.Start(key, value)
		builder.Add(value)
		builder.Finish(value)
	}
	if e.HasExpiry {
		send("PEXPIREAT", key, decimal(e.ExpireAt))
	}
	return true
}

// CommandBuilder does what [Entry.Commands] does for one collection after another, each of which may come in pieces.
type CommandBuilder struct {
	Send func(words ...string)

	key string
	// words is the command being put together, and size the bytes of its items.
	words []string
	size  int

	// XCLAIM and XIDMPRECORD only take an entry that exists, so each that they need and that was deleted
	// is added for the time being. needed has the IDs that they name above the last entry so far, in order.
	needed, standIns []StreamID
	first            StreamID
	entries          int
}

// Start begins a key. If it is a stream, whole must have its groups and producers.
func (b *CommandBuilder) Start(key string, whole Value) {
	b.key, b.needed, b.standIns, b.entries = key, nil, nil, 0
	stream, isStream := whole.(*Stream)
	if !isStream {
		return
	}
	for _, group := range stream.Groups {
		for _, pending := range group.Pending {
			b.needed = append(b.needed, pending.ID)
		}
	}
	if stream.Idempotence != nil {
		for _, sent := range stream.Idempotence.Sent {
			b.needed = append(b.needed, sent.ID)
		}
	}
	slices.SortFunc(b.needed, StreamID.Compare)
	b.needed = slices.Compact(b.needed)
}

// Add sends the elements of a piece.
func (b *CommandBuilder) Add(piece Value) {
	switch piece := piece.(type) {
	case List:
		for _, element := range piece {
			b.batch("RPUSH", element)
		}
	case Set:
		for _, member := range piece {
			b.batch("SADD", member)
		}
	case SortedSet:
		for _, member := range piece {
			b.batch("ZADD", FormatScore(member.Score), member.Name)
		}
	case Hash:
		b.fields(piece)
	case *Array:
		for index, text := range piece.All() {
			b.batch("ARMSET", decimal(index), string(text))
		}
	case *Stream:
		b.streamEntries(piece.Entries)
		for _, node := range piece.Nodes {
			b.streamEntries(node.Unpack())
		}
	case Packed:
		b.Add(piece.unpack())
	case PackedList:
		for _, node := range piece {
			b.Add(Packed{packed.List, node}.unpack())
		}
	case *Pieces:
		for part := range piece.All {
			b.Add(part)
		}
	}
	b.flush()
}

// Finish sends what the last piece has besides elements.
func (b *CommandBuilder) Finish(last Value) {
	switch last := last.(type) {
	case *Array:
		if last.HasInserted {
			b.Send("ARSEEK", b.key, decimal(last.LastInsert+1))
		}
	case *Stream:
		b.finishStream(last)
	}
}

// batch adds an item to a command, so that a collection takes as few as is kind to a server.
func (b *CommandBuilder) batch(command string, item ...string) {
	if len(b.words) == 0 {
		b.words = append(b.words, command, b.key)
	}
	for _, word := range item {
		b.words, b.size = append(b.words, word), b.size+len(word)
	}
	if len(b.words) >= batchWords || b.size >= batchBytes {
		b.flush()
	}
}

func (b *CommandBuilder) flush() {
	if len(b.words) > 0 {
		b.Send(b.words...)
	}
	b.words, b.size = b.words[:0], 0
}

func decimal[N int | int64 | uint64](n N) string {
	if n < 0 {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatUint(uint64(n), 10)
}

func (b *CommandBuilder) fields(fields Hash) {
	for _, field := range fields {
		b.batch("HSET", field.Name, field.Value)
	}
	b.flush()
	for _, field := range fields {
		if field.ExpireAt != 0 {
			b.Send("HPEXPIREAT", b.key, decimal(field.ExpireAt), "FIELDS", "1", field.Name)
		}
	}
}

func (b *CommandBuilder) streamEntries(entries []StreamEntry) {
	for _, entry := range entries {
		for ; len(b.needed) > 0 && b.needed[0].Compare(entry.ID) <= 0; b.needed = b.needed[1:] {
			if b.needed[0] != entry.ID {
				b.standIn(b.needed[0])
			}
		}
		b.entries++
		if b.entries == 1 {
			b.first = entry.ID
		}
		b.words = append(append(b.words, "XADD", b.key, entry.ID.String()), entry.Fields...)
		b.flush()
	}
}

func (b *CommandBuilder) standIn(id StreamID) {
	b.standIns = append(b.standIns, id)
	b.Send("XADD", b.key, id.String(), "", "")
}

func (b *CommandBuilder) finishStream(stream *Stream) {
	for _, id := range b.needed {
		b.standIn(id)
	}
	if b.entries+len(b.standIns) == 0 {
		b.Send("XGROUP", "CREATE", b.key, "", "0", "MKSTREAM")
		b.Send("XGROUP", "DESTROY", b.key, "")
	}
	for _, group := range stream.Groups {
		b.group(group)
	}
	b.idempotence(stream.Idempotence)
	b.removeStandIns(stream.MaxDeletedID)
	b.counters(stream)
}

func (b *CommandBuilder) removeStandIns(maxDeleted StreamID) {
	wereTrimmed := false
	for _, id := range b.standIns {
		if id.Compare(maxDeleted) <= 0 || b.entries > 0 && id.Compare(b.first) > 0 {
			b.batch("XDEL", id.String())
		} else {
			wereTrimmed = true
		}
	}
	b.flush()
	if wereTrimmed {
		// Unlike XDEL, a trim leaves the highest deleted ID alone.
		b.Send("XTRIM", b.key, "MAXLEN", decimal(b.entries))
	}
}

// counters sets the stream's IDs. The counters come in a command of their own, because Redis 6.2 has none.
func (b *CommandBuilder) counters(stream *Stream) {
	words := []string{"XSETID", b.key, stream.LastID.String()}
	b.Send(words...)
	if stream.EntriesAdded != uint64(b.entries) || stream.MaxDeletedID != (StreamID{}) {
		b.Send(append(words, "ENTRIESADDED", decimal(stream.EntriesAdded), "MAXDELETEDID", stream.MaxDeletedID.String())...)
	}
	// These come last, because Redis 8.8 lowers a group's count to that of its stream.
	for _, group := range stream.Groups {
		if group.EntriesRead >= 0 && !group.IsReadEstimated {
			b.Send("XGROUP", "SETID", b.key, group.Name, group.LastID.String(), "ENTRIESREAD", decimal(group.EntriesRead))
		}
	}
}

func (b *CommandBuilder) group(group Group) {
	b.Send("XGROUP", "CREATE", b.key, group.Name, group.LastID.String())
	for _, consumer := range group.Consumers {
		b.Send("XGROUP", "CREATECONSUMER", b.key, group.Name, consumer.Name)
	}
	for _, p := range group.Released() {
		b.Send("XNACK", b.key, group.Name, "FAIL", "IDS", "1", p.ID.String(), "RETRYCOUNT", decimal(p.Deliveries), "FORCE")
	}
	for _, p := range group.Pending {
		if p.Released {
			continue
		}
		b.Send("XCLAIM", b.key, group.Name, p.Consumer, "0", p.ID.String(),
			"TIME", decimal(p.DeliveredAt), "RETRYCOUNT", decimal(p.Deliveries), "JUSTID", "FORCE")
	}
}

func (b *CommandBuilder) idempotence(memory *Idempotence) {
	if memory == nil {
		return
	}
	if !memory.hasDefaultLimits() {
		b.Send("XCFGSET", b.key, "IDMP-DURATION", decimal(memory.Seconds), "IDMP-MAXSIZE", decimal(memory.MaxSize))
	}
	for _, sent := range memory.Sent {
		b.Send("XIDMPRECORD", b.key, sent.Producer, sent.Identifier, sent.ID.String())
	}
}
