package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	full "github.com/respgauge/respgauge"
	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/progress"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// runFlags are those of run, and of test, which is its first step.
type runFlags struct {
	full.Config
	targets targetFlags
	output  outputFlags
	record  bool
	saveTo  saveFlag
}

func newRunCommand() *cobra.Command {
	f := runFlags{output: outputFlags{dir: "respgauge-report"}}
	cmd := &cobra.Command{
		Use:   "run [TARGET...]",
		Short: "Test, benchmark and check a server, and write the report",
		Long: `Run the conformance suite, a short benchmark and a check of the snapshot, and
write report.html, report.md, results.json and junit.xml.

With no target, the reference server is used. On a server that is not disposable,
only the run's own keys are touched, and no snapshot is taken.`,
		Example: `  respgauge run
  respgauge run 127.0.0.1:6379 --out report
  respgauge run ref 'launch:redis-server --bind 127.0.0.1 --port {port} --dir {dir}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.Phase <= 0 {
				return errors.New("--phase must be positive")
			}
			return f.run(cmd, args)
		},
	}
	f.addTo(cmd)
	cmd.Flags().DurationVar(&f.Phase, "phase", time.Second, "how long each part of the benchmark lasts")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if f.Targets = args; len(args) == 0 {
		f.Targets = []string{target.Ref}
	}
	if err := f.targets.checkNames(len(f.Targets)); err != nil {
		return err
	}
	access, err := f.targets.access(cmd)
	if err == nil {
		err = cmp.Or(checkCanMake(f.output.dir), f.saveTo.check(f.Targets))
	}
	if err != nil {
		return err
	}
	bar := progress.New(cmd.ErrOrStderr())
	f.Access, f.Progress = suites.Access(access), bar.Set
	// The benchmark is short, and a log is spared its seconds.
	view := newLiveView(cmd.ErrOrStderr(), len(f.Targets))
	view.log = nil
	f.BenchProgress = func(status bench.Status) {
		bar.Clear()
		view.show(status)
	}
	f.Access.Log = view.clearingFirst(access.Log)
	if f.record {
		if err := record(cmd, f.Config); err != nil {
			return err
		}
	}
	document, err := full.Run(cmd.Context(), f.Config)
	bar.Clear()
	view.Clear()
	return despiteCleanup(cmd, err, func(err error) error {
		if err != nil {
			return err
		}
		outcome := f.output.finish(cmd, stamped(cmd, document))
		if errors.As(outcome, new(exitStatus)) && f.output.dir != "" && !f.SuiteOnly {
			fmt.Fprintln(cmd.ErrOrStderr(), "The report is", display.Printable(filepath.Join(f.output.dir, "report.html")))
		}
		return cmp.Or(f.saveTo.saveFailures(cmd, f.Config, document), outcome)
	})
}

// stamped adds how to repeat this run to a document that a tool has made.
func stamped(cmd *cobra.Command, document *reports.Document) *reports.Document {
	run := newDocument(cmd)
	document.Version, document.Command, document.Started = run.Version, run.Command, run.Started
	return document
}
