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
	u := usage{}
	for _, node := range s.target.Nodes() {
		// A node that fails here shows in the requests' counts.
		if info, err := s.target.Info(ctx, node); err == nil {
			u[node] = info
		}
	}
	return u
}

// since fills in what the nodes used after an earlier moment. A node that was
// restarted in between counts less than it had, and is left out.
func (u usage) since(before usage, server *reports.Server) {
	for node, info := range u {
		server.Memory += info.Int("used_memory")
		if earlier := before[node]; earlier != nil {
			server.CPUSeconds += max(0, cpuSeconds(info)-cpuSeconds(earlier))
			server.Evicted += max(0, info.Int("evicted_keys")-earlier.Int("evicted_keys"))
		}
	}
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
