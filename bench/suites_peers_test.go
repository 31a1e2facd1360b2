//go:build peers

package bench_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
)

// housekeeping are the commands that respgauge sends around a suite.
var housekeeping = regexp.MustCompile(`^(?i)(info|hello|ping|config|client|command|cluster|flushall|script|function|dbsize)\b`)

var filler = regexp.MustCompile(`x{4,}`)

// conversations returns the other commands that a server runs during send: a line for
// each connection, in sorted order. A run of over three x is given by its length.
func conversations(t *testing.T, addr string, send func()) []string {
	t.Helper()
	byClient := map[string][]string{}
	monitor(t, addr, send, func(client string, words []string) {
		line := filler.ReplaceAllStringFunc(strings.Join(words, " "), func(run string) string { return fmt.Sprintf("<%d>", len(run)) })
		if !housekeeping.MatchString(line) {
			byClient[client] = append(byClient[client], line)
		}
	})
	return slices.Sorted(maps.Values(lo.MapValues(byClient, func(lines []string, _ string) string { return strings.Join(lines, ", ") })))
}

func TestMonitorShowsWhatSuitesAskFor(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	const short = " --key-prefix k --key-minimum 1 "
	for _, c := range []struct {
		name, suite string
		// want has a pattern for each connection.
		want []string
	}{
		{"the defaults, and the same keys for all clients", suiteText("", "", "-c 2 -n 3"),
			slices.Repeat([]string{"SET memtier-6263819 <32>, GET memtier-1168204, GET memtier-5586315"}, 2)},
		{"allkeys in parts, then a ratio", suiteText("check: {keyspacelen: 4}",
			short+"-t 2 -n allkeys --ratio 1:0 --key-pattern P:P --key-maximum 4 -d 100", short+"-n 4 --ratio 1:2 --key-pattern S:S -d 512"),
			[]string{"SET k1 <100>, SET k2 <100>", "SET k1 <512>, GET k1, GET k2, SET k2 <512>", "SET k3 <100>, SET k4 <100>"}},
		{"allkeys leaves out the last key of a command", suiteText("check: {keyspacelen: 1}",
			short+"-n allkeys --key-maximum 4 --command 'RPUSH l __key__' --command-key-pattern S", "-n 1 --command 'LRANGE l 0 -1'"),
			[]string{"LRANGE l 0 -1", "RPUSH l k1, RPUSH l k2, RPUSH l k3"}},
		{"each placeholder takes the next key", suiteText("", "", `-n 2 --key-prefix "" --key-minimum 1 --command 'ZADD z __key__ m:__key__' --command-key-pattern P`),
			[]string{"ZADD z 1 m:2, ZADD z 3 m:4"}},
		{"commands in their ratios", suiteText("", "", short+"-n 4 -d 10 --key-maximum 3 --command 'HSET __key__ f __data__' --command-ratio 2 --command 'TTL __key__'"),
			[]string{"HSET k[1-3] f <10>, HSET k[1-3] f <10>, TTL k[1-3], HSET k[1-3] f <10>"}},
		{"a range of sizes and of expiries", suiteText("", "", short+"-n 50 --ratio 1:0 --key-maximum 9 --data-size-range 10-19 --expiry-range 100-199"),
			[]string{`(SETEX k[1-9] 1\d\d <1\d>(, |$)){50}`}},
		{"a list of sizes", suiteText("", "", short+"-n 4 --ratio 1:0 --key-pattern S:S --data-size-list 8:2,4096:1"),
			[]string{"SET k1 <8>, SET k2 <8>, SET k3 <4096>, SET k4 <8>"}},
		{"Gaussian keys", suiteText("", "", short+"-n 50 --ratio 0:1 --key-pattern G:G --key-median 750 --key-stddev 10"),
			[]string{`(GET k7\d\d(, |$)){50}`}},
		{"MGET in place of GETs", suiteText("", "", short+"-n 2 --ratio 0:5 --multi-key-get 3 --key-pattern S:S"),
			[]string{"MGET k1 k2 k3, MGET k4 k5"}},
		{"set-up and a cursor", suiteText(`init_commands: '"MSET" "a" "" "b" "2"', init_lua: "for i = 1, 999 do redis.call('set', i, 1) end"`, "",
			"-n 4 --command 'SCAN 0 COUNT 2' --scan-incremental-iteration --scan-incremental-max-iterations 2"),
			[]string{"MSET a  b 2, EVAL for .* end 0", `SCAN 0 COUNT 2(, SCAN [1-9]\d* COUNT 2){2}, SCAN 0 COUNT 2`, `set 1 1, .*, set 999 1`}},
	} {
		server := disposable(t, addr)
		got := conversations(t, addr, func() {
			if b := run(t, bench.Options{Suite: suiteFolder(t, c.suite)}, server)[0]; len(b.Faults()) > 0 {
				t.Errorf("%s: %v", c.name, b.Problems)
			}
		})
		if !slices.EqualFunc(got, c.want, func(line, pattern string) bool { return regexp.MustCompile("^" + pattern + "$").MatchString(line) }) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestSuitesRunOnOtherServersAndOnACluster(t *testing.T) {
	t.Parallel()
	options := bench.Options{Suite: suiteFolder(t, suiteText(`configuration-parameters: {save: '""'}, check: {keyspacelen: 13}, init_commands: [SET a 1, SET b 1, SET c 1]`,
		tenKeys, "-c 3 -n 20 --pipeline 4 --rate-limiting 1000 --key-minimum 1 --key-maximum 10"))}
	for _, addr := range []string{realservers.Start(t, "valkey-9.1").Addr(), realservers.Start(t, "kvrocks").Addr(), startCluster(t)[0].Addr()} {
		if b := runClean(t, options, disposable(t, addr))[0]; b.Ops != 60 || b.Redirects > 0 {
			t.Errorf("got %+v", b.Tally)
		}
	}
}
