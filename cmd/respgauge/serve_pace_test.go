//go:build peers && pace && linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

const million = 1_000_000

// rival is a server on core 0.
type rival struct {
	*target.Target
	conn *resp.Conn
}

// startRivals returns Redis 8.8 and the reference server, each with a million keys.
func startRivals(t *testing.T) (redis, ours rival) {
	t.Helper()
	redis, ours = startEmptyRivals(t)
	for _, r := range []rival{redis, ours} {
		r.do(t, "DEBUG", "POPULATE", strconv.Itoa(million))
	}
	return redis, ours
}

func startEmptyRivals(t *testing.T) (redis, ours rival) {
	t.Helper()
	start := func(program ...string) rival {
		command := slices.Concat(launch.Command{"taskset", "-c", "0"}, program,
			[]string{"--bind", "127.0.0.1", "--port", "{port}", "--dir", "{dir}", "--save", "", "--enable-debug-command", "yes"})
		server, err := target.Open(t.Context(), command.String(), target.Options{Timeout: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = server.Close() })
		conn, err := server.Dial(t.Context(), target.Link{})
		if err != nil {
			t.Fatal(err)
		}
		return rival{server, conn}
	}
	return start(realservers.Bin(t, "redis-8.8", "redis-server")), start(installed(t), "serve")
}

// installed returns a copy of the program, as make install leaves one. Linux may cache what a linker
// has just written in blocks of 2 MB, and then counts some 18 MB of code that never runs as resident.
func installed(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "respgauge")
	if out, err := exec.Command("install", os.Args[0], path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func (r rival) do(t *testing.T, command ...string) resp.Value {
	t.Helper()
	reply, err := r.conn.Must(command...)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func (r rival) residentMiB(t *testing.T) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.Launched.Process().(*launch.Child).Pid()))
	if err != nil {
		t.Fatal(err)
	}
	kib, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kib / 1024
}

func (r rival) cpuSeconds(t *testing.T) (sum float64) {
	t.Helper()
	for _, field := range regexp.MustCompile(`used_cpu_(?:sys|user):([\d.]+)`).FindAllStringSubmatch(r.do(t, "INFO", "cpu").Text, -1) {
		seconds, _ := strconv.ParseFloat(field[1], 64)
		sum += seconds
	}
	return sum
}

// awaitRest lets the servers tidy up after the last run, which would take their shared core from the next.
func awaitRest(t *testing.T, redis, ours rival) {
	t.Helper()
	used := func() float64 { return redis.cpuSeconds(t) + ours.cpuSeconds(t) }
	for range 40 {
		before := used()
		time.Sleep(500 * time.Millisecond)
		if used()-before < 0.02 {
			return
		}
	}
	t.Fatal("the servers stay busy without a client")
}

func TestPaceOfTheServersMemory(t *testing.T) {
	redis, ours := startRivals(t)
	theirs, used := redis.residentMiB(t), ours.residentMiB(t)
	t.Logf("resident with a million keys: %.0f MiB, Redis %.0f MiB: %.2f times", used, theirs, used/theirs)
	if used > 2*theirs {
		t.Error("want at most 2 times")
	}
	ours.do(t, "FLUSHALL")
	awaitRest(t, redis, ours)
	left := ours.residentMiB(t)
	t.Logf("resident after FLUSHALL: %.0f MiB", left)
	if left > theirs {
		t.Error("want less than Redis needs for the keys")
	}
}

