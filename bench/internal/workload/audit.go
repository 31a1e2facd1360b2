package workload

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
)

// Audit checks, off the clock, that a server has kept the writes that it acknowledged.
type Audit struct {
	// Sources has one source for each thread. They run dry.
	Sources []engine.Source
	counts  []*count
}

// Miscount says that a collection or the counters do not add up to what was written.
type Miscount struct {
	// Missing is negative if there is more than there should be.
	Missing int64
	Text    string
}

// Miscounts returns what did not add up, once the sources have run dry.
func (a Audit) Miscounts() []Miscount {
	var miscounts []Miscount
	for _, c := range a.counts {
		if c.found < c.want || c.found > c.want && c.exact {
			text := fmt.Sprintf("%s finds %s in all, and the acknowledged writes come to %s",
				strings.Replace(c.count, "__key__", "*", 1), display.Number(c.found), display.Number(c.want))
			miscounts = append(miscounts, Miscount{c.want - c.found, text})
		}
	}
	return miscounts
}

// census says how to count what an operation has added or removed.
type census struct {
	// count is a command whose replies for all the copies of its key are summed.
	count string
	// each is what one operation adds, and others what loads and chores have added.
	each   int64
	others atomic.Int64
	// exact says that finding more is as wrong as finding less.
	exact bool
}

// count is one taking of a census.
type count struct {
	*census
	check       int
	want, found int64
	// next is the first key number that has not been asked about.
	next uint64
}

// addChecks compiles an operation's read-back and census. The read-back is left
// out if the mix has an operation that sends the same.
func (c *compiler) addChecks(op *routine, mix []script) error {
	add := func(commands trip) (int, error) {
		check, err := c.routine(do("", 0, commands...))
		if err != nil {
			return 0, err
		}
		check.steps[0].kept = slices.Repeat([]time.Duration{forever}, len(commands))
		c.checks = append(c.checks, check)
		op.audited = true
		return len(c.checks) - 1, nil
	}
	var err error
	if op.readBack != nil && (c.NoLoad || !sends(mix, op.readBack[0])) {
		op.reads = true
		op.readAt, err = add(op.readBack)
	}
	if op.census != nil && err == nil {
		op.countAt, err = add(trip{send(op.census.count, nil)})
	}
	return err
}

// ask adds to a check a command whose arguments are those of a write, the key first.
func (p *program) ask(check *step, name string, arguments []term, expect expectation, kept time.Duration) {
	words, sample := []template{{pieces: []piece{{text: []byte(name)}}}}, []string{name}
	for _, argument := range arguments {
		words, sample = append(words, *argument.compiled), append(sample, argument.text)
	}
	check.request.addCommand(words, p.Sizes)
	check.key = arguments[0].compiled
	check.expects = append(check.expects, expect)
	check.calls = append(check.calls, p.newCall(words, sample))
	check.kept = append(check.kept, kept)
	p.samples = append(p.samples, sample)
}

func sends(mix []script, read command) bool {
	return slices.ContainsFunc(mix, func(s script) bool {
		return slices.ContainsFunc(s.commands(), func(c command) bool { return slices.Equal(c.words, read.words) })
	})
}

// write is what it takes to ask for the data of an acknowledged request.
type write struct {
	key, salt, memo  uint64
	issued, answered int64
	operation        uint16
	// step is the last round trip that it made, and missed says that a miss ended it there.
	step   uint16
	missed bool
}

func (w write) request() engine.Request {
	return engine.Request{Key: w.key, Salt: w.salt, Memo: [2]uint64{w.memo}}
}

// writeLog is one thread's acknowledged writes.
type writeLog struct {
	// latest is a ring, and next the place of its oldest entry once it is full.
	latest []write
	next   int
	// forgotten is the latest answer to a write that has left the ring, or else -1.
	forgotten int64
	// totals counts them for each operation, since the load.
	totals []int64
}

// mostWrites is how many of its latest writes a thread remembers.
const mostWrites = 1 << 14

// mostReadBack is how many values a thread reads back.
func (p Params) mostReadBack() int {
	const mostBytes = 64 << 20
	return min(mostWrites, 1+mostBytes/p.Sizes.Max)
}

