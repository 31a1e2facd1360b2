package bench

import (
	"testing"
	"time"
)

// clocked drives a forecast by a clock of whole seconds.
type clocked struct {
	t *testing.T
	forecast
	now time.Time
}

func (c *clocked) spend(activity Activity, planned, seconds int) {
	c.begin(step{activity, time.Duration(planned) * time.Second}, c.now)
	c.now = c.now.Add(time.Duration(seconds) * time.Second)
}

func (c *clocked) want(seconds int, known bool) {
	c.t.Helper()
	if left, isKnown := c.left(c.now); left != time.Duration(seconds)*time.Second || isKnown != known {
		c.t.Errorf("%v left, known %v; want %d s, %v", left, isKnown, seconds, known)
	}
}

func TestTheTimeLeftCountsLoadsRoundsAndLaterTrials(t *testing.T) {
	c := clocked{t: t}
	for range 2 {
		c.agendas = append(c.agendas, agenda{{Loading, 0}: 2, {Measuring, 10 * time.Second}: 4, {Checking, 0}: 4})
	}
	c.nextTrial(c.now)
	c.spend(Loading, 0, 30)
	c.want(80+3*30, false)
	c.spend(Loading, 0, 30)
	c.spend(Measuring, 10, 3)
	c.want(77+2*30, true)
	c.now = c.now.Add(7 * time.Second)
	c.spend(Checking, 0, 1)
	c.spend(Measuring, 10, 10)
	c.want(60+2*30+7, true)
	// The rest of the first trial is left out, as when its targets die.
	c.nextTrial(c.now)
	c.want(40+2*30+4, false)
}

func TestACountOfRequestsIsTimedByItsPace(t *testing.T) {
	c := clocked{t: t, forecast: forecast{agendas: []agenda{{{Measuring, 0}: 3}}}}
	c.nextTrial(c.now)
	c.spend(Measuring, 0, 0)
	c.want(0, false)
	c.now, c.share = c.now.Add(5*time.Second), 0.25
	c.want(15+2*20, true)
}

func TestALoadEndsAtItsFirstLimit(t *testing.T) {
	for l, want := range map[load]time.Duration{
		{requests: 100}:                          0,
		{requests: 100, rate: 50}:                2 * time.Second,
		{duration: 1e9, rate: 50}:                time.Second,
		{requests: 100, duration: 1e9, rate: 50}: time.Second,
		{requests: 100, duration: 9e9, rate: 50}: 2 * time.Second,
	} {
		if got := l.length(); got != want {
			t.Errorf("%+v lasts %v, want %v", l, got, want)
		}
	}
}
