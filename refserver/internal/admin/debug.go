package admin

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

var debugCommands = engine.Handlers{
	"debug|populate":          debugPopulate,
	"debug|sleep":             withOneArg(debugSleep),
	"debug|set-active-expire": withOneArg(debugSetActiveExpire),
	"debug|object":            withOneArg(debugObject),
	"debug|protocol":          withOneArg(debugProtocol),
	"debug|log":               withOneArg(debugLog),
	"debug|error":             withOneArg(func(c *engine.Call) error { return engine.Error(c.Args[0]) }),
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
	c.Reply.OK()
	return nil
}

// debugSleep holds up every client, which is its purpose.
func debugSleep(c *engine.Call) error {
	seconds, _ := number.ParseLoose(c.Args[0])
	time.Sleep(time.Duration(seconds * float64(time.Second)))
	c.Reply.OK()
	return nil
}

func debugSetActiveExpire(c *engine.Call) error {
	on, _ := resp.ParseInt(c.Args[0])
	c.Server.NoActiveExpiry = on == 0
	c.Reply.OK()
	return nil
}

// debugObject also finds a key that has expired and is still stored.
func debugObject(c *engine.Call) error {
	const payloadFrame = 1 + rdb.PayloadFooterSize // the type and the footer
	item, found := c.DB.For(keyspace.KeepExpired).Peek(c.Args[0])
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
	c.Reply.Status(fmt.Sprintf("Value at:0x0 refcount:1 encoding:%s serializedlength:%d lru:%d lru_seconds_idle:%d",
		item.Encoding(), len(payload)-payloadFrame, lruClock(c.Server.Time.Data().Add(-item.Idle)), item.Idle/time.Second))
	return nil
}

func debugLog(c *engine.Call) error {
	c.Server.Log.Warn("DEBUG LOG", "message", string(c.Args[0]))
	c.Reply.OK()
	return nil
}

// protocolSamples has a reply of each type, in RESP2 and in RESP3, for those who
// test a client.
var protocolSamples = map[string][2]string{
	"string":   {"$11\r\nHello World\r\n", "$11\r\nHello World\r\n"},
	"integer":  {":12345\r\n", ":12345\r\n"},
	"double":   {"$5\r\n3.141\r\n", ",3.141\r\n"},
	"bignum":   {"$37\r\n1234567999999999999999999999999999999\r\n", "(1234567999999999999999999999999999999\r\n"},
	"null":     {"$-1\r\n", "_\r\n"},
	"array":    {"*3\r\n:0\r\n:1\r\n:2\r\n", "*3\r\n:0\r\n:1\r\n:2\r\n"},
	"set":      {"*3\r\n:0\r\n:1\r\n:2\r\n", "~3\r\n:0\r\n:1\r\n:2\r\n"},
	"map":      {"*6\r\n:0\r\n:0\r\n:1\r\n:1\r\n:2\r\n:0\r\n", "%3\r\n:0\r\n#f\r\n:1\r\n#t\r\n:2\r\n#f\r\n"},
	"verbatim": {"$25\r\nThis is a verbatim\nstring\r\n", "=29\r\ntxt:This is a verbatim\nstring\r\n"},
	"true":     {":1\r\n", "#t\r\n"},
	"false":    {":0\r\n", "#f\r\n"},
}

func debugProtocol(c *engine.Call) error {
	name := strings.ToLower(string(c.Args[0]))
	if sample, found := protocolSamples[name]; found {
		c.Reply.Raw([]byte(sample[c.Client.Protocol()-2]))
		return nil
	}
	switch {
	case name == "attrib":
		if c.Reply.RESP3() {
			c.Reply.Raw([]byte("|1\r\n$14\r\nkey-popularity\r\n*2\r\n$7\r\nkey:123\r\n:90\r\n"))
		}
		c.Reply.Text("Some real reply following the attribute")
		return nil
	case name == "push" && c.Reply.RESP3():
		push := c.Client.Push()
		push.Push(2)
		push.Field("server-cpu-usage").Int(42)
		c.Reply.Text("Some real reply following the push reply")
		return nil
	case name == "push":
		return engine.Error("ERR RESP2 is not supported by this command")
	}
	return engine.Error("ERR Wrong protocol type name. Please use one of the following:" +
		" string|integer|double|bignum|null|array|set|map|attrib|push|verbatim|true|false")
}
