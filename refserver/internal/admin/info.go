package admin

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var infoCommands = engine.Handlers{"info": info}

// Sections are Redis's titles in INFO, in its order.
var Sections = []string{
	"Server", "Clients", "Memory", "Persistence", "Threads", "Stats", "Replication", "CPU", "Hotkeys", "Modules",
	"Commandstats", "Errorstats", "Latencystats", "Cluster", "Keyspace", "Keysizes",
}

var infoSources = map[string]func(*engine.Server, *engine.Info){
	"Server":       serverInfo,
	"Clients":      clientsInfo,
	"Threads":      threadsInfo,
	"Stats":        statsInfo,
	"CPU":          cpuInfo,
	"Commandstats": commandStatsInfo,
	"Errorstats":   errorStatsInfo,
	"Latencystats": latencyStatsInfo,
	"Keyspace":     keyspaceInfo,
	"Keysizes":     keySizesInfo,
}

// Report writes the fields that are the engine's and the keyspace's.
func (a *Admin) Report(i *engine.Info) {
	switch source := infoSources[i.Section]; {
	case source != nil:
		source(a.server, i)
	case i.Section == "Memory":
		a.memoryInfo(i)
	case i.Section == "Hotkeys":
		a.hotKeysInfo(i)
	}
}

// ResetStats has nothing to reset.
func (*Admin) ResetStats() {}

func info(c *engine.Call) error {
	asked := func(name string) bool {
		return slices.ContainsFunc(c.Args, func(arg []byte) bool { return strings.EqualFold(string(arg), name) })
	}
	all, usual := asked("all") || asked("everything"), len(c.Args) == 0 || asked("default")
	c.Reply.Verbatim(packed.View(c.Server.Info(func(section string) bool {
		return all || usual && section != "Commandstats" && section != "Latencystats" || asked(section)
	})))
	return nil
}

var (
	executablePath = sync.OnceValues(os.Executable)
	processID      = os.Getpid()
)

func serverInfo(s *engine.Server, i *engine.Info) {
	const day = 24 * time.Hour
	uptime := max(s.Time.Data().Sub(s.Time.Started), 0)
	executable, _ := executablePath()
	port := s.Config.Port
	if port == 0 {
		port = s.Config.TLSPort
	}
	i.Text("redis_version", engine.Version)
	i.Text("respgauge_version", s.Release)
	i.Text("redis_git_sha1", "00000000")
	i.Flag("redis_git_dirty", false)
	i.Text("redis_build_id", runtime.Version())
	i.Text("redis_mode", string(s.Mode))
	i.Text("os", runtime.GOOS+" "+runtime.GOARCH)
	i.Count("arch_bits", strconv.IntSize)
	i.Text("monotonic_clock", "go")
	i.Text("multiplexing_api", "go")
	i.Count("process_id", processID)
	i.Text("process_supervised", "no")
	i.Text("run_id", s.RunID)
	i.Int("tcp_port", port)
	i.Int("server_time_usec", s.Time.Data().UnixMicro())
	i.Int("uptime_in_seconds", int64(uptime/time.Second))
	i.Int("uptime_in_days", int64(uptime/day))
	i.Int("hz", s.Config.Hz)
	i.Int("configured_hz", s.Config.Hz)
	i.Int("lru_clock", lruClock(s.Time.Data()))
	i.Text("executable", executable)
	i.Text("config_file", s.Config.File)
	i.Flag("io_threads_active", false)
	for n, listener := range s.Network.Listeners() {
		i.Text("listener"+strconv.Itoa(n), listener)
	}
}

// lruClock is a time as Redis keeps it for each key: 24 bits of seconds.
func lruClock(t time.Time) int64 {
	return t.Unix() & (1<<24 - 1)
}

