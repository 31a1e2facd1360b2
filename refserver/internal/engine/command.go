package engine

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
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
	all := Handlers{}
	for _, table := range tables {
		for name, handler := range table {
			if all[name] != nil {
				panic("engine: two handlers for " + name)
			}
			all[name] = handler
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

func newCommand(spec *catalog.Command, handler Handler) *Command {
	c := &Command{Command: spec, handler: handler, words: 1 + strings.Count(spec.Name, "|")}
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

func (s *Server) buildCommands(handlers Handlers) error {
	handlers = Merge(handlers, Handlers{"debug": debugHandler(handlers)})
	s.commands = map[string]*Command{}
	for _, spec := range catalog.For(catalog.Redis72).Commands {
		s.AddCommand(spec, handlers)
	}
	for _, line := range s.Config.RenameCommand {
		if err := s.renameCommand(line); err != nil {
			return fmt.Errorf("rename-command %s: %w", line[0], err)
		}
	}
	return nil
}

// AddCommand gives this server a command, with those of its subcommands that
// have a handler. It adds nothing if none has.
func (s *Server) AddCommand(spec *catalog.Command, byName Handlers) {
	c := newCommand(spec, byName[spec.Name])
	subcommands := map[string]*Command{}
	for _, sub := range spec.Subcommands {
		if handler := byName[sub.Name]; handler != nil {
			subcommands[strings.TrimPrefix(sub.Name, spec.Name+"|")] = newCommand(sub, handler)
		}
	}
	if len(subcommands) > 0 {
		c.subcommands = subcommands
	}
	if c.handler != nil || c.subcommands != nil {
		s.commands[spec.Name] = c
		s.recent.forget()
	}
}

// RemoveCommand takes a top-level command away from this server.
func (s *Server) RemoveCommand(name string) {
	delete(s.commands, name)
	s.recent.forget()
}

// KeepCommands takes every other top-level command away from this server.
func (s *Server) KeepCommands(names ...string) {
	maps.DeleteFunc(s.commands, func(_ string, c *Command) bool { return !slices.Contains(names, c.Name) })
	s.recent.forget()
}

func (s *Server) renameCommand(args []string) error {
	if len(args) != 2 {
		return errors.New("it takes a command and its new name")
	}
	from, to := strings.ToLower(args[0]), strings.ToLower(args[1])
	c := s.commands[from]
	if catalog.For(catalog.Redis72).Lookup(from) == nil && c == nil {
		return errors.New("no such command")
	}
	delete(s.commands, from)
	if s.commands[to] != nil {
		return errors.New("the new name is taken")
	}
	if to != "" && c != nil {
		s.commands[to] = c
	}
	return nil
}

// Commands returns the top-level commands, sorted.
func (s *Server) Commands() []*Command {
	return sortedCommands(s.commands)
}

// AllCommands returns every command, each followed by its subcommands.
func (s *Server) AllCommands() []*Command {
	var all []*Command
	for _, c := range s.Commands() {
		all = append(append(all, c), c.Children()...)
	}
	return all
}

func sortedCommands(byName map[string]*Command) []*Command {
	return slices.SortedFunc(maps.Values(byName), func(a, b *Command) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// Command finds "get" or "config|get" in any letter case, or returns nil.
func (s *Server) Command(name string) *Command {
	parent, sub, isSub := strings.Cut(name, "|")
	c := find(s.commands, []byte(parent))
	if c == nil || !isSub {
		return c
	}
	return find(c.subcommands, []byte(sub))
}

// Resolve finds the command that a request calls and checks its arity. With an
// error, the command is nil if it is unknown.
func (s *Server) Resolve(request [][]byte) (*Command, error) {
	c := s.recent.find(s.commands, request[0])
	if c == nil {
		return nil, unknownCommand(request)
	}
	if c.subcommands != nil && len(request) > 1 {
		if c = find(c.subcommands, request[1]); c == nil {
			return nil, Errorf("unknown subcommand '%s'. Try %s HELP.",
				excerpt(request[1], maxExcerpt), strings.ToUpper(string(request[0])))
		}
	}
	if !c.Accepts(len(request)) {
		return c, c.ArityError()
	}
	return c, nil
}

// ArityError is the error for a wrong number of arguments.
func (c *Command) ArityError() error {
	return Errorf("wrong number of arguments for '%s' command", c.Name)
}

func find(byName map[string]*Command, name []byte) *Command {
	lower := make([]byte, 0, 32)
	for _, b := range name {
		lower = append(lower, toLower(b))
	}
	return byName[string(lower)]
}

// recentCommand spares a pipeline of one command the search for each request.
type recentCommand struct {
	spelling []byte
	command  *Command
}

func (r *recentCommand) find(byName map[string]*Command, name []byte) *Command {
	if r.command == nil || !bytes.Equal(name, r.spelling) {
		if r.command = find(byName, name); r.command != nil {
			r.spelling = append(r.spelling[:0], name...)
		}
	}
	return r.command
}

func (r *recentCommand) forget() {
	r.command = nil
}

const maxExcerpt = 128

func unknownCommand(request [][]byte) error {
	var args strings.Builder
	for _, arg := range request[1:] {
		if args.Len() >= maxExcerpt {
			break
		}
		args.WriteString("'" + excerpt(arg, maxExcerpt-args.Len()) + "' ")
	}
	return Errorf("unknown command '%s', with args beginning with: %s", excerpt(request[0], maxExcerpt), &args)
}

// excerpt is the part of an argument that Redis quotes in an error.
func excerpt(arg []byte, limit int) string {
	text, _, _ := strings.Cut(string(arg[:min(len(arg), limit)]), "\x00")
	return text
}
