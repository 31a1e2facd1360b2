package engine

import (
	"slices"

	"github.com/respgauge/respgauge/internal/catalog"
)

// Keys locates the keys of a request.
func (c *Command) Keys(request [][]byte) []catalog.Key {
	return c.AppendKeys(nil, request)
}

// AppendKeys is Keys for a caller that has room for them.
func (c *Command) AppendKeys(keys []catalog.Key, request [][]byte) []catalog.Key {
	if c.FindKeys != nil {
		return append(keys, c.FindKeys(request)...)
	}
	return catalog.AppendKeys(keys, c.Command, request)
}

// Channel is a channel among the words of a request.
type Channel struct {
	Position  int
	IsPattern bool
}

// KeyFlags returns what a request does to one of its keys, in the words of
// COMMAND GETKEYSANDFLAGS. For SET, DELEX and BITFIELD that depends on the options.
func (c *Command) KeyFlags(key catalog.Key, request [][]byte) []string {
	switch {
	case c.Name == "set" && !slices.ContainsFunc(request[3:], func(arg []byte) bool { return Is(arg, "GET") }):
		return []string{"OW", "update"}
	case c.Name == "delex" && len(request) == 2:
		return []string{"RM", "delete"}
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
