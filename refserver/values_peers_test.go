//go:build peers

package refserver

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

var currentOracles = []string{"redis-7.2", "redis-8.8", "valkey-9.1"}

// call is do for words that may hold any bytes.
func (s *session) call(words ...string) resp.Value {
	s.t.Helper()
	reply, err := s.Must(words...)
	check(s.t, err)
	return reply
}

func TestHyperLogLogsCarryBothWays(t *testing.T) {
	for _, peer := range currentOracles {
		ours, theirs := connect(t, Test(t).Addr()), connect(t, realservers.Start(t, peer).Addr())
		added := 0
		// The last two sizes are dense.
		for _, size := range []int{0, 10, 1000, 5000, 200_000} {
			add := []string{"PFADD", "visitors"}
			for ; added < size; added++ {
				add = append(add, strconv.Itoa(added))
			}
			ours.call(add...)
			theirs.call(add...)
			a, b := ours.call("GET", "visitors").Text, theirs.call("GET", "visitors").Text
			if a != b {
				t.Fatalf("%s has other bytes for %d elements", peer, size)
			}
			// Each goes on from the other's bytes.
			ours.call("SET", "visitors", b)
			theirs.call("SET", "visitors", a)
			if got, want := ours.call("PFCOUNT", "visitors").Int, theirs.call("PFCOUNT", "visitors").Int; got != want {
				t.Errorf("%d elements count as %d, and in %s as %d", size, got, peer, want)
			}
		}
	}
}

func fillWithEveryType(c *session) {
	for _, size := range []int{3, 700} {
		for n := range size {
			for _, format := range []string{
				"RPUSH list%d %d", "SADD ints%d %d", "SADD set%d m%d", "HSET hash%d f%d v", "PFADD hll%d %d", "SETBIT bits%d %d 1",
				"ZADD zset%d %[2]de-9 m%[2]d", "GEOADD geo%d 1.%[2]d 2.%[2]d m%[2]d", "XADD stream%d 1-%d1 f v",
			} {
				c.given(fmt.Sprintf(format, size, n))
			}
		}
	}
	c.given("XGROUP CREATE stream700 g 0", "XREADGROUP GROUP g ada COUNT 5 STREAMS stream700 >", "XDEL stream700 1-21",
		"GEORADIUS geo700 0 0 900 km STOREDIST distances")
}

func TestMigrateCarriesEveryType(t *testing.T) {
	server := Test(t, allowDebug...)
	ours := connect(t, server.Addr())
	fillWithEveryType(ours)
	everything := ` "" 0 30000 COPY KEYS ` + strings.Join(ours.do("KEYS *").Texts(), " ")
	for _, peer := range currentOracles {
		addr := realservers.Start(t, peer, allowDebug...).Addr()
		theirs := connect(t, addr)
		ours.given("SELECT 0", "MIGRATE "+hostAndPort(addr)+everything)
		expectSameData(t, theirs, ours)
		if peer != "valkey-9.1" { // Its payloads have a version that Redis refuses.
			ours.given("FLUSHALL")
			theirs.given("SELECT 0", "MIGRATE "+hostAndPort(server.Addr())+everything)
			expectSameData(t, ours, theirs)
		}
	}
}
