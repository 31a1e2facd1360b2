// Package catalog owns the facts about each command in each profile: arity,
// flags, key positions and argument grammar. They are generated from the real
// servers' COMMAND replies by `make catalog`.
package catalog

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/resp"
)

// Command is a command or a subcommand. Treat it as read-only.
type Command struct {
	// Name is lower case. A subcommand's has the form "config|get".
	Name  string `json:"name"`
	Group string `json:"group"`
	Since string `json:"since,omitempty"`
	// Arity counts the name too. A negative arity is a minimum.
	Arity      int      `json:"arity"`
	Flags      []string `json:"flags,omitempty"`
	Categories []string `json:"categories,omitempty"`
	Tips       []string `json:"tips,omitempty"`
	DocFlags   []string `json:"doc_flags,omitempty"`
	// FirstKey, LastKey and KeyStep are what COMMAND gives old clients. Keys is exact.
	FirstKey    int        `json:"first_key,omitempty"`
	LastKey     int        `json:"last_key,omitempty"`
	KeyStep     int        `json:"key_step,omitempty"`
	KeySpecs    []KeySpec  `json:"key_specs,omitempty"`
	Arguments   []Argument `json:"arguments,omitempty"`
	Subcommands []*Command `json:"subcommands,omitempty"`
}

// Argument is a node of a command's grammar.
type Argument struct {
	Name string `json:"name"`
	// Type is key, string, integer, double, pattern, unix-time, pure-token,
	// oneof or block. The last two have Arguments.
	Type string `json:"type"`
	// Token is the keyword that comes first, if any.
	Token    string `json:"token,omitempty"`
	Since    string `json:"since,omitempty"`
	Optional bool   `json:"optional,omitempty"`
	Multiple bool   `json:"multiple,omitempty"`
	// MultipleToken says that Token is repeated with each value.
	MultipleToken bool `json:"multiple_token,omitempty"`
	// KeySpec is a key's index in Command.KeySpecs.
	KeySpec   int        `json:"key_spec,omitempty"`
	Arguments []Argument `json:"arguments,omitempty"`
}

// Spell writes a name such as "config|get" as people type it: "CONFIG GET".
func Spell(name string) string {
	return strings.ToUpper(strings.ReplaceAll(name, "|", " "))
}

// Has reports whether the command has a flag, such as "write".
func (c *Command) Has(flag string) bool {
	return slices.Contains(c.Flags, flag)
}

// Accepts reports whether n words, the name included, satisfy the arity.
func (c *Command) Accepts(n int) bool {
	return n == c.Arity || c.Arity < 0 && n >= -c.Arity
}

// Tokens returns every option keyword in the command's grammar, sorted.
func (c *Command) Tokens() []string {
	tokens := appendTokens(nil, c.Arguments)
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

func appendTokens(tokens []string, arguments []Argument) []string {
	for _, argument := range arguments {
		if argument.Token != "" {
			tokens = append(tokens, strings.ToUpper(argument.Token))
		}
		tokens = appendTokens(tokens, argument.Arguments)
	}
	return tokens
}

// Catalog is one profile's commands.
type Catalog struct {
	// Commands are the top-level commands, sorted by name.
	Commands []*Command

	byName map[string]*Command
}

//go:embed data/*.json
var data embed.FS

var catalogs = func() map[Profile]func() *Catalog {
	loaders := map[Profile]func() *Catalog{}
	for _, profile := range Profiles {
		loaders[profile] = sync.OnceValue(func() *Catalog { return load(profile) })
	}
	return loaders
}()

// For returns the catalog of one of Profiles.
func For(profile Profile) *Catalog {
	return catalogs[profile]()
}

func load(profile Profile) *Catalog {
	c := &Catalog{byName: map[string]*Command{}}
	encoded, err := data.ReadFile("data/" + string(profile) + ".json")
	if err == nil {
		err = json.Unmarshal(encoded, &c.Commands)
	}
	if err != nil {
		panic("catalog: embedded data is broken: " + err.Error())
	}
	for _, command := range c.All() {
		c.byName[command.Name] = command
	}
	return c
}

// All returns every command, each followed by its subcommands.
func (c *Catalog) All() []*Command {
	var all []*Command
	for _, command := range c.Commands {
		all = append(all, command)
		all = append(all, command.Subcommands...)
	}
	return all
}

// Lookup finds "get" or "config|get" in any letter case, or returns nil.
func (c *Catalog) Lookup(name string) *Command {
	return c.byName[strings.ToLower(name)]
}

// Resolve returns the command or subcommand that a request calls. It returns
// the parent for a missing or unknown subcommand, and nil for an unknown command.
func Resolve[T resp.Text](c *Catalog, request []T) *Command {
	if len(request) == 0 {
		return nil
	}
	command := c.Lookup(string(request[0]))
	if command == nil || strings.Contains(command.Name, "|") {
		return nil
	}
	if len(command.Subcommands) > 0 && len(request) > 1 {
		if sub := c.Lookup(command.Name + "|" + string(request[1])); sub != nil {
			return sub
		}
	}
	return command
}

// Find is Resolve for a server that may have more commands than its profile: it
// also asks the newest Redis and Valkey.
func Find(profile Profile, request []string) *Command {
	for _, asked := range []Profile{profile, Redis88, Valkey91} {
		if command := Resolve(For(asked), request); command != nil {
			return command
		}
	}
	return nil
}
