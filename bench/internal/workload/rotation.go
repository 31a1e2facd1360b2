package workload

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// The placeholders of a rotation's commands.
const (
	KeyPlaceholder  = "__key__"
	DataPlaceholder = "__data__"
)

// Partitioned is Sequential with a range of its own for each client. Only a rotation has it.
const Partitioned Distribution = "partitioned"

// Rotation is a load in memtier_benchmark's manner. Each client goes through the
// commands in turn, and has its own place in the keys and its own random numbers.
// It is sent as typed.
type Rotation struct {
	Turns []Turn
	Keys  KeyRange
	Data  Payload
	// Requests is how many each client sends, Duration for how long, and RateLimit
	// how many at most in a second. Zero is no limit.
	Requests  int64
	Duration  time.Duration
	RateLimit int64
	// All clients draw the same numbers in every run, unless DistinctSeeds tells the
	// clients apart or Randomize the runs. Run counts the runs before this one.
	DistinctSeeds, Randomize bool
	Run                      int
	// FollowsCursor makes the only turn a SCAN that goes on from its last reply, at
	// most MostContinuations times unless that is zero.
	FollowsCursor     bool
	MostContinuations int64
	// Stored, unless nil, describes every string that the server can hold.
	Stored []Payload
	// Setup describes the state that the server is given first, so that results can be told apart by it.
	Setup string
	// Traffic, unless nil, counts what is sent and received.
	Traffic *Traffic
}

// Turn is a command that a client sends so many times in a row.
type Turn struct {
	// Name is the operation that it counts as.
	Name         string
	Words        []string
	Times        int64
	Distribution Distribution
	// Turns of the same Sequence share their place in the keys.
	Sequence int
	// Expiry is a range of seconds. It makes a SETEX of a SET that draws more than 0.
	Expiry Sizes
}

// KeyRange names the keys: a prefix, and a number from First to Last.
type KeyRange struct {
	Prefix      string
	First, Last uint64
	// Median and Deviation shape the Gaussian distribution, and Exponent Zipf's.
	Median, Deviation, Exponent float64
}

// ContinuedScan is the operation of a SCAN that follows a cursor.
const ContinuedScan = "SCAN <cursor>"

// Check refuses a command that cannot be sent again and again.
func (t Turn) Check() error {
	isMixed := func(word string) bool {
		return word != DataPlaceholder && strings.Contains(word, DataPlaceholder) && !strings.Contains(word, KeyPlaceholder)
	}
	switch {
	case len(t.Words) == 0 || t.Words[0] == "":
		return errors.New("the command is empty")
	case strings.Contains(t.Words[0], KeyPlaceholder) || t.Words[0] == DataPlaceholder:
		return errors.New("a placeholder cannot be the name of a command")
	case slices.ContainsFunc(t.Words, isMixed):
		return fmt.Errorf("%s must be an argument by itself", DataPlaceholder)
	case strings.EqualFold(t.Words[0], "hello"):
		// It has one reply, which the engine reads in either protocol.
		return nil
	}
	return checkRepeatable(t.Words)
}

// Writes reports whether the rotation may change the server's data.
func (r *Rotation) Writes() bool {
	return slices.ContainsFunc(r.Turns, Turn.writes)
}

func (t Turn) writes() bool {
	facts := catalog.Find(catalog.Redis88, t.Words)
	return facts == nil || facts.Has("write") || facts.Group == "scripting" && !facts.Has("readonly")
}

func (r *Rotation) hasTransaction() bool {
	return slices.ContainsFunc(r.Turns, func(t Turn) bool { return inTransaction(false, t.Words[0]) })
}

// StoresOnlyData reports whether every string that the rotation writes is one of its values.
func (r *Rotation) StoresOnlyData() bool {
	return lo.EveryBy(r.Turns, func(t Turn) bool {
		switch strings.ToLower(t.Words[0]) {
		case "set", "getset":
			return lo.NthOrEmpty(t.Words, 2) == DataPlaceholder
		case "setex", "psetex":
			return lo.NthOrEmpty(t.Words, 3) == DataPlaceholder
		case "del", "unlink":
			return true
		}
		return !t.writes()
	})
}

// LongestRequest bounds the bytes of one request, roughly.
func (r *Rotation) LongestRequest() int {
	return lo.Max(lo.Map(r.Turns, func(t Turn, _ int) int {
		return len(resp.AppendCommand(nil, t.Words...)) + lo.Count(t.Words, DataPlaceholder)*r.Data.Max
	}))
}

// Operations names the parts that are counted apart.
func (r *Rotation) Operations() []string {
	names := lo.Uniq(lo.Map(r.Turns, func(t Turn, _ int) string { return t.Name }))
	if r.FollowsCursor {
		names = append(names, ContinuedScan)
	}
	return names
}

// Workload returns the rotation under a name.
func (r Rotation) Workload(name string) Workload {
	return Workload{Name: name, Title: name, AsTyped: true, Content: r.Content(), special: r.instance}
}

// Content covers all that decides what is sent, but for how long.
func (r *Rotation) Content() Content {
	held := newInventory()
	for _, t := range r.Turns {
		held.command(t.Words)
		held.note(fmt.Sprintln(t.Times, t.Distribution, t.Expiry))
	}
	data := r.Data
	held.note(fmt.Sprintln(r.Keys, data.Sizes, data.List, data.GrowsWithKey, data.Random))
	held.note(fmt.Sprintln(r.Requests, r.RateLimit, r.DistinctSeeds, r.FollowsCursor, r.MostContinuations), r.Setup)
	return held.content()
}

