package refserver

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
)

// typed spells lines as redis-cli would send them.
func typed(t *testing.T, lines ...string) (wire string) {
	for _, line := range lines {
		words, err := resp.Split(line)
		check(t, err)
		wire += string(resp.AppendCommand(nil, words...))
	}
	return wire
}

// beyondUs are writes that the server cannot carry out, whatever the data, by what its message must name.
var beyondUs = map[string]string{
	"BITOP NEWER d a b":      "BITOP NEWER d a b",
	"XADD s NEWER":           "XADD s NEWER 1-1 f v",
	"SET k v IFGT":           "SET k v IFGT old",
	"ZUNIONSTORE d 1 z":      "ZUNIONSTORE d 1 z AGGREGATE MEAN",
	"XGROUP NEWER":           "XGROUP NEWER s g",
	"HNEWER":                 "HNEWER h 99999999999999 FIELDS 1 f",
	"INCR n 5":               "INCR n 5",
	"databases is set to 16": "COPY n m DB 20",
}

// beyondUsWhenRun are those that show only once they have begun to run.
var beyondUsWhenRun = map[string]string{
	"payload version":  `RESTORE k 0 "\x00\x01v\x63\x0012345678"`,
	"SET k v IFGT":     `EVAL "redis.call('SET', 'k', 'v', 'IFGT', 'old')" 0`,
	"NEWER k":          `EVAL "redis.pcall('NEWER', 'k')" 0`,
	"GET k k":          `EVAL "redis.pcall('GET', 'k', 'k')" 0`,
	"INCRBY n one":     "INCRBY n one",
	"NOSCRIPT":         "EVALSHA 0123456789012345678901234567890123456789 0",
	"Engine 'js' not ": `FUNCTION LOAD "#!js name=l\n1"`,
}

// failingOnTheData are what a repaired log or a writable replica can meet. The key sent holds a word.
var failingOnTheData = []string{
	"INCR sent", "INCRBYFLOAT sent 1", "LPUSH sent a", "RENAME missing other", "LSET missing 0 a", "XSETID missing 1-1",
	"RPUSH l a", "LSET l 5 a", "HSET h f word", "HINCRBY h f 1", "SET big 9223372036854775807", "INCR big",
	"XADD s 5-5 f v", "XADD s 1-1 f v", "XSETID s 1-1", "XGROUP CREATE s g 0", "XGROUP CREATE s g 0", "XGROUP CREATE missing g 0",
	"XCLAIM s other c 0 5-5 FORCE JUSTID", "PFADD sent a", "SORT l STORE sorted", "FUNCTION DELETE missing",
	`EVAL "redis.call('SET', 'scripted', 1) error('on purpose')" 0`, `EVAL "redis.call('INCR', 'sent')" 0`,
	`EVAL "return redis.error_reply('on purpose')" 0`,
}

func writeLog(t *testing.T, content string) (dir string) {
	dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "appendonly.aof"), []byte(content), 0o600))
	return dir
}

func TestLoadStopsAtACommandThatItCannotCarryOut(t *testing.T) {
	for _, cases := range []map[string]string{beyondUs, beyondUsWhenRun} {
		for named, line := range cases {
			for _, lines := range [][]string{{"INCR n", line, "INCR n"}, {"MULTI", "INCR n", line, "EXEC"}} {
				content := typed(t, lines...)
				dir := writeLog(t, content)
				s, err := Start(Options{Dir: dir, Args: []string{"--appendonly", "yes"}})
				if err == nil {
					s.Kill()
					t.Fatalf("%q loads", lines)
				}
				expectError(t, err, named)
				if files, _ := filepath.Glob(filepath.Join(dir, "*.*")); len(files) != 1 || string(readFile(t, files[0])) != content {
					t.Errorf("%q leaves %q", lines, files)
				}
			}
		}
	}
}

func TestReplicaStopsBeforeACommandThatItCannotCarryOut(t *testing.T) {
	applied := typed(t, "INCR n")
	for named, line := range beyondUs {
		t.Run(named, func(t *testing.T) {
			t.Parallel()
			a, _, c := followActor(t)
			a.accept("PSYNC ? -1").write(fullResync(t, 0) + applied + typed(t, line, "INCR n"))
			resume := fmt.Sprint("PSYNC ", streamID, " ", 101+len(applied))
			a.accept(resume).write("+CONTINUE\r\n" + typed(t, "MULTI", "INCR n", line, "INCR n", "EXEC"))
			a.accept(resume)
			c.expect("GET n", "$1\r\n1")
			if !a.log.has(named) {
				t.Errorf("the log does not name %s", line)
			}
		})
	}
}

func TestReplicaThatStopsWithinATransactionNeverRepeatsIt(t *testing.T) {
	for named, line := range beyondUsWhenRun {
		t.Run(named, func(t *testing.T) {
			t.Parallel()
			a, _, c := followActor(t)
			a.accept("PSYNC ? -1").write(fullResync(t, 0) + typed(t, "MULTI", "INCR n", line, "INCR n", "EXEC"))
			a.accept("PSYNC ? -1")
			c.expect("GET n", "$1\r\n1")
			if !a.log.has(named) {
				t.Errorf("the log does not name %s", line)
			}
		})
	}
}

func TestReplayGoesOnAfterErrorsThatTheDataCauses(t *testing.T) {
	failing := typed(t, failingOnTheData...)
	stream := failing + typed(t, "MULTI") + failing + typed(t, "EXEC", "SET after 1")
	_, loaded := startIn(t, writeLog(t, typed(t, "SET sent word")+stream), "--appendonly", "yes")
	loaded.expect("EXISTS scripted after", ":2")

	a, _, replica := followActor(t)
	a.accept("PSYNC ? -1").write(fullResync(t, 0) + stream)
	replica.awaitInfo("master_repl_offset", fmt.Sprint(100+len(stream)))
	replica.expect("EXISTS scripted after", ":2")
}

func TestALogIsNotBoundByTheLimitsOfClients(t *testing.T) {
	dir := writeLog(t, typed(t, "SETRANGE long 2000000 x", `EVAL "redis.call('SET', 'scripted', 1)" 0`))
	_, c := startIn(t, dir, "--appendonly", "yes", "--proto-max-bulk-len", "1mb", "--min-replicas-to-write", "1")
	c.expect("EXISTS long scripted", ":2")
}
