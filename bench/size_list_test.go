package bench_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
)

func TestSizesFromAListAndGaussianKeys(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	options := bench.Options{
		File: writeFile(t, "load\nSET k:__key__ __data__\noperation get\nGET k:__key__ => data\n"), Keys: 600, Requests: 2000, Seed: 1,
		Distribution: "gaussian", SizeList: []bench.WeightedSize{{Size: 10, Weight: 3}, {Size: 500, Weight: 1}},
	}
	if b := runClean(t, options, disposable(t, addr))[0]; b.Settings.ValueSize != "10:3,500:1" {
		t.Errorf("got %+v", b.Settings)
	}
	// A typed command leaves what it wrote.
	options.File, options.Command = "", strings.Fields("RPUSH sent __number__ __data__")
	runClean(t, options, disposable(t, addr))
	pairs := lo.Chunk(ask(t, addr, "LRANGE", "sent", "0", "-1").Items, 2)
	sizes := lo.CountValuesBy(pairs, func(pair []resp.Value) int { return len(pair[1].Text) })
	// Two thirds of a normal distribution lie within one deviation.
	central := lo.CountBy(pairs, func(pair []resp.Value) bool { return lo.Must(strconv.Atoi(pair[0].Text))/200 == 1 })
	if len(sizes) != 2 || sizes[10] < 1300 || sizes[500] < 300 || central < 1280 || central > 1460 {
		t.Errorf("the sizes are %v, and %d keys are in the middle third", sizes, central)
	}
}
