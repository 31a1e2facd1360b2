package commands

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/refserver/internal/config"
)

func TestSamplesAreFairAndDistinct(t *testing.T) {
	const size, draws = 12, 2000
	h := newHarness(t)
	h.server.Keys.Rand = rand.New(rand.NewPCG(1, 2))
	h.do("SADD s 1 2 3 4 5 6 7 8 9 10 11 12")
	for _, count := range []int{1, 3, 9} {
		drawn := map[string]int{}
		for range draws {
			members := h.run("SRANDMEMBER", "s", strconv.Itoa(count)).Texts()
			for _, member := range members {
				drawn[member]++
			}
			if slices.Sort(members); len(slices.Compact(members)) != count {
				t.Fatalf("asked for %d members, got %q", count, members)
			}
		}
		times, expected := slices.Sorted(maps.Values(drawn)), draws*count/size
		if len(times) != size || times[0] < expected*3/4 || times[size-1] > expected*5/4 {
			t.Errorf("samples of %d drew %v, want each about %d times", count, drawn, expected)
		}
	}
}

func TestHugeSampleIsRefused(t *testing.T) {
	h := newHarness(t)
	h.do("SADD s a; ZADD z 1 a")
	h.run("HSET", "h", "f", strings.Repeat("v", 100))
	if err := h.server.Config.Update([]config.Setting{{Name: "proto-max-bulk-len", Value: "1mb"}}, true); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"SRANDMEMBER s -9999999999", "ZRANDMEMBER z -9999999999", "HRANDFIELD h -999999 WITHVALUES"} {
		if reply := h.do(command); !reply.IsError() || !strings.Contains(reply.Text, "count is out of range") {
			t.Errorf("%s: got %.80v", command, reply)
		}
	}
}
