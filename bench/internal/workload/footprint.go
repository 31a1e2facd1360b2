package workload

import (
	"math"
	"math/bits"
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/memory"
)

const (
	// margin covers chance, and the size classes that a range of lengths falls in.
	margin = 1.15
	// A server keeps a radix tree of the keys that were read, and under each key
	// one of its readers. By default it forgets keys beyond mostTrackedKeys.
	bytesPerTrackedKey, bytesPerReader = 100, 32
	mostTrackedKeys                    = 1e6
	// framing is the RESP around a word.
	framing = 8
)

// footprint estimates the most memory that a run adds to a server. It follows
// the run's commands in bulk, on a model of Redis with its default settings.
type footprint struct {
	Params
	// holdings has what is stored under each pattern of keys.
	holdings map[string]*holding
	// tracked has the keys of each pattern that are read, and readers counts the
	// pairs of such a key and a client.
	tracked map[string]*coverage
	readers float64

	commands map[string]bool
	batches  int
	// sent counts round trips, and replied the bytes of their replies.
	sent, replied              float64
	largestQuery, largestReply float64
}

// batch is an operation that is sent many times.
type batch struct {
	calls []call
	times float64
	// share is its part of the operations that are sent along with it.
	share float64
	// inOrder says that it takes each key number in turn, and numbers how many
	// there are, if that is not the run's number of keys.
	inOrder bool
	numbers float64
	// repeats is how many more times its replies come than its calls show.
	repeats float64
	id      int
}

func newFootprint(p Params) *footprint {
	return &footprint{Params: p, holdings: map[string]*holding{}, tracked: map[string]*coverage{}, commands: map[string]bool{}}
}

// bytes is the estimate for the whole program.
func (p *program) bytes() int64 {
	f := newFootprint(p.Params)
	for _, load := range slices.Concat(p.setups, p.loads) {
		f.send(batch{calls: load.calls(), times: float64(load.count), share: 1, inOrder: true})
	}
	// The loads are answered before the run begins.
	f.sent, f.replied = 0, 0
	var mix []batch
	for i, op := range p.routines[:p.operations] {
		b := batch{calls: op.calls(), share: p.share(i)}
		b.times = b.share * float64(p.Requests)
		switch {
		case op.holds > 0:
			b.times = min(b.times, float64(op.holds))
		case op.inserts:
			b.times = min(b.times, float64(p.values.numbers-p.Keys))
			b.inOrder, b.numbers = true, float64(p.values.numbers)
		case op.scans:
			b.repeats = min(longestScan, float64(p.Keys)) / 2
		}
		if b.times > 0 {
			mix = append(mix, b)
		}
	}
	f.send(mix...)
	for i, op := range p.routines[:p.operations] {
		if op.reads {
			f.readBack(batch{calls: p.checks[op.readAt].calls(), times: min(p.share(i)*float64(p.Requests), float64(p.Threads*mostWrites))})
		}
		for _, s := range op.stores {
			times := min(p.share(i)*float64(p.Requests), float64(p.Threads*p.mostReadBack())/float64(len(op.stores)))
			f.readBack(batch{calls: p.checks[s.check].calls(), times: times})
		}
		if op.census != nil {
			f.readBack(batch{calls: p.checks[op.countAt].calls(), times: p.share(i) * float64(p.Requests)})
		}
	}
	return f.bytes()
}

// share is an operation's part of the mix.
func (p *program) share(operation int) float64 {
	if operation == 0 {
		return p.routines[0].upTo
	}
	return p.routines[operation].upTo - p.routines[operation-1].upTo
}

func (r *routine) calls() []call {
	return lo.FlatMap(r.steps, func(s step, _ int) []call { return s.calls })
}

// send follows batches that run side by side.
func (f *footprint) send(batches ...batch) {
	each := func(follow func(*batch, *call)) {
		for i := range batches {
			for j := range batches[i].calls {
				follow(&batches[i], &batches[i].calls[j])
			}
		}
	}
	for i := range batches {
		f.batches++
		batches[i].id = f.batches
	}
	each(f.write)
	each(f.remove)
	each(f.copy)
	each(func(b *batch, c *call) {
		f.commands[c.name] = true
		for _, key := range c.keys {
			if h := f.holdings[key.text]; h != nil {
				h.peak = max(h.peak, h.bytes(f.Profile))
			}
			if f.Tracking && c.readOnly {
				f.track(b, key)
			}
		}
	})
	for i := range batches {
		f.exchange(&batches[i])
	}
}

// exchange notes what a batch puts in the server's buffers.
func (f *footprint) exchange(b *batch) {
	var query, reply float64
	for i := range b.calls {
		c := &b.calls[i]
		for _, word := range c.words {
			query += word.longest + framing
		}
		reply += f.replyBytes(c) * (1 + b.repeats)
	}
	f.sent += b.times
	f.replied += b.times * reply
	f.largestQuery = max(f.largestQuery, query)
	f.largestReply = max(f.largestReply, reply)
}

