package workload

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// insertRoom is the least number of new keys before inserts begin to overwrite
// the oldest of them, which bounds the server's memory in a run of any length.
const insertRoom = 100_000

// program is a compiled mix of scripts. The threads share it.
type program struct {
	Params
	// routines has the operations, and after them their chores.
	routines   []routine
	operations int
	loads      []routine
	// setups has a routine for each command of a setup, and setupCommands has them as they are sent.
	setups        []routine
	setupCommands []SetupCommand
	// checks has the read-backs and the counts, which follow a measurement.
	checks []routine
	// compiled is a time before the first write, from which expiries can be told.
	compiled time.Time
	// ranDry says that pops may have got ahead of their refills.
	ranDry atomic.Bool
	// expiring says that keys get an expiry, and unchecked that some writes cannot be read back.
	expiring, unchecked bool
	origin              origin
	// insertsFailed says that some new keys may never have been written.
	insertsFailed atomic.Bool
	// turns counts the sequential keys that the threads have taken between them.
	turns atomic.Uint64
	// stride is how many sequential numbers a typed sequence takes for __rand_int__.
	stride uint64

	values values
	zipf   zipf
	bell   gaussian

	samples [][]string
	// owned has the patterns of the keys that are written, each under its sample.
	owned   map[string]template
	written numberSet
	// writtenIndexes is written for each variable that a key holds.
	writtenIndexes map[*variable]numberSet
	// namesAreFree says that a key, field or member holds more than digits from a
	// variable, and so may be equal to any other.
	namesAreFree bool
}

// routine is a compiled operation.
type routine struct {
	operation
	steps []step
	lanes uint64
	// draws is how many key numbers it draws.
	draws uint32
	// versioned says that it sends values which differ from one time to the next.
	versioned bool
	// mayLag says that it only reads, in a run that has replicas answer such operations.
	mayLag bool
	// upTo is the share of the mix that this operation and those before it have.
	upTo float64
	// upkeep is the place of its chore among the chores.
	upkeep int
	// audited says that its correct replies are noted for later. readAt and
	// countAt are the places of its read-back and its census among the checks.
	audited         bool
	readAt, countAt int
	reads           bool
	stores          []store
	// count is how often a load is sent, and over the variable that it goes through.
	count uint64
	over  *variable
}

// step is a compiled round trip.
type step struct {
	request template
	stencil *stencil // nil unless the request has a fixed length
	expects []expectation
	calls   []call
	// kept says for each command how long what it asks for is sure to be there.
	kept []time.Duration
	// key is its first key, which decides its node. It is nil if there is none.
	key *template
}

func newProgram(p Params, scripts []script) *program {
	// Each copy of a collection is reached by a number, however few the keys.
	numbers := max(p.Keys, p.collections())
	if slices.ContainsFunc(scripts, script.inserts) {
		numbers = p.Keys + max(p.Keys, insertRoom>>p.Halvings)
	}
	// Mailboxes are numbered by thread and receiver, whatever the keyspace.
	marks := max(numbers, uint64(p.Threads*p.Receivers))
	return &program{
		origin:   scripts[0].origin,
		Params:   p,
		compiled: time.Now(),
		values:   p.newValues(numbers),
		zipf:     newZipf(p.Keys, p.Exponent),
		bell:     newGaussian(0, p.Keys-1, 0, 0),
		owned:    map[string]template{},
		written:  make(numberSet, marks/64+1),

		writtenIndexes: map[*variable]numberSet{},
	}
}

func (p *program) finish(chores []routine) {
	var sum float64
	total := lo.SumBy(p.routines, func(r routine) float64 { return r.weight })
	for i := range p.routines {
		sum += p.routines[i].weight
		p.routines[i].upTo = sum / total
		p.routines[i].mayLag = p.ReadsReplicas && lo.EveryBy(p.routines[i].calls(), func(c call) bool { return c.readOnly })
	}
	p.operations = len(p.routines)
	p.routines = append(p.routines, chores...)
	p.cutStencils()
}

func (p *program) instance() *Instance {
	in := &Instance{Params: p.Params, Samples: p.samples, Written: p.writtenKeys, Bytes: p.bytes()}
	in.WhyMisses, in.Expiring, in.Caveats = p.whyMisses, p.expiring, p.caveats()
	in.Setup = p.setupCommands
	in.Reads = lo.Map(p.routines, func(r routine, _ int) bool { return r.mayLag })
	var sources []*source
	if len(p.checks) > 0 {
		in.Audit = func() Audit { return p.audit(sources) }
	}
	for thread := range p.Threads {
		sources = append(sources, p.newSource(thread, p.routines))
		in.Sources = append(in.Sources, sources[thread].quickest())
		if len(p.loads) > 0 {
			in.Loaders = append(in.Loaders, &loader{source: p.newSource(thread, p.loads), next: uint64(thread)})
		}
	}
	if p.operations > 1 {
		for _, r := range p.routines[:p.operations] {
			in.Operations = append(in.Operations, r.name)
		}
	}
	return in
}

// nextInOrder returns the next sequential key. Shards that use the same keys
// take turns at them, and so do threads, however unevenly they share the work.
func (p *program) nextInOrder() uint64 {
	turn := p.turns.Add(1) - 1
	if !p.sharesKeys {
		return turn % p.Keys
	}
	own := max(1, uint64(engine.Share(int64(p.Keys), p.Shard, p.Shards)))
	return (turn%own*uint64(p.Shards) + uint64(p.Shard)) % p.Keys
}

// redraw returns one of a request's further key numbers.
func (p *program) redraw(r *engine.Request, draw uint64) uint64 {
	random := scramble(r.Salt + draw)
	switch p.Distribution {
	case Uniform:
		return below(random, p.Keys)
	case Sequential:
		if p.stride > 0 {
			return (r.Key*p.stride + draw - 1) % p.Keys
		}
		return (r.Key + draw) % p.Keys
	case Zipfian:
		return p.zipf.rank(random)
	case Gaussian:
		return p.bell.rank(random)
	default:
		return p.Keys - 1 - p.zipf.rank(random)
	}
}
