package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	full "github.com/respgauge/respgauge"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// record fills in the replies of the text specs, before they are run.
func record(cmd *cobra.Command, config full.Config) error {
	if len(config.Targets) != 1 {
		return errors.New("--record takes its replies from one server: give one target")
	}
	recording, err := suites.Record(cmd.Context(), config.Targets[0], config.Access, config.Suite)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Recorded replies: %s new, %s replaced.\n", display.Number(recording.Added), display.Number(recording.Replaced))
	if len(recording.LeftOut) > 0 {
		return errors.New("these cases were not recorded:\n" + strings.Join(recording.LeftOut, "\n"))
	}
	return nil
}

// saveFlag is the file that --save-specs names, or "".
type saveFlag string

func (f *saveFlag) addTo(cmd *cobra.Command, what string) {
	cmd.Flags().StringVar((*string)(f), "save-specs", "", "save "+what+" as text specs in this new `file`")
}

// check finds before a run what would keep its faults from being saved.
func (f saveFlag) check(targets []string) error {
	if f == "" {
		return nil
	}
	if len(targets) > 2 {
		return errors.New("--save-specs takes one target, or a real Redis and then the target")
	}
	if _, err := os.Lstat(string(f)); err == nil {
		return fmt.Errorf("--save-specs: %s exists already; name a new file", f)
	}
	if _, err := os.Stat(filepath.Dir(string(f))); err != nil {
		return fmt.Errorf("--save-specs: %w", err)
	}
	return nil
}

// save takes the replies from the first of two targets, or else from the reference server.
func (f saveFlag) save(cmd *cobra.Command, targets []string, access suites.Access, faults []suites.Fault) error {
	if f == "" || len(faults) == 0 || cmd.Context().Err() != nil {
		return nil
	}
	access.Log = nil
	config := suites.SaveConfig{Path: string(f), Oracle: target.Ref, Faulty: targets[len(targets)-1], Access: access}
	source := "the reference server, a Redis 8.8"
	if len(targets) == 2 {
		config.Oracle, source = targets[0], "the first target"
	}
	saved, err := suites.SaveSpecs(cmd.Context(), config, faults)
	if err != nil {
		return fmt.Errorf("--save-specs: %w", err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Saved %s of %s in %s, with the replies of %s.\n",
		display.Number(saved), display.Count(len(faults), "fault"), display.Printable(string(f)), source)
	return nil
}

// saveFailures saves those of the last target.
func (f saveFlag) saveFailures(cmd *cobra.Command, config full.Config, document *reports.Document) error {
	if len(document.Conformance) != len(config.Targets) {
		return nil
	}
	return f.save(cmd, config.Targets, config.Access, suites.Failures(document.Conformance[len(config.Targets)-1]))
}
