package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
)

// Handler is the meaning of a command. Arity, permissions, transactions and
// statistics are the dispatcher's work. A handler writes one reply, or returns
// an error, which replaces whatever it had written.
type Handler func(*Call) error

// Handlers are handlers by the catalog's names, such as "get" and "config|get".
// The catalog lists no subcommand of DEBUG, so "debug|sleep" checks its own number of Args.
type Handlers map[string]Handler

// Merge returns the handlers of all the tables, which must not share a name.
func Merge(tables ...Handlers) Handlers {
	size := 0
	for _, table := range tables {
		size += len(table)
	}
	all := make(Handlers, size)
	for _, table := range tables {
		for name, handler := range table {
			before := len(all)
			if all[name] = handler; len(all) == before {
				panic("engine: two handlers for " + name)
			}
		}
	}
	return all
}

// Command is a command or subcommand in one server.
type Command struct {
	*catalog.Command
	Stats CommandStats
	// Module is the module that added the command, if any.
	Module string
	// FindKeys, if set, overrules the key specifications.
	FindKeys func(request [][]byte) []catalog.Key
	// FindChannels, if set, gives the channels that a request needs access to.
	FindChannels func(request [][]byte) []Channel

	handler     Handler
	flags       commandFlags
	words       int // how many words name it
	subcommands map[string]*Command
}

// CommandStats are a command's figures in INFO.
type CommandStats struct {
	Calls, Rejected, Failed int64
	Time                    time.Duration
	Slow                    SlowCalls
	// Latency is nil until latency-tracking has recorded a call.
	Latency *Histogram
}

// commandFlags are the catalog's flags that the dispatcher reads on each call.
type commandFlags uint16

const (
	writes commandFlags = 1 << iota
	mayReplicate
	growsMemory
	needsNoAuth
	notInMulti
	runsWhileBusy
	runsWhileLoading
	runsWhileSubscribed
	neverQueued
	needsEnabling
)

var flagsByName = map[string]commandFlags{
	"write": writes, "denyoom": growsMemory, "no_auth": needsNoAuth, "no_multi": notInMulti,
	"allow_busy": runsWhileBusy, "loading": runsWhileLoading, "may_replicate": mayReplicate,
}

// unlistedFlags gives the commands with each flag that COMMAND does not show.
var unlistedFlags = map[commandFlags]string{
	mayReplicate:        "eval evalsha fcall publish spublish pfcount",
	runsWhileSubscribed: "subscribe psubscribe ssubscribe unsubscribe punsubscribe sunsubscribe ping quit reset",
	neverQueued:         "multi exec discard watch quit reset",
	needsEnabling:       "debug module|load module|loadex module|unload",
}

// Writes reports whether the command has the write flag.
func (c *Command) Writes() bool { return c.flags&writes != 0 }

// Propagates reports whether the command writes, or may reach replicas without writing.
func (c *Command) Propagates() bool { return c.flags&(writes|mayReplicate) != 0 }

// GrowsMemory reports whether the command is refused when memory is full.
func (c *Command) GrowsMemory() bool { return c.flags&growsMemory != 0 }

// Children returns the subcommands that have a handler, sorted.
func (c *Command) Children() []*Command {
	return sortedCommands(c.subcommands)
}

// newCommands returns a Command without a handler for each spec, followed by those of its subcommands.
func newCommands(specs ...*catalog.Command) (commands []Command) {
	for _, spec := range specs {
		commands = append(append(commands, newCommand(spec)), newCommands(spec.Subcommands...)...)
	}
	return commands
}

func newCommand(spec *catalog.Command) Command {
	c := Command{Command: spec, words: 1 + strings.Count(spec.Name, "|")}
	for _, flag := range spec.Flags {
		c.flags |= flagsByName[flag]
	}
	for flag, names := range unlistedFlags {
		if slices.Contains(strings.Fields(names), spec.Name) {
			c.flags |= flag
		}
	}
	// These could save or replace a keyspace that is only half there.
	if slices.Contains([]string{"debug", "config|set", "exec"}, spec.Name) {
		c.flags &^= runsWhileLoading
	}
	return c
}

// ArityError is the error for a wrong number of arguments.
func (c *Command) ArityError() error {
	name := c.Name
	if c.Module == "" && c.Has("module") { // The vector sets register theirs in upper case.
		name = strings.ToUpper(name)
	}
	return Errorf("wrong number of arguments for '%s' command", name)
}
