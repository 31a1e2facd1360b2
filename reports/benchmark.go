package reports

import (
	"time"

	"github.com/respgauge/respgauge/internal/display"
)

// Mode is how a benchmark's load was offered.
type Mode string

// The modes.
const (
	// ClosedLoop sends a request when the last is answered. It finds the
	// throughput, and its latency understates a stall.
	ClosedLoop Mode = "closed-loop"
	// FixedRate sends on a schedule, and counts latency from when a request was due.
	FixedRate Mode = "fixed-rate"
	// RateSearch is the highest fixed rate that held a latency objective.
	RateSearch Mode = "rate-search"
)

// Benchmark is one workload on one target under one load, over all its rounds.
type Benchmark struct {
	Target   string `json:"target"`
	Workload string `json:"workload"`
	// Title is the workload's name in redis-benchmark's output.
	Title string `json:"title,omitempty"`
	Mode  Mode   `json:"mode,omitempty"`
	Tally
	OpsPerSec float64 `json:"ops_per_sec"`
	Latency   Latency `json:"latency_us"`
	// Service counts from when a request was sent, and Lag is how late the
	// generator sent it. A closed loop has neither.
	Service Latency `json:"service_us,omitzero"`
	Lag     Latency `json:"lag_us,omitzero"`
	Traffic Traffic `json:"traffic,omitzero"`

	Started time.Time `json:"started,omitzero"`
	Seconds float64   `json:"seconds"`
	// Behind is how many seconds late a fixed rate sent the last of a count of
	// requests, less a grace of a tenth of a second.
	Behind   float64  `json:"behind_seconds,omitempty"`
	Settings Settings `json:"settings"`
	// Commands counts by name those that a workload file, a log or a suite held.
	Commands  map[string]int `json:"commands,omitempty"`
	Server    Server         `json:"server"`
	Generator Generator      `json:"generator"`

	// Series has each second of the run, round after round.
	Series []Second `json:"series,omitempty"`
	// Operations divides a mix, and Nodes a cluster.
	Operations []Breakdown `json:"operations,omitempty"`
	Nodes      []Breakdown `json:"nodes,omitempty"`
	// Rounds has each repeat, and Interval the 95% confidence interval of their
	// mean throughput.
	Rounds      []Round      `json:"rounds,omitempty"`
	Interval    *Interval    `json:"ops_per_sec_interval,omitempty"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
	Search      *Search      `json:"search,omitempty"`
	Cache       *Cache       `json:"cache,omitempty"`
	Failovers   []Failover   `json:"failovers,omitempty"`

	// Problems counts the first few distinct failures.
	Problems map[string]int64 `json:"problems,omitempty"`
	// Incomplete says why the run ended early, if it did.
	Incomplete string `json:"incomplete,omitempty"`
	// Caveats says what was not checked or was excused, and why.
	Caveats []string `json:"caveats,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

// AddProblems counts more failures by their messages.
func (b *Benchmark) AddProblems(problems map[string]int64) {
	for text, count := range problems {
		if b.Problems == nil {
			b.Problems = map[string]int64{}
		}
		b.Problems[text] += count
	}
}

// Tally says what became of the requests.
type Tally struct {
	// Ops counts correct replies only. Misses are those among them that found nothing.
	Ops    int64 `json:"ops"`
	Misses int64 `json:"misses"`
	// Errors are error replies, and Wrong those of the wrong type or content,
	// or that lack data which the server had acknowledged.
	Errors   int64 `json:"errors"`
	Wrong    int64 `json:"wrong"`
	Timeouts int64 `json:"timeouts"`
	// Unanswered requests were cut off by a lost connection or the run's end.
	// Unsent ones were due, and still waited for their turn at the end.
	Unanswered int64 `json:"unanswered"`
	Unsent     int64 `json:"unsent"`

	Deliveries  int64 `json:"deliveries,omitempty"`
	Undelivered int64 `json:"undelivered,omitempty"`
	Disconnects int64 `json:"disconnects,omitempty"`
	Redirects   int64 `json:"redirects,omitempty"`
	// Loaded, Warmup and Upkeep are requests that were not timed: those that
	// filled the server, warmed it up, and trimmed or refilled a collection.
	Loaded int64 `json:"loaded,omitempty"`
	Warmup int64 `json:"warmup,omitempty"`
	Upkeep int64 `json:"upkeep,omitempty"`
	// ReadBack counts the untimed requests that checked writes afterwards.
	ReadBack int64 `json:"read_back,omitempty"`
}

// Failures is the number of requests that went wrong.
func (t Tally) Failures() int64 {
	return t.Errors + t.Wrong + t.Timeouts + t.Unanswered + t.Undelivered
}

// Add adds another tally to t.
func (t *Tally) Add(other Tally) {
	t.AddFailures(other)
	t.Ops += other.Ops
	t.Misses += other.Misses
	t.Unsent += other.Unsent
	t.Deliveries += other.Deliveries
	t.Redirects += other.Redirects
	t.Loaded += other.Loaded
	t.Warmup += other.Warmup
	t.Upkeep += other.Upkeep
	t.ReadBack += other.ReadBack
}

// AddFailures adds only what went wrong, as from a warm-up.
func (t *Tally) AddFailures(other Tally) {
	t.Errors += other.Errors
	t.Wrong += other.Wrong
	t.Timeouts += other.Timeouts
	t.Unanswered += other.Unanswered
	t.Undelivered += other.Undelivered
	t.Disconnects += other.Disconnects
}

// Traffic is the bytes of the requests and of the replies, without those of TCP and TLS.
type Traffic struct {
	Sent           int64   `json:"sent_bytes"`
	Received       int64   `json:"received_bytes"`
	SentPerSec     float64 `json:"sent_bytes_per_sec"`
	ReceivedPerSec float64 `json:"received_bytes_per_sec"`
}

// Add adds other counts to t.
func (t *Traffic) Add(other Traffic) {
	t.Sent += other.Sent
	t.Received += other.Received
}

// Settings is what it takes to repeat a benchmark. For a shard, they are the
// settings of the whole run.
type Settings struct {
	Connections  int    `json:"connections"`
	Pipeline     int    `json:"pipeline"`
	Threads      int    `json:"threads"`
	Protocol     int    `json:"protocol"`
	Keys         int64  `json:"keys"`
	Distribution string `json:"distribution"`
	// ValueSize is a number of bytes, or a range such as "100-1000".
	ValueSize string `json:"value_size"`
	// Compression is the ratio by which the values can be compressed.
	Compression float64 `json:"compression_ratio,omitempty"`
	Seed        uint64  `json:"seed"`
	Requests    int64   `json:"requests,omitempty"`
	Duration    float64 `json:"duration_seconds,omitempty"`
	Warmup      float64 `json:"warmup_seconds,omitempty"`
	Rate        float64 `json:"rate,omitempty"`
	// RampTo is the rate at the end, if it changed evenly from Rate.
	RampTo float64 `json:"ramp_to,omitempty"`
	// ReplaySpeed is set if a log kept its timing. Rate is then its mean.
	ReplaySpeed float64 `json:"replay_speed,omitempty"`
	// ReadReplicas says that replicas answered the operations that only read.
	ReadReplicas bool `json:"read_replicas,omitempty"`
	// Dump is a digest of the file that the server started from.
	Dump string `json:"dump,omitempty"`
	// Share is the part of the measured throughput that Rate was set to, if it was.
	Share     float64 `json:"share,omitempty"`
	Poisson   bool    `json:"poisson,omitempty"`
	Exponent  float64 `json:"zipf_exponent,omitempty"`
	Reconnect bool    `json:"reconnect,omitempty"`
	NoLoad    bool    `json:"no_load,omitempty"`
	Tracking  bool    `json:"tracking,omitempty"`
	// Digest stands for the commands of a workload file, a log, a suite or a long typed line.
	Digest string `json:"digest,omitempty"`
	// Receivers is set for messaging workloads, and the next three for caching ones.
	Receivers    int     `json:"receivers,omitempty"`
	CacheWrites  float64 `json:"cache_writes,omitempty"`
	StoreLatency float64 `json:"store_latency_seconds,omitempty"`
	DirtyKeys    int     `json:"dirty_keys,omitempty"`
	// Shard, from 0, is this result's part of a run that was split in Shards.
	Shard  int `json:"shard,omitempty"`
	Shards int `json:"shards,omitempty"`
}

// Server is what the target said of itself, summed over a cluster's primaries.
type Server struct {
	Product string `json:"product,omitempty"`
	// Instance is a digest of the run IDs of its processes, by which shards that
	// reached it under different addresses are known to belong together.
	Instance string `json:"instance,omitempty"`
	// Identity has the fields of INFO that tell the build and the machine.
	Identity   map[string]string `json:"identity,omitempty"`
	CPUSeconds float64           `json:"cpu_seconds,omitempty"`
	// Memory is used_memory at the end, in bytes.
	Memory  int64 `json:"memory,omitempty"`
	Evicted int64 `json:"evicted_keys,omitempty"`
	// Hits and Misses are its lookups of keys that were there and that were not, by any client.
	Hits     int64   `json:"keyspace_hits,omitempty"`
	Misses   int64   `json:"keyspace_misses,omitempty"`
	HitRatio float64 `json:"hit_ratio,omitempty"`
	// BytesPerKey is how much its memory grew for each of the KeysAdded by the workload.
	BytesPerKey float64 `json:"bytes_per_key,omitempty"`
	KeysAdded   int64   `json:"keys_added,omitempty"`
	// Settings are those of persistence and threads, as CONFIG GET gives them.
	Settings map[string]string `json:"settings,omitempty"`
}

// Generator is what the load cost respgauge.
type Generator struct {
	CPUSeconds float64 `json:"cpu_seconds"`
	// Busy is the share of its time that the busiest thread worked.
	Busy float64 `json:"busy"`
	// Crowding is the share of its machine's work that other programs may have
	// taken from the benchmark. Only Linux tells it.
	Crowding float64 `json:"crowding,omitempty"`
	// Limiting says that the figures show the generator's limit, not the server's.
	Limiting bool `json:"limiting,omitempty"`
	// Machines has several only if shards ran on different kinds.
	Machines []Machine `json:"machines,omitempty"`
}

// Machine is a kind of computer. It names no host, since reports get published.
type Machine struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
	// CPU is the model, if the system tells it.
	CPU string `json:"cpu,omitempty"`
	// Cores counts the logical ones that the process may use.
	Cores int `json:"cores"`
}

