package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// classicPrinter prints results as redis-benchmark does. What its formats have
// no place for goes to standard error.
type classicPrinter struct {
	cmd    *cobra.Command
	view   *liveView
	header string
	line   func(*reports.Benchmark) string
	// several says that a title needs its target, and severalRates its rate.
	several, severalRates bool
	err                   error
}

// classicPrinter returns nil if the output is respgauge's own.
func (f *benchFlags) classicPrinter(cmd *cobra.Command, view *liveView, several bool) *classicPrinter {
	p := &classicPrinter{cmd: cmd, view: view, several: several, severalRates: len(f.options.Rates) > 1, line: (*reports.Benchmark).ClassicSummary}
	switch {
	case !f.isClassic(cmd):
		return nil
	case f.csv:
		p.header = reports.ClassicCSVHeader + "\n"
		p.line = (*reports.Benchmark).ClassicCSV
	case f.quiet:
		p.line = (*reports.Benchmark).ClassicLine
	}
	return p
}

func (p *classicPrinter) print(b reports.Benchmark) {
	p.view.Clear()
	if p.several {
		b.Title += " on " + b.Target
	}
	// Each search ends at a rate of its own.
	if b.Mode == reports.RateSearch || p.severalRates {
		b.Title += " at " + b.Settings.DescribeRate()
	}
	_, err := fmt.Fprintln(p.cmd.OutOrStdout(), p.header+p.line(&b))
	p.err = cmp.Or(p.err, err)
	p.header = ""
}

// finish says what went wrong, and returns the outcome as the command's error.
func (p *classicPrinter) finish(document *reports.Document) error {
	for _, b := range document.Benchmarks {
		for _, text := range append(b.Faults(), b.Remarks()...) {
			fmt.Fprintln(p.cmd.ErrOrStderr(), display.Printable(b.Title+": "+text))
		}
	}
	for _, o := range document.Omissions {
		// The cause of a step that failed is the command's error.
		if !o.Failed {
			fmt.Fprintln(p.cmd.ErrOrStderr(), display.Printable(o.Step+" was left out: "+o.Reason))
		}
	}
	if p.err != nil {
		return p.err
	}
	return exitStatus(document.Outcome())
}

// lateFile is created by its first write, so that a run that is refused leaves an earlier file as it was.
type lateFile struct {
	path string
	file *os.File
}

func (f *lateFile) Write(p []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.path); err != nil {
			return 0, err
		}
	}
	return f.file.Write(p)
}

func (f *lateFile) close() {
	_ = f.file.Close() // Closing a nil file does no harm.
}

var notInFileName = regexp.MustCompile(`[^\w=+-]+`)

// saveHgrm writes a percentile table of each result, if that was asked for.
func (f *benchFlags) saveHgrm(document *reports.Document) error {
	if f.hgrm == "" {
		return nil
	}
	if err := os.MkdirAll(f.hgrm, 0o777); err != nil {
		return err
	}
	for i, b := range document.Benchmarks {
		if b.Latency.Count == 0 {
			continue
		}
		var table bytes.Buffer
		if err := b.Latency.WriteHgrm(&table); err != nil {
			return err
		}
		name := fmt.Sprintf("%02d-%.40s-%s.hgrm", i+1, notInFileName.ReplaceAllString(b.Workload, "_"), b.Mode)
		if err := os.WriteFile(filepath.Join(f.hgrm, name), table.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}
