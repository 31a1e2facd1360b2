//go:build peers

package bench_test

import (
	"math"
	"testing"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
)

// The buffers of 500 connections would add over 1,000 bytes to each key.
func TestMemoryPerKeyLeavesOutTheConnections(t *testing.T) {
	t.Parallel()
	const keys, size = 5000, 1000
	for _, peer := range []string{"redis-6.2", "redis-8.8", "valkey-9.1"} {
		options := bench.Options{Workloads: only("get"), Keys: keys, Requests: 2000, Connections: []int{500}, ValueSizes: []bench.Sizes{{Min: size, Max: size}}}
		server := runClean(t, options, disposable(t, realservers.Start(t, peer).Addr()))[0].Server
		if server.KeysAdded != keys || server.BytesPerKey < size || server.BytesPerKey > 1.5*size || server.HitRatio != 1 {
			t.Errorf("%s: got %+v", peer, server)
		}
	}
}

func TestResultsHaveTheHitRatioAndTheServersSettings(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-7.2", "--appendonly", "yes", "--appendfsync", "no", "--io-threads", "2").Addr()
	ask(t, addr, "SET", "there", "1")
	options := bench.Options{Command: only("MGET", "there", "a", "b", "c"), Requests: 100, Rounds: 2}
	server := run(t, options, disposable(t, addr))[0].Server
	if s := server.Settings; math.Abs(server.HitRatio-0.25) > 1e-9 || server.Hits != 200 || s["appendonly"] != "yes" || s["appendfsync"] != "no" || s["io-threads"] != "2" {
		t.Errorf("got %+v", server)
	}
	kvrocks := run(t, options, disposable(t, realservers.Start(t, "kvrocks", "--workers", "3").Addr()))[0].Server
	if s := kvrocks.Settings; s["workers"] != "3" || s["rocksdb.write_options.sync"] != "no" || s["rocksdb.compression"] == "" {
		t.Errorf("got %+v", kvrocks)
	}
}
