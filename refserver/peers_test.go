//go:build peers

package refserver

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

var allowDebug = []string{"--enable-debug-command", "yes"}

// runTool runs one of a peer's programs, and returns all that it printed.
func runTool(t *testing.T, peer, program, stdin string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
	defer cancel()
	tool := exec.CommandContext(ctx, realservers.Bin(t, peer, program), args...)
	tool.Stdin = strings.NewReader(stdin)
	output, err := tool.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func against(s *Server, args ...string) []string {
	host, port, _ := net.SplitHostPort(s.Addr())
	return append([]string{"-h", host, "-p", port}, args...)
}

func expectText(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}

func TestRedisCLI(t *testing.T) {
	for _, peer := range []string{"redis-6.2", "redis-7.2", "redis-8.8"} {
		t.Run(peer, func(t *testing.T) {
			s := Test(t)
			var load []byte
			for n := range 5000 {
				load = resp.AppendCommand(load, "SET", fmt.Sprint("key:", n), "v")
				load = resp.AppendCommand(load, "RPUSH", "queue", "v")
			}
			cli := func(stdin string, args ...string) string {
				return runTool(t, peer, "redis-cli", stdin, against(s, args...)...)
			}
			expectText(t, cli(string(load), "--pipe"), "errors: 0, replies: 10000")
			expectText(t, cli("", "-3", "--no-raw", "LLEN", "queue"), "(integer) 5000")
			expectText(t, cli("", "--bigkeys"), "Sampled 5001 keys", "queue", "has 5000 items")
			expectText(t, cli("", "--memkeys"), "Sampled 5001 keys")
			if keys := strings.Fields(cli("", "--scan", "--pattern", "key:*")); len(keys) != 5000 {
				t.Errorf("--scan gave %d keys", len(keys))
			}
			path := filepath.Join(t.TempDir(), "dump.rdb")
			cli("", "--rdb", path)
			expectText(t, runTool(t, "redis-7.2", "redis-check-rdb", "", path), "RDB looks OK", "5001 keys read")
		})
	}
}

func TestRedisBenchmarkDefaultRun(t *testing.T) {
	for _, peer := range []string{"redis-7.2", "redis-8.8"} {
		s := Test(t)
		output := runTool(t, peer, "redis-benchmark", "", against(s, "-n", "1000", "--csv")...)
		expectText(t, output, `"PING_INLINE"`, `"ZPOPMIN"`, `"LRANGE_600`, `"MSET`, `"XADD"`)
		c := connect(t, s.Addr())
		c.expect("GET counter:__rand_int__", "$4\r\n1000")
		if errors := c.info("total_error_replies"); errors != "0" || strings.Contains(output, "WARNING") {
			t.Errorf("%s: %s errors in:\n%s", peer, errors, output)
		}
	}
}

func TestStockConfigurationGivesRedissValues(t *testing.T) {
	program := realservers.Bin(t, "redis-8.8", "redis-server")
	text, err := os.ReadFile(filepath.Join(filepath.Dir(program), "..", "etc", "redis.conf"))
	check(t, err)
	// The packaged file has two paths that lead out of the test's directory.
	const pidfile = "redis.pid"
	stock := filepath.Join(t.TempDir(), "redis.conf")
	check(t, os.WriteFile(stock, regexp.MustCompile(`(?m)^dir .*`).ReplaceAll(text, []byte("dir ./")), 0o600))
	_, c := startIn(t, t.TempDir(), stock, "--port", freePort(t), "--pidfile", pidfile)
	ours := c.do("CONFIG GET *")
	redis, err := launch.Start(t.Context(),
		launch.Command{program, stock, "--pidfile", pidfile, "--port", "{port}", "--dir", "{dir}"})
	check(t, err)
	defer redis.Close()
	theirs := connect(t, redis.Addr()).do("CONFIG GET *").Texts()
	if len(theirs) != len(ours.Items) {
		t.Errorf("Redis lists %d directives, and we list %d", len(theirs)/2, len(ours.Items)/2)
	}
	for pair := range slices.Chunk(theirs, 2) {
		got := ours.Field(pair[0])
		if got.Kind != resp.Bulk || got.Text != pair[1] && !slices.Contains([]string{"port", "dir"}, pair[0]) {
			t.Errorf("%s is %v, and in Redis %q", pair[0], got, pair[1])
		}
	}
}

// unseenByDigest describes what DEBUG DIGEST leaves out: exact deadlines of keys and
// fields, the cursors of arrays, consumer groups and functions.
func unseenByDigest(c *session) (facts []string) {
	for db := range 16 {
		c.given(fmt.Sprint("SELECT ", db))
		for _, key := range c.do("KEYS *").Texts() {
			key = resp.Quote(key)
			facts = append(facts, fmt.Sprint(db, key, c.do("PEXPIRETIME "+key).Int))
			switch c.do("TYPE " + key).Text {
			case "hash":
				for _, field := range c.do("HKEYS " + key).Texts() {
					if reply := c.do("HPEXPIRETIME " + key + " FIELDS 1 " + resp.Quote(field)); !reply.IsError() && reply.Items[0].Int > 0 {
						facts = append(facts, fmt.Sprint(db, key, field, reply.Items[0].Int))
					}
				}
				continue
			case "array":
				facts = append(facts, fmt.Sprint(db, key, c.do("ARNEXT "+key)))
				continue
			case "stream":
			default:
				continue
			}
			for _, group := range c.do("XINFO STREAM " + key + " FULL COUNT 0").Field("groups").Items {
				for _, field := range []string{"last-delivered-id", "entries-read", "pending", "consumers"} {
					facts = append(facts, fmt.Sprintf("%d %s %v %s %q", db, key, group.Field("name"), field,
						resp.AppendValue(nil, group.Field(field))))
				}
			}
		}
	}
	c.given("SELECT 0")
	for _, library := range c.do("FUNCTION LIST WITHCODE").Items {
		facts = append(facts, library.Field("library_code").Text)
	}
	slices.Sort(facts)
	return facts
}

func expectSameData(t *testing.T, got, want *session) {
	t.Helper()
	if a, b := got.do("DEBUG DIGEST"), want.do("DEBUG DIGEST"); a.Text != b.Text || a.IsError() {
		t.Errorf("the digest is %v, want %v", a, b)
	}
	expectSameFacts(t, unseenByDigest(got), unseenByDigest(want))
}

func expectSameFacts(t *testing.T, got, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d facts, want %d", len(got), len(want))
	}
	for i, fact := range got {
		if fact != want[i] {
			t.Fatalf("got  %.400s\nwant %.400s", fact, want[i])
		}
	}
}