// Second is one second of a run. The last may be shorter or longer.
type Second struct {
	Seconds  float64 `json:"seconds"`
	Ops      int64   `json:"ops"`
	Failures int64   `json:"failures,omitempty"`
	// Latency has its histogram only in a shard, which has yet to be merged.
	Latency Latency `json:"latency_us"`
}

// Breakdown is the part of a benchmark that fell to one operation or node.
type Breakdown struct {
	Name     string  `json:"name"`
	Ops      int64   `json:"ops"`
	Failures int64   `json:"failures,omitempty"`
	Latency  Latency `json:"latency_us"`
}

// Failover says that one node took a primary's place during a benchmark.
type Failover struct {
	From string `json:"from"`
	To   string `json:"to"`
	// At is how far into the benchmark the old primary gave its last correct reply.
	At float64 `json:"at_seconds"`
	// Outage lasts until the new one's first, or else until the end. If the old one
	// gave none, there is no outage to tell, and At is when the failover was seen.
	Outage float64 `json:"outage_seconds"`
}

// Round is one repeat. Its latencies are in microseconds.
type Round struct {
	OpsPerSec float64 `json:"ops_per_sec"`
	P50       float64 `json:"p50"`
	P99       float64 `json:"p99"`
}

// Metric is a figure that benchmarks are compared by.
type Metric string

