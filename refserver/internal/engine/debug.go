package engine

import (
	"slices"
	"strings"
)

// debugHandler returns DEBUG, with the subcommands that are among handlers, or nil if there is none.
func debugHandler(handlers Handlers) Handler {
	var names []string
	for name := range handlers {
		if sub, isDebug := strings.CutPrefix(name, "debug|"); isDebug {
			names = append(names, strings.ToUpper(sub))
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	help := Help(strings.Join(names, ", ") + ": Aids for testing, with the arguments that Redis takes.")
	return func(c *Call) error {
		if len(c.Args) == 1 && Is(c.Args[0], "HELP") {
			return help(c)
		}
		handler := handlers["debug|"+strings.ToLower(string(c.Args[0]))]
		if handler == nil {
			return c.SubcommandError()
		}
		c.Args = c.Args[1:]
		return handler(c)
	}
}
