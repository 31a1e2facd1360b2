package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	full "github.com/respgauge/respgauge"
	"github.com/respgauge/respgauge/internal/display"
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
