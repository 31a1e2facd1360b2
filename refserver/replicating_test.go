package refserver

import (
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
)

// replicating are the directives of both ends of a test of replication.
var replicating = []string{"--enable-debug-command", "yes", "--repl-diskless-sync-delay", "0", "--repl-backlog-size", "64mb"}

func (s *session) follow(addr string) {
	s.t.Helper()
	s.given("REPLICAOF " + hostAndPort(addr))
	s.awaitInfo("master_link_status", "up")
}

// catchUpWith waits for a replica, and checks that it ends with the primary's data.
func (s *session) catchUpWith(primary *session) {
	s.t.Helper()
	eventually(s.t, "equal offsets", func() bool {
		return s.info("master_link_status") == "up" && s.info("master_replid") == primary.info("master_replid") &&
			s.info("master_repl_offset") == primary.info("master_repl_offset")
	})
	got, want := s.do("DEBUG DIGEST").Text, primary.do("DEBUG DIGEST").Text
	if got != want || len(got) != 40 || strings.Trim(got, "0") == "" {
		s.t.Fatalf("the replica's digest is %s, and the primary's %s", got, want)
	}
}

func (s *session) expectSyncs(full, partial int) {
	s.t.Helper()
	if f, p := s.info("sync_full"), s.info("sync_partial_ok"); f != strconv.Itoa(full) || p != strconv.Itoa(partial) {
		s.t.Fatalf("%s full and %s partial syncs, want %d and %d", f, p, full, partial)
	}
}

// relay stands between a replica and its primary, and can break their link at any byte.
type relay struct {
	addr string
	// left is how many more bytes the replica gets before the next break.
	left atomic.Int64
}

const noBreak = 1 << 60

func newRelay(t *testing.T, primary string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	r := &relay{addr: listener.Addr().String()}
	r.left.Store(noBreak)
	go func() {
		for {
			replica, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(replica, primary)
		}
	}()
	return r
}

func (r *relay) carry(replica net.Conn, addr string) {
	defer replica.Close()
	primary, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer primary.Close()
	go func() { _, _ = io.Copy(primary, replica) }()
	for buffer := make([]byte, 16<<10); err == nil; {
		var n int
		n, err = primary.Read(buffer)
		if left := r.left.Add(int64(-n)); left < 0 {
			_, _ = replica.Write(buffer[:n+int(left)])
			r.left.Store(noBreak)
			return
		}
		_, _ = replica.Write(buffer[:n])
	}
}

// churnWrites are patterns of commands, in which each # is a random digit.
var churnWrites = []string{
	"SELECT #", "SET k## v### EX 9###0", "INCR n#", "INCRBYFLOAT f# #.5", "APPEND a# ###", "GETEX k## PERSIST", "DEL k##",
	"EXPIRE l# 9###0", "RENAME k## k##", "COPY h# h# REPLACE", "MOVE k## #", "SWAPDB # #", "PUBLISH c #",
	"RPUSH l# # # #", "LMPOP 2 l# l# LEFT COUNT 2", "LMOVE l# l# LEFT RIGHT", "HSET h# # #", "HINCRBYFLOAT h# # 0.5",
	"SADD s# m### m### #", "SPOP s#", "SPOP s# 2", "SUNIONSTORE s# s# s#", "SORT s# ALPHA STORE l#",
	"ZADD z# #.5 # # #", "ZINCRBY z# 0.25 #", "ZPOPMAX z#", "SETBIT b# ### 1", "GEOADD g# #.# #.# #",
	"XADD x# MAXLEN ~ 2# * f #", "XGROUP CREATE x# g 0", "XREADGROUP GROUP g c# COUNT 2 STREAMS x# >", "XAUTOCLAIM x# g c# 0 0",
	"MULTI; INCR n#; SELECT #; RPUSH l# #; INCR n#; EXEC",
	`EVAL "redis.call('INCR', KEYS[1]) return redis.call('SPOP', KEYS[2])" 2 n# s#`,
}

