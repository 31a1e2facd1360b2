package snapshot

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
)

const (
	// A command that adds to a collection ends after this many words or bytes.
	batchWords = 512
	batchBytes = 1 << 20
	// Redis 8.6 gives every stream these limits for remembering what producers sent.
	defaultIdempotenceSeconds = 100
	defaultIdempotenceSize    = 100
)

func checkExpressible(record *rdb.Record) error {
	const advice = "which no command can make: load the file in a server with that module, or export it as jsonl"
	switch _, isModule := record.Value.(*rdb.Module); {
	case record.Kind == rdb.KindEarlyFunction:
		return fmt.Errorf("the function %s is of a release candidate of Redis 7.0, which no release can load", describe.Name(record.Key))
	case record.Kind == rdb.KindModuleAux:
		return fmt.Errorf("the file holds data of the module type %s, %s", record.Module.Name(), advice)
	case isModule:
		return fmt.Errorf("key %s has the module type %s, %s", describe.Name(record.Key), record.Module.Name(), advice)
	case record.HasMetadata:
		return fmt.Errorf("key %s carries a module's metadata, which no command can make", describe.Name(record.Key))
	}
	return nil
}

// commands writes data as the oldest commands that can make it. A server that lacks one answers with an error.
type commands struct {
	out *bufio.Writer
	db  int
	err error
}

func (c *commands) send(words ...string) {
	_, c.err = c.out.Write(resp.AppendCommand(c.out.AvailableBuffer(), words...)) // The writer repeats its first error.
}

// batches sends items, each of width words, in as few commands as is kind to a server.
func (c *commands) batches(command, key string, width int, items []string) {
	words, size := []string{command, key}, 0
	for i, word := range items {
		words, size = append(words, word), size+len(word)
		if isFull := len(words) >= batchWords || size >= batchBytes; isFull && (i+1)%width == 0 || i+1 == len(items) {
			c.send(words...)
			words, size = words[:2], 0
		}
	}
}

func decimal[N int | int64 | uint64](n N) string {
	return fmt.Sprint(n)
}

func (c *commands) write(record *rdb.Record) error {
	if record.Kind == rdb.KindFunction {
		c.send("FUNCTION", "LOAD", "REPLACE", record.Text)
	}
	if record.Kind != rdb.KindKey {
		return c.err
	}
	if record.DB != c.db {
		c.db = record.DB
		c.send("SELECT", strconv.Itoa(c.db))
	}
	key := string(record.Key)
	if value, isString := record.Value.(rdb.String); isString {
		c.send("SET", key, string(value))
	} else {
		// Without this, an import that is run again would double each list.
		c.send("DEL", key)
		c.collection(key, record.Value)
	}
	if record.HasExpiry {
		c.send("PEXPIREAT", key, decimal(record.ExpireAt))
	}
	return c.err
}

func (c *commands) collection(key string, value rdb.Value) {
	var pairs []string
	switch value := value.(type) {
	case rdb.List:
		c.batches("RPUSH", key, 1, value)
	case rdb.Set:
		c.batches("SADD", key, 1, value)
	case rdb.SortedSet:
		for _, member := range value {
			pairs = append(pairs, rdb.FormatScore(member.Score), member.Name)
		}
		c.batches("ZADD", key, 2, pairs)
	case rdb.Hash:
		for _, field := range value {
			pairs = append(pairs, field.Name, field.Value)
		}
		c.batches("HSET", key, 2, pairs)
		for _, field := range value {
			if field.ExpireAt != 0 {
				c.send("HPEXPIREAT", key, decimal(field.ExpireAt), "FIELDS", "1", field.Name)
			}
		}
	case *rdb.Array:
		for _, element := range value.Elements {
			pairs = append(pairs, decimal(element.Index), element.Value)
		}
		c.batches("ARMSET", key, 2, pairs)
		if value.HasInserted {
			c.send("ARSEEK", key, decimal(value.LastInsert+1))
		}
	case *rdb.Stream:
		c.stream(key, value)
	}
}