func (r *Rotation) instance(p Params) (*Instance, error) {
	if p.Cluster && r.hasTransaction() {
		return nil, errors.New("a MULTI among commands that are sent in turn is not supported in a cluster")
	}
	p.Keys, p.Sizes, p.Distribution = r.Keys.Last-r.Keys.First+1, r.Data.Sizes, r.Turns[0].Distribution
	p.SizeList = r.Data.List
	in := &Instance{Params: p, WhyMisses: func() string { return "the load may ask for keys that were never written" }}
	operations := r.Operations()
	if len(operations) > 1 {
		in.Operations = operations
	}
	var turns []compiledTurn
	for _, t := range r.Turns {
		turn := r.compile(t, p.Profile)
		turn.operation = uint16(slices.Index(operations, t.Name))
		turns = append(turns, turn)
		in.Samples = append(in.Samples, t.Words)
		if !turn.isFullyChecked {
			in.Caveats = []string{typedCaveat}
		}
	}
	longest := lo.Max(lo.Map(r.Stored, func(stored Payload, _ int) int { return stored.Max }))
	filler := newFiller(max(longest, r.Data.Max))
	index := 0
	for thread := range p.Threads {
		s := &rotationSource{Rotation: r, turns: turns, filler: filler, flows: r.Traffic.enrol(len(operations))}
		for range engine.Share(int64(p.Clients), thread, p.Threads) {
			s.clients = append(s.clients, r.newClient(index, p, filler))
			index++
		}
		in.Sources = append(in.Sources, s)
	}
	in.Bytes = r.bytesNeeded(p)
	return in, nil
}

// segment is prebuilt bytes, and the placeholder that follows them unless it is the last.
type segment struct {
	text []byte
	// A key has its number between before and after.
	isKey, isData bool
	before, after string
}

// compiledTurn is a turn that is ready to be sent.
type compiledTurn struct {
	Turn
	operation uint16
	segments  []segment
	// keyAt is the position of the word that picks its node, or 0 if there is none.
	keyAt int
	// readsStrings says that its hits are counted, and readsMany that they come in an array.
	readsStrings, readsMany bool
	expect                  expectation
	isFullyChecked          bool
}

func (r *Rotation) compile(t Turn, profile catalog.Profile) compiledTurn {
	c := compiledTurn{Turn: t, expect: anything}
	text := resp.AppendHeader(nil, resp.Array, int64(len(t.Words)))
	for _, word := range t.Words {
		before, after, isKey := strings.Cut(word, KeyPlaceholder)
		if !isKey && word != DataPlaceholder {
			text = resp.AppendBulk(text, word)
			continue
		}
		c.segments = append(c.segments, segment{text: text, isKey: isKey, isData: !isKey, before: before + r.Keys.Prefix, after: after})
		text = nil
	}
	c.segments = append(c.segments, segment{text: text})

	// The catalog lacks the commands of modules, whose first placeholder is most likely a key.
	firstPlaceholder := slices.IndexFunc(t.Words, func(word string) bool { return strings.Contains(word, KeyPlaceholder) })
	c.keyAt = lo.FirstOr(keyPositions(catalog.Find(profile, t.Words), t.Words), max(0, firstPlaceholder))
	switch name := strings.ToLower(t.Words[0]); {
	case name == "get" || name == "mget" || name == "getrange":
		c.readsStrings, c.readsMany = true, name == "mget"
		c.isFullyChecked = r.Stored != nil && name != "getrange"
	case name == "set" && len(t.Words) == 3 || name == "setex" || name == "mset":
		c.expect, c.isFullyChecked = okay, true
	}
	// Within a transaction, every reply is QUEUED.
	if r.hasTransaction() {
		c.expect, c.readsStrings, c.isFullyChecked = anything, false, false
	}
	return c
}

// bytesNeeded follows the turns on a model of the server.
func (r *Rotation) bytesNeeded(p Params) int64 {
	lastKey := fmt.Sprint(r.Keys.Prefix, r.Keys.Last)
	total := float64(lo.SumBy(r.Turns, func(t Turn) int64 { return t.Times }))
	var batches []batch
	for _, t := range r.Turns {
		sample := lo.Map(t.Words, func(word string, _ int) string { return strings.Replace(word, KeyPlaceholder, lastKey, 1) })
		c := literalCall(p.Profile, sample)
		draw := 0
		for i, word := range t.Words {
			if term := &c.words[i]; word != sample[i] {
				term.draws = 1 << (draw % 64)
				draw++
			} else if word == DataPlaceholder {
				term.mean, term.longest = meanSize(r.Data.Sizes, r.Data.List), float64(r.Data.Max)
				term.variants = r.Data.variants()
			}
		}
		for i, at := range keyPositions(catalog.Find(p.Profile, sample), sample)[:len(c.keys)] {
			c.keys[i] = c.words[at]
		}
		share := float64(t.Times) / total
		inOrder := t.Distribution == Sequential || t.Distribution == Partitioned
		batches = append(batches, batch{calls: []call{c}, share: share, times: share * float64(p.Requests), inOrder: inOrder})
	}
	f := newFootprint(p)
	f.send(batches...)
	return f.bytes()
}
