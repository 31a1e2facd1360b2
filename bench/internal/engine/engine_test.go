package engine

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/respgauge/respgauge/internal/resp"
)

func TestThreadsAndShardsTogetherKeepEvenTime(t *testing.T) {
	var due []int64
	for shard := range 2 {
		for thread := range 3 {
			s := newSchedule(Plan{Rate: 500, Phase: float64(shard) / 2}, thread, 3)
			s.backlog(int64(time.Second), never, func(at, _ int64) { due = append(due, at) })
		}
	}
	slices.Sort(due)
	for i := range int64(1000) {
		if len(due) != 1000 || due[i] != i*int64(time.Millisecond) {
			t.Fatalf("request %d of %d is due at %d", i, len(due), due[i])
		}
	}
}

func TestPoissonGapsAreExponential(t *testing.T) {
	const n = 50_000
	s := newSchedule(Plan{Rate: 1000, Poisson: true, Seed: 1}, 0, 1)
	long := 0.0
	for range n {
		before := s.due()
		if s.skip(1); s.due()-before > int64(time.Millisecond) {
			long++
		}
	}
	if seconds := time.Duration(s.due()).Seconds(); math.Abs(seconds-50) > 1 || math.Abs(long/n-1/math.E) > 0.01 {
		t.Errorf("%d requests took %v s, and %v gaps were above the mean", n, seconds, long)
	}
}

func TestAHugeBacklogIsCountedInFull(t *testing.T) {
	var total int64
	newSchedule(Plan{Rate: 1e9}, 0, 1).backlog(int64(time.Minute), never, func(_, n int64) { total += n })
	if total != 60e9 {
		t.Errorf("got %d", total)
	}
}

func TestParkedRequestsLeaveInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOf(rapid.Int64Range(0, 50)).Draw(t, "times")
		var p parking
		for _, at := range times {
			p.add(at, &Request{Due: at})
		}
		for _, want := range slices.Sorted(slices.Values(times)) {
			var r Request
			if p.take(&r); r.Due != want {
				t.Fatalf("got %d, want %d", r.Due, want)
			}
		}
	})
}

// FuzzFramer checks the shortcuts against the full scan, whatever reply came before.
func FuzzFramer(f *testing.F) {
	const pair = "*2\r\n$1\r\na\r\n:1\r\n"
	for _, seed := range []string{
		"+OK\r\n", "$0\r\n\r\n", "$3\r\nabc\r\n+", "$10\r\n0123456789\r\n", "$03\r\nabc\r\n", "$-1\r\n", "$100\r\n",
		":1\r\n", ":12\r", ":-1\r\n", ":12\r\n:", ":1\n\r\n", pair, pair + pair, pair[:9], "*2\r\n$1\r\na\r\n:10\r\n", "*0\r\n", "*2\r\n?",
	} {
		f.Add([]byte(pair), []byte(seed))
	}
	f.Fuzz(func(t *testing.T, before, data []byte) {
		if len(before) == 0 || len(data) == 0 {
			return
		}
		var framer framer
		_, _ = framer.size(before)
		got, gotErr := framer.size(data)
		if want, err := resp.Scan(data); got != want || (gotErr == nil) != (err == nil) {
			t.Errorf("%q after %q: %d, %v, but Scan gives %d, %v", data, before, got, gotErr, want, err)
		}
	})
}

func TestARampChangesItsRateEvenly(t *testing.T) {
	for _, c := range []struct{ from, to, firstHalf, whole float64 }{{1000, 9000, 15_000, 50_000}, {9000, 1, 33_751, 45_005}} {
		var firstHalf, whole float64
		for thread := range 2 {
			s := newSchedule(Plan{Rate: c.from, RampTo: c.to, Duration: 10 * time.Second}, thread, 2)
			s.backlog(int64(10*time.Second), never, func(at, n int64) {
				if whole += float64(n); at < int64(5*time.Second) {
					firstHalf += float64(n)
				}
			})
		}
		if math.Abs(firstHalf-c.firstHalf) > 1 || math.Abs(whole-c.whole) > 1 {
			t.Errorf("%+v: %v were due in the first half, and %v in all", c, firstHalf, whole)
		}
	}
}
