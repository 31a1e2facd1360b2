package admin

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

func init() {
	engine.RegisterDebug(map[string]engine.Handler{
		"populate":          debugPopulate,
		"sleep":             withOneArg(debugSleep),
		"set-active-expire": withOneArg(debugSetActiveExpire),
		"object":            withOneArg(debugObject),
		"log":               withOneArg(debugLog),
		"error":             withOneArg(func(c *engine.Call) error { return engine.Error(c.Args[0]) }),
	})
}

func withOneArg(handler engine.Handler) engine.Handler {
	return func(c *engine.Call) error {
		if len(c.Args) != 1 {
			return c.SubcommandError()
		}
		return handler(c)
	}
}

// debugPopulate adds key:N = value:N where there is no such key. As in Redis,
// the keys reach neither the AOF nor replicas.
func debugPopulate(c *engine.Call) error {
	if len(c.Args) == 0 || len(c.Args) > 3 {
		return c.SubcommandError()
	}
	count, err := engine.IntAtLeast(c.Args[0], 0, engine.ErrNotPositive)
	prefix, size := []byte("key:"), int64(0)
	if len(c.Args) > 1 {
		prefix = append(bytes.Clone(c.Args[1]), ':')
	}
	if err == nil && len(c.Args) > 2 {
		size, err = engine.IntAtLeast(c.Args[2], 0, engine.ErrNotPositive)
	}
	if err == nil {
		err = c.CheckStringLength(size)
	}
	if err != nil {
		return err
	}
	c.PropagateNothing()
	var key, text []byte
	padded := make([]byte, size)
	for n := range count {
		key = strconv.AppendInt(append(key[:0], prefix...), n, 10)
		text = strconv.AppendInt(append(text[:0], "value:"...), n, 10)
		if c.DB.Exists(key) {
			continue
		}
		if size > 0 {
			copy(padded, text) // The texts only get longer.
			c.DB.SetString(key, padded, keyspace.NoDeadline)
		} else {
			c.DB.SetString(key, text, keyspace.NoDeadline)
		}
		c.DB.Changed(key, "")
	}
	return c.Reply.OK()
}

// debugSleep holds up every client, which is its purpose.
func debugSleep(c *engine.Call) error {
	seconds, _ := number.ParseLoose(c.Args[0])
	time.Sleep(time.Duration(seconds * float64(time.Second)))
	return c.Reply.OK()
}

func debugSetActiveExpire(c *engine.Call) error {
	on, _ := resp.ParseInt(c.Args[0])
	c.Server.NoActiveExpiry = on == 0
	return c.Reply.OK()
}

// debugObject also finds a key that has expired and is still stored.
func debugObject(c *engine.Call) error {
	const payloadFrame = 1 + 2 + rdb.ChecksumSize // the type, the version and the checksum
	keys := c.Server.Keys
	defer func(was keyspace.ExpiryMode) { keys.Expiry = was }(keys.Expiry)
	keys.Expiry = keyspace.KeepExpired
	item, found := c.DB.Peek(c.Args[0])
	if !found {
		return engine.ErrNoSuchKey
	}
	stored, err := rdbvalue.Encode(item)
	if err != nil {
		return err
	}
	payload, err := rdb.Dump(stored)
	if err != nil {
		return err
	}
	return c.Reply.Status(fmt.Sprintf("Value at:0x0 refcount:1 encoding:%s serializedlength:%d lru:%d lru_seconds_idle:%d",
		item.Encoding(), len(payload)-payloadFrame, lruClock(c.Server.Now().Add(-item.Idle)), item.Idle/time.Second))
}

func debugLog(c *engine.Call) error {
	c.Server.Log.Warn("DEBUG LOG", "message", string(c.Args[0]))
	return c.Reply.OK()
}
