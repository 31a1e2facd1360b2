package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
)

// Times in Unix milliseconds, long past and far ahead.
const (
	pastMillis   = "1000000000000"
	futureMillis = "4102444800000"
)

// aofText spells commands as a log has them. PAST and FUTURE stand for times.
func aofText(t *testing.T, lines ...string) string {
	t.Helper()
	var log []byte
	for _, line := range lines {
		words, err := resp.Split(strings.NewReplacer("PAST", pastMillis, "FUTURE", futureMillis).Replace(line))
		if err != nil {
			t.Fatal(err)
		}
		log = resp.AppendCommand(log, words...)
	}
	return string(log)
}

func rdbText(t *testing.T, entries ...rdb.Entry) string {
	t.Helper()
	var file bytes.Buffer
	out := rdb.NewEncoder(&file, rdb.EncoderOptions{})
	for _, entry := range entries {
		if err := out.Key(entry); err != nil {
			t.Fatal(err)
		}
	}
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func textEntry(db int, key, value string) rdb.Entry {
	return rdb.Entry{DB: db, Key: []byte(key), Value: rdb.String(value)}
}

func exported(t *testing.T, path, format string) string {
	t.Helper()
	got := respgauge(t, "export", path, "--to", format)
	if got.status != 0 {
		t.Fatalf("export of %s: %+v", path, got)
	}
	return got.stdout
}

// importer is a connection to the server that an export is piped into.
type importer struct {
	*resp.Conn
	t *testing.T
}

func dialImporter(t *testing.T, addr string) importer {
	t.Helper()
	conn, err := resp.Dial(addr, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return importer{conn, t}
}

func (i importer) must(words ...string) resp.Value {
	i.t.Helper()
	reply, err := i.Must(words...)
	if err != nil {
		i.t.Fatalf("%q: %v", words, err)
	}
	return reply
}

// pipe does what redis-cli --pipe does, and returns the error replies.
func (i importer) pipe(commands string) (refusals []string) {
	i.t.Helper()
	const end = "end of the pipe"
	go func() { _, _ = i.Write(resp.AppendCommand([]byte(commands), "ECHO", end)) }() // A failure shows in the replies.
	for {
		reply, err := i.Receive()
		switch {
		case err != nil:
			i.t.Fatal(err)
		case reply.IsError():
			refusals = append(refusals, reply.Text)
		case reply.Text == end:
			return refusals
		}
	}
}

// strings describes each key of the first databases as "db key=value", with its expiry if it has one.
func (i importer) strings(databases int) (keys []string) {
	for db := range databases {
		i.must("SELECT", fmt.Sprint(db))
		for _, key := range i.must("KEYS", "*").Texts() {
			text := fmt.Sprintf("%d %s=%s", db, key, i.must("GET", key).Text)
			if i.must("PTTL", key).Int >= 0 {
				text += " expires"
			}
			keys = append(keys, text)
		}
	}
	slices.Sort(keys)
	return keys
}

func TestAnImportGivesTheFinalStateAndLeavesOtherKeysAlone(t *testing.T) {
	base := rdbText(t, textEntry(0, "a", "1"), textEntry(0, "b", "2"), textEntry(1, "c", "3"))
	gone := textEntry(0, "own", "old")
	gone.ExpireAt, gone.HasExpiry = 1, true
	for name, c := range map[string]struct {
		base      string
		log, want []string
	}{
		"an expiry that was extended": {"", []string{"SET k v PXAT PAST", "PEXPIREAT k FUTURE"}, []string{"0 k=v expires"}},
		"an expiry that was removed":  {"", []string{"SET k v", "PEXPIREAT k PAST", "PERSIST k"}, []string{"0 k=v"}},
		"a relative expiry":           {"", []string{"SETEX k 1000 v", "SET l v", "PEXPIREAT l PAST", "EXPIRE l 1000"}, []string{"0 k=v expires", "0 l=v expires"}},
		"an expired counter":          {"", []string{"SET n 1 PXAT PAST", "INCR n"}, nil},
		"an expired key in an AOF":    {"", []string{"SET own old PXAT PAST"}, nil},
		"an expired key in an RDB":    {rdbText(t, gone), nil, nil},
		"an expired key of the base":  {rdbText(t, gone), []string{"RENAME own k", "PERSIST k"}, []string{"0 k=old"}},
		"a hash of expired fields":    {"", []string{"HSET own f 1", "HPEXPIREAT own PAST FIELDS 1 f", "HINCRBY own f 1"}, nil},
		"a key that was deleted":      {"", []string{"SET own old", "DEL own"}, nil},
		"FLUSHALL":                    {base, []string{"SET k v", "FLUSHALL", "SET l v"}, []string{"0 l=v"}},
		"FLUSHDB":                     {base, []string{"FLUSHDB"}, []string{"1 c=3"}},
		"SWAPDB":                      {base, []string{"INCR a", "SWAPDB 0 1", "SWAPDB 1 2", "FLUSHDB"}, []string{"2 a=2", "2 b=2"}},
		"MOVE, RENAME and COPY":       {base, []string{"MOVE a 2", "RENAME b own", "RENAME own d", "COPY d e DB 1"}, []string{"0 d=2", "1 c=3", "1 e=2", "2 a=1"}},
		"a discarded transaction":     {"", []string{"MULTI", "SELECT 1", "SET k v", "DISCARD", "MULTI", "SET l v", "EXEC"}, []string{"0 l=v"}},
		"a command that fails":        {"", []string{"SET k v", "LPUSH k x", "RENAME own l"}, []string{"0 k=v"}},
		"a script": {
			base, []string{`EVAL "redis.call('INCRBY', 'a', redis.call('GET', 'b')) redis.call('SELECT', 1) redis.call('FLUSHDB')" 0`},
			[]string{"0 a=3", "0 b=2"},
		},
		"a pattern of SORT": {
			base, []string{"RPUSH l a", "SORT l ALPHA GET * STORE l", "RPOPLPUSH l m", `EVAL "redis.call('SET', 'm', redis.call('LPOP', 'm'))" 0`},
			[]string{"0 a=1", "0 b=2", "0 m=1", "1 c=3"},
		},
		"DELEX":     {base, []string{"HSET h f 1", "DELEX h", "DELEX a"}, []string{"0 b=2", "1 c=3"}},
		"TRIMSLOTS": {base, []string{"SET {b}1 v", "TRIMSLOTS RANGES 2 0 5 3000 3300"}, []string{"0 a=1", "1 c=3"}},
		"FLUSHSLOT": {base, []string{"SET {c}1 v", "CLUSTER FLUSHSLOT 7365 ASYNC"}, []string{"0 a=1", "0 b=2"}},
		"BYPOLYGON": {
			"", []string{
				"GEOADD g 1 1 far 2 2 near 4 5 out", "GEOSEARCHSTORE g g BYPOLYGON 3 0 0 5 0 2 6 DESC COUNT 1",
				`EVAL "redis.call('SET', 'g', table.concat(redis.call('ZRANGE', 'g', 0, -1)))" 0`,
			},
			[]string{"0 g=far"},
		},
		"options of Redis 8": {
			"", []string{"MSETEX 2 k c l a NX PXAT FUTURE", "SET k g IFEQ c", "SET k x IFEQ c", "BITOP DIFF m k l"},
			[]string{"0 k=g", "0 l=a expires", "0 m=\x06"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			target := dialImporter(t, refserver.Test(t).Addr())
			refusals := target.pipe(aofText(t, "SELECT 1", "SET own mine", "SELECT 0", "SET own mine"))
			refusals = append(refusals, target.pipe(exported(t, dataFile(t, "data", c.base+aofText(t, c.log...)), "resp"))...)
			want := slices.Sorted(slices.Values(append(c.want, "0 own=mine", "1 own=mine")))
			if got := target.strings(3); refusals != nil || !slices.Equal(got, want) {
				t.Errorf("got %q, want %q; refusals: %q", got, want, refusals)
			}
		})
	}
}

func TestAnImportReplacesKeysOfTheSameNameAndKeepsOtherLibraries(t *testing.T) {
	library := func(name string) string {
		return fmt.Sprintf(`FUNCTION LOAD "#!lua name=%s\nredis.register_function('%[1]s', function() return 1 end)"`, name)
	}
	target := dialImporter(t, refserver.Test(t).Addr())
	target.pipe(aofText(t, library("own"), "SELECT 1", "RPUSH l mine", "SET n 5 PXAT FUTURE", "SADD s mine"))
	log := aofText(t, library("old"), "FUNCTION FLUSH", library("new"), "SELECT 1", "RPUSH l a", "INCR n", "APPEND s x")
	refusals := target.pipe(exported(t, dataFile(t, "appendonly.aof", log), "resp"))
	list := target.must("LPOP", "l", "9").Texts()
	libraries := target.must("FUNCTION", "LIST").String()
	if got := target.strings(2); refusals != nil || !slices.Equal(got, []string{"1 n=1", "1 s=x"}) || !slices.Equal(list, []string{"a"}) {
		t.Errorf("got %q and the list %q; refusals: %q", got, list, refusals)
	}
	if !strings.Contains(libraries, "own") || !strings.Contains(libraries, "new") || strings.Contains(libraries, "old") {
		t.Errorf("the libraries are %s", libraries)
	}
}

// filesWithDatabase20 returns an AOF and an RDB in which a key of database 20 is named "own".
func filesWithDatabase20(t *testing.T) []string {
	return []string{
		dataFile(t, "appendonly.aof", aofText(t, "SELECT 20", "SET own far", "SET {}x far PXAT FUTURE", "SELECT 0", "SET k near")),
		dataFile(t, "dump.rdb", rdbText(t, textEntry(0, "k", "near"), textEntry(20, "own", "far"),
			rdb.Entry{DB: 20, Key: []byte("{}x"), Value: rdb.String("far"), ExpireAt: 4102444800000, HasExpiry: true})),
	}
}

func TestKeysOfADatabaseThatTheTargetLacksLandNowhere(t *testing.T) {
	for _, path := range filesWithDatabase20(t) {
		for databases, want := range map[int][]string{
			1:  {"0 k=near", "0 own=mine"},
			16: {"0 k=near", "0 own=mine"},
			21: {"0 k=near", "0 own=mine", "20 own=far", "20 {}x=far expires"},
		} {
			target := dialImporter(t, refserver.Test(t, "--databases", fmt.Sprint(databases)).Addr())
			target.must("SET", "own", "mine")
			refusals := target.pipe(exported(t, path, "resp"))
			if got := target.strings(databases); !slices.Equal(got, want) || (refusals == nil) != (databases > 20) {
				t.Errorf("%s into %d databases: got %q; refusals: %q", filepath.Base(path), databases, got, refusals)
			}
		}
	}
}

func TestTheKeysOfAnAOFAreItsFinalState(t *testing.T) {
	log := aofText(t, "SET gone 1", "DEL gone", "ARRING a 2 x y z", "SET expired 1 PXAT PAST", "INCR expired",
		"HSETEX h PXAT PAST FIELDS 3 e 0 f 1 g 2", "HPERSIST h FIELDS 1 e", "HPEXPIREAT h FUTURE FIELDS 1 f", "HSET h g 3",
		"VADD v VALUES 1 1 e", "RENAME v w")
	const want = `{"db":0,"key":"a","type":"array","value":{"elements":[{"index":0,"value":"z"},{"index":1,"value":"y"}],"last_insert":0}}
{"db":0,"key":"expired","type":"string","expire_at":1000000000000,"value":"2"}
{"db":0,"key":"h","type":"hash","value":[{"field":"e","value":"0"},{"field":"f","value":"1","expire_at":4102444800000},{"field":"g","value":"3"}]}
{"db":0,"key":"w","type":"vectorset","value":null,"commands":[["VADD","w","VALUES","1","1","e"]]}
`
	if got := exported(t, dataFile(t, "appendonly.aof", log), "keys"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestARepeatedIdempotentSendAddsNoEntry(t *testing.T) {
	log := aofText(t, "XADD s IDMPAUTO p 1-0 f v", "XADD s IDMPAUTO p * f v", "XADD s IDMP p i 2-0 f w", "XADD s IDMP p i * f w")
	const want = `"entries":[{"id":"1-0","fields":["f","v"]},{"id":"2-0","fields":["f","w"]}]`
	if got := exported(t, dataFile(t, "appendonly.aof", log), "keys"); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestExportOfAnIncrementIsThatOfItsWholeAOF(t *testing.T) {
	increment := dataFile(t, "a.aof.1.incr.aof", aofText(t, "INCR n"))
	for name, content := range map[string]string{
		"a.aof.1.base.rdb": rdbText(t, textEntry(0, "n", "41")),
		"a.aof.manifest":   "file a.aof.1.base.rdb seq 1 type b\nfile a.aof.1.incr.aof seq 1 type i\n",
	} {
		if err := os.WriteFile(filepath.Join(filepath.Dir(increment), name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := exported(t, increment, "keys"); !strings.Contains(got, `"value":"42"`) {
		t.Errorf("got %s", got)
	}
}

func TestExportWritesNothingOfALogThatItCannotReplay(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	migrate := fmt.Sprintf(`EVAL "redis.call('MIGRATE', '127.0.0.1', %d, 'k', 0, 10)" 0`, listener.Addr().(*net.TCPAddr).Port)
	start := aofText(t, "SET k "+strings.Repeat("v", 10_000))
	for cause, log := range map[string]string{
		"only valid files":                     "*3\r\n$3\r\nSET",
		`JSON\.SET.* start the server that`:    aofText(t, "JSON.SET doc $ 1"),
		`SET k v SOMEDAY.* start the server`:   aofText(t, "SET k v SOMEDAY"),
		`HSETEX.* not understood`:              aofText(t, "HSETEX h FIELDS 9 f v"),
		`SORT.* newer than`:                    aofText(t, "HSETEX h PXAT FUTURE FIELDS 1 f 1", "RPUSH l h", "SORT l BY *->f STORE m"),
		"beyond the limit":                     aofText(t, "SELECT 2000000000", "SET k v"),
		"SAVE: it acts on a server":            aofText(t, "SAVE"),
		"cannot MIGRATE .*: ERR unknown comma": aofText(t, migrate),
	} {
		for _, format := range []string{"resp", "keys"} {
			got := respgauge(t, "export", dataFile(t, "appendonly.aof", start+log), "--to", format)
			if got.status != 2 || got.stdout != "" || !regexp.MustCompile(cause).MatchString(got.stderr) {
				t.Errorf("%s: want %s, got status %d after %d bytes: %s", format, cause, got.status, len(got.stdout), got.stderr)
			}
		}
	}
}

func TestExportOfAnEndlessScriptCanBeInterrupted(t *testing.T) {
	path := dataFile(t, "appendonly.aof", aofText(t, `EVAL "while true do end" 0`))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	var out strings.Builder
	if status := execute(ctx, []string{"export", path, "--to", "keys"}, strings.NewReader(""), &out, io.Discard); status == 0 || out.Len() > 0 {
		t.Errorf("status %d, after %q", status, &out)
	}
}
