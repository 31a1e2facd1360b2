package admin

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func (a *Admin) memoryCommands() engine.Handlers {
	return engine.Handlers{
		"memory|usage":        memoryUsage,
		"memory|stats":        a.memoryStats,
		"memory|doctor":       a.memoryDoctor,
		"memory|malloc-stats": memoryMallocStats,
		"memory|purge":        a.memoryPurge,
		"memory|help": engine.Help(
			"DOCTOR: Advice on the use of memory.",
			"MALLOC-STATS: The Go runtime's account of its memory.",
			"PURGE: Collects garbage and returns free memory to the system.",
			"STATS: What the memory in use holds.",
			"USAGE <key> [SAMPLES <count>]: An estimate of the bytes that a key and its value take.",
		),
	}
}

// memoryReport is the figures that INFO and MEMORY share, in bytes.
type memoryReport struct {
	used, peak, overhead, dataset int64
	normalClients, replicas       int64
	keys                          int64
	processMemory
}

func (a *Admin) measureMemory() memoryReport {
	s := a.server
	clients := s.Clients.Measure()
	a.process.refresh()
	m := memoryReport{used: s.NotePeak(), normalClients: clients.Normal, replicas: clients.Replicas, processMemory: a.process}
	m.peak, m.dataset = s.Stats.PeakMemory, s.Keys.Size()
	for _, db := range s.Keys.DBs() {
		keys, deadlines := db.Overhead()
		m.dataset -= keys + deadlines
		m.keys += int64(db.Len())
	}
	m.overhead = m.used - m.dataset
	return m
}

func (m memoryReport) peakPercent() float64 {
	return 100 * ratio(m.used, m.peak)
}

func (m memoryReport) datasetPercent() float64 {
	return 100 * ratio(m.dataset, m.used-engine.BaseMemory)
}

func ratio(part, whole int64) float64 {
	return float64(part) / float64(max(whole, 1))
}

func humanBytes(n int64) string {
	return string(engine.AppendHumanSize(nil, n))
}

func (a *Admin) memoryInfo(i *engine.Info) {
	s, m := a.server, a.measureMemory()
	i.Size("used_memory", m.used)
	i.Size("used_memory_rss", m.resident)
	i.Size("used_memory_peak", m.peak)
	i.Int("used_memory_peak_time", s.Stats.PeakMemoryAt.Unix())
	i.Percent("used_memory_peak_perc", m.peakPercent())
	i.Int("used_memory_overhead", m.overhead)
	i.Int("used_memory_startup", engine.BaseMemory)
	i.Int("used_memory_dataset", m.dataset)
	i.Percent("used_memory_dataset_perc", m.datasetPercent())
	i.Int("allocator_allocated", m.allocated)
	i.Int("allocator_active", m.active)
	i.Int("allocator_resident", m.reserved)
	i.Size("total_system_memory", systemMemory())
	i.Size("maxmemory", s.Config.MaxMemory)
	i.Text("maxmemory_policy", s.Config.MaxMemoryPolicy)
	i.Decimal("allocator_frag_ratio", ratio(m.active, m.allocated))
	i.Int("allocator_frag_bytes", m.active-m.allocated)
	i.Decimal("allocator_rss_ratio", ratio(m.reserved, m.active))
	i.Int("allocator_rss_bytes", m.reserved-m.active)
	i.Decimal("rss_overhead_ratio", ratio(m.resident, m.reserved))
	i.Int("rss_overhead_bytes", m.resident-m.reserved)
	i.Decimal("mem_fragmentation_ratio", ratio(m.resident, m.used))
	i.Int("mem_fragmentation_bytes", m.resident-m.used)
	i.Int("mem_not_counted_for_evict", m.replicas)
	i.Int("mem_clients_slaves", m.replicas)
	i.Int("mem_clients_normal", m.normalClients)
	i.Int("mem_clients_normal_shared", 0) // A reply is always a copy.
	i.Int("mem_clients_normal_unshared", m.normalClients)
	i.Text("mem_allocator", "go")
	i.Flag("active_defrag_running", false)
	i.Int("lazyfree_pending_objects", 0) // The collector has no queue.
	i.Int("lazyfreed_objects", s.Keys.Stats.LazyFreed)
}

