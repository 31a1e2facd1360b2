package admin

import (
	"slices"
	"strconv"
	"testing"
)

func TestRankingFindsHeavyKeysAmongTooManyToKeep(t *testing.T) {
	r := newRanking()
	for n := range 50_000 {
		r.add([]byte("cold"+strconv.Itoa(n)), 1)
		if n%100 == 0 {
			r.add([]byte("early"), 1)
		}
		if n%100 == 0 && n >= 30_000 {
			r.add([]byte("late"), 2)
		}
	}
	if got, want := r.heaviest(2), []ranked{{"early", 500}, {"late", 400}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if r.total != 50_900 || len(r.weights)*roomFor("") > rankingRoom {
		t.Errorf("the total is %d, and %d keys are kept", r.total, len(r.weights))
	}
}
