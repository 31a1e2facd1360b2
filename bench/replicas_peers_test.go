//go:build peers

package bench_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

func startPrimary(t *testing.T) *launch.Server {
	t.Helper()
	return realservers.Start(t, "redis-8.8", "--repl-diskless-sync-delay", "0", "--repl-rdb-channel", "no")
}

// startReplica returns a replica that reaches its primary at an address.
func startReplica(t *testing.T, primary *launch.Server, at string, directives ...string) *launch.Server {
	t.Helper()
	host, port, _ := net.SplitHostPort(at)
	replica := realservers.Start(t, "redis-8.8", append(directives, "--replicaof", host, port)...)
	// A write gets the stream going at once.
	await(t, "the replica", func() bool {
		ask(t, primary.Addr(), "SET", "synced", "1")
		return resp.ParseInfo(ask(t, replica.Addr(), "INFO"))["master_link_status"] == "up" && ask(t, replica.Addr(), "EXISTS", "synced").Int == 1
	})
	ask(t, primary.Addr(), "DEL", "synced")
	return replica
}

// delayed passes on what a server sends a little late.
func delayed(t *testing.T, addr string) string {
	t.Helper()
	return serve(t, func(client net.Conn) {
		server, err := net.Dial("tcp", addr)
		if err != nil {
			return
		}
		go func() {
			_, _ = client.(*net.TCPConn).WriteTo(server)
			_ = server.Close()
		}()
		for chunk := make([]byte, 1<<20); err == nil; {
			var n int
			n, err = server.Read(chunk)
			time.Sleep(20 * time.Millisecond)
			_, _ = client.Write(chunk[:n])
		}
	})
}

func TestReadsFromALaggingReplica(t *testing.T) {
	t.Parallel()
	primary := startPrimary(t)
	options := everyWorkload()
	options.ReadReplicas = true
	if _, err := runOn(t.Context(), options, disposable(t, primary.Addr())); err == nil || !strings.Contains(err.Error(), "no replica online") {
		t.Errorf("without a replica, got %v", err)
	}
	replica := startReplica(t, primary, delayed(t, primary.Addr()))
	for _, b := range run(t, options, disposable(t, primary.Addr())) {
		if b.Failures() > 0 || b.Misses > 0 && b.Workload != "ycsb_d" && b.Cache == nil {
			t.Errorf("%s: %+v, %v", b.Workload, b.Tally, b.Problems)
		}
		if b.Workload == "get" && (len(b.Nodes) != 1 || b.Nodes[0].Name != replica.Addr()) {
			t.Errorf("GET went to %+v", b.Nodes)
		}
	}
}

func TestLagExcusesNeitherAWrongValueNorALostKey(t *testing.T) {
	t.Parallel()
	for name, tamper := range map[string]func([]byte) []byte{"wrong": flipLastByte, "lost": func([]byte) []byte { return []byte("$-1\r\n") }} {
		var behind atomic.Pointer[launch.Server]
		tamper := everyNthValue(10, tamper)
		front := serve(t, func(client net.Conn) { relay(client, behind.Load().Addr(), tamper) })
		_, port, _ := net.SplitHostPort(front)
		primary := startPrimary(t)
		behind.Store(startReplica(t, primary, primary.Addr(), "--replica-announce-port", port))
		options := bench.Options{Workloads: only("get"), Keys: 100, Requests: 200, Connections: []int{2}, ReadReplicas: true}
		if b := run(t, options, disposable(t, primary.Addr()))[0]; b.Wrong != 20 {
			t.Errorf("%s: got %+v", name, b.Tally)
		}
	}
}

func TestReadsFromReplicasInACluster(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t)
	options := bench.Options{Mix: "get=3,incr=1", Keys: 300, Requests: 600, Connections: []int{3}, ReadReplicas: true}
	b := runClean(t, options, disposable(t, nodes[0].Addr()))[0]
	if reads := calls(t, nodes[3].Addr(), "get"); reads < 50 || reads != nodeResult(t, b, nodes[3]).Ops || b.Redirects > 0 {
		t.Errorf("the replica ran %d reads: %+v", reads, b.Tally)
	}
	if !slices.Contains(b.Caveats, "a primary without a replica answers its own reads") {
		t.Errorf("got %q", b.Caveats)
	}
}

// startSentinel returns the target that a sentinel names, behind one that is down.
func startSentinel(t *testing.T, primary *launch.Server) (sentinel *launch.Server, arg string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sentinel.conf")
	// The test decides when the replica takes over.
	settings := "sentinel monitor main 127.0.0.1 " + strconv.Itoa(primary.Port) + " 2\nsentinel down-after-milliseconds main 60000\n"
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	sentinel = realservers.Start(t, "redis-8.8", file, "--sentinel")
	await(t, "the sentinel", func() bool {
		replicas := ask(t, sentinel.Addr(), "SENTINEL", "REPLICAS", "main").Items
		return len(replicas) == 1 && replicas[0].Field("master-link-status").Text == "ok"
	})
	return sentinel, "redis+sentinel://" + serve(t, func(net.Conn) {}) + "," + sentinel.Addr() + "/main"
}

func TestASentinelTargetFollowsAFailover(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rate  float64
		kills bool
	}{"killed in a closed loop": {kills: true}, "replaced at a fixed rate": {rate: 500}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary := startPrimary(t)
			replica := startReplica(t, primary, primary.Addr())
			sentinel, arg := startSentinel(t, primary)
			if _, err := bench.Run(t.Context(), bench.Options{}, "redis+sentinel://"+sentinel.Addr()+"/other"); err == nil || !strings.Contains(err.Error(), "no primary named other") {
				t.Errorf("got %v", err)
			}
			opened := shared(t, arg)
			options := bench.Options{Workloads: only("get"), Keys: 100, Connections: []int{2}, Threads: 2, Rate: c.rate}
			b := duringLoad(t, options, opened, func() {
				awaitCalls(t, "get", 10, primary)
				await(t, "the load", func() bool { return ask(t, replica.Addr(), "DBSIZE").Int >= 102 })
				if c.kills {
					primary.Kill()
					time.Sleep(time.Second)
				}
				ask(t, sentinel.Addr(), "SENTINEL", "FAILOVER", "main")
				awaitCalls(t, "get", 10, replica)
			})
			wantFailover(t, b, primary, replica, c.kills)
			if err := opened.Close(); err != nil {
				t.Error(err)
			}
			wantKeys(t, replica.Addr(), 0)
		})
	}
}

// wantFailover expects one, with an outage if the test left the keys without a primary for a second.
func wantFailover(t *testing.T, b reports.Benchmark, from, to *launch.Server, hadOutage bool) {
	t.Helper()
	if len(b.Failovers) != 1 || b.Wrong+b.Errors > 0 {
		t.Fatalf("got %+v, and %v", b.Failovers, b.Problems)
	}
	f := b.Failovers[0]
	t.Logf("%+v", f)
	if f.From != from.Addr() || f.To != to.Addr() || hadOutage && f.Outage < 0.9 || f.At+f.Outage > b.Seconds-0.5 {
		t.Errorf("got %+v in %v s", f, b.Seconds)
	}
	if remarks := strings.Join(b.Remarks(), " "); !strings.Contains(remarks, "failover from "+from.Addr()) {
		t.Errorf("got %s", remarks)
	}
}
