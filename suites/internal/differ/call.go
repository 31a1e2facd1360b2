package differ

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/runkeys"
)

// call is one command. Its keys are still without the run's prefix.
type call struct {
	command *catalog.Command
	words   []string
}

func (c call) name() string {
	return catalog.Spell(c.command.Name)
}

func (c call) is(names ...string) bool { return slices.Contains(names, c.command.Name) }

func (c call) has(token string) bool {
	return slices.ContainsFunc(c.words[1:], func(word string) bool { return strings.EqualFold(word, token) })
}

// follows reports whether the word before a position is one of these tokens.
func (c call) follows(at int, tokens ...string) bool {
	return at > 1 && slices.Contains(tokens, strings.ToUpper(c.words[at-1]))
}

func (c call) keys() []string {
	return lo.Map(catalog.Keys(c.command, c.words), func(key catalog.Key, _ int) string { return c.words[key.Position] })
}

// request puts the prefix on each key, and on each pattern that leads to keys.
func (c call) request(prefix string) []string {
	request := slices.Clone(c.words)
	for _, key := range catalog.Keys(c.command, c.words) {
		request[key.Position] = prefix + c.words[key.Position]
	}
	for at, word := range c.words {
		if c.is("sort", "sort_ro") && c.follows(at, "BY", "GET") && strings.Contains(word, "*") {
			request[at] = prefix + word
		}
	}
	return request
}

// shown spells the call for redis-cli.
func (c call) shown() string { return resp.Join(c.request(runkeys.ShownPrefix)...) }

// withDurations rewrites the arguments that would make a reply depend on how
// fast the run goes. It works on finished words, since a spoiled call can have
// any number in such a place.
func (c call) withDurations(lifetime func(given, perSecond int64) int64) call {
	words := slices.Clone(c.words)
	for at, word := range words {
		n, valid := resp.ParseInt(word)
		if !valid || n <= 0 || n > math.MaxInt64/2 {
			continue
		}
		switch {
		case c.follows(at, "EX"), at == 2 && c.is("expire", "setex", "hexpire"):
			n = lifetime(n, 1)
		case c.follows(at, "PX"), at == 2 && c.is("pexpire", "psetex", "hpexpire"):
			n = lifetime(n, 1000)
		case at == 4 && c.is("xclaim", "xautoclaim"), c.is("xpending", "xreadgroup") && c.follows(at, "IDLE", "CLAIM"):
			// No entry has been idle since before 1970.
			if n < 1e15 {
				n = 0
			}
		}
		words[at] = strconv.FormatInt(n, 10)
	}
	return call{c.command, words}
}

// dependsOnTime reports whether withDurations has to change the call.
func (c call) dependsOnTime() bool {
	safe := c.withDurations(func(given, perSecond int64) int64 { return max(given, 1000*perSecond) })
	return !slices.Equal(safe.words, c.words)
}

// leavesTheDatabase reports whether the call could write where no episode cleans up.
func (c call) leavesTheDatabase() bool { return c.is("copy") && c.has("DB") }

// isGeoSearch reports whether the reply is places, in an order that is open.
func (c call) isGeoSearch() bool {
	return strings.HasPrefix(c.command.Name, "georadius") || strings.HasPrefix(c.command.Name, "geosearch")
}

// chooses reports whether the server may choose what it replies and stores: at
// random, among ties, by its clock or by its own layout.
func (c call) chooses() bool {
	switch {
	case c.is("xadd", "xtrim"):
		return c.has("*") || c.has("~")
	case c.is("sort", "sort_ro"):
		for at, word := range c.words {
			if c.follows(at, "BY") && (c.has("ALPHA") || !strings.Contains(word, "*")) {
				return true
			}
		}
		return false
	case c.isGeoSearch():
		return c.has("COUNT") || c.has("STOREDIST")
	default:
		return c.is("spop", "srandmember", "hrandfield", "zrandmember", "vrandmember")
	}
}

// surroundings returns the call with what keeps two servers in step. A key that
// holds a choice is removed. A lexical range is defined only where all scores
// are equal, so they are made so.
func (c call) surroundings(r *repertoire) []call {
	calls, keys := []call{c}, c.keys()
	if len(keys) == 0 {
		return calls
	}
	source, destination := keys[len(keys)-1], keys[len(keys)-1]
	if c.is("geosearchstore") {
		destination = keys[0]
	}
	if c.command.Group == "sorted-set" && (strings.Contains(c.command.Name, "lex") || c.has("BYLEX")) {
		calls = []call{r.call("ZUNIONSTORE", source, "1", source, "WEIGHTS", "0"), c}
	}
	if c.is("sort", "sort_ro") {
		// Redis's SORT takes the C library's last range error for its own, be it from an
		// earlier command or from unpacking a sorted set. So the set is unpacked first, and
		// the reading of a valid score clears the error. Neither changes any data.
		calls = []call{r.call("SORT", keys[0], "LIMIT", "0", "0", "ALPHA"), r.call("ZADD", keys[0], "XX", "0", "no such member"), c}
	}
	if group, consumer, found := c.consumer(); found && r.createsConsumers {
		for _, key := range keys {
			calls = append([]call{r.call("XGROUP", "CREATECONSUMER", key, group, consumer)}, calls...)
		}
	}
	switch {
	case !c.chooses():
	case c.is("spop"):
		calls = append(calls, r.call("SCARD", source), r.call("DEL", source))
	case c.is("georadius", "georadiusbymember") && len(keys) > 1:
		calls = append(calls, r.call(append([]string{"DEL"}, keys[1:]...)...))
	case c.is("xadd", "xtrim"), len(keys) > 1:
		calls = append(calls, r.call("DEL", destination))
	}
	if key, found := c.storedResult(); found && r.isCautious() {
		calls = append(calls, r.call("DEL", key))
	}
	return calls
}

// consumer returns the group and the consumer that a read or a claim is for.
func (c call) consumer() (group, name string, found bool) {
	at := 2
	if c.is("xreadgroup") {
		at = 1 + slices.IndexFunc(c.words, func(word string) bool { return strings.EqualFold(word, "GROUP") })
	}
	if !c.is("xreadgroup", "xclaim", "xautoclaim") || at+1 >= len(c.words) {
		return "", "", false
	}
	return c.words[at], c.words[at+1], true
}

func (c call) mayBlock() bool {
	if c.is("xread", "xreadgroup") {
		return c.has("BLOCK")
	}
	return c.command.Has("blocking") || slices.Contains(c.command.Categories, "@blocking")
}

// arguments returns the words after the name of the command or subcommand.
func (c call) arguments() []string {
	return c.words[1+strings.Count(c.command.Name, "|"):]
}