func newWriteLog(routines []routine) writeLog {
	log := writeLog{totals: make([]int64, len(routines)), forgotten: -1}
	if slices.ContainsFunc(routines, func(r routine) bool { return r.reads || len(r.stores) > 0 }) {
		log.latest = make([]write, 0, mostWrites)
	}
	return log
}

func (l *writeLog) note(r *engine.Request, verdict engine.Verdict) {
	if verdict == engine.Correct {
		l.totals[r.Operation]++
	}
	var w *write
	switch {
	case len(l.latest) < cap(l.latest):
		l.latest = l.latest[:len(l.latest)+1]
		w = &l.latest[len(l.latest)-1]
	case len(l.latest) > 0:
		w = &l.latest[l.next]
		l.forgotten = max(l.forgotten, w.answered)
		l.next = (l.next + 1) % mostWrites
	default:
		return
	}
	w.key, w.salt, w.memo = r.Key, r.Salt, r.Memo[0]
	w.issued, w.answered = r.Span()
	w.operation, w.step, w.missed = r.Operation, r.Step, verdict != engine.Correct
}

// audit has each thread read back its own writes, and the first take the censuses.
func (p *program) audit(sources []*source) Audit {
	var a Audit
	for i, op := range p.routines[:p.operations] {
		if op.census == nil {
			continue
		}
		c := &count{census: op.census, check: op.countAt, want: op.census.others.Load()}
		for _, s := range sources {
			c.want += c.each * s.writes.totals[i]
		}
		a.counts = append(a.counts, c)
	}
	places := p.latestPlaces(sources)
	for thread, s := range sources {
		checker := &auditor{source: p.newSource(thread, p.checks), unread: s.writes.latest}
		checker.places = places[len(places)*thread/len(sources) : len(places)*(thread+1)/len(sources)]
		if thread == 0 {
			checker.counts = a.counts
		}
		s.writes.latest, s.writes.next, s.writes.forgotten = s.writes.latest[:0], 0, -1
		a.Sources = append(a.Sources, checker)
	}
	return a
}

// auditor sends one thread's checks.
type auditor struct {
	*source
	unread []write
	// A request for one of the places has its position, from 1, in Memo[1].
	places []place
	asked  int
	counts []*count
}

func (a *auditor) Next(r *engine.Request) bool {
	if a.asked < len(a.places) {
		at := &a.places[a.asked]
		a.asked++
		r.Key, r.Salt, r.Memo, r.Operation = at.last.key, at.last.salt, [2]uint64{at.last.memo, uint64(a.asked)}, uint16(at.store.check)
		return true
	}
	for len(a.unread) > 0 {
		w := a.unread[0]
		a.unread = a.unread[1:]
		if op := &a.program.routines[w.operation]; op.reads && !w.missed {
			r.Key, r.Salt, r.Memo[0], r.Operation = w.key, w.salt, w.memo, uint16(op.readAt)
			r.Extra = int32(len(a.checks[op.readAt].steps[0].expects) - 1)
			return true
		}
	}
	for _, c := range a.counts {
		key := a.checks[c.check].steps[0].key
		number, more := c.next, c.next < key.lanes
		if key.numbers() > 0 {
			number, more = a.written.next(c.next)
		}
		if more {
			r.Key, r.Operation = number, uint16(c.check)
			c.next = number + 1
			return true
		}
	}
	return false
}

func (a *auditor) Judge(r *engine.Request, reply []byte) engine.Verdict {
	if r.Memo[1] > 0 {
		return a.judgePlace(&a.places[r.Memo[1]-1], reply)
	}
	at := slices.IndexFunc(a.counts, func(c *count) bool { return c.check == int(r.Operation) })
	if at < 0 {
		return a.source.Judge(r, reply)
	}
	kind, digits := (&cursor{rest: reply}).next()
	n, isNumber := resp.ParseInt(digits)
	a.counts[at].found += n
	return correctIf(kind == resp.Null || isNumber && (kind == resp.Int || kind == resp.Bulk))
}
