package engine

import (
	"math"
	"math/rand/v2"
	"time"
)

// never is a time that does not come.
const never = math.MaxInt64

// schedule says when one thread's requests are due. It never looks at the
// clock, so a slow server cannot slow it down, and a backlog takes no memory:
// it is just a next request whose time has passed.
//
// A ramp keeps the schedule of its first rate, on a clock whose speed changes
// evenly: at the time t that clock reads t + slope*t*t/2.
type schedule struct {
	gap     float64 // mean nanoseconds between sequences
	length  int64   // requests in a sequence, which are due together
	first   float64
	taken   int64
	next    float64
	poisson *rand.Rand // nil for even spacing
	slope   float64
}

// newSchedule returns nil for a closed loop.
func newSchedule(plan Plan, thread, threads int) *schedule {
	if plan.Rate == 0 {
		return nil
	}
	overall := float64(time.Second) / plan.Rate
	s := &schedule{gap: overall * float64(threads), length: int64(max(1, plan.Sequence))}
	s.first = overall * (float64(thread) + plan.Phase)
	if plan.Poisson {
		s.poisson = rand.New(rand.NewPCG(plan.Seed, uint64(thread)))
		s.first = s.gap * s.poisson.ExpFloat64()
	}
	if plan.RampTo > 0 {
		s.slope = (plan.RampTo/plan.Rate - 1) / float64(plan.Duration)
	}
	s.next = s.first
	return s
}

func (s *schedule) due() int64 {
	if s.slope == 0 {
		return int64(math.Round(s.next))
	}
	speedSquared := 1 + 2*s.slope*s.next
	if speedSquared < 0 {
		// A falling rate reaches zero first.
		return never
	}
	return int64(math.Round(2 * s.next / (1 + math.Sqrt(speedSquared))))
}

// skip moves past n requests.
func (s *schedule) skip(n int64) {
	before := s.taken / s.length
	s.taken += n
	sequences := s.taken / s.length
	switch passed := sequences - before; {
	case s.poisson == nil:
		// Multiplying keeps rounding errors from adding up.
		s.next = s.first + s.gap*float64(sequences)
	case passed == 1:
		s.next += s.gap * s.poisson.ExpFloat64()
	default:
		s.next += s.gap * float64(passed)
	}
}

// backlog visits the requests due before end, at most limit of them. A huge
// backlog comes in groups, so that counting it takes bounded time.
func (s *schedule) backlog(end, limit int64, visit func(due, n int64)) {
	const mostVisits = 1 << 20
	clockAtEnd := float64(end) * (1 + s.slope*float64(end)/2)
	for limit > 0 && s.due() < end {
		behind := int64((clockAtEnd - s.next) / s.gap)
		n := min(limit, s.length*(1+behind/mostVisits*16))
		visit(s.due(), n)
		s.skip(n)
		limit -= n
	}
}
