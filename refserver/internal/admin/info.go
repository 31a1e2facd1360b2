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

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var infoCommands = engine.Handlers{"info": info}

// Sections are Redis's titles in INFO, in its order.
var Sections = []string{
	"Server", "Clients", "Memory", "Persistence", "Stats", "Replication", "CPU", "Modules",
	"Commandstats", "Errorstats", "Latencystats", "Cluster", "Keyspace",
}

var infoSources = map[string]func(*engine.Server, *engine.Info){
	"Server":       serverInfo,
	"Clients":      clientsInfo,
	"Memory":       memoryInfo,
	"Stats":        statsInfo,
	"CPU":          cpuInfo,
	"Commandstats": commandStatsInfo,
	"Errorstats":   errorStatsInfo,
	"Latencystats": latencyStatsInfo,
	"Keyspace":     keyspaceInfo,
}

// Report writes the fields that are the engine's and the keyspace's.
func (a *Admin) Report(i *engine.Info) {
	if source := infoSources[i.Section]; source != nil {
		source(a.server, i)
	}
}

// ResetStats has nothing to reset.
func (*Admin) ResetStats() {}

func info(c *engine.Call) error {
	asked := map[string]bool{"default": len(c.Args) == 0}
	for _, arg := range c.Args {
		asked[strings.ToLower(string(arg))] = true
	}
	c.Reply.Verbatim(c.Server.Info(func(section string) bool {
		isDefault := section != "commandstats" && section != "latencystats"
		return asked[section] || asked["all"] || asked["everything"] || asked["default"] && isDefault
	}))
	return nil
}

var executablePath = sync.OnceValues(os.Executable)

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
	i.Text("multiplexing_api", "go")
	i.Count("process_id", os.Getpid())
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
}

// lruClock is a time as Redis keeps it for each key: 24 bits of seconds.
func lruClock(t time.Time) int64 {
	return t.Unix() & (1<<24 - 1)
}

func clientsInfo(s *engine.Server, i *engine.Info) {
	var connected, blocked, tracking, mostInput, mostOutput int64
	for _, client := range s.Clients.All() {
		if !client.Is(engine.Replica) {
			connected++
		}
		if client.Blocked() || client.Paused() {
			blocked++
		}
		if client.Is(engine.Tracking) {
			tracking++
		}
		input, output := client.Buffered()
		mostInput, mostOutput = max(mostInput, input), max(mostOutput, output)
	}
	i.Int("connected_clients", connected)
	i.Int("maxclients", s.Config.MaxClients)
	i.Int("client_recent_max_input_buffer", mostInput)
	i.Int("client_recent_max_output_buffer", mostOutput)
	i.Int("blocked_clients", blocked)
	i.Int("tracking_clients", tracking)
	i.Count("total_blocking_keys", s.Blocking.Keys())
}

func statsInfo(s *engine.Server, i *engine.Info) {
	stats, keys := &s.Stats, s.Keys.Stats
	commands, bytesIn, bytesOut := stats.Rates()
	i.Int("total_connections_received", stats.Connections)
	i.Int("total_commands_processed", stats.Commands)
	i.Int("instantaneous_ops_per_sec", int64(commands))
	i.Int("total_net_input_bytes", stats.BytesIn)
	i.Int("total_net_output_bytes", s.Network.BytesOut.Load())
	i.Textf("instantaneous_input_kbps", "%.2f", bytesIn/1024)
	i.Textf("instantaneous_output_kbps", "%.2f", bytesOut/1024)
	i.Int("rejected_connections", stats.RejectedConnections)
	i.Int("expired_keys", keys.Expired)
	i.Int("evicted_keys", keys.Evicted)
	i.Int("evicted_clients", stats.EvictedClients)
	i.Int("keyspace_hits", keys.Hits)
	i.Int("keyspace_misses", keys.Misses)
	i.Int("total_error_replies", stats.Errors)
	i.Int("client_query_buffer_limit_disconnections", stats.QueryLimitDrops)
	i.Int("client_output_buffer_limit_disconnections", stats.OutputLimitDrops)
	// Exporters expect these, which count things that never happen here.
	for _, name := range []string{
		"latest_fork_usec", "total_forks",
		"active_defrag_hits", "active_defrag_misses", "active_defrag_key_hits", "active_defrag_key_misses",
		"io_threaded_reads_processed", "io_threaded_writes_processed",
	} {
		i.Int(name, 0)
	}
}

func cpuInfo(_ *engine.Server, i *engine.Info) {
	for _, of := range []struct {
		who    int
		suffix string
	}{{syscall.RUSAGE_SELF, ""}, {syscall.RUSAGE_CHILDREN, "_children"}} {
		var usage syscall.Rusage
		if syscall.Getrusage(of.who, &usage) == nil {
			i.Textf("used_cpu_sys"+of.suffix, "%d.%06d", usage.Stime.Sec, usage.Stime.Usec)
			i.Textf("used_cpu_user"+of.suffix, "%d.%06d", usage.Utime.Sec, usage.Utime.Usec)
		}
	}
}

func commandStatsInfo(s *engine.Server, i *engine.Info) {
	for _, command := range s.Commands.All() {
		stats := command.Stats
		if stats.Calls+stats.Rejected+stats.Failed == 0 {
			continue
		}
		micros := stats.Time.Microseconds()
		i.Textf("cmdstat_"+command.Name, "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
			stats.Calls, micros, float64(micros)/float64(max(stats.Calls, 1)), stats.Rejected, stats.Failed)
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
			i.Textf("db"+strconv.Itoa(db.ID), "keys=%d,expires=%d,avg_ttl=%d", db.Len(), volatile, averageTTL)
		}
	}
}
