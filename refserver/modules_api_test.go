//go:build cgo

package refserver

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestModuleAPI(t *testing.T) {
	addr := withModules(t, probeArgs(t)...).Addr()
	probeAPI(t, addr)
	// A failed assertion ends the process, so it has a test of its own.
	connect(t, addr).expect("probe.list_uncalled", "*1\r\n$7\r\n_Assert\r\n")
}

func probeArgs(t *testing.T) []string {
	return []string{
		"--loadmodule", moduleFile(t, "probe"), "--enable-debug-command", "yes",
		"--appendonly", "yes", "--aof-use-rdb-preamble", "no",
	}
}

// probeAPI has the probe call every function. It holds for Redis 7.2 too.
func probeAPI(t *testing.T, addr string) {
	c := connect(t, addr)
	for _, part := range []struct {
		name string
		run  func(c *session, addr string)
	}{
		{"functions", probeFunctions}, {"replies", probeReplies}, {"commands", probeCommands}, {"signals", probeSignals},
		{"replication", probeReplication}, {"types", probeTypes}, {"blocking", probeBlocking}, {"keys", probeBlockingOnKeys},
		{"threads", probeThreads},
	} {
		t.Run(part.name, func(t *testing.T) {
			part.run(connect(t, addr), addr)
			for _, claim := range c.do("probe.list_failures").Texts() {
				t.Error("not true:", claim)
			}
		})
		c.given("FLUSHALL")
	}
}

func TestTheHeaderHasTheServersFunctions(t *testing.T) {
	names := func(path, pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(readFile(t, path), -1) {
			found = append(found, string(match[1]))
		}
		return slices.Sorted(slices.Values(found))
	}
	declared := append(names("../fixtures/modules/src/module.h", `(?m)^ +X\([^,]+, (\w+)`), "GetApi")
	served := names("internal/modules/api.c", `F\((\w+)\),`)
	if slices.Sort(declared); !slices.Equal(declared, served) {
		t.Errorf("the header has %q, and the server %q", declared, served)
	}
}

func probeFunctions(c *session, _ string) {
	used := func() int {
		n, err := strconv.Atoi(c.info("used_memory"))
		check(c.t, err)
		return n
	}
	c.given("probe.memory", "probe.strings", "probe.strings", "probe.calls", "probe.keys", "probe.lists", "probe.hashes", "probe.zsets")
	c.given("probe.streams", "CONFIG SET latency-monitor-threshold 10000")
	c.expect("probe.identity", fmt.Sprintf(":%d\r\n", c.do("CLIENT ID").Int))
	c.expect("LATENCY LATEST", "*1\r\n*4\r\n$7\r\nprobing")
	c.given("probe.hoard 30000000")
	hoarding := used()
	c.given("probe.hoard 1")
	if freed := hoarding - used(); freed < 29_000_000 {
		c.t.Errorf("freeing 30 MB lowered used_memory by %d", freed)
	}
}

func probeReplies(c *session, _ string) {
	const alike = "*18|$1|c|-ODD one|-ODD 2|-ERR wrong number of arguments for 'probe.replies' command|$13|probe.replies|$3|a\x00b|$0||*0|"
	wire := strings.NewReplacer("||", "\r\n\r\n", "|", "\r\n").Replace
	c.expect("probe.replies", wire(alike+"$-1|*-1|:1|$3|0.1|$3|2.5|$3|123|$1|v|$1|w|*2|:1|*1|:2|:5|"))
	c.given("HELLO 3")
	c.expect("probe.replies", wire(alike+"_|_|#t|,0.1|,2.5|(123|=5|txt:v|=5|mkd:w|%1|:1|~1|:2|"))
	if last := c.do("probe.replies").Items[17]; last.Int != 5 || len(last.Attributes) != 2 {
		c.t.Errorf("got %#v, want 5 with an attribute", last)
	}
}

func probeCommands(c *session, _ string) {
	const primaryWithAOF, script, multi, deniesBlocking = 4 | 64, 1, 2, 1 << 21
	c.expect("probe.flags", fmt.Sprintf(":%d\r\n", primaryWithAOF))
	c.expect(`EVAL "return redis.call('probe.flags')" 0`, fmt.Sprintf(":%d\r\n", primaryWithAOF|script|deniesBlocking))
	c.given("MULTI", "probe.flags")
	c.expect("EXEC", fmt.Sprintf("*1\r\n:%d\r\n", primaryWithAOF|multi|deniesBlocking))

	c.expect("COMMAND GETKEYS probe.own_keys a b c", "*2\r\n$1\r\na\r\n$1\r\nc\r\n")
	c.expect("COMMAND GETKEYS probe.family child 1 a x TO b", "*2\r\n$1\r\na\r\n$1\r\nb\r\n")
	c.expect("probe.family child 1", "-ERR wrong number of arguments for 'probe.family|child' command")
	c.expect("probe.family nonesuch", "-ERR unknown subcommand")

	c.given("ACL SETUSER ann on nopass ~a %R~r &news +@all -@geo -probe.flags", "AUTH ann any")
	c.expect("probe.own_keys a x r", "+OK")
	c.expect("probe.own_keys r x a", "-NOPERM")
	c.expect("probe.family child 1 a", "-NOPERM")
	c.expect("probe.flags", "-NOPERM")
	c.expect("probe.own_channel news", "+OK")
	c.expect("probe.own_channel secrets", "-NOPERM")
	c.expect("probe.as_user SET a 1", "+OK")
	c.expect("probe.as_user SET b 1", "-NOPERM")
}