// readBack follows a check after the run, of which each client has one in flight
// unless the replies are small.
func (f *footprint) readBack(b batch) {
	for _, c := range b.calls {
		f.commands[c.name] = true
		f.largestReply = max(f.largestReply, min(b.times, float64(f.Clients))*f.replyBytes(&c))
		if f.Tracking {
			for _, key := range c.keys {
				f.track(&b, key)
			}
		}
	}
}

func (f *footprint) track(b *batch, key term) {
	if f.tracked[key.text] == nil {
		f.tracked[key.text] = &coverage{}
	}
	keys := f.reach(b, key)
	f.tracked[key.text].add(keys)
	reader := literal("")
	reader.variants = float64(f.Clients)
	if f.Reconnect {
		reader.variants = math.Inf(1)
	}
	f.readers += f.reach(b, key, reader).count
}

func (f *footprint) bytes() int64 {
	var stored, keys, tracked float64
	for _, h := range f.holdings {
		stored += h.peak
		keys += h.keys.count
	}
	stored += tableBytes(keys)
	if f.Cluster {
		// Each slot has tables of its own, or each key a place in an index of slots.
		stored += min(keys, catalog.Slots)*160 + keys*32
	}
	for _, c := range f.tracked {
		tracked += c.count
	}
	tracking := (tracked*bytesPerTrackedKey + f.readers*bytesPerReader) * min(1, mostTrackedKeys/max(1, tracked))
	return int64(min(margin*(stored+tracking+f.bufferBytes()), 1<<62))
}

// bufferBytes is what the connections take. A server runs each request as soon
// as it is whole, but may answer every pipeline before it writes to any socket.
func (f *footprint) bufferBytes() float64 {
	// Three more connections ask the server about itself, show that the run is alive, and remove its keys.
	clients := float64(f.Clients+3) * clientBytes(f.Profile)
	queries := float64(f.Clients) * growingBytes(f.largestQuery)
	replies := min(f.sent, float64(f.inFlight()))*f.replied/max(1, f.sent) + f.largestReply
	return clients + queries + replies + float64(len(f.commands)+2)*memory.HistogramBytes
}

// receiverBytes is what the subscribers or consumers of a messaging workload
// take. Each subscriber has its own copy of the messages that it has yet to read.
func (p *program) receiverBytes(broadcast bool) int64 {
	bytes := float64(p.Threads*p.Receivers) * clientBytes(p.Profile)
	sending := &p.routines[0]
	message := totalLength(sending.calls()[0].words) + 4*framing
	if broadcast {
		bytes += float64(min(sending.holds, p.Requests)) * float64(p.Receivers) * message
	} else {
		bytes += float64(p.Threads*p.Receivers) * message
	}
	return int64(min(margin*bytes, 1<<61))
}

// coverage is how many of the values of some words have been sent.
type coverage struct {
	count, possible float64
	// batch and draws tell where the latest came from. The commands of one operation
	// that use the same numbers reach the same values.
	batch int
	draws uint64
}

func (c *coverage) add(more coverage) {
	if more.batch != c.batch || more.draws != c.draws || math.IsInf(more.possible, 1) {
		c.count = max(c.count, min(c.count+more.count, more.possible))
	}
	c.batch, c.draws = more.batch, more.draws
}

// reach returns how many combinations of some words a batch is expected to send.
func (f *footprint) reach(b *batch, words ...term) coverage {
	c := coverage{batch: b.id}
	variants, lanes := 1.0, 1.0
	for _, word := range words {
		c.draws |= word.draws
		variants *= word.variants
		lanes = max(lanes, word.lanes)
	}
	numbers := bits.OnesCount64(c.draws &^ f.variableBits)
	if f.Distribution == Sequential {
		// All the numbers of a request follow from its first.
		numbers = min(numbers, 1)
	}
	// The lane follows from the request's own key number.
	if c.draws&1 == 0 {
		variants *= lanes
	}
	keys := max(b.numbers, float64(f.Keys))
	c.possible = math.Pow(keys, float64(numbers)) * variants
	switch {
	case c.possible == 1 || math.IsInf(c.possible, 1) || f.Distribution == Sequential || b.inOrder && c.draws <= 1:
		c.count = min(b.times, c.possible)
	case c.draws&f.variableBits != 0:
		// However a variable is picked, it reaches no more.
		c.count = min(b.times, c.possible)
	case numbers == 1 && !b.inOrder && slices.Contains([]Distribution{Zipfian, Latest}, f.Distribution):
		c.count = variants * zipfianReach(b.times/variants, keys, f.Exponent)
	default:
		c.count = -c.possible * math.Expm1(-b.times/c.possible)
	}
	return c
}

// zipfianReach returns how many ranks so many draws are expected to hit. It
// sums over runs of ranks that have nearly the same weight.
func zipfianReach(draws, ranks, exponent float64) float64 {
	sum := func(of func(weight float64) float64) (total float64) {
		for first := 1.0; first <= ranks; {
			length := min(math.Ceil(first/16), ranks-first+1)
			total += length * of(math.Pow(first+(length-1)/2, -exponent))
			first += length
		}
		return total
	}
	all := sum(func(weight float64) float64 { return weight })
	return sum(func(weight float64) float64 { return -math.Expm1(-draws * weight / all) })
}
