package refserver

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// A reload counts every key anew, so it shows any write that left the histograms behind.
func TestKeySizesFollowEveryWrite(t *testing.T) {
	writes := strings.Split("SET k n|SET k n EX 100|APPEND k n|SETRANGE k n x|INCR k|SETBIT k n 1|PFADD k n|DEL k|UNLINK k|"+
		"RPUSH k n n n|LPOP k 2|LMOVE k k LEFT LEFT|SADD k n n|SADD k xn|SPOP k|SUNIONSTORE k k k|ZADD k 1 n 2 n|ZPOPMIN k|"+
		"HSET k n n n n|HINCRBY k n 1|HSETEX k EX 100 FIELDS 1 n n|"+
		"XADD k * a b|RENAME k k|COPY k k REPLACE|MOVE k 1|SWAPDB 0 1|EXPIRE k 100|SORT k STORE k", "|")
	random := rand.New(rand.NewPCG(1, 2))
	c := connect(t, Test(t, "--enable-debug-command", "yes", "--zset-max-listpack-entries", "3").Addr())
	for range 20 {
		for range 100 {
			var line strings.Builder
			for _, letter := range writes[random.IntN(len(writes))] {
				switch letter {
				case 'k':
					line.WriteString("k" + strconv.Itoa(random.IntN(20)))
				case 'n':
					line.WriteString(strconv.Itoa(random.IntN(2000)))
				default:
					line.WriteRune(letter)
				}
			}
			c.do(line.String())
		}
		followed := c.do("INFO keysizes").Text
		c.given("DEBUG RELOAD")
		if counted := c.do("INFO keysizes").Text; followed != counted || !strings.Contains(counted, "distrib") {
			t.Fatalf("after the writes:\n%s\nafter a reload:\n%s", followed, counted)
		}
	}
}
