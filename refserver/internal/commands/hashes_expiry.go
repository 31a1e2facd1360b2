package commands

import (
	"cmp"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var hashExpiryCommands = engine.Handlers{
	"hexpire":      editing(hexpire(inSeconds)),
	"hpexpire":     editing(hexpire(inMillis)),
	"hexpireat":    editing(hexpire(atSeconds)),
	"hpexpireat":   editing(hexpire(atMillis)),
	"httl":         reading(httl(inSeconds)),
	"hpttl":        reading(httl(inMillis)),
	"hexpiretime":  reading(httl(atSeconds)),
	"hpexpiretime": reading(httl(atMillis)),
	"hpersist":     editing(hpersist),
	"hgetex":       editing(hgetex),
	"hgetdel":      editing(hgetdel),
	"hsetex":       hsetex,
}

// What these commands reply for a field.
const (
	fieldMissing    = -2
	fieldPersistent = -1
	fieldUnchanged  = 0
	fieldChanged    = 1
	fieldDeleted    = 2
)

// hexpire also revives a field that has expired and is still stored, as Redis does.
func hexpire(unit *timeUnit) func(*engine.Call, *value.Hash) error {
	return func(c *engine.Call, hash *value.Hash) error {
		deadline, err := unit.fieldDeadline(c, c.Args[1])
		if err != nil {
			return err
		}
		when, names, err := parseConditionalFields(c.Args[2:])
		if err != nil {
			return err
		}
		if hash != nil {
			hash.AllowDeadlines()
		}
		c.Reply.Array(len(names))
		changed := those(names, func(name []byte) bool {
			switch old, found := hash.Deadline(name); {
			case !found:
				c.Reply.Int(fieldMissing)
			case !when.allows(cmp.Or(old, keyspace.NoDeadline), deadline):
				c.Reply.Int(fieldUnchanged)
			default:
				c.Reply.Int(retime(c, hash, name, deadline))
				return true
			}
			return false
		})
		retimed(c, changed, deadline)
		return nil
	}
}

// retime gives a field a deadline or zero for none, or removes the field if that time has come.
func retime(c *engine.Call, hash *value.Hash, name []byte, deadline int64) (outcome int64) {
	if deadline != 0 && c.DB.Passed(deadline) {
		hash.Remove(name)
		c.Server.Keys.Stats.ExpiredFields++
		return fieldDeleted
	}
	hash.SetDeadline(name, deadline)
	return fieldChanged
}

// retimed signals and logs what retime did to some fields.
func retimed(c *engine.Call, names [][]byte, deadline int64) {
	switch key, fields := c.Args[0], (keyspace.Fields{Words: names}); {
	case len(names) == 0:
	case deadline == 0:
		c.DB.ChangedFields(key, "hpersist", fields)
		logFields(c, "HPERSIST", names, key)
	case c.DB.Passed(deadline):
		deletedFields(c, names)
	default:
		c.DB.ChangedFields(key, "hexpire", fields)
		logDeadline(c, names, deadline)
	}
	c.CountAs(len(names))
}

func deletedFields(c *engine.Call, names [][]byte) {
	c.DB.ChangedFields(c.Args[0], "hdel", keyspace.Fields{Words: names})
	c.CountAs(len(names))
	if c.Propagating() {
		c.PropagateAs("HDEL", slices.Concat(c.Args[:1], names)...)
	}
}

func logDeadline(c *engine.Call, names [][]byte, deadline int64) {
	if c.Propagating() {
		logFields(c, "HPEXPIREAT", names, c.Args[0], engine.IntArg(deadline))
	}
}

// logFields logs a command that ends in FIELDS.
func logFields(c *engine.Call, command string, names [][]byte, before ...[]byte) {
	if c.Propagating() {
		c.PropagateAs(command, slices.Concat(before, [][]byte{[]byte("FIELDS"), engine.IntArg(int64(len(names)))}, names)...)
	}
}

// logStored logs fields as they now are in the oldest commands that can say so: HSET, which clears
// deadlines, and an HPEXPIREAT for each run of fields that share one.
func logStored(c *engine.Call, hash *value.Hash, pairs [][]byte) {
	if !c.Propagating() {
		return
	}
	c.PropagateAs("HSET", slices.Concat(c.Args[:1], pairs)...)
	names := slices.Collect(keyspace.Fields{Words: pairs, WithValues: true}.Names())
	for len(names) > 0 {
		deadline, _ := hash.Deadline(names[0])
		run := 1
		for ; run < len(names); run++ {
			if next, _ := hash.Deadline(names[run]); next != deadline {
				break
			}
		}
		if deadline != 0 {
			logDeadline(c, names[:run], deadline)
		}
		names = names[run:]
	}
}

// liveDeadline returns a field's deadline, fieldPersistent or fieldMissing.
func liveDeadline(c *engine.Call, hash *value.Hash, name []byte) int64 {
	switch deadline, found := hash.Deadline(name); {
	case found && deadline == 0:
		return fieldPersistent
	case found && deadline >= c.DB.FieldClock():
		return deadline
	}
	return fieldMissing
}

func httl(unit *timeUnit) func(*engine.Call, *value.Hash) error {
	return func(c *engine.Call, hash *value.Hash) error {
		names, err := parseFieldList(c.Args[1:])
		if err != nil {
			return err
		}
		c.Reply.Array(len(names))
		for _, name := range names {
			answer := liveDeadline(c, hash, name)
			if answer > 0 {
				// Unlike TTL, these round up.
				answer = (answer - unit.origin(c) + unit.millis - 1) / unit.millis
			}
			c.Reply.Int(answer)
		}
		return nil
	}
}

func hpersist(c *engine.Call, hash *value.Hash) error {
	names, err := parseFieldList(c.Args[1:])
	if err != nil {
		return err
	}
	c.Reply.Array(len(names))
	changed := those(names, func(name []byte) bool {
		answer := liveDeadline(c, hash, name)
		if answer > 0 {
			answer = retime(c, hash, name, 0)
		}
		c.Reply.Int(answer)
		return answer == fieldChanged
	})
	retimed(c, changed, 0)
	return nil
}

func hgetdel(c *engine.Call, hash *value.Hash) error {
	names, err := parseFieldList(c.Args[1:])
	if err != nil {
		return err
	}
	hash = c.DB.ExpireFields(c.Args[0], hash, keyspace.Fields{Words: names})
	c.Reply.Array(len(names))
	deleted := those(names, func(name []byte) bool { return replyField(c, hash, name) && hash.Remove(name) })
	if len(deleted) > 0 {
		deletedFields(c, deleted)
	}
	return nil
}

func hgetex(c *engine.Call, hash *value.Hash) error {
	o, err := parseFieldOptions(c, false)
	if err != nil {
		return err
	}
	hash = c.DB.ExpireFields(c.Args[0], hash, keyspace.Fields{Words: o.words})
	if hash != nil && (o.deadline != 0 || o.timeless) {
		hash.AllowDeadlines()
	}
	c.Reply.Array(len(o.words))
	changed := those(o.words, func(name []byte) bool {
		changes := replyField(c, hash, name) && (o.deadline != 0 || o.timeless && liveDeadline(c, hash, name) > 0)
		if changes {
			retime(c, hash, name, o.deadline)
		}
		return changes
	})
	retimed(c, changed, o.deadline)
	return nil
}

func hsetex(c *engine.Call) error {
	o, err := parseFieldOptions(c, true)
	if err != nil {
		return err
	}
	key, fields := c.Args[0], keyspace.Fields{Words: o.words, WithValues: true}
	if o.ifAllExist || o.ifNoneDoes {
		if holds, err := fieldsAllAre(c, o.words, o.ifAllExist); !holds {
			c.Reply.Int(0)
			return err
		}
	}
	hash, err := keyspace.EditOrCreate(c.DB, key, value.NewHash)
	if err != nil {
		return err
	}
	hash.Expect(len(o.words) / 2)
	hasPassed := o.deadline != 0 && c.DB.Passed(o.deadline)
	for pair := range slices.Chunk(o.words, 2) {
		if o.deadline == 0 && !o.timeless {
			hash.Set(pair[0], pair[1])
			continue
		}
		hash.SetKeepingDeadline(pair[0], pair[1])
		if o.deadline != 0 {
			hash.SetDeadline(pair[0], o.deadline)
		}
	}
	c.DB.ChangedFields(key, "hset", fields)
	c.CountAs(len(fields.Words) / 2)
	c.Reply.Int(1)
	if hasPassed {
		names := slices.Collect(fields.Names())
		for _, name := range names {
			retime(c, hash, name, o.deadline)
		}
		deletedFields(c, names)
		return nil
	}
	if o.deadline != 0 {
		c.DB.AnnounceFields(key, "hexpire", fields)
	}
	logStored(c, hash, o.words)
	return nil
}

// fieldsAllAre reports whether the fields of pairs all exist, or are all missing. It stops at the first that is not.
func fieldsAllAre(c *engine.Call, pairs [][]byte, existing bool) (holds bool, err error) {
	hash, err := keyspace.Edit[*value.Hash](c.DB, c.Args[0])
	if err != nil {
		return false, err
	}
	seen := 0
	for holds = true; holds && seen < len(pairs); seen += 2 {
		_, found := hash.GetLive(pairs[seen], c.DB.FieldClock())
		holds = found == existing
	}
	c.DB.ExpireFields(c.Args[0], hash, keyspace.Fields{Words: pairs[:seen], WithValues: true})
	return holds, nil
}