// stream makes a stream and its groups. XCLAIM only takes an entry that exists, so each pending entry that
// was deleted is added for the time being.
func (c *commands) stream(key string, stream *rdb.Stream) {
	byID := func(a, b rdb.StreamEntry) int { return a.ID.Compare(b.ID) }
	var standIns []rdb.StreamEntry
	for _, group := range stream.Groups {
		for _, pending := range group.Pending {
			standIn := rdb.StreamEntry{ID: pending.ID, Fields: []string{"", ""}}
			if _, exists := slices.BinarySearchFunc(stream.Entries, standIn, byID); !exists {
				standIns = append(standIns, standIn)
			}
		}
	}
	slices.SortFunc(standIns, byID)
	standIns = slices.CompactFunc(standIns, func(a, b rdb.StreamEntry) bool { return a.ID == b.ID })
	entries := slices.SortedFunc(slices.Values(slices.Concat(stream.Entries, standIns)), byID)
	for _, entry := range entries {
		c.send(append([]string{"XADD", key, entry.ID.String()}, entry.Fields...)...)
	}
	if len(entries) == 0 {
		c.send("XGROUP", "CREATE", key, "", "0", "MKSTREAM")
		c.send("XGROUP", "DESTROY", key, "")
	}
	for _, group := range stream.Groups {
		c.group(key, group)
	}
	c.counters(key, stream, standIns)
	c.idempotence(key, stream.Idempotence)
}

// counters removes the stand-ins and sets the stream's IDs. Redis 6.2 has only the short form of XSETID,
// so the long one is used only where it makes a difference.
func (c *commands) counters(key string, stream *rdb.Stream, standIns []rdb.StreamEntry) {
	var deleted []string
	for _, entry := range standIns {
		if entry.ID.Compare(stream.MaxDeletedID) <= 0 || len(stream.Entries) > 0 && entry.ID.Compare(stream.Entries[0].ID) > 0 {
			deleted = append(deleted, entry.ID.String())
		}
	}
	c.batches("XDEL", key, 1, deleted)
	if len(deleted) < len(standIns) {
		// These were trimmed, which unlike XDEL leaves the highest deleted ID alone.
		c.send("XTRIM", key, "MAXLEN", decimal(len(stream.Entries)))
	}
	words := []string{"XSETID", key, stream.LastID.String()}
	if stream.EntriesAdded != uint64(len(stream.Entries)) || stream.MaxDeletedID != (rdb.StreamID{}) {
		words = append(words, "ENTRIESADDED", decimal(stream.EntriesAdded), "MAXDELETEDID", stream.MaxDeletedID.String())
	}
	c.send(words...)
}

func (c *commands) group(key string, group rdb.Group) {
	c.send("XGROUP", "CREATE", key, group.Name, group.LastID.String())
	if group.EntriesRead > 0 && !group.IsReadEstimated {
		c.send("XGROUP", "SETID", key, group.Name, group.LastID.String(), "ENTRIESREAD", decimal(group.EntriesRead))
	}
	for _, consumer := range group.Consumers {
		c.send("XGROUP", "CREATECONSUMER", key, group.Name, consumer.Name)
	}
	for _, p := range group.Pending {
		if p.Released {
			c.send("XNACK", key, group.Name, "FAIL", "IDS", "1", p.ID.String(), "RETRYCOUNT", decimal(p.Deliveries), "FORCE")
			continue
		}
		c.send("XCLAIM", key, group.Name, p.Consumer, "0", p.ID.String(),
			"TIME", decimal(p.DeliveredAt), "RETRYCOUNT", decimal(p.Deliveries), "JUSTID", "FORCE")
	}
}

func (c *commands) idempotence(key string, memory *rdb.Idempotence) {
	if memory == nil {
		return
	}
	if memory.Seconds != defaultIdempotenceSeconds || memory.MaxSize != defaultIdempotenceSize {
		c.send("XCFGSET", key, "IDMP-DURATION", decimal(memory.Seconds), "IDMP-MAXSIZE", decimal(memory.MaxSize))
	}
	for _, sent := range memory.Sent {
		c.send("XIDMPRECORD", key, sent.Producer, sent.Identifier, sent.ID.String())
	}
}
