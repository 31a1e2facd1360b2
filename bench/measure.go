package bench

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// plan returns this shard's part of a load.
func (s *session) plan(l load) engine.Plan {
	s.plans++
	length := s.trial.workload.Length()
	sequences := (l.requests + int64(length) - 1) / int64(length)
	return engine.Plan{
		Sources:    s.instance.Sources,
		Operations: s.instance.Operations,
		Reads:      s.instance.Reads,
		Requests:   engine.Share(sequences, s.Shard, s.Shards),
		Duration:   l.duration,
		Pipeline:   s.trial.pipeline,
		Sequence:   length,
		Rate:       l.rate / float64(s.Shards*length),
		RampTo:     l.rampTo / float64(s.Shards*length),
		Timed:      s.ReplaySpeed > 0,
		Poisson:    s.Poisson,
		Seed:       s.Seed ^ s.plans<<32 ^ uint64(s.Shard)<<44,
		Phase:      float64(s.Shard) / float64(s.Shards),
		Reconnect:  s.Reconnect,
	}
}

// describe returns a result that has its settings, and no figures yet.
func (s *session) describe(l load) reports.Benchmark {
	w, p := s.trial.workload, s.instance.Params
	b := reports.Benchmark{
		Target:   s.target.Name,
		Workload: w.Name,
		Title:    w.Title,
		Mode:     reports.ClosedLoop,
		Started:  time.Now(),
		Server:   reports.Server{Product: s.target.Product()},
		Notes:    s.notes,
		Commands: w.Content.Commands,
		Caveats:  slices.Clone(s.instance.Caveats),
		Settings: reports.Settings{
			Connections:  s.trial.connections,
			Pipeline:     s.trial.pipeline,
			Threads:      p.Threads,
			Protocol:     s.link("").Protocol,
			Keys:         cmp.Or(s.Keys, workload.DefaultKeys>>s.trial.halvings),
			Distribution: string(p.Distribution),
			ValueSize:    p.DescribeSizes(),
			Seed:         s.Seed,
			Compression:  s.CompressionRatio,
			Requests:     l.requests,
			Duration:     l.duration.Seconds(),
			Warmup:       s.Warmup.Seconds(),
			Rate:         cmp.Or(l.rate, w.Rate),
			RampTo:       l.rampTo,
			ReplaySpeed:  s.ReplaySpeed,
			ReadReplicas: s.ReadReplicas,
			Dump:         s.target.Dump,
			Poisson:      s.Poisson && l.rate > 0,
			Reconnect:    s.Reconnect,
			Digest:       w.Content.Digest,
			NoLoad:       s.NoLoad,
			Tracking:     s.Tracking,
		},
	}
	if s.instance.Listeners != nil {
		b.Settings.Receivers = p.Receivers
	}
	if s.instance.TakeCache != nil {
		b.Settings.CacheWrites, b.Settings.StoreLatency, b.Settings.DirtyKeys = s.CacheWrites, s.StoreLatency.Seconds(), s.DirtyKeys
	}
	if b.Settings.Rate > 0 {
		b.Mode = reports.FixedRate
	}
	if p.Distribution == workload.Zipfian || p.Distribution == workload.Latest {
		b.Settings.Exponent = s.ZipfExponent
	}
	if s.Shards > 1 {
		b.Settings.Shard, b.Settings.Shards = s.Shard, s.Shards
	} else {
		// A log with few clients gets fewer connections than were asked for.
		b.Settings.Connections = p.Clients
	}
	return b
}

// measure runs one load, unless the session has stopped.
func (s *session) measure(ctx context.Context, l load) measurement {
	b := s.describe(l)
	b.Tally, b.Problems = s.untimed.Tally, s.untimed.Problems
	s.untimed = reports.Benchmark{}
	if s.stopped != "" {
		b.Incomplete = s.stopped
		return measurement{b, engine.NewHistograms()}
	}
	plan := s.plan(l)
	tag := strings.Join([]string{b.Target, b.Workload, string(b.Mode)}, "|")
	plan.OnSecond = func(second engine.Second) {
		b.Series = append(b.Series, s.summarize(second))
		s.log.write(tag, second)
	}
	s.begin(Measuring, l.length())
	before := s.usage(ctx)
	machineBefore := readMachineTime()
	result := s.execute(ctx, plan)
	machineAfter := readMachineTime()
	s.begin(Checking, 0)
	// Under a hundredth leaves the distribution of keys as it was asked for.
	if result.PassedOver > result.Ops/100 {
		b.Caveats = append(b.Caveats, "the keys of a node were passed over while it was stalled")
	}
	if s.stopped == "" {
		after := s.usage(ctx)
		after.since(before, &b.Server)
		if len(after) == 0 && result.Failures() > 0 && ctx.Err() == nil {
			s.stopped, s.dead = "the server stopped answering", true
		}
	}
	s.verify(ctx, &b, result)
	s.fill(&b, result)
	b.Generator.Crowding = machineAfter.crowdingSince(machineBefore, &b)
	b.Server.Identity = before.identity(s.target)
	b.Server.Settings = s.serverSettings(ctx, before)
	if s.Shards > 1 {
		b.Server.Instance = before.instance()
	}
	b.Incomplete = s.stopped
	return measurement{b, result.Histograms}
}

func (s *session) summarize(second engine.Second) reports.Second {
	summary := reports.Second{Seconds: second.Length.Seconds(), Ops: second.Ops, Failures: second.Failures}
	if s.Shards > 1 || s.keepsHistograms {
		summary.Latency = encoded(second.Latency)
	} else {
		summary.Latency = percentiles(second.Latency)
	}
	return summary
}

func (s *session) fill(b *reports.Benchmark, result *engine.Result) {
	b.Add(result.Tally)
	b.AddProblems(s.redacted(result.Problems))
	b.Traffic = result.Traffic
	b.Started = result.Start
	b.Failovers = describeFailovers(result.Failovers)
	b.Seconds = result.Elapsed.Seconds()
	b.Behind = result.Behind.Seconds()
	b.OpsPerSec = display.Ratio(result.Ops, result.Elapsed) * float64(time.Second)
	b.Latency, b.Lag = percentiles(result.Latency), percentiles(result.Lag)
	slices.SortFunc(result.Nodes, func(x, y engine.Part) int { return strings.Compare(x.Name, y.Name) })
	if s.instance.TakeCache != nil {
		b.Cache = s.instance.TakeCache()
	}
	b.Generator = reports.Generator{CPUSeconds: result.CPU.Seconds(), Busy: result.Busiest, Machines: []reports.Machine{thisMachine()}}
	b.Generator.Limiting = generatorLimits(b)
}

// generatorLimits reports whether the generator hardly ever waited for the
// server or, at a fixed rate, whether its lag is half of the tail's latency.
func generatorLimits(b *reports.Benchmark) bool {
	const (
		saturated = 0.9
		// wakeUp is the lag, in microseconds, that any sleeping thread can have.
		wakeUp = 200
	)
	// Where there is no epoll, much of the work is done beside the threads.
	allCores := b.Seconds * float64(runtime.GOMAXPROCS(0))
	if b.Generator.Busy > saturated || b.Generator.CPUSeconds > saturated*allCores {
		return true
	}
	return b.Lag.P99 > wakeUp && b.Lag.P99 > b.Latency.P99/2
}
