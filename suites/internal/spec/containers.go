package spec

import (
	"strings"

	. "github.com/onsi/gomega"
)

// Container declares what is regular about a command that has subcommands:
// HELP, and the error for one that it lacks.
func Container(describe func(string, func(), ...Trait) bool, command string) bool {
	describe(command, func() {
		It("refuses an unknown subcommand", func(c *Client) {
			Expect(c.Do(command, "nonesuch")).To(BeUnknownSubcommand(command, "nonesuch"))
		})
	})
	return describe(command+" HELP", func() {
		It("replies lines of text", func(c *Client) {
			reply := c.Do(command, "HELP")
			Expect(reply).To(BeHelp())
			Expect(strings.Join(reply.Texts(), " ")).To(ContainSubstring(command))
		})
	})
}

// BeHelp expects lines of text.
func BeHelp() Shape { return BeArrayOfAtLeast(2, BeStatusMatching("")) }

// BeUnknownSubcommand expects the error for a subcommand that a command lacks.
func BeUnknownSubcommand(command, subcommand string) Shape {
	return BeError("ERR unknown subcommand '"+subcommand+"'. Try "+command+" HELP.").
		On(Redis62, BeMisusedSubcommand(command, subcommand))
}

// BeMisusedSubcommand expects the one error that Redis 6.2 has for an unknown
// subcommand and for a wrong number of arguments to one.
func BeMisusedSubcommand(command, subcommand string) Shape {
	return BeError("ERR Unknown subcommand or wrong number of arguments for '" + subcommand + "'. Try " + command + " HELP.")
}
