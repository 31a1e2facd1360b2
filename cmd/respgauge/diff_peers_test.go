//go:build peers

package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

func TestDiffFindsNothingBetweenEquals(t *testing.T) {
	for name, other := range map[string]string{"itself": realservers.Arg(t, "redis-7.2"), "ref": "ref"} {
		t.Run(name, func(t *testing.T) {
			got := respgauge(t, "diff", realservers.Arg(t, "redis-7.2"), other, "--seed", "1", "-n", "200000")
			if got.status != 0 {
				t.Error(got.stdout, got.stderr)
			}
		})
	}
}

func TestDiffFindsOnlyWhatIsKnownBetweenReleases(t *testing.T) {
	for a, b := range map[string]string{"redis-6.2": "redis-8.8", "redis-7.0": "valkey-9.1", "redis-8.6": "redis-7.2", "valkey-9.0.3": "redis-7.4"} {
		t.Run(a+" and "+b, func(t *testing.T) {
			got := respgauge(t, "diff", realservers.Arg(t, a), realservers.Arg(t, b), "--seed", "1", "-n", "15000", "--format", "json")
			if run := got.document(t).Differentials[0]; got.status != 0 || len(run.Known) == 0 {
				t.Errorf("status %d with %d known differences, and %+v", got.status, len(run.Known), run.Differences)
			}
		})
	}
}

func TestDiffFindsAndShrinksRealDifferences(t *testing.T) {
	for peer, commands := range map[string]string{"miniredis": "2000", "kvrocks": "200"} {
		t.Run(peer, func(t *testing.T) {
			got := respgauge(t, "diff", realservers.Arg(t, "redis-7.2"), realservers.Arg(t, peer), "--seed", "1", "-n", commands, "--format", "json")
			found, short := got.document(t).Differentials[0].Differences, 0
			for _, d := range found {
				// A repro opens with a DEL of its keys.
				if len(slices.DeleteFunc(d.Repro, func(line string) bool { return strings.HasPrefix(line, "HELLO") })) <= 1+5 {
					short++
				}
			}
			if got.status != 1 || short < 15 || short < len(found)*8/10 {
				t.Errorf("status %d with %d differences, %d of them short", got.status, len(found), short)
			}
		})
	}
}
