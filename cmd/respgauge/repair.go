package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/internal/display"
)

func newRepairCommand() *cobra.Command {
	var (
		repair repairFlags
		output outputFlags
		out    string
		with   []string
	)
	cmd := &cobra.Command{
		Use:   "repair PATH --out DIR",
		Short: "Write a repaired copy of an RDB, an AOF or a data directory",
		Long: `Repair writes a data directory that a server starts on, with the input's file
names. It never changes the input, and DIR appears only once it checks clean.

Damage in the middle of an AOF has two answers. --keep prefix gives an exact
earlier state; --keep salvage skips the damage and keeps the rest. An RDB needs
--keep salvage if its damage cannot be located, if no key is left, or to keep
a damaged collection in part. What cannot be proved goes to a side file.`,
		Example: `  respgauge repair dump.rdb --out fixed
  respgauge repair appendonlydir --out fixed --keep salvage
  respgauge repair appendonlydir --out fixed --undo FLUSHALL`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(with) > 0 {
				return withUsage(cobra.MinimumNArgs(1))(cmd, args) // A shell's pattern after --with gives several.
			}
			return withUsage(cobra.ExactArgs(1))(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := repair.options(cmd)
			if err != nil {
				return err
			}
			if out == "" {
				return errors.New("repair needs --out DIR, a new directory for the copy")
			}
			document := newDocument(cmd)
			options.With = append(with, args[1:]...)
			options.Choose = newDialogue(cmd, output.format).choose
			document.Checks, err = check.Repair(cmd.Context(), inputOf(cmd, args[0]), out, options)
			if err != nil && !errors.As(err, new(*check.ChoiceError)) {
				return err
			}
			return output.finishChecks(cmd, document, err)
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "new or empty `directory` for the copy")
	cmd.Flags().StringArrayVar(&with, "with", nil, "`path` of another copy, or of an older backup, that supplies what is lost")
	repair.addTo(cmd)
	output.addTo(cmd)
	return cmd
}

// repairFlags say how much of the data a repair keeps.
type repairFlags struct {
	keep, timestamp, beforeCommand string
	assumeDB                       int
	undo                           []string
	maxCut                         display.Size
}

func (f *repairFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.keep, "keep", "", "`what` to keep where a repair needs a choice: prefix or salvage")
	flags.StringVar(&f.timestamp, "truncate-to-timestamp", "", "drop what an AOF logged after this `time`: Unix seconds or an ISO date")
	flags.StringVar(&f.beforeCommand, "before-command", "", "cut an AOF before the last `command` of this name")
	flags.IntVar(&f.assumeDB, "assume-db", 0, "put AOF commands whose SELECT may be lost in this `database`, and set none aside")
	flags.StringArrayVar(&f.undo, "undo", nil, "leave out an AOF's last `command` that begins with these words, or the one at @OFFSET, and keep the rest")
	flags.Var(&f.maxCut, "max-cut", "the most that a repair may take out of an AOF (default for --yes: an unfinished write and 64k of unreadable bytes)")
	addConfigFlag(cmd)
	completeWith(cmd, "keep", string(check.KeepPrefix), string(check.KeepSalvage))
}

func (f *repairFlags) options(cmd *cobra.Command) (options check.RepairOptions, err error) {
	options = check.RepairOptions{Keep: check.Keep(strings.ToLower(f.keep)), BeforeCommand: f.beforeCommand}
	options.Undo, options.MaxCut, options.Config = f.undo, int64(f.maxCut), configOf(cmd)
	if cmd.Flags().Changed("assume-db") {
		options.AssumeDB = &f.assumeDB
	}
	// An empty value, as from a script's unset variable, must not pass for no cut at all.
	if cmd.Flags().Changed("before-command") && f.beforeCommand == "" {
		return options, errors.New("--before-command needs the name of a command")
	}
	if cmd.Flags().Changed("truncate-to-timestamp") {
		options.TruncateTo, err = check.ParseTimestamp(f.timestamp)
	}
	return options, err
}
