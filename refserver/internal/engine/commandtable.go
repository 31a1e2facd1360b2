package engine

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/catalog"
)

// CommandTable is a server's commands, by the names that clients call them.
type CommandTable struct {
	byName map[string]*Command
	recent recentCommands
	// all is nil until All has sorted it, which INFO would otherwise do each time.
	all []*Command
}

func (t *CommandTable) changed() {
	t.recent = recentCommands{}
	t.all = nil
}

// catalogCommands are worked out once, and copied by each server, so that a test's starts quickly.
var catalogCommands = sync.OnceValue(func() []Command { return newCommands(catalog.For(Profile).Commands...) })

func (t *CommandTable) build(specs []*catalog.Command, handlers Handlers, renames [][]string) error {
	t.byName = make(map[string]*Command, len(catalog.For(Profile).Commands))
	t.install(slices.Concat(catalogCommands(), newCommands(specs...)), handlers)
	t.Add(catalog.For(Profile).Lookup("debug"), Handlers{"debug": debugHandler(handlers)})
	for _, line := range renames {
		if err := t.rename(line); err != nil {
			return fmt.Errorf("rename-command %s: %w", line[0], err)
		}
	}
	return nil
}

// Add takes in a command, with those of its subcommands that
// have a handler. It adds nothing if none has.
func (t *CommandTable) Add(spec *catalog.Command, byName Handlers) {
	t.install(newCommands(spec), byName)
}

// install gives the result of newCommands its handlers, and takes in those that have one.
func (t *CommandTable) install(commands []Command, byName Handlers) {
	for len(commands) > 0 {
		c := &commands[0]
		c.handler = byName[c.Name]
		for i := range c.Subcommands {
			sub := &commands[1+i]
			if sub.handler = byName[sub.Name]; sub.handler == nil {
				continue
			}
			if c.subcommands == nil {
				c.subcommands = make(map[string]*Command, len(c.Subcommands))
			}
			c.subcommands[sub.Name[len(c.Name+"|"):]] = sub
		}
		if c.handler != nil || c.subcommands != nil {
			t.byName[c.Name] = c
		}
		commands = commands[1+len(c.Subcommands):]
	}
	t.changed()
}

// Remove takes a top-level command away.
func (t *CommandTable) Remove(name string) {
	delete(t.byName, name)
	t.changed()
}

func (t *CommandTable) rename(args []string) error {
	if len(args) != 2 {
		return errors.New("it takes a command and its new name")
	}
	from, to := strings.ToLower(args[0]), strings.ToLower(args[1])
	c := t.byName[from]
	if catalog.For(Profile).Lookup(from) == nil && c == nil {
		return errors.New("no such command")
	}
	delete(t.byName, from)
	if t.byName[to] != nil {
		return errors.New("the new name is taken")
	}
	if to != "" && c != nil {
		t.byName[to] = c
	}
	return nil
}

// TopLevel returns the top-level commands, sorted.
func (t *CommandTable) TopLevel() []*Command {
	return sortedCommands(t.byName)
}

// All returns every command, each followed by its subcommands.
func (t *CommandTable) All() []*Command {
	if t.all == nil {
		for _, c := range t.TopLevel() {
			t.all = append(append(t.all, c), c.Children()...)
		}
	}
	return slices.Clone(t.all)
}

func sortedCommands(byName map[string]*Command) []*Command {
	return slices.SortedFunc(maps.Values(byName), func(a, b *Command) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// Find finds "get" or "config|get" in any letter case, or returns nil.
func (t *CommandTable) Find(name string) *Command {
	parent, sub, isSub := strings.Cut(name, "|")
	c := find(t.byName, []byte(parent))
	if c == nil || !isSub {
		return c
	}
	return find(c.subcommands, []byte(sub))
}

// Resolve finds the command that a request calls and checks its arity. With an
// error, the command is nil if it is unknown.
func (t *CommandTable) Resolve(request [][]byte) (*Command, error) {
	c := t.recent.find(t.byName, request[0])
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

func find(byName map[string]*Command, name []byte) *Command {
	lower := make([]byte, 0, 32)
	for _, b := range name {
		lower = append(lower, toLower(b))
	}
	return byName[string(lower)]
}

// recentCommands spares the few commands that an application sends the search, and the change of letter case.
type recentCommands [128]struct {
	spelling []byte
	command  *Command
}

func (all *recentCommands) find(byName map[string]*Command, name []byte) *Command {
	size := len(name)
	if size < 2 {
		return find(byName, name)
	}
	r := &all[(size+3*int(name[0])+7*int(name[1])+19*int(name[size/2])+41*int(name[size-1]))%len(all)]
	if r.command == nil || !bytes.Equal(name, r.spelling) {
		if r.command = find(byName, name); r.command != nil {
			r.spelling = append(r.spelling[:0], name...)
		}
	}
	return r.command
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