func probeSignals(c *session, addr string) {
	other := connect(c.t, addr)
	c.given("CONFIG SET notify-keyspace-events Kd", "WATCH k")
	other.given("probe.touch k", "SUBSCRIBE __keyspace@0__:k")
	c.given("MULTI")
	c.expect("EXEC", "*-1")
	c.given("probe.touch k")
	other.expectNext(`bulk "probed"`)
	c.given("CONFIG SET notify-keyspace-events Kg", "probe.touch k")
	other.expectNext(`bulk "generic"`)
}

func probeReplication(c *session, _ string) {
	c.given("probe.replicate", "DEBUG LOADAOF")
	c.expect("MGET unlogged logged for-replicas told", "*4\r\n$-1\r\n$1\r\n1\r\n$-1\r\n$1\r\n7\r\n")
}

func probeTypes(c *session, _ string) {
	if saved := c.do("probe.box_as_string").Text; !strings.HasPrefix(saved, "\x02\x09\x02\x81") || !strings.HasSuffix(saved, "a\x00b") {
		c.t.Errorf("saved %q, want the fields and nothing else", saved)
	}
	c.expect("probe.box box 1", "$-1")
	c.expect("probe.box box -7", ":1")
	c.given("COPY box copy DB 1", "SELECT 1", "DEL copy", "SELECT 0")
	c.expect("probe.box_counts", "*2\r\n:1\r\n:0\r\n")
	if usage := c.must("MEMORY USAGE box").Int; usage < 70_000 || usage > 71_000 {
		c.t.Errorf("MEMORY USAGE gives %d for a value that its module puts at 70,000", usage)
	}
	c.expect("DEBUG DIGEST-VALUE box", "*1\r\n+14e0482fb71f26c7d254e20f939bb34a941cc8e0")
	_, err := c.Must("RESTORE", "box2", "0", c.do("DUMP box").Text)
	check(c.t, err)
	c.expect("probe.box box2 2", ":-7")
	c.given("DEBUG RELOAD")
	if aux := c.do("probe.box_counts").Items[1].Int; aux != 12 {
		c.t.Errorf("the data outside keys was loaded in the order %d", aux)
	}
	c.given("BGREWRITEAOF")
	c.awaitInfo("aof_rewrite_in_progress", "0")
	c.given("DEBUG LOADAOF")
	c.expect("probe.box box 0", ":-7")
}

func probeBlocking(c *session, addr string) {
	counts := func(freed, disconnections int64) {
		c.t.Helper()
		eventually(c.t, fmt.Sprint("the counts ", freed, disconnections), func() bool {
			got := c.do("probe.block_counts").Items
			return got[0].Int == freed && got[1].Int == disconnections
		})
	}
	waiter := c.blockAnother(addr, "probe.park 0")
	c.given("probe.release")
	waiter.expectNext("integer 42")
	counts(1, 0)

	waiter.expect("probe.park 1", "+late")
	waiter.given("probe.release")
	eventually(c.t, "the data freed after a timeout", func() bool { return c.do("probe.block_counts").Items[0].Int > 1 })
	waiter.expect("PING", "+PONG")
	freed := c.do("probe.block_counts").Items[0].Int

	check(c.t, c.blockAnother(addr, "probe.park 0").Close())
	counts(freed, 1)
	c.given("probe.release")
	counts(freed+100, 1)

	c.expect("probe.abort_block", "+aborted")
	c.given("MULTI", "probe.park 0", "probe.release")
	c.expect("EXEC", "*2\r\n-ERR Blocking module command called from transaction\r\n+OK\r\n")
}

func probeBlockingOnKeys(c *session, addr string) {
	c.given("SET a 1", "SET b 1")
	waiter := c.blockAnother(addr, "probe.await a b")
	c.given("probe.signal_key a", "SET a 22", "DEL b", "SET b 22")
	if blocked := c.info("blocked_clients"); blocked != "1" {
		c.t.Fatal("a key that was declined or not signalled ended the wait")
	}
	c.given("probe.signal_key b")
	waiter.expectNext(`bulk "b"`)

	c.given("DEL a", "RPUSH a 1")
	waiter = c.blockAnother(addr, "probe.await_deletion a")
	c.given("DEL a")
	waiter.expectNext(`bulk "a"`)

	waiter = c.blockAnother(addr, "probe.await a")
	c.given("probe.cancel")
	waiter.expectNext(`"late"`)
}

func probeThreads(c *session, addr string) {
	const clients, rounds = 4, 25
	var group sync.WaitGroup
	for range clients {
		client := connect(c.t, addr)
		group.Go(func() {
			for range rounds {
				if reply, err := client.Must("probe.thread"); err != nil || reply.Int%2 != 0 {
					c.t.Errorf("got %v and %v, want an even number", reply, err)
				}
			}
		})
	}
	group.Wait()
	c.given("DEBUG LOADAOF")
	c.expect("INCRBY counter 0", fmt.Sprintf(":%d\r\n", 2*clients*rounds))
}

// blockAnother returns a new connection, once a line has blocked it.
func (s *session) blockAnother(addr, line string) *session {
	s.t.Helper()
	other := connect(s.t, addr)
	check(s.t, other.Send(strings.Fields(line)...))
	s.awaitInfo("blocked_clients", "1")
	return other
}

func (s *session) expectNext(want string) {
	s.t.Helper()
	reply, err := s.Receive()
	check(s.t, err)
	if !strings.Contains(reply.String(), want) {
		s.t.Fatalf("got %v, want %s", reply, want)
	}
}
