package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/internal/progress"
	"github.com/respgauge/respgauge/suites"
)

func newDiffCommand() *cobra.Command {
	var (
		targets targetFlags
		output  outputFlags
		config  suites.DiffConfig
		files   fileDiffFlags
		saveTo  saveFlag
	)
	cmd := &cobra.Command{
		Use:   "diff TARGET TARGET | FILE FILE",
		Short: "Find where two servers answer differently, or the keys in which two files differ",
		Long: `Send the same random commands to two servers, compare their replies and keys,
and shrink each difference to a few commands to paste into redis-cli.

Given two files (RDBs, AOFs or exported JSONL), list the keys in which the data
that they load to differs, whatever its encoding and order.`,
		Example: `  respgauge diff ref 'launch:./myserver --port {port}'
  respgauge diff 127.0.0.1:6379 127.0.0.1:6380 --seed 7 --commands 1000000
  respgauge diff dump.rdb appendonlydir`,
		Args: withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if areFiles, err := namesFiles(cmd, args); err != nil {
				return err
			} else if areFiles {
				return files.run(cmd, args, &output)
			}
			document := newDocument(cmd)
			if config.Commands > 0 && !cmd.Flags().Changed("duration") {
				config.Duration = 0
			} else if config.Duration <= 0 {
				return errors.New("--duration and --commands must be positive")
			}
			if !cmd.Flags().Changed("seed") {
				config.Seed = uint64(rand.Uint32())
				document.Command += fmt.Sprint(" --seed ", config.Seed)
			}
			if err := cmp.Or(targets.checkNames(len(args)), saveTo.check(args)); err != nil {
				return err
			}
			access, err := targets.access(cmd)
			if err != nil {
				return err
			}
			bar := progress.New(cmd.ErrOrStderr())
			config.Targets, config.Access = [2]string(args), suites.Access(access)
			config.Progress = func(share float64) { bar.Set("Comparing", int64(share*1000), 1000) }
			result, err := suites.Diff(cmd.Context(), config)
			bar.Clear()
			document.Differentials = append(document.Differentials, result)
			return despiteCleanup(cmd, err, func(err error) error {
				if err != nil {
					return err
				}
				outcome := output.finish(cmd, document)
				return cmp.Or(saveTo.save(cmd, args, config.Access, suites.Differences(result)), outcome)
			})
		},
	}
	targets.addTo(cmd)
	targets.addNamesTo(cmd)
	output.addTo(cmd)
	files.addTo(cmd)
	saveTo.addTo(cmd, "the differences")
	cmd.Flags().Uint64Var(&config.Seed, "seed", 0, "the same seed sends the same commands (default: random)")
	cmd.Flags().DurationVar(&config.Duration, "duration", 10*time.Second, "how long to go on")
	cmd.Flags().Int64VarP(&config.Commands, "commands", "n", 0, "stop after this many commands, in place of the default duration")
	return cmd
}
