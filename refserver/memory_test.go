package refserver

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

// infoNumber returns a field of the text of INFO.
func infoNumber(t *testing.T, info, name string) int {
	t.Helper()
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	digits, _, _ := strings.Cut(rest, "\r")
	n, err := strconv.Atoi(digits)
	check(t, err)
	return n
}

func TestUsedMemoryCountsUnreadRepliesAndTrackedKeys(t *testing.T) {
	const megabyte = 1 << 20
	s := Test(t)
	observer, tracked, stalled := connect(t, s.Addr()), connect(t, s.Addr()), connect(t, s.Addr())
	observer.given("SETRANGE k 1048575 x")
	before := infoNumber(t, observer.do("INFO memory").Text, "used_memory")
	grown := func() int { return infoNumber(t, observer.do("INFO memory").Text, "used_memory") - before }

	tracked.given("CLIENT TRACKING ON")
	for i := range 100 {
		tracked.given("GET " + strings.Repeat("k", 20<<10) + strconv.Itoa(i))
	}
	if got := grown(); got < 2_000_000 || got > 3*megabyte {
		t.Errorf("2 MB of tracked keys count as %d bytes", got)
	}

	stalled.write(strings.Repeat("GET k\r\n", 100) + "SET done 1\r\n")
	observer.awaitInfo("db0", "keys=2,expires=0,avg_ttl=0,subexpiry=0")
	// The sockets hold some of them.
	if got := grown(); got < 50*megabyte {
		t.Errorf("100 MiB of unread replies count as %d bytes", got)
	}

	observer.given("CLIENT KILL TYPE normal", "FLUSHALL")
	if got := grown(); got > 0 {
		t.Errorf("%d bytes are left", got)
	}
}

func TestIdleClientsGiveTheirBuffersBack(t *testing.T) {
	const clients, size = 50, 100_000
	s := Test(t)
	observer := connect(t, s.Addr())
	observer.given("SETRANGE k " + strconv.Itoa(size-1) + " x")
	readers := make([]*session, clients)
	for i := range readers {
		readers[i] = connect(t, s.Addr())
		readers[i].given("GET k")
	}
	for deadline := time.Now().Add(time.Minute); infoNumber(t, observer.do("INFO memory").Text, "mem_clients_normal") > clients*size/10; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("idle clients keep their buffers")
		}
	}
	for _, reader := range readers {
		if got := len(reader.do("GET k").Text); got != size {
			t.Fatalf("a client that was idle reads %d bytes", got)
		}
	}
}
