package differ

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

const stepsPerEpisode = 60

// episode is a sequence of steps that starts from missing keys.
type episode struct {
	protocol int
	steps    []step
}

// step is one call, or a transaction if it has an ending: EXEC or DISCARD.
type step struct {
	calls  []call
	ending string
}

var (
	// The only module in a catalog is that of vector sets.
	dataGroups = strings.Fields("string bitmap hyperloglog list hash set sorted-set geo stream array module")
	// unpromised lists the commands whose effect lies outside the keys, or
	// whose reply describes one implementation.
	unpromised = strings.Fields(`dump restore migrate move pfdebug arinfo vinfo vlinks
		object|encoding object|freq object|idletime object|refcount`)
	// builders are the commands that give a group something to work on.
	builders = strings.Fields("set setbit pfadd rpush hset sadd zadd geoadd xadd xgroup|create xreadgroup arset vadd")
)

// repertoire is the commands to draw on, by group.
type repertoire struct {
	catalog *catalog.Catalog
	groups  []string
	byGroup map[string][]*catalog.Command
	// admits is set in a cautious run. No other call is written.
	admits func(call) bool
	// createsConsumers is set if only one server would create a consumer that gets no entry.
	createsConsumers bool
}

// newRepertoire leaves out the lacking commands, which are spelled as people type them.
func newRepertoire(c *catalog.Catalog, lacking map[string]bool) *repertoire {
	r := &repertoire{catalog: c, byGroup: map[string][]*catalog.Command{}}
	for _, command := range c.All() {
		if len(command.KeySpecs) > 0 && !slices.Contains(unpromised, command.Name) && !lacking[catalog.Spell(command.Name)] {
			r.byGroup[command.Group] = append(r.byGroup[command.Group], command)
		}
	}
	r.groups = slices.DeleteFunc(slices.Clone(dataGroups), func(group string) bool { return r.byGroup[group] == nil })
	return r
}

// names returns the catalog's name for each command that an episode may use.
func (r *repertoire) names() (names []string) {
	for _, group := range slices.Concat(r.groups, []string{"generic"}) {
		for _, command := range r.byGroup[group] {
			names = append(names, command.Name)
		}
	}
	return names
}

func (r *repertoire) isCautious() bool { return r.admits != nil }

// episode writes the nth episode of a seed. Each draws on two groups and a part
// of their commands, so that one fault does not hide all those behind it.
func (r *repertoire) episode(seed, n uint64) episode {
	a := &author{Rand: rand.New(rand.NewPCG(seed, n))}
	a.lifetimeOrder = 1 + a.Int64N(10000)
	main, second := pick(a, r.groups), pick(a, r.groups)
	a.keysOf = map[string][]string{second: allKeys[2:4]}
	a.keysOf[main] = allKeys[:3]
	if r.isCautious() {
		maps.Copy(a.keysOf, reservedKeys)
	}

	var commands []*catalog.Command
	for _, group := range []string{main, main, second, "generic", "transactions"} {
		for _, command := range r.byGroup[group] {
			if slices.Contains(builders, command.Name) {
				commands = append(commands, command, command, command)
			} else if a.chance(60) && (command.Group != "generic" || a.chance(50)) {
				commands = append(commands, command)
			}
		}
	}

	e := episode{protocol: 2 + a.IntN(2)}
	for _, key := range a.keysOf[main] {
		if words := a.large(main, key); words != nil && a.chance(12) {
			e.steps = append(e.steps, step{calls: []call{r.call(words...)}})
		}
	}
	for range stepsPerEpisode {
		s, calls := step{}, 1
		if a.chance(4) && !r.isCautious() {
			s.ending, calls = pick(a, []string{"EXEC", "EXEC", "EXEC", "DISCARD"}), a.IntN(5)
		}
		for range calls {
			if c, found := r.write(a, pick(a, commands)); found {
				s.calls = append(s.calls, c)
			}
		}
		e.steps = append(e.steps, s)
	}
	return e
}

// write tries again while the call is not admitted, so that episodes keep their length.
func (r *repertoire) write(a *author, command *catalog.Command) (c call, found bool) {
	const tries = 20
	for range tries {
		if c = a.call(command); !r.isCautious() || r.admits(c) {
			return c, true
		}
	}
	return c, false
}

func (r *repertoire) call(words ...string) call {
	return call{catalog.Resolve(r.catalog, words), words}
}

// large fills a key to around a size at which Redis leaves a compact encoding.
func (a *author) large(group, key string) []string {
	name, found := map[string]string{
		"list": "RPUSH", "hash": "HSET", "set": "SADD", "sorted-set": "ZADD", "hyperloglog": "PFADD", "geo": "GEOADD",
	}[group]
	if !found {
		return nil
	}
	words, prefix := []string{name, key}, pick(a, []string{"", "m"})
	for i := range pick(a, []int{20, 127, 129, 511, 513}) {
		member := prefix + strconv.Itoa(i)
		switch name {
		case "HSET":
			words = append(words, member, a.number(10))
		case "ZADD":
			words = append(words, a.number(20), member)
		case "GEOADD":
			words = append(words, a.coordinate(), a.coordinate(), member)
		default:
			words = append(words, member)
		}
	}
	return words
}
