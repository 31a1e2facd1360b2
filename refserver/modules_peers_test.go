//go:build peers && cgo

package refserver

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

func TestTheProbeHoldsInRedis(t *testing.T) {
	probeAPI(t, realservers.Start(t, "redis-7.2", probeArgs(t)...).Addr())
}

func TestTriesPassBothWays(t *testing.T) {
	formats := map[string][]string{
		"snapshot":        nil,
		"log of commands": {"--appendonly", "yes", "--aof-use-rdb-preamble", "no"},
		"log with a base": {"--appendonly", "yes"},
	}
	for _, peer := range []string{"redis-7.2", "redis-8.8"} {
		for format, directives := range formats {
			t.Run(peer+" "+format, func(t *testing.T) {
				args := func(dir string, encoding string) []string {
					common := []string{"--dir", dir, "--enable-debug-command", "yes", "--loadmodule", moduleFile(t, "trie"), "ENCODING", encoding}
					return append(common, directives...)
				}
				dir := t.TempDir()
				ours := withModules(t, args(dir, "0")...)
				want := writeTries(connect(t, ours.Addr()), directives != nil)
				ours.Kill()
				connect(t, realservers.Start(t, peer, args(dir, "1")...).Addr()).expect("DEBUG DIGEST", "+"+want)

				dir = t.TempDir()
				theirs := realservers.Start(t, peer, args(dir, "1")...)
				if got := writeTries(connect(t, theirs.Addr()), directives != nil); got != want {
					t.Fatalf("the same commands gave the digest %s there, and %s here", got, want)
				}
				theirs.Kill()
				connect(t, withModules(t, args(dir, "0")...).Addr()).expect("DEBUG DIGEST", "+"+want)
			})
		}
	}
}

// writeTries fills a server, has it write its files, and returns its digest.
func writeTries(c *session, rewrite bool) string {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c.given(fmt.Sprintf(`TRIE.INSERT t%d %o %o "\x00\xff%d"`, random.IntN(20), random.IntN(500), random.IntN(5000), random.IntN(9)))
	}
	c.given("EXPIRE t1 10000", `TRIE.INSERT t2 ""`, "SET plain 1", "MOVE t3 4", "SAVE")
	if rewrite {
		c.given("BGREWRITEAOF")
		c.awaitInfo("aof_rewrite_in_progress", "0")
	}
	return c.do("DEBUG DIGEST").Text
}

var searches = []string{
	"FT.SEARCH books river SORTBY year LIMIT 0 20",
	`FT.SEARCH books "stone -cloud" NOCONTENT SORTBY year DESC LIMIT 0 500`,
	`FT.SEARCH books "@title:(gard*|running)" RETURN 1 title SORTBY year`,
	`FT.SEARCH books "@year:[1100 (1140]" SORTBY year LIMIT 0 100`,
	`FT.SEARCH books "@kind:{poem|play} river" NOCONTENT SORTBY year LIMIT 0 500`,
	`FT.SEARCH books "@place:[13.4 52.5 150 km]" NOCONTENT SORTBY year LIMIT 0 500`,
	`FT.SEARCH books "@year:[1007 1007]" WITHSCORES`,
	`FT.AGGREGATE books * GROUPBY 1 @kind REDUCE COUNT 0 AS n REDUCE AVG 1 @year AS mean SORTBY 2 @kind ASC`,
	`FT.AGGREGATE books river APPLY @year*2 AS twice SORTBY 2 @twice DESC MAX 5`,
	"FT.SEARCH attic stone NOCONTENT SORTBY year LIMIT 0 500",
	"FT.SEARCH cellar cloud NOCONTENT SORTBY year LIMIT 0 500",
	"FT.SEARCH shed garden NOCONTENT SORTBY year LIMIT 0 500",
	"FT.GET books books:7",
	"FT.SEARCH nonesuch river",
	`FT.SEARCH books "@year:["`,
	"FT.SUGGET hints riv",
}

func TestRediSearchAnswersAsInRedis(t *testing.T) {
	module := filepath.Join(realservers.Root(), ".cache", "peers", "redisearch", "redisearch.so")
	if _, err := os.Stat(module); err != nil {
		t.Fatalf("RediSearch is not installed (run `make peers`): %v", err)
	}
	// By default a search ends after half a second with what it has, which a busy machine can make it do.
	load := []string{"--loadmodule", module, "TIMEOUT", "60000"}
	redis := realservers.Start(t, "redis-7.2", load...).Addr()
	fillIndexes(t, redis, nil)
	want := search(connect(t, redis))
	if hits := connect(t, redis).do(searches[5]).Items[0].Int; hits == 0 || hits == books {
		t.Fatalf("the search by place finds %d books, which tells nothing", hits)
	}
	expectAnswers := func(addr, when string) {
		for i, got := range search(connect(t, addr)) {
			if got != want[i] {
				t.Errorf("%s, %s:\n got %s\nwant %s", when, searches[i], got, want[i])
			}
		}
	}

	dir, args := t.TempDir(), append([]string{"--appendonly", "yes"}, load...)
	server, _ := startIn(t, dir, args...)
	fillIndexes(t, server.Addr(), func(c *session) { search(c) })
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { expectAnswers(server.Addr(), "with other clients") })
	}
	group.Wait()
	check(t, server.Close())

	server, c := startIn(t, dir, args...)
	expectAnswers(server.Addr(), "after replaying the log")
	c.given("CONFIG SET aof-use-rdb-preamble no", "BGREWRITEAOF")
	c.awaitInfo("aof_rewrite_in_progress", "0")
	c.awaitInfo("aof_last_bgrewrite_status", "ok")
	server.Kill()
	server, c = startIn(t, dir, args...)
	expectAnswers(server.Addr(), "after a rewrite that the module would have aborted")
	c.given("SAVE")
	server.Kill()
	server, _ = startIn(t, dir, load...)
	expectAnswers(server.Addr(), "after loading the snapshot")
	server.Kill()
	expectAnswers(realservers.Start(t, "redis-7.2", append([]string{"--dir", dir}, load...)...).Addr(), "in Redis, on our snapshot")
}

const books = 400

// fillIndexes has several clients add the books at once, and do something else now and then.
// Each has its own index: RediSearch, in Redis too, may list a book twice if clients add to one index together.
func fillIndexes(t *testing.T, addr string, meanwhile func(*session)) {
	words, kinds := strings.Fields("river stone cloud garden runs lamp winter"), strings.Fields("poem play novel")
	connect(t, addr).given("FT.SUGADD hints river 2", "FT.SUGADD hints rivet 1")
	var group sync.WaitGroup
	for _, index := range []string{"books", "attic", "cellar", "shed"} {
		c := connect(t, addr)
		c.given("FT.CREATE " + index + " SCHEMA title TEXT year NUMERIC SORTABLE kind TAG SORTABLE place GEO")
		group.Go(func() {
			for i := range books {
				c.given(fmt.Sprintf(`FT.ADD %s %[1]s:%d 1 FIELDS title "%s %s" year %d kind %s place %.2f,52.5`,
					index, i, words[i%7], words[i/7%7], 1000+i, kinds[i%3], 10+float64(i)/50))
				if meanwhile != nil && i%161 == 80 {
					meanwhile(c)
				}
			}
		})
	}
	group.Wait()
	connect(t, addr).given("FT.DEL books books:14 DD")
}

func search(c *session) (replies []string) {
	for _, line := range searches {
		replies = append(replies, strconv.Quote(string(resp.AppendValue(nil, c.do(line)))))
	}
	return replies
}
