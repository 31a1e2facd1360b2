package refserver

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func infoLines(s *Server, section string) []string {
	return strings.Fields(s.Must("INFO", section).String())
}

func replicaOf(primary *Server) []string {
	host, port, _ := net.SplitHostPort(primary.Addr())
	return []string{"--replicaof", host, port}
}

func TestDoGivesTypedReplies(t *testing.T) {
	s := Test(t, "--requirepass", "secret")
	s.Must("HSET", "h", "a", "1", "b", "2.5")
	expectEqual(t, "Int", s.Must("HGET", "h", "a").Int(), 1)
	expectEqual(t, "Float", s.Must("HGET", "h", "b").Float(), 2.5)
	expectEqual(t, "IsNull", s.Must("HGET", "h", "c").IsNull(), true)
	expectEqual(t, "Map", fmt.Sprint(s.Must("HGETALL", "h").Map()), "map[a:1 b:2.5]")
	expectEqual(t, "Strings", strings.Join(s.Must("HMGET", "h", "c", "a").Strings(), ","), "(nil),1")
	expectEqual(t, "Items", s.Must("SCAN", "0").Items()[1].String(), "[h]")
	expectEqual(t, "a script", s.Must("EVAL", "return redis.call('HLEN', 'h')", "0").Int(), 2)
	expectEqual(t, "BLPOP", s.Must("BLPOP", "none", "0").IsNull(), true)
	expectEqual(t, "another database", s.DB(1).Must("DBSIZE").Int(), 0)

	for line, want := range map[string]string{
		"GET h": "WRONGTYPE", "GET": "wrong number", "NONE": "unknown command", "": "no command", "SELECT 1": "SELECT needs a connection",
	} {
		_, err := s.Do(strings.Fields(line)...)
		expectError(t, err, want)
	}
	_, err := s.DB(16).Do("PING")
	expectError(t, err, "no database 16")
	s.Must("SHUTDOWN")
	_, err = s.Do("PING")
	expectError(t, err, "has stopped")
}

func TestDoIsAWriteLikeAnyOther(t *testing.T) {
	primary := Test(t, "--repl-diskless-sync-delay", "0")
	replica, c := Test(t, replicaOf(primary)...), connect(t, primary.Addr())
	check(t, c.Send("BLPOP", "jobs", "0"))
	primary.Must("RPUSH", "jobs", "a", "b")
	_, err := c.Receive()
	check(t, err)
	eventually(t, "the list on the replica", func() bool {
		list, err := replica.Do("LRANGE", "jobs", "0", "-1")
		return err == nil && list.String() == "[b]"
	})
	_, err = replica.Do("DEL", "jobs")
	expectError(t, err, "READONLY")
}

func TestDoCanEndABusyScript(t *testing.T) {
	s := Test(t, "--busy-reply-threshold", "1")
	check(t, connect(t, s.Addr()).Send("EVAL", "while true do end", "0"))
	eventually(t, "BUSY", func() bool {
		_, err := s.Do("GET", "k")
		return err != nil && strings.HasPrefix(err.Error(), "BUSY")
	})
	s.Must("SCRIPT", "KILL")
}

func TestNoCommandPanicsWithoutAConnection(t *testing.T) {
	s := Test(t)
	for _, command := range catalog.For(engine.Profile).All() {
		// These would stop the server, or dial the host named 1.
		if slices.Contains([]string{"shutdown", "replicaof", "slaveof", "migrate"}, command.Name) {
			continue
		}
		args := strings.Split(command.Name, "|")
		for len(args) < max(command.Arity, -command.Arity) {
			args = append(args, "1")
		}
		if _, err := s.Do(args...); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s panicked", args)
		}
	}
}

// fakeTest notes what a test would be told. Unlike a real one, it goes on after Fatal.
type fakeTest struct {
	mu       sync.Mutex
	failures []string
	lines    []string
	cleanups []func()
}

func (*fakeTest) Helper()             {}
func (f *fakeTest) Fatal(args ...any) { f.failures = append(f.failures, fmt.Sprint(args...)) }
func (f *fakeTest) Cleanup(do func()) { f.cleanups = append(f.cleanups, do) }

func (f *fakeTest) Log(args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lines = append(f.lines, fmt.Sprint(args...))
}

func (f *fakeTest) end() {
	for _, cleanUp := range slices.Backward(f.cleanups) {
		cleanUp()
	}
}

