package admin

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var commandCommands = engine.Handlers{
	"command":      commandInfo,
	"command|info": commandInfo,
	"command|docs": commandDocs,
	"command|count": func(c *engine.Call) error {
		c.Reply.Count(len(c.Server.Commands.TopLevel()))
		return nil
	},
	"command|list":            commandList,
	"command|getkeys":         commandKeys(false),
	"command|getkeysandflags": commandKeys(true),
	"command|help": engine.Help(
		"COUNT: How many commands there are.",
		"DOCS [<command> ...]: The grammar of commands.",
		"GETKEYS <command> [<arg> ...]: The keys in a request.",
		"GETKEYSANDFLAGS <command> [<arg> ...]: The keys in a request, and what it does to each.",
		"INFO [<command> ...]: Arity, flags and key positions. COMMAND alone gives them for all.",
		"LIST [FILTERBY (MODULE|ACLCAT|PATTERN) <value>]: The names of commands and subcommands.",
	),
}

// namedCommands returns nil in place of an unknown name, and all for no names.
func namedCommands(c *engine.Call) []*engine.Command {
	if len(c.Args) == 0 {
		return c.Server.Commands.TopLevel()
	}
	var commands []*engine.Command
	for _, name := range c.Args {
		commands = append(commands, c.Server.Commands.Find(string(name)))
	}
	return commands
}

func knownCommands(c *engine.Call) []*engine.Command {
	return slices.DeleteFunc(namedCommands(c), func(command *engine.Command) bool { return command == nil })
}

func commandInfo(c *engine.Call) error {
	commands := namedCommands(c)
	c.Reply.Array(len(commands))
	for _, command := range commands {
		if command == nil {
			c.Reply.Null()
		} else {
			describeCommand(c.Reply, command)
		}
	}
	return nil
}

func commandDocs(c *engine.Call) error {
	documentCommands(c.Reply, knownCommands(c))
	return nil
}

func commandList(c *engine.Call) error {
	wanted := func(*engine.Command) bool { return true }
	for options := engine.Options(c.Args); options.More(); {
		if !options.Valued("FILTERBY", 2) || len(options) != 2 {
			return engine.ErrSyntax
		}
		switch by, arg := options.Next(), options.Next(); {
		case engine.Is(by, "MODULE"):
			wanted = func(command *engine.Command) bool { return command.Module != "" && command.Module == string(arg) }
		case engine.Is(by, "ACLCAT"):
			category := "@" + strings.ToLower(string(arg))
			wanted = func(command *engine.Command) bool { return slices.Contains(command.Categories, category) }
		case engine.Is(by, "PATTERN"):
			wanted = func(command *engine.Command) bool { return glob.MatchFold(arg, command.Name) }
		default:
			return engine.ErrSyntax
		}
	}
	var names []string
	for _, command := range c.Server.Commands.All() {
		if wanted(command) {
			names = append(names, command.Name)
		}
	}
	c.Reply.Texts(names...)
	return nil
}

func commandKeys(withFlags bool) engine.Handler {
	return func(c *engine.Call) error {
		command, err := c.Server.Commands.Resolve(c.Args)
		isKey := func(spec catalog.KeySpec) bool { return !spec.Has("not_key") }
		switch {
		case command == nil:
			return engine.Error("ERR Invalid command specified")
		case command.FindKeys == nil && !slices.ContainsFunc(command.KeySpecs, isKey):
			return engine.Error("ERR The command has no key arguments")
		case err != nil:
			return engine.Error("ERR Invalid number of arguments specified for command")
		}
		keys := command.Keys(c.Args)
		if !keyCountHolds(command, c.Args) {
			keys = nil
		}
		if len(keys) == 0 && !command.Has("no_mandatory_keys") {
			return engine.Error("ERR Invalid arguments specified for command")
		}
		c.Reply.Array(len(keys))
		for _, key := range keys {
			if withFlags {
				c.Reply.Array(2)
			}
			c.Reply.Bulk(c.Args[key.Position])
			if withFlags {
				c.Reply.StatusSet(command.KeyFlags(key, c.Args)...)
			}
		}
		return nil
	}
}

// keyCountHolds reports whether a request has as many keys as its numkeys says.
func keyCountHolds(command *engine.Command, request [][]byte) bool {
	for _, spec := range command.KeySpecs {
		if spec.Find == "keynum" {
			n, _ := resp.ParseInt(request[spec.Index+spec.KeyNumIndex])
			return n > 0 && n <= int64(len(request)-spec.Index-spec.FirstKey)
		}
	}
	return true
}
