//go:build peers

package suites_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

func TestOracles(t *testing.T) {
	t.Parallel()
	for _, oracle := range realservers.Oracles {
		t.Run(oracle, func(t *testing.T) {
			var directives []string
			if oracle != "redis-6.2" {
				directives = []string{"--enable-debug-command", "local"}
			}
			config := suites.Config{Target: realservers.Arg(t, oracle, directives...)}
			if whole := expectConformance(t, config); whole.Coverage != nil {
				// Those that wait on a topology run side by side, in the command's tests.
				config.Select = suites.Selection{Labels: []string{"slow"}, Skip: []string{"topology"}}
				expectConformance(t, config)
			}
		})
	}
}

// The durability specs start a server twice after a kill, and rely on this.
func TestOnlyASecondStartRidsRedisOfATornTransaction(t *testing.T) {
	const torn = "*1\r\n$5\r\nMULTI\r\n*2\r\n$4\r\nINCR\r\n$1\r\na\r\n*2\r\n$4\r\nIN"
	for _, oracle := range realservers.Oracles {
		dir := t.TempDir()
		start := func() { realservers.Start(t, oracle, "--dir", dir, "--appendonly", "yes").Kill() }
		start()
		path := filepath.Join(dir, "appendonlydir", "appendonly.aof.1.incr.aof")
		if oracle == "redis-6.2" {
			path = filepath.Join(dir, "appendonly.aof")
		}
		if err := os.WriteFile(path, []byte(torn), 0o600); err != nil {
			t.Fatal(err)
		}
		for i, staysOpen := range []bool{true, false} {
			start()
			if log, err := os.ReadFile(path); err != nil || strings.Contains(string(log), "MULTI") != staysOpen {
				t.Errorf("%s, after start %d: %q, %v", oracle, i+1, log, err)
			}
		}
	}
}

// A spec that names a database must not take the target's for another one.
func TestATargetOnAnotherDatabase(t *testing.T) {
	addr := realservers.Start(t, "valkey-9.1").Addr()
	for _, db := range []string{"1", "9"} {
		options := suites.Options{Select: suites.Selection{
			Areas: []string{"acl", "connection", "key", "pubsub", "scripting", "server", "transaction"},
			Skip:  []string{"resp3", "slow"},
		}}
		expectConformance(t, suites.Config{Target: "redis://" + addr + "/" + db, Disposable: true, Options: options})
	}
}

func TestAManagedLoginOnTheOracles(t *testing.T) {
	options := suites.Options{Select: suites.Selection{Areas: []string{"acl", "connection", "server", "transaction"}, Skip: []string{"resp3"}}}
	for _, oracle := range realservers.Oracles {
		addr := realservers.Start(t, oracle, managedUser...).Addr()
		result := mustRun(t, suites.Config{Target: "redis://app:pw@" + addr, Disposable: true, Options: options})
		if expectOnlyDenials(t, result); !strings.HasPrefix(result.Profile, oracle) {
			t.Errorf("%s is judged as %s", oracle, result.Profile)
		}
	}
}

func TestCallersWithoutRoomAreNoFaultOfTheServer(t *testing.T) {
	options := only("concurrency/history/of-a-counter-is-linearizable", passing)
	result := mustRun(t, suites.Config{Target: realservers.Start(t, "redis-6.2").Addr(), Budget: 500 << 10, Options: options})
	if !slices.ContainsFunc(result.Specs, func(s reports.Spec) bool { return s.Gap == reports.NoRoom }) {
		t.Errorf("got %+v", result.Specs)
	}
}

// The servers that specs launch have the target's password too.
func TestATargetWithAPassword(t *testing.T) {
	launching := suites.Selection{Labels: []string{"launch"}, Skip: []string{"resp3"}}
	arg := realservers.Arg(t, "redis-7.2", "--requirepass", "hunter2")
	expectConformance(t, suites.Config{Target: arg, Options: suites.Options{Select: launching}})
}

func TestReferenceServerOnSlowReplicationSpecs(t *testing.T) {
	slow := suites.Selection{Areas: []string{"replication"}, Labels: []string{"slow"}}
	expectConformance(t, suites.Config{Launcher: inProcess{}, Options: suites.Options{Select: slow}})
}

// FCALL with a negative number of keys hangs Kvrocks, and XTRIM with a negative
// length crashes miniredis. ZCARD comes after both.
func TestARunOutlastsOtherServers(t *testing.T) {
	for peer, fatal := range map[string]string{"kvrocks": "FCALL", "miniredis": "XTRIM"} {
		t.Run(peer, func(t *testing.T) {
			options := suites.Options{Select: suites.Selection{Commands: []string{fatal, "ZCARD"}}}
			result := mustRun(t, suites.Config{Target: realservers.Arg(t, peer), Timeout: 2 * time.Second, Options: options})
			wentOn := slices.ContainsFunc(result.Specs, func(spec reports.Spec) bool {
				return spec.Command == "ZCARD" && spec.Verdict == reports.Pass
			})
			if result.Counts()[reports.Crash] == 0 || !wentOn || result.Stopped != "" {
				t.Errorf("%v %s", result.Counts(), result.Stopped)
			}
		})
	}
}

// Kvrocks sends no reply to a pipeline until it has all, so the first to be missed is that of the set-up.
func TestAHangInAPipelineIsBlamedOnTheCommandUnderTest(t *testing.T) {
	options := only("geo/georadius/takes-radius-at-its-limits", "server/wait/takes-nothing-for-a-client-that-has-left")
	for _, spec := range mustRun(t, suites.Config{Target: realservers.Arg(t, "kvrocks"), Timeout: 2 * time.Second, Options: options}).Specs {
		if spec.Reason != spec.Command+" hangs" {
			t.Error(spec.Explain())
		}
	}
}

func TestTheFirstSpecOnAServerLeavesNoPassword(t *testing.T) {
	options := only("connection/auth/is-needed-before-any-other-command", failing)
	if result := mustRun(t, suites.Config{Target: realservers.Arg(t, "kvrocks"), Options: options}); result.Counts()[reports.Pass] != 2 {
		t.Errorf("got %+v", result.Specs)
	}
}

func TestOverlapOnARunningServerChangesNoVerdict(t *testing.T) {
	selection := suites.Selection{Areas: []string{"connection", "key", "pubsub", "server"}, Skip: []string{"resp3", "slow", "arity"}}
	for _, disposable := range []bool{false, true} {
		server := realservers.Start(t, "redis-8.8")
		var runs [2][]string
		for i, jobs := range []int{1, 8} {
			options := suites.Options{Select: selection, Jobs: jobs}
			for _, spec := range mustRun(t, suites.Config{Target: server.Addr(), Disposable: disposable, Options: options}).Specs {
				runs[i] = append(runs[i], spec.ID+" "+string(spec.Verdict)+" "+spec.Reason)
			}
		}
		if alone, together := lo.Difference(runs[0], runs[1]); !slices.Equal(runs[0], runs[1]) {
			t.Errorf("disposable=%v, one at a time: %q\nside by side: %q", disposable, alone, together)
		}
	}
}
