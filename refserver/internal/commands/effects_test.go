package commands

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestWritesAreLoggedAndAnnounced(t *testing.T) {
	const group = "XADD x 1 f v; XADD x 2 f v; XGROUP CREATE x g 0"
	const read, ahead = group + "; XREADGROUP GROUP g c STREAMS x >", "XADD x 9000000000000 f v"
	for _, tc := range []struct{ given, command, logged, events string }{
		{"RPUSH l a", "BLPOP none l 0", "LPOP l", "lpop:l del:l"},
		{"RPUSH l a b", "BLMPOP 0 1 l RIGHT COUNT 9", "RPOP l 2", "rpop:l del:l"},
		{"RPUSH l a", "BLMOVE l m LEFT RIGHT 0", "LMOVE l m LEFT RIGHT", "new:m rpush:m lpop:l del:l"},
		{"RPUSH l a", "BRPOPLPUSH l l 0", "RPOPLPUSH l l", "lpush:l rpop:l"},
		{"RPUSH l a; SET m v", "BRPOPLPUSH l m 0", "", ""},
		{"RPUSH l a", "LTRIM l 0 -1", "", "ltrim:l"},
		{"HSET h f 1", "HINCRBYFLOAT h f 0.1", "HSET h f 1.1", "hincrbyfloat:h"},
		{"SADD s a", "SPOP s", "SREM s a", "spop:s del:s"},
		{"SADD s a b", "SPOP s 5", "DEL s", "spop:s del:s"},
		{"SADD s a", "SADD s a", "", ""},
		{"SADD s a", "SINTERSTORE s s none", "SINTERSTORE s s none", "keymiss:none del:s"},
		{"ZADD z 1 a 2 b", "BZPOPMAX z 0", "ZPOPMAX z", "zpopmax:z"},
		{"ZADD z 1 a", "ZADD z GT 0 a", "", ""},
		{"XADD x 1 f v", "XADD x MAXLEN ~ 1 1-* f v", "XADD x MAXLEN = 2 1-1 f v", "xadd:x"},
		{"XADD x 1 f v", "XTRIM x MINID ~ 5 LIMIT 9", "XTRIM x MAXLEN = 0", "xtrim:x"},
		{group, "XREADGROUP GROUP g c NOACK STREAMS x >",
			"MULTI; XGROUP CREATECONSUMER x g c; XGROUP SETID x g 2-0 ENTRIESREAD 2; EXEC", "xgroup-createconsumer:x"},
		{group + "; XREADGROUP GROUP g c STREAMS x >; XDEL x 1", "XCLAIM x g c 0 1", "XACK x g 1-0", ""},
		{"SET k v", "SET k w IFEQ v GET KEEPTTL", "SET k w KEEPTTL", "set:k"},
		{"SET k v", "SET k w PXAT 1", "DEL k", "del:k"},
		{"SET k v", "DELEX k IFNE w", "DEL k", "del:k"},
		{"SET k v", "MSETEX 2 k 1 k 2 XX", "MULTI; SET k 1; SET k 2; EXEC", "set:k set:k"},
		{"SET k 1", "INCREX k EXAT 9000000000", "SET k 2 PXAT 9000000000000", "incrby:k expire:k"},
		{"SET k 1 EX 99", "INCREX k BYFLOAT 0.5 PERSIST", "SET k 1.5", "incrbyfloat:k persist:k"},
		{"SET k 1", "INCREX k UBOUND 1 EX 99", "", ""},
		{group, "XADD x KEEPREF MAXLEN 1 3 f v", "XADD x MAXLEN = 1 3-0 f v", "xadd:x xtrim:x"},
		{group, "XTRIM x MINID 2 KEEPREF", "XTRIM x MINID = 2-0", "xtrim:x"},
		{read, "XADD x DELREF MAXLEN 2 3 f v", "MULTI; XADD x 3-0 f v; XACK x g 1-0; XTRIM x MAXLEN = 2; EXEC", "xadd:x xtrim:x"},
		{read + "; XACK x g 1", "XTRIM x MAXLEN 0 ACKED", "XTRIM x MAXLEN = 1", "xtrim:x"},
		{read + "; XACK x g 2", "XTRIM x MAXLEN 0 ACKED", "XTRIM x MINID = 2-1 ACKED", "xtrim:x"},
		{read, "XACKDEL x g IDS 2 1 9", "MULTI; XACK x g 1-0; XDEL x 1; EXEC", "xdel:x"},
		{read + "; XDEL x 1", "XDELEX x DELREF IDS 1 1", "XACK x g 1-0", ""},
		{ahead, "XADD x IDMP p i * f v", "MULTI; XADD x 9000000000000-1 f v; XIDMPRECORD x p i 9000000000000-1; EXEC", "xadd:x"},
		{ahead + "; XADD x IDMP p i * f v", "XADD x IDMP p i * f v", "", ""},
		{"PFADD p a", "PFCOUNT p", "PFCOUNT p", ""},
		{"PFADD p a; PFCOUNT p", "PFCOUNT p", "", ""},
		{"SETBIT b 0 1", "SETBIT b 1 0", "", ""},
		{"SET b a", "BITFIELD b OVERFLOW FAIL SET u1 99 2", "BITFIELD b OVERFLOW FAIL SET u1 99 2", ""},
	} {
		h := newHarness(t)
		h.do(tc.given)
		h.log, h.events = nil, nil
		h.do(tc.command)
		var logged []string
		for _, command := range h.takeLog() {
			logged = append(logged, strings.Join(command, " "))
		}
		if got := strings.Join(logged, "; "); got != tc.logged {
			t.Errorf("%s logged %q, want %q", tc.command, got, tc.logged)
		}
		if got := strings.Join(h.events, " "); got != tc.events {
			t.Errorf("%s announced %q, want %q", tc.command, got, tc.events)
		}
	}
}

