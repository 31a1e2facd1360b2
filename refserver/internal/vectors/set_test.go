package vectors

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/digest"
)

func saved(s *Set) *rdb.Module {
	module := &rdb.Module{ID: moduleID}
	s.write(func(field rdb.ModuleField) { module.Fields = append(module.Fields, field) })
	return module
}

func sumOf(s *Set) (sum digest.Sum) {
	s.Digest(&sum)
	return sum
}

// churn draws on few vectors, so that many elements are equally near.
func churn(s *Set, random *rand.Rand, writes int) {
	for range writes {
		name := fmt.Sprint(random.IntN(300))
		switch n := random.IntN(10); {
		case n < 6:
			s.Put(name, s.Quantize([]float32{float32(random.IntN(9) - 4), float32(random.IntN(9) - 4), 1}))
		case n < 9:
			s.Remove(name)
		case s.Find(name) != nil:
			s.Describe(name, "{}", true)
		}
	}
}

func reachable(s *Set, layer int) int {
	met := map[index]bool{s.entry: true}
	for queue := []index{s.entry}; len(queue) > 0; queue = queue[1:] {
		for _, i := range s.links(queue[0], layer) {
			if !met[i] {
				met[i], queue = true, append(queue, i)
			}
		}
	}
	return len(met)
}

func TestTheGraphStaysConnectedAndLoadsAgain(t *testing.T) {
	for quantization := range Binary + 1 {
		s, random := New(Shape{3, quantization}, LeastM, nil), rand.New(rand.NewPCG(1, uint64(quantization)))
		for range 30 {
			churn(s, random, 100)
			var inLayer [topLevel + 1]int
			for _, e := range s.All() {
				for layer := range e.layers {
					inLayer[layer]++
				}
			}
			for layer, want := range inLayer {
				if want > 0 && (layer > s.Level() || reachable(s, layer) != want) {
					t.Fatalf("%s: not all %d elements of layer %d can be reached", quantization, want, layer)
				}
			}
			loaded, err := Load(saved(s))
			if err != nil || sumOf(loaded) != sumOf(s) || loaded.Size() != s.Size() || loaded.Described != s.Described {
				t.Fatalf("%s: it loads as another set: %v", quantization, err)
			}
		}
	}
}

func TestACloneAndItsOriginalAreIndependent(t *testing.T) {
	s, random := New(Shape{3, Int8}, LeastM, nil), rand.New(rand.NewPCG(2, 2))
	for round := range 20 {
		churn(s, random, 50)
		kept, _ := s.Clone().(*Set)
		if round%2 == 0 {
			s, kept = kept, s
		}
		before := saved(kept)
		churn(s, random, 50)
		if !reflect.DeepEqual(saved(kept), before) {
			t.Fatal("a write to one shows in the other")
		}
	}
}

func FuzzLoad(f *testing.F) {
	s := New(Shape{3, Int8}, LeastM, NewProjection(4, 3))
	churn(s, rand.New(rand.NewPCG(3, 3)), 20)
	for at := range uint(len(saved(s).Fields)) {
		f.Add(at, uint64(at%5), "abc")
	}
	f.Fuzz(func(t *testing.T, at uint, number uint64, text string) {
		module := saved(s)
		field := &module.Fields[at%uint(len(module.Fields))]
		field.Number, field.String = number, text
		loaded, err := Load(module)
		if err != nil {
			return
		}
		churn(loaded, rand.New(rand.NewPCG(4, 4)), 30)
		if _, err := Load(saved(loaded)); err != nil {
			t.Errorf("after writes it saves as %v", err)
		}
	})
}