// newerWrites use what Redis 7.2 lacks. Redis 8.8 does not log a VADD that replaces a vector, so each adds one.
var newerWrites = []string{
	"HSETEX h# EX 9###0 FIELDS 2 # # ## #", "HEXPIRE h# 9###0 GT FIELDS 2 # ##", "HPERSIST h# FIELDS 1 #", "HGETDEL h# FIELDS 1 #",
	"HGETEX h# PXAT 1 FIELDS 1 #", "HSETEX h# KEEPTTL FIELDS 1 # " + strings.Repeat("#", 70), "HGETEX h# EX 9###0 FIELDS 1 #",
	"SET k## # IFNE #", "DELEX k## IFNE #", "MSETEX 2 k## # k## # EX 9###0", "INCREX n# BYINT # UBOUND ### SATURATE", "BITOP ONE b# b# b# b#",
	"XADD x# ACKED MAXLEN 1# * f #", "XTRIM x# MAXLEN 1# DELREF", "XADD x# IDMP p# ## * f #", "ZUNIONSTORE z# 2 z# z# AGGREGATE COUNT",
	"ARSET r# 1## # #.5 text#", "SELECT 0; ARMSET r1 # v# 1#### v#", "ARINSERT r# # #", "ARRING q# 1# # #", "ARDELRANGE r# 1## 1##", "ARSEEK r# 1#",
	"VADD v# VALUES 5 # -# #.# 0.# 1 e########", "VADD w# VALUES 2 # -# e######## NOQUANT M 4 SETATTR {}",
	"VADD y# REDUCE 2 VALUES 3 # -# #.# e######## BIN", "VREM u# e#; VADD u# VALUES 2 1 1 e#", "VSETATTR u# e# #",
}

// churn sends random writes of every type, of which some fail.
func (s *session) churn(random *rand.Rand, count int, more ...string) {
	s.t.Helper()
	writes := slices.Concat(churnWrites, more)
	digit := func(r rune) rune {
		if r == '#' {
			return '0' + random.Int32N(10)
		}
		return r
	}
	var wire []byte
	sent := 0
	for range count {
		for line := range strings.SplitSeq(strings.Map(digit, writes[random.IntN(len(writes))]), "; ") {
			words, err := resp.Split(line)
			check(s.t, err)
			wire, sent = resp.AppendCommand(wire, words...), sent+1
		}
	}
	s.write(string(wire))
	for range sent {
		_, err := s.Receive()
		check(s.t, err)
	}
}

// replicateUnderWrites syncs a replica while writes go on, breaks its link at
// random bytes, and checks that it resumes each time and ends with equal data.
func replicateUnderWrites(t *testing.T, primaryAddr, replicaAddr string, breaks int, more ...string) {
	primary, replica, link := connect(t, primaryAddr), connect(t, replicaAddr), newRelay(t, primaryAddr)
	random := rand.New(rand.NewPCG(8, 8))
	// Only some rounds are writes, lest a long wait outgrow the backlog.
	churnUntil := func(what string, holds func() bool) {
		rounds := 0
		eventually(t, what, func() bool {
			if rounds++; rounds < 500 {
				primary.churn(random, 20, more...)
			}
			return holds()
		})
	}
	primary.churn(random, 3000, more...)
	replica.given("SET stale 1", "REPLICAOF "+hostAndPort(link.addr))
	churnUntil("the link come up", func() bool { return replica.info("master_link_status") == "up" })
	replica.catchUpWith(primary)
	for n := 1; n <= breaks; n++ {
		link.left.Store(random.Int64N(5000))
		churnUntil("a partial sync", func() bool { return primary.info("sync_partial_ok") == strconv.Itoa(n) })
		primary.churn(random, 500, more...)
		replica.catchUpWith(primary)
	}
	primary.expectSyncs(1, breaks)
	if failures := replica.info("unexpected_error_replies"); failures != "0" {
		t.Errorf("%s of the primary's commands failed in the replica", failures)
	}
	t.Logf("equal digests after %s bytes of stream", primary.info("master_repl_offset"))
}
