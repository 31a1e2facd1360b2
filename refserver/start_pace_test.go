//go:build peers && pace

package refserver

import (
	"slices"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// Each server is started as a test starts it, answers a first command, and is stopped.
func TestPaceOfStartAndStop(t *testing.T) {
	const rounds, bound = 500, 2
	cycle := func(start func(*fakeTest) (addr string)) time.Duration {
		test, began := &fakeTest{}, time.Now()
		c := connect(t, start(test))
		c.expect("PING", "+PONG")
		check(t, c.Close())
		test.end()
		return time.Since(began)
	}
	var ours, theirs []time.Duration
	for range rounds {
		ours = append(ours, cycle(func(test *fakeTest) string { return Test(test).Addr() }))
		theirs = append(theirs, cycle(func(test *fakeTest) string {
			m, err := miniredis.Run()
			check(t, err)
			test.Cleanup(m.Close)
			return m.Addr()
		}))
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	ratio := float64(ours[rounds/2]) / float64(theirs[rounds/2])
	t.Logf("the median is %v, which is %.2f times miniredis's %v", ours[rounds/2], ratio, theirs[rounds/2])
	if ratio > bound {
		t.Errorf("it is more than %d times miniredis's", bound)
	}
}
