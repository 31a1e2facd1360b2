package differ

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

// author writes one episode. What it writes follows from its seed alone, never
// from a reply.
type author struct {
	*rand.Rand
	// keysOf gives each group of commands the keys that it mostly works on.
	keysOf map[string][]string
	// lifetimes counts the expiries given so far, and lifetimeOrder scrambles them.
	lifetimes, lifetimeOrder int64

	// The call being written.
	command *catalog.Command
	words   []string
	repeats int
	// ranking is how a sorted set's range is spelled: "", BYSCORE or BYLEX.
	ranking string
}

func (a *author) chance(percent int) bool { return a.IntN(100) < percent }

func pick[T any](a *author, from []T) T { return from[a.IntN(len(from))] }

// call writes one use of a command: by its grammar, and now and then against it.
func (a *author) call(command *catalog.Command) call {
	a.command, a.repeats, a.ranking = command, 1+a.IntN(3), pick(a, []string{"", "BYSCORE", "BYLEX"})
	a.words = strings.Split(strings.ToUpper(command.Name), "|")
	name := len(a.words)
	for _, argument := range command.Arguments {
		a.argument(argument)
	}
	if a.chance(8) {
		a.words = append(a.words[:name:name], a.spoil(slices.Clone(a.words[name:]))...)
	}
	return call{command, a.words}.withDurations(a.lifetime)
}

func (a *author) argument(argument catalog.Argument) {
	if argument.Name == "sortby" && a.chance(95) {
		if a.ranking != "" {
			a.words = append(a.words, a.ranking)
		}
		return
	}
	if a.command.Group == "module" && a.vectorArgument(argument) {
		return
	}
	if argument.Optional && !a.chance(35) {
		return
	}
	// One count for a whole call keeps numkeys, its keys and their weights in agreement.
	times := 1
	if argument.Multiple {
		times = a.repeats
	}
	for i := range times {
		if argument.Token != "" && (i == 0 || argument.MultipleToken) {
			a.words = append(a.words, a.spell(argument.Token))
		}
		switch argument.Type {
		case "pure-token":
		case "oneof":
			a.argument(pick(a, argument.Arguments))
		case "block":
			for _, inner := range argument.Arguments {
				a.argument(inner)
			}
		default:
			a.words = append(a.words, a.value(argument))
		}
	}
}

func (a *author) spell(token string) string {
	if a.chance(5) {
		return strings.ToLower(token)
	}
	return token
}

// spoil drops, repeats, swaps or replaces an argument, or adds an option.
func (a *author) spoil(words []string) []string {
	if len(words) == 0 {
		return words
	}
	at, other := a.IntN(len(words)), a.IntN(len(words))
	switch tokens := a.command.Tokens(); a.IntN(5) {
	case 0:
		return slices.Delete(words, at, at+1)
	case 1:
		return append(words, words[at:min(at+2, len(words))]...)
	case 2:
		words[at], words[other] = words[other], words[at]
	case 3:
		words[at] = pick(a, pick(a, [][]string{oddIntegers, oddFloats, oddTexts}))
	default:
		return slices.Insert(words, max(at, other)+1, pick(a, append(tokens, "NOSUCH")))
	}
	return words
}

// lifetime returns an expiry that is far off, and far from the episode's others,
// so that no comparison of two depends on when they were set.
func (a *author) lifetime(_, perSecond int64) int64 {
	const prime, apart = 10007, 1000
	a.lifetimes++
	return (1 + a.lifetimes*a.lifetimeOrder%prime) * apart * perSecond
}

func (a *author) key() string {
	if keys := a.keysOf[a.command.Group]; len(keys) > 0 && a.chance(92) {
		return pick(a, keys)
	}
	return pick(a, allKeys)
}

func (a *author) number(below int) string { return strconv.Itoa(a.IntN(below)) }
