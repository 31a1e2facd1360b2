package workload

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
)

// collectionLanes is how many copies of a list, set or other single key a
// cluster gets, each in its own slot, so that every node has work.
const collectionLanes = 48

// collections is the number of copies of a key that has no number.
func (p Params) collections() uint64 {
	if p.Cluster {
		return collectionLanes
	}
	return 1
}

// userHoles are the placeholders that users may write.
const userHoles = `rand_int|rand_(?:1st|2nd|3rd|[4-9]th)|key|number|data`

// placeholders are the holes that a script of each origin may have. Those that
// only built-in scripts have are text like any other elsewhere.
var placeholders = map[origin]*regexp.Regexp{
	typed:    regexp.MustCompile(`__(` + userHoles + `)__|\{tag\}`),
	fromFile: regexp.MustCompile(`__(` + userHoles + `)__`),
	builtIn:  regexp.MustCompile(`__(` + userHoles + `|noise|same|digit|memo0|memo1)__`),
}

// compiler turns one script's commands into templates.
//
// In a cluster, the keys of an operation all get the hash tag of its lane,
// which is its key number modulo lanes. That keeps a transaction on one node.
type compiler struct {
	*program
	origin origin
	lanes  uint64
	// ownsKeys says that keys get the run's prefix, and are removed afterwards.
	ownsKeys bool
	defined  definitions
	// pattern matches the script's placeholders.
	pattern *regexp.Regexp
	// over is the variable of the load that is being compiled, or nil.
	over *variable

	draws uint32 // numbers drawn so far in this operation
	last  piece  // the latest hole with a number
	// named has the draws of __rand_1st__ and its like in this operation.
	named map[string]uint32
	// serials counts the values of this operation under each command. The first of
	// an RPUSH is then the first of an LREM too.
	serials map[string]uint32
}

// compile builds a program that runs the scripts as one mix.
func compile(p Params, scripts ...script) (*program, error) {
	program := newProgram(p, scripts)
	var chores []routine
	for _, s := range scripts {
		c := &compiler{program: program, origin: s.origin, ownsKeys: s.origin != typed && !s.unprefixed}
		c.defined, c.pattern, c.variableBits = s.defined, s.defined.pattern(s.origin), s.defined.bits()
		c.lanes = c.countLanes(s)
		for _, cmd := range s.setup {
			if err := c.addSetup(cmd); err != nil {
				return nil, err
			}
		}
		for _, l := range s.loads {
			if err := c.addLoad(l); err != nil {
				return nil, err
			}
		}
		for _, op := range s.operations {
			compiled, err := c.routine(op)
			if err != nil {
				return nil, err
			}
			compiled.weight = s.share(op)
			if err := c.addChecks(&compiled, scripts); err != nil {
				return nil, err
			}
			if c.Distribution == Latest && c.values.numbers > c.Keys && !s.inserts() && op.chore == nil {
				// The keys that another script of the mix inserts are not this one's.
				compiled.begin = func(s *source, r *engine.Request) { r.Key %= s.Keys }
			}
			if compiled.takesTurns() {
				compiled.begin = c.countTurns()
			}
			if op.chore != nil {
				upkeep, err := c.routine(operation{trips: []trip{op.chore.trip}})
				if err != nil {
					return nil, err
				}
				compiled.upkeep = len(chores)
				chores = append(chores, upkeep)
			}
			program.routines = append(program.routines, compiled)
		}
	}
	if program.origin == fromFile {
		program.inferPresence()
	}
	if !p.sharesKeys {
		program.findStores()
	}
	program.finish(chores)
	return program, nil
}

// share is the weight of an operation within the whole mix.
func (s script) share(op operation) float64 {
	if s.weight == 0 {
		return op.weight
	}
	return s.weight * op.weight / lo.SumBy(s.operations, func(other operation) float64 { return other.weight })
}

// countLanes spreads a script over every slot, unless it has a key without a
// number, of which each lane needs a copy.
func (c *compiler) countLanes(s script) uint64 {
	if !c.Cluster {
		return 1
	}
	numbered := s.defined.pattern(fromFile)
	for _, cmd := range s.commands() {
		for _, at := range keyPositions(catalog.Find(c.Profile, cmd.words), cmd.words) {
			if c.ownsKeys && !numbered.MatchString(cmd.words[at]) {
				return collectionLanes
			}
		}
	}
	return catalog.Slots
}

