package engine

import (
	"maps"
	"slices"
	"strings"
)

var debugHandlers = map[string]Handler{}

// RegisterDebug is Register for DEBUG's subcommands, which the catalog does not
// list, by names such as "digest". Each handler checks its number of Args.
func RegisterDebug(byName map[string]Handler) {
	maps.Copy(debugHandlers, byName)
}

func init() {
	Register(map[string]Handler{"debug": runDebug})
}

func runDebug(c *Call) error {
	if len(c.Args) == 1 && Is(c.Args[0], "HELP") {
		names := strings.Join(slices.Sorted(maps.Keys(debugHandlers)), ", ")
		return Help(strings.ToUpper(names) + ": Aids for testing, with the arguments that Redis takes.")(c)
	}
	handler := debugHandlers[strings.ToLower(string(c.Args[0]))]
	if handler == nil {
		return c.SubcommandError()
	}
	c.Args = c.Args[1:]
	return handler(c)
}