// writes are patterns of commands, in which each # is a random digit.
var writes = []string{
	"RPUSH l# # # #", "BLMPOP 0 2 l# l# LEFT COUNT 2", "BLMOVE l# l# LEFT RIGHT 0", "LREM l# -1 #", "LSET l# # #",
	"LINSERT l# AFTER # #", "LTRIM l# 1 -2", "HSET h# # #", "HINCRBYFLOAT h# # 0.#", "HDEL h# # #",
	"SADD s# m### m### m### #", "SPOP s#", "SPOP s# 2", "SMOVE s# s# #", "SUNIONSTORE s# s# s#",
	"SORT s# BY h*->1 ALPHA LIMIT 0 3 STORE l#", "SORT s# BY nothing STORE l#",
	"ZADD z# #.# # # #", "ZINCRBY z# 0.# #", "BZMPOP 0 1 z# MAX", "ZUNIONSTORE z# 2 z# s# WEIGHTS 0.# 2", "ZREMRANGEBYRANK z# 0 1",
	"XADD x * f #", "XADD x MAXLEN ~ 2# * f #", "XADD y ##-* f #", "XTRIM y MINID ~ ## LIMIT #", "XDEL y ##-#",
	"XGROUP CREATE x g# 0", "XGROUP CREATE y g# $", "XGROUP DESTROY x g#1", "XGROUP DELCONSUMER x g# c#",
	"XREADGROUP GROUP g# c# COUNT 2 STREAMS x >", "XREADGROUP GROUP g# c# NOACK STREAMS x >", "XREADGROUP GROUP g# c# STREAMS x 0",
	"XCLAIM y g# c# # 9#-# FORCE IDLE # LASTID 9#", "XAUTOCLAIM x g# c# ## 0 COUNT 3", "XACK y g# 9#-#",
	"XADD x ACKED MAXLEN ~ 1# * f #", "XTRIM x MAXLEN 2# DELREF", "XTRIM y MINID ## ACKED", "XDELEX y DELREF IDS 2 9#-# 9#-#",
	"XACKDEL y g# ACKED IDS 2 9#-# 9#-#", "XNACK y g# SILENT IDS 2 9#-# 9#-# FORCE", "XREADGROUP GROUP g# c# CLAIM ## COUNT 3 STREAMS x y > >",
	"XADD x IDMP p# ######## * f #", "SET k# # IFNE #", "DELEX k# IFEQ #", "INCREX k# BYINT # UBOUND ## SATURATE", "MSETEX 2 k# # k# # NX",
	"SETBIT b# ## 1", "BITFIELD b# OVERFLOW FAIL INCRBY u2 ## #", "BITOP XOR b# b# b#",
	"PFADD p# ####", "PFCOUNT p#", "PFMERGE p# p#", "GEOADD g# #.# #.# #", "GEORADIUS g# # # #00 km STOREDIST z#",
}

func (h *harness) writeAtRandom(random *rand.Rand, count int) {
	digit := func(r rune) rune {
		if r == '#' {
			return '0' + random.Int32N(10)
		}
		return r
	}
	for range count {
		h.advance(time.Duration(random.IntN(3)) * time.Millisecond)
		h.do(strings.Map(digit, writes[random.IntN(len(writes))]))
	}
}

func TestLogRepeatsWritesOnAnotherServer(t *testing.T) {
	primary, replica := newHarness(t), newHarness(t)
	primary.server.Keys.Limits.StreamNodeMaxEntries = 3
	for _, h := range []*harness{primary, replica} {
		h.server.Keys.Limits.SetMaxListpackEntries = 2
	}
	replica.advance(24 * time.Hour)
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		primary.writeAtRandom(random, 100)
		for _, command := range primary.takeLog() {
			if reply := replica.run(command...); reply.IsError() {
				t.Fatal(command, reply)
			}
		}
		if got, want := replica.describe(), primary.describe(); got != want {
			t.Fatalf("the replica has\n%s\nthe primary\n%s", got, want)
		}
	}
}

func TestWritesLeaveASnapshotAlone(t *testing.T) {
	h, random := newHarness(t), rand.New(rand.NewPCG(3, 4))
	for range 40 {
		want, snapshot := h.describe(), h.server.Keys.Snapshot()
		h.writeAtRandom(random, 100)
		if got := describe(snapshot.DBs); got != want {
			t.Fatalf("the snapshot has\n%s\nwant\n%s", got, want)
		}
		snapshot.Release()
	}
}

func TestRestoreUndoesDump(t *testing.T) {
	from, to := newHarness(t), newHarness(t)
	from.writeAtRandom(rand.New(rand.NewPCG(5, 6)), 3000)
	for _, key := range from.do("KEYS *").Texts() {
		to.run("RESTORE", key, "0", from.run("DUMP", key).Text)
	}
	if got, want := to.describe(), from.describe(); got != want {
		t.Fatalf("restored\n%s\nwant\n%s", got, want)
	}
}

func TestRestoreLogsItsDeadline(t *testing.T) {
	h := newHarness(t)
	h.run("RESTORE", "copy", "5000", h.do("SET k v; DUMP k").Text)
	log := h.takeLog()
	deadline := strconv.FormatInt(h.do("PEXPIRETIME copy").Int, 10)
	if logged := log[len(log)-1]; logged[2] != deadline || logged[4] != "ABSTTL" {
		t.Errorf("logged %q, want the deadline %s", logged, deadline)
	}
}
