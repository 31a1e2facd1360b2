package modules

import "C"

import (
	"slices"
	"strings"
	"syscall"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// command is a RedisModuleCommand. It reaches the server once OnLoad has succeeded.
type command struct {
	*module
	// declared is its name in the module's letter case.
	declared string
	spec     *catalog.Command
	handle   commandRef
	function cFunction
	// The function can be asked where a request's keys or channels are.
	findsKeys, findsChannels bool
	subcommands              []*command
}

var commands registry[commandRef, command]

// commandFlags gives the catalog's name for each flag, or "" if it has none.
var commandFlags = map[string]string{
	"write": "write", "readonly": "readonly", "admin": "admin", "deny-oom": "denyoom", "deny-script": "noscript",
	"allow-loading": "loading", "pubsub": "pubsub", "random": "", "blocking": "blocking", "allow-stale": "stale",
	"no-monitor": "skip_monitor", "no-slowlog": "skip_slowlog", "fast": "fast", "no-auth": "no_auth",
	"may-replicate": "may_replicate", "getkeys-api": "movablekeys", "getchannels-api": "", "no-cluster": "",
	"no-mandatory-keys": "no_mandatory_keys", "allow-busy": "allow_busy",
}

// newCommand returns nil if the module may not create it.
func (m *module) newCommand(parent, name string, function cFunction, flags cText, first, last, step int32) *command {
	if m.onLoad == nil || strings.ContainsAny(name, " \r\n|@=,") {
		return nil
	}
	spec := &catalog.Command{
		Name: strings.ToLower(parent + name), Group: "module", Arity: -1,
		FirstKey: int(first), LastKey: int(last), KeyStep: int(step),
	}
	for flag := range strings.FieldsSeq(strings.ToLower(flags.String())) {
		listed, known := commandFlags[flag]
		if !known || flag == "no-cluster" && m.host.server.Mode == engine.Cluster {
			return nil
		}
		if listed != "" {
			spec.Flags = append(spec.Flags, listed)
		}
	}
	spec.Flags = append(spec.Flags, "module")
	if function == 0 {
		spec.Arity = -2 // It only holds subcommands.
	}
	if first > 0 {
		if last >= 0 {
			last -= first
		}
		spec.KeySpecs = []catalog.KeySpec{{
			Flags: unknownAccess, Begin: "index", Index: int(first), Find: "range", LastKey: int(last), KeyStep: max(int(step), 1),
		}}
	}
	c := &command{module: m, declared: parent + name, spec: spec, function: function, findsKeys: spec.Has("movablekeys")}
	c.findsChannels = strings.Contains(strings.ToLower(flags.String()), "getchannels-api")
	c.handle = commands.add(c)
	return c
}

func findCommand(among []*command, name string) *command {
	for _, c := range among {
		if strings.EqualFold(c.spec.Name, name) {
			return c
		}
		if sub := findCommand(c.subcommands, name); sub != nil {
			return sub
		}
	}
	return nil
}

//export apiCreateCommand
func apiCreateCommand(ref contextRef, name cText, function cFunction, flags cText, first, last, step int32) status {
	m := ref.get().module
	if m.host.server.Commands.Find(name.String()) != nil || findCommand(m.commands, name.String()) != nil {
		return failed
	}
	c := m.newCommand("", name.String(), function, flags, first, last, step)
	if c != nil {
		m.commands = append(m.commands, c)
	}
	return statusOf(c != nil)
}

//export apiGetCommand
func apiGetCommand(ref contextRef, name cText) commandRef {
	if c := findCommand(ref.get().commands, name.String()); c != nil {
		return c.handle
	}
	return 0
}

//export apiCreateSubcommand
func apiCreateSubcommand(ref commandRef, name cText, function cFunction, flags cText, first, last, step int32) status {
	parent := commands.get(ref)
	if parent == nil || parent.function != 0 || strings.Contains(parent.spec.Name, "|") {
		return failed
	}
	c := parent.newCommand(parent.declared+"|", name.String(), function, flags, first, last, step)
	if c == nil || findCommand(parent.subcommands, c.spec.Name) != nil {
		return failed
	}
	c.spec.Arity = -2
	parent.subcommands = append(parent.subcommands, c)
	parent.spec.Subcommands = append(parent.spec.Subcommands, c.spec)
	return ok
}

//export apiSetCommandACLCategories
func apiSetCommandACLCategories(ref commandRef, names cText) status {
	c := commands.get(ref)
	if c == nil || c.onLoad == nil {
		return failed
	}
	var categories []string
	for name := range strings.FieldsSeq(strings.ToLower(names.String())) {
		has := func(other *catalog.Command) bool { return slices.Contains(other.Categories, "@"+name) }
		if !slices.ContainsFunc(catalog.For(engine.Profile).All(), has) {
			return fail(syscall.EINVAL)
		}
		categories = append(categories, "@"+name)
	}
	c.spec.Categories = categories
	return ok
}

func (c *command) install() {
	family := append([]*command{c}, c.subcommands...)
	handlers := engine.Handlers{}
	for _, member := range family {
		handlers[member.spec.Name] = member.serve
	}
	c.host.server.Commands.Add(c.spec, handlers)
	for _, member := range family {
		installed := c.host.server.Commands.Find(member.spec.Name)
		installed.Module = c.name
		if member.findsKeys {
			installed.FindKeys = member.findKeys
		}
		if member.findsChannels {
			installed.FindChannels = member.findChannels
		}
	}
}

func (c *command) uninstall() {
	c.host.server.Commands.Remove(c.spec.Name)
}

func (c *command) serve(call *engine.Call) error {
	// What reaches the log is for the module to say.
	call.PropagateNothing()
	switch {
	case c.unloaded: // A transaction had it queued.
		return engine.Errorf("the module of '%s' was unloaded", c.spec.Name)
	case c.function == 0:
		return call.ArityError()
	case call.Retry:
		return c.host.sleepers[call.Client].retry(call)
	}
	ctx := &context{module: c.module, db: call.DB, client: call.Client, request: call.Request, call: call, command: c.declared}
	ctx.reply = call.Reply
	mark := call.Reply.Mark()
	c.running++
	defer func() { c.running-- }()
	_, err := ctx.run(c.function, call.Request)
	if b := ctx.blocked; b != nil && b.begin(call, err) {
		return nil
	}
	if err != nil {
		return err
	}
	return ctx.outcome(mark)
}
