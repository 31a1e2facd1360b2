package workload

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// origin says who wrote a script, and so how far it is trusted and changed.
type origin int

const (
	builtIn origin = iota
	fromFile
	typed
)

// script is a workload before it is compiled for a target.
type script struct {
	origin origin
	// unprefixed leaves the keys of a file as it writes them.
	unprefixed bool
	defined    definitions
	setup      trip
	loads      []load
	operations []operation
	// weight is the script's share of a mix.
	weight float64
}

// command is one request, with placeholders, and the reply that it expects.
type command struct {
	words  []string
	expect expectation
	// expected is the column that follows a file's "=>", or nil.
	expected *column
	// inline sends the words as a plain line.
	inline bool
	// where is its file and line, if it has them.
	where string
}

// namesKey reports whether the command uses the operation's key number by name.
func (c command) namesKey() bool {
	line := strings.Join(c.words, " ")
	return strings.Contains(line, "__key__") || strings.Contains(line, "__number__")
}

// trip is commands that are sent together.
type trip []command

// load is a trip that fills the server before the clock starts.
type load struct {
	trip trip
	// times is how often it is sent to each lane. Zero is once for each key.
	times uint64
	// over, unless nil, has it sent once for each value of a variable instead.
	over *variable
}

// operation is what is counted and timed: one round trip or several in a row.
type operation struct {
	name   string
	weight float64
	trips  []trip
	// begin adjusts a request that has been given its key.
	begin func(s *source, r *engine.Request)
	chore *chore
	// inserts gives each operation a key that is new.
	inserts bool
	// scans repeats the last trip for Memo[1] keys in a row.
	scans bool
	// holds bounds how many of its writes the server keeps, where a chore or a
	// consumer removes the others.
	holds int64
	// readBack finds what the operation wrote, given the same numbers, and census
	// counts it. They are for writes that nothing in the run reads. The values of
	// strings and fields are read back without being named here.
	readBack trip
	census   *census
}

// chore keeps a collection from growing or draining without end. A thread
// sends it once in every so many operations, after the first so many.
type chore struct {
	trip         trip
	after, every uint64
	// slack is how many of a thread's refills may be unanswered before the
	// collection can run dry. It is zero for a trim.
	slack int
}

func send(line string, expect expectation) command {
	return command{words: strings.Fields(line), expect: expect}
}

// do is an operation of one round trip.
func do(name string, weight float64, commands ...command) operation {
	return operation{name: name, weight: weight, trips: []trip{commands}}
}

// readBy returns the operation with a command that reads back what it wrote.
func (op operation) readBy(read command) operation {
	op.readBack = trip{read}
	return op
}

// forEachKey is a load of one round trip for each key.
func forEachKey(commands ...command) []load {
	return []load{{trip: commands}}
}

// commands returns every command of the script.
func (s script) commands() []command {
	all := slices.Clone(s.setup)
	for _, l := range s.loads {
		all = append(all, l.trip...)
	}
	for _, op := range s.operations {
		all = append(all, slices.Concat(op.trips...)...)
	}
	return all
}

func (s script) inserts() bool {
	return slices.ContainsFunc(s.operations, func(op operation) bool { return op.inserts })
}
