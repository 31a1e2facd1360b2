package suites_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/respgauge/respgauge/internal/brokenserver"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

const exampleCases = "../docs/examples/cases.txt"

// unpromised has what a recording must leave open, and what it must keep exact.
const unpromised = `# Chance and clocks
SET k "a\x00\r\n" PX 100000
-> OK
GET k
-> "a\x00\r\n"
PTTL k
-> 80000..100000
SADD s a b c
-> 3
SPOP s
-> any bulk
SISMEMBER s a
-> any integer
SCARD s
-> 2
XADD x * f v
-> /^\d+-\d+$/
EVAL "return redis.call('TIME')[1]" 0
-> /^\d+$/
KEYS *
-> unordered ["k", "s", "x"]
MULTI
-> OK
HSET h f v
-> QUEUED
TTL k
-> QUEUED
EXEC
-> [1, 80..100]
HGETALL h
-> {"f": "v"}
BLPOP none 0.01
-> nil-array

# Messages
@sub SUBSCRIBE a b
-> push ["subscribe", "a", 1]
@sub -> push ["subscribe", "b", 2]
@cache CLIENT TRACKING on
-> OK
@cache GET k
-> nil
SET k v
-> OK
@cache -> resp3: push ["invalidate", ["k"]]
PUBLISH b hi
-> 1
@sub -> push ["message", "b", "hi"]
@cache -> nothing
@sub -> nothing

# A setting is put back
CONFIG GET maxmemory-samples
-> {"maxmemory-samples": "5"}
CONFIG SET maxmemory-samples 7
-> OK
`

var replyLine = regexp.MustCompile(`(?m)^(@\w+ )?->.*\n`)

