package scripting

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// flags are what a script or a function declares about itself.
type flags uint8

// The flags, in the order of flagNames.
const (
	noWrites flags = 1 << iota
	allowOOM
	allowStale
	noCluster
	allowCrossSlotKeys
	// undeclared marks a script without a shebang, which is judged command by command.
	undeclared
)

var flagNames = []string{"no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"}

func (f flags) has(either flags) bool {
	return f&either != 0
}

// add reports whether the name is a flag's.
func (f *flags) add(name string) bool {
	at := slices.Index(flagNames, name)
	if at >= 0 {
		*f |= 1 << at
	}
	return at >= 0
}

func (f flags) names() (names []string) {
	for at, name := range flagNames {
		if f.has(1 << at) {
			names = append(names, name)
		}
	}
	return names
}

// OnlyReads reports whether a request runs code that has the no-writes flag.
func (h *Host) OnlyReads(command *engine.Command, request [][]byte) bool {
	switch command.Name {
	case "eval":
		declared, _, err := parseShebang(string(request[1]))
		return err == nil && declared.has(noWrites)
	case "evalsha":
		p := h.scripts.find(request[1])
		return p != nil && p.flags.has(noWrites)
	case "fcall":
		f := h.libraries.functions[strings.ToLower(string(request[1]))]
		return f != nil && f.flags.has(noWrites)
	}
	return false
}