// The metrics.
const (
	Throughput    Metric = "ops_per_sec"
	MedianLatency Metric = "p50"
	TailLatency   Metric = "p99"
)

// Judgement is what a comparison shows.
type Judgement string

// The judgements. The last three are those of a comparison with a baseline.
const (
	Better       Judgement = "better"
	Worse        Judgement = "worse"
	NoDifference Judgement = "no significant difference"
	WithinLimit  Judgement = "within the limit"
	Regression   Judgement = "regression"
	Inconclusive Judgement = "inconclusive"
)

// Baseline is what a comparison with an earlier run is against.
const Baseline = "baseline"

// Interval is a confidence interval.
type Interval struct {
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Confidence float64 `json:"confidence"`
}

// Comparison sets a benchmark against the same load elsewhere.
type Comparison struct {
	// Against is an earlier target of the run, or [Baseline].
	Against string `json:"against"`
	Metric  Metric `json:"metric"`
	// From is the figure of Against and To the benchmark's own, each over all rounds.
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Change is relative: 0.1 says that To is a tenth more than From.
	Change   float64   `json:"change"`
	Interval *Interval `json:"interval,omitempty"`
	Verdict  Judgement `json:"verdict"`
}

// Search is the search for the highest rate that holds a latency objective.
type Search struct {
	Percentile float64 `json:"percentile"`
	// Limit is in microseconds.
	Limit float64 `json:"limit_us"`
	// Further has the other objectives that a rate had to hold.
	Further []Objective `json:"further,omitempty"`
	// Rate is the highest that held, or 0 if none did.
	Rate float64 `json:"rate"`
	// Curve is latency against throughput, by rising rate.
	Curve []Probe `json:"curve"`
}

// Objective is a limit, in microseconds, on a percentile of latency.
type Objective struct {
	Percentile float64 `json:"percentile"`
	Limit      float64 `json:"limit_us"`
}

// Objectives returns all that a rate had to hold.
func (s *Search) Objectives() []Objective {
	return append([]Objective{{s.Percentile, s.Limit}}, s.Further...)
}

// Probe is one rate that a search tried.
type Probe struct {
	Rate      float64 `json:"rate"`
	OpsPerSec float64 `json:"ops_per_sec"`
	Latency   Latency `json:"latency_us"`
	// Measured is the latency at the objective's percentile, and Further at those of the others.
	Measured float64   `json:"measured_us"`
	Further  []float64 `json:"further_us,omitempty"`
	Held     bool      `json:"held"`
}

// Cache is how a cache served the application before it.
type Cache struct {
	Reads    int64   `json:"reads"`
	Hits     int64   `json:"hits"`
	HitRatio float64 `json:"hit_ratio"`
	// StaleReads returned data older than a write that had already returned.
	StaleReads int64 `json:"stale_reads"`
	Writes     int64 `json:"writes"`
	// LostWrites were gone from the cache before they reached the store.
	LostWrites int64 `json:"lost_writes"`
}

// Add adds other counts to c.
func (c *Cache) Add(other Cache) {
	c.Reads += other.Reads
	c.Hits += other.Hits
	c.StaleReads += other.StaleReads
	c.Writes += other.Writes
	c.LostWrites += other.LostWrites
	c.HitRatio = display.Ratio(c.Hits, c.Reads)
}
