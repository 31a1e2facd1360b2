//go:build peers

package bench_test

import (
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// monitored returns the commands with a key "t:…", and MULTI and EXEC, that a server runs during send.
func monitored(t *testing.T, addr string, send func()) (commands [][]string) {
	t.Helper()
	monitor(t, addr, send, func(_ string, words []string) {
		if words[0] == "multi" || words[0] == "exec" || len(words) > 1 && strings.HasPrefix(words[1], "t:") {
			commands = append(commands, words)
		}
	})
	return commands
}

// monitor visits each command that a server runs during send.
func monitor(t *testing.T, addr string, send func(), visit func(client string, words []string)) {
	t.Helper()
	conn, err := resp.Dial(addr, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Must("MONITOR"); err != nil {
		t.Fatal(err)
	}
	send()
	ask(t, addr, "ECHO", "done")
	for {
		line, err := conn.Receive()
		if err != nil {
			t.Fatal(err)
		}
		head, quoted, _ := strings.Cut(line.Text, "] ")
		words, err := resp.Split(quoted)
		switch {
		case err != nil:
			t.Fatal(err)
		case words[0] == "ECHO":
			return
		}
		visit(strings.Fields(head)[2], words)
	}
}

func TestASequenceIsSentAsValkeyBenchmarkSendsIt(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "valkey-9.1").Addr()
	_, port, _ := net.SplitHostPort(addr)
	opened := disposable(t, addr)
	for _, line := range []string{
		"rpush t:l a ; ltrim t:l 0 99",
		"3 incr t:n ; get t:n",
		"5 incr t:n",
		"multi ; set t:s:__rand_int__ a; ; incr t:n ; exec",
		"zadd t:z __rand_int__ e:__rand_1st__",
		"2 mset t:a__rand_int__ __rand_int__ t:b__rand_1st__ __rand_9th__ ; mget t:b__rand_1st__ __rand_int__",
	} {
		words := strings.Fields(line)
		want := monitored(t, addr, func() {
			args := append(strings.Fields("-c 1 -n 23 -r 7 --sequential -q -p "+port+" --"), words...)
			if out, err := exec.Command(realservers.Bin(t, "valkey-9.1", "valkey-benchmark"), args...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		})
		var counted int64
		got := monitored(t, addr, func() {
			options := bench.Options{Command: words, Connections: []int{1}, Requests: 23, Keys: 7, Distribution: "sequential"}
			counted = run(t, options, opened)[0].Ops
		})
		if !slices.EqualFunc(got, want, slices.Equal) || counted != int64(len(want)) {
			t.Errorf("%s: counted %d of\n%q\nwant\n%q", line, counted, got, want)
		}
	}
}

func TestANamedNumberIsTheSameThroughoutItsSequence(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	words := strings.Fields("multi ; hset t:__rand_1st__ __rand_2nd__ __rand_int__ ; hset t:__rand_1st__ __rand_2nd__ __rand_int__ ; exec")
	for _, options := range []bench.Options{{Pipelines: []int{3}}, {Rate: 2000, Poisson: true}} {
		options.Command, options.Keys, options.Requests, options.Connections = words, 1<<30, 400, []int{4}
		options.Seed, options.Threads = 1, 1
		sent := monitored(t, addr, func() { runClean(t, options, disposable(t, addr)) })
		for sequence := range slices.Chunk(sent, 4) {
			first, second := sequence[1], sequence[2]
			if first[1] != second[1] || first[2] != second[2] || first[3] == second[3] || first[1] == "t:"+first[2] {
				t.Fatalf("got %q", sequence)
			}
		}
		if len(sent) != 400 {
			t.Errorf("%d commands were sent", len(sent))
		}
	}
}

func TestShardsMergeIfTheyReachedOneServerUnderAnyAddress(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	shard := func(i int, addr string) reports.Benchmark {
		return run(t, bench.Options{Workloads: only("ping_mbulk"), Requests: 10, Connections: []int{2}, Shard: i, Shards: 2}, shared(t, addr))[0]
	}
	first, relayed := shard(0, addr), shard(1, proxy(t, addr, func(reply []byte) []byte { return reply }))
	if merged, err := bench.MergeShards([]reports.Benchmark{first, relayed}); err != nil || len(merged) != 1 || merged[0].Ops != 10 {
		t.Errorf("%d results, and %v", len(merged), err)
	}
	if _, err := bench.MergeShards([]reports.Benchmark{first, shard(1, realservers.Start(t, "redis-8.8").Addr())}); err == nil {
		t.Error("shards on two servers were merged")
	}
}

func TestSequentialShardsCoverTheKeysBetweenThem(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	for line, requests := range map[string]int64{
		"set k:__rand_int__ 1":                       1002,
		"set k:__key__ 1":                            1002,
		"mset k:__rand_int__ 1 k:__rand_int__ 1":     501,
		"set k:__rand_1st__ 1 ; incr k:__rand_1st__": 2004,
	} {
		ask(t, addr, "FLUSHALL")
		for shard := range 4 {
			// The threads of a shard have different numbers of connections.
			options := bench.Options{Command: strings.Fields(line), Distribution: "sequential", Keys: 1002, Requests: requests,
				Connections: []int{14}, Threads: 2, Shard: shard, Shards: 4}
			run(t, options, disposable(t, addr))
		}
		wantKeys(t, addr, 1002)
	}
}
