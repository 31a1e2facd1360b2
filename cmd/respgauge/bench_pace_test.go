//go:build peers && pace && linux

package main

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
)

// pin keeps every thread of a process on some cores.
func pin(t *testing.T, pid int, cores string) {
	t.Helper()
	if out, err := exec.Command("taskset", "-a", "-p", "-c", cores, strconv.Itoa(pid)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// startPinnedRedis returns the port of a server that has core 0 to itself.
func startPinnedRedis(t *testing.T) string {
	t.Helper()
	server := realservers.Start(t, "redis-8.8")
	pin(t, server.Process().(*launch.Child).Pid(), "0")
	_, port, _ := net.SplitHostPort(server.Addr())
	return port
}

// runGenerator runs a load generator on core 1, and returns what the whole
// process used, from its start to its exit.
func runGenerator(t *testing.T, program []string, args string) *os.ProcessState {
	t.Helper()
	cmd := exec.Command("taskset", slices.Concat([]string{"-c", "1"}, program, strings.Fields(args))...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return cmd.ProcessState
}

// pacedLoad is the same work for each generator, over 50 connections.
type pacedLoad struct {
	name               string
	pipeline, requests int
	args               string
	// theirArgs replaces args for the C tools, where those would ask them for other work.
	theirArgs string
	// theirData has redis-benchmark write what the C tools read. respgauge loads its own, at its own cost.
	theirData string
}

const (
	getArgs = "-t get -r 16384"
	getData = "-t set -r 16384 -n 400000 -P 64"
)

// pacedLoads each take about two seconds, so that starting up is a small part of their cost.
var pacedLoads = []pacedLoad{
	{name: "GET", pipeline: 1, requests: 180_000, args: getArgs, theirData: getData},
	{name: "GET", pipeline: 16, requests: 2_400_000, args: getArgs, theirData: getData},
	{name: "GET", pipeline: 64, requests: 4_800_000, args: getArgs, theirData: getData},
	{name: "INCR", pipeline: 64, requests: 4_800_000, args: "-t incr -r 16384"},
	// respgauge has ten keys for each number, where the C tools have one.
	{name: "MSET", pipeline: 16, requests: 600_000, args: "-t mset -r 1600", theirArgs: "-t mset -r 16000"},
	// With -t lrange_100, the C tools would first send as many LPUSHes.
	{name: "LRANGE of 100", pipeline: 16, requests: 360_000, args: "-t lrange_100", theirArgs: "lrange mylist 0 99", theirData: "-t lpush -n 600"},
	{name: "SET of 1 KB", pipeline: 16, requests: 1_200_000, args: "-t set -d 1024 -r 16384"},
	{name: "SET of 64 KB", pipeline: 1, requests: 45_000, args: "-t set -d 65536 -r 1000"},
	{name: "a typed HSET", pipeline: 16, requests: 1_800_000, args: "-r 16384 -- hset hash:__rand_int__ field value"},
}

// costs returns the nanoseconds of CPU for each request of respgauge, redis-benchmark
// and valkey-benchmark. Each is the median of rounds in which they take turns.
func (l pacedLoad) costs(t *testing.T) (medians [3]float64) {
	t.Helper()
	const rounds = 3
	port := startPinnedRedis(t)
	redis := []string{realservers.Bin(t, "redis-8.8", "redis-benchmark")}
	if l.theirData != "" {
		runGenerator(t, redis, "-q -p "+port+" "+l.theirData)
	}
	// The C tools would send the "--" as a command.
	theirArgs := strings.Replace(cmp.Or(l.theirArgs, l.args), " -- ", " ", 1)
	generators := [3]struct {
		program []string
		args    string
	}{
		{[]string{os.Args[0], "bench"}, l.args},
		{redis, theirArgs},
		{[]string{realservers.Bin(t, "valkey-9.1", "valkey-benchmark")}, theirArgs},
	}
	var costs [3][]float64
	for range rounds {
		for i, g := range generators {
			used := runGenerator(t, g.program, fmt.Sprintf("-q -p %s -c 50 -P %d -n %d %s", port, l.pipeline, l.requests, g.args))
			costs[i] = append(costs[i], float64(used.UserTime()+used.SystemTime())/float64(l.requests))
		}
	}
	t.Logf("all rounds: %.0f", costs)
	for i := range costs {
		medians[i] = slices.Sorted(slices.Values(costs[i]))[rounds/2]
	}
	return medians
}

func TestPaceOfTheGenerator(t *testing.T) {
	const wantedOfEach, wantedMean = 1.2, 1.75
	product, measured := 1.0, 0.0
	for _, load := range pacedLoads {
		t.Run(fmt.Sprintf("%s at pipeline %d", load.name, load.pipeline), func(t *testing.T) {
			costs := load.costs(t)
			ratio := min(costs[1], costs[2]) / costs[0]
			product *= ratio
			measured++
			t.Logf("CPU per request: respgauge %.0f ns, redis-benchmark %.0f ns, valkey-benchmark %.0f ns: %.2f times the requests per CPU-second",
				costs[0], costs[1], costs[2], ratio)
			if ratio < wantedOfEach {
				t.Errorf("want %v times", wantedOfEach)
			}
		})
	}
	mean := math.Pow(product, 1/measured)
	t.Logf("geometric mean of %v loads: %.2f times", measured, mean)
	if mean < wantedMean {
		t.Errorf("want %v times", wantedMean)
	}
}

func TestPaceOfTheGeneratorsMemory(t *testing.T) {
	port := startPinnedRedis(t)
	peak := func(seconds int) int64 {
		used := runGenerator(t, []string{os.Args[0], "bench"}, fmt.Sprintf("-p %s -q --mix get=9,set=1 -P 16 --duration %d", port, seconds))
		return used.SysUsage().(*syscall.Rusage).Maxrss
	}
	short, long := peak(4), peak(40)
	t.Logf("peak memory: %d KiB in 4 s, %d KiB in 40 s", short, long)
	if long > short+short/10 {
		t.Error("want at most a tenth more")
	}
}
