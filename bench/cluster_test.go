//go:build peers

package bench_test

import (
	"context"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// startCluster returns three primaries and then a replica of the last of them.
func startCluster(t *testing.T) []*launch.Server {
	t.Helper()
	var nodes []*launch.Server
	for i := range 4 {
		node := realservers.Start(t, "redis-8.8", "--cluster-enabled", "yes", "--cluster-node-timeout", "1500", "--repl-diskless-sync-delay", "0")
		nodes = append(nodes, node)
		ask(t, node.Addr(), "CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
		if i < 3 {
			ask(t, node.Addr(), "CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*catalog.Slots/3), strconv.Itoa((i+1)*catalog.Slots/3-1))
		}
		host, port, _ := net.SplitHostPort(nodes[0].Addr())
		ask(t, node.Addr(), "CLUSTER", "MEET", host, port)
	}
	for _, node := range nodes {
		await(t, "the cluster", func() bool {
			info := resp.ParseInfo(ask(t, node.Addr(), "CLUSTER", "INFO"))
			return info["cluster_state"] == "ok" && !strings.Contains(ask(t, node.Addr(), "CLUSTER", "NODES").Text, "handshake") && info.Int("cluster_known_nodes") == 4
		})
	}
	ask(t, nodes[3].Addr(), "CLUSTER", "REPLICATE", nodeID(t, nodes[2]))
	for _, node := range nodes {
		await(t, "the replica", func() bool { return strings.Contains(ask(t, node.Addr(), "CLUSTER", "NODES").Text, "slave") })
	}
	await(t, "its sync", func() bool { return resp.ParseInfo(ask(t, nodes[3].Addr(), "INFO"))["master_link_status"] == "up" })
	return nodes
}

func nodeID(t *testing.T, node *launch.Server) string {
	t.Helper()
	return ask(t, node.Addr(), "CLUSTER", "MYID").Text
}

// during keeps a load up from before change until after it.
func during(t *testing.T, opened *target.Target, change func()) reports.Benchmark {
	t.Helper()
	return duringLoad(t, bench.Options{Mix: "get=4,mset=1,transaction=2", Rate: 3000, Connections: []int{8}}, opened, change)
}

// duringLoad is during for any load.
func duringLoad(t *testing.T, options bench.Options, opened *target.Target, change func()) reports.Benchmark {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	running := make(chan struct{}, 1)
	options.Duration, options.Timeout = 2*time.Minute, 2*time.Minute
	options.Progress = func(status bench.Status) {
		if status.Activity == bench.Measuring && len(running) == 0 {
			running <- struct{}{}
		}
	}
	var results []reports.Benchmark
	var err error
	go func() {
		results, err = runOn(ctx, options, opened)
		close(running)
	}()
	<-running
	change()
	time.Sleep(time.Second)
	stop()
	for range running {
	}
	if len(results) != 1 {
		t.Fatal(err)
	}
	t.Logf("%+v", results[0].Tally)
	return results[0]
}

func TestCluster(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t)
	seed := nodes[0].Addr()

	t.Run("every workload reaches every node without a redirect", func(t *testing.T) {
		options := everyWorkload()
		for _, b := range runClean(t, options, disposable(t, seed)) {
			// Each thread has only a few channels or queues.
			if len(b.Nodes) < 3 && b.Deliveries == 0 || b.Redirects > 0 {
				t.Errorf("%s reached %d nodes with %d redirects", b.Workload, len(b.Nodes), b.Redirects)
			}
		}
		for _, node := range nodes[:3] {
			wantKeys(t, node.Addr(), 0)
		}
	})

	t.Run("there may be fewer keys than copies of a collection", func(t *testing.T) {
		options := everyWorkload()
		options.Keys = 2
		runClean(t, options, disposable(t, seed))
	})

	t.Run("a typed command needs no tag", func(t *testing.T) {
		options := bench.Options{Command: only("GETEX", "k:__rand_int__"), Keys: 1000, Requests: 300}
		if b := run(t, options, shared(t, seed))[0]; b.Ops != 300 || b.Redirects > 0 || len(b.Nodes) != 3 {
			t.Errorf("got %+v on %d nodes", b.Tally, len(b.Nodes))
		}
	})

	t.Run("a reshard loses nothing", func(t *testing.T) {
		opened := shared(t, seed)
		b := during(t, opened, func() {
			reshard := exec.Command(realservers.Bin(t, "redis-8.8", "redis-cli"), "--cluster", "reshard", seed, "--cluster-yes",
				"--cluster-from", nodeID(t, nodes[0]), "--cluster-to", nodeID(t, nodes[1]), "--cluster-slots", "100")
			if out, err := reshard.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
		if b.Failures()+b.Misses > 0 || b.Redirects == 0 {
			t.Errorf("got %v", b.Problems)
		}
		if err := opened.Close(); err != nil {
			t.Error(err)
		}
		for _, node := range nodes[:3] {
			wantKeys(t, node.Addr(), 0)
		}
	})

	t.Run("ASK is followed for a slot that is on its way", func(t *testing.T) {
		slot := strconv.Itoa(catalog.Slot("a"))
		ask(t, nodes[1].Addr(), "CLUSTER", "SETSLOT", slot, "IMPORTING", nodeID(t, nodes[2]))
		ask(t, nodes[2].Addr(), "CLUSTER", "SETSLOT", slot, "MIGRATING", nodeID(t, nodes[1]))
		b := runClean(t, bench.Options{Command: only("SET", "a", "1", "PX", "1"), Requests: 100}, shared(t, seed))[0]
		if b.Redirects != 100 || len(b.Nodes) != 1 || b.Nodes[0].Name != nodes[1].Addr() {
			t.Errorf("got %+v on %+v", b.Tally, b.Nodes)
		}
		for _, node := range nodes[1:3] {
			ask(t, node.Addr(), "CLUSTER", "SETSLOT", slot, "STABLE")
		}
	})

	t.Run("a failover is followed", func(t *testing.T) {
		b := during(t, shared(t, seed), func() {
			nodes[2].Kill()
			await(t, "requests to the new primary", func() bool { return calls(t, nodes[3].Addr(), "get") > 0 })
		})
		if b.Disconnects == 0 || b.Wrong > 0 || !strings.Contains(b.Incomplete, "interrupted") {
			t.Errorf("got %v, %q", b.Problems, b.Incomplete)
		}
	})
}

func TestARunCleansUpThoughTheNamedNodeHasDied(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t)
	opened := shared(t, nodes[2].Addr())
	// The run ends before the failover does.
	during(t, opened, nodes[2].Kill)
	if err := opened.Close(); err != nil {
		t.Error(err)
	}
	for _, i := range []int{0, 1, 3} {
		wantKeys(t, nodes[i].Addr(), 0)
	}
}
