package commands

import (
	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var scanCollectionsCommands = engine.Handlers{
	"hscan": scanning(hscan),
	"sscan": scanning(sscan),
	"zscan": scanning(zscan),
}

// scanning returns the handler that takes one step through the collection at a key.
func scanning[T collection](step func(*engine.Call, scan, T) (cursor uint64, items []string)) engine.Handler {
	return func(c *engine.Call) error {
		if _, err := parseCursor(c.Args[1]); err != nil {
			return err
		}
		v, err := keyspace.Get[T](c.DB, c.Args[0])
		if err != nil {
			return err
		}
		if v.Len() == 0 {
			scan{}.reply(c, 0, nil)
			return nil
		}
		s, err := parseScan(c, c.Args[1:])
		if err != nil {
			return err
		}
		cursor, items := step(c, s, v)
		s.reply(c, cursor, items)
		return nil
	}
}

func hscan(c *engine.Call, s scan, hash *value.Hash) (cursor uint64, items []string) {
	now := c.DB.FieldClock()
	cursor = hash.Scan(s.cursor, s.count, func(field, text string) {
		switch {
		case !s.matches(field) || hash.HasExpired(packed.Bytes(field), now):
		case s.noValues:
			items = append(items, field)
		default:
			items = append(items, field, text)
		}
	})
	return cursor, items
}

func sscan(_ *engine.Call, s scan, set *value.Set) (cursor uint64, items []string) {
	cursor = set.Scan(s.cursor, s.count, func(member string) {
		if s.matches(member) {
			items = append(items, member)
		}
	})
	return cursor, items
}

func zscan(_ *engine.Call, s scan, zset *value.ZSet) (cursor uint64, items []string) {
	spell := number.AppendFloat
	if zset.Encoding() == "skiplist" {
		spell = number.AppendFull
	}
	cursor = zset.Scan(s.cursor, s.count, func(member string, score float64) {
		if s.matches(member) {
			items = append(items, member, string(spell(nil, score)))
		}
	})
	return cursor, items
}
