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
	"msetex":   msetex,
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
	deleteAndLog(c, c.Args[0])
	return nil
}

// deleteAndLog removes a key, logs that as DEL, and reports whether the key existed.
func deleteAndLog(c *engine.Call, key []byte) bool {
	existed := c.DB.Delete(key)
	if existed {
		c.PropagateAs("DEL", key)
	}
	return existed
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

// lifetime is the options of SET, GETEX and their kin that say when a key expires.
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

// setOptions are those of SET, of which MSETEX has all but GET and the condition.
type setOptions struct {
	onlyNew, onlyOld, get bool
	condition             condition
	deadline              int64
}

func parseSetOptions(c *engine.Call, options engine.Options, oneKey bool) (o setOptions, err error) {
	var life lifetime
	for options.More() {
		switch {
		case !o.onlyOld && options.Flag("NX"):
			o.onlyNew = true
		case !o.onlyNew && options.Flag("XX"):
			o.onlyOld = true
		case oneKey && options.Flag("GET"):
			o.get = true
		case life.parse(&options, "KEEPTTL"):
		case !oneKey || o.onlyNew || o.onlyOld || !o.condition.parse(&options):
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

// allow reports whether the options let key be written.
func (o *setOptions) allow(c *engine.Call, key []byte) (bool, error) {
	compares := o.condition.comparison != nil
	switch {
	case !o.onlyNew && !o.onlyOld && !compares:
		return true, nil
	case !c.DB.Use(key):
		return !o.onlyOld && (!compares || o.condition.negated), nil
	case o.onlyNew || !compares:
		return !o.onlyNew, nil
	}
	text, _, err := c.DB.String(key)
	if err != nil {
		return false, err
	}
	return o.condition.isMetBy(text)
}

func set(c *engine.Call) error {
	key, text := c.Args[0], c.Args[1]
	o, err := parseSetOptions(c, c.Args[2:], true)
	if err == nil && o.get {
		err = get(c)
	}
	if err != nil {
		return err
	}
	allowed, err := o.allow(c, key)
	switch {
	case err != nil:
		return err
	case !allowed:
	case o.deadline >= 0 && c.DB.Passed(o.deadline):
		deleteAndLog(c, key)
	default:
		storeString(c, key, text, o.deadline)
		if o.deadline < 0 && (o.get || o.condition.comparison != nil) {
			logString(c, key, text, o.deadline)
		}
	}
	switch {
	case o.get:
	case allowed:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	return nil
}

func storeString(c *engine.Call, key, text []byte, deadline int64) {
	c.DB.PutString(key, text, deadline, "set")
	if deadline >= 0 {
		c.DB.Announce(key, "expire")
		logString(c, key, text, deadline)
	}
}

// logString logs a write as a SET without conditions, whose time is absolute.
func logString(c *engine.Call, key, text []byte, deadline int64) {
	switch {
	case !c.Propagating():
	case deadline == keyspace.NoDeadline:
		c.PropagateAs("SET", key, text)
	case deadline == keyspace.KeepDeadline:
		c.PropagateAs("SET", key, text, []byte("KEEPTTL"))
	default:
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

func msetex(c *engine.Call) error {
	count, err := engine.Int32(c.Args[0])
	if err != nil || count < 1 {
		return engine.Errorf("invalid numkeys value")
	}
	if count > len(c.Args[1:])/2 {
		return engine.Errorf("wrong number of key-value pairs")
	}
	pairs := c.Args[1 : 1+2*count]
	o, err := parseSetOptions(c, c.Args[1+2*count:], false)
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(pairs, 2) {
		if allowed, _ := o.allow(c, pair[0]); !allowed { // Only a condition can fail.
			c.Reply.Int(0)
			return nil
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		oldType := c.DB.TypeToOverwrite(pair[0])
		c.DB.SetString(pair[0], pair[1], o.deadline)
		c.DB.Overwrote(pair[0], oldType)
		if o.deadline >= 0 {
			c.DB.Announce(pair[0], "expire") // Unlike SET, Redis announces this first.
		}
		c.DB.Changed(pair[0], "set")
		logString(c, pair[0], pair[1], o.deadline)
	}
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