// memoryUsage needs no samples, because every value keeps its own size.
func memoryUsage(c *engine.Call) error {
	for options := engine.Options(c.Args[1:]); options.More(); {
		if !options.Valued("SAMPLES", 1) {
			return engine.ErrSyntax
		}
		if samples, err := engine.Int(options.Next()); err != nil {
			return err
		} else if samples < 0 {
			return engine.ErrSyntax
		}
	}
	if !c.DB.Exists(c.Args[0]) {
		c.Reply.Null()
	} else {
		c.Reply.Int(c.DB.SizeOf(c.Args[0]))
	}
	return nil
}

func (a *Admin) memoryStats(c *engine.Call) error {
	m, stats := a.measureMemory(), c.Reply.OpenMap()
	stats.Field("peak.allocated").Int(m.peak)
	stats.Field("total.allocated").Int(m.used)
	stats.Field("startup.allocated").Int(engine.BaseMemory)
	stats.Field("clients.slaves").Int(m.replicas)
	stats.Field("clients.normal").Int(m.normalClients)
	for _, db := range c.Server.Keys.DBs() {
		if keys, deadlines := db.Overhead(); keys > 0 {
			stats.Field("db." + strconv.Itoa(db.ID)).Map(2)
			c.Reply.Field("overhead.hashtable.main").Int(keys)
			c.Reply.Field("overhead.hashtable.expires").Int(deadlines)
		}
	}
	stats.Field("overhead.total").Int(m.overhead)
	stats.Field("keys.count").Int(m.keys)
	stats.Field("keys.bytes-per-key").Int(c.Server.Keys.Size() / max(m.keys, 1))
	stats.Field("dataset.bytes").Int(m.dataset)
	stats.Field("dataset.percentage").Double(m.datasetPercent())
	stats.Field("peak.percentage").Double(m.peakPercent())
	stats.Field("allocator.allocated").Int(m.allocated)
	stats.Field("allocator.active").Int(m.active)
	stats.Field("allocator.resident").Int(m.reserved)
	stats.Field("fragmentation").Double(ratio(m.resident, m.used))
	stats.Field("fragmentation.bytes").Int(m.resident - m.used)
	stats.Close()
	return nil
}

func (a *Admin) memoryDoctor(c *engine.Call) error {
	const noticeable = 64 << 20
	m := a.measureMemory()
	report := fmt.Sprintf("%d keys take about %s; the peak was %s.\n", m.keys, humanBytes(m.used), humanBytes(m.peak))
	if m.resident > 2*m.used+noticeable {
		report += fmt.Sprintf("The process holds %s. MEMORY PURGE returns what is free.\n", humanBytes(m.resident))
	}
	if buffers := m.normalClients + m.replicas; buffers > noticeable {
		report += fmt.Sprintf("Connections hold %s. See tot-mem in CLIENT LIST.\n", humanBytes(buffers))
	}
	c.Reply.Verbatim(report)
	return nil
}

func memoryMallocStats(c *engine.Call) error {
	var samples []metrics.Sample
	for _, metric := range metrics.All() {
		if strings.HasPrefix(metric.Name, "/memory/classes/") && metric.Kind == metrics.KindUint64 {
			samples = append(samples, metrics.Sample{Name: metric.Name})
		}
	}
	metrics.Read(samples)
	var report strings.Builder
	for _, sample := range samples {
		fmt.Fprintln(&report, sample.Name, sample.Value.Uint64())
	}
	c.Reply.Verbatim(report.String())
	return nil
}

func (a *Admin) memoryPurge(c *engine.Call) error {
	debug.FreeOSMemory()
	a.process = processMemory{}
	c.Reply.OK()
	return nil
}
