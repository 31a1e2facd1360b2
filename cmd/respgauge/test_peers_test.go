//go:build peers

package main

import (
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
)

// fatalSpecs each have a spec that kills an empty Kvrocks or miniredis.
const fatalSpecs = "geo/georadius,hyperloglog/pfmerge,stream/xtrim,key/keys,protocol/a-request"

// With one worker, a Kvrocks that spins answers nobody.
func TestFragileServersWithKeysOutliveTestAndDiff(t *testing.T) {
	for peer, directives := range map[string][]string{"kvrocks": {"--workers", "1"}, "miniredis": nil} {
		t.Run(peer, func(t *testing.T) {
			addr := realservers.Start(t, peer, directives...).Addr()
			ask(t, addr, "SET", "theirs", "1")
			run := respgauge(t, "test", addr, "--id", fatalSpecs, "--skip", "resp3", "--format", "json").document(t).Conformance[0]
			if counts := run.Counts(); counts[reports.Crash] > 0 || counts[reports.Pass] < 20 {
				t.Fatalf("%v %s", run.Counts(), run.Stopped)
			}
			for seed := range 2 {
				got := respgauge(t, "diff", "ref", addr, "--seed", strconv.Itoa(seed), "-n", "300", "--format", "json")
				if stopped := got.document(t).Differentials[0].Stopped; stopped != "" {
					t.Fatalf("seed %d: %s", seed, stopped)
				}
			}
			if value := ask(t, addr, "GET", "theirs"); strings.TrimSpace(value) != "1" {
				t.Errorf("the key holds %q", value)
			}
		})
	}
}

// Redis 8.8 and Valkey each have commands that the other lacks.
func TestDiffHoldsAServerToItsOwnProfilesCommands(t *testing.T) {
	got := respgauge(t, "diff", realservers.Arg(t, "valkey-9.1"), realservers.Arg(t, "redis-8.8"), "--seed", "1", "-n", "4000", "--format", "json")
	run := got.document(t).Differentials[0]
	for _, d := range run.Differences {
		if strings.HasSuffix(d.Cause, "lacks it") {
			t.Errorf("got %+v", d)
		}
	}
	if uses, isListed := run.LeftOut["DELIFEQ"]; !isListed || uses > 0 {
		t.Errorf("left out %v", run.LeftOut)
	}
}
