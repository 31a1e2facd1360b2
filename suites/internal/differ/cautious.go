package differ

import (
	"slices"
	"strings"
)

// Valid commands in an order that nobody has tried can bring a server down too. So
// where one holds the user's keys, an episode is cautious: beyond what the guard
// asks, it keeps to the rules in this file, and has no transactions.

// reservedKeys are for the groups that decode another type's value, so that they are
// never given one that other commands wrote.
var reservedKeys = map[string][]string{
	"hyperloglog": strings.Fields("h1 h2 h3"),
	"geo":         strings.Fields("g1 g2 g3"),
	"bitmap":      strings.Fields("b1 b2 b3"),
}

// lastOrdinaryIndex is as far as a cautious episode reads an array.
const lastOrdinaryIndex = "1048576"

func (c call) isCautious() bool {
	reserved := reservedKeys[c.command.Group]
	isShared := func(key string) bool { return !slices.Contains(reserved, key) }
	switch {
	case reserved != nil && slices.ContainsFunc(c.keys(), isShared):
		return false
	case c.command.Group == "module":
		// A vector set answers from other threads, and several releases have fixed crashes in that.
		return false
	case c.is("sort", "sort_ro"):
		// Kvrocks aborts if a weight is missing.
		return !c.has("BY") || !c.has("ALPHA")
	default:
		// Only a transaction keeps such a call from waiting.
		return !c.mayBlock()
	}
}

// storedResult returns the key in which a call stores what it computed from other keys.
// A cautious episode removes that at once, since servers build it in ways that their
// other commands do not expect: miniredis dies of the empty set that SINTERSTORE leaves.
func (c call) storedResult() (key string, found bool) {
	keys := c.keys()
	switch {
	case len(keys) < 2:
		return "", false
	case strings.HasSuffix(c.command.Name, "store") || c.is("bitop"):
		return keys[0], true
	default:
		return keys[len(keys)-1], c.has("STORE")
	}
}
