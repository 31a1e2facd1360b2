package bench_test

import (
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
)

// discarding returns the address of a server that answers one in every n of the
// chosen writes as Redis would, and does not keep it: it is sent to another key.
func discarding(t *testing.T, server string, n int64, chosen func(*catalog.Command) bool) string {
	t.Helper()
	var seen atomic.Int64
	return rewriting(t, server, func(request []string) {
		command := catalog.Find(catalog.Redis88, request)
		if command == nil || !command.Has("write") && command.Name != "eval" || !chosen(command) || seen.Add(1)%n != 0 {
			return
		}
		if command.Name == "eval" {
			request[1] = "return redis.call('GET', KEYS[1])"
		}
		for _, key := range catalog.Keys(command, request) {
			request[key.Position] += ":discarded"
		}
	})
}

func anyWrite(*catalog.Command) bool { return true }

func named(name string) func(*catalog.Command) bool {
	return func(c *catalog.Command) bool { return c.Name == name }
}

// rewriting stands before a server, and lets rewrite change each request.
func rewriting(t *testing.T, addr string, rewrite func(request []string)) string {
	t.Helper()
	return serve(t, func(client net.Conn) {
		server, err := net.Dial("tcp", addr)
		if err != nil {
			return
		}
		var replying sync.WaitGroup
		defer replying.Wait()
		defer server.Close()
		replying.Go(func() { _, _ = io.Copy(client, server) })
		var requests resp.Requests
		for chunk := make([]byte, 16<<10); ; {
			n, err := client.Read(chunk)
			if err != nil {
				return
			}
			requests.Feed(chunk[:n])
			var out []byte
			for words, _ := requests.Next(); words != nil; words, _ = requests.Next() {
				request := make([]string, len(words))
				for i, word := range words {
					request[i] = string(word)
				}
				rewrite(request)
				out = resp.AppendCommand(out, request...)
			}
			if _, err := server.Write(out); err != nil {
				return
			}
		}
	})
}

func small(workloads ...string) bench.Options {
	return bench.Options{Workloads: workloads, Requests: 200, Keys: 200, Connections: []int{2}, Threads: 2, Receivers: 1, Seed: 1}
}

func wantFinding(t *testing.T, b reports.Benchmark) {
	t.Helper()
	if b.Wrong+b.Errors+b.Undelivered == 0 {
		t.Errorf("%s passes with %+v", b.Workload, b.Tally)
	}
}

func wantCaveat(t *testing.T, b reports.Benchmark, cause string) {
	t.Helper()
	if len(b.Faults()) > 0 || b.Misses == 0 || !strings.Contains(strings.Join(b.Caveats, "\n"), cause) {
		t.Errorf("%s: want misses because of %q, got %+v, %q, %v", b.Workload, cause, b.Tally, b.Caveats, b.Problems)
	}
}

func TestNoWorkloadPassesOnAServerThatDiscardsWrites(t *testing.T) {
	t.Parallel()
	for _, workload := range bench.Workloads() {
		if strings.HasPrefix(workload, "ping") || workload == "pubsub" {
			continue
		}
		t.Run(workload, func(t *testing.T) {
			t.Parallel()
			options, chosen, periods := small(workload), anyWrite, []int64{1, 7}
			switch {
			case workload == "queue":
				options.Requests, options.Timeout, chosen = 7, time.Second, named("rpush")
			case workload == "stream":
				// Its reads are writes too, and would follow the entries to the other key.
				chosen = named("xadd")
			case strings.HasPrefix(workload, "lrange"):
				// Its list is loaded by one write.
				periods = periods[:1]
			}
			for _, every := range periods {
				addr := discarding(t, refserver.Test(t).Addr(), every, chosen)
				wantFinding(t, run(t, options, disposable(t, addr))[0])
			}
		})
	}
}

func TestDiscardingOneCommandIsFound(t *testing.T) {
	t.Parallel()
	for workload, command := range map[string]string{"transaction": "incr", "leaderboard": "zincrby", "write_around": "del", "ycsb_e": "zadd", "geo": "geoadd"} {
		addr := discarding(t, refserver.Test(t).Addr(), 1, named(command))
		options := small(workload)
		if workload == "leaderboard" {
			// Loaded scores are below the number of keys, and so below any that was raised.
			options.Keys = 5
		}
		wantFinding(t, run(t, options, disposable(t, addr))[0])
	}
}