func clientsInfo(s *engine.Server, i *engine.Info) {
	const activeFor = 512 * time.Millisecond
	var connected, blocked, tracking, subscribed, watching, timed, active, mostInput, mostOutput int64
	activeSince := s.Time.Network().Add(-activeFor)
	for client := range s.Clients.Each() {
		connected += oneIf(!client.Is(engine.Replica))
		blocked += oneIf(client.Blocked() || client.Paused())
		tracking += oneIf(client.Is(engine.Tracking))
		subscribed += oneIf(client.Subscribed())
		watching += oneIf(client.Watching())
		timed += oneIf(client.BlockedForAWhile())
		active += oneIf(client.LastActive.After(activeSince))
		input, output := client.Buffered()
		mostInput, mostOutput = max(mostInput, input), max(mostOutput, output)
	}
	i.Int("connected_clients", connected)
	i.Int("maxclients", s.Config.MaxClients)
	i.Int("client_recent_max_input_buffer", mostInput)
	i.Int("client_recent_max_output_buffer", mostOutput)
	i.Int("blocked_clients", blocked)
	i.Int("tracking_clients", tracking)
	i.Int("pubsub_clients", subscribed)
	i.Int("watching_clients", watching)
	i.Int("clients_in_timeout_table", timed)
	i.Int("active_clients", active)
	i.Count("total_watched_keys", s.WatchedKeys())
	i.Count("total_blocking_keys", s.Blocking.Keys())
	i.Count("total_blocking_keys_on_nokey", s.Blocking.KeysOnDelete())
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// threadsInfo has the one line of a Redis without io-threads.
func threadsInfo(s *engine.Server, i *engine.Info) {
	i.Textf("io_thread_0", "clients=%d,reads=%d,writes=%d", s.Clients.Len(), s.Stats.Input.Reads, s.Network.Output.Writes.Load())
}

// neverCounted are fields that exporters expect, for things that do not happen here.
var neverCounted = []string{
	"latest_fork_usec", "total_forks",
	"active_defrag_hits", "active_defrag_misses", "active_defrag_key_hits", "active_defrag_key_misses",
	"total_active_defrag_time", "current_active_defrag_time",
	"io_threaded_reads_processed", "io_threaded_writes_processed",
}

func statsInfo(s *engine.Server, i *engine.Info) {
	stats, keys := &s.Stats, &s.Keys.Stats
	var overMemory time.Duration
	if !stats.OverMemorySince.IsZero() {
		overMemory = time.Since(stats.OverMemorySince)
	}
	i.Int("total_connections_received", stats.Connections)
	i.Int("total_commands_processed", stats.Commands)
	i.Int("instantaneous_ops_per_sec", int64(stats.CommandRate.PerSecond()))
	i.Int("total_net_input_bytes", stats.Input.Bytes)
	i.Int("total_net_output_bytes", s.Network.Output.Bytes.Load())
	i.Decimal("instantaneous_input_kbps", stats.InputRate.PerSecond()/1024)
	i.Decimal("instantaneous_output_kbps", stats.OutputRate.PerSecond()/1024)
	i.Int("rejected_connections", stats.RejectedConnections)
	i.Int("expired_subkeys", keys.ExpiredFields)
	i.Int("expired_subkeys_active", keys.SweptFields)
	i.Int("expired_keys", keys.Expired)
	i.Int("expired_keys_active", stats.Expiry.Keys)
	i.Decimal("expired_stale_perc", 100*stats.Expiry.StaleShare)
	i.Int("expired_time_cap_reached_count", stats.Expiry.OutOfTime)
	i.Int("expire_cycle_cpu_milliseconds", stats.Expiry.Time.Milliseconds())
	i.Int("evicted_keys", keys.Evicted)
	i.Int("evicted_clients", stats.EvictedClients)
	i.Int("total_eviction_exceeded_time", (stats.OverMemory + overMemory).Milliseconds())
	i.Int("current_eviction_exceeded_time", overMemory.Milliseconds())
	i.Int("keyspace_hits", keys.Hits)
	i.Int("keyspace_misses", keys.Misses)
	i.Int("total_error_replies", stats.Errors)
	i.Int("dump_payload_sanitizations", stats.PayloadsChecked)
	i.Int("total_reads_processed", stats.Input.Reads)
	i.Int("total_writes_processed", s.Network.Output.Writes.Load())
	i.Int("client_query_buffer_limit_disconnections", stats.QueryLimitDrops)
	i.Int("client_output_buffer_limit_disconnections", stats.OutputLimitDrops)
	i.Int("total_client_processing_events", stats.Input.Batches)
	i.Int("avg_pipeline_length_sum", stats.Input.Requests)
	i.Int("avg_pipeline_length_cnt", stats.Input.Batches)
	i.Decimal("avg_pipeline_length", ratio(stats.Input.Requests, stats.Input.Batches))
	i.Int("slowlog_commands_count", stats.Slow.Count)
	i.Decimal("slowlog_commands_time_ms_max", millis(stats.Slow.Longest))
	i.Decimal("slowlog_commands_time_ms_sum", millis(stats.Slow.Total))
	for _, name := range neverCounted {
		i.Int(name, 0)
	}
}

func millis(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}

func cpuInfo(_ *engine.Server, i *engine.Info) {
	seconds := func(name string, t syscall.Timeval) { i.Textf(name, "%d.%06d", t.Sec, t.Usec) }
	own, children := usageOf(syscall.RUSAGE_SELF), usageOf(syscall.RUSAGE_CHILDREN)
	seconds("used_cpu_sys", own.Stime)
	seconds("used_cpu_user", own.Utime)
	seconds("used_cpu_sys_children", children.Stime)
	seconds("used_cpu_user_children", children.Utime)
}

func commandStatsInfo(s *engine.Server, i *engine.Info) {
	for _, command := range s.Commands.All() {
		stats := command.Stats
		if stats.Calls+stats.Rejected+stats.Failed == 0 {
			continue
		}
		micros, slow := stats.Time.Microseconds(), ""
		if stats.Slow.Count > 0 {
			slow = fmt.Sprintf(",slowlog_count=%d,slowlog_time_ms_sum=%.2f,slowlog_time_ms_max=%.2f",
				stats.Slow.Count, millis(stats.Slow.Total), millis(stats.Slow.Longest))
		}
		i.Textf("cmdstat_"+command.Name, "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d%s",
			stats.Calls, micros, ratio(micros, stats.Calls), stats.Rejected, stats.Failed, slow)
	}
}

// infoSyntax has what would split a field's name, which a script can choose.
var infoSyntax = strings.NewReplacer("#", "_", ":", "_", "\r", "_", "\n", "_")

func errorStatsInfo(s *engine.Server, i *engine.Info) {
	for _, code := range slices.Sorted(maps.Keys(s.Stats.ErrorsByCode)) {
		i.Textf("errorstat_"+infoSyntax.Replace(code), "count=%d", s.Stats.ErrorsByCode[code])
	}
}

func latencyStatsInfo(s *engine.Server, i *engine.Info) {
	if !s.Config.LatencyTracking {
		return
	}
	for _, command := range s.Commands.All() {
		if command.Stats.Latency == nil {
			continue
		}
		var figures []string
		for _, word := range s.Config.LatencyTrackingInfoPercentiles {
			percentile, _ := strconv.ParseFloat(word, 64)
			nanos := command.Stats.Latency.ValueAtPercentile(percentile)
			figures = append(figures, fmt.Sprintf("p%s=%.3f", word, float64(nanos)/1000))
		}
		i.Text("latency_percentiles_usec_"+command.Name, strings.Join(figures, ","))
	}
}

func keyspaceInfo(s *engine.Server, i *engine.Info) {
	for _, db := range s.Keys.DBs() {
		if db.Len() > 0 {
			volatile, averageTTL := db.Volatile()
			i.Textf("db"+strconv.Itoa(db.ID), "keys=%d,expires=%d,avg_ttl=%d,subexpiry=%d", db.Len(), volatile, averageTTL, db.ExpiringHashes())
		}
	}
}

var histogramNames = []struct {
	of   keyspace.SizedType
	name string
}{
	{keyspace.Strings, "strings_sizes"}, {keyspace.Lists, "lists_items"}, {keyspace.Sets, "sets_items"},
	{keyspace.SortedSets, "zsets_items"}, {keyspace.Hashes, "hashes_items"},
}

func keySizesInfo(s *engine.Server, i *engine.Info) {
	var bins []byte
	for _, db := range s.Keys.DBs() {
		if db.Len() == 0 {
			continue
		}
		for _, histogram := range histogramNames {
			bins = bins[:0]
			for length, keys := range db.Sizes(histogram.of) {
				bins = append(appendPowerOfTwo(append(bins, ','), length), '=')
				bins = strconv.AppendInt(bins, int64(keys), 10)
			}
			if len(bins) > 0 {
				i.Text("db"+strconv.Itoa(db.ID)+"_distrib_"+histogram.name, packed.View(bins[1:]))
			}
		}
	}
}

// appendPowerOfTwo spells 1024 as 1K, and so on.
func appendPowerOfTwo(dst []byte, n int64) []byte {
	units := []string{"", "K", "M", "G", "T", "P", "E"}
	for ; n >= 1024; n /= 1024 {
		units = units[1:]
	}
	return append(strconv.AppendInt(dst, n, 10), units[0]...)
}
