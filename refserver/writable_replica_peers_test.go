//go:build peers

package refserver

import (
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// writesToExpired use the key k, which has expired, beside living keys that are named for their types.
var writesToExpired = strings.Split(`SET k v; SET k v NX; SET k v XX; SET k v GET; SET k v KEEPTTL; SET k v XX GET; SET k v EX 5000; SETNX k v;
	SETEX k 5000 v; PSETEX k 5000000 v; MSET k v; MSETNX k v; MSETNX string v k v; GETSET k v; GETDEL k; GETEX k PERSIST; APPEND k v; SETRANGE k 1 v;
	SETRANGE k 0 ""; INCR k; DECR k; INCRBY k 2; DECRBY k 2; INCRBYFLOAT k 1; SETBIT k 1 1; BITFIELD k INCRBY u8 0 1; BITFIELD k GET u8 0;
	BITOP OR k string; BITOP OR k missing; BITOP OR new k; PFADD k a; PFADD k; PFMERGE k; PFMERGE new k; PFCOUNT k; PFDEBUG TODENSE k;
	DEL k; UNLINK k; EXPIRE k 5000; PEXPIRE k 5000000; EXPIREAT k 99999999999; PEXPIREAT k 1; PERSIST k;
	RENAME k new; RENAME string k; RENAMENX k new; RENAMENX string k; COPY k new; COPY string k; COPY string k REPLACE; MOVE k 1;
	RESTORE k 0 "\x00\x01v\t\x00\x00\x00\x00\x00\x00\x00\x00\x00"; MIGRATE 127.0.0.1 PORT k 0 1;
	SORT list STORE k; SORT missing STORE k; SORT k STORE new;
	LPUSH k a; RPUSH k a; LPUSHX k a; RPUSHX k a; LPOP k; RPOP k 2; LSET k 0 a; LINSERT k BEFORE a b; LREM k 0 a; LTRIM k 0 0; LMPOP 1 k LEFT;
	LMOVE list k LEFT LEFT; LMOVE k list LEFT LEFT; RPOPLPUSH list k; BLPOP k list 0; BRPOP k list 0; BLMPOP 0 2 k list LEFT;
	BLMOVE list k LEFT LEFT 0; BRPOPLPUSH list k 0;
	HSET k f v; HMSET k f v; HSETNX k f v; HDEL k f; HINCRBY k f 1; HINCRBYFLOAT k f 1;
	SADD k a; SREM k a; SPOP k; SPOP k 2; SMOVE set k 1; SMOVE k set 1; SMOVE set k absent; SMOVE missing k 1; SUNIONSTORE k set; SUNIONSTORE new k set;
	SINTERSTORE k set; SINTERSTORE k missing; SINTERSTORE new k set; SDIFFSTORE k set; SDIFFSTORE k set set;
	ZADD k 1 a; ZADD k XX 1 a; ZINCRBY k 1 a; ZREM k a; ZPOPMIN k; ZPOPMAX k; ZMPOP 1 k MIN; BZPOPMIN k zset 0; BZPOPMAX k zset 0;
	BZMPOP 0 2 k zset MIN; ZREMRANGEBYRANK k 0 1; ZREMRANGEBYSCORE k 0 1; ZREMRANGEBYLEX k - +; ZUNIONSTORE k 1 zset; ZUNIONSTORE new 2 k zset;
	ZINTERSTORE k 1 zset; ZINTERSTORE k 1 missing; ZDIFFSTORE k 1 zset; ZRANGESTORE k zset 0 -1; ZRANGESTORE k missing 0 -1; ZRANGESTORE new k 0 -1;
	GEOADD k 1 1 a; GEORADIUS zset 0 0 30000 km STORE k; GEORADIUSBYMEMBER zset a 1 km STORE k; GEOSEARCHSTORE k zset FROMMEMBER a BYRADIUS 1 km;
	GEOSEARCHSTORE k missing FROMLONLAT 0 0 BYRADIUS 1 km;
	XADD k 1-1 f v; XADD k NOMKSTREAM 1-1 f v; XDEL k 1-1; XTRIM k MAXLEN 0; XSETID k 9-9; XACK k g 1-1; XCLAIM k g c 0 1-1; XAUTOCLAIM k g c 0 0;
	XREADGROUP GROUP g c STREAMS k >; XGROUP CREATE k g 0; XGROUP CREATE k g 0 MKSTREAM; XGROUP SETID k g 0; XGROUP DESTROY k g;
	XGROUP CREATECONSUMER k g c; XGROUP DELCONSUMER k g c; EVAL "return redis.call('INCR', KEYS[1])" 1 k; GET k;
	DELEX k IFNE a; MSETEX 1 k v NX; INCREX k BYINT 2; HSETEX k FIELDS 1 f v; HGETEX k PERSIST FIELDS 1 f; HGETDEL k FIELDS 1 f; HPERSIST k FIELDS 1 f;
	HEXPIRE k 99 FIELDS 1 f; HPEXPIRE k 99 FIELDS 1 f; HEXPIREAT k 1 FIELDS 1 f; HPEXPIREAT k 1 FIELDS 1 f;
	XACKDEL k g IDS 1 1; XDELEX k IDS 1 1; XNACK k g FAIL IDS 1 1; XCFGSET k IDMP-MAXSIZE 5; XIDMPRECORD k p i 1-1;
	ARSET k 0 a; ARMSET k 0 a; ARINSERT k a; ARRING k 2 a; ARSEEK k 1; ARDEL k 0; ARDELRANGE k 0 1; VADD k VALUES 1 1 e; VREM k e; VSETATTR k e {}`, ";")

// afterWriteToExpired returns the replies to a write, sent twice, and what it leaves.
func afterWriteToExpired(c *session, line string) (transcript string) {
	c.given("FLUSHALL", "CONFIG RESETSTAT", "SET string v", "RPUSH list 1 2 3", "SADD set 1 2", "ZADD zset 1 a 2 b 3 c", "SET k 41 PX 1")
	time.Sleep(3 * time.Millisecond)
	for _, line := range []string{line, "DBSIZE", "TYPE k", "PERSIST k", "SET k 41 PXAT 1", line, line, "DEBUG DIGEST"} {
		transcript += string(resp.AppendValue(nil, c.do(line)))
	}
	return transcript + "expired " + c.info("expired_keys")
}

func TestWritesToExpiredKeysOnAWritableReplicaMatchRedis(t *testing.T) {
	nobody := freePort(t)
	start := func(peer string) *session {
		c := connect(t, startNode(t, peer, "--replica-read-only", "no"))
		c.given("DEBUG SET-ACTIVE-EXPIRE 0", "REPLICAOF "+hostAndPort(c.socket.RemoteAddr().String()))
		return c
	}
	ours, theirs, sent := start("ref"), start("redis-8.8"), map[string]bool{"restore-asking": true}
	for _, line := range writesToExpired {
		line = strings.Replace(strings.TrimSpace(line), "PORT", nobody, 1)
		if got, want := afterWriteToExpired(ours, line), afterWriteToExpired(theirs, line); got != want {
			t.Errorf("%s:\n got %q\nwant %q", line, got, want)
		}
		sent[catalog.Find(catalog.Redis88, strings.Fields(line)).Name] = true
	}
	for _, command := range catalog.For(catalog.Redis88).All() {
		if command.Has("write") && len(command.KeySpecs) > 0 && !sent[command.Name] {
			t.Errorf("%s is not tried", command.Name)
		}
	}
}
