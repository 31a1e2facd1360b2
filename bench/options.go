package bench

import (
	"cmp"
	"io"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/reports"
)

// Sizes is a range of value lengths in bytes.
type Sizes struct {
	Min, Max int
}

// Options describe a run. The zero value runs redis-benchmark's tests, each
// flat out and then at half of the throughput that it reached.
type Options struct {
	// Access applies to every target.
	Access Access

	// Dump is the path of an RDB file. Each target, which has to be launched, starts from a copy.
	Dump string

	// Workloads names built-in workloads or groups of them.
	Workloads []string
	// Mix is one workload of weighted parts, such as "get=9,set=1".
	Mix string
	// Command is sent as typed, with __rand_int__ and __data__ filled in. The word
	// ";" separates the commands of a sequence, and a number before one repeats it.
	Command []string
	// Data is more arguments for its last command, in which ";" and a placeholder
	// that is not known are text like any other.
	Data []string
	// File is the path of a workload file, and Replay that of a MONITOR log.
	File, Replay string
	// ReplaySpeed, if set, keeps the log's timing: 1 as it was, and 2 twice as fast.
	ReplaySpeed float64
	// Suite is the path of a suite of redis-benchmarks-specification, or of a folder
	// of them. It sets its own load, but for Duration, and needs disposable targets.
	Suite string

	// Each combination of these is measured. The defaults are 50, 1 and the
	// workload's own size.
	Connections, Pipelines []int
	ValueSizes             []Sizes
	Threads                int
	// SizeList takes the place of ValueSizes. Each key gets one of its lengths.
	SizeList []WeightedSize
	// CompressionRatio is how many times smaller a compressor can make the values. The default is 1.
	CompressionRatio float64

	Keys int64
	// Distribution is uniform, zipfian, sequential, latest or gaussian.
	Distribution string
	ZipfExponent float64
	// Seed is random if it is zero.
	Seed uint64
	// NoLoad leaves out the loading of keys, so that reads miss.
	NoLoad bool

	// Requests or Duration, whichever comes first, ends a measurement.
	Requests int64
	Duration time.Duration
	Warmup   time.Duration
	// Rate is requests a second over all connections. Zero is a closed loop.
	Rate float64
	// Rates takes the place of Rate, and each of them is measured.
	Rates []float64
	// RampTo, if set, is the rate that Rate changes to evenly over Duration.
	RampTo  float64
	Poisson bool
	// Without Requests, Duration and Rate, a workload runs flat out for Phase,
	// and then at Share of that throughput for as long. Rounds divide the time.
	Phase time.Duration
	Share float64
	// Objective, if set, is searched for, with Duration for each rate tried.
	// A rate has to hold each of FurtherObjectives too.
	Objective         Objective
	FurtherObjectives []Objective
	// Rounds is how often each measurement is repeated. Targets take turns.
	Rounds int

	RESP3 bool
	// Reconnect opens a connection for each request, and Tracking turns on
	// CLIENT TRACKING for each connection.
	Reconnect, Tracking bool
	// Timeout is how long a request may go unanswered, in place of that in Access.
	Timeout time.Duration
	// Cluster refuses a target that is in none. A cluster is detected without it.
	Cluster bool
	// ReadReplicas sends each operation that only reads to a replica of its key's primary.
	ReadReplicas bool
	// Idle only opens the connections, and holds them for Duration or until the context ends.
	Idle bool

	// Receivers is the number of subscribers or consumers on each thread.
	Receivers int
	// CacheWrites is the share of a caching workload's operations that write.
	CacheWrites float64
	// StoreLatency is how long its backing store takes.
	StoreLatency time.Duration
	// DirtyKeys is how many keys write-back leaves unflushed.
	DirtyKeys int

	// Shard, from 0, is this process's part of a run that is split in Shards.
	// Requests, Rate, Connections and Keys are those of the whole run.
	Shard, Shards int
	// StartAt is when the first measurement begins, after its keys are loaded.
	StartAt time.Time

	// Baseline holds the results of an earlier run. A figure that the rounds show
	// to be worse by over MaxRegression, where 0.05 is 5%, is a regression.
	Baseline      []reports.Benchmark
	MaxRegression float64

	// IntervalLog receives an HdrHistogram log, with a line for each second.
	IntervalLog io.Writer
	// Progress is told what the run does, each second, by one goroutine at a time.
	Progress func(Status)
	// Finished receives each result as soon as it is known.
	Finished func(reports.Benchmark)
	// Omit is told of the workloads of a group that are left out. It can be a Document's method.
	Omit func(target, step string, cause error, failed bool)
	// Again receives the results of a run that had no error, and says whether to repeat it.
	Again func([]reports.Benchmark) bool

	// translated is the load of a memtier_benchmark command line, whose JSON may
	// need keepsHistograms, which gives each second its histogram.
	translated      []workload.Workload
	keepsHistograms bool
	// laterRuns is how often the caller will repeat the run, which the time left includes.
	laterRuns int
}

