package mutation

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// strayMutants send something more after each way in which a wait or a subscription ends.
func strayMutants(command *catalog.Command) []Mutant {
	var mutants []Mutant
	add := func(occasion string, applies func(request []string, sound resp.Value) bool, stray rewrite) {
		mutants = append(mutants, Mutant{Fault: Stray, Option: occasion, plant: func(request []string, sound resp.Value) (proxy.Change, bool) {
			return proxy.Change{Stray: stray}, applies(request, sound)
		}})
	}
	again := func(reply resp.Value) resp.Value { return reply }
	if command.Has("blocking") {
		add("when served", func(_ []string, v resp.Value) bool { return v.Kind != 0 && !v.IsNull() && !v.IsError() }, again)
		add("when unblocked with ERROR", func(_ []string, v resp.Value) bool { return strings.HasPrefix(v.Text, "UNBLOCKED") }, again)
	}
	if command.Has("blocking") && len(command.KeySpecs) > 0 {
		// Only CLIENT UNBLOCK ends a wait with a null if its timeout is 0.
		add("when unblocked", func(request []string, v resp.Value) bool { return v.IsNull() && slices.Contains(request, "0") }, again)
		add("at its timeout", func(request []string, v resp.Value) bool { return v.IsNull() && !slices.Contains(request, "0") }, again)
	}
	if strings.HasSuffix(command.Name, "unsubscribe") {
		add("after the last confirmation", func(_ []string, v resp.Value) bool { return len(v.Items) == 3 && v.Items[2].Int == 0 }, lateMessage)
	}
	return mutants
}

func lateMessage(confirmation resp.Value) resp.Value {
	bulk := func(text string) resp.Value { return resp.Value{Kind: resp.Bulk, Text: text} }
	return resp.Value{Kind: confirmation.Kind, Items: []resp.Value{bulk("message"), bulk("channel"), bulk("late")}}
}

// counters are the commands that count what a write of each group has left.
var counters = map[string][]string{
	"string": {"strlen"}, "bitmap": {"bitcount"}, "hyperloglog": {"pfcount"}, "array": {"arlen", "arcount"},
	"list": {"llen"}, "hash": {"hlen"}, "set": {"scard"}, "sorted-set": {"zcard"},
	"stream": {"xlen", "xpending", "xinfo|stream", "xinfo|groups", "xinfo|consumers"},
}

// miscountMutants have one reader at a time count one too many, once a write has run.
func miscountMutants(all *catalog.Catalog, command *catalog.Command) []Mutant {
	var mutants []Mutant
	for _, name := range counters[command.Group] {
		if reader := all.Lookup(name); reader != nil && command.Has("write") {
			mutants = append(mutants, Mutant{
				Fault: Miscounted, Option: "in " + catalog.Spell(name), reader: reader, plant: everywhere(plus(1)).plant,
			})
		}
	}
	return mutants
}

// cursorMutants have a scan of a key that yields nothing give back the cursor that it was sent.
func cursorMutants(command *catalog.Command) []Mutant {
	const cursorAt = 2
	if len(command.Arguments) < cursorAt || command.Arguments[cursorAt-1].Name != "cursor" {
		return nil
	}
	return []Mutant{{Fault: CursorKept, plant: func(request []string, sound resp.Value) (proxy.Change, bool) {
		if len(sound.Items) != 2 || len(sound.Items[1].Items) > 0 || sound.Items[0].Text != "0" {
			return proxy.Change{}, false
		}
		kept := resp.Value{Kind: resp.Array, Items: []resp.Value{{Kind: resp.Bulk, Text: request[cursorAt]}, sound.Items[1]}}
		return proxy.Answer(func() resp.Value { return kept }), request[cursorAt] != "0"
	}}}
}
