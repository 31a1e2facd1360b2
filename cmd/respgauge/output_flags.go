package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/reports"
)

// outputFlags is how a command's result is printed, and where it is saved.
type outputFlags struct {
	format  reports.Format
	dir     string
	verbose bool
}

func (f *outputFlags) addTo(cmd *cobra.Command) {
	f.format = reports.Table
	cmd.Flags().Var(&f.format, "format", "table, json, markdown, html, junit, csv or badge")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "add the details that a table and Markdown leave out")
	completeWith(cmd, "format", "table", "json", "markdown", "html", "junit", "csv", "badge")
}

func (f *outputFlags) addOutTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "out", f.dir, "`directory` for report.html, report.md, results.json and junit.xml")
}

// checkCanMake comes before long work, which a directory that cannot be made would waste.
func checkCanMake(dir string) error {
	if dir == "" {
		return nil
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// A run that is refused leaves nothing behind.
	return os.Remove(dir)
}

func (f *outputFlags) save(document *reports.Document) error {
	if f.dir == "" {
		return nil
	}
	return document.Save(f.dir)
}

// finish prints and saves the document, and returns its outcome as the command's error.
func (f *outputFlags) finish(cmd *cobra.Command, document *reports.Document) error {
	document.Interrupted = document.Interrupted || cmd.Context().Err() != nil
	write := document.Write
	if f.verbose {
		write = document.WriteVerbose
	}
	if err := errors.Join(f.save(document), write(cmd.OutOrStdout(), f.format)); err != nil {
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
