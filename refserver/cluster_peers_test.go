//go:build peers

package refserver

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

var quickFailover = []string{"--cluster-node-timeout", "2000"}

func startRealNode(t *testing.T, peer string, args ...string) *clusterNode {
	s := realservers.Start(t, peer, slices.Concat(clusterMode, args)...)
	return newClusterNode(connect(t, s.Addr()), s.Kill)
}

func TestClusterRoutingIsRedis88s(t *testing.T) {
	t.Parallel()
	checkRouting(t, startRealNode(t, "redis-8.8"), startRealNode(t, "redis-8.8"), startRealNode(t, "redis-8.8"))
}

func TestClusterSlotsMoveBetweenOurNodesAndRedis(t *testing.T) {
	t.Parallel()
	t.Run("to Redis", func(t *testing.T) {
		checkRouting(t, startClusterNode(t), startRealNode(t, "redis-7.2"), startRealNode(t, "redis-7.2"))
	})
	t.Run("from Redis", func(t *testing.T) {
		checkRouting(t, startRealNode(t, "redis-7.2"), startClusterNode(t), startClusterNode(t))
	})
}

func TestClusterCommandsAnswerAsRedisDoes(t *testing.T) {
	t.Parallel()
	const script = `SETSLOT 5 foo; SETSLOT x STABLE; SETSLOT 5 NODE zz; SETSLOT 5 IMPORTING zz; SETSLOT 5 MIGRATING zz;
		SETSLOT 9000 MIGRATING <1>; SETSLOT 9000 IMPORTING <2>; SETSLOT 5 NODE <2>; SETSLOT 5 STABLE x;
		ADDSLOTS 1 1; DELSLOTS 1 1; ADDSLOTS 1 x; ADDSLOTSRANGE 5 1; ADDSLOTSRANGE 5 6 7; DELSLOTSRANGE 1 2 2 3;
		MEET a 1; MEET 127.0.0.1 x; MEET 127.0.0.1 99999; MEET 127.0.0.1 1 x; MEET 127.0.0.1 1 2 3;
		COUNTKEYSINSLOT x; COUNTKEYSINSLOT 16384; GETKEYSINSLOT 1 -1; GETKEYSINSLOT 1 5; KEYSLOT {a}b; MYID;
		FORGET zz; FORGET <0>; REPLICAS <2>; REPLICAS zz; SLAVES <1>; REPLICATE <2>; REPLICATE <1>; REPLICATE <0>;
		COUNT-FAILURE-REPORTS zz; COUNT-FAILURE-REPORTS <1>; FAILOVER x; FAILOVER a b; FAILOVER; RESET x; RESET a b;
		SET-CONFIG-EPOCH -1; SET-CONFIG-EPOCH 1; BUMPEPOCH; BUMPEPOCH; SAVECONFIG; SLOTS;
		SLOT-STATS SLOTSRANGE 8190 8193; SLOT-STATS SLOTSRANGE 1; SLOT-STATS ORDERBY key-count LIMIT 2 ASC; SLOT-STATS ORDERBY cpu-usec;
		RESET; SET-CONFIG-EPOCH 1; ADDSLOTS 1 3; SLOTS; SHARDS; FLUSHSLOTS; SLOTS; DELSLOTS 1`
	transcript := func(start func(args ...string) *clusterNode) (replies []string) {
		// The replica has had no ping from its primary, so its offset is still zero.
		nodes := []*clusterNode{start("--repl-ping-replica-period", "1000"), start(), start()}
		formCluster(t, 2, nodes...)
		// The last slot stays as it is, though a node's port may have its number.
		in, out := []string{}, []string{":16383\r\n*4", ":16383\r\n*4"}
		for i, n := range nodes {
			name, port := fmt.Sprintf("<%d>", i), n.addr[strings.LastIndex(n.addr, ":"):]
			in, out = append(in, name, n.id), append(out, n.id, name, port+"\r", name)
		}
		c := nodes[0]
		c.given("HELLO 3", "CONFIG SET cluster-announce-hostname h.example cluster-preferred-endpoint-type hostname")
		for line := range strings.SplitSeq(script, ";") {
			reply := string(resp.AppendValue(nil, c.do("CLUSTER "+strings.NewReplacer(in...).Replace(line))))
			replies = append(replies, fmt.Sprintf("%s: %q", strings.TrimSpace(line), strings.NewReplacer(out...).Replace(reply)))
		}
		return replies
	}
	ours := transcript(func(args ...string) *clusterNode { return startClusterNode(t, args...) })
	for i, want := range transcript(func(args ...string) *clusterNode { return startRealNode(t, "redis-8.8", args...) }) {
		if ours[i] != want {
			t.Errorf("got  %s\nwant %s", ours[i], want)
		}
	}
}

