//go:build peers

package refserver

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

var logging = append([]string{"--appendonly", "yes"}, allowDebug...)

func copyOfDir(t *testing.T, from string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(from)))
	return dir
}

func startPeerOnLog(t *testing.T, peer, dir string) *session {
	return connect(t, realservers.Start(t, peer, slices.Concat(logging, []string{"--dir", copyOfDir(t, dir)})...).Addr())
}

// No command sets these times of a consumer, so a log of commands gives it the time of the load.
var consumerTimes = regexp.MustCompile(`(seen|active)-time\\r\\n:-?\d+`)

func withoutConsumerTimes(facts []string) []string {
	for i, fact := range facts {
		facts[i] = consumerTimes.ReplaceAllString(fact, "")
	}
	return facts
}

func expectSameLoggedData(t *testing.T, got, want *session) {
	t.Helper()
	describe := func(c *session) []string {
		return append(withoutConsumerTimes(unseenByDigest(c)), c.must("DEBUG DIGEST").Text)
	}
	expectSameFacts(t, describe(got), describe(want))
}

func TestCorpusLogs(t *testing.T) {
	corpus := realservers.Shared(t, "corpus")
	sets, _ := filepath.Glob(filepath.Join(corpus, "*", "aof-*"))
	if len(sets) == 0 {
		t.Error("the corpus has no AOF")
	}
	for _, set := range sets {
		t.Run(strings.TrimPrefix(set, corpus), func(t *testing.T) {
			dir, writer := copyOfDir(t, set), filepath.Base(filepath.Dir(set))
			_, ours := startIn(t, dir, logging...)
			reader, isRedis := corpusReaders[writer]
			if !isRedis {
				expectSameAsValkey(t, ours, startPeerOnLog(t, writer, set))
				return
			}
			expectSameLoggedData(t, ours, startPeerOnLog(t, reader, set))
			ours.given("INCR appended")
			expectSameLoggedData(t, ours, startPeerOnLog(t, reader, dir))
		})
	}
}

func TestEveryTypeOfRedis88PassesBothWaysInFiles(t *testing.T) {
	start := func(t *testing.T, server, dir string, args ...string) *session {
		if args = slices.Concat(allowDebug, args); server != "ref" {
			return connect(t, realservers.Start(t, server, append(args, "--dir", dir)...).Addr())
		}
		_, c := startIn(t, dir, args...)
		return c
	}
	for _, pair := range [][2]string{{"ref", "redis-8.8"}, {"redis-8.8", "ref"}} {
		for _, preamble := range []string{"yes", "no"} {
			t.Run(pair[0]+" to "+pair[1]+" preamble "+preamble, func(t *testing.T) {
				writes := newerWrites
				if pair[0] != "ref" && preamble == "no" { // Redis has no commands to rewrite a vector set as.
					writes = slices.DeleteFunc(slices.Clone(writes), func(line string) bool { return line[0] == 'V' })
				}
				dir, random := t.TempDir(), rand.New(rand.NewPCG(5, 5))
				from := start(t, pair[0], dir, "--appendonly", "yes", "--aof-use-rdb-preamble", preamble)
				from.churn(random, 8000, writes...)
				from.given("BGREWRITEAOF")
				from.churn(random, 4000, writes...)
				from.awaitInfo("aof_rewrite_in_progress", "0")
				from.given("SAVE")
				expectSameData(t, start(t, pair[1], copyOfDir(t, dir)), from)
				expectSameLoggedData(t, start(t, pair[1], copyOfDir(t, dir), logging...), start(t, pair[0], copyOfDir(t, dir), logging...))
			})
		}
	}
}

// writeEveryType also uses the commands that are logged as others.
func writeEveryType(c *session, prefix string) {
	for _, size := range []int{3, 600} {
		for n := range size {
			for _, format := range []string{
				"RPUSH %slist%d %d", "SADD %sints%d %d", "SADD %sset%d m%d", "HSET %shash%d f%d v", "PFADD %shll%d %d",
				"ZADD %szset%d %[3]d.1 m%[3]d", "XADD %sstream%d * f %d",
			} {
				c.given(fmt.Sprintf(format, prefix, size, n))
			}
		}
	}
	for line := range strings.Lines(strings.ReplaceAll(`FUNCTION LOAD "#!lua name=@\nredis.register_function('@', function() return 1 end)"
		SETEX @timed 5000 "\x00\xff\r\n"
		EXPIRE @hash3 5000
		GETEX @hll3 EX 5000
		SETBIT @bits 99999 1
		GEOADD @geo 13.36 38.11 Palermo
		INCRBYFLOAT @float 0.1
		HINCRBYFLOAT @hash3 float 0.1
		SPOP @set600 100
		BLMPOP 0 1 @list600 LEFT COUNT 2
		BZPOPMIN @zset600 0
		XTRIM @stream600 MAXLEN ~ 450
		XGROUP CREATE @stream600 g 0
		XREADGROUP GROUP g ada COUNT 5 STREAMS @stream600 >
		XAUTOCLAIM @stream600 g bob 0 0 COUNT 2
		XGROUP CREATECONSUMER @stream600 g idle
		XGROUP CREATE @empty g $ MKSTREAM
		SORT @ints3 STORE @sorted
		EVAL "redis.call('SELECT', 9) return redis.call('SET', '@time', redis.call('TIME')[2])" 0`, "@", prefix)) {
		c.given(line)
	}
}

func TestOurLogsLoadInRealServers(t *testing.T) {
	for _, preamble := range []string{"yes", "no"} {
		dir := t.TempDir()
		s, ours := startIn(t, dir, slices.Concat(logging, []string{"--aof-use-rdb-preamble", preamble, "--aof-timestamp-enabled", "yes"})...)
		writeEveryType(ours, "base")
		ours.given("BGREWRITEAOF")
		writeEveryType(ours, "increment")
		ours.awaitInfo("aof_rewrite_in_progress", "0")
		for _, peer := range []string{"redis-7.2", "redis-8.8", "valkey-9.1"} {
			t.Run("preamble "+preamble+" in "+peer, func(t *testing.T) {
				expectSameLoggedData(t, startPeerOnLog(t, peer, dir), connect(t, s.Addr()))
				manifest := filepath.Join(dir, "appendonlydir", "appendonly.aof.manifest")
				checker := strings.Split(peer, "-")[0] + "-check-aof"
				expectText(t, runTool(t, peer, checker, "", manifest), "All AOF files and manifest are valid")
			})
		}
		_, again := startIn(t, copyOfDir(t, dir), logging...)
		expectSameLoggedData(t, again, ours)
	}
}
