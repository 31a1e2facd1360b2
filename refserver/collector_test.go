package refserver

import "testing"

func TestOnlyNewDataOrASnapshotPutsOffACollection(t *testing.T) {
	var p pacer
	for _, step := range []struct {
		holdings
		want int64
	}{
		{holdings{data: 100}, 50},
		{holdings{data: 0, live: 100}, 50},
		{holdings{data: 104, live: 100}, 50},
		{holdings{data: 120, live: 100}, 90},
		{holdings{data: 300, live: 100}, 400},
		{holdings{data: 300, live: 400}, 50},
		{holdings{data: 300, live: 400, snapshot: true}, 150},
		// Copies that a collection has found live earn no further room.
		{holdings{data: 300, live: 700, snapshot: true}, 50},
	} {
		if got := p.percent(step.holdings); got != step.want {
			t.Errorf("GOGC = %d for %+v, want %d", got, step.holdings, step.want)
		}
	}
}

func TestACollectionFollowsTheEndOfALargeDeletion(t *testing.T) {
	const mib = 1 << 20
	var d deletions
	for _, step := range []struct {
		what       string
		data, live int64
		snapshot   bool
		want       bool
	}{
		{what: "full", data: 400, live: 400},
		{what: "a small deletion", data: 350, live: 400},
		{what: "its end", data: 350, live: 400},
		{what: "another, which makes a quarter", data: 300, live: 400},
		{what: "its end", data: 300, live: 400, want: true},
		{what: "rest", data: 300, live: 400},
		{what: "a flush under a snapshot", data: 0, live: 300, snapshot: true},
		{what: "the snapshot goes on", data: 0, live: 300, snapshot: true},
		{what: "new data after it", data: 10, live: 300, want: true},
		{what: "a flush of little", data: 0, live: 10},
		{what: "its end", data: 0, live: 10},
		{what: "full again", data: 400, live: 400},
		{what: "a flush of one database", data: 100, live: 400},
		{what: "a trickle from another", data: 99, live: 400, want: true},
	} {
		if got := d.ended(holdings{step.data * mib, step.live * mib, step.snapshot}); got != step.want {
			t.Errorf("%+v: got %v", step, got)
		}
	}
}
