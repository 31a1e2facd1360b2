//go:build peers

package refserver

import (
	"slices"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

// laterWrites each use something that Redis 7.2 lacks, or that a later server logs in a new way.
var laterWrites = []string{
	"BITOP DIFF d a b", "BITOP ONE d a b", "SET a new IFEQ abc", "SET a new IFNE other", "DELEX a IFEQ abc", "DELIFEQ a abc",
	"MSETEX 1 k v EX 5000", "XADD s KEEPREF 9-1 f v", "XADD s MAXLEN 1 9-1 f v", "XADD s MAXLEN ~ 1 9-1 f v", "XADD s IDMP p i * f v",
	"XTRIM s MAXLEN 0 DELREF", "XTRIM s MAXLEN ~ 0", "XDELEX s IDS 1 1-1", "XACKDEL s g IDS 1 1-1", "XNACK s g FAIL IDS 1 1-1",
	"XREADGROUP GROUP g other CLAIM 0 STREAMS s >", "XREADGROUP GROUP g other STREAMS s >", "XAUTOCLAIM s g other 0 0",
	"HEXPIRE h 5000 FIELDS 1 f", "HGETDEL h FIELDS 1 f", "HSETEX h FIELDS 1 f 2", "HINCRBYFLOAT h f 0.5", "INCRBYFLOAT n 0.5",
	"ZUNIONSTORE d 1 z AGGREGATE COUNT", "GETEX a EX 5000", "SPOP set 1",
	"INCREX n BYINT 5 EX 5000", "HGETEX h EX 5000 FIELDS 1 f", "HSETEX h FNX EX 5000 FIELDS 1 g 2", "HSETEX h NX KEEPTTL FIELDS 1 g 2",
	"HSETEX h XX EX 5000 FIELDS 1 f 2", "HEXPIRE h 5000 NX FIELDS 2 f g", "MSETEX 2 k v l w NX KEEPTTL", "SET a new IFEQ abc EX 5000",
	"ARRING ring 2 a b c", "ARMSET array 1 a 9000 b", "VADD v REDUCE 2 VALUES 3 1 2 3 e SETATTR {}",
}

func TestTheLogsOfCurrentServersLoad(t *testing.T) {
	for _, peer := range []string{"redis-7.4", "redis-8.8", "valkey-9.1"} {
		dir := t.TempDir()
		theirs := connect(t, realservers.Start(t, peer, slices.Concat(allowDebug, []string{"--dir", dir, "--appendfsync", "always"})...).Addr())
		for _, line := range laterWrites {
			theirs.given("CONFIG SET appendonly no", "FLUSHALL", "CONFIG SET appendonly yes")
			theirs.awaitInfo("aof_rewrite_in_progress", "0")
			theirs.given("MSET a abc b xyz", "HSET h f 1", "ZADD z 5 m", "SADD set a b", "XADD s 1-1 f v", "XADD s 2-1 f v",
				"XGROUP CREATE s g 0", "XREADGROUP GROUP g c COUNT 1 STREAMS s >")
			if theirs.do(line).IsError() {
				continue // This server lacks it too.
			}
			s, err := Start(Options{Dir: copyOfDir(t, dir), Args: logging})
			if err != nil {
				t.Errorf("%s: after %s: %v", peer, line, err)
				continue
			}
			t.Run(peer+" "+line, func(t *testing.T) {
				if ours := connect(t, s.Addr()); peer == "valkey-9.1" {
					expectSameAsValkey(t, ours, connect(t, theirs.socket.RemoteAddr().String()))
				} else {
					expectEqual(t, "the digest", ours.must("DEBUG DIGEST").Text, theirs.must("DEBUG DIGEST").Text)
				}
			})
			s.Kill()
		}
	}
}
