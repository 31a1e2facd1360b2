package admin

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var memoryCommands = engine.Handlers{
	"memory|usage":        memoryUsage,
	"memory|stats":        memoryStats,
	"memory|doctor":       memoryDoctor,
	"memory|malloc-stats": memoryMallocStats,
	"memory|purge":        memoryPurge,
	"memory|help": engine.Help(
		"DOCTOR: Advice on the use of memory.",
		"MALLOC-STATS: The Go runtime's account of its memory.",
		"PURGE: Collects garbage and returns free memory to the system.",
		"STATS: What the memory in use holds.",
		"USAGE <key> [SAMPLES <count>]: An estimate of the bytes that a key and its value take.",
	),
}

// memoryReport is the figures that INFO and MEMORY share, in bytes.
type memoryReport struct {
	used, peak, overhead, dataset int64
	normalClients, replicas       int64
	resident                      int64 // of the whole process; zero where unknown
	keys                          int64
}

func measureMemory(s *engine.Server) memoryReport {
	clients := s.Clients.Measure()
	m := memoryReport{used: s.UsedMemory(), normalClients: clients.Normal, replicas: clients.Replicas, resident: residentMemory()}
	s.Stats.PeakMemory = max(s.Stats.PeakMemory, m.used)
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
	return 100 * float64(m.used) / float64(m.peak)
}

func (m memoryReport) datasetPercent() float64 {
	return 100 * float64(m.dataset) / float64(max(m.used-engine.BaseMemory, 1))
}

func (m memoryReport) fragmentation() float64 {
	return float64(m.resident) / float64(m.used)
}

func residentMemory() int64 {
	var mapped, resident int64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &mapped, &resident)
	return resident * int64(os.Getpagesize())
}

var systemMemory = sync.OnceValue(func() int64 {
	var kibibytes int64
	text, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(text), "MemTotal: %d", &kibibytes)
	return kibibytes << 10
})

// humanBytes spells a size as INFO does.
func humanBytes(n int64) string {
	if n < 1024 {
		return strconv.FormatInt(n, 10) + "B"
	}
	size, units := float64(n)/1024, "KMGTP"
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	return fmt.Sprintf("%.2f%c", size, units[0])
}

func memoryInfo(s *engine.Server, i *engine.Info) {
	m := measureMemory(s)
	size := func(name string, n int64) {
		i.Int(name, n)
		i.Text(name+"_human", humanBytes(n))
	}
	size("used_memory", m.used)
	size("used_memory_rss", m.resident)
	size("used_memory_peak", m.peak)
	i.Textf("used_memory_peak_perc", "%.2f%%", m.peakPercent())
	i.Int("used_memory_overhead", m.overhead)
	i.Int("used_memory_startup", engine.BaseMemory)
	i.Int("used_memory_dataset", m.dataset)
	i.Textf("used_memory_dataset_perc", "%.2f%%", m.datasetPercent())
	size("total_system_memory", systemMemory())
	size("maxmemory", s.Config.MaxMemory)
	i.Text("maxmemory_policy", s.Config.MaxMemoryPolicy)
	i.Textf("mem_fragmentation_ratio", "%.2f", m.fragmentation())
	i.Int("mem_fragmentation_bytes", m.resident-m.used)
	i.Int("mem_not_counted_for_evict", m.replicas)
	i.Int("mem_clients_slaves", m.replicas)
	i.Int("mem_clients_normal", m.normalClients)
	i.Text("mem_allocator", "go")
	for _, name := range []string{
		"active_defrag_running", "lazyfree_pending_objects", "lazyfreed_objects",
	} {
		i.Int(name, 0)
	}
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

func memoryStats(c *engine.Call) error {
	m, stats := measureMemory(c.Server), c.Reply.OpenMap()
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
	stats.Field("fragmentation").Double(m.fragmentation())
	stats.Field("fragmentation.bytes").Int(m.resident - m.used)
	stats.Close()
	return nil
}

func memoryDoctor(c *engine.Call) error {
	const noticeable = 64 << 20
	m := measureMemory(c.Server)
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

func memoryPurge(c *engine.Call) error {
	debug.FreeOSMemory()
	c.Reply.OK()
	return nil
}
