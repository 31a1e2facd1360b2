package memtier

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/secret"
)

// member is a name and its value in JSON. memtier_benchmark's objects have an
// order, names that depend on the run, and a number of decimals for each figure.
type member struct {
	name, value string
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Every string can be encoded.
	return display.PrintableJSON(strings.TrimSpace(out.String()))
}

func text(name, value string) member { return member{name, quote(value)} }

// yesNo is a string too.
func yesNo(name string, value bool) member { return text(name, strconv.FormatBool(value)) }

func whole[N integer](name string, value N) member { return member{name, fmt.Sprint(value)} }

func fixed(name string, value float64, decimals int) member {
	return member{name, strconv.FormatFloat(value, 'f', decimals, 64)}
}

func object(name string, members ...member) member {
	written := lo.Map(members, func(m member, _ int) string { return quote(m.name) + ":" + m.value })
	return member{name, "{" + strings.Join(written, ",") + "}"}
}

// JSON returns memtier_benchmark's --json-out-file for one run or more.
func (c *Config) JSON(runs []Run) ([]byte, error) {
	extent, unit := c.extent()
	members := []member{
		object("configuration", c.settings()...),
		object("run information", whole("Threads", c.Threads), whole("Connections per thread", c.Clients), whole(unit, extent), whole("Format version", 2)),
	}
	for _, s := range c.sections(runs) {
		members = append(members, c.sectionJSON(&s))
	}
	var out bytes.Buffer
	err := json.Indent(&out, []byte(object("", members...).value+"\n"), "", "\t")
	return out.Bytes(), err
}

// Settings returns the lines of --show-config.
func (c *Config) Settings() string {
	return strings.Join(lo.Map(c.settings(), func(m member, _ int) string { return m.name + " = " + strings.Trim(m.value, `"`) + "\n" }), "")
}

func (c *Config) settings() []member {
	load, keys, data := c.Load, c.Load.Keys, c.Load.Data
	var size int
	var sizeRange workload.Sizes
	if c.has("data-size-range") {
		sizeRange = data.Sizes
	} else if data.List == nil {
		size = data.Min
	}
	return []member{
		text("server", c.Host), whole("port", c.Port), text("uri", secret.HideInTarget(c.URI, c.Password)), text("unix socket", c.Socket),
		text("protocol", c.Protocol), text("out_file", c.OutFile),
		yesNo("tls", c.TLS.Enabled), text("cert", c.TLS.Cert), text("key", c.TLS.Key), text("cacert", c.TLS.CACert),
		yesNo("tls_skip_verify", c.TLS.Insecure), text("sni", c.TLS.ServerName),
		whole("run_count", c.Runs), whole("requests", load.Requests), whole("rate_limit", load.RateLimit),
		whole("clients", c.Clients), whole("threads", c.Threads), whole("test_time", int64(load.Duration.Seconds())),
		text("ratio", fmt.Sprintf("%d:%d", c.sets, c.gets)), whole("pipeline", c.Pipeline),
		whole("data_size", size), whole("data_offset", c.offset), yesNo("random_data", data.Random),
		text("data_size_range", fmt.Sprintf("%d:%d", sizeRange.Min, sizeRange.Max)), text("data_size_list", data.List.String()),
		text("data_size_pattern", lo.Ternary(data.GrowsWithKey, "S", "R")), text("expiry_range", fmt.Sprintf("%d:%d", c.expiry.Min, c.expiry.Max)),
		text("key_prefix", keys.Prefix), whole("key_minimum", keys.First), whole("key_maximum", keys.Last), text("key_pattern", c.pattern),
		fixed("key_stddev", keys.Deviation, 6), fixed("key_median", keys.Median, 6), fixed("key_zipf_exp", keys.Exponent, 6),
		whole("reconnect_interval", c.Reconnect), whole("connection_timeout", c.Timeout), whole("multi_key_get", c.multiKeyGet),
		text("authenticate", lo.Ternary(c.Password == "", "", secret.Hidden)), whole("select-db", c.DB), yesNo("print-all-runs", c.PrintAllRuns),
	}
}

