package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/bench"
)

// memtierVersion is the release of memtier_benchmark whose output is followed.
const memtierVersion = "2.2.0"

func newMemtierCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "memtier [flags]",
		Short: "Measure as memtier_benchmark does, with its flags and its output",
		// Its flags have getopt's habits, and are read by package bench.
		DisableFlagParsing: true,
		RunE:               runMemtier,
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		if _, err := (bench.Memtier{Args: []string{"--help"}, Output: cmd.OutOrStdout()}).Run(cmd.Context()); err != nil {
			cmd.PrintErrln(err)
		}
	})
	return cmd
}

func runMemtier(cmd *cobra.Command, args []string) error {
	access, err := new(targetFlags).access(cmd)
	if err != nil {
		return err
	}
	view := newLiveView(cmd.ErrOrStderr(), 1)
	access.Log = view.clearingFirst(access.Log)
	results, err := bench.Memtier{
		Args:     args,
		Output:   cmd.OutOrStdout(),
		Version:  memtierVersionLine(),
		Access:   bench.Access(access),
		Progress: view.show,
		Finished: view.Clear,
	}.Run(cmd.Context())
	return despiteCleanup(cmd, err, func(err error) error {
		document := newDocument(cmd)
		document.Benchmarks = results
		outcome := (&classicPrinter{cmd: cmd}).finish(document)
		if err != nil {
			return err
		}
		return outcome
	})
}

func memtierVersionLine() string {
	return fmt.Sprintf("memtier_benchmark v=%s sha=00000000:0 bits=%d build=respgauge-%s", memtierVersion, strconv.IntSize, currentVersion())
}
