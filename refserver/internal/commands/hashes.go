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
	"hdel":         removeNamed[*value.Hash]("hdel"),
	"hlen":         reading(cardinality[*value.Hash]),
	"hget":         reading(hget),
	"hmget":        reading(hmget),
	"hexists":      reading(hexists),
	"hstrlen":      reading(hstrlen),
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
	c.DB.Changed(key, "hset")
	return added, nil
}

func hsetnx(c *engine.Call) error {
	key, field := c.Args[0], c.Args[1]
	hash, err := keyspace.EditOrCreate(c.DB, key, value.NewHash)
	if err != nil {
		return err
	}
	_, taken := hash.Get(field)
	if !taken {
		hash.Set(field, c.Args[2])
		c.DB.Changed(key, "hset")
	}
	c.Reply.Flag(!taken)
	return nil
}

func hincrby(c *engine.Call) error {
	key, field := c.Args[0], c.Args[1]
	increment, err := engine.Int(c.Args[2])
	if err != nil {
		return err
	}
	hash, err := keyspace.EditOrCreate(c.DB, key, value.NewHash)
	if err != nil {
		return err
	}
	text, found := hash.Get(field)
	old, valid := resp.ParseInt(text)
	if found && !valid {
		return engine.DataError("ERR hash value is not an integer")
	}
	sum := old + increment
	if sum < old != (increment < 0) {
		return engine.ErrOverflow
	}
	hash.Set(field, engine.IntArg(sum))
	c.DB.Changed(key, "hincrby")
	c.Reply.Int(sum)
	return nil
}

func hincrbyfloat(c *engine.Call) error {
	key, field := c.Args[0], c.Args[1]
	increment, valid := number.ParseExtended(c.Args[2])
	if !valid {
		return engine.ErrNotFloat
	}
	if !increment.Finite() {
		return engine.Errorf("value is NaN or Infinity")
	}
	hash, err := keyspace.EditOrCreate(c.DB, key, value.NewHash)
	if err != nil {
		return err
	}
	var old number.Extended
	if text, found := hash.Get(field); found {
		if old, valid = number.ParseExtended([]byte(text)); !valid {
			return engine.DataError("ERR hash value is not a float")
		}
	}
	sum, finite := old.Add(increment)
	if !finite {
		return engine.ErrNotFinite
	}
	text := sum.Append(nil)
	hash.Set(field, text)
	c.DB.Changed(key, "hincrbyfloat")
	c.PropagateAs("HSET", key, field, text) // Another machine might round otherwise.
	c.Reply.Bulk(text)
	return nil
}

func hget(c *engine.Call, hash *value.Hash) error {
	replyField(c.Reply, hash, c.Args[1])
	return nil
}

func hmget(c *engine.Call, hash *value.Hash) error {
	c.Reply.Array(len(c.Args) - 1)
	for _, field := range c.Args[1:] {
		replyField(c.Reply, hash, field)
	}
	return nil
}

func replyField(r *engine.Reply, hash *value.Hash, field []byte) {
	if text, found := hash.Get(field); found {
		r.Text(text)
	} else {
		r.Null()
	}
}

func hexists(c *engine.Call, hash *value.Hash) error {
	_, found := hash.Get(c.Args[1])
	c.Reply.Flag(found)
	return nil
}

func hstrlen(c *engine.Call, hash *value.Hash) error {
	text, _ := hash.Get(c.Args[1])
	c.Reply.Count(len(text))
	return nil
}

func hgetall(c *engine.Call, hash *value.Hash) error {
	c.Reply.Map(hash.Len())
	for field, text := range hash.All() {
		c.Reply.Field(field).Text(text)
	}
	return nil
}

func hkeys(c *engine.Call, hash *value.Hash) error {
	c.Reply.Array(hash.Len())
	for field := range hash.All() {
		c.Reply.Text(field)
	}
	return nil
}

func hvals(c *engine.Call, hash *value.Hash) error {
	c.Reply.Array(hash.Len())
	for _, text := range hash.All() {
		c.Reply.Text(text)
	}
	return nil
}
