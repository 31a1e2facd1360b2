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
