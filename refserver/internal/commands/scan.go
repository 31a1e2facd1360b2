package commands

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var scanCommands = engine.Handlers{"keys": listKeys, "scan": scanKeys}

// scan is the arguments of SCAN, HSCAN, SSCAN or ZSCAN.
type scan struct {
	cursor   uint64
	count    int
	pattern  string
	typeName *string
	noValues bool
}

// parseCursor refuses a negative integer, but is otherwise as lenient as C's
// strtoul: it skips leading space, takes a sign and stops at a NUL.
func parseCursor(arg []byte) (uint64, error) {
	const errCursor = engine.Error("ERR invalid cursor")
	text, _, _ := strings.Cut(string(arg), "\x00")
	if n, isInt := resp.ParseInt(text); isInt && n < 0 {
		return 0, errCursor
	}
	digits, negative := strings.CutPrefix(strings.TrimLeft(text, " \t\n\v\f\r"), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	cursor, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return 0, errCursor
	}
	if negative {
		cursor = -cursor
	}
	return cursor, nil
}

// parseScan reads a cursor and the options after it.
func parseScan(c *engine.Call, args [][]byte) (s scan, err error) {
	s = scan{count: 10, pattern: "*"}
	s.cursor, err = parseCursor(args[0])
	for options := engine.Options(args[1:]); options.More() && err == nil; {
		switch {
		case options.Valued("MATCH", 1):
			s.pattern = string(options.Next())
		case options.Valued("COUNT", 1):
			var count int64
			if count, err = engine.Int(options.Next()); err == nil && count < 1 {
				err = engine.ErrSyntax
			}
			s.count = int(min(count, math.MaxInt32))
		case c.Command.Name == "scan" && options.Valued("TYPE", 1):
			s.typeName = new(string(options.Next()))
		case options.Flag("NOVALUES"):
			if s.noValues = true; c.Command.Name != "hscan" {
				err = engine.Error("ERR NOVALUES option can only be used in HSCAN")
			}
		default:
			err = engine.ErrSyntax
		}
	}
	return s, err
}

func (s scan) matches(name string) bool {
	return s.pattern == "*" || glob.Match(s.pattern, name)
}

func (scan) reply(c *engine.Call, cursor uint64, items []string) {
	c.Reply.Array(2)
	c.Reply.Text(strconv.FormatUint(cursor, 10))
	c.Reply.Texts(items...)
}

func scanKeys(c *engine.Call) error {
	s, err := parseScan(c, c.Args)
	if err != nil {
		return err
	}
	keys, needsLookups := make([]string, 0, min(s.count, c.DB.Len())), s.typeName != nil
	cursor := c.DB.Scan(s.cursor, s.count, func(key string, deadline int64) {
		if s.matches(key) {
			keys, needsLookups = append(keys, key), needsLookups || c.DB.Expired(keyspace.Item{Deadline: deadline})
		}
	})
	// A lookup may drop an expired key, which cannot be done during the scan.
	keys = slices.DeleteFunc(keys, func(key string) bool {
		if !needsLookups {
			return false
		}
		holds := c.DB.Type([]byte(key))
		return holds == "none" || s.typeName != nil && !strings.EqualFold(holds, *s.typeName)
	})
	c.PropagateApart()
	s.reply(c, cursor, keys)
	return nil
}

func listKeys(c *engine.Call) error {
	filter := scan{pattern: string(c.Args[0])}
	mark, n := c.Reply.Mark(), 0
	c.DB.Scan(0, math.MaxInt, func(key string, deadline int64) {
		if filter.matches(key) && !c.DB.Expired(keyspace.Item{Deadline: deadline}) {
			c.Reply.Text(key)
			n++
		}
	})
	c.Reply.Enclose(mark, resp.Array, n)
	return nil
}
