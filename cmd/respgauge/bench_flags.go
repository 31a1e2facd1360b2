package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/reports"
)

// classicRequests is redis-benchmark's default -n.
const classicRequests = 100_000

// benchFlags are redis-benchmark's flags, and respgauge's own beside them.
type benchFlags struct {
	targets targetFlags
	address addressFlags
	output  outputFlags
	options bench.Options
	// displaced are the workloads of -t when a command is typed too.
	displaced []string

	keepAlive                  int
	sequential                 bool
	quiet, csv                 bool
	loop, lastFromStdin        bool
	intervalLog, hgrm, ciphers string
	baselinePath, prometheus   string
	noProgress                 bool

	// omitted gathers what each pass of a loop leaves out.
	omitted reports.Document
}

func (f *benchFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	f.addWorkloadFlags(cmd)
	f.addLoadFlags(cmd)
	f.addOutputFlags(cmd)
	f.address.addTo(cmd)
	f.targets.addTo(cmd)
	f.targets.addNamesTo(cmd)
	flags, o := cmd.Flags(), &f.options
	flags.IntVar(&f.targets.DB, "dbnum", 0, "database `number`")
	flags.BoolVarP(&o.RESP3, "resp3", "3", false, "speak RESP3")
	flags.IntVarP(&f.keepAlive, "keepalive", "k", 1, "0 opens a new connection for each request")
	flags.BoolVar(&o.Tracking, "enable-tracking", false, "send CLIENT TRACKING ON on each connection")
	flags.BoolVar(&o.Cluster, "cluster", false, "insist that the target is a cluster (one is detected anyway)")
	flags.BoolVar(&o.ReadReplicas, "read-replicas", false, "send operations that only read to replicas")
	flags.StringVar(&f.ciphers, "tls-ciphers", "", "ignored")
	flags.StringVar(&f.ciphers, "tls-ciphersuites", "", "ignored")
	flags.Int("precision", 3, "ignored: redis-benchmark too prints three decimals whatever it is")
	flags.BoolP("show-errors", "e", false, "ignored: errors are always shown")
	for _, name := range []string{"tls-ciphers", "tls-ciphersuites", "precision", "show-errors", "rps", "sequential"} {
		_ = flags.MarkHidden(name)
	}
}

func (f *benchFlags) addWorkloadFlags(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringSliceVarP(&o.Workloads, "tests", "t", nil, "`workloads` to run, one after another")
	completeList(cmd, "tests", bench.Workloads)
	flags.StringVar(&o.Mix, "mix", "", "one workload of weighted `parts`, such as get=9,set=1")
	flags.StringVar(&o.File, "file", "", "`path` of a workload file")
	flags.StringVar(&o.Replay, "replay", "", "`path` of a MONITOR log to send as typed (needs a disposable target)")
	flags.Float64Var(&o.ReplaySpeed, "replay-speed", 0, "keep the log's timing, at this `factor` of its speed, such as 1 (default: flat out)")
	flags.StringVar(&o.Dump, "dump", "", "RDB `file` from a copy of which each launched target starts")
	flags.StringVar(&o.Suite, "suite", "", "`path` of a redis-benchmarks-specification suite, or a folder of them (needs a disposable target)")
	flags.BoolVarP(&f.lastFromStdin, "stdin", "x", false, "read the command's last argument from standard input")
	flags.Int64VarP(&o.Keys, "keys", "r", 0, "`number` of keys (default 16384)")
	flags.StringVar(&o.Distribution, "distribution", "", "how keys are picked: uniform, zipfian, sequential, latest or gaussian")
	completeWith(cmd, "distribution", "uniform", "zipfian", "sequential", "latest", "gaussian")
	flags.BoolVar(&f.sequential, "sequential", false, "valkey-benchmark's name for --distribution sequential")
	flags.Float64Var(&o.ZipfExponent, "zipf-exponent", 0.99, "skew of zipfian and latest")
	flags.VarP((*sizesValue)(&o.ValueSizes), "size", "d", "value bytes: 100, a range 100-4k, or a list to sweep (default 3)")
	flags.Var((*sizeListValue)(&o.SizeList), "size-list", "value bytes with their shares of the keys, such as 100:9,4k:1")
	flags.Float64Var(&o.CompressionRatio, "compression-ratio", 1, "how many `times` smaller a compressor can make the values")
	flags.BoolVar(&o.NoLoad, "no-load", false, "do not load the keys first")
	flags.Uint64Var(&o.Seed, "seed", 0, "`number` that fixes every random choice (default: random)")
	flags.IntVar(&o.Receivers, "receivers", 0, "subscribers or consumers for each thread, in pubsub and queue (default 10)")
	flags.Var((*percentValue)(&o.CacheWrites), "cache-writes", "share of writes in the caching workloads (default 10%)")
	flags.Var((*timeValue)(&o.StoreLatency), "store-latency", "latency of their backing store (default 1ms)")
	flags.IntVar(&o.DirtyKeys, "dirty-keys", 1000, "keys that write_back leaves unflushed")
}

