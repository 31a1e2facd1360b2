package refserver

import "testing"

const mib = 1 << 20

func TestALargeHeapGathersASmallShareOfGarbage(t *testing.T) {
	for u, want := range map[usage]int{
		{}:                              400,
		{live: 12 * mib}:                100,
		{live: 500 * mib}:               15,
		{live: 500 * mib, isBusy: true}: 100,
	} {
		if got := u.garbagePercent(); got != want {
			t.Errorf("GOGC = %d for %+v, want %d", got, u, want)
		}
	}
}

func TestMemoryGoesBackOnlyAtRestAndForAGain(t *testing.T) {
	var r reclaimer
	for _, step := range []struct {
		what                      string
		data, resident, allocated int64
		isBusy, want              bool
	}{
		{what: "filling", data: 400, resident: 460, allocated: 900},
		{what: "rest", data: 400, resident: 460, allocated: 900, want: true},
		{what: "a small deletion", data: 390, resident: 410, allocated: 900},
		{what: "its end", data: 390, resident: 410, allocated: 900},
		{what: "a large deletion", data: 300, resident: 410, allocated: 900},
		{what: "its end, under a snapshot", data: 300, resident: 410, allocated: 900, isBusy: true},
		{what: "the snapshot's end", data: 300, resident: 410, allocated: 900, want: true},
		{what: "more rest", data: 300, resident: 310, allocated: 900},
	} {
		u := usage{data: step.data * mib, resident: step.resident * mib, allocated: step.allocated * mib, isBusy: step.isBusy}
		if got := r.isDue(u); got != step.want {
			t.Errorf("%s: got %v", step.what, got)
		} else if got {
			r.overhead = 10 * mib
		}
	}
}
