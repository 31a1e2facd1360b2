package bench

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// session is one trial on one target: its keys and its open connections.
type session struct {
	*run
	trial    trial
	target   *target.Target
	instance *workload.Instance
	engine   *engine.Engine

	// untimed is what loading and warming up did, for the next result to carry.
	untimed reports.Benchmark
	notes   []string
	// stopped says why nothing more can be measured, and dead that it is the server.
	stopped string
	dead    bool
	plans   uint64

	// opening is what the server said before the load, and mayEvict follows from it.
	opening  usage
	mayEvict bool
	// failed says that some request has gone wrong.
	failed bool

	// unloaded is what the server said before the session's connections and keys.
	unloaded usage
	// settings are the server's, once it was asked for them.
	settings map[string]string
	// status is what the session does now. A follower runs beside another, which keeps the time.
	status     Status
	isFollower bool
}

// newSession builds the workload for a target.
func (r *run) newSession(t *target.Target, trial trial) (*session, error) {
	clients := int(engine.Share(int64(trial.connections), r.Shard, r.Shards))
	params := workload.Params{
		Prefix:        t.Prefix,
		Cluster:       t.Cluster,
		Profile:       t.Profile(),
		DB:            t.DB(),
		Keys:          uint64(r.Keys),
		Halvings:      trial.halvings,
		Distribution:  workload.Distribution(r.Distribution),
		Sizes:         trial.sizes,
		SizeList:      r.sizeList(),
		Exponent:      r.ZipfExponent,
		Seed:          r.Seed,
		Compression:   r.CompressionRatio,
		Threads:       min(r.Threads, clients),
		Clients:       clients,
		Pipeline:      trial.pipeline,
		Shard:         r.Shard,
		Shards:        r.Shards,
		Once:          r.Requests == 0 && r.Duration == 0,
		Receivers:     r.receivers(trial),
		Cache:         workload.CacheModel{Writes: r.CacheWrites, StoreLatency: r.StoreLatency, Dirty: r.DirtyKeys},
		NoLoad:        r.NoLoad,
		ReadsReplicas: r.ReadReplicas,
		Tracking:      r.Tracking,
		Reconnect:     r.Reconnect,
	}
	params.Requests, params.Counted = r.mostOperations(trial)
	instance, err := trial.workload.Build(params)
	if err != nil {
		return nil, err
	}
	if w := &trial.workload; w.AsTyped {
		w.Name, w.Title = t.Redact(w.Name), t.Redact(w.Title)
	}
	s := &session{run: r, trial: trial, target: t, instance: instance}
	if !t.Allowance().IsWatched {
		instance.Caveats = append(instance.Caveats, "the server's memory could not be watched")
	}
	if trial.notes != nil {
		s.notes = append(s.notes, trial.notes...)
		instance.Caveats = append(instance.Caveats, "the load was shrunk to fit the server")
	}
	return s, nil
}

// open connects, and loads the keys. If loading fails, the session is stopped.
func (s *session) open(ctx context.Context) error {
	in := s.instance
	config := engine.Config{
		Dial:      s.dial,
		Listeners: in.Listeners,
		Clients:   in.Params.Clients,
		Threads:   in.Params.Threads,
		Timeout:   s.Timeout,
	}
	if config.Sentinels = s.target.HasSentinels(); config.Sentinels || s.target.Cluster || s.ReadReplicas {
		config.Topology = s.layout
	}
	if err := s.checkReplicas(ctx); err != nil {
		return s.target.Explain(err)
	}
	// A first connection is made alone, so that a wrong address or login fails once.
	probe, err := s.dial(ctx, "")
	if err != nil {
		return s.target.Explain(err)
	}
	_ = probe.Close()
	if s.engine, err = engine.Open(ctx, config); err != nil {
		return s.target.Explain(err)
	}
	if in.Written != nil {
		s.target.Own(in.Written)
	}
	if err := s.setUp(ctx); err != nil {
		return s.target.Explain(err)
	}
	s.opening = s.usage(ctx)
	s.mayEvict = s.opening.mayEvict(in.Expiring)
	s.load(ctx)
	return cmp.Or(ctx.Err(), s.target.Explain(s.awaitReplicas(ctx)))
}

