package differ

import (
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/identity"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

var servers = map[string]identity.Identity{
	"6.2":     {Server: "redis", Version: "6.2.6", Profiles: []catalog.Profile{catalog.Redis62}},
	"7.0":     {Server: "redis", Version: "7.0.4", Profiles: []catalog.Profile{catalog.Redis62, catalog.Redis72}},
	"7.2":     {Server: "redis", Version: "7.2.11", Profiles: []catalog.Profile{catalog.Redis72}},
	"7.4":     {Server: "redis", Version: "7.4.7", Profiles: []catalog.Profile{catalog.Redis74}},
	"8.2":     {Server: "redis", Version: "8.2.0", Profiles: []catalog.Profile{catalog.Redis74, catalog.Redis88}},
	"8.8":     {Server: "redis", Version: "8.8.0", Profiles: []catalog.Profile{catalog.Redis88}},
	"v9.0":    {Server: "valkey", Version: "9.0.3", Profiles: []catalog.Profile{catalog.Valkey91}},
	"v9.1":    {Server: "valkey", Version: "9.1.0", Profiles: []catalog.Profile{catalog.Valkey91}},
	"ref":     {Server: "respgauge", Version: "devel", Profiles: []catalog.Profile{catalog.Redis88}},
	"kvrocks": {Server: "kvrocks", Version: "7.2.0", Profiles: []catalog.Profile{catalog.Redis72}},
}

func runBetween(names string) *run {
	r := &run{lacking: map[string]bool{}, grammars: map[string][]*catalog.Command{}}
	r.result.LeftOut = map[string]int64{}
	for i, name := range strings.Fields(names) {
		r.sides[i] = &side{Target: &target.Target{Identity: servers[name]}}
	}
	r.share()
	r.recallReleases()
	return r
}

func TestAKnownDifferenceIsNarrow(t *testing.T) {
	const (
		long, short = "*1 *1 $20 37.73510009050369263", "*1 *1 $17 37.73510009050369"
		page, bad   = "*2 $1 0 *0", "-ERR_invalid_cursor"
	)
	for _, c := range []struct {
		servers, command, a, b string
		isKnown                bool
	}{
		{"7.4 8.8", "GEOPOS k m", long, short, true},
		{"8.8 v9.1", "GEOPOS k m", short, long, true},
		{"7.4 8.2", "GEOPOS k m", long, short, true},
		{"8.2 8.8", "GEOPOS k m", long, short, true},
		{"8.2 8.2", "GEOPOS k m", long, short, false},
		{"7.4 8.8", "GEOPOS k m", short, long, false},
		{"7.2 7.4", "GEOPOS k m", long, short, false},
		{"kvrocks 8.8", "GEOPOS k m", long, short, false},
		{"kvrocks ref", "GEOPOS k m", long, short, true},
		{"ref 7.2", "GEOPOS k m", short, long, true},
		{"ref 8.8", "GEOPOS k m", short, long, false},
		{"ref 8.8", "GEOPOS k m", long, short, false},
		{"7.4 8.8", "GEOPOS k m", long, "*1 *1 $17 37.73510009050368", false},
		{"7.4 8.8", "GEOPOS k m n", "*2 $20 37.73510009050369263 $1 1", "*2 $17 37.73510009050369 $1 2", false},
		{"7.4 8.8", "LRANGE k 0 -1", long, short, false},
		{"7.0 8.8", "PFCOUNT k j", ":0", "-INVALIDOBJ_Corrupted_HLL_object_detected", true},
		{"kvrocks 8.8", "PFCOUNT k j", ":0", "-INVALIDOBJ_Corrupted_HLL_object_detected", false},
		{"7.0 8.8", "PFCOUNT k j", ":0", ":1", false},
		{"6.2 7.0", "GEORADIUS k 1 1 1 m COUNT 0", "*0", "-ERR_COUNT_must_be_>_0", true},
		{"7.2 7.4", "GEORADIUS k 1 1 1 m COUNT 0", "*0", "-ERR_COUNT_must_be_>_0", false},
		{"6.2 7.0", "ZSCAN k 0", "*2 $1 0 *2 $1 d $5 1e+17", "*2 $1 0 *2 $1 d $18 100000000000000000", true},
		{"7.2 8.8", "XINFO GROUPS k", "*1 *2 $3 lag $-1", "*1 *2 $3 lag :0", true},
		{"7.2 8.8", "XINFO GROUPS k", "*1 *2 $3 lag $-1", "*1 *2 $3 lag :1", false},
		{"7.2 7.4", "SSCAN k -1", page, bad, true},
		{"7.2 7.4", "SSCAN k 0", page, bad, false},
		{"7.2 7.4", "SSCAN k 0 COUNT -1", page, bad, false},
		{"7.2 7.4", "SSCAN k -1", page, "-ERR_bad_cursor", false},
		{"7.2 7.4", "SSCAN k -1", ":0", bad, false},
		{"6.2 7.2", "ZSCORE k m", "$19 0.10000000000000001", "$3 0.1", true},
		{"6.2 7.2", "ZSCORE k m", "$19 0.10000000000000001", "$4 0.10", false},
		{"6.2 7.2", "XINFO GROUPS k", "*1 *2 $7 pending :0", "*1 *4 $7 pending :0 $3 lag :0", true},
		{"6.2 7.2", "XINFO GROUPS k", "*1 *2 $7 pending :0", "*1 *4 $7 pending :1 $3 lag :0", false},
		{"7.2 7.4", "XINFO GROUPS k", "*1 *2 $7 pending :0", "*1 *4 $7 pending :0 $3 lag :0", false},
	} {
		r := runBetween(c.servers)
		how, _ := r.judge(r.repertoire.call(strings.Fields(c.command)...), [2]resp.Value{read(t, c.a), read(t, c.b)}, time.Second)
		if (how == "") != c.isKnown || (r.met != nil) != c.isKnown {
			t.Errorf("%+v: got %q and %v", c, how, r.met)
		}
	}
}

func TestOnlyWhatBothHaveIsSent(t *testing.T) {
	for _, c := range []struct {
		servers, command string
		isSent           bool
	}{
		{"v9.0 v9.1", "HGETDEL k FIELDS 1 f", false},
		{"v9.0 v9.1", "HSETEX k XX FIELDS 1 f v", false},
		{"v9.0 v9.1", "HSETEX k FXX FIELDS 1 f v", true},
		{"8.8 v9.1", "ZSCAN k 0 NOSCORES", false},
		{"8.8 v9.1", "SET k v IFEQ v", true},
		{"8.2 8.8", "HGETDEL k FIELDS 1 f", true},
		{"6.2 7.2", "EXPIRE k 1000 NX", false},
		{"6.2 7.2", "XADD k 5-* f v", false},
		{"7.2 7.4", "XADD k 5-* f v", true},
		{"7.0 8.8", "HINCRBYFLOAT k f inf", false},
		{"7.2 7.4", "ZRANGEBYLEX k - + LIMIT -1 1", false},
		{"7.2 8.8", "ZRANGEBYLEX k - + LIMIT -1 1", true},
		{"7.2 7.4", "XGROUP CREATE k g 0 ENTRIESREAD 255", false},
		{"7.2 7.2", "EXPIRE k 1000 NOSUCH", true},
		{"kvrocks 7.4", "HSCAN k 0 NOVALUES", false},
	} {
		r := runBetween(c.servers)
		call := r.repertoire.call(strings.Fields(c.command)...)
		if isSent := !r.lacking[call.name()] && r.isShared(call); isSent != c.isSent {
			t.Errorf("%+v", c)
		}
	}
}
