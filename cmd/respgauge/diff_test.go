package main

import (
	"reflect"
	"testing"

	"github.com/respgauge/respgauge/refserver"
)

func TestDiffLeavesRunningServersAsTheyWere(t *testing.T) {
	a, b := refserver.Test(t).Addr(), refserver.Test(t).Addr()
	ask(t, a, "SET", "k1", "mine")
	got := respgauge(t, "diff", a, b, "--seed", "1", "-n", "3000", "--format", "json")
	if run := got.document(t).Differentials[0]; got.status != 0 || run.Commands < 3000 {
		t.Errorf("status %d: %+v", got.status, run)
	}
	if left := ask(t, a, "DBSIZE") + ask(t, a, "GET", "k1") + ask(t, b, "DBSIZE"); left != "1\nmine\n0\n" {
		t.Errorf("left behind: %q", left)
	}
}

func TestDiffRepeatsItsFindingsForASeed(t *testing.T) {
	a, b := refserver.Test(t).Addr(), refserver.Test(t).Addr()
	ask(t, b, "ACL", "SETUSER", "default", "-lpop")
	args := []string{"diff", a, b, "--seed", "2", "-n", "3000", "--format", "json"}
	got := respgauge(t, args...)
	first := got.document(t).Differentials[0].Differences
	if got.status != 1 || len(first) == 0 || first[0].Command != "LPOP" || len(first[0].Repro) > 3 {
		t.Fatalf("status %d: %+v", got.status, first)
	}
	if again := respgauge(t, args...).document(t).Differentials[0].Differences; !reflect.DeepEqual(first, again) {
		t.Errorf("first %+v\nthen  %+v", first, again)
	}
}

func TestDiffRefusesOneServerTwice(t *testing.T) {
	addr := refserver.Test(t).Addr()
	respgauge(t, "diff", addr, addr).wantFailure(t, "share their keys")
}
