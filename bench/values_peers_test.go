//go:build peers

package bench_test

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

// Kvrocks compresses blocks of many values.
func TestAServerThatCompressesStoresAllThatIsSent(t *testing.T) {
	t.Parallel()
	const keys, size = 4000, 500
	for _, ratio := range []float64{1, 4} {
		dir := t.TempDir()
		addr := realservers.Start(t, "kvrocks", "--dir", dir, "--rocksdb.compression", "zstd", "--rocksdb.compression_start_level", "0").Addr()
		runClean(t, bench.Options{Command: only("SET", "__rand_int__", "__data__"), Keys: keys, Requests: keys, Distribution: "sequential",
			ValueSizes: []bench.Sizes{{Min: size, Max: size}}, CompressionRatio: ratio}, disposable(t, addr))
		ask(t, addr, "COMPACT")
		await(t, "the compaction", func() bool { return resp.ParseInfo(ask(t, addr, "INFO"))["is_compacting"] == "no" })
		var stored int64
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".sst" {
				return err
			}
			// A file that the compaction replaced may go at any time.
			if info, err := entry.Info(); err == nil {
				stored = max(stored, info.Size())
			}
			return nil
		})
		if want := keys * size / ratio; err != nil || float64(stored) < want || float64(stored) > 1.4*want {
			t.Errorf("at a ratio of %v, %d bytes are stored of %d: %v", ratio, stored, keys*size, err)
		}
	}
}

// forgetting stands before a server that keeps the first value of each string and field.
func forgetting(t *testing.T, addr string) string {
	t.Helper()
	var first sync.Map
	keep := func(place string, value *string) {
		kept, _ := first.LoadOrStore(place, *value)
		*value = kept.(string)
	}
	return rewriting(t, addr, func(request []string) {
		switch request[0] {
		case "SET":
			keep(request[1], &request[2])
		case "MSET":
			for at := 1; at < len(request); at += 2 {
				keep(request[at], &request[at+1])
			}
		case "HSET":
			for at := 2; at < len(request); at += 2 {
				keep(request[1]+" "+request[at], &request[at+1])
			}
		}
	})
}

func TestALostOverwriteIsCaught(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	for _, options := range []bench.Options{
		small("set"), small("mset"), small("hset"), small("transaction"), small("ycsb_a"), small("ycsb_f"),
		{Mix: "get=9,set=1", Connections: []int{3}, Rate: 5000},
		fileOf(t, "load; SET k:__key__ __data__; operation a; SET k:__key__ __data__ EX 600; GET none"),
		fileOf(t, "operation a; HSET h name __data__ age 3; HINCRBY h visits 1"),
	} {
		options.Keys, options.Requests = 20, 400
		b := run(t, options, disposable(t, forgetting(t, addr)))[0]
		problems := slices.Collect(maps.Keys(b.Problems))
		if b.Wrong == 0 || options.File == "" && !strings.Contains(problems[0], "an overwrite was lost") {
			t.Errorf("%s: %+v, %q", b.Workload, b.Tally, problems)
		}
	}
}

// Many connections write a few keys at once, for longer than the threads remember.
func TestWritesThatCrossRaiseNoFalseAlarm(t *testing.T) {
	t.Parallel()
	for _, peer := range only("redis-8.8", "kvrocks") {
		opened := disposable(t, realservers.Start(t, peer).Addr())
		for _, options := range []bench.Options{
			{Workloads: only("set"), Requests: 20_000, Warmup: 10 * time.Millisecond},
			{Mix: "set=5,get=1,mset=1,transaction=1,ycsb_f=1,hset=1", Rate: 20_000, Rounds: 2},
			{Mix: "set=1,script=1"},
			fileOf(t, "operation a; SET k __data__; GET none; then; SET k __data__; operation b; SET k __data__; DEL k; operation c; SET k __data__"),
			fileOf(t, "operation a; SET k:__key__ __data__; operation b; SET k:__key__ __data__ XX; APPEND k:__key__ x"),
			fileOf(t, "load; SADD s:__key__ __data__; HSET h:__key__ __data__ 1; operation a; SISMEMBER s:__key__ __data__; HGET h:__key__ __data__"),
		} {
			options.Keys, options.Connections, options.Pipelines, options.Threads, options.Seed = 5, []int{12}, []int{4}, 3, 0
			options.Requests = max(options.Requests, 1000)
			if options.Warmup > 0 {
				options.Threads = 1
			}
			if b := run(t, options, opened)[0]; b.Failures() > 0 {
				t.Errorf("%s: %s: %v", peer, b.Workload, b.Problems)
			}
		}
	}
}
