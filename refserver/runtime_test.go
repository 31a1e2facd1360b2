package refserver

import "testing"

func TestOnlyNewDataPutsOffACollection(t *testing.T) {
	for _, c := range []struct {
		live, data int64
		want       int
	}{{0, 100, 50}, {100, 0, 50}, {100, 100, 50}, {100, 104, 50}, {100, 150, 150}, {100, 300, 450}} {
		if got := heapGrowthPercent(c.live, c.data); got != c.want {
			t.Errorf("with %d live and %d of data, GOGC = %d, want %d", c.live, c.data, got, c.want)
		}
	}
}