func TestMistakesFailTheTest(t *testing.T) {
	test := &fakeTest{}
	defer test.end()
	s := Test(test)
	for want, mistake := range map[string]func(){
		"SETT k: ERR unknown command": func() { s.Must("SETT", "k") },
		"not an integer: null":        func() { s.Must("GET", "k").Int() },
		"not a number":                func() { s.Must("PING").Float() },
		"not an array":                func() { s.Must("PING").Strings() },
		"not a map":                   func() { s.Must("MGET", "k").Map() },
		"1970 to 2261":                func() { s.Advance(1<<63 - 1) },
		"cannot show 0001":            func() { s.SetTime(time.Time{}) },
		`no command "GTE"`:            func() { s.Inject(Fault{Command: "GTE", Drop: true}) },
		"needs a Delay":               func() { s.Inject(Fault{Command: "GET"}) },
		"only one of":                 func() { s.Inject(Fault{Drop: true, Error: "ERR"}) },
		"negative":                    func() { s.Inject(Fault{Drop: true, Times: -1}) },
		"call Record":                 func() { s.Received() },
	} {
		test.failures = nil
		if mistake(); len(test.failures) != 1 || !strings.Contains(test.failures[0], want) {
			t.Errorf("got the failures %q, want one with %q", test.failures, want)
		}
	}
}

func TestTheLogGoesToTheTestUntilItEnds(t *testing.T) {
	test := &fakeTest{}
	s := Test(test)
	test.end()
	expectEqual(t, "the start is logged", strings.Contains(strings.Join(test.lines, ""), "Ready to accept"), true)
	lines := len(test.lines)
	check(t, s.Restart())
	s.Kill()
	expectEqual(t, "lines", len(test.lines), lines)
}

func TestRestartKeepsTheAddressTheDataAndTheControls(t *testing.T) {
	s := TestWith(t, Options{Seed: 1})
	s.Freeze()
	s.Record()
	s.Inject(Fault{Command: "DEL", Error: "ERR no"})
	old := connect(t, s.Addr())
	old.given("SET kept v EX 100", "SET brief v EX 10")
	runID := infoLines(s, "server")
	check(t, s.Restart())
	if _, err := old.Do("PING"); err == nil {
		t.Error("a connection outlived the restart")
	}
	isRunID := func(line string) bool { return strings.HasPrefix(line, "run_id:") }
	expectEqual(t, "the run ID is the same", slices.Contains(infoLines(s, "server"), runID[slices.IndexFunc(runID, isRunID)]), false)

	check(t, s.Stop())
	check(t, s.Wait())
	s.Advance(10 * time.Second)
	check(t, s.Restart())
	c := connect(t, s.Addr())
	c.expect("DBSIZE", ":1")
	c.expect("TTL kept", ":90")
	c.expect("DEL kept", "-ERR no")
	expectEqual(t, "requests", len(s.Received()), 5)

	dir := s.Must("CONFIG", "GET", "dir").Map()["dir"]
	check(t, s.Stop())
	s.Kill()
	_, err := os.Stat(dir)
	expectError(t, err, "no such file")
	check(t, s.Restart())
	expectEqual(t, "keys after Kill", s.Must("DBSIZE").Int(), 0)
}

func TestTheTemporaryDirectoryIsMadeWhenItIsNeeded(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	files := func(pattern string) int {
		names, _ := filepath.Glob(filepath.Join(parent, pattern))
		return len(names)
	}
	for _, lines := range [][]string{{"SAVE"}, {"CONFIG SET appendonly yes"}, {"MULTI", "BGSAVE", "EXEC"}} {
		s := Test(t)
		c := connect(t, s.Addr())
		c.given("SET k v", "FLUSHALL", "INFO everything")
		expectEqual(t, "directories", files("*"), 0)
		c.given(lines...)
		eventually(t, "a file", func() bool { return files("*/*") > 0 })
		s.Kill()
		expectEqual(t, "directories at the end", files("*"), 0)
	}
}

func TestAClusterNodeRestartsAsItself(t *testing.T) {
	s := Test(t, "--cluster-enabled", "yes")
	before := s.Must("CLUSTER", "NODES").String()
	check(t, s.Restart())
	expectEqual(t, "the node", s.Must("CLUSTER", "NODES").String(), before)
}

