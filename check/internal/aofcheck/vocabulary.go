package aofcheck

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/redisconf"
	"github.com/respgauge/respgauge/internal/resp"
)

// maxSpellings bounds the names that are remembered, which damage can multiply without end.
const maxSpellings = 4096

var moduleName = regexp.MustCompile(`^_?[A-Za-z][\w-]*(\.[\w-]+)+$`)

// role is what a command does to the commands around it.
type role int

const (
	plain role = iota
	selects
	opens
	closes
)

var roles = map[string]role{"select": selects, "multi": opens, "exec": closes, "discard": closes}

// verb is what the known servers say about one command name.
type verb struct {
	role role
	// command is the newest server's, or nil if none has it. byLoader follows loaders.
	command  *catalog.Command
	byLoader []*catalog.Command
	options  optionRule
	// scope is what the command reaches beyond its keys.
	scope scope
	// isRenamed says that the configuration gave the command this name, and isDisabled that it took the name away.
	isRenamed, isDisabled bool
	// isName says that some server could have a command of this name, and isModule that the name has the form modules use.
	isName, isModule bool
	// meant, if no known server has the command, is a write whose name is one byte from it.
	meant *catalog.Command
	// misspellings counts the commands that were taken for damaged ones of that name.
	misspellings int
	// words and accepting remember the last answer of acceptedBy.
	words     int
	accepting rdb.Servers
}

// acceptedBy returns the servers that take the command with that many words.
func (v *verb) acceptedBy(words int) rdb.Servers {
	if words != v.words {
		v.words, v.accepting = words, 0
		for i, command := range v.byLoader {
			if command != nil && command.Accepts(words) {
				v.accepting |= loaders[i].server
			}
		}
		// Redis 6.2 checks no arity while it loads. It ignores the words that later servers have added, such as
		// the LT of a PEXPIREAT, and those are logged only where they have made no difference.
		if v.accepting != 0 && v.byLoader[0] != nil && words > max(v.byLoader[0].Arity, -v.byLoader[0].Arity) {
			v.accepting |= rdb.Redis62
		}
	}
	return v.accepting
}

// keys returns the keys that a command names, as far as args go.
func (v *verb) keys(args [][]byte) [][]byte {
	if v.command == nil {
		return nil
	}
	var keys [][]byte
	for _, key := range catalog.Keys(v.command, args) {
		keys = append(keys, args[key.Position])
	}
	return keys
}

// vocabulary looks command names up, and remembers the answers.
type vocabulary struct {
	verbs   map[string]*verb
	name    []byte
	storage *redisconf.Storage
}

func newVocabulary(storage *redisconf.Storage) *vocabulary {
	return &vocabulary{storage: storage, verbs: map[string]*verb{}}
}

func (w *vocabulary) lookup(args [][]byte) *verb {
	v := w.named(args[0])
	if v.command == nil || len(v.command.Subcommands) == 0 || len(args) == 1 {
		return v
	}
	w.name = append(append(append(w.name[:0], args[0]...), '|'), args[1]...)
	return w.named(w.name)
}

func (w *vocabulary) named(spelling []byte) *verb {
	const longestName = 256
	if v, found := w.verbs[string(spelling)]; found {
		return v
	}
	if len(spelling) > longestName {
		return &verb{}
	}
	name := strings.ToLower(string(spelling))
	v := &verb{isName: aof.IsName(spelling)}
	container, _, _ := strings.Cut(name, "|")
	if original, isListed := w.storage.Renamed[container]; isListed {
		v.isRenamed, v.isDisabled = original != "", original == ""
		name = cmp.Or(original, container) + name[len(container):]
	}
	v.role, v.options = roles[name], optionRules[name]
	for _, loader := range loaders {
		command := loader.lookup(name)
		v.byLoader = append(v.byLoader, command)
		if command != nil {
			v.command = command
		}
	}
	v.scope = scopeOf(name)
	v.isModule = v.command == nil && moduleName.MatchString(name)
	if v.command == nil && !v.isRenamed {
		v.meant = nearestCommand(name)
	}
	if len(w.verbs) < maxSpellings {
		w.verbs[string(spelling)] = v
	}
	return v
}

// acceptRecurring takes each name that is misspelt too often for chance to be a command of its own. It reports whether there was one.
func (w *vocabulary) acceptRecurring() (found bool) {
	const tooOften = 3
	for _, v := range w.verbs {
		if v.isName && v.misspellings >= tooOften {
			v.meant, found = nil, true
		}
	}
	return found
}

// nearestCommand returns a write command whose name differs from name in one byte, if there is one.
func nearestCommand(name string) *catalog.Command {
	for _, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).Commands {
			if oneByteApart(name, command.Name) && (roles[command.Name] != plain || command.Has("write")) {
				return command
			}
		}
	}
	return nil
}

func oneByteApart(spelling, name string) bool {
	if len(spelling) != len(name) {
		return false
	}
	differences := 0
	for i := range len(name) {
		if spelling[i]|0x20 != name[i]|0x20 {
			differences++
		}
	}
	return differences <= 1
}

// selected returns the database that a command selects, if it is a valid SELECT.
func selected(v *verb, args [][]byte) (int64, bool) {
	if v == nil || v.role != selects || len(args) != 2 {
		return 0, false
	}
	db, ok := resp.ParseInt(args[1])
	return db, ok && db >= 0
}

// is reports whether v is the known command of that name.
func (v *verb) is(name string) bool {
	return v.command != nil && v.command.Name == name
}

// isBracket reports whether the command begins or ends a transaction.
func (v *verb) isBracket() bool {
	return v.role == opens || v.role == closes
}

// isMisspelt reports whether a command of that many words is best explained by one damaged byte in its name.
func (v *verb) isMisspelt(words int) bool {
	return v.meant != nil && v.meant.Accepts(words)
}
