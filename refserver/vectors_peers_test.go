//go:build peers

package refserver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

// clusteredVector lies near one of twenty directions, as embeddings do.
func clusteredVector(random *rand.Rand, dimension int) string {
	center, words := rand.New(rand.NewPCG(random.Uint64N(20), 0)), []string{"VALUES", fmt.Sprint(dimension)}
	for range dimension {
		words = append(words, fmt.Sprintf("%.4f", center.NormFloat64()+random.NormFloat64()/4))
	}
	return strings.Join(words, " ")
}

func TestVectorsAreStoredAndRankedAsInRedis(t *testing.T) {
	ours, theirs := connect(t, Test(t).Addr()), connect(t, realservers.Start(t, "redis-8.8").Addr())
	random := rand.New(rand.NewPCG(1, 1))
	for _, form := range []string{"k%d %s e%d NOQUANT", "k%d %s e%d Q8", "k%d %s e%d BIN", "k%d REDUCE 2 %s e%d Q8"} {
		for _, dimension := range []int{3, 9, 70} {
			for n := range 30 {
				line := "VADD " + fmt.Sprintf(form, dimension, clusteredVector(random, dimension), n)
				ours.given(line)
				theirs.given(line)
				for _, raw := range []string{"", " RAW"} {
					read := fmt.Sprintf("VEMB k%d e%d%s", dimension, n, raw)
					expectEqual(t, line+raw, fmt.Sprint(ours.must(read).Texts()), fmt.Sprint(theirs.must(read).Texts()))
				}
			}
			search := fmt.Sprintf("VSIM k%d %s WITHSCORES TRUTH COUNT 30", dimension, clusteredVector(random, dimension))
			got, want := ours.must(search), theirs.must(search)
			for n := range 30 {
				var a, b float64
				_, err := fmt.Sscan(got.Field(fmt.Sprint("e", n)).Text+" "+want.Field(fmt.Sprint("e", n)).Text, &a, &b)
				if err != nil || math.Abs(a-b) > 1e-6 {
					t.Errorf("%s: e%d scores %v, and in Redis %v: %v", form, n, a, b, err)
				}
			}
		}
		ours.given("FLUSHALL")
		theirs.given("FLUSHALL")
	}
}

func TestRedisFindsTheNearestByOurGraph(t *testing.T) {
	const elements, queries = 4000, 100
	ours, theirs := connect(t, Test(t).Addr()), connect(t, realservers.Start(t, "redis-8.8").Addr())
	random := rand.New(rand.NewPCG(2, 2))
	for _, dimension := range []int{3, 48} {
		for range 2 * elements {
			ours.given(fmt.Sprintf("VADD k %s e%d NOQUANT", clusteredVector(random, dimension), random.IntN(elements)))
			if random.IntN(3) == 0 {
				ours.given(fmt.Sprint("VREM k e", random.IntN(elements)))
			}
		}
		theirs.call("RESTORE", "k", "0", ours.must("DUMP k").Text, "REPLACE")
		found := 0
		for range queries {
			search := "VSIM k " + clusteredVector(random, dimension)
			exact := ours.must(search).Texts()
			for _, name := range theirs.must(search).Texts() {
				if slices.Contains(exact, name) {
					found++
				}
			}
		}
		if t.Logf("in %d dimensions Redis finds %d of %d", dimension, found, 10*queries); found < 10*queries*98/100 {
			t.Error("that is less than 98%")
		}
		ours.given("DEL k")
	}
}

func TestFiltersSelectAsInRedis(t *testing.T) {
	ours, theirs := connect(t, Test(t).Addr()), connect(t, realservers.Start(t, "redis-8.8").Addr())
	for n, value := range strings.Fields(`0 1 -2.5 1e2 "" "a" "ab" "12" "0x10" "\u00e9" "a\"b" "a\\u" true false null [] [1,"a"] [[1],2] [{}] {}`) {
		for _, c := range []*session{ours, theirs} {
			c.call("VADD", "k", "VALUES", "1", "1", fmt.Sprint(n), "SETATTR", `{"b-1":2, "a": `+value+`}`)
		}
	}
	operands := strings.Fields(`.a .a .a .b-1 .c 0 1 2 -2.5 1e2 12 "a" 'ab' "" "u00e9" 'a"b' null [] [1,2] ['a',-2.5,]`)
	operators := strings.Fields(`+ - * / % ** < <= > >= == != in and or && || ! not ( )`)
	random := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		var words []string
		for n := range 1 + 2*random.IntN(4) {
			from := [][]string{operands, operators}[n%2]
			if random.IntN(8) == 0 {
				words = append(words, []string{"not", "!", "(", ")"}[random.IntN(4)])
			}
			words = append(words, from[random.IntN(len(from))])
		}
		request := []string{"VSIM", "k", "VALUES", "1", "1", "COUNT", "99", "TRUTH", "NOTHREAD", "FILTER", strings.Join(words, " ")}
		got, _ := ours.Do(request...)
		want, _ := theirs.Do(request...)
		if got.Text != want.Text || !slices.Equal(slices.Sorted(slices.Values(got.Texts())), slices.Sorted(slices.Values(want.Texts()))) {
			t.Errorf("%s: got %v, want %v", words, got, want)
		}
	}
}
