package commands

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFirstInOrderAgreesWithASort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		items := random.Perm(random.IntN(60))
		count := random.IntN(len(items) + 1)
		want := slices.Sorted(slices.Values(items))[:count]
		if got := firstInOrder(items, count, cmp.Compare[int]); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestCommonRunsAreAsLongAsThePlainTableSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() []byte {
		letters := make([]byte, random.IntN(200))
		for i := range letters {
			letters[i] = byte(random.IntN(4))
		}
		return letters
	}
	for range 100 {
		a, b := text(), text()
		row := make([]int, len(b)+1)
		for i := range a {
			above := slices.Clone(row)
			for j := range b {
				if row[j+1] = max(above[j+1], row[j]); a[i] == b[j] {
					row[j+1] = above[j] + 1
				}
			}
		}
		length := 0
		for _, run := range commonRuns(a, b) {
			length += run.length
		}
		if length != row[len(b)] {
			t.Fatalf("got %d bytes in common, want %d", length, row[len(b)])
		}
	}
}