func TestRedisCliManagesOurCluster(t *testing.T) {
	t.Parallel()
	var nodes []*clusterNode
	for range 7 {
		nodes = append(nodes, startClusterNode(t))
	}
	manage := func(args ...string) string {
		return runTool(t, "redis-7.2", "redis-cli", "", slices.Concat([]string{"--cluster"}, args, []string{"--cluster-yes"})...)
	}
	create := []string{"create", "--cluster-replicas", "1"}
	for _, n := range nodes[:6] {
		create = slices.Insert(create, len(create)-2, n.addr)
	}
	manage(create...)
	awaitAgreement(t, nodes[:6]...)
	first, added := nodes[0], nodes[6]

	const keys = 2000
	var sets, gets, values strings.Builder
	for i := range keys {
		fmt.Fprintf(&sets, "SET key:%d %d\n", i, i)
		fmt.Fprintf(&gets, "GET key:%d\n", i)
		fmt.Fprintln(&values, i)
	}
	client := func(input string) string {
		output := runTool(t, "redis-7.2", "redis-cli", input, "-c", "-u", "redis://"+first.addr)
		return regexp.MustCompile(`(?m)^-> Redirected.*\n`).ReplaceAllString(output, "")
	}
	client(sets.String())
	sound := func(after string, slots int) {
		t.Helper()
		report := manage("check", first.addr)
		held := fmt.Sprintf(`%s \S+ -> \d+ keys \| %d slots`, added.addr, slots)
		for _, want := range []string{fmt.Sprintf(`\[OK\] %d keys`, keys), "All nodes agree", "All 16384 slots covered", held} {
			if !regexp.MustCompile(want).MatchString(report) {
				t.Fatalf("after %s, the check lacks %q:\n%s", after, want, report)
			}
		}
	}

	manage("add-node", added.addr, first.addr)
	awaitAgreement(t, nodes...)
	sound("add-node", 0)
	manage("reshard", first.addr, "--cluster-from", first.id, "--cluster-to", added.id, "--cluster-slots", "40")
	awaitAgreement(t, nodes...)
	sound("reshard", 40)
	// A small weight keeps it short. The scale test moves a whole share.
	manage("rebalance", first.addr, "--cluster-weight", added.id+"=0.02")
	awaitAgreement(t, nodes...)
	if added.do("DBSIZE").Int == 0 || len(added.lineOf(added)) < 8+2 {
		t.Fatalf("the new node has no keys, or slots of one node only: %v", added.lineOf(added))
	}
	manage("rebalance", first.addr, "--cluster-weight", added.id+"=0", "--cluster-threshold", "0.01")
	awaitAgreement(t, nodes...)
	manage("del-node", first.addr, added.id)
	for _, n := range nodes[:6] {
		if n.lineOf(added)[0] != "" {
			t.Errorf("%s still knows the deleted node", n.addr)
		}
	}
	manage("check", first.addr)
	if client(gets.String()) != values.String() {
		t.Error("keys were lost or changed")
	}
}

// Each election needs both surviving primaries: one of ours and one of Redis's.
func TestAMixedClusterFailsOverBothWays(t *testing.T) {
	t.Parallel()
	ours := func(t *testing.T) *clusterNode { return startClusterNode(t, quickFailover...) }
	redis := func(t *testing.T) *clusterNode { return startRealNode(t, "redis-7.2", quickFailover...) }
	for name, start := range map[string][2]func(*testing.T) *clusterNode{"to ours": {redis, ours}, "to Redis": {ours, redis}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary, ourVoter, realVoter, replica := start[0](t), ours(t), redis(t), start[1](t)
			formCluster(t, 3, primary, ourVoter, realVoter, replica)
			primary.given("SET b 1")
			primary.expect("WAIT 1 0", ":1")
			primary.kill()
			replica.awaitInfo("role", "master")
			awaitAgreement(t, ourVoter, realVoter, replica)
			replica.expect("INCR b", ":2")
			ourVoter.expect("GET b", "-MOVED 3300 "+replica.addr)
			realVoter.expect("GET b", "-MOVED 3300 "+replica.addr)
		})
	}
}

