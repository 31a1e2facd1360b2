package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/internal/differ"
	"github.com/respgauge/respgauge/internal/progress"
	"github.com/respgauge/respgauge/internal/target"
)

func init() { subcommands = append(subcommands, newDiffCommand) }

func newDiffCommand() *cobra.Command {
	var (
		targets targetFlags
		output  outputFlags
		options differ.Options
	)
	cmd := &cobra.Command{
		Use:   "diff TARGET TARGET",
		Short: "Find where two servers answer differently",
		Long: `Send the same random commands to two servers, compare their replies and keys,
and shrink each difference to a few commands to paste into redis-cli.`,
		Example: `  respgauge diff ref 'launch:./myserver --port {port}'
  respgauge diff 127.0.0.1:6379 127.0.0.1:6380 --seed 7 --commands 1000000`,
		Args: withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			document := newDocument(cmd)
			if options.Commands > 0 && !cmd.Flags().Changed("duration") {
				options.Duration = 0
			} else if options.Duration <= 0 || options.Commands < 0 {
				return errors.New("--duration and --commands must be positive")
			}
			if !cmd.Flags().Changed("seed") {
				options.Seed = uint64(rand.Uint32())
				document.Command += fmt.Sprint(" --seed ", options.Seed)
			}
			targets.Prefix = target.NewPrefix()
			return targets.withTargets(cmd, args, func(servers []*target.Target) error {
				bar := progress.New(cmd.ErrOrStderr())
				options.Progress = func(share float64) { bar.Set("Comparing", int64(share*1000), 1000) }
				result, err := differ.Run(cmd.Context(), servers[0], servers[1], options)
				bar.Clear()
				if err != nil {
					return err
				}
				document.Differentials = append(document.Differentials, result)
				return output.finish(cmd, document)
			})
		},
	}
	targets.addTo(cmd)
	output.addTo(cmd)
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "the same seed sends the same commands (default: random)")
	cmd.Flags().DurationVar(&options.Duration, "duration", 10*time.Second, "how long to go on")
	cmd.Flags().Int64VarP(&options.Commands, "commands", "n", 0, "stop after this many commands, in place of the default duration")
	return cmd
}