func TestPaceOfTheServersThroughput(t *testing.T) {
	const wanted = 0.9
	redis, ours := startRivals(t)
	for _, workload := range strings.Fields("get set incr lpush hset sadd zadd") {
		t.Run(workload, func(t *testing.T) {
			for _, pipeline := range []int{1, 16} {
				awaitRest(t, redis, ours)
				out, err := exec.Command("taskset", "-c", "1", os.Args[0], "bench", redis.Launched.Addr(), ours.Launched.Addr(), "--disposable",
					"-t", workload, "-r", strconv.Itoa(million), "-P", strconv.Itoa(pipeline), "--duration", "400ms", "--rounds", "5", "--format", "json").Output()
				if err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				document, err := reports.Read(bytes.NewReader(out))
				if err != nil {
					t.Fatal(err)
				}
				pair := document.Benchmarks
				perCPUSecond := func(b reports.Benchmark) float64 { return float64(b.Ops) / b.Server.CPUSeconds }
				ratio, byCPU := pair[1].OpsPerSec/pair[0].OpsPerSec, perCPUSecond(pair[1])/perCPUSecond(pair[0])
				t.Logf("pipeline %d: %.0f/s, Redis %.0f/s: %.2f times, and %.2f times per CPU-second; the generator was %.0f%% and %.0f%% busy",
					pipeline, pair[1].OpsPerSec, pair[0].OpsPerSec, ratio, byCPU, 100*pair[1].Generator.Busy, 100*pair[0].Generator.Busy)
				// A generator at its limit makes any two servers look alike.
				if pair[0].Generator.Limiting {
					ratio = min(ratio, byCPU)
				}
				if ratio < wanted {
					t.Errorf("pipeline %d: want %v times", pipeline, wanted)
				}
			}
		})
	}
}

// leaveTheServersCore keeps this process off core 0, and its collector quiet, so
// that the pauses it sees are not its own.
func leaveTheServersCore(t *testing.T) {
	t.Helper()
	pin(t, os.Getpid(), "1")
	percent := debug.SetGCPercent(-1)
	t.Cleanup(func() {
		debug.SetGCPercent(percent)
		pin(t, os.Getpid(), fmt.Sprint("0-", runtime.NumCPU()-1))
	})
}

// longestPause writes to the keyspace and to each huge value without a break, and
// returns the longest wait from before a background job until a second after its
// end, when its memory is being collected.
func (r rival) longestPause(t *testing.T, job, running string) time.Duration {
	t.Helper()
	var longest time.Duration
	timed := func(command ...string) resp.Value {
		start := time.Now()
		reply := r.do(t, command...)
		longest = max(longest, time.Since(start))
		return reply
	}
	timed(job)
	for n, seenRunning := 0, time.Now(); time.Since(seenRunning) < time.Second; {
		if resp.ParseInfo(timed("INFO", "persistence"))[running] == "1" {
			seenRunning = time.Now()
		}
		for range 20 {
			n++
			member := strconv.Itoa(n * 7919 % million)
			timed("SET", "key:"+member, "v")
			timed("HSET", "hash", member, "v")
			timed("SADD", "set", "new"+member)
			timed("ZINCRBY", "zset", "1", member)
			timed("RPUSH", "list", member)
			timed("XADD", "stream", "*", "f", member)
		}
	}
	return longest
}

func TestPaceOfTheServersPauses(t *testing.T) {
	const wanted, batch = 20 * time.Millisecond, 1000
	redis, ours := startRivals(t)
	for _, r := range []rival{redis, ours} {
		for first := 0; first < million; first += batch {
			var members, pairs []string
			for n := first; n < first+batch; n++ {
				members, pairs = append(members, "m"+strconv.Itoa(n)), append(pairs, strconv.Itoa(n), strconv.Itoa(n))
			}
			for _, command := range [][]string{{"SADD", "set"}, {"RPUSH", "list"}} {
				r.do(t, append(command, members...)...)
			}
			for _, command := range [][]string{{"HSET", "hash"}, {"ZADD", "zset"}} {
				r.do(t, append(command, pairs...)...)
			}
			r.do(t, append([]string{"EVAL", "for _, v in ipairs(ARGV) do redis.call('XADD', KEYS[1], '*', 'f', v) end", "1", "stream"}, members...)...)
		}
	}
	leaveTheServersCore(t)
	for job, running := range map[string]string{"BGSAVE": "rdb_bgsave_in_progress", "BGREWRITEAOF": "aof_rewrite_in_progress"} {
		theirs, longest := redis.longestPause(t, job, running), ours.longestPause(t, job, running)
		t.Logf("longest pause during %s: %v, Redis %v", job, longest, theirs)
		if longest > wanted {
			t.Errorf("want at most %v", wanted)
		}
	}
}