func TestAClusterPrimaryInAMinorityRefusesWrites(t *testing.T) {
	t.Parallel()
	alone := startClusterNode(t, append(slices.Clone(quickFailover), "--cluster-require-full-coverage", "no")...)
	others := []*clusterNode{startRealNode(t, "redis-7.2", quickFailover...), startRealNode(t, "redis-7.2", quickFailover...)}
	formCluster(t, 3, alone, others[0], others[1])
	alone.given("SET b 1")
	others[0].kill()
	others[1].kill()
	eventually(t, "a refused write", func() bool { return alone.do("SET b 1").Err() != nil })
	alone.expect("SET b 2", "-CLUSTERDOWN The cluster is down\r")
	alone.given("CONFIG SET cluster-allow-reads-when-down yes")
	alone.expect("GET b", "$1\r\n1")
	alone.expect("SET b 2", "-CLUSTERDOWN The cluster is down and only accepts read commands")
}

func TestOurNodeJoinsEveryOraclesCluster(t *testing.T) {
	t.Parallel()
	for _, peer := range realservers.Oracles {
		t.Run(peer, func(t *testing.T) {
			t.Parallel()
			s := realservers.Start(t, peer, "--cluster-enabled", "yes")
			theirs, ours := newClusterNode(connect(t, s.Addr()), s.Kill), startClusterNode(t)
			ours.given("CLUSTER ADDSLOTSRANGE 0 15494 15496 16383")
			theirs.given("CLUSTER ADDSLOTS 15495")
			ours.meet(theirs)
			awaitAgreement(t, ours, theirs)
			theirs.expect("GET b", "-MOVED 3300 "+ours.addr)
			for _, ends := range [][2]*clusterNode{{ours, theirs}, {theirs, ours}} {
				listener := connect(t, ends[1].addr)
				listener.given("SUBSCRIBE news")
				ends[0].given("PUBLISH news 1")
				listener.hears("message news")
			}
		})
	}
}

func TestClusterNodesConfPassesBetweenUsAndRedis(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := append(slices.Clone(clusterMode), "--dir", dir, "--cluster-announce-human-nodename", "nick")
	n, other := startRealNode(t, "redis-7.2", args...), startClusterNode(t)
	formCluster(t, 2, n, other)
	n.given("CLUSTER SETSLOT 5 MIGRATING "+other.id, "CLUSTER SETSLOT 9000 IMPORTING "+other.id, "CLUSTER SAVECONFIG")
	describe := func(n *clusterNode) string {
		return fmt.Sprint(n.id, n.do("CLUSTER MYSHARDID").Text, n.lineOf(n)[6:], n.lineOf(other)[8:])
	}
	want := describe(n)
	for _, restart := range []func() *clusterNode{
		func() *clusterNode { return startClusterNode(t, args...) },
		func() *clusterNode { return startRealNode(t, "redis-7.2", args...) },
	} {
		n.kill()
		n = restart()
		if got := describe(n); got != want {
			conf, _ := os.ReadFile(filepath.Join(dir, "nodes.conf"))
			t.Fatalf("got %s, want %s, from:\n%s", got, want, conf)
		}
		eventually(t, "the new address", func() bool { return other.do("GET b").Text == "MOVED 3300 "+n.addr })
	}
}

func TestAReplicaFollowsAtomicSlotMigrationsOfItsPrimary(t *testing.T) {
	t.Parallel()
	source, target, replica := startRealNode(t, "redis-8.8"), startRealNode(t, "redis-8.8"), startClusterNode(t)
	formCluster(t, 2, source, target, replica)
	source.given("SET {b}1 v", "RPUSH {b}2 x", "SET c v")
	holds := func(keys int64) {
		t.Helper()
		eventually(t, fmt.Sprint(keys, " keys on the replica"), func() bool { return replica.do("DBSIZE").Int == keys })
	}
	holds(3)
	target.given("CLUSTER MIGRATION IMPORT 3300 3300")
	holds(1)
	awaitAgreement(t, source, target, replica)
	source.given("CLUSTER MIGRATION IMPORT 3300 3300")
	holds(3)
	source.awaitInfo("sync_full", "1")
}
