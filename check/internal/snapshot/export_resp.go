package snapshot

import (
	"bufio"
	"fmt"
	"strconv"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
)

func checkExpressible(record *rdb.Record) error {
	const advice = "which no command can make: load the file in a server with that module, or export it as jsonl"
	switch _, isModule := record.Value.(*rdb.Module); {
	case record.Kind == rdb.KindEarlyFunction:
		return fmt.Errorf("the function %s is of a release candidate of Redis 7.0, which no release can load", describe.Name(record.Key))
	case record.Kind == rdb.KindModuleAux:
		return fmt.Errorf("the file holds data of the module type %s, %s", record.Module.Name(), advice)
	case isModule:
		return fmt.Errorf("key %s has the module type %s, %s", describe.Name(record.Key), record.Module.Name(), advice)
	case record.HasMetadata:
		return fmt.Errorf("key %s carries a module's metadata, which no command can make", describe.Name(record.Key))
	}
	return nil
}

// commands writes records as the commands that make them.
type commands struct {
	out *bufio.Writer
	db  int
	err error
}

// setsCounters reports whether a command only sets the counters from which Redis 7.0 and later tell a group's lag.
func setsCounters(words []string) bool {
	return words[0] == "XSETID" && len(words) > 3 || words[0] == "XGROUP" && words[1] == "SETID"
}

func (c *commands) send(words ...string) {
	if setsCounters(words) {
		// Redis 6.2 has no such counters. It loses no data by that, so its refusal must not fail the import.
		key := words[1]
		if words[0] == "XGROUP" {
			key = words[2]
		}
		words = append([]string{"EVAL", "redis.pcall(unpack(ARGV))", "1", key}, words...)
	}
	_, c.err = c.out.Write(resp.AppendCommand(c.out.AvailableBuffer(), words...)) // The writer repeats its first error.
}

func (c *commands) write(record *rdb.Record) error {
	if record.Kind == rdb.KindFunction {
		c.send("FUNCTION", "LOAD", "REPLACE", record.Text)
	}
	if record.Kind != rdb.KindKey {
		return c.err
	}
	if record.DB != c.db {
		c.db = record.DB
		c.send("SELECT", strconv.Itoa(c.db))
	}
	if _, isString := record.Value.(rdb.String); !isString {
		// Without this, an import that is run again would double each list.
		c.send("DEL", string(record.Key))
	}
	record.Commands(c.send)
	return c.err
}
