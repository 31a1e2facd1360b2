//go:build peers

package main

import (
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

const cliScript = `FLUSHALL
SET k "a\x00\n\"b\xff"
GET k
GET missing
3 INCR n
LPUSH k x
RPUSH list 1 2 3 4 5 6 7 8 9 10 11
LRANGE list 0 -1
LRANGE missing 0 -1
HSET h a 1 b 2
HGETALL h
HGETALL missing
SADD s 1 2
SMEMBERS s
SMEMBERS missing
ZADD z 1.5 a 2 b
ZRANGE z 0 -1 WITHSCORES
ZSCORE z a
XADD x 1-1 f v
XREAD STREAMS x 0
XINFO STREAM x
EVAL "redis.setresp(3); return {true, false}" 0
MULTI
GET n
INCR k
EXEC
INFO cluster
INFO nosuch
LATENCY DOCTOR
CLUSTER INFO
DEBUG HTSTATS 0
SELECT 2
DBSIZE
`

func TestCLIPrintsWhatRedisCLIPrints(t *testing.T) {
	_, port, _ := net.SplitHostPort(realservers.Start(t, "redis-7.2").Addr())
	for _, flags := range []string{"--raw", "--no-raw", "--csv", "--raw -d , -D ;"} {
		for _, protocol := range []string{"-2", "-3"} {
			args := slices.Concat([]string{"-p", port, protocol}, strings.Fields(flags))
			theirs := exec.CommandContext(t.Context(), realservers.Bin(t, "redis-7.2", "redis-cli"), args...)
			theirs.Stdin = strings.NewReader(cliScript)
			want, err := theirs.Output()
			if err != nil {
				t.Fatal(err)
			}
			if got := respgaugeReading(t, cliScript, append([]string{"cli"}, args...)...); got.stdout != string(want) {
				t.Errorf("%q:\n%s\nwant:\n%s", args, got.stdout, want)
			}
		}
	}
}

func TestTheVersionLayoutsAreTheRealPrograms(t *testing.T) {
	for program, layout := range versionLayouts {
		out, err := exec.CommandContext(t.Context(), realservers.Bin(t, "redis-8.8", program), "--version").Output()
		if err != nil || !layout.Match(out) {
			t.Errorf("%s: %q, %v", program, out, err)
		}
	}
}
