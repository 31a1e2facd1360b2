package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

func newBenchCommand() *cobra.Command {
	var flags benchFlags
	cmd := &cobra.Command{
		Use:   "bench [TARGET...] [flags] [COMMAND ARG...]",
		Short: "Measure throughput and latency, checking every reply",
		Long: `Measure throughput and latency, checking every reply. It takes redis-benchmark's flags.

With no load flags, each workload runs flat out for its throughput, and then at half of
that for its latency. -n or --duration alone is a closed loop. With --rate, latency counts
from when a request was due. Several targets are compared in interleaved rounds.

Workloads, and the groups ping, lrange, classic (the default), ycsb, caching and all:
` + wrapList(bench.Workloads()),
		Example: `  respgauge bench ref -t set,get
  respgauge bench -p 6380 -t get --rate 20000 --duration 30s
  respgauge bench localhost:6379 localhost:6380 --mix get=9,set=1 -d 100-1000
  respgauge bench ref -t get --slo p99=1ms
  respgauge bench ref -r 10000 -n 100000 -q lpush mylist __rand_int__`,
		// A command's own arguments may look like flags, so parsing stops at it.
		DisableFlagParsing: true,
		ValidArgsFunction:  completeFlagValue,
		RunE:               flags.run,
	}
	flags.addTo(cmd)
	return cmd
}

// wrapList lays names out for help.
func wrapList(names []string) string {
	lines := regexp.MustCompile(`\S.{0,84}( |$)`).FindAllString(strings.Join(names, " "), -1)
	return "  " + strings.Join(lines, "\n  ")
}

var commandName = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// opensCommand reports whether the words begin with a command, or with the count that repeats one.
func opensCommand(words []string) bool {
	if _, err := strconv.Atoi(words[0]); err == nil && len(words) > 1 {
		words = words[1:]
	}
	return commandName.MatchString(words[0]) && !target.Is(words[0]) && words[0] != "localhost"
}

// parse reads flags and targets up to the first other word, which opens a command.
func (f *benchFlags) parse(cmd *cobra.Command, args []string) (targets []string, err error) {
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	for {
		if err := flags.Parse(args); err != nil {
			return nil, cmd.FlagErrorFunc()(cmd, err)
		}
		if args = flags.Args(); len(args) == 0 {
			return targets, nil
		}
		if opensCommand(args) {
			f.options.Command = args
			return targets, nil
		}
		targets, args = append(targets, args[0]), args[1:]
	}
}

func (f *benchFlags) run(cmd *cobra.Command, args []string) error {
	names, err := f.parse(cmd, args)
	if err != nil {
		return err
	}
	if help, _ := cmd.Flags().GetBool("help"); help {
		return cmd.Help()
	}
	if err := f.complete(cmd); err != nil {
		return err
	}
	isDefault := len(names) == 0
	if isDefault {
		names = []string{f.address.target()}
	} else if f.address.given(cmd) {
		return errors.New("name the server either as a TARGET or with -h, -p, -s and -u, not both")
	}
	if err := cmp.Or(f.targets.checkNames(len(names)), f.options.Validate(len(names))); err != nil {
		return err
	}
	if err := f.readInputs(cmd); err != nil {
		return err
	}
	err = f.benchmark(cmd, names)
	if isDefault {
		return f.address.suggestRef(cmd, err)
	}
	return err
}

// readInputs reads standard input and the baseline, before any server is touched.
func (f *benchFlags) readInputs(cmd *cobra.Command) error {
	if f.lastFromStdin {
		last, err := io.ReadAll(cmd.InOrStdin())
		if err != nil {
			return err
		}
		f.options.Data = []string{string(last)}
	}
	if f.baselinePath == "" {
		return nil
	}
	document, err := reports.Load(f.baselinePath)
	if err != nil {
		return err
	}
	if len(document.Benchmarks) == 0 {
		return fmt.Errorf("%s: the baseline has no benchmarks", f.baselinePath)
	}
	f.options.Baseline = document.Benchmarks
	return nil
}

func (f *benchFlags) benchmark(cmd *cobra.Command, targets []string) error {
	access, err := f.targets.access(cmd)
	if err != nil {
		return err
	}
	f.options.Access = bench.Access(access)
	if err := cmp.Or(checkCanMake(f.output.dir), checkCanMake(f.hgrm)); err != nil {
		return err
	}
	if f.intervalLog != "" {
		file := &lateFile{path: f.intervalLog}
		defer file.close()
		f.options.IntervalLog = file
	}
	view, stopWatching, err := f.watch(cmd.ErrOrStderr(), len(targets))
	if err != nil {
		return err
	}
	defer stopWatching()
	classic := f.classicPrinter(cmd, view, len(targets) > 1)
	if classic != nil {
		f.options.Finished = classic.print
	}
	f.options.Omit = f.omitted.Omit
	// Each pass without an error is concluded here. A loop goes on only while all is well.
	var outcome error
	f.options.Again = func(results []reports.Benchmark) bool {
		view.Clear()
		outcome = f.conclude(cmd, results, classic, nil)
		return f.loop && errors.Is(outcome, exitStatus(reports.Clean))
	}
	results, err := bench.Run(cmd.Context(), f.options, targets...)
	view.Clear()
	return despiteCleanup(cmd, err, func(err error) error {
		if err == nil {
			return outcome
		}
		return f.conclude(cmd, results, classic, err)
	})
}

// conclude prints and saves the results of a run that ended with runErr.
func (f *benchFlags) conclude(cmd *cobra.Command, results []reports.Benchmark, classic *classicPrinter, runErr error) error {
	if len(results) == 0 {
		return runErr
	}
	document := newDocument(cmd)
	document.Benchmarks, document.Omissions = results, lo.Uniq(f.omitted.Omissions)
	if len(f.displaced) > 0 {
		document.Omit(results[0].Target, "-t "+strings.Join(f.displaced, ","), errors.New("a typed command takes its place, as in redis-benchmark"), false)
	}
	if document.Interrupted = cmd.Context().Err() != nil; document.Interrupted {
		runErr = nil
	}
	if runErr != nil {
		document.Omit(document.Benchmarks[0].Target, "benchmark", runErr, true)
	}
	var outcome error
	if classic != nil {
		outcome = classic.finish(document)
		runErr = errors.Join(runErr, f.output.save(document))
	} else {
		outcome = f.output.finish(cmd, document)
	}
	if err := errors.Join(runErr, f.saveHgrm(document)); err != nil {
		return err
	}
	return outcome
}
