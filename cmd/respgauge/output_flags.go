package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/reports"
)

// outputFlags is how a command's result is printed.
type outputFlags struct {
	format reports.Format
}

func (f *outputFlags) addTo(cmd *cobra.Command) {
	f.format = reports.Table
	cmd.Flags().Var(&f.format, "format", "table, json, markdown, html, junit, csv or badge")
	completeWith(cmd, "format", "table", "json", "markdown", "html", "junit", "csv", "badge")
}

// finish prints the document and returns its outcome as the command's error.
func (f *outputFlags) finish(cmd *cobra.Command, document *reports.Document) error {
	document.Interrupted = document.Interrupted || cmd.Context().Err() != nil
	if err := document.Write(cmd.OutOrStdout(), f.format); err != nil {
		return err
	}
	return exitStatus(document.Outcome())
}

// finishChecks prints what was found or done, even if the command then failed.
func (f *outputFlags) finishChecks(cmd *cobra.Command, document *reports.Document, failure error) error {
	isRepaired := func(c reports.Check) bool { return c.Repair != nil }
	hasNews := document.Outcome() != reports.Clean || slices.ContainsFunc(document.Checks, isRepaired)
	if failure != nil && (len(document.Checks) == 0 || !hasNews) {
		return failure
	}
	if outcome := f.finish(cmd, document); failure == nil {
		return outcome
	}
	return failure
}
