package refserver

import (
	"strings"
	"testing"
)

// countsEveryUse makes OBJECT FREQ an exact count. Without maxmemory, Redis
// shares small integers among keys, and their counts with them.
var countsEveryUse = strings.Fields("--maxmemory 1gb --maxmemory-policy allkeys-lfu --lfu-log-factor 0 --lfu-decay-time 0")

// expectUses checks by how much each command raises the count of the key k.
func expectUses(t *testing.T, addr string) {
	for _, group := range []struct {
		given string
		uses  int64
		lines []string
	}{
		{"SET k 1", 0, []string{"EXISTS k", "TYPE k", "TTL k"}},
		{"SET k 1", 1, []string{
			"GET k", "SET k 2", "SET k 2 XX", "SET k 2 NX", "SET k 2 KEEPTTL", "SETNX k 2", "MSET k 2", "MSETNX k 2",
			"INCR k", "INCRBY k 100", "INCRBYFLOAT k 1", "INCRBYFLOAT k 1.5", "APPEND k x", "SETRANGE k 1 x", `SETRANGE k 1 ""`,
			"SETBIT k 1 1", "BITFIELD k INCRBY u8 0 1", "GETEX k EX 100", "EXPIRE k 100", "PERSIST k",
			"RENAMENX other k", "COPY other k", "COPY k new", "RESTORE k 0 payload", "LPUSH k wrong-type",
		}},
		{"SET k 1", 2, []string{"GETSET k 2", "SET k 2 GET", "MGET k k", `EVAL "redis.call('INCR', 'k') redis.call('INCR', 'k')" 0`}},
		{"SET k text", 1, []string{"INCR k"}},
		{"PFADD k a", 1, []string{"PFADD k a", "PFADD k b", "PFCOUNT k"}},
		{"PFADD k a", 2, []string{"PFMERGE k"}},
		{"HSET k a 1", 1, []string{"HSET k b 1", "HSETNX k a 1", "HINCRBY k a 1", "HINCRBYFLOAT k a 1", "HDEL k b", "HGET k a"}},
		{"RPUSH k a b", 1, []string{"LPUSH k c", "LPUSHX k c", "LPOP k", "BLPOP k 1", "LSET k 0 c", "LTRIM k 0 0", "LMOVE k new LEFT LEFT"}},
		{"SADD k a b", 1, []string{"SADD k c", "SREM k a", "SPOP k", "SMOVE k new a"}},
		{"ZADD k 1 a 2 b", 1, []string{"ZADD k 3 c", "ZADD k XX 3 a", "ZINCRBY k 1 a", "ZREM k a", "ZPOPMIN k", "GEOADD k 1 1 c"}},
		{"XADD k 1-1 f v", 1, []string{"XADD k * f v", "XADD k NOMKSTREAM * f v", "XDEL k 1-1", "XTRIM k MAXLEN 0", "XLEN k"}},
	} {
		for _, line := range group.lines {
			t.Run(line, func(t *testing.T) {
				c := connect(t, addr)
				c.given("FLUSHALL", "SET other 1", group.given)
				c.expect("OBJECT FREQ k", ":5")
				c.do(line)
				if got := c.must("OBJECT FREQ k").Int - 5; got != group.uses {
					t.Errorf("after %s: %d uses, want %d", group.given, got, group.uses)
				}
			})
		}
	}
}

func TestEvictionCountsUsesAsRedisDoes(t *testing.T) {
	expectUses(t, Test(t, countsEveryUse...).Addr())
}