func (f *benchFlags) addLoadFlags(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.Int64VarP(&o.Requests, "requests", "n", 0, "`number` of requests to send")
	flags.Var((*timeValue)(&o.Duration), "duration", "how long to send, such as 30s")
	flags.Var((*timeValue)(&o.Warmup), "warmup", "how long to send before measuring")
	flags.Var(rateValue{o}, "rate", "requests a second over all connections: 5000, a list to sweep, or a ramp 1000-50000")
	flags.Float64Var(&o.Rate, "rps", 0, "valkey-benchmark's name for --rate")
	flags.BoolVar(&o.Poisson, "poisson", false, "space requests at random, not evenly")
	flags.Var((*percentValue)(&o.Share), "share", "with no load flags, the share of the throughput at which latency is measured (default 50%)")
	flags.Var(objectivesValue{o}, "slo", "search for the highest rate that holds these, such as p99=1ms or p50=1ms,p99.9=5ms")
	flags.IntSliceVarP(&o.Connections, "connections", "c", nil, "`number` of connections, or a list to sweep (default 50)")
	flags.IntSliceVarP(&o.Pipelines, "pipeline", "P", nil, "`number` of requests in flight on each, or a list to sweep (default 1)")
	flags.IntVar(&o.Threads, "threads", 0, "generator threads (default: half of the cores, up to 4)")
	flags.IntVar(&o.Rounds, "rounds", 0, "repeats of each measurement (default 1, or 6 with several targets or a baseline)")
	flags.Var(shardValue{o}, "shard", "this process's part of a split run, counted from 0, such as 0/4")
	flags.Var((*instantValue)(&o.StartAt), "start-at", "when to begin: RFC 3339, or seconds since 1970")
	flags.BoolVarP(&f.loop, "loop", "l", false, "repeat until interrupted")
	flags.BoolVarP(&o.Idle, "idle", "I", false, "only open the connections, and wait")
}

func (f *benchFlags) addOutputFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.output.addTo(cmd)
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print redis-benchmark's one line for each workload")
	flags.BoolVar(&f.csv, "csv", false, "print redis-benchmark's CSV")
	f.output.addOutTo(cmd)
	flags.BoolVar(&f.noProgress, "no-progress", false, "do not show each second on standard error")
	flags.StringVar(&f.prometheus, "prometheus", "", "serve /metrics on this `port` of 127.0.0.1, or on HOST:PORT")
	flags.StringVar(&f.intervalLog, "hdr-log", "", "`file` for an HdrHistogram interval log")
	flags.StringVar(&f.hgrm, "hgrm", "", "`directory` for a .hgrm percentile table of each result")
	flags.StringVar(&f.baselinePath, "baseline", "", "results `file` of an earlier run to compare with")
	f.options.MaxRegression = 0.05
	flags.Var((*percentValue)(&f.options.MaxRegression), "max-regression", "exit 1 if the rounds show a figure this much worse than the baseline's")
}

// complete turns the flags into options, and refuses those that contradict.
func (f *benchFlags) complete(cmd *cobra.Command) error {
	flags, o := cmd.Flags(), &f.options
	// In the options, zero asks for the default, which is not what was typed.
	for _, name := range strings.Fields("requests duration replay-speed rounds share receivers dirty-keys cache-writes store-latency zipf-exponent compression-ratio") {
		if flag := flags.Lookup(name); flag.Changed && slices.Contains([]string{"0", ""}, flag.Value.String()) {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	switch {
	case f.keepAlive != 0 && f.keepAlive != 1:
		return errors.New("-k is 1 to keep connections, or 0 to reconnect")
	case f.lastFromStdin && o.Command == nil:
		return errors.New("-x needs a command to add its argument to")
	case flags.Changed("max-regression") && f.baselinePath == "":
		return errors.New("--max-regression needs --baseline")
	case flags.Changed("format") && (f.quiet || f.csv):
		return errors.New("--format goes with neither -q nor --csv")
	}
	if f.ciphers != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "respgauge: the list of ciphers is ignored: Go's TLS picks its own")
	}
	if flags.Changed("seed") {
		// Any number but 0 would do, as long as it is always the same.
		o.Seed = cmp.Or(o.Seed, 1<<32)
	}
	// redis-benchmark takes 0 keys, a pipeline of 0 and a size of 0 each for 1.
	if flags.Changed("keys") {
		o.Keys = cmp.Or(o.Keys, 1)
	}
	for i, pipeline := range o.Pipelines {
		o.Pipelines[i] = cmp.Or(pipeline, 1)
	}
	for i, sizes := range o.ValueSizes {
		o.ValueSizes[i] = bench.Sizes{Min: cmp.Or(sizes.Min, 1), Max: cmp.Or(sizes.Max, 1)}
	}
	if f.sequential {
		o.Distribution = "sequential"
	}
	if o.Command != nil {
		f.displaced, o.Workloads = o.Workloads, nil
	}
	if f.isClassic(cmd) && o.Duration == 0 && o.Rate == 0 && o.Rates == nil && o.Replay == "" && o.Suite == "" && o.Objective == (bench.Objective{}) {
		o.Requests = cmp.Or(o.Requests, classicRequests)
	}
	o.Distribution = strings.ToLower(o.Distribution)
	o.Reconnect = f.keepAlive == 0
	return nil
}

// isClassic reports whether the output is to be redis-benchmark's.
func (f *benchFlags) isClassic(cmd *cobra.Command) bool {
	return f.quiet || f.csv || calledAs(cmd) != "" && !cmd.Flags().Changed("format")
}