func TestADiscardedPushIsFoundAfterTrimming(t *testing.T) {
	t.Parallel()
	for _, push := range only("lpush", "rpush", "xadd") {
		options := small(push)
		options.ValueSizes = []bench.Sizes{{Min: 100_000, Max: 100_000}}
		options.Requests = 100
		if b := runClean(t, options, disposable(t, refserver.Test(t).Addr()))[0]; b.Upkeep == 0 {
			t.Errorf("%s was not trimmed", push)
		}
		b := run(t, options, disposable(t, discarding(t, refserver.Test(t).Addr(), 50, named(push))))[0]
		if b.Wrong != 2 {
			t.Errorf("%s: %d of 2 were found: %v", push, b.Wrong, b.Problems)
		}
	}
}

func TestOnlyEvictionsThatHappenedExcuseAMiss(t *testing.T) {
	t.Parallel()
	roomy := refserver.Test(t, "--maxmemory", "100gb", "--maxmemory-policy", "allkeys-lru").Addr()
	for _, workload := range only("get", "set", "lpush") {
		options := small(workload)
		// Each key is read back once, however often it was written.
		options.Distribution = "sequential"
		b := run(t, options, disposable(t, discarding(t, roomy, 1, anyWrite)))[0]
		if b.Wrong != 200 || b.Misses > 0 || workload == "get" && b.Ops > 0 {
			t.Errorf("%s: got %+v", workload, b.Tally)
		}
	}
}

func TestAllowedMissesAreCountedAndExplained(t *testing.T) {
	t.Parallel()
	opened := shared(t, refserver.Test(t).Addr())
	options := small("get", "mget", "lpop", "lrange_100", "bitmap", "ycsb_a", "ycsb_e", "write_back")
	options.NoLoad = true
	for _, b := range run(t, options, opened) {
		wantCaveat(t, b, "--no-load")
	}
	wantCaveat(t, run(t, small("write_around"), opened)[0], "deletes")
}

func TestEmptyRepliesAndNullsInArraysAreMisses(t *testing.T) {
	t.Parallel()
	addr := refserver.Test(t).Addr()
	ask(t, addr, "SET", "s", "1")
	ask(t, addr, "HSET", "h", "f", "1")
	ask(t, addr, "XGROUP", "CREATE", "x", "g", "$", "MKSTREAM")
	opened := shared(t, addr)
	for command, want := range map[string]int64{
		"HGETALL no": 5, "SMEMBERS no": 5, "LRANGE no 0 -1": 5, "ZRANGE no 0 -1": 5, "XRANGE no - +": 5, "MGET s no": 5, "HMGET h f no": 5,
		"HGETALL h": 0, "MGET s s": 0, "HMGET h f": 0, "XINFO GROUPS x": 0, "ECHO *0": 0,
	} {
		for _, resp3 := range []bool{false, true} {
			b := run(t, bench.Options{Command: strings.Fields(command), Requests: 5, Connections: []int{1}, RESP3: resp3}, opened)[0]
			if b.Ops != 5 || b.Misses != want {
				t.Errorf("%s with RESP3 %v: got %+v", command, resp3, b.Tally)
			}
		}
	}
	log := writeFile(t, "1.0 [0 a] \"MULTI\"\n1.0 [0 a] \"GET\" \"no\"\n1.0 [0 a] \"EXEC\"\n1.0 [1 a] \"SMEMBERS\" \"no\"\n1.0 [0 b] \"SUBSCRIBE\" \"c\"")
	b := run(t, bench.Options{Replay: log}, disposable(t, addr))[0]
	if wantCaveat(t, b, "1 command of the log cannot be replayed"); b.Misses != 2 {
		t.Errorf("got %+v", b.Tally)
	}
}

func fileOf(t *testing.T, lines string) bench.Options {
	t.Helper()
	options := small()
	options.File = writeFile(t, strings.ReplaceAll(lines, "; ", "\n"))
	return options
}