// keyPositions returns which words are keys or channels.
func keyPositions(facts *catalog.Command, words []string) []int {
	if facts == nil {
		return nil
	}
	if (facts.Name == "publish" || facts.Name == "subscribe") && len(words) > 1 {
		return []int{1}
	}
	return lo.Map(catalog.Keys(facts, words), func(key catalog.Key, _ int) int { return key.Position })
}

// addLoad adds a load, unless another script of the mix has the same.
func (c *compiler) addLoad(l load) error {
	if c.NoLoad {
		return nil
	}
	count := c.Keys
	if l.times > 0 {
		count = l.times * c.lanes
	}
	var identity strings.Builder
	if l.over != nil {
		count = l.over.count
		identity.WriteString(l.over.name)
	}
	fmt.Fprint(&identity, count, c.lanes)
	for _, cmd := range l.trip {
		identity.WriteString(resp.Join(cmd.words...))
	}
	if slices.ContainsFunc(c.loads, func(r routine) bool { return r.name == identity.String() }) {
		return nil
	}
	c.over = l.over
	compiled, err := c.routine(operation{name: identity.String(), trips: []trip{l.trip}})
	compiled.count, compiled.over, c.over = count, l.over, nil
	c.loads = append(c.loads, compiled)
	return err
}

// routine compiles an operation.
func (c *compiler) routine(op operation) (routine, error) {
	compiled := routine{operation: op, lanes: c.lanes}
	// The first __rand_int__ is the operation's key, unless that has a name.
	c.draws = 0
	c.last = piece{}
	c.named, c.serials = map[string]uint32{}, map[string]uint32{}
	if c.countsInOrder() || slices.ContainsFunc(slices.Concat(op.trips...), command.namesKey) {
		c.draws = 1
	}
	for _, commands := range op.trips {
		s := step{request: template{lanes: c.lanes}}
		for _, cmd := range commands {
			if err := c.addCommand(&s, cmd); err != nil {
				return compiled, fmt.Errorf("%s: %w", cmd.where, err)
			}
		}
		compiled.steps = append(compiled.steps, s)
	}
	compiled.draws, compiled.versioned = c.draws, len(c.serials) > 0
	if c.countsInOrder() {
		c.stride = uint64(c.draws - 1)
	}
	return compiled, nil
}

// countsInOrder reports whether numbers follow valkey-benchmark's --sequential, where
// each __rand_int__ takes the next and __rand_1st__ and its like count the sequences.
func (c *compiler) countsInOrder() bool {
	return c.origin == typed && c.Distribution == Sequential
}

func (c *compiler) addCommand(s *step, cmd command) error {
	facts := catalog.Find(c.Profile, cmd.words)
	keys := keyPositions(facts, cmd.words)
	words := make([]template, len(cmd.words))
	sample := make([]string, len(cmd.words))
	largest := engine.Request{Key: c.values.numbers - 1}
	if c.origin == fromFile {
		largest.Memo = lastIndexes
	}
	for i, text := range cmd.words {
		isKey := slices.Contains(keys, i)
		own := isKey && c.ownsKeys
		writes := own && len(facts.KeySpecs) > 0 && !facts.Has("readonly")
		words[i] = c.word(text, own, writes)
		c.markValues(&words[i], strings.ToLower(cmd.words[0]), isKey || isName(facts, i, len(words)), isKey || text != "__data__")
		if own {
			if err := c.adoptKey(&words[i], s.key, writes); err != nil {
				return err
			}
		}
		if isKey || isName(facts, i, len(words)) {
			c.namesAreFree = c.namesAreFree || slices.ContainsFunc(words[i].uses(), func(u *use) bool { return !u.isDigits() })
		}
		pinned := words[i].pinned()
		sample[i] = string(c.render(nil, &pinned, &largest))
		if writes && pinned.variable() != nil {
			c.owned[text] = pinned
		} else if writes {
			c.owned[sample[i]] = pinned
		}
		if isKey && s.key == nil {
			s.key = &words[i]
		}
	}
	c.samples = append(c.samples, sample)
	s.calls = append(s.calls, c.newCall(words, sample))
	s.expects = append(s.expects, cmd.expect)
	// A built-in script asks only for what it has loaded.
	var kept time.Duration
	if c.origin == builtIn && !c.NoLoad {
		kept = forever
	}
	s.kept = append(s.kept, kept)
	if cmd.inline {
		s.request.add(piece{text: []byte(strings.Join(cmd.words, " ") + "\r\n")})
		return nil
	}
	s.request.addCommand(words, c.Sizes)
	return nil
}

