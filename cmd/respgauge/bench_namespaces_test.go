//go:build peers && pace && linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
)

// namespace is a network namespace, which lasts as long as the process that holds it.
type namespace struct {
	t            *testing.T
	pid, address string
}

// holdNamespace runs a command that ends in making a namespace.
func holdNamespace(t *testing.T, holder *exec.Cmd) namespace {
	t.Helper()
	holder.Args = append(holder.Args, "sh", "-c", "echo ready && exec sleep 600")
	holder.Stderr = os.Stderr
	out, err := holder.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	startUntilTheEnd(t, holder)
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal("no namespace could be made:", err)
	}
	return namespace{t: t, pid: strconv.Itoa(holder.Process.Pid)}
}

// startUntilTheEnd starts a command that the test's context will kill.
func startUntilTheEnd(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
}

func (n namespace) command(words ...string) *exec.Cmd {
	return exec.CommandContext(n.t.Context(), "nsenter", append([]string{"--target", n.pid, "--user", "--net", "--preserve-credentials"}, words...)...)
}

func (n namespace) run(words ...string) string {
	n.t.Helper()
	out, err := n.command(words...).CombinedOutput()
	if err != nil {
		n.t.Fatalf("%q: %v: %s", words, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (n namespace) ip(format string, values ...any) {
	n.t.Helper()
	n.run(strings.Fields("ip " + fmt.Sprintf(format, values...))...)
}

// newNetwork returns hosts on a bridge. The bridge has a namespace too, so that
// nothing reaches the machine's own network.
func newNetwork(t *testing.T, size int) (hosts []namespace) {
	t.Helper()
	hub := holdNamespace(t, exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net"))
	hub.ip("link add name hub up type bridge")
	for i := range size {
		host := holdNamespace(t, hub.command("unshare", "--net"))
		host.address = fmt.Sprint("192.0.2.", i+1)
		hub.ip("link add name port%d up master hub type veth peer name eth0 netns %s", i, host.pid)
		host.ip("address add %s/24 dev eth0", host.address)
		host.ip("link set eth0 up")
		host.ip("link set lo up")
		hosts = append(hosts, host)
	}
	return hosts
}

// nodePort is every node's, since each has an address of its own.
const nodePort = "7000"

func (n namespace) ask(words ...string) string {
	out, _ := n.command(slices.Concat([]string{realservers.Bin(n.t, "redis-8.8", "redis-cli"), "-h", n.address, "-p", nodePort}, words)...).Output()
	return strings.TrimSpace(string(out))
}

func (n namespace) awaitReply(want string, words ...string) {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(n.ask(words...), want); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.t.Fatalf("%s never answers %q with %q", n.address, words, want)
		}
	}
}

func startClusterOn(t *testing.T, nodes []namespace) {
	t.Helper()
	create := []string{realservers.Bin(t, "redis-8.8", "redis-cli"), "--cluster-yes", "--cluster", "create"}
	for _, n := range nodes {
		startUntilTheEnd(t, n.command(realservers.Bin(t, "redis-8.8", "redis-server"), "--bind", n.address, "--port", nodePort, "--dir", t.TempDir(),
			"--save", "", "--protected-mode", "no", "--cluster-enabled", "yes"))
		n.awaitReply("PONG", "PING")
		create = append(create, n.address+":"+nodePort)
	}
	nodes[0].run(create...)
	for _, n := range nodes {
		n.awaitReply("cluster_state:ok", "CLUSTER", "INFO")
	}
}

// runShards runs one on each host, each naming another node, and merges their results.
func runShards(t *testing.T, hosts, nodes []namespace, flags string) reports.Benchmark {
	t.Helper()
	start := time.Now().Add(5 * time.Second).Format(time.RFC3339Nano)
	merge := []string{"report", "--format", "json"}
	var shards []*exec.Cmd
	for i, host := range hosts {
		out := t.TempDir()
		merge = append(merge, filepath.Join(out, "results.json"))
		shard := host.command(slices.Concat([]string{os.Args[0], "bench", nodes[i%len(nodes)].address + ":" + nodePort,
			"--shard", fmt.Sprint(i, "/", len(hosts)), "--start-at", start, "--out", out}, strings.Fields(flags))...)
		shard.Stderr = os.Stderr
		startUntilTheEnd(t, shard)
		shards = append(shards, shard)
	}
	for _, shard := range shards {
		// A busy machine may not keep the rate up, which exits 1.
		if err := shard.Wait(); err != nil && shard.ProcessState.ExitCode() != 1 {
			t.Fatal(err)
		}
	}
	results := respgauge(t, merge...).benchmarks(t)
	b := results[0]
	t.Logf("%s: %d operations on %d nodes, p99 %.1f ms; %q", b.Workload, b.Ops, len(b.Nodes), b.Latency.P99/1e3, b.Notes)
	if len(results) != 1 || b.Failures()+b.Redirects+b.Misses > 0 || len(b.Nodes) != len(nodes) {
		t.Errorf("%d results, the first with %+v and %v", len(results), b.Tally, b.Problems)
	}
	return b
}

func TestShardsInNamespaces(t *testing.T) {
	network := newNetwork(t, 7)
	nodes, hosts := network[:3], network[3:]
	startClusterOn(t, nodes)
	keys := func() (total int) {
		for _, n := range nodes {
			size, _ := strconv.Atoi(n.ask("DBSIZE"))
			total += size
		}
		return total
	}
	if b := runShards(t, hosts, nodes, "--mix get=9,set=1 -r 4000 -d 100 -c 16 --rate 4000 --duration 2s"); b.Ops+b.Unsent != 8000 || b.Loaded != 4000 || keys() != 0 {
		t.Errorf("%d keys are left after %+v", keys(), b.Tally)
	}
	if b := runShards(t, hosts, nodes, "--sequential -r 10001 -n 10001 -c 16 set k:__rand_int__ __data__"); b.Ops != 10_001 || keys() != 10_001 {
		t.Errorf("%d keys were written by %+v", keys(), b.Tally)
	}
}
