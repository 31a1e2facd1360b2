package value

import (
	"bytes"
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/packed"
)

// model describes how to test a value against a plain Go counterpart.
type model[V Value, M any] struct {
	create func(*Limits) V
	empty  func() M
	clone  func(M) M
	// step makes one random change to both. Growing says which way the size should drift.
	step  func(random *rand.Rand, v V, m M, growing bool) M
	equal func(random *rand.Rand, v V, m M) bool
}

// run lets a value grow and shrink, and checks it and a clone, which it also
// writes to, after each phase.
func (spec model[V, M]) run(t *testing.T, phaseLengths ...int) {
	t.Helper()
	for _, steps := range phaseLengths {
		random := rand.New(rand.NewPCG(1, uint64(steps)))
		values := []V{spec.create(DefaultLimits()), spec.create(DefaultLimits())}
		models := []M{spec.empty(), spec.empty()}
		for phase := range 10 {
			for range steps {
				i := min(random.IntN(16), 1)
				models[i] = spec.step(random, values[i], models[i], phase%5 < 2)
			}
			for i := range values {
				if !spec.equal(random, values[i], models[i]) {
					t.Fatalf("value %d differs from its model after phase %d of %d steps", i, phase, steps)
				}
			}
			values[0], models[0] = values[1].Clone().(V), spec.clone(models[1])
		}
	}
}

func TestListMatchesSlice(t *testing.T) {
	model[*List, []string]{
		create: func(limits *Limits) *List {
			limits.ListMaxListpackSize = 20
			return NewList(limits)
		},
		empty: func() []string { return nil },
		clone: slices.Clone[[]string],
		step:  stepList,
		equal: func(random *rand.Rand, l *List, m []string) bool {
			start := random.IntN(len(m) + 1)
			var got []string
			for _, element := range l.Walk(start-1, Head) {
				got = append(got, string(element))
			}
			slices.Reverse(got)
			for index, element := range l.Walk(start, Tail) {
				if !bytes.Equal(l.At(index), element) {
					return false
				}
				got = append(got, string(element))
			}
			return slices.Equal(got, m) && l.Len() == len(m) && l.bytes == capacityOf(l.Nodes())
		},
	}.run(t, 10, 300, 3000)
}

func capacityOf(nodes []packed.Listpack) (capacity int64) {
	for _, node := range nodes {
		capacity += int64(cap(node))
	}
	return capacity
}

func stepList(random *rand.Rand, l *List, m []string, growing bool) []string {
	element := strings.Repeat(strconv.Itoa(random.IntN(9)), []int{0, 1, 1, 1, 2, 2, 30, 5000}[random.IntN(7+random.IntN(40)/39)])
	end := End(random.IntN(2) == 0)
	switch choice := random.IntN(40); {
	case growing || len(m) == 0:
		index := []int{0, len(m), random.IntN(len(m) + 1)}[choice%3]
		l.Insert(index, []byte(element))
		return slices.Insert(m, index, element)
	case choice == 0:
		limit := random.IntN(60)
		l.Remove(end, []byte(element), limit)
		if end == Tail {
			slices.Reverse(m)
		}
		m = slices.DeleteFunc(m, func(candidate string) bool {
			if candidate == element {
				limit--
			}
			return candidate == element && limit >= 0
		})
		if end == Tail {
			slices.Reverse(m)
		}
		return m
	case choice < 25:
		index := random.IntN(len(m))
		l.Set(index, []byte(element))
		m[index] = element
		return m
	}
	count := min(len(m), 1+random.IntN(2)*random.IntN(9))
	l.Drop(end, count)
	if end == Head {
		return m[count:]
	}
	return m[:len(m)-count]
}

func TestHashMatchesMap(t *testing.T) {
	model[*Hash, map[string]string]{
		create: NewHash,
		empty:  func() map[string]string { return map[string]string{} },
		clone:  maps.Clone[map[string]string],
		step: func(random *rand.Rand, h *Hash, m map[string]string, growing bool) map[string]string {
			field, text := strconv.Itoa(random.IntN(2000)), strconv.Itoa(random.Int())
			if growing {
				h.Set([]byte(field), []byte(text))
				m[field] = text
			} else {
				h.Remove([]byte(field))
				delete(m, field)
			}
			return m
		},
		equal: func(_ *rand.Rand, h *Hash, m map[string]string) bool { return maps.Equal(maps.Collect(h.All()), m) },
	}.run(t, 100, 2000)
}

func TestSetMatchesMap(t *testing.T) {
	model[*Set, map[string]bool]{
		create: NewSet,
		empty:  func() map[string]bool { return map[string]bool{} },
		clone:  maps.Clone[map[string]bool],
		step: func(random *rand.Rand, s *Set, m map[string]bool, growing bool) map[string]bool {
			member := strconv.FormatInt(random.Int64N(900)-9, 10+random.IntN(400)/399)
			if s.Has([]byte(member)) != m[member] {
				t.Fatalf("Has(%q) = %v", member, !m[member])
			}
			if growing {
				s.Add([]byte(member))
				m[member] = true
			} else {
				s.Remove([]byte(member))
				delete(m, member)
			}
			return m
		},
		equal: func(_ *rand.Rand, s *Set, m map[string]bool) bool {
			return slices.Equal(slices.Sorted(s.All()), slices.Sorted(maps.Keys(m)))
		},
	}.run(t, 50, 200, 2000)
}

func TestZSetMatchesSortedMap(t *testing.T) {
	for _, members := range []int{20, 300, 12_000} {
		model[*ZSet, map[string]float64]{
			create: NewZSet,
			empty:  func() map[string]float64 { return map[string]float64{} },
			clone:  maps.Clone[map[string]float64],
			step: func(random *rand.Rand, z *ZSet, m map[string]float64, growing bool) map[string]float64 {
				member := strconv.Itoa(random.IntN(members))
				if growing {
					m[member] = float64(random.IntN(members / 4))
					z.Set([]byte(member), m[member])
				} else {
					z.Remove([]byte(member))
					delete(m, member)
				}
				return m
			},
			equal: zsetEquals,
		}.run(t, 3*members)
	}
}

func zsetEquals(random *rand.Rand, z *ZSet, m map[string]float64) bool {
	var want []Scored
	for member, score := range m {
		want = append(want, Scored{member, score})
	}
	slices.SortFunc(want, func(a, b Scored) int { return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Member, b.Member)) })
	for rank, s := range want {
		if z.Search(func(other Scored) bool { return !other.Before(s) }) != rank {
			return false
		}
	}
	cut := random.IntN(len(want) + 1)
	got := slices.Collect(z.Range(0, cut, true))
	slices.Reverse(got)
	return slices.Equal(slices.AppendSeq(got, z.Range(cut, z.Len(), false)), want)
}

func TestSmallSetOrderAndEncoding(t *testing.T) {
	s := NewSet(DefaultLimits())
	for _, step := range [][3]string{
		{"10", "10", "intset"},
		{"-2", "-2 10", "intset"},
		{"01", "-2 10 01", "listpack"},
		{"3", "-2 10 01 3", "listpack"},
	} {
		s.Add([]byte(step[0]))
		if got := strings.Join(slices.Collect(s.All()), " "); got != step[1] || s.Encoding() != step[2] {
			t.Errorf("after adding %s: %s as %s, want %s as %s", step[0], got, s.Encoding(), step[1], step[2])
		}
	}
}
