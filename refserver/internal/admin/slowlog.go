package admin

import (
	"fmt"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func (l *slowlog) commands() engine.Handlers {
	return engine.Handlers{
		"slowlog|get": l.slowlogGet,
		"slowlog|len": func(c *engine.Call) error {
			c.Reply.Count(len(l.entries))
			return nil
		},
		"slowlog|reset": l.slowlogReset,
		"slowlog|help": engine.Help(
			"GET [<count>]: The latest slow commands; 10 of them, or all for -1.",
			"LEN: How many are kept.",
			"RESET: Forgets them.",
		),
	}
}

type slowlog struct {
	entries []slowEntry // the oldest first
	nextID  int64
}

type slowEntry struct {
	id, unix, micros int64
	request          []string
	addr, name       string
}

func (l *slowlog) add(c *engine.Call) {
	if c.Server.Loading() || c.Client.Blocked() || c.Command.Has("skip_slowlog") {
		return
	}
	c.Server.Stats.Slow.Add(c.Duration)
	c.Command.Stats.Slow.Add(c.Duration)
	client, cfg := c.Client.Principal(), c.Server.Config
	l.entries = append(l.entries, slowEntry{
		id: l.nextID, unix: c.Server.Time.Data().Unix(), micros: c.Duration.Microseconds(),
		request: abridged(redacted(c), int(cfg.SlowlogEntryMaxArgc), int(cfg.SlowlogEntryMaxStringLen)),
		addr:    client.Addr, name: client.Name,
	})
	l.nextID++
	l.trim(cfg.SlowlogMaxLen)
}

func (l *slowlog) trim(capacity int64) {
	l.entries = l.entries[max(int64(len(l.entries))-capacity, 0):]
}

func abridged(request [][]byte, maxWords, maxBytes int) (words []string) {
	for i, word := range request {
		switch {
		case i == maxWords-1 && len(request) > maxWords:
			return append(words, fmt.Sprintf("... (%d more arguments)", len(request)-i))
		case len(word) > maxBytes:
			words = append(words, fmt.Sprintf("%s... (%d more bytes)", word[:maxBytes], len(word)-maxBytes))
		default:
			words = append(words, string(word))
		}
	}
	return words
}

func (l *slowlog) slowlogGet(c *engine.Call) (err error) {
	const all = -1
	count := int64(10)
	switch len(c.Args) {
	case 0:
	case 1:
		count, err = engine.IntAtLeast(c.Args[0], all, "ERR count should be greater than or equal to -1")
	default:
		err = c.SubcommandError()
	}
	if err != nil {
		return err
	}
	entries := l.entries
	if count != all {
		entries = entries[max(int64(len(entries))-count, 0):]
	}
	c.Reply.Array(len(entries))
	for _, entry := range slices.Backward(entries) {
		c.Reply.Array(6)
		c.Reply.Int(entry.id)
		c.Reply.Int(entry.unix)
		c.Reply.Int(entry.micros)
		c.Reply.Texts(entry.request...)
		c.Reply.Text(entry.addr)
		c.Reply.Text(entry.name)
	}
	return nil
}

func (l *slowlog) slowlogReset(c *engine.Call) error {
	l.entries = nil
	c.Reply.OK()
	return nil
}
