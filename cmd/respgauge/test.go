package main

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	full "github.com/respgauge/respgauge"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

func newTestCommand() *cobra.Command {
	f := runFlags{Config: full.Config{SuiteOnly: true}}
	var list bool
	var applications appFlags
	cmd := &cobra.Command{
		Use:   "test [TARGET...]",
		Short: "Test whether a server behaves like Redis",
		Long: `Test whether a server behaves like Redis, and list what to fix.

With no target, the reference server is tested. Several targets make a matrix.
On a server that is not disposable, specs touch only their own keys. If it holds
other keys, it is sent no extreme or malformed arguments.`,
		Example: `  respgauge test 127.0.0.1:6379 --area string,list
  respgauge test 'launch:./myserver --port {port}' --known-failures known.txt --format junit
  respgauge test 127.0.0.1:6379 --specs cases.txt --record
  respgauge test 'launch:./myserver --port {port}' --app sidekiq,celery
  respgauge test --list --command SETNX`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				return listSpecs(cmd, f.Suite.Select)
			}
			if f.record && len(args) == 0 {
				return errors.New("--record needs the target to take the replies from")
			}
			var err error
			if f.Suite.Applications, err = applications.read(); err != nil {
				return err
			}
			return f.run(cmd, args)
		},
	}
	f.addTo(cmd)
	applications.addTo(cmd)
	cmd.Flags().StringVar(&f.Suite.Select.Specs, "specs", "", "run the text specs in this file or folder (`path`), and no others")
	cmd.Flags().BoolVar(&f.record, "record", false, "first fill in the replies of those specs from the target")
	f.saveTo.addTo(cmd, "the failures")
	cmd.Flags().BoolVar(&list, "list", false, "print the id and labels of each chosen spec, and run none")
	for _, other := range []string{"list", "record"} {
		cmd.MarkFlagsMutuallyExclusive("app", other)
		cmd.MarkFlagsMutuallyExclusive("uses", other)
	}
	return cmd
}

func (f *runFlags) addTo(cmd *cobra.Command) {
	f.targets.addTo(cmd)
	f.targets.addNamesTo(cmd)
	f.output.addTo(cmd)
	f.output.addOutTo(cmd)
	flags, o := cmd.Flags(), &f.Suite
	flags.StringSliceVar(&o.Select.Areas, "area", nil, "only specs of these `areas`, such as string")
	flags.StringSliceVar(&o.Select.Commands, "command", nil, "only specs of these `commands`, such as SET or 'CLIENT LIST'")
	flags.StringSliceVar(&o.Select.Labels, "label", nil, "only specs with one of these `labels`, such as resp3")
	flags.StringSliceVar(&o.Select.IDs, "id", nil, "only specs whose id matches one of these `globs`")
	flags.StringSliceVar(&o.Select.Skip, "skip", nil, "leave out specs with these labels or id `globs`")
	flags.BoolVar(&o.Select.Slow, "slow", false, "add the specs labelled slow, such as those that kill the server under load")
	flags.BoolVar(&o.Strict, "strict", false, "also fail on a reworded error")
	flags.StringVar(&o.KnownFailures, "known-failures", "", "`file` of spec ids or globs that may fail; a stale entry fails the run")
	flags.BoolVar(&o.Update, "update", false, "rewrite the file of known failures to agree with this run, and record what passes")
	flags.IntVar(&o.Jobs, "jobs", 0, "run at most this `number` of specs at once, on as many copies of a launched server (default 16)")
	completeList(cmd, "area", ofEverySpec(func(spec reports.Spec) []string { return []string{spec.Area} }))
	completeList(cmd, "label", ofEverySpec(func(spec reports.Spec) []string { return spec.Labels }))
}

func listSpecs(cmd *cobra.Command, selection suites.Selection) error {
	specs, err := suites.List(selection)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, spec := range specs {
		fmt.Fprintf(out, "%s  # %s\n", spec.ID, strings.Join(spec.Labels, " "))
	}
	return out.Flush()
}
