package commands

import (
	"math"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var expiryCommands = engine.Handlers{
	"expire":      expire(inSeconds),
	"pexpire":     expire(inMillis),
	"expireat":    expire(atSeconds),
	"pexpireat":   expire(atMillis),
	"ttl":         timeToLive(inSeconds),
	"pttl":        timeToLive(inMillis),
	"expiretime":  timeToLive(atSeconds),
	"pexpiretime": timeToLive(atMillis),
	"persist":     persist,
}

// timeUnit is one of the ways to say when a key expires.
type timeUnit struct {
	option   string // in SET and GETEX
	millis   int64
	absolute bool
}

var (
	inSeconds = &timeUnit{"EX", 1000, false}
	inMillis  = &timeUnit{"PX", 1, false}
	atSeconds = &timeUnit{"EXAT", 1000, true}
	atMillis  = &timeUnit{"PXAT", 1, true}
	timeUnits = []*timeUnit{inSeconds, inMillis, atSeconds, atMillis}
)

func (u *timeUnit) origin(c *engine.Call) int64 {
	if u.absolute {
		return 0
	}
	return c.Now()
}

// deadline reads an amount of at least low, as Unix milliseconds.
func (u *timeUnit) deadline(c *engine.Call, arg []byte, low int64) (int64, error) {
	amount, err := engine.Int(arg)
	if err != nil {
		return 0, err
	}
	if amount < low || amount > (math.MaxInt64-u.origin(c))/u.millis {
		return 0, errInvalidExpiry(c)
	}
	return u.origin(c) + amount*u.millis, nil
}

func errInvalidExpiry(c *engine.Call) error {
	return engine.Errorf("invalid expire time in '%s' command", c.Command.Name)
}

func (u *timeUnit) positiveDeadline(c *engine.Call, arg []byte) (int64, error) {
	return u.deadline(c, arg, 1)
}

// expireCondition is the options NX, XX, GT and LT.
type expireCondition struct {
	none, some, later, sooner bool
}

// take reports whether the next option is a condition, and adds it if so.
func (when *expireCondition) take(options *engine.Options) bool {
	switch {
	case options.Flag("NX"):
		when.none = true
	case options.Flag("XX"):
		when.some = true
	case options.Flag("GT"):
		when.later = true
	case options.Flag("LT"):
		when.sooner = true
	default:
		return false
	}
	return true
}

func parseExpireCondition(options engine.Options) (when expireCondition, err error) {
	for options.More() {
		if !when.take(&options) {
			return when, engine.Errorf("Unsupported option %s", options.Next())
		}
	}
	switch {
	case when.none && (when.some || when.later || when.sooner):
		err = engine.Error("ERR NX and XX, GT or LT options at the same time are not compatible")
	case when.later && when.sooner:
		err = engine.Error("ERR GT and LT options at the same time are not compatible")
	}
	return when, err
}

// allows treats a key without a deadline as one that expires last of all.
func (when expireCondition) allows(old, next int64) bool {
	if old == keyspace.NoDeadline {
		return !when.some && !when.later
	}
	return !when.none && (!when.later || next > old) && (!when.sooner || next < old)
}

func expire(unit *timeUnit) engine.Handler {
	return func(c *engine.Call) error {
		key := c.Args[0]
		when, err := parseExpireCondition(c.Args[2:])
		if err != nil {
			return err
		}
		deadline, err := unit.deadline(c, c.Args[1], math.MinInt64/unit.millis)
		if err != nil {
			return err
		}
		if !c.DB.Use(key) || !when.allows(c.DB.Deadline(key), deadline) {
			c.Reply.Int(0)
			return nil
		}
		expireAt(c, key, deadline)
		c.Reply.Int(1)
		return nil
	}
}

// expireAt logs an absolute time, so that a replay does not lengthen the key's life.
func expireAt(c *engine.Call, key []byte, deadline int64) {
	if c.DB.Passed(deadline) {
		c.DB.Delete(key)
		c.PropagateAs("DEL", key)
		return
	}
	c.DB.SetDeadline(key, max(deadline, 0))
	c.DB.Changed(key, "expire")
	c.PropagateAs("PEXPIREAT", key, engine.IntArg(deadline))
}

func timeToLive(unit *timeUnit) engine.Handler {
	return func(c *engine.Call) error {
		const missing, persistent = -2, -1
		item, found := c.DB.Inspect(c.Args[0])
		switch {
		case !found:
			c.Reply.Int(missing)
			return nil
		case item.Deadline == keyspace.NoDeadline:
			c.Reply.Int(persistent)
			return nil
		}
		left, millis := uint64(max(item.Deadline-unit.origin(c), 0)), uint64(unit.millis)
		c.Reply.Int(int64((left + millis/2) / millis))
		return nil
	}
}

func persist(c *engine.Call) error {
	c.Reply.Flag(c.DB.Use(c.Args[0]) && removeDeadline(c, c.Args[0]))
	return nil
}

func removeDeadline(c *engine.Call, key []byte) (had bool) {
	if c.DB.Deadline(key) == keyspace.NoDeadline {
		return false
	}
	c.DB.SetDeadline(key, keyspace.NoDeadline)
	c.DB.Changed(key, "persist")
	return true
}
