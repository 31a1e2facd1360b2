package engine

import (
	"slices"

	"github.com/respgauge/respgauge/internal/catalog"
)

// KeyFlags returns what a request does to one of its keys, in the words of
// COMMAND GETKEYSANDFLAGS. For SET and BITFIELD that depends on the options.
func (c *Command) KeyFlags(key catalog.Key, request [][]byte) []string {
	switch {
	case c.Name == "set" && !slices.ContainsFunc(request[3:], func(arg []byte) bool { return Is(arg, "GET") }):
		return []string{"OW", "update"}
	case c.Name == "bitfield" && onlyReadsFields(request[2:]):
		return []string{"RO", "access"}
	}
	return slices.DeleteFunc(slices.Clone(key.Spec.Flags), func(flag string) bool {
		return flag == "variable_flags" || flag == "incomplete"
	})
}

func onlyReadsFields(options Options) bool {
	for options.More() {
		switch {
		case options.Valued("GET", 2):
			options = options[2:]
		case options.Valued("OVERFLOW", 1):
			options = options[1:]
		default:
			return false
		}
	}
	return true
}
