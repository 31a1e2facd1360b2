package refserver

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"
)

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestAKeyIsGoneAtExactlyItsDeadline(t *testing.T) {
	for _, frozen := range []bool{false, true} {
		s := Test(t)
		if frozen {
			s.Freeze()
		}
		c := connect(t, s.Addr())
		for range 1000 {
			c.given("SET k v EX 60")
			s.Advance(time.Minute)
			c.expect("DBSIZE", ":0")
		}
		expectEqual(t, "expired keys", slices.Contains(infoLines(s, "stats"), "expired_keys:1000"), true)
	}
}

func TestAFrozenClockMovesOnlyWhenTold(t *testing.T) {
	s := Test(t)
	start := time.Date(2030, 1, 2, 3, 4, 5, 6000, time.UTC)
	s.SetTime(start)
	s.Must("SET", "k", "v", "PX", "2")
	connect(t, s.Addr()).expect("BLPOP none 0.01", "*-1") // This takes real time.
	expectEqual(t, "TIME", s.Must("TIME").String(), fmt.Sprintf("[%d 6]", start.Unix()))
	expectEqual(t, "a stream ID", s.Must("XADD", "s", "*", "f", "v").String(), fmt.Sprintf("%d-0", start.UnixMilli()))
	s.Advance(time.Millisecond)
	expectEqual(t, "PTTL", s.Must("PTTL", "k").Int(), 1)
	s.SetTime(start.Add(2 * time.Millisecond))
	expectEqual(t, "keys", s.Must("DBSIZE").Int(), 1)
	stood := s.Now()
	s.Unfreeze()
	eventually(t, "the clock run", func() bool { return s.Now().After(stood) })
	expectEqual(t, "the year", s.Now().Year(), 2030)
}

func TestAdvanceSendsEveryEventInTheOrderOfTheDeadlines(t *testing.T) {
	const keys = 600
	s := Test(t, "--notify-keyspace-events", "Ex")
	s.Freeze()
	listener := connect(t, s.Addr())
	listener.given("SUBSCRIBE __keyevent@3__:expired")
	for n := keys + 1; n > 0; n-- {
		s.DB(3).Must("SET", strconv.Itoa(n), "v", "EX", strconv.Itoa(n))
	}
	s.Advance(keys * time.Second)
	check(t, listener.Send("PING"))
	for n := 1; n <= keys; n++ {
		event, err := listener.Receive()
		check(t, err)
		expectEqual(t, "the key", event.Items[len(event.Items)-1].Text, strconv.Itoa(n))
	}
	expectEqual(t, "keys", s.DB(3).Must("DBSIZE").Int(), 1)
}

func TestNoConnectionNoticesAdvance(t *testing.T) {
	primary := Test(t, "--timeout", "600", "--hz", "500", "--repl-diskless-sync-delay", "0")
	replica := Test(t, replicaOf(primary)...)
	idle, blocked := connect(t, primary.Addr()), connect(t, primary.Addr())
	idle.given("SET k v EX 60")
	eventually(t, "the key on the replica", func() bool { return replica.Must("DBSIZE").Int() == 1 })
	check(t, blocked.Send("BLPOP", "jobs", "600"))
	eventually(t, "the client blocked", func() bool { return slices.Contains(infoLines(primary, "clients"), "blocked_clients:1") })

	primary.Advance(365 * 24 * time.Hour)
	eventually(t, "the expiry on the replica", func() bool { return replica.Must("DBSIZE").Int() == 0 })
	connect(t, primary.Addr()).expect("BLPOP none 0.02", "*-1") // Several ticks pass.
	idle.expect("RPUSH jobs a", ":1")
	job, err := blocked.Receive()
	check(t, err)
	expectEqual(t, "the job", fmt.Sprint(job.Texts()), "[jobs a]")
	stats := infoLines(primary, "stats")
	expectEqual(t, "one sync only", slices.Contains(stats, "sync_full:1") && slices.Contains(stats, "sync_partial_ok:0"), true)
}

func TestADeadlineThatAdvanceReachesHasPassedWithoutASweep(t *testing.T) {
	s := Test(t, "--enable-debug-command", "yes")
	s.Freeze()
	s.Must("DEBUG", "SET-ACTIVE-EXPIRE", "0")
	s.Must("SET", "key", "v", "EX", "5")
	s.Must("SET", "later", "v", "PX", "5001")
	s.Must("HSETEX", "hash", "EX", "5", "FIELDS", "1", "f", "v")
	s.Advance(5 * time.Second)
	expectEqual(t, "the key", s.Must("GET", "key").String(), "(nil)")
	expectEqual(t, "the field", s.Must("HGET", "hash", "f").String(), "(nil)")
	expectEqual(t, "the later key's time", s.Must("PTTL", "later").String(), "1")
}
