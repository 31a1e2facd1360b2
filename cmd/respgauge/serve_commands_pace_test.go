//go:build peers && pace && linux

package main

import (
	"bytes"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// commandData makes the keys that commandLoads use, each with ARGV[1] elements.
const commandData = `
redis.call('FLUSHALL')
local size = tonumber(ARGV[1])
for _, key in ipairs{'s', 's2'} do redis.call('SET', key, string.rep(key .. 'abcdefgh', size)) end
redis.call('SET', 'word', string.rep('ab', math.min(size, 100)))
for i = 1, size do
	local n = i * 7919 % size
	redis.call('SET', 'key:' .. i, i)
	redis.call('RPUSH', 'l', n)
	redis.call('HSET', 'h', 'm' .. i, 'value' .. n)
	redis.call('SADD', 't', 'm' .. i)
	redis.call('SADD', 't2', 'm' .. 2 * i)
	redis.call('ZADD', 'z', n / 4, 'm' .. i)
	redis.call('ZADD', 'z2', n, 'm' .. 2 * i)
	redis.call('ZADD', 'lex', 0, 'm' .. i)
	redis.call('XADD', 'x', i .. '-1', 'sensor', n, 'state', 'nominal')
	redis.call('PFADD', 'p', i, -i)
	redis.call('PFADD', 'p2', 2 * i, 'e' .. i)
	redis.call('HSETEX', 'timed', 'EX', 9000 + n, 'FIELDS', 1, 'm' .. i, 'value' .. n)
	redis.call('ARSET', 'r', i, 'value' .. n)
	redis.call('ARSET', 'numbers', 3 * i, n)
	if i <= 1000 then
		redis.call('VADD', 'v', 'FP32', struct.pack('<ffff', n % 97, n % 13 - 6, i % 7, 5):rep(16), 'm' .. i, 'SETATTR', '{"n":' .. n .. '}')
	end
	redis.call('GEOADD', 'g', 13 + n / size, 52 + i / size, 'm' .. i)
end
redis.call('XGROUP', 'CREATE', 'x', 'g', 0)
redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 5, 'STREAMS', 'x', '>')`

// commandLoads has, for each group of the catalog, rounds of commands that leave the data about as they found it.
var commandLoads = map[string][]string{
	"string": {
		"GET s", "SET k value; GETDEL k", "SETNX k v; GETSET k w; GETEX k EX 99; DEL k", "SETEX k 99 v; PSETEX k 99000 v",
		"INCR n; DECR n; INCRBY n 5; DECRBY n 5", "INCRBYFLOAT f 1.5", "MGET key:1 key:2 key:3 key:4 key:5",
		"MSET a 1 b 2 c 3; MSETNX a 1 d 2", "APPEND k abc; STRLEN k; DEL k", "SETRANGE s2 5 abc; GETRANGE s 2 9; SUBSTR s 0 3", "LCS word word",
		"SET k v; SET k w IFEQ v; DELEX k IFNE v", "DIGEST s; DELEX s IFDEQ 0123456789abcdef", "MSETEX 3 a 1 b 2 c 3 EX 99",
		"INCREX k BYINT 5 UBOUND 1000 SATURATE EX 99 ENX", "INCREX k BYFLOAT 1.5 LBOUND 0",
	},
	"bitmap": {
		"SETBIT s2 9 1; GETBIT s2 9", "BITFIELD s2 INCRBY u8 8 1; BITFIELD_RO s2 GET i13 3", "BITPOS s 1 3",
		"BITCOUNT s", "BITOP AND k s s2; BITOP NOT k s",
	},
	"generic": {
		"EXISTS s l; TYPE h; TOUCH s", "EXPIRE s 99; TTL s; PTTL s; PERSIST s", "PEXPIRE l 99000; EXPIRETIME l; PEXPIRETIME l",
		"EXPIREAT h 4102444800; PEXPIREAT h 4102444800000", "RENAME t k; RENAMENX k t", "COPY h k; UNLINK k; DEL k",
		"MOVE s 1; SELECT 1; MOVE s 0; SELECT 0", "KEYS key:1*", "SCAN 0 COUNT 100", "RANDOMKEY", "OBJECT ENCODING z",
		"DUMP z", "SORT l LIMIT 0 10", "SORT_RO t ALPHA DESC", "SORT l BY key:* GET key:*",
	},
	"list": {
		"LPUSH l a; RPOP l; RPUSH l 5; LPOP l", "LPUSHX l a; RPUSHX l b; BLPOP l 1; BRPOP l 1", "LMOVE l l LEFT RIGHT; RPOPLPUSH l l",
		"BLMOVE l l LEFT RIGHT 1; BRPOPLPUSH l l 1", "RPUSH l a b; LMPOP 1 l RIGHT; BLMPOP 1 1 l RIGHT", "LRANGE l 0 99", "LLEN l; LINDEX l 7; LSET l 7 7",
		"LPOS l none", "LINSERT l BEFORE 3 new; LREM l 1 new", "LPUSH l a; LTRIM l 1 -1",
	},
	"hash": {
		"HGET h m5; HEXISTS h m6; HSTRLEN h m7; HLEN h", "HSET h f v; HSETNX h f w; HDEL h f", "HMSET h m1 a m2 b; HMGET h m1 m2 m9",
		"HINCRBY h n 1", "HINCRBYFLOAT h f 0.25", "HGETALL h", "HKEYS h; HVALS h", "HRANDFIELD h 3 WITHVALUES", "HSCAN h 0 COUNT 50",
		"HEXPIRE h 99 FIELDS 1 m1; HPEXPIRE h 99000 FIELDS 1 m2; HPERSIST h FIELDS 2 m1 m2",
		"HEXPIREAT timed 4102444800 FIELDS 1 m1; HPEXPIREAT timed 4102444800000 FIELDS 1 m2",
		"HTTL timed FIELDS 1 m3; HPTTL timed FIELDS 1 m4; HEXPIRETIME timed FIELDS 1 m5; HPEXPIRETIME timed FIELDS 1 m6",
		"HSETEX timed EX 99 FIELDS 1 f v; HGETEX timed EX 999 FIELDS 1 f; HGETDEL timed FIELDS 1 f",
	},
	"array": {
		"ARSET r 0 a; ARGET r 5; ARDEL r 0", "ARMSET r 20001 a 20002 b; ARMGET r 1 9; ARDELRANGE r 20000 20009", "ARLEN r; ARCOUNT r; ARINFO r",
		"ARINSERT k a b; ARNEXT k; ARSEEK k 0", "ARRING k 100 a; ARLASTITEMS k 5", "ARGETRANGE r 0 99", "ARSCAN numbers 0 299",
		"AROP numbers 0 99999 SUM", "ARGREP r 0 99999 MATCH e77",
	},
	// These are the vector sets. Their search is exact, so it is timed on at most 1,000 elements.
	"module": {
		"VADD v FP32 " + strings.Repeat("ab?@ba?A", 32) + " new; VREM v new", "VSIM v ELE m5", "VSIM v ELE m5 FILTER .n>3 WITHSCORES",
		"VCARD v; VDIM v; VISMEMBER v m5; VINFO v", "VSETATTR v m1 {}; VGETATTR v m1", "VEMB v m5", "VLINKS v m5", "VRANDMEMBER v 3; VRANGE v [m2 + 9",
	},
	"set": {
		"SADD t new; SREM t new", "SISMEMBER t m5; SMISMEMBER t m1 none; SCARD t", "SMOVE t t2 m1; SMOVE t2 t m1", "SADD k a; SPOP k",
		"SRANDMEMBER t 3", "SMEMBERS t", "SSCAN t 0 COUNT 50", "SINTER t t2; SINTERCARD 2 t t2", "SUNION t t2", "SDIFF t t2",
		"SINTERSTORE k t t2; SUNIONSTORE k t t2; SDIFFSTORE k t t2",
	},
	"sorted-set": {
		"ZADD z 1.25 new; ZREM z new", "ZINCRBY z 1 m3; ZINCRBY z -1 m3", "ZSCORE z m5; ZMSCORE z m1 m2; ZCARD z", "ZRANK z m5; ZREVRANK z m5",
		"ZCOUNT z 1 2; ZLEXCOUNT lex [m2 [m5", "ZRANGE z 0 99 WITHSCORES; ZREVRANGE z 0 9", "ZRANGEBYSCORE z 1 9; ZREVRANGEBYSCORE z 9 1",
		"ZRANGEBYLEX lex [m2 + LIMIT 0 9; ZREVRANGEBYLEX lex [m5 - LIMIT 0 9", "ZRANGESTORE k z 0 -1", "ZRANDMEMBER z 3", "ZSCAN z 0 COUNT 50",
		"ZADD z -1 a 1e9 b; ZPOPMIN z; ZPOPMAX z", "ZADD z -1 a -2 b 1e9 c 2e9 d; BZPOPMIN z 1; BZPOPMAX z 1; ZMPOP 1 z MIN; BZMPOP 1 1 z MAX",
		"ZADD z -1 a -2 b; ZADD lex 0 a; ZREMRANGEBYRANK z 0 0; ZREMRANGEBYSCORE z -inf (0; ZREMRANGEBYLEX lex - (b",
		"ZUNIONSTORE k 2 z z2", "ZINTERSTORE k 2 z z2; ZINTERCARD 2 z z2", "ZDIFFSTORE k 2 z z2", "ZUNION 2 z z2; ZINTER 2 z z2; ZDIFF 2 z z2",
	},
	"stream": {
		"XADD k MAXLEN ~ 1000 * sensor 12 state nominal", "XRANGE x 3 + COUNT 50; XREVRANGE x + - COUNT 5; XLEN x", "XREAD COUNT 5 STREAMS x 4",
		"XGROUP SETID x g 5-1; XREADGROUP GROUP g c COUNT 2 STREAMS x >; XACK x g 6-1 7-1", "XPENDING x g; XPENDING x g - + 5",
		"XCLAIM x g d 0 1-1; XAUTOCLAIM x g c 0 0 COUNT 2", "XINFO STREAM x; XINFO GROUPS x",
		"XADD y 5-1 a b; XADD y 6-1 a b; XDEL y 6-1; XTRIM y MAXLEN 0; XSETID y 9-1; DEL y",
		"XADD k ACKED MAXLEN 100 * a b; XADD k DELREF MAXLEN 100 * a b", "XADD k IDMPAUTO p * sensor 12 state nominal; XREAD STREAMS x +",
		"XNACK x g SILENT IDS 2 1-1 2-1; XREADGROUP GROUP g d COUNT 2 CLAIM 99000 STREAMS x >",
		"XADD y 5-1 a b; XCFGSET y IDMP-MAXSIZE 9; XIDMPRECORD y p i 5-1; XADD y IDMP p j * a b; DEL y",
		"XADD y 5-1 a b; XADD y 6-1 a b; XGROUP CREATE y g 0; XREADGROUP GROUP g c STREAMS y >; XACKDEL y g ACKED IDS 1 5-1; XDELEX y DELREF IDS 1 6-1; DEL y",
	},
	"hyperloglog": {"PFADD p a b c", "PFCOUNT p", "PFCOUNT p p2", "PFMERGE k p p2"},
	"geo": {
		"GEOADD g 13.5 52.5 new; ZREM g new", "GEOPOS g m1 m2; GEOHASH g m1", "GEODIST g m1 m2",
		"GEOSEARCH g FROMLONLAT 13.5 52.5 BYRADIUS 20 km ASC WITHDIST", "GEOSEARCHSTORE k g FROMMEMBER m5 BYBOX 30 30 km",
		"GEORADIUS g 13.5 52.5 9 km COUNT 5; GEORADIUS_RO g 13.5 52.5 9 km; GEORADIUSBYMEMBER g m5 9 km; GEORADIUSBYMEMBER_RO g m5 9 km",
	},
	"transactions": {"MULTI; INCR n; HGET h m1; EXEC", "WATCH s l; UNWATCH; MULTI; DISCARD"},
	"pubsub":       {"PUBLISH news text; SPUBLISH news text; PUBSUB NUMSUB news", "SUBSCRIBE a; UNSUBSCRIBE a; PSUBSCRIBE a*; PUNSUBSCRIBE a*; SSUBSCRIBE a; SUNSUBSCRIBE a"},
	"connection":   {"PING; ECHO text", "SELECT 0; CLIENT SETNAME name; CLIENT GETNAME; CLIENT ID", "CLIENT INFO", "HELLO 2"},
	"server":       {"INFO", "DBSIZE; TIME; LASTSAVE; ROLE", "CONFIG GET maxmemory", "COMMAND INFO get", "SLOWLOG LEN; ACL WHOAMI; MEMORY USAGE s"},
	"scripting": {
		"EVAL return(1) 0; EVAL_RO return(redis.call('GET',KEYS[1])) 1 key:1",
		"EVAL local\tn=0\tfor\ti=1,1000\tdo\tn=n+i%7\tend\treturn\tn 0",
		"EVAL for\ti=1,20\tdo\tredis.call('HSET',KEYS[1],'f'..i,i)\tend 1 k",
		"EVAL return\t#cjson.decode(cjson.encode(redis.call('LRANGE',KEYS[1],0,99))) 1 l",
	},
}

// untimedCommands need a second server, a payload or a digest, or are for debugging.
var untimedCommands = strings.Fields("migrate restore wait waitaof pfdebug pfselftest evalsha evalsha_ro fcall fcall_ro function script auth quit reset")

func TestPaceLoadsNameEveryCommandOnData(t *testing.T) {
	for _, command := range catalog.For(catalog.Redis88).All() {
		name, _, _ := strings.Cut(command.Name, "|")
		isTimed := slices.ContainsFunc(commandLoads[command.Group], func(load string) bool {
			return strings.Contains("; "+strings.ReplaceAll(load, ";", " ;")+" ", "; "+strings.ToUpper(name)+" ")
		})
		isAdministration := slices.Contains([]string{"server", "cluster", "sentinel"}, command.Group)
		if !isTimed && !isAdministration && !slices.Contains(untimedCommands, name) {
			t.Errorf("no load of the group %s has %s", command.Group, name)
		}
	}
}

// roundsPerCPUSecond repeats a load in pipelines of about sixteen commands, without parsing the replies.
func (r rival) roundsPerCPUSecond(t *testing.T, load string) float64 {
	t.Helper()
	const pipeline, duration, marker = 16, 100 * time.Millisecond, "end-of-pipeline"
	commands := strings.Split(load, "; ")
	var round []byte
	for _, command := range commands {
		r.do(t, strings.Split(command, " ")...)
		round = resp.AppendCommand(round, strings.Split(command, " ")...)
	}
	repeats := max(pipeline/len(commands), 1)
	wire := resp.AppendCommand(bytes.Repeat(round, repeats), "ECHO", marker)
	conn, err := net.Dial("tcp", r.Launched.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	rounds, before, replies := 0, r.cpuSeconds(t), make([]byte, 0, 1<<20)
	for start := time.Now(); time.Since(start) < duration; rounds += repeats {
		_, err := conn.Write(wire)
		for replies = replies[:0]; err == nil && !bytes.HasSuffix(replies, []byte(marker+"\r\n")); {
			replies = append(replies[:0], replies[max(0, len(replies)-len(marker)-2):]...)
			var n int
			n, err = conn.Read(replies[len(replies):cap(replies)])
			replies = replies[:len(replies)+n]
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return float64(rounds) / (r.cpuSeconds(t) - before)
}

func TestPaceOfTheServersCommands(t *testing.T) {
	const least, wantedMean = 0.5, 1.25
	redis, ours := startEmptyRivals(t)
	leaveTheServersCore(t)
	var logOfGroups, groups float64
	for group, loads := range commandLoads {
		t.Run(group, func(t *testing.T) {
			logOfLoads := 0.0
			for _, size := range []int{10, 10_000} {
				for _, r := range []rival{redis, ours} {
					r.do(t, "EVAL", commandData, "0", strconv.Itoa(size))
				}
				for _, load := range loads {
					var ratios []float64
					for range 3 {
						redis.do(t, "DEL", "k")
						ours.do(t, "DEL", "k")
						ratios = append(ratios, ours.roundsPerCPUSecond(t, load)/redis.roundsPerCPUSecond(t, load))
					}
					slices.Sort(ratios)
					logOfLoads += math.Log(ratios[1])
					t.Logf("%.2f times at size %d: %s", ratios[1], size, load)
					// Redis does these with vector instructions, which Go lacks.
					isVectorized := size > 10 && slices.Contains([]string{"BITCOUNT s", "BITOP AND k s s2; BITOP NOT k s", "PFCOUNT p p2", "PFMERGE k p p2"}, load)
					if ratios[1] < least && !isVectorized {
						t.Errorf("want at least %.1f times", least)
					}
				}
			}
			logOfLoads /= float64(2 * len(loads))
			logOfGroups, groups = logOfGroups+logOfLoads, groups+1
			t.Logf("%.2f times in the group %s", math.Exp(logOfLoads), group)
		})
	}
	mean := math.Exp(logOfGroups / groups)
	t.Logf("%.2f times Redis's throughput, as the geometric mean of %.0f groups", mean, groups)
	if mean < wantedMean {
		t.Errorf("want %.2f times", wantedMean)
	}
}
