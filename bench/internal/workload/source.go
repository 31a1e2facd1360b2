package workload

import (
	"bytes"
	"slices"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// source runs a program on one thread.
type source struct {
	*program
	routines []routine
	thread   uint64

	random uint64
	begun  []uint64 // for each operation with a chore
	owed   *routine // the operation whose chore comes next
	chores []uint64 // how often each chore was sent
	// refilling counts the refills that are unanswered.
	refilling int
	inserts   inserts
	writes    writeLog
	// The versions of values are counted on from first.
	counts  *versionCounts
	first   uint8
	scratch []byte
	reply   cursor
}

func (p *program) newSource(thread int, routines []routine) *source {
	s := &source{
		program:  p,
		routines: routines,
		thread:   uint64(thread),
		random:   scramble(scramble(scramble(p.Seed)+uint64(p.Shard)) + uint64(thread)),
		begun:    make([]uint64, len(routines)),
		chores:   make([]uint64, len(routines)),
		writes:   newWriteLog(routines),
		first:    p.firstVersion(uint64(thread)),
	}
	if slices.ContainsFunc(routines, func(r routine) bool { return r.versioned }) {
		s.counts = new(versionCounts)
	}
	return s
}

func (s *source) salt() uint64 {
	s.random += golden
	return scramble(s.random)
}

func (s *source) Next(r *engine.Request) bool {
	r.Salt = s.salt()
	if s.owed != nil {
		s.beginChore(r)
		return true
	}
	if s.operations > 1 {
		r.Operation = s.choose()
	}
	op := &s.routines[r.Operation]
	r.Extra = int32(len(op.steps[0].expects) - 1)
	switch {
	case op.chore != nil:
		s.takeTurn(op, r)
	case op.inserts:
		r.Memo[0] = s.inserts.begin()
		r.Key = s.inserted(r.Memo[0])
	default:
		r.Key = s.pick(r.Salt)
		r.Optional = s.Distribution != Sequential
	}
	if op.versioned {
		s.stamp(r)
	}
	if op.begin != nil {
		op.begin(s, r)
	}
	return true
}

func (s *source) choose() uint16 {
	at := fraction(s.salt())
	for i := range s.operations - 1 {
		if at < s.routines[i].upTo {
			return uint16(i)
		}
	}
	return uint16(s.operations - 1)
}

// pick returns a key number from the distribution.
func (s *source) pick(random uint64) uint64 {
	switch s.Distribution {
	case Uniform:
		return below(random, s.Keys)
	case Zipfian:
		return s.zipf.rank(random)
	case Gaussian:
		return s.bell.rank(random)
	case Sequential:
		return s.nextInOrder()
	}
	age, settled := s.zipf.rank(random), s.inserts.settled()
	if age < settled {
		return s.inserted(settled - 1 - age)
	}
	return s.Keys - 1 - (age - settled)
}

// inserted returns the key number of one of this thread's inserts.
func (s *source) inserted(serial uint64) uint64 {
	return s.Keys + (serial*uint64(s.Threads)+s.thread)%(s.values.numbers-s.Keys)
}

// takeTurn visits the lanes in turn, as the chore does, so that all stay level.
func (s *source) takeTurn(op *routine, r *engine.Request) {
	begun := &s.begun[r.Operation]
	r.Key = s.inLane(*begun, op.lanes)
	*begun++
	if *begun > op.chore.after && (*begun-op.chore.after)%op.chore.every == 0 {
		s.owed = op
	}
}

// inLane returns a key number in the lane whose turn it is.
func (s *source) inLane(turn, lanes uint64) uint64 {
	return turn % max(lanes, s.Keys-s.Keys%lanes)
}

func (s *source) beginChore(r *engine.Request) {
	r.Operation = uint16(s.operations + s.owed.upkeep)
	r.Upkeep = true
	r.Key = s.inLane(s.chores[r.Operation], s.owed.lanes)
	s.chores[r.Operation]++
	if slack := s.owed.chore.slack; slack > 0 {
		if s.refilling++; s.refilling > slack {
			s.ranDry.Store(true)
		}
	}
	s.owed = nil
}

func (s *source) Append(dst []byte, r *engine.Request) []byte {
	op := &s.routines[r.Operation]
	step := &op.steps[r.Step]
	if !op.scans || r.Step == 0 {
		return s.appendStep(dst, step, r)
	}
	first := r.Key
	for range r.Memo[1] {
		dst = s.appendStep(dst, step, r)
		r.Key += op.lanes
	}
	r.Key = first
	return dst
}

func (s *source) Slot(r *engine.Request) int {
	key := s.routines[r.Operation].steps[r.Step].key
	if key == nil {
		return -1
	}
	if key.isRoutedByLane() {
		return laneSlot(r.Key % key.lanes)
	}
	s.scratch = s.render(s.scratch[:0], key, r)
	return catalog.Slot(s.scratch)
}

// isRoutedByLane reports whether the first hash tag in a key is that of its lane.
func (t *template) isRoutedByLane() bool {
	return len(t.pieces) > 0 && t.pieces[0].hole == tag && bytes.IndexByte(t.pieces[0].text, '{') < 0
}

func (s *source) Judge(r *engine.Request, replies []byte) engine.Verdict {
	op := &s.routines[r.Operation]
	var verdict engine.Verdict
	if r.Extra == 0 {
		verdict = op.steps[r.Step].expects[0](s, r, replies)
	} else {
		verdict = s.judgeEach(op, r, replies)
	}
	if verdict != engine.Correct || int(r.Step) == len(op.steps)-1 {
		if op.inserts {
			s.inserts.end(r.Memo[0])
		}
		if op.audited {
			s.writes.note(r, verdict)
		}
		return verdict
	}
	r.Step++
	r.Extra = int32(len(op.steps[r.Step].expects) - 1)
	if op.scans {
		r.Extra = int32(r.Memo[1]) - 1
	}
	return engine.Continue
}

// judgeEach returns the worst verdict on a round trip's replies.
func (s *source) judgeEach(op *routine, r *engine.Request, replies []byte) engine.Verdict {
	expects := op.steps[r.Step].expects
	worst := engine.Correct
	first := r.Key
	for i := 0; len(replies) > 0; i++ {
		size, _ := resp.Scan(replies)
		verdict := expects[i%len(expects)](s, r, replies[:size])
		if verdict == engine.Miss {
			verdict = s.missed(op, r, i%len(expects))
		}
		worst = max(worst, verdict)
		replies = replies[size:]
		if op.scans {
			r.Key += op.lanes
		}
	}
	r.Key = first
	return worst
}

func (s *source) Abandon(r *engine.Request) {
	if s.routines[r.Operation].inserts {
		s.inserts.end(r.Memo[0])
		s.insertsFailed.Store(true)
	}
	if r.Upkeep {
		s.ranDry.Store(true)
	}
}

// loader sends one thread's share of each load, once.
type loader struct {
	*source
	load int
	next uint64
}

func (l *loader) Next(r *engine.Request) bool {
	for l.load < len(l.loads) && l.next >= l.loads[l.load].count {
		l.load++
		l.next = l.thread
	}
	if l.load == len(l.loads) {
		return false
	}
	load := &l.loads[l.load]
	r.Operation = uint16(l.load)
	r.Extra = int32(len(load.steps[0].expects) - 1)
	// The loader's choices must differ from those of the run that follows.
	r.Salt = withLowByte(scramble(^l.salt()), l.firstVersion(0))
	r.Key, r.Memo[0] = l.next, l.next
	if load.over != nil {
		r.Key %= l.Keys
	} else if load.count != l.Keys {
		r.Key = l.inLane(l.next, load.lanes)
	}
	l.next += uint64(l.Threads)
	return true
}
