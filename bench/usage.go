package bench

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// identityFields are the fields of INFO that bear on a server's speed.
var identityFields = strings.Fields(`
	redis_version redis_git_sha1 redis_build_id redis_mode server_mode os arch_bits gcc_version
	multiplexing_api mem_allocator io_threads_active aof_enabled maxmemory maxmemory_policy`)

// usage is the INFO of each node that answered.
type usage map[string]resp.Info

func (s *session) usage(ctx context.Context) usage {
	return usageOf(ctx, s.target)
}

func usageOf(ctx context.Context, t *target.Target) usage {
	u := usage{}
	for _, node := range t.Nodes() {
		// A node that fails here shows in the requests' counts.
		if info, err := t.Info(ctx, node); err == nil {
			u[node] = info
		}
	}
	return u
}

// since fills in what the nodes used after an earlier moment. A node that was
// restarted or replaced in between has other counts, and is left out.
func (u usage) since(before usage, server *reports.Server) {
	for node, info := range u {
		server.Memory += info.Int("used_memory")
		if earlier := before[node]; earlier != nil && earlier["run_id"] == info["run_id"] {
			server.CPUSeconds += max(0, cpuSeconds(info)-cpuSeconds(earlier))
			grown := func(field string) int64 { return max(0, info.Int(field)-earlier.Int(field)) }
			server.Evicted += grown("evicted_keys")
			server.Hits += grown("keyspace_hits")
			server.Misses += grown("keyspace_misses")
		}
	}
}

const (
	// fewestKeys tells a data set from a few collections that a workload keeps filling.
	fewestKeys = 1000
	// leastGrowth outweighs what a server allocates once, such as a latency histogram
	// for each command. That was 64 KiB for GET and SET on Redis 8.8.
	leastGrowth = 512 << 10
)

// noteGrowth gives a target's results the memory that each of the run's keys took.
// Neither moment may have the run's connections, whose buffers can outweigh its keys.
func (u usage) noteGrowth(unloaded usage, t *target.Target, results []reports.Benchmark) {
	var keys, bytes int64
	for node, info := range u {
		if earlier := unloaded[node]; earlier != nil && earlier["run_id"] == info["run_id"] {
			keys += lo.Sum(lo.Values(info.KeysByDatabase())) - lo.Sum(lo.Values(earlier.KeysByDatabase()))
			bytes += storedBytes(info) - storedBytes(earlier)
		}
	}
	for i := range results {
		if b := &results[i]; b.Target == t.Name && keys >= fewestKeys && bytes >= leastGrowth {
			b.Server.KeysAdded, b.Server.BytesPerKey = keys, display.Ratio(bytes, keys)
		}
	}
}

// storedBytes leaves out the buffers of the AOF and of replicas.
func storedBytes(info resp.Info) int64 {
	return info.Int("used_memory") - info.Int("mem_not_counted_for_evict")
}

// settingNames are those that say how a server persists and how many threads it
// has: Redis's and Valkey's, and then those of Kvrocks.
var settingNames = strings.Fields(`
	save appendonly appendfsync io-threads io-threads-do-reads
	workers rocksdb.write_options.sync rocksdb.write_options.disable_wal rocksdb.compression`)

// serverSettings asks once, and only a server whose INFO tells of persistence. One
// that is still being written may die of a command that it lacks.
func (s *session) serverSettings(ctx context.Context, u usage) map[string]string {
	persists := lo.SomeBy(lo.Values(u), func(info resp.Info) bool { return info["loading"] != "" })
	if s.settings == nil && persists && s.stopped == "" {
		s.settings = s.target.Settings(ctx, settingNames...)
	}
	return s.settings
}

func cpuSeconds(info resp.Info) float64 {
	var total float64
	for _, field := range []string{"used_cpu_sys", "used_cpu_user"} {
		// The bounds keep NaN and infinity out of the results.
		if seconds, err := strconv.ParseFloat(info[field], 64); err == nil && seconds > 0 && seconds < 1e12 {
			total += seconds
		}
	}
	return total
}

// instance returns a digest of the nodes' run IDs, or nothing if they have none.
func (u usage) instance() string {
	ids := lo.Compact(lo.MapToSlice(u, func(_ string, info resp.Info) string { return info["run_id"] }))
	if len(ids) == 0 {
		return ""
	}
	slices.Sort(ids)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(ids, " "))))
}

// identity is that of the first node.
func (u usage) identity(t *target.Target) map[string]string {
	if len(u) == 0 {
		return nil
	}
	info := u[slices.Min(slices.Collect(maps.Keys(u)))]
	return lo.MapValues(lo.PickByKeys(info, identityFields), func(value, _ string) string { return t.Redact(value) })
}