// Objective is a limit on a percentile of latency, such as 99.
type Objective struct {
	Percentile float64
	Limit      time.Duration
}

// Short returns the options for a benchmark of about ten seconds for each target.
func Short() Options {
	return Options{
		Workloads:  []string{"set", "get", "lpush", "zadd"},
		ValueSizes: []Sizes{{Min: 64, Max: 64}},
		Phase:      time.Second,
	}
}

// automatic reports whether the load is left to respgauge.
func (o *Options) automatic() bool {
	return o.Requests == 0 && o.Duration == 0 && !o.paced() && !o.searching() && o.Replay == "" && o.Suite == ""
}

// paced reports whether a rate was asked for.
func (o *Options) paced() bool {
	return o.Rate != 0 || len(o.Rates) > 0
}

// rates returns those to measure at. A closed loop has the one rate 0.
func (o *Options) rates() []float64 {
	return orOne(o.Rates, o.Rate)
}

func (o *Options) objectives() []Objective {
	return append([]Objective{o.Objective}, o.FurtherObjectives...)
}

func (o *Options) namesWork() bool {
	return len(o.Workloads) > 0 || o.Mix != "" || len(o.Command) > 0 || o.File != "" || o.Replay != "" || o.Suite != "" || o.translated != nil
}

func (o *Options) searching() bool {
	return o.Objective != Objective{}
}

// withDefaults fills in what was left zero, for a run on so many targets.
func (o Options) withDefaults(targets int) Options {
	if !o.namesWork() {
		o.Workloads = []string{"classic"}
	}
	o.Connections = orOne(o.Connections, 50)
	o.Pipelines = orOne(o.Pipelines, 1)
	o.ValueSizes = orOne(o.ValueSizes, Sizes(o.sizeList().Bounds()))
	// The other half of the cores is for a server on the same machine.
	o.Threads = cmp.Or(o.Threads, min(max(runtime.GOMAXPROCS(0)/2, 1), 4))
	o.CompressionRatio = cmp.Or(o.CompressionRatio, 1)
	o.ZipfExponent = cmp.Or(o.ZipfExponent, 0.99)
	// A seed this short survives a JSON reader that has only floats.
	o.Seed = cmp.Or(o.Seed, 1+rand.Uint64N(1<<32))
	o.Timeout = cmp.Or(o.Timeout, 5*time.Second)
	o.Share = cmp.Or(o.Share, 0.5)
	o.Shards = cmp.Or(o.Shards, 1)
	o.Receivers = cmp.Or(o.Receivers, 10)
	o.CacheWrites = cmp.Or(o.CacheWrites, 0.1)
	o.StoreLatency = cmp.Or(o.StoreLatency, time.Millisecond)
	o.DirtyKeys = cmp.Or(o.DirtyKeys, 1000)
	// A comparison needs rounds, which shards cannot have.
	if compares := targets > 1 || o.Baseline != nil && o.Shards == 1; compares && !o.searching() {
		o.Rounds = cmp.Or(o.Rounds, 6)
	}
	o.Rounds = cmp.Or(o.Rounds, 1)
	switch {
	case o.automatic():
		o.Phase = cmp.Or(o.Phase, time.Duration(max(2, o.Rounds))*time.Second)
		o.Warmup = cmp.Or(o.Warmup, 250*time.Millisecond)
	case o.searching():
		o.Duration = cmp.Or(o.Duration, 2*time.Second)
		o.Warmup = cmp.Or(o.Warmup, 250*time.Millisecond)
	case o.paced() && o.Requests == 0 && o.Replay == "":
		o.Duration = cmp.Or(o.Duration, 10*time.Second)
	}
	return o
}

// orOne returns the distinct values in their order, or else the one default.
func orOne[T comparable](values []T, otherwise T) []T {
	if len(values) == 0 {
		return []T{otherwise}
	}
	return lo.Uniq(values)
}
