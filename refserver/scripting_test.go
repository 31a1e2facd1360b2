package refserver

import (
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func TestMalformedResultsAreErrors(t *testing.T) {
	_, c := startIn(t, t.TempDir())
	c.expect(`EVAL "error({})" 0`, "-ERR unknown error")
	c.expect(`EVAL "error({err = 1})" 0`, "-1 script: ")
	c.expect(`EVAL "redis.acl_check_cmd('SET')" 0`, "-ERR Wrong number of args")
	reply := c.do(`EVAL "local t = {} t[1] = t return t" 0`)
	for len(reply.Items) == 1 {
		reply = reply.Items[0]
	}
	expectError(t, reply.Err(), "reached lua stack limit")
	c.expect("PING", "+PONG")
}

func TestALibraryThatNeverLoadsTimesOut(t *testing.T) {
	t.Parallel()
	_, c := startIn(t, t.TempDir())
	c.expect(`FUNCTION LOAD "#!lua name=l\nwhile true do end"`, "-ERR Error registering functions: ERR FUNCTION LOAD timeout")
}

func TestKillEndsAScriptThatHasWritten(t *testing.T) {
	dir := t.TempDir()
	s, c := startIn(t, dir, "--busy-reply-threshold", "1", "--appendonly", "yes")
	c.given("SET before 1")
	connect(t, s.Addr()).write(`EVAL "redis.call('SET', 'half', 1) while true do end" 0` + "\r\n")
	eventually(t, "BUSY", func() bool { return c.do("PING").IsError() })
	s.Kill()
	_, c = startIn(t, dir, "--appendonly", "yes")
	c.expect("EXISTS before", ":1")
	c.expect("EXISTS half", ":0")
}

func TestAScriptsErrorIsCountedOnce(t *testing.T) {
	_, c := startIn(t, t.TempDir())
	c.given("SET k v")
	c.expect(`EVAL "return redis.call('LPOP', 'k')" 0`, "-WRONGTYPE")
	if got := c.info("errorstat_WRONGTYPE"); got != "count=1" {
		t.Errorf("errorstat_WRONGTYPE is %s", got)
	}
}

func TestReplicasGetAScriptsEffectsAsOneTransaction(t *testing.T) {
	s, c := startIn(t, t.TempDir())
	var sent []byte
	s.engine().Do(func() {
		stream := engine.Stream{ForReplica: true}
		s.engine().Writes.Follow(func(e *engine.Effects) { sent = stream.Append(sent, e) })
	})
	c.given(`EVAL "redis.call('INCR', 'a') redis.call('GET', 'a') redis.set_repl(redis.REPL_AOF) redis.call('INCR', 'b')
		redis.set_repl(redis.REPL_REPLICA) redis.call('PUBLISH', 'c', 'm')" 0`)
	var want []byte
	for _, line := range []string{"MULTI", "SELECT 0", "INCR a", "PUBLISH c m", "EXEC"} {
		want = resp.AppendCommand(want, strings.Fields(line)...)
	}
	s.engine().Do(func() {
		if string(sent) != string(want) {
			t.Errorf("sent %q, want %q", sent, want)
		}
	})
}
