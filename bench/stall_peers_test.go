//go:build peers

package bench_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/reports"
)

// halt stops a node's process, and returns what lets it go on.
func halt(node *launch.Server) (resume func()) {
	pid := node.Process().(*launch.Child).Pid()
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	return func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
}

// awaitCalls waits until each node has run a command so many more times.
func awaitCalls(t *testing.T, command string, more int64, nodes ...*launch.Server) {
	t.Helper()
	for _, node := range nodes {
		before := calls(t, node.Addr(), command)
		await(t, "requests to "+node.Addr(), func() bool { return calls(t, node.Addr(), command) >= before+more })
	}
}

func nodeResult(t *testing.T, b reports.Benchmark, node *launch.Server) reports.Breakdown {
	t.Helper()
	at := slices.IndexFunc(b.Nodes, func(part reports.Breakdown) bool { return part.Name == node.Addr() })
	if at < 0 {
		t.Fatalf("%s is not among %+v", node.Addr(), b.Nodes)
	}
	return b.Nodes[at]
}

// Each load has four connections, all of which soon wait for the stalled node.
func TestAStalledNodeHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	const stall = time.Second
	nodes := startCluster(t)
	for _, node := range nodes {
		ask(t, node.Addr(), "CONFIG", "SET", "cluster-node-timeout", "60000")
	}
	for name, options := range map[string]bench.Options{
		"a fixed rate":    {Workloads: only("get"), Rate: 1500},
		"a closed loop":   {Workloads: only("get"), Pipelines: []int{2}},
		"sequential keys": {Workloads: only("get"), Distribution: "sequential"},
		"transactions":    {Command: strings.Fields("multi ; get k:__rand_1st__ ; get k:__rand_1st__ ; exec"), Rate: 500},
	} {
		options.Keys, options.Connections = 1000, []int{4}
		b := duringLoad(t, options, disposable(t, nodes[0].Addr()), func() {
			awaitCalls(t, "get", 1, nodes[1])
			defer halt(nodes[1])()
			time.Sleep(stall)
			awaitCalls(t, "get", 50, nodes[0], nodes[2])
		})
		stalled, healthy := nodeResult(t, b, nodes[1]).Latency, nodeResult(t, b, nodes[0]).Latency
		t.Logf("%s: p99 %.0f ms on the stalled node, %.1f ms on another", name, stalled.P99/1e3, healthy.P99/1e3)
		if b.Failures() > 0 || stalled.Max < 0.9*float64(stall.Microseconds()) || healthy.P99 > stalled.Max/2 {
			t.Errorf("%s: %v; the stalled node has %+v, and another %+v", name, b.Problems, stalled, healthy)
		}
		// Over a quarter of the node's requests fell due in the stall.
		if options.Rate > 0 && stalled.P95 < stalled.Max/2 {
			t.Errorf("%s: the stall is missing from %+v", name, stalled)
		}
	}
}

func TestAFailoverHoldsUpNoOtherNode(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rate  float64
		hangs bool
	}{"killed in a closed loop": {}, "hung at a fixed rate": {rate: 1500, hangs: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nodes := startCluster(t)
			for _, node := range nodes {
				// The test decides when the replica takes over.
				ask(t, node.Addr(), "CONFIG", "SET", "cluster-node-timeout", "60000")
			}
			options := bench.Options{Command: only("GET", "k:__rand_int__"), Keys: 1000, Connections: []int{4}, Rate: c.rate}
			b := duringLoad(t, options, disposable(t, nodes[0].Addr()), func() {
				awaitCalls(t, "get", 1, nodes[2])
				if c.hangs {
					t.Cleanup(halt(nodes[2]))
				} else {
					nodes[2].Kill()
				}
				time.Sleep(time.Second)
				awaitCalls(t, "get", 50, nodes[0], nodes[1])
				ask(t, nodes[3].Addr(), "CLUSTER", "FAILOVER", "TAKEOVER")
				awaitCalls(t, "get", 50, nodes[3])
			})
			wantFailover(t, b, nodes[2], nodes[3], true)
			waited, healthy := nodeResult(t, b, nodes[3]).Latency, nodeResult(t, b, nodes[0]).Latency
			if waited.Max < 900e3 || healthy.P99 > waited.Max/2 || b.Wrong+b.Errors > 0 {
				t.Errorf("%v; the new primary has %+v, and another %+v", b.Problems, waited, healthy)
			}
			if failed := nodeResult(t, b, nodes[2]); c.hangs && (failed.Failures == 0 || failed.Latency.Max < 900e3) {
				t.Errorf("the node that hung has %+v", failed)
			}
		})
	}
}
