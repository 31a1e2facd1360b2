//go:build peers

package refserver

import (
	"fmt"
	"slices"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

// The stream's IDs are ahead of the clock, so they are the same on every server, and no message is forgotten.
var streamWithAGroup = []string{
	"XADD s 9000000000000-1 f 1", "XADD s * f 2", "XADD s * f 3", "XADD s * f 4", "XADD s * f 5", "XADD s * f 6",
	"XGROUP CREATE s g 0", "XREADGROUP GROUP g ada STREAMS s >",
}

// producersAndReleases leave what only Redis 8.8 can hold.
var producersAndReleases = []string{
	"XCFGSET s IDMP-MAXSIZE 2 IDMP-DURATION 50", "XADD s IDMP p 1 * f 7", "XADD s IDMP p 2 * f 8", "XADD s IDMP p 3 * f 9",
	"XADD s IDMPAUTO q * a 1 b 2", "XADD s IDMPAUTO q * a 1 b 2", "XACK s g 9000000000000-2", "XTRIM s MINID 9000000000000-4 ACKED",
	"XNACK s g FAIL IDS 3 9000000000000-5 9000000000000-1 9000000000000-4", "XNACK s g FATAL IDS 1 9000000000000-3",
}

func expectProducersAndReleases(c *session) {
	c.t.Helper()
	c.expect("XADD s IDMP p 2 * f v", "$15\r\n9000000000000-8")
	c.expect("XADD s IDMPAUTO q * b 2 a 1", "$16\r\n9000000000000-10")
	c.expect("XADD s IDMP p 1 * f v", "$16\r\n9000000000000-11")
	info := c.must("XINFO STREAM s")
	got := fmt.Sprint(info.Field("length").Int, info.Field("idmp-duration").Int, info.Field("idmp-maxsize").Int)
	for _, entry := range c.must("XREADGROUP GROUP g bob COUNT 4 CLAIM 100000 STREAMS s >").Items[0].Items[1].Items {
		got += fmt.Sprintf(" %s:%d", entry.Items[1].Items[1].Text, entry.Items[3].Int)
	}
	if want := "10 50 2 5:1 1:1 4:1 3:9223372036854775807"; got != want {
		c.t.Errorf("got %s, want %s", got, want)
	}
}

func TestProducersAndReleasesPassBothWays(t *testing.T) {
	start := func(t *testing.T, server, dir string, args ...string) string {
		if args = slices.Concat(allowDebug, args); server != "ref" {
			return realservers.Start(t, server, append(args, "--dir", dir)...).Addr()
		}
		s, _ := startIn(t, dir, args...)
		return s.Addr()
	}
	writes := slices.Concat(streamWithAGroup, producersAndReleases)
	for _, pair := range [][2]string{{"ref", "redis-8.8"}, {"redis-8.8", "ref"}, {"ref", "ref"}} {
		t.Run(pair[0]+" to "+pair[1], func(t *testing.T) {
			dir, logged := t.TempDir(), []string{"--appendonly", "yes"}
			addr := start(t, pair[0], dir, "--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no",
				"--repl-diskless-sync-delay", "0")
			from, early, late := connect(t, addr), connect(t, start(t, pair[1], t.TempDir())), connect(t, start(t, pair[1], t.TempDir()))
			early.follow(addr)
			from.given(writes...)
			late.follow(addr)
			for _, replica := range []*session{early, late} {
				replica.catchUpWith(from)
				replica.given("REPLICAOF NO ONE")
				expectProducersAndReleases(replica)
			}

			late.call("RESTORE", "s", "0", from.must("DUMP s").Text, "REPLACE")
			expectProducersAndReleases(late)

			from.given("SAVE")
			expectProducersAndReleases(connect(t, start(t, pair[1], copyOfDir(t, dir))))
			expectProducersAndReleases(connect(t, start(t, pair[1], copyOfDir(t, dir), logged...)))
			from.given("BGREWRITEAOF")
			from.awaitInfo("aof_rewrite_in_progress", "0")
			expectProducersAndReleases(connect(t, start(t, pair[1], copyOfDir(t, dir), logged...)))
		})
	}
}

func TestOlderReplicasFollowTheNewStringAndStreamCommands(t *testing.T) {
	for _, peer := range []string{"redis-7.2", "valkey-9.1"} {
		addr := startNode(t, "ref")
		primary, replica := connect(t, addr), connect(t, startNode(t, peer))
		replica.follow(addr)
		primary.given(streamWithAGroup...)
		primary.given("MSETEX 2 a 1 b 2 EX 5000", "SET a 3 IFEQ 1 KEEPTTL", "DELEX b IFNE 1", "INCREX n BYFLOAT 1.5 EX 5000",
			"XACKDEL s g IDS 1 9000000000000-1", "XDELEX s DELREF IDS 1 9000000000000-5", "XADD s DELREF MAXLEN 4 * f 7",
			"XACK s g 9000000000000-3", "XTRIM s MAXLEN 0 ACKED", "XADD s KEEPREF MAXLEN 9 * f 8", "XREADGROUP GROUP g bob CLAIM 0 STREAMS s >")
		replica.catchUpWith(primary)
		if got, want := replica.must("XPENDING s g"), primary.must("XPENDING s g"); got.String() != want.String() {
			t.Errorf("%s has %v pending, want %v", peer, got, want)
		}
	}
}
