// Package respgauge makes the whole report on Redis-compatible servers. It runs the
// three tools in turn, each of which can also be called alone: packages suites, bench and check.
package respgauge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/internal/fullsync"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// Config describes a run.
type Config struct {
	// Targets are each a host:port, a URL or a launch: command.
	Targets []string
	Access  suites.Access
	Suite   suites.Options
	// SuiteOnly leaves out the benchmark and the check of the snapshot.
	SuiteOnly bool
	// Phase is how long each part of the benchmark lasts. Zero means 1 s.
	Phase time.Duration
	// Progress, if set, is told how much of the conformance suite is done.
	Progress func(step string, done, total int64)
	// BenchProgress, if set, is told what the benchmark does.
	BenchProgress func(bench.Status)
}

// Run runs the conformance suite, a short benchmark and a check of the snapshot.
// A step that fails is an omission in the document, and the others still run.
// The document is nil if nothing could be run.
func Run(ctx context.Context, config Config) (document *reports.Document, err error) {
	switch {
	case len(config.Targets) == 0:
		return nil, errors.New("there is no target")
	case config.Suite.KnownFailures != "" && len(config.Targets) > 1:
		return nil, errors.New("--known-failures describes one server: give one target")
	}
	if err := config.Suite.Validate(); err != nil {
		return nil, err
	}
	err = target.With(ctx, config.Targets, target.Access(config.Access).Options(), func(servers []*target.Target) error {
		for _, server := range servers {
			if err := server.CheckWritable(); err != nil && !config.SuiteOnly {
				return err
			}
		}
		ctx, names := target.Lend(ctx, servers...)
		document = &reports.Document{Schema: reports.Schema, Started: time.Now()}
		r := run{config, document}
		for _, name := range names {
			r.test(ctx, name)
		}
		for _, server := range servers {
			if !server.Allowance().IsWatched {
				document.Omit(server.Name, "memory watch", errors.New("the server does not tell its use of memory"), false)
			}
		}
		if !config.SuiteOnly {
			r.benchmark(ctx, names)
			for _, server := range servers {
				r.checkSnapshot(ctx, server)
			}
		}
		document.Interrupted = document.Interrupted || ctx.Err() != nil
		return nil
	})
	return document, err
}

// run adds the results of each step to the document, or the reason that it has none.
type run struct {
	Config
	document *reports.Document
}

func (r run) test(ctx context.Context, server string) {
	if r.document.Interrupted || ctx.Err() != nil {
		return
	}
	if r.Progress != nil {
		r.Suite.Progress = func(done, total int) { r.Progress("Conformance", int64(done), int64(total)) }
	}
	result, err := suites.Run(ctx, suites.Config{Target: server, Options: r.Suite})
	if len(result.Specs) > 0 {
		r.document.Conformance = append(r.document.Conformance, result)
	}
	switch {
	case errors.Is(err, context.Canceled):
		r.document.Interrupted = true
	case err != nil:
		r.document.Omit(server, "conformance", err, true)
	}
}

func (r run) benchmark(ctx context.Context, servers []string) {
	if ctx.Err() != nil {
		return
	}
	options := bench.Short()
	options.Phase, options.Progress = cmp.Or(r.Phase, options.Phase), r.BenchProgress
	for _, part := range r.planBenchmark(options.Workloads, servers) {
		options.Workloads = part.workloads
		results, err := bench.Run(ctx, options, part.servers...)
		r.document.Benchmarks = append(r.document.Benchmarks, results...)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			r.document.Omit(strings.Join(part.servers, ", "), "benchmark", err, true)
		}
	}
}

// workloadCommands are what each workload of the short benchmark sends, to load and read back too.
var workloadCommands = map[string][]string{
	"set":   {"SET", "GET"},
	"get":   {"SET", "GET"},
	"lpush": {"LPUSH", "LTRIM", "LLEN"},
	"zadd":  {"ZADD", "ZSCORE"},
}

// benchmarkPart is the workloads that the same servers can run.
type benchmarkPart struct {
	workloads, servers []string
}

// planBenchmark leaves a server out of each workload that needs a command which the suite found missing.
func (r run) planBenchmark(workloads, servers []string) (parts []benchmarkPart) {
	for _, workload := range workloads {
		var able []string
		for _, server := range servers {
			if missing := r.missing(server, workloadCommands[workload]); len(missing) > 0 {
				r.document.Omit(server, "workload "+workload, errors.New("the server lacks "+strings.Join(missing, ", ")), false)
			} else {
				able = append(able, server)
			}
		}
		if i := slices.IndexFunc(parts, func(p benchmarkPart) bool { return slices.Equal(p.servers, able) }); i >= 0 {
			parts[i].workloads = append(parts[i].workloads, workload)
		} else if len(able) > 0 {
			parts = append(parts, benchmarkPart{[]string{workload}, able})
		}
	}
	return parts
}

// missing returns those of the commands that the suite found a server to lack.
func (r run) missing(server string, commands []string) []string {
	result, _ := lo.Find(r.document.Conformance, func(c reports.Conformance) bool { return c.Target == server })
	return lo.Filter(commands, func(command string, _ int) bool {
		return slices.ContainsFunc(result.Specs, func(spec reports.Spec) bool { return spec.Lacks == command })
	})
}

var errNotDisposable = errors.New("a snapshot makes the server fork, which could disturb its users; `respgauge check TARGET` takes one")

func (r run) checkSnapshot(ctx context.Context, server *target.Target) {
	if !server.Disposable {
		r.document.Omit(server.Name, "snapshot check", errNotDisposable, false)
		return
	}
	checks, err := check.Run(ctx, check.Input{Server: &check.Server{Target: server.Name, Sample: true}}, check.Options{})
	r.document.Checks = append(r.document.Checks, checks...)
	if err != nil && ctx.Err() == nil {
		if resp.HungUp(err) && server.HangsUpOnUnknown(ctx) {
			err = fmt.Errorf("%w: it closes the connection", fullsync.ErrRefused)
		}
		r.document.Omit(server.Name, "snapshot check", err, !errors.Is(err, fullsync.ErrRefused))
	}
}
