//go:build peers

package refserver

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

// startNode returns the address of a peer's server, or of ours for "ref".
func startNode(t *testing.T, peer string, directives ...string) string {
	switch directives = slices.Concat(replicating, directives); peer {
	case "ref":
		return Test(t, directives...).Addr()
	case "redis-6.2":
		directives = directives[2:] // DEBUG is always on.
	}
	return realservers.Start(t, peer, directives...).Addr()
}

func TestReplicationWithRealServers(t *testing.T) {
	for _, pair := range [][2]string{
		{"redis-7.2", "ref"}, {"redis-7.0", "ref"}, {"redis-6.2", "ref"}, {"redis-7.4", "ref"}, {"redis-8.8", "ref"}, {"valkey-9.1", "ref"},
		{"ref", "redis-7.2"}, {"ref", "redis-8.8"}, {"ref", "valkey-9.1"},
	} {
		for _, diskless := range []string{"yes", "no"} {
			t.Run(pair[0]+" to "+pair[1]+" diskless "+diskless, func(t *testing.T) {
				t.Parallel()
				var more []string
				if pair[0] == "redis-7.4" || slices.Contains(pair[:], "redis-8.8") {
					more = newerWrites
				}
				replicateUnderWrites(t, startNode(t, pair[0], "--repl-diskless-sync", diskless), startNode(t, pair[1]), 2, more...)
			})
		}
	}
}

// Each node of a chain takes its turn as the primary, and none needs a second snapshot.
func TestFailoverAlongAMixedChain(t *testing.T) {
	addrs := []string{startNode(t, "redis-7.2"), startNode(t, "ref"), startNode(t, "redis-7.2")}
	random := rand.New(rand.NewPCG(3, 3))
	var nodes []*session
	for at, addr := range addrs {
		if nodes = append(nodes, connect(t, addr)); at > 0 {
			nodes[at].follow(addrs[at-1])
		}
	}
	for at, primary := range nodes {
		if at > 0 {
			nodes[at-1].given("FAILOVER TO " + hostAndPort(addrs[at]))
			primary.awaitInfo("role", "master")
		}
		primary.churn(random, 1000)
		for _, node := range nodes {
			if node != primary {
				node.catchUpWith(primary)
			}
		}
	}
	for at, want := range []string{"1", "1", "0"} {
		if got := nodes[at].info("sync_full"); got != want {
			t.Errorf("node %d sent %s snapshots, want %s", at, got, want)
		}
	}
}

func TestWaitAOFWithRealServers(t *testing.T) {
	for _, pair := range [][2]string{{"redis-7.2", "ref"}, {"ref", "redis-7.2"}} {
		addr := startNode(t, pair[0])
		primary, replica := connect(t, addr), connect(t, startNode(t, pair[1], "--appendonly", "yes"))
		replica.follow(addr)
		primary.given("SET k v")
		primary.expect("WAIT 1 0", ":1")
		primary.expect("WAITAOF 0 1 0", "*2\r\n:0\r\n:1")
	}
}

func TestRedisCLIFetchesOnlyTheFunctions(t *testing.T) {
	s, path := Test(t), filepath.Join(t.TempDir(), "functions.rdb")
	connect(t, s.Addr()).given("SET k v", `FUNCTION LOAD "#!lua name=lib\nredis.register_function('f', function() return 7 end)"`)
	runTool(t, "redis-7.2", "redis-cli", "", against(s, "--functions-rdb", path)...)
	_, c := startIn(t, filepath.Dir(path), "--dbfilename", filepath.Base(path))
	c.expect("FCALL f 0", ":7")
	c.expect("DBSIZE", ":0")
}

func TestReplicationOverTLSWithRealServers(t *testing.T) {
	secure := overTLS(t)
	for _, pair := range [][2]string{{"redis-7.2", "ref"}, {"ref", "redis-7.2"}} {
		port := freePort(t)
		primary := connect(t, startNode(t, pair[0], slices.Concat(secure, []string{"--tls-port", port})...))
		replica := connect(t, startNode(t, pair[1], secure...))
		primary.given("SET k v")
		replica.follow("127.0.0.1:" + port)
		primary.given("APPEND k w")
		replica.catchUpWith(primary)
	}
}
