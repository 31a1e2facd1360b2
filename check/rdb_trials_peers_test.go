//go:build peers

package check_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/respgauge/respgauge/fixtures"
)

var rdbSeed = flag.Uint64("rdb-seed", 1, "the seed of the salvage trials on real servers")

// load makes a running server load an RDB in place of its data.
func (s realServer) load(data []byte) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.Dir, "dump.rdb"), data, 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.must("DEBUG", "RELOAD", "NOSAVE")
}

// Our encoder, Redis 7.2 and Redis 8.8 take turns to write the file, and each file is damaged in several ways.
// Each batch takes the next seed, so that it can be run again alone. The target is for the total of all batches.
func TestSalvageTrials(t *testing.T) {
	if *rdbTrials < 1000 {
		t.Skip("Redis orders its keys anew in each run, so only the long series of make test-salvage can be judged")
	}
	const damagesPerFile, filesPerBatch = 5, 50
	old, recent := startReal(t, "redis-7.2", "--sanitize-dump-payload", "yes"), startReal(t, "redis-8.8", "--sanitize-dump-payload", "yes")
	var score trialScore
	dir := t.TempDir()
	for i := uint64(0); score.trials < *rdbTrials; i++ {
		seed, file := *rdbSeed+i/filesPerBatch, i%filesPerBatch
		random := rand.New(rand.NewPCG(seed, file))
		// Redis 7.2 loads every second file of our encoder's, and Redis 8.8 the others, which have fields that expire.
		server := []realServer{old, old, recent, recent, old, recent}[file%6]
		original := randomRDB(random, file%6 == 3 || file%3 == 2)
		if file%3 > 0 {
			server.load(original)
			server.must("CONFIG", "SET", "rdbcompression", []string{"yes", "no"}[random.IntN(2)])
			original = server.dump()
		}
		for damage := range damagesPerFile {
			if copied := score.add(t, dir, fmt.Sprintf("seed %d, file %d, damage %d", seed, file, damage), original, punch(random, original)); copied != nil {
				server.load(copied)
			}
		}
		if file == filesPerBatch-1 {
			t.Log("so far: ", score)
		}
	}
	score.judge(t)
}

func TestRedisLoadsWhatIsLeftOfALargeKey(t *testing.T) {
	const n = 100_000
	server := startReal(t, "redis-8.8", "--sanitize-dump-payload", "yes")
	random := rand.New(rand.NewPCG(*rdbSeed, 0))
	for _, add := range []string{
		"'HSET', 'large', 'field:' .. i, 'value:' .. i", "'SADD', 'large', 'member:' .. i", "'ZADD', 'large', i, 'member:' .. i",
		"'RPUSH', 'large', 'item:' .. i", "'XADD', 'large', '*', 'n', i",
	} {
		server.must("FLUSHALL")
		server.must("DEBUG", "POPULATE", "50")
		server.must("EVAL", fmt.Sprintf("for i = 1, %d do redis.call(%s) end", n, add), "0")
		original := server.dump()
		key, want := storedKeys(t, original)["large"][0], map[string]bool{}
		for _, element := range elementsOf(t, original) {
			want[element] = true
		}
		for range 2 {
			offset := (key.start + random.IntN(len(key.bytes)-fixtures.PageSize) + fixtures.PageSize) / fixtures.PageSize * fixtures.PageSize
			copied := salvageRDB(t, fixtures.Zero(original, offset, fixtures.PageSize)).output
			server.load(copied)
			got := elementsOf(t, copied)
			isWrong := slices.ContainsFunc(got, func(element string) bool { return !want[element] })
			if t.Logf("%s: %d elements", add, len(got)); isWrong || len(got) < n*98/100 {
				t.Errorf("%s, offset %d: too few elements, or a wrong one: %t", add, offset, isWrong)
			}
		}
	}
}
