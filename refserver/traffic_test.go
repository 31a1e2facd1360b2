package refserver

import (
	"fmt"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

func TestAnInjectedErrorBefallsOnlyWhatItNames(t *testing.T) {
	s := Test(t)
	c := connect(t, s.Addr())
	s.Inject(Fault{Command: "incr", Times: 2, Error: "LOADING not yet"})
	c.expect("INCR n", "-LOADING not yet\r\n")
	c.expect("EVAL \"return redis.call('INCR', 'n')\" 0", ":1")
	expectEqual(t, "Do", s.Must("INCR", "n").Int(), 2)
	c.given("MULTI")
	c.expect("INCR n", "-LOADING")
	c.expect("EXEC", "-EXECABORT")
	c.expect("INCR n", ":3")

	remove := s.Inject(Fault{Key: "user:*", Error: "ERR two\r\nlines"})
	c.expect("MSET a 1 user:1 2", "-ERR two  lines\r\n")
	c.expect("SET a user:1", "+OK")
	c.expect("GET", "-ERR wrong number")
	remove()
	remove()
	c.expect("EXISTS user:1", ":0")

	s.Inject(Fault{Command: "config get", Error: "ERR one"})
	s.Inject(Fault{Command: "CONFIG", Error: "ERR any"})
	c.expect("CONFIG GET port", "-ERR one")
	c.expect("CONFIG RESETSTAT", "-ERR any")
}

func TestADroppedConnectionLosesTheCommandOrOnlyItsReply(t *testing.T) {
	for want, fault := range map[string]Fault{"(nil)": {Drop: true}, "1": {DropReply: true, Delay: time.Millisecond}} {
		s := Test(t)
		fault.Command = "INCR"
		s.Inject(fault)
		c := connect(t, s.Addr())
		_, err := c.Write([]byte("PING\r\nINCR n\r\nSET n later\r\n"))
		check(t, err)
		earlier, err := c.Receive()
		check(t, err)
		expectEqual(t, "the earlier reply", earlier.Text, "PONG")
		_, err = c.Receive()
		expectEqual(t, "it hung up", resp.HungUp(err), true)
		expectEqual(t, "the key", s.Must("GET", "n").String(), want)
	}
}

func TestADelayHoldsUpOneConnection(t *testing.T) {
	for _, secure := range []bool{false, true} {
		s := TestWith(t, Options{TLS: secure})
		s.Record()
		remove := s.Inject(Fault{Command: "INCR", Delay: time.Hour})
		slow, other := dialServer(t, s, s.TLSConfig()), dialServer(t, s, s.TLSConfig())
		_, err := slow.Write([]byte("INCR n\r\nGET n\r\n"))
		check(t, err)
		eventually(t, "the request", func() bool { return len(s.Received()) > 0 })
		other.given("CLIENT UNPAUSE") // It wakes the clients that wait.
		other.expect("EXISTS n", ":0")
		remove()
		for _, want := range []string{"integer 1", `bulk "1"`} {
			reply, err := slow.Receive()
			check(t, err)
			expectEqual(t, "the reply", reply.String(), want)
		}
		expectEqual(t, "recorded", len(s.Received("INCR")), 1)

		s.Inject(Fault{Delay: time.Hour}) // It must not hold up the end of the test.
		check(t, slow.Send("PING"))
		eventually(t, "the request", func() bool { return len(s.Received("PING")) > 0 })
	}
}

func TestTheRecordHasWhatClientsSent(t *testing.T) {
	s := Test(t)
	c := connect(t, s.Addr())
	c.given("SET early v")
	s.Record()
	id := c.must("client id").Int
	c.given("SELECT 2", "MULTI", "SET k 'a b'", "EXEC")
	c.expect("nonsense", "-ERR unknown")
	s.Must("GET", "k")
	expectEqual(t, "all", fmt.Sprint(s.Received()), `[CLIENT id SELECT 2 MULTI SET k "a b" EXEC NONSENSE]`)
	expectEqual(t, "some", fmt.Sprint(s.Received("exec", "CLIENT")), `[CLIENT id EXEC]`)
	set := s.Received("SET")[0]
	expectEqual(t, "the client", set.Client, id)
	expectEqual(t, "the database", set.DB, 2)
	s.Record()
	expectEqual(t, "a new record", len(s.Received()), 0)
}

func TestABlockedCommandIsServedBeforeItsReplyIsDropped(t *testing.T) {
	s := Test(t)
	s.Inject(Fault{Command: "BLPOP", DropReply: true})
	c := connect(t, s.Addr())
	check(t, c.Send("BLPOP", "queue", "0"))
	connect(t, s.Addr()).awaitInfo("blocked_clients", "1")
	s.Must("RPUSH", "queue", "lost", "kept")
	_, err := c.Receive()
	expectEqual(t, "it hung up", resp.HungUp(err), true)
	expectEqual(t, "what is left", s.Must("LLEN", "queue").String(), "1")
}