// dialServer connects with TLS, unless config is nil.
func dialServer(t *testing.T, s *Server, config *tls.Config) *session {
	t.Helper()
	if config == nil {
		return connect(t, s.Addr())
	}
	socket, err := tls.Dial("tcp", s.Addr(), config)
	check(t, err)
	return newSession(t, socket)
}

func TestTLSInOneOption(t *testing.T) {
	primary := TestWith(t, Options{TLS: true, Args: []string{"--repl-diskless-sync-delay", "0"}})
	anonymous := primary.TLSConfig()
	anonymous.Certificates = nil
	dialServer(t, primary, anonymous).given("SET k v")
	check(t, primary.Restart())
	dialServer(t, primary, anonymous).expect("EXISTS k", ":1")
	expectEqual(t, "the plain port", primary.Must("CONFIG", "GET", "port").Map()["port"], "0")

	dir := t.TempDir()
	replica := TestWith(t, Options{TLS: true, Dir: dir, Args: append(replicaOf(primary), "--tls-auth-clients", "yes")})
	c := dialServer(t, replica, replica.TLSConfig())
	eventually(t, "the key on the replica", func() bool { return c.do("EXISTS k").Int == 1 })
	file, err := os.Stat(filepath.Join(dir, identityFile))
	check(t, err)
	expectEqual(t, "who may read the key", file.Mode().Perm(), 0o600)
	expectEqual(t, "the config without TLS", Test(t).TLSConfig(), nil)
}

// randomReplies returns the replies of commands that choose or order at random.
func randomReplies(t *testing.T, seed uint64) (replies []string) {
	s := TestWith(t, Options{Seed: seed})
	s.Must("FLUSHALL")
	for n := range 600 {
		name := "m" + strconv.Itoa(n)
		s.Must("SET", name, "v")
		s.DB(1).Must("SET", name, "v")
		s.Must("SADD", "s", name)
		s.Must("HSET", "h", name, "v")
		s.Must("ZADD", "z", "1", name)
	}
	for line := range strings.SplitSeq("KEYS *,SCAN 0,RANDOMKEY,SMEMBERS s,SSCAN s 0,SRANDMEMBER s 9,SPOP s 9,SUNION s none,HGETALL h,"+
		"HSCAN h 0,HRANDFIELD h -9,ZSCAN z 0,ZRANDMEMBER z 9,ACL GENPASS,DUMP s", ",") {
		replies = append(replies, line+": "+s.Must(strings.Fields(line)...).String())
	}
	s.Must("DEBUG", "RELOAD")
	replies = append(replies, s.Must("SMEMBERS", "s").String(), s.DB(1).Must("KEYS", "*").String())
	for _, line := range infoLines(s, "all") {
		if strings.HasPrefix(line, "run_id:") || strings.HasPrefix(line, "master_replid:") {
			replies = append(replies, line)
		}
	}
	return replies
}

func TestASeedFixesEveryChoiceAndOrder(t *testing.T) {
	first, again, other := randomReplies(t, 7), randomReplies(t, 7), randomReplies(t, 8)
	unseeded, unseededAgain := randomReplies(t, 0), randomReplies(t, 0)
	for i, reply := range first {
		// One key of 603 may well be drawn twice.
		mustDiffer := !strings.HasPrefix(reply, "RANDOMKEY")
		if reply != again[i] || mustDiffer && (reply == other[i] || unseeded[i] == unseededAgain[i]) {
			t.Errorf("this does not follow from the seed: %.60s", reply)
		}
	}
}

func TestSubscriptionsHaveOneOrder(t *testing.T) {
	s := Test(t)
	c := connect(t, s.Addr())
	names := strings.Fields("* ** *** *a ? a a* a**")
	for _, command := range []string{"SUBSCRIBE ", "PSUBSCRIBE "} {
		for _, name := range slices.Backward(names) {
			c.given(command + name)
		}
	}
	expectEqual(t, "channels", s.Must("PUBSUB", "CHANNELS").String(), fmt.Sprint(names))
	s.Must("PUBLISH", "a", "hello")
	check(t, c.Send("UNSUBSCRIBE"))
	for _, want := range slices.Concat([]string{"a"}, names, names) {
		message, err := c.Receive()
		check(t, err)
		expectEqual(t, message.Items[0].Text, message.Items[1].Text, want)
	}
}