func (c *Config) sectionJSON(s *section) member {
	start, length := s.start.UnixMilli(), int64(s.seconds*1000)
	members := []member{object("Runtime",
		whole("Start time", start), whole("Finish time", start+length), whole("Total duration", length),
		text("Time unit", "MILLISECONDS"), yesNo("Interrupted", s.interrupted),
	)}
	for i := range s.rows {
		members = append(members, c.rowJSON(s, &s.rows[i]))
	}
	if c.HideHistogram {
		return object(s.title, members...)
	}
	for _, r := range s.rows[:len(s.rows)-1] {
		points := lo.Map(r.distribution(), func(point hdrhistogram.Bracket, _ int) string {
			return object("", fixed("<=msec", milliseconds(point.ValueAt), 3), fixed("percent", point.Quantile, 3)).value
		})
		members = append(members, member{r.name, "[" + strings.Join(points, ",") + "]"})
	}
	return object(s.title, members...)
}

func (c *Config) rowJSON(s *section, r *row) member {
	volume := r.volume()
	var redirects, disconnects int64
	if r == s.total() {
		redirects, disconnects = s.tally.Redirects, s.tally.Disconnects
	}
	members := []member{
		whole("Count", volume.Requests), fixed("Ops/sec", s.perSecond(volume.Requests), 2),
		fixed("Hits/sec", s.perSecond(r.flow.Hits), 2), fixed("Misses/sec", s.perSecond(r.flow.Misses), 2),
	}
	if c.Cluster {
		members = append(members, fixed("MOVED/sec", s.perSecond(redirects), 2), fixed("ASK/sec", 0, 2))
	}
	members = append(members, fixed("Connection Errors/sec", s.perSecond(disconnects), 2), whole("Connection Errors", disconnects))
	members = append(members, fixed("Latency", milliseconds(r.latency.Mean()), 3))
	members = append(members, latencies(r.latency)...)
	bothWays := s.kilobytesPerSecond(volume.Sent + volume.Received)
	return object(r.label(), append(members,
		fixed("KB/sec", bothWays, 2), fixed("KB/sec RX/TX", bothWays, 2),
		fixed("KB/sec RX", s.kilobytesPerSecond(volume.Received), 2), fixed("KB/sec TX", s.kilobytesPerSecond(volume.Sent), 2),
		object("Time-Serie", c.seconds(r)...),
		object("Percentile Latencies", append(c.percentiles(r.latency), object("Histogram log format", text("Compressed Histogram", compress(r.latency))))...),
	)...)
}

func latencies(h *hdrhistogram.Histogram) []member {
	mean := milliseconds(h.Mean())
	return []member{
		fixed("Average Latency", mean, 3), whole("Accumulated Latency", int64(mean*float64(h.TotalCount()))),
		fixed("Min Latency", milliseconds(h.Min()), 3), fixed("Max Latency", milliseconds(h.Max()), 3),
	}
}

// percentiles leaves out one whose name, of two decimals, another has taken.
func (c *Config) percentiles(h *hdrhistogram.Histogram) []member {
	members := lo.Map(c.Percentiles, func(percentile float64, _ int) member {
		// The name is cut, not rounded, so that p99.999 does not become p100.00.
		name := fmt.Sprintf("p%.3f", percentile)
		return fixed(name[:min(len(name), len("p99.99"))], milliseconds(h.ValueAtPercentile(percentile)), 3)
	})
	return lo.UniqBy(members, func(m member) string { return m.name })
}

func (c *Config) seconds(r *row) []member {
	return lo.Map(r.flow.Seconds, func(volume workload.Volume, i int) member {
		members := []member{whole("Bytes RX", volume.Received), whole("Bytes TX", volume.Sent), whole("Count", volume.Requests)}
		if i < len(r.series) && r.series[i].Latency.Count > 0 {
			h := decode(r.series[i].Latency)
			members = append(append(members, latencies(h)...), c.percentiles(h)...)
		}
		return object(strconv.Itoa(i), members...)
	})
}

func compress(h *hdrhistogram.Histogram) string {
	// Encoding writes to memory, and fails only for an unknown version.
	encoded, _ := inMicroseconds(h).Encode(hdrhistogram.V2CompressedEncodingCookieBase)
	return string(encoded)
}
