package commands

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var setCommands = engine.Handlers{
	"sadd":       sadd,
	"srem":       removeNamed[*value.Set]("srem"),
	"smove":      smove,
	"spop":       spop,
	"scard":      reading(cardinality[*value.Set]),
	"sismember":  reading(sismember),
	"smismember": reading(smismember),
	"smembers":   reading(smembers),
}

func sadd(c *engine.Call) error {
	set, err := keyspace.EditOrCreate(c.DB, c.Args[0], value.NewSet)
	if err != nil {
		return err
	}
	before := set.Len()
	members := c.Args[1:]
	if before == 0 {
		set.Add(members[0]) // It decides which limit a new set has.
	}
	set.Expect(len(members))
	for _, member := range members {
		set.Add(member)
	}
	if set.Len() > before {
		c.DB.Changed(c.Args[0], "sadd")
		c.CountAs(set.Len() - before)
	}
	c.Reply.Count(set.Len() - before)
	return nil
}

func smove(c *engine.Call) error {
	from, to, member := c.Args[0], c.Args[1], c.Args[2]
	source, err := keyspace.Edit[*value.Set](c.DB, from)
	if err != nil {
		return err
	}
	destination, err := keyspace.Edit[*value.Set](c.DB, to)
	if source == nil {
		c.Reply.Int(0) // The destination's type does not matter then.
		return nil
	}
	if err != nil {
		return err
	}
	if held := source.Has(member); !held || source == destination {
		c.Reply.Flag(held)
		return nil
	}
	source.Remove(member)
	c.DB.Changed(from, "srem")
	c.CountAs(1)
	if destination == nil {
		c.DB.Put(to, value.SetOf(c.Limits(), []string{string(member)}), "sadd")
	} else if destination.Add(member) {
		c.DB.Changed(to, "sadd")
	}
	c.Reply.Int(1)
	return nil
}

func spop(c *engine.Call) error {
	if len(c.Args) > 2 {
		return engine.ErrSyntax
	}
	count, counted, err := parsePopCount(c.Args)
	if err != nil {
		return err
	}
	key := c.Args[0]
	set, err := keyspace.Edit[*value.Set](c.DB, key)
	if err != nil {
		return err
	}
	popping := atMost(count, set.Len())
	if counted {
		c.Reply.Set(popping)
	} else if set == nil {
		c.Reply.Null()
		return nil
	}
	if popping == 0 {
		return nil
	}

	var members [][]byte
	for member := range sampleDistinct(c.Rand(), setPool{set}, popping) {
		members = append(members, []byte(member))
		c.Reply.Text(member)
	}
	for _, member := range members {
		set.Remove(member)
	}
	c.DB.Changed(key, "spop")
	c.CountAs(popping)
	if counted && set.Len() == 0 {
		c.PropagateAs("DEL", key)
		return nil
	}
	const membersPerCommand = 1024
	for batch := range slices.Chunk(members, membersPerCommand) {
		c.PropagateAs("SREM", append([][]byte{key}, batch...)...)
	}
	return nil
}

func sismember(c *engine.Call, set *value.Set) error {
	c.Reply.Flag(set.Has(c.Args[1]))
	return nil
}

func smismember(c *engine.Call, set *value.Set) error {
	c.Reply.Array(len(c.Args) - 1)
	for _, member := range c.Args[1:] {
		c.Reply.Flag(set.Has(member))
	}
	return nil
}

func smembers(c *engine.Call, set *value.Set) error {
	c.Reply.Set(set.Len())
	for member := range set.All() {
		c.Reply.Text(member)
	}
	return nil
}
