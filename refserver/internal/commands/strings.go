// Package commands owns the handlers of the commands on keys and their values,
// a file for each group.
package commands

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var stringCommands = engine.Handlers{
	"get":      get,
	"getdel":   getdel,
	"getex":    getex,
	"getset":   getset,
	"mget":     mget,
	"set":      set,
	"setnx":    msetnx,
	"setex":    setex(inSeconds),
	"psetex":   setex(inMillis),
	"mset":     mset,
	"msetnx":   msetnx,
	"strlen":   strlen,
	"append":   appendString,
	"getrange": getrange,
	"substr":   getrange,
	"setrange": setrange,
}

func get(c *engine.Call) error {
	text, found, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	c.Reply.BulkOrNull(text, found)
	return nil
}

func getdel(c *engine.Call) error {
	if err := get(c); err != nil {
		return err
	}
	if c.DB.Delete(c.Args[0]) {
		c.PropagateAs("DEL", c.Args[0])
	}
	return nil
}

func getex(c *engine.Call) error {
	key := c.Args[0]
	var life lifetime
	for options := engine.Options(c.Args[1:]); options.More(); {
		if !life.parse(&options, "PERSIST") {
			return engine.ErrSyntax
		}
	}
	if err := get(c); err != nil || !c.DB.Exists(key) {
		return err
	}
	if life.keyword && removeDeadline(c, key) {
		c.PropagateAs("PERSIST", key)
	}
	if life.unit == nil {
		return nil
	}
	deadline, err := life.unit.positiveDeadline(c, life.amount)
	if err == nil {
		expireAt(c, key, deadline)
	}
	return err
}

func getset(c *engine.Call) error {
	if err := get(c); err != nil {
		return err
	}
	storeString(c, c.Args[0], c.Args[1], keyspace.NoDeadline)
	c.PropagateAs("SET", c.Args...)
	return nil
}

// mget gives a null for a key of another type.
func mget(c *engine.Call) error {
	c.Reply.Array(len(c.Args))
	for _, key := range c.Args {
		text, found, _ := c.DB.String(key)
		c.Reply.BulkOrNull(text, found)
	}
	return nil
}

// lifetime is the options of SET and GETEX that say when the key expires.
type lifetime struct {
	unit    *timeUnit
	amount  []byte
	keyword bool // KEEPTTL or PERSIST
}

// parse takes the next option if it is one of these and agrees with the earlier.
func (l *lifetime) parse(options *engine.Options, keyword string) bool {
	if l.unit == nil && options.Flag(keyword) {
		l.keyword = true
		return true
	}
	for _, unit := range timeUnits {
		if !l.keyword && (l.unit == nil || l.unit == unit) && options.Valued(unit.option, 1) {
			l.unit, l.amount = unit, options.Next()
			return true
		}
	}
	return false
}

type setOptions struct {
	onlyNew, onlyOld, get bool
	deadline              int64
}

func parseSetOptions(c *engine.Call) (o setOptions, err error) {
	var life lifetime
	for options := engine.Options(c.Args[2:]); options.More(); {
		switch {
		case !o.onlyOld && options.Flag("NX"):
			o.onlyNew = true
		case !o.onlyNew && options.Flag("XX"):
			o.onlyOld = true
		case options.Flag("GET"):
			o.get = true
		case !life.parse(&options, "KEEPTTL"):
			return o, engine.ErrSyntax
		}
	}
	switch {
	case life.unit != nil:
		o.deadline, err = life.unit.positiveDeadline(c, life.amount)
	case life.keyword:
		o.deadline = keyspace.KeepDeadline
	default:
		o.deadline = keyspace.NoDeadline
	}
	return o, err
}