func (s *session) load(ctx context.Context) {
	in := s.instance
	if len(in.Loaders) == 0 {
		return
	}
	result := s.execute(ctx, engine.Plan{Sources: in.Loaders, Pipeline: max(s.untimedPipeline(), s.trial.pipeline)})
	s.untimed.Loaded = result.Ops
	s.carry(result)
	if result.Failures() > 0 && s.stopped == "" {
		s.stopped = "the keys could not be loaded"
	}
}

// setUp sends a file's setup, which the guard has seen among the samples. What it
// does beyond the run's own keys lasts, and so is done only once, by the first shard.
func (s *session) setUp(ctx context.Context) error {
	isFirst := s.Shard == 0 && !s.wasSetUp[s.target]
	due := lo.Filter(s.instance.Setup, func(c workload.SetupCommand, _ int) bool { return c.IsOwn || isFirst })
	if len(due) == 0 {
		return nil
	}
	s.wasSetUp[s.target] = true
	commands := lo.Map(due, func(c workload.SetupCommand, _ int) []string { return c.Words })
	return s.target.SetUp(ctx, commands, func(i int) string { return due[i].Where })
}

func (s *session) dial(ctx context.Context, node string) (net.Conn, error) {
	link := s.link(node)
	var conn net.Conn
	var err error
	if s.trial.workload.AsTyped {
		conn, err = s.target.DialAsTyped(ctx, link)
	} else {
		conn, err = s.target.DialLoad(ctx, link, s.instance.Samples...)
	}
	if err != nil {
		return nil, err
	}
	for _, words := range s.greetings() {
		if _, err := resp.NewConn(conn, s.Timeout).Must(words...); err != nil {
			_ = conn.Close()
			return nil, fmt.Errorf("%s: %w", resp.Join(words...), err)
		}
	}
	return conn, conn.SetDeadline(time.Time{})
}

// greetings are the commands that each connection begins with.
func (s *session) greetings() (commands [][]string) {
	if s.Tracking {
		commands = append(commands, []string{"CLIENT", "TRACKING", "ON"})
	}
	// Any node may become a replica, and a primary is not changed by this.
	if s.ReadReplicas && s.target.Cluster {
		commands = append(commands, []string{"READONLY"})
	}
	return commands
}

func (o *Options) link(node string) target.Link {
	if o.RESP3 {
		return target.Link{Node: node, Protocol: 3}
	}
	return target.Link{Node: node, Protocol: 2}
}

// execute runs a plan, and notes whether that was the session's last.
func (s *session) execute(ctx context.Context, plan engine.Plan) *engine.Result {
	plan.Evicting = s.mayEvict
	result, err := s.engine.Run(ctx, s.watched(plan))
	s.failed = s.failed || result.Failures() > 0
	switch {
	case ctx.Err() != nil:
		s.stopped = target.WhyStopped(ctx)
	case err != nil:
		s.stopped = s.target.Redact(err.Error())
		s.dead = true
	}
	return result
}

// carry keeps the failures of an untimed run, which count like any other.
func (s *session) carry(result *engine.Result) {
	s.untimed.AddFailures(result.Tally)
	s.untimed.AddProblems(s.redacted(result.Problems))
}

func (s *session) redacted(problems map[string]int64) map[string]int64 {
	shown := map[string]int64{}
	for text, count := range problems {
		shown[s.target.Redact(text)] += count
	}
	return shown
}

func (s *session) warmUp(ctx context.Context) {
	if s.Warmup == 0 || s.stopped != "" {
		return
	}
	s.begin(WarmingUp, s.Warmup)
	result := s.execute(ctx, s.plan(load{requests: s.trial.requests, duration: s.Warmup, rate: s.trial.inRequests(s.trial.rate)}))
	s.untimed.Warmup = result.Ops
	s.untimed.Upkeep = result.Upkeep
	s.carry(result)
	if s.instance.TakeCache != nil {
		s.instance.TakeCache()
	}
	if s.instance.Audit != nil {
		// The next run has a clock of its own, so these writes cannot be ordered among its.
		s.instance.Audit()
	}
}

// close makes room for the next trial. Keys that cannot be removed now stay on
// the target's list, and closing the target reports them.
func (s *session) close(ctx context.Context) {
	s.disconnect()
	if !s.dead {
		_ = s.target.Clean(ctx)
	}
}

func (s *session) disconnect() {
	if s.engine != nil {
		s.engine.Close()
		s.engine = nil
	}
}