func withCopyOf(t *testing.T, path string) (dir string) {
	dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), readFile(t, path), 0o600))
	return dir
}

func startPeerOn(t *testing.T, peer, path string) *session {
	return connect(t, realservers.Start(t, peer, append(allowDebug, "--dir", withCopyOf(t, path))...).Addr())
}

// expectRoundTrip loads a file that a real server wrote, and compares us with the first reader on it.
// It then saves, and compares each reader on our file with the same server on the original.
func expectRoundTrip(t *testing.T, path string, readers ...string) {
	dir := withCopyOf(t, path)
	_, ours := startIn(t, dir, allowDebug...)
	expectSameData(t, ours, startPeerOn(t, readers[0], path))
	ours.given("SAVE")
	saved := filepath.Join(dir, "dump.rdb")
	expectText(t, runTool(t, readers[0], "redis-check-rdb", "", saved), "RDB looks OK")
	for _, peer := range readers {
		expectSameData(t, startPeerOn(t, peer, saved), startPeerOn(t, peer, path))
	}
}

func TestSnapshotsPassBothWays(t *testing.T) {
	redis := realservers.Start(t, "redis-7.2")
	c := connect(t, redis.Addr())
	c.given(`FUNCTION LOAD "#!lua name=lib\nredis.register_function('one', function() return 1 end)"`,
		"SET timed -12 PXAT 9000000000123", `SET "\x00\xff" ""`, "SETBIT bits 99999 1", "SELECT 15")
	fillWithEveryType(c)
	c.given("XGROUP CREATECONSUMER stream700 g idle", "XGROUP CREATE empty g $ MKSTREAM", "EXPIREAT hash3 9000000000", "SAVE")
	expectRoundTrip(t, filepath.Join(redis.Dir, "dump.rdb"), "redis-7.2", "redis-8.8", "valkey-9.1")
}

// corpusReaders has, for each set of the corpus, the oldest Redis that must load it as we save it.
var corpusReaders = map[string]string{"redis-6.2": "redis-7.2", "redis-7.2": "redis-7.2", "redis-7.4": "redis-7.4", "redis-8.8": "redis-8.8"}

func TestCorpusSnapshots(t *testing.T) {
	corpus := realservers.Shared(t, "corpus")
	for _, pattern := range []string{"*/dump.rdb", "*/*/dump.rdb"} {
		paths, _ := filepath.Glob(filepath.Join(corpus, pattern))
		if len(paths) == 0 {
			t.Error("no file matches", pattern)
		}
		for _, path := range paths {
			name := strings.TrimPrefix(path, corpus+"/")
			t.Run(name, func(t *testing.T) {
				writer, _, _ := strings.Cut(name, "/")
				if reader, isRedis := corpusReaders[writer]; isRedis {
					expectRoundTrip(t, path, reader)
					return
				}
				_, ours := startIn(t, withCopyOf(t, path), allowDebug...)
				expectSameAsValkey(t, ours, startPeerOn(t, writer, path))
			})
		}
	}
}

// expectSameAsValkey takes the deadlines of fields away once it has compared them, since Valkey's digest treats those otherwise.
func expectSameAsValkey(t *testing.T, ours, valkey *session) {
	t.Helper()
	expectSameFacts(t, withoutConsumerTimes(unseenByDigest(ours)), withoutConsumerTimes(unseenByDigest(valkey)))
	for _, c := range []*session{ours, valkey} {
		c.call("EVAL", `for db = 0, 15 do
			redis.call('SELECT', db)
			for _, key in ipairs(redis.call('KEYS', '*')) do
				if redis.call('TYPE', key).ok == 'hash' then
					for _, field in ipairs(redis.call('HKEYS', key)) do redis.call('HPERSIST', key, 'FIELDS', 1, field) end
				end
			end
		end`, "0")
	}
	expectEqual(t, "the digest", ours.must("DEBUG DIGEST").Text, valkey.must("DEBUG DIGEST").Text)
}

func TestDebugProtocolMatchesRedis(t *testing.T) {
	script := ""
	for _, protocol := range []string{"2", "3"} {
		script += "CLIENT REPLY SKIP\r\nHELLO " + protocol + "\r\n"
		for name := range strings.FieldsSeq("string integer double bignum null array set map attrib push verbatim true false x") {
			script += "DEBUG PROTOCOL " + name + "\r\n"
		}
	}
	ours, theirs := connect(t, Test(t, allowDebug...).Addr()), connect(t, realservers.Start(t, "redis-8.8", allowDebug...).Addr())
	ours.write(script + "QUIT\r\n")
	theirs.write(script + "QUIT\r\n")
	if got, want := ours.rest(), theirs.rest(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRealServersCountUsesAsExpected(t *testing.T) {
	for _, peer := range currentOracles {
		t.Run(peer, func(t *testing.T) { expectUses(t, realservers.Start(t, peer, countsEveryUse...).Addr()) })
	}
}
