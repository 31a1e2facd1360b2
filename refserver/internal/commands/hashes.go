package commands

import (
	"slices"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var hashCommands = engine.Handlers{
	"hset":         hset,
	"hmset":        hmset,
	"hsetnx":       hsetnx,
	"hincrby":      hincrby,
	"hincrbyfloat": hincrbyfloat,
	"hdel":         editing(hdel),
	"hlen":         reading(cardinality[*value.Hash]),
	"hget":         readingFields(hget),
	"hmget":        readingFields(hmget),
	"hexists":      readingFields(hexists),
	"hstrlen":      readingFields(hstrlen),
	"hgetall":      reading(hgetall),
	"hkeys":        reading(hkeys),
	"hvals":        reading(hvals),
}

func hset(c *engine.Call) error {
	added, err := setFields(c)
	if err != nil {
		return err
	}
	c.Reply.Count(added)
	return nil
}

func hmset(c *engine.Call) error {
	if _, err := setFields(c); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func setFields(c *engine.Call) (added int, err error) {
	key, pairs := c.Args[0], c.Args[1:]
	if len(pairs)%2 != 0 {
		return 0, c.ArityError()
	}
	hash, err := keyspace.EditOrCreate(c.DB, key, value.NewHash)
	if err != nil {
		return 0, err
	}
	hash.Expect(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		if hash.Set(pair[0], pair[1]) {
			added++
		}
	}
	c.DB.ChangedFields(key, "hset", keyspace.Fields{Words: pairs, WithValues: true})
	c.CountAs(len(pairs) / 2)
	return added, nil
}

// editField returns the hash for a write that depends on what its one field holds. The caller must fill a new hash.
func editField(c *engine.Call) (*value.Hash, error) {
	key := c.Args[0]
	hash, err := keyspace.EditOrCreate(c.DB, key, value.NewHash)
	if err == nil && c.DB.ExpireOnLookup(key, hash, c.Args[1:2]) == nil {
		return keyspace.EditOrCreate(c.DB, key, value.NewHash)
	}
	return hash, err
}

func changedField(c *engine.Call, event string) {
	c.DB.ChangedFields(c.Args[0], event, keyspace.Fields{Words: c.Args[1:2]})
}

// hdel counts a field that has expired and is still stored, as HLEN does.
func hdel(c *engine.Call, hash *value.Hash) error {
	removed := those(c.Args[1:], func(field []byte) bool { return hash.Len() > 0 && hash.Remove(field) })
	if len(removed) > 0 {
		c.DB.ChangedFields(c.Args[0], "hdel", keyspace.Fields{Words: removed})
		c.CountAs(len(removed))
	}
	c.Reply.Count(len(removed))
	return nil
}

func hsetnx(c *engine.Call) error {
	field := c.Args[1]
	hash, err := editField(c)
	if err != nil {
		return err
	}
	_, taken := hash.GetLive(field, c.DB.FieldClock())
	if !taken {
		hash.Set(field, c.Args[2])
		changedField(c, "hset")
	}
	c.Reply.Flag(!taken)
	return nil
}

func hincrby(c *engine.Call) error {
	field := c.Args[1]
	increment, err := engine.Int(c.Args[2])
	if err != nil {
		return err
	}
	hash, err := editField(c)
	if err != nil {
		return err
	}
	text, found := hash.GetLive(field, c.DB.FieldClock())
	old, valid := resp.ParseInt(text)
	if found && !valid {
		return engine.DataError("ERR hash value is not an integer")
	}
	sum := old + increment
	if sum < old != (increment < 0) {
		return engine.ErrOverflow
	}
	hash.SetKeepingDeadline(field, engine.IntArg(sum))
	changedField(c, "hincrby")
	c.Reply.Int(sum)
	return nil
}

func hincrbyfloat(c *engine.Call) error {
	field := c.Args[1]
	increment, valid := number.ParseExtended(c.Args[2])
	if !valid {
		return engine.ErrNotFloat
	}
	if !increment.Finite() {
		return engine.Errorf("value is NaN or Infinity")
	}
	hash, err := editField(c)
	if err != nil {
		return err
	}
	var old number.Extended
	if text, found := hash.GetLive(field, c.DB.FieldClock()); found {
		if old, valid = number.ParseExtended([]byte(text)); !valid {
			return engine.DataError("ERR hash value is not a float")
		}
	}
	sum, finite := old.Add(increment)
	if !finite {
		return engine.ErrNotFinite
	}
	text := sum.Append(nil)
	hash.SetKeepingDeadline(field, text)
	changedField(c, "hincrbyfloat")
	logStored(c, hash, [][]byte{field, text}) // Another machine might round otherwise.
	c.Reply.Bulk(text)
	return nil
}

// readingFields is reading for a command whose arguments after the key are all fields, which may expire now.
func readingFields(read func(*engine.Call, *value.Hash) error) engine.Handler {
	return reading(func(c *engine.Call, hash *value.Hash) error {
		return read(c, c.DB.ExpireOnLookup(c.Args[0], hash, c.Args[1:]))
	})
}

func hget(c *engine.Call, hash *value.Hash) error {
	replyField(c, hash, c.Args[1])
	return nil
}

func hmget(c *engine.Call, hash *value.Hash) error {
	c.Reply.Array(len(c.Args) - 1)
	for _, field := range c.Args[1:] {
		replyField(c, hash, field)
	}
	return nil
}

func replyField(c *engine.Call, hash *value.Hash, field []byte) (found bool) {
	text, found := hash.GetLive(field, c.DB.FieldClock())
	if found {
		c.Reply.Text(text)
	} else {
		c.Reply.Null()
	}
	return found
}

func hexists(c *engine.Call, hash *value.Hash) error {
	_, found := hash.GetLive(c.Args[1], c.DB.FieldClock())
	c.Reply.Flag(found)
	return nil
}

func hstrlen(c *engine.Call, hash *value.Hash) error {
	text, _ := hash.GetLive(c.Args[1], c.DB.FieldClock())
	c.Reply.Count(len(text))
	return nil
}

func hgetall(c *engine.Call, hash *value.Hash) error {
	hash = hash.Live(c.DB.FieldClock())
	c.Reply.Map(hash.Len())
	for field, text := range hash.All() {
		c.Reply.Field(field).Text(text)
	}
	return nil
}

func hkeys(c *engine.Call, hash *value.Hash) error {
	hash = hash.Live(c.DB.FieldClock())
	c.Reply.Array(hash.Len())
	for field := range hash.All() {
		c.Reply.Text(field)
	}
	return nil
}

func hvals(c *engine.Call, hash *value.Hash) error {
	hash = hash.Live(c.DB.FieldClock())
	c.Reply.Array(hash.Len())
	for _, text := range hash.All() {
		c.Reply.Text(text)
	}
	return nil
}
