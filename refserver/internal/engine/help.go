package engine

import (
	"slices"
	"strings"
)

// Help returns the handler of a HELP subcommand. Each entry has the form
// "SYNTAX: what it does".
func Help(entries ...string) Handler {
	entries = append(slices.Clone(entries), "HELP: This list.")
	return func(c *Call) error {
		name, _, _ := strings.Cut(c.Command.Name, "|")
		c.Reply.Array(1 + 2*len(entries))
		c.Reply.Status(strings.ToUpper(name) + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:")
		for _, entry := range entries {
			syntax, meaning, _ := strings.Cut(entry, ": ")
			c.Reply.Status(syntax)
			c.Reply.Status("    " + meaning)
		}
		return nil
	}
}