func writeCases(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readCases(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func ownSpecs(path string) suites.Options {
	return suites.Options{Select: suites.Selection{Specs: path}}
}

func TestRecordingFillsInWhatHoldsAndKeepsTheRest(t *testing.T) {
	expectRecording(t, refserver.Test(t).Addr())
}

func expectRecording(t *testing.T, server string) {
	t.Helper()
	t.Parallel()
	windows := func(text string) string {
		return "\ufeff" + strings.TrimSuffix(strings.ReplaceAll(text, "\n", "\r\n"), "\r\n")
	}
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(windows(text))
		return encoded
	}
	example := readCases(t, exampleCases)
	bare := replyLine.ReplaceAllString(example, "")
	files := map[string][2]string{
		"example.txt":   {bare, example},
		"notepad.redis": {windows(bare), windows(example)},
		"powershell":    {utf16(bare), utf16(example)},
		"unpromised":    {replyLine.ReplaceAllString(unpromised, ""), unpromised},
		"edited": {
			"  INCR n -> 0..5\n  # why\n  INCR n  ->  7  # mine\n  -> redis-6.2: 9\n  GET n ->\n  GET n\n",
			"  INCR n -> 0..5\n  # why\n  INCR n  ->  2  # mine\n  -> redis-6.2: 9\n  GET n -> \"2\"\n  GET n\n  -> \"2\"\n",
		},
		"README.md": {"No cases here.", "No cases here."},
	}
	dir := t.TempDir()
	for name, texts := range files {
		writeCases(t, filepath.Join(dir, name), texts[0])
	}
	for _, replaced := range []int{1, 0} {
		recording, err := suites.Record(t.Context(), server, suites.Access{Disposable: true}, ownSpecs(dir))
		if err != nil || len(recording.LeftOut) > 0 || recording.Replaced != replaced {
			t.Fatalf("got %+v, %v", recording, err)
		}
		for name, texts := range files {
			if got := readCases(t, filepath.Join(dir, name)); got != texts[1] {
				t.Errorf("%s is now:\n%s", name, got)
			}
		}
	}
	result := mustRun(t, suites.Config{Target: server, Disposable: true, Options: ownSpecs(dir)})
	if result.Failed() || result.Counts()[reports.Pass] != 26 {
		t.Errorf("got %+v", result.Specs)
	}
}

func TestOwnCasesAreJudgedAndGuarded(t *testing.T) {
	server := refserver.Test(t).Addr()
	owner, err := resp.Dial(server, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer owner.Close()
	if _, err := owner.Must("SET", "k", "mine"); err != nil {
		t.Fatal(err)
	}
	path := writeCases(t, filepath.Join(t.TempDir(), "my cases"), `# GET: sees its own key
GET k -> "x"
-> redis-8.8: nil

# wrong
SET k v
GET k -> "w"

# bare
DEL k

# flush
FLUSHALL -> OK

# setting
CONFIG SET maxmemory 1 -> OK

# too many
@sub SUBSCRIBE c
PUBLISH c hi
@sub -> nothing

# wrong
@w BLPOP q 0
RPUSH q x
@w -> ["q", "x"]
`)
	config := suites.Config{Target: server, Options: ownSpecs(path)}
	config.Select.Skip = []string{"resp3"}
	result := mustRun(t, config)
	var got []string
	for _, spec := range result.Specs {
		line, _, _ := strings.Cut(strings.TrimPrefix(spec.Reason, path), " ")
		got = append(got, spec.ID+" "+string(spec.Verdict)+line)
	}
	want := []string{
		"my-cases/get/sees-its-own-key pass", "my-cases/wrong fail:7:", "my-cases/bare skipped:10:", "my-cases/flush skipped:13:",
		"my-cases/setting skipped:16:", "my-cases/too-many fail:21:", "my-cases/wrong-2 pass",
	}
	if !slices.Equal(got, want) || len(result.Unexamined) != 3 {
		t.Errorf("got %q, and unexamined %q", got, result.Unexamined)
	}
	if kept, err := owner.Do("KEYS", "*"); err != nil || !slices.Equal(kept.Texts(), []string{"k"}) {
		t.Errorf("the server has %s, %v", kept, err)
	}

	config.Select.IDs, config.KnownFailures = []string{"my-cases/wrong*"}, filepath.Join(t.TempDir(), "known.txt")
	for _, config.Update = range []bool{true, false} {
		if result := mustRun(t, config); result.Failed() || !result.Specs[0].Known {
			t.Errorf("with known failures: %+v", result)
		}
	}
}

func TestACaseLeavesNoKeyInAnotherDatabase(t *testing.T) {
	path := writeCases(t, filepath.Join(t.TempDir(), "cases"), `# elsewhere
MSET a 1 b 2
MOVE a 2 -> 1
COPY b c DB 3 -> 1
SELECT 1
SET k v

# after that
INFO keyspace -> verbatim /^# Keyspace\s*$/
`)
	config := suites.Config{Target: refserver.Test(t).Addr(), Options: ownSpecs(path)}
	config.Disposable = true
	if result := mustRun(t, config); result.Failed() {
		t.Errorf("got %+v", result.Specs)
	}
}

func TestAnUnknownCommandInAScriptIsNoLackOfEVAL(t *testing.T) {
	path := writeCases(t, filepath.Join(t.TempDir(), "cases"), "# EVAL: calls\nEVAL \"return redis.call('nosuch')\" 0 -> error ERR\n")
	for text, want := range map[string]reports.Verdict{
		"ERR Unknown Redis command called from script":                     reports.Pass,
		"ERR unknown command `nosuch`, with args beginning with: ":         reports.Pass,
		"ERR unknown command 'eval', with args beginning with: 'return r'": reports.Unsupported,
		"ERR unknown command": reports.Unsupported,
	} {
		launcher := &proxy.Launcher{Server: inProcess{}}
		launcher.Meddle(func() proxy.Meddler { return onRequest("EVAL", refusal(text)) })
		if got := mustRun(t, suites.Config{Launcher: launcher, Options: ownSpecs(path)}).Specs[0]; got.Verdict != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestASavedFailureFailsOnlyOnItsServer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer brokenserver.Serve(listener).Kill()
	config := suites.SaveConfig{Path: filepath.Join(t.TempDir(), "saved"), Oracle: refserver.Test(t).Addr(), Faulty: listener.Addr().String()}
	faults := suites.Failures(mustRun(t, suites.Config{Target: config.Faulty, Options: only(passing, failing)}))
	faults = append(faults, suites.Fault{Title: "no fault", Repro: []string{"GET respgauge:key"}})
	if saved, err := suites.SaveSpecs(t.Context(), config, faults); err != nil || saved != 1 {
		t.Fatalf("saved %d, %v", saved, err)
	}
	if got, want := readCases(t, config.Path), "# STRLEN: takes its name in lower case\nSET key 10\n-> OK\nstrlen key\n-> 2\n"; got != want {
		t.Errorf("saved:\n%s", got)
	}
	for server, want := range map[string]reports.Verdict{config.Oracle: reports.Pass, config.Faulty: reports.Fail} {
		if got := mustRun(t, suites.Config{Target: server, Options: ownSpecs(config.Path)}).Specs[0]; got.Verdict != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