// adoptKey sees to it that one of the run's own keys can be removed afterwards, and
// that it is in the slot of the first key of its round trip, if there is one yet.
func (c *compiler) adoptKey(key, first *template, writes bool) error {
	v, uses := key.variable(), key.uses()
	numbers := key.numbers() + len(lo.UniqBy(uses, func(u *use) *variable { return u.variable }))
	switch {
	case numbers > 1 || slices.ContainsFunc(key.pieces, func(p piece) bool { return p.hole == data }):
		return errors.New(`a key may hold one number or row and no __data__, so that it can be removed afterwards; under "prefix none" it may hold any`)
	case c.Cluster && first != nil && first.variable() != v:
		return errors.New(`in a cluster, keys that are sent together must hold the same number or row: part them with "then", or into two loads`)
	case v == nil:
		return nil
	case writes && v.count > widestRange:
		return fmt.Errorf("a key that is written may have %s values", display.Number(int64(widestRange)))
	}
	if c.Cluster {
		// The tag follows the prefix. A key must have the same in each operation.
		key.pieces[0].hole, key.pieces[0].use = definedTag, uses[0]
	}
	if writes {
		if c.writtenIndexes[v] == nil {
			c.writtenIndexes[v] = make(numberSet, v.count/64+1)
		}
		uses[0].written = c.writtenIndexes[v]
	}
	return nil
}

// markValues says what the values in a word are like. One that a user puts in a key
// or amid other text, such as JSON, has to be text.
func (c *compiler) markValues(word *template, command string, isName, isText bool) {
	for i := range word.pieces {
		hole := &word.pieces[i]
		if hole.hole != data {
			continue
		}
		hole.spelled = isText && c.origin != builtIn
		if !isName {
			c.serials[command]++
			hole.serial = c.serials[command]
		}
	}
}

// isName reports whether the word at a position can be a member or a field,
// which other requests must be able to name again.
func isName(facts *catalog.Command, at, words int) bool {
	if facts == nil {
		return false
	}
	if facts.Group == "hash" {
		// These end in pairs of a field and its value.
		setsFields := strings.HasPrefix(facts.Name, "hset") || facts.Name == "hmset"
		return !setsFields || (words-at)%2 == 0
	}
	return slices.Contains([]string{"set", "sorted-set", "geo", "hyperloglog"}, facts.Group)
}

// word compiles one argument. The run's own keys get its prefix and a tag.
func (c *compiler) word(text string, own, writes bool) template {
	t := template{lanes: c.lanes}
	if own {
		t.add(piece{text: []byte(c.Prefix)})
		if c.Cluster {
			t.add(piece{hole: tag})
		}
	}
	from := 0
	for _, span := range c.pattern.FindAllStringIndex(text, -1) {
		p := c.hole(text[span[0]:span[1]], own)
		if p.hole == noHole {
			continue
		}
		p.text = []byte(text[from:span[0]])
		p.written = writes
		t.add(p)
		from = span[1]
	}
	if from < len(text) {
		t.add(piece{text: []byte(text[from:])})
	}
	return t
}

// hole returns what a placeholder stands for, or no hole if it stays as it is.
func (c *compiler) hole(placeholder string, own bool) piece {
	if column := c.defined.column(placeholder); column != nil {
		return piece{hole: defined, use: column.useIn(c.over)}
	}
	switch placeholder {
	case "{tag}":
		if !c.Cluster {
			return piece{}
		}
		return piece{hole: tag}
	case "__data__":
		return piece{hole: data, draw: c.last.draw}
	case "__memo0__":
		return piece{hole: memo}
	case "__memo1__":
		return piece{hole: memo, draw: 1}
	case "__digit__":
		return piece{hole: digit, draw: 1}
	case "__key__":
		c.last = piece{hole: paddedNumber}
	case "__number__":
		c.last = piece{hole: plainNumber}
	case "__noise__":
		c.draws++
		c.last = piece{hole: noise, draw: c.draws}
	case "__same__":
	default:
		if c.origin == typed && !c.keysGiven {
			// Without -r, redis-benchmark sends it as it is.
			return piece{}
		}
		c.last = piece{hole: paddedNumber, draw: c.drawFor(placeholder, own)}
	}
	return c.last
}

// drawFor returns which of a request's numbers stands for __rand_int__, or for __rand_1st__ and its like.
func (c *compiler) drawFor(placeholder string, own bool) uint32 {
	isNamed := placeholder != "__rand_int__"
	if isNamed && c.countsInOrder() {
		return 0
	}
	draw, isDrawn := c.named[placeholder]
	if !isDrawn {
		draw = c.draws
		c.draws++
	}
	if own && c.Cluster {
		draw = 0
	}
	if isNamed {
		c.named[placeholder] = draw
	}
	return draw
}