func set(c *engine.Call) error {
	key, text := c.Args[0], c.Args[1]
	o, err := parseSetOptions(c)
	if err == nil && o.get {
		err = get(c)
	}
	if err != nil {
		return err
	}
	refused := o.onlyNew && c.DB.Use(key) || o.onlyOld && !c.DB.Use(key)
	if !refused {
		storeString(c, key, text, o.deadline)
	}
	switch {
	case o.get:
		return nil
	case refused:
		c.Reply.Null()
		return nil
	}
	c.Reply.OK()
	return nil
}

func storeString(c *engine.Call, key, text []byte, deadline int64) {
	c.DB.PutString(key, text, deadline, "set")
	if deadline < 0 {
		return
	}
	c.DB.Announce(key, "expire")
	if c.Propagating() {
		c.PropagateAs("SET", key, text, []byte("PXAT"), engine.IntArg(deadline))
	}
}

func setex(unit *timeUnit) engine.Handler {
	return func(c *engine.Call) error {
		deadline, err := unit.positiveDeadline(c, c.Args[1])
		if err != nil {
			return err
		}
		storeString(c, c.Args[0], c.Args[2], deadline)
		c.Reply.OK()
		return nil
	}
}

func mset(c *engine.Call) error {
	if len(c.Args)%2 != 0 {
		return c.ArityError()
	}
	storeStrings(c)
	c.Reply.OK()
	return nil
}

func msetnx(c *engine.Call) error {
	if len(c.Args)%2 != 0 {
		return c.ArityError()
	}
	for pair := range slices.Chunk(c.Args, 2) {
		if c.DB.Use(pair[0]) {
			c.Reply.Int(0)
			return nil
		}
	}
	storeStrings(c)
	c.Reply.Int(1)
	return nil
}

func storeStrings(c *engine.Call) {
	for pair := range slices.Chunk(c.Args, 2) {
		storeString(c, pair[0], pair[1], keyspace.NoDeadline)
	}
}

func strlen(c *engine.Call) error {
	text, _, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	c.Reply.Count(len(text))
	return nil
}

func appendString(c *engine.Call) error {
	key, tail := c.Args[0], c.Args[1]
	old, found, err := c.DB.StringToReplace(key)
	if err != nil {
		return err
	}
	length := len(old) + len(tail)
	if err := c.CheckStringLength(int64(length)); err != nil {
		return err
	}
	if found {
		buffer, _ := c.DB.EditString(key) // It is known to be a string.
		buffer.Bytes = append(buffer.Bytes, tail...)
	} else {
		c.DB.SetString(key, tail, keyspace.NoDeadline)
	}
	c.DB.Changed(key, "append")
	c.Reply.Count(length)
	return nil
}

// getrange differs from LRANGE in that an end before the start of the string
// still selects its first byte.
func getrange(c *engine.Call) error {
	start, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	end, err := engine.Int(c.Args[2])
	if err != nil {
		return err
	}
	text, _, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	if start < 0 && start > end {
		c.Reply.Bulk(nil)
		return nil
	}
	length := int64(len(text))
	if start < 0 {
		start = max(start+length, 0)
	}
	if end < 0 {
		end = max(end+length, 0)
	}
	if end = min(end, length-1); start > end {
		c.Reply.Bulk(nil)
	} else {
		c.Reply.Bulk(text[start : end+1])
	}
	return nil
}

func setrange(c *engine.Call) error {
	key, patch := c.Args[0], c.Args[2]
	offset, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	if offset < 0 {
		return engine.Error("ERR offset is out of range")
	}
	old, _, err := c.DB.StringToReplace(key)
	if err != nil {
		return err
	}
	if len(patch) == 0 {
		c.Reply.Count(len(old))
		return nil
	}
	if err := c.CheckStringLength(offset + int64(len(patch))); err != nil {
		return err
	}
	buffer, _ := c.DB.EditString(key) // It is known to be a string.
	buffer.Grow(int(offset) + len(patch))
	copy(buffer.Bytes[offset:], patch)
	c.DB.Changed(key, "setrange")
	c.Reply.Count(len(buffer.Bytes))
	return nil
}