func TestAFileMustFindWhatItWrote(t *testing.T) {
	t.Parallel()
	for _, lines := range []string{
		"load; SET k:__key__ __data__ EX 600; operation a; GET k:__rand_int__; EXPIRE k:__key__ 600",
		"load; MSET a:__key__ 1 b:__key__ 2; operation a; MGET a:__key__ b:__rand_int__",
		"load; HSET h:__key__ f 1 g 2; operation a; HGETALL h:__key__ => array",
		"load; HSET h f:__key__ 1; operation a; HMGET h f:__key__",
		"load; SADD s:__key__ m; SET other 1; operation a; SMEMBERS s:__key__; DEL other",
		"load; RPUSH l:__key__ m; operation a; LRANGE l:__key__ 0 9",
		"load; ZADD z:__key__ 1 m; operation a; ZRANGE z:__key__ 0 -1 WITHSCORES",
		"load; XADD x:__key__ MAXLEN ~ 5 * f v; operation a; XRANGE x:__key__ - + COUNT 3",
		"operation a; SET k:__key__ __data__; then; GET k:__key__ => data",
		"operation a; SET k:__rand_int__ __data__; INCR n:__rand_int__",
		"operation a; MULTI; SADD s m:__key__; ZADD z NX 1 m:__rand_int__; HSET h f:__rand_int__ v; EXEC",
	} {
		addr := refserver.Test(t).Addr()
		runClean(t, fileOf(t, lines), shared(t, addr))
		if b := run(t, fileOf(t, lines), disposable(t, discarding(t, addr, 1, anyWrite)))[0]; b.Wrong == 0 {
			t.Errorf("%q passes with %+v", lines, b.Tally)
		}
	}
}

func TestAFileMayMissWhatItRemovesOrNeverLoaded(t *testing.T) {
	t.Parallel()
	opened := disposable(t, refserver.Test(t).Addr())
	for _, lines := range []string{
		"load; SET k:__key__ 1; operation a; GET other:__key__",
		"load; SET k:__key__ 1 XX; operation a; GET k:__key__",
		"load; SET k:__key__ 1; operation a; GET k:__key__; operation b; DEL k:__rand_int__",
		"load; SET k:__number__ 1; operation a; DEL k:7; GET k:__number__; GET k:7",
		"load; SET k:__key__ 1; operation a; PEXPIRE k:__key__ 1; BLPOP none 0.002; GET k:__key__; GET none",
		"load; SET k:__key__ 1; operation a; EXPIRE k:__key__ -1; GET k:__key__",
		"load; SET k:__key__ 1; operation a; EVAL \"return redis.call('DEL', KEYS[1])\" 1 k:__key__; GET k:__key__",
		"load; SET k:__key__ 1; SET j:__rand_int__ 1; operation a; GET j:__key__",
		"load; SET k:000000000199 1; operation a; GET k:__key__",
		"load; HSET h:__key__ f:__key__ 1; operation a; HGET h:__key__ f:__rand_int__",
		"load; RPUSH l:__key__ m; operation a; LRANGE l:__key__ 1 9; operation b; LRANGE l:__key__ 0 -2",
		"load; RPUSH l:__key__ m; operation a; LPOP l:__key__; LRANGE l:__key__ 0 -1",
		"load; ZADD z:__key__ 9 m; operation a; ZRANGE z:__key__ 0 5 BYSCORE",
		"load; XADD x:__key__ MAXLEN 0 * f v; operation a; XRANGE x:__key__ - +",
		"operation a; MULTI; SET never:__key__ 1; DISCARD; GET never:__key__",
		"operation a; SET fresh:__rand_int__ 1; GET fresh:__rand_int__",
	} {
		options := fileOf(t, lines)
		if strings.Contains(lines, "BLPOP") {
			options.Requests = 4
		}
		wantCaveat(t, run(t, options, opened)[0], "the file asks for")
	}
}

func TestAMixOfEveryScriptRaisesNoFalseAlarm(t *testing.T) {
	t.Parallel()
	options := small()
	options.Mix = "classic=20,lpop=1,ycsb=6,mget=1,hget=1,bitmap=1,hyperloglog=1,geo=1,stream=1,transaction=1,leaderboard=1"
	options.Requests, options.Keys, options.Rounds = 1000, 50, 2
	for _, options.Distribution = range only("latest", "sequential") {
		if b := runClean(t, options, shared(t, refserver.Test(t).Addr()))[0]; b.ReadBack == 0 {
			t.Errorf("nothing was read back: %+v", b.Tally)
		}
	}
}

// One connection that needs 20 ms for a request cannot be asked for 1,000 a second.
func TestARateThatIsNotKeptUpIsAFinding(t *testing.T) {
	t.Parallel()
	addr := proxy(t, refserver.Test(t).Addr(), everyNthValue(1, func(reply []byte) []byte {
		time.Sleep(20 * time.Millisecond)
		return reply
	}))
	for _, options := range []bench.Options{{Duration: 200 * time.Millisecond}, {Requests: 20}} {
		options.Workloads, options.Keys, options.Connections, options.Rate = only("get"), 1, []int{1}, 1000
		faults := run(t, options, shared(t, addr))[0].Faults()
		if !slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains(fault, "not kept up") }) {
			t.Errorf("%+v has the faults %q", options, faults)
		}
	}
}
