package admin

import (
	"cmp"
	"slices"
	"strings"
)

// rankingRoom bounds the bytes of a ranking, which is enough for some ten thousand short keys.
const rankingRoom = 1 << 20

// ranking finds the keys with the most weight. It is exact until it is full. Then it
// forgets the lighter half, so a key's weight may be too low, but is never too high.
type ranking struct {
	weights map[string]*int64
	size    int
	total   int64 // of the forgotten keys too
}

type ranked struct {
	key    string
	weight int64
}

func newRanking() *ranking {
	return &ranking{weights: map[string]*int64{}}
}

func roomFor(key string) int {
	const overhead = 64
	return overhead + len(key)
}

func (r *ranking) add(key []byte, weight int64) {
	r.total += weight
	if known := r.weights[string(key)]; known != nil {
		*known += weight
		return
	}
	name := string(key)
	r.weights[name] = new(weight)
	if r.size += roomFor(name); r.size > rankingRoom {
		r.forgetLighterHalf()
	}
}

func (r *ranking) forgetLighterHalf() {
	r.size = 0
	for _, entry := range r.heaviest(len(r.weights)) {
		if room := roomFor(entry.key); r.size+room <= rankingRoom/2 {
			r.size += room
		} else {
			delete(r.weights, entry.key)
		}
	}
}

func (r *ranking) heaviest(count int) []ranked {
	all := make([]ranked, 0, len(r.weights))
	for key, weight := range r.weights {
		all = append(all, ranked{key, *weight})
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.key, b.key)) })
	return all[:min(count, len(all))]
}
