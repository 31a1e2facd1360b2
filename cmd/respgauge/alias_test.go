package main

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/refserver"
)

func TestAnAliasHasTheExitStatusOfItsOriginal(t *testing.T) {
	addr := refserver.Test(t).Addr()
	for line, want := range map[string]int{
		"respgauge cli -u " + addr + " NOSUCH":      1,
		"/bin/redis-cli -u " + addr + " NOSUCH":     0,
		"/bin/redis-cli -e -u " + addr + " NOSUCH":  1,
		"respgauge check " + t.TempDir() + "/none":  2,
		"redis-check-rdb " + t.TempDir() + "/none":  1,
		"redis-check-dump " + t.TempDir() + "/none": 1,
		"memtier_benchmark --no-such":               1,

		"memtier_benchmark -t1 -c1 -n1 -u " + addr:                  0,
		"memtier_benchmark -t1 -c1 -n1 --command NOSUCH -u " + addr: 1,
	} {
		var out strings.Builder
		got := executeAs(t.Context(), strings.Fields(line), strings.NewReader(""), &out, &out)
		if got != want {
			t.Errorf("%s: status %d: %s", line, got, out.String())
		}
	}
}

// versionLayouts are what scripts read in the real programs' answers to --version.
var versionLayouts = map[string]*regexp.Regexp{
	"redis-server":    serverVersion,
	"redis-sentinel":  serverVersion,
	"redis-cli":       regexp.MustCompile(`^redis-cli 8\.8\.\d+ \(\S+\)\n$`),
	"redis-benchmark": regexp.MustCompile(`^redis-benchmark 8\.8\.\d+ \(\S+\)\n$`),
	"redis-check-rdb": regexp.MustCompile(`^redis-check-rdb v=8\.8\.\d+ sha=[0-9a-f]{8}:[01] malloc=\S+ bits=64 build=\S+\n$`),
}

var serverVersion = regexp.MustCompile(`^Redis server v=8\.8\.\d+ sha=[0-9a-f]{8}:[01] malloc=\S+ bits=64 build=\S+\n$`)

func TestAnAliasGivesItsVersionInItsOriginalsLayout(t *testing.T) {
	for program, layout := range versionLayouts {
		for _, flag := range []string{"-v", "--version"} {
			var out strings.Builder
			status := executeAs(t.Context(), []string{"/bin/" + program, flag}, nil, &out, io.Discard)
			if status != 0 || !layout.MatchString(out.String()) || !strings.Contains(out.String(), "respgauge") {
				t.Errorf("%s %s: status %d: %q", program, flag, status, out.String())
			}
		}
	}
}
