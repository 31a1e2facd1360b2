package bench

import "time"

// step is an activity with its planned length, which is 0 if it has none.
type step struct {
	activity Activity
	length   time.Duration
}

// agenda counts the steps that a trial has yet to begin.
type agenda map[step]int

// forecast tells how long a run has left. A step is expected to last as long as
// its like did in the latest trial that had one, and before that as it was planned.
type forecast struct {
	// agendas has the current trial first.
	agendas []agenda
	// trial counts from 1, and is 0 before the first.
	trial   int
	timings map[step]timing

	// current began at a time, and share of its requests are done, if it has a count of them.
	current step
	began   time.Time
	share   float64
}

// timing is what the finished steps of one kind took in one trial.
type timing struct {
	trial, count int
	total        time.Duration
}

func (f *forecast) nextTrial(now time.Time) {
	f.begin(step{}, now)
	if f.trial > 0 && len(f.agendas) > 0 {
		f.agendas = f.agendas[1:]
	}
	f.trial++
}

// begin ends the current step, so that no time between two steps goes uncounted.
func (f *forecast) begin(next step, now time.Time) {
	if f.timings == nil {
		f.timings = map[step]timing{}
	}
	if f.current != (step{}) {
		t := f.timings[f.current]
		if t.trial != f.trial {
			t = timing{trial: f.trial}
		}
		t.count++
		t.total += now.Sub(f.began)
		f.timings[f.current] = t
	}
	if len(f.agendas) > 0 && f.agendas[0][next] > 0 {
		f.agendas[0][next]--
	}
	f.current, f.began, f.share = next, now, 0
}

// left returns a lower bound, and false, while a step is to come whose length nothing tells.
func (f *forecast) left(now time.Time) (left time.Duration, isKnown bool) {
	elapsed := now.Sub(f.began)
	current, isKnown := f.currentLength(elapsed)
	left = max(0, current-elapsed)
	for _, steps := range f.agendas {
		for s, count := range steps {
			length, isTold := f.expected(s)
			if !isTold && s == f.current {
				length, isTold = max(current, elapsed), f.share > 0
			}
			left += time.Duration(count) * length
			isKnown = isKnown && (isTold || count == 0)
		}
	}
	return left, isKnown
}

// currentLength goes by the pace of the current step, if it has a count of requests.
func (f *forecast) currentLength(elapsed time.Duration) (length time.Duration, isKnown bool) {
	if f.share == 0 {
		return f.expected(f.current)
	}
	length = time.Duration(float64(elapsed) / f.share)
	if f.current.length > 0 {
		length = min(length, f.current.length)
	}
	return length, true
}

func (f *forecast) expected(s step) (length time.Duration, isKnown bool) {
	if t := f.timings[s]; t.count > 0 {
		return t.total / time.Duration(t.count), true
	}
	// Checking is short beside the measurement that it follows.
	return s.length, s.length > 0 || s.activity == Checking
}
