package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the manual's samples that differ from what their commands print")

func TestManualCommandsPrintTheirSamples(t *testing.T) {
	for _, p := range pages(t, "README.md", "docs/*.md") {
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			if text := follow(t, p); text != p.text {
				must(t, os.WriteFile(filepath.Join(checkout, p.path), []byte(text), 0o644))
			}
		})
	}
}

// follow does what a page says, from top to bottom. It returns the page's text,
// with new samples under -update.
func follow(t *testing.T, p page) string {
	box, text := newSandbox(t), p.text
	for _, b := range p.blocks() {
		switch {
		case b.has("file"):
			box.write(b.marks["file"], []byte(b.text))
		case b.has("needs"):
			if b.language == "console" {
				t.Errorf("nothing would check this sample:\n%s", b.text)
			}
		case b.language == "sh" && programCall.MatchString(b.text):
			if output := box.run("set -e\n" + b.text); box.status != 0 {
				t.Errorf("%sexits with status %d:\n%s", b.text, box.status, output)
			}
		case b.language == "console":
			var current strings.Builder
			for _, e := range b.examples() {
				current.WriteString(e.verify(t, box, b.has("timed")).String())
			}
			if *update {
				text = strings.Replace(text, b.text, current.String(), 1)
			}
		}
	}
	return text
}

// verify runs an example, and returns it with a sample that is true.
func (e example) verify(t *testing.T, box *sandbox, isTimed bool) example {
	// A busy machine can make a benchmark miss its rate, and then it says so.
	tries := 1
	if isTimed {
		tries = 3
	}
	var printed string
	for range tries {
		printed = excerpt(box.run(e.command), e.sample)
		if steady(printed, isTimed) == steady(e.sample, isTimed) {
			return e
		}
	}
	if !*update {
		t.Errorf("the manual has\n%s\nbut the command prints\n%s\nIf that is right, run this test with -update.", e, printed)
	}
	return example{e.command, printed}
}

// excerpt shortens output as a sample with a line of three dots is shortened:
// it keeps as many lines before and after the dots.
func excerpt(output, sample string) string {
	lines, shown := slices.Collect(strings.Lines(output)), slices.Collect(strings.Lines(sample))
	before := slices.Index(shown, "...\n")
	after := len(shown) - before - 1
	if before < 0 || before+after >= len(lines) {
		return output
	}
	return strings.Join(slices.Replace(lines, before, len(lines)-after, "...\n"), "")
}

var (
	durations    = regexp.MustCompile(`\b\d[\d,.]* (ns|µs|ms|s)\b`)
	measurements = regexp.MustCompile(`\b\d[\d,.]* (B|KiB|MiB)\b|│ +[\d,]+ `)
	runPrefix    = regexp.MustCompile(`respgauge:\w{8}:`)
	padding      = regexp.MustCompile(`[ ─]+`)
)

// steady leaves out what differs from run to run: durations, the keys' prefix, a benchmark's rates
// and sizes, and the widths of the columns that hold them.
func steady(output string, isTimed bool) string {
	output = runPrefix.ReplaceAllString(durations.ReplaceAllString(output, "TIME"), "PREFIX")
	if isTimed {
		output = measurements.ReplaceAllString(output, "FIGURE")
	}
	return padding.ReplaceAllString(output, " ")
}

func TestManualSamplesAreLooseOnlyWhereRunsDiffer(t *testing.T) {
	const sample = "│ get │ 1,983 │ 436 µs │ 63 B │\n...\nok: 600 operations, 0 errors\n"
	for _, c := range []struct {
		output           string
		isTimed, matches bool
	}{
		{"│ get │ 1,983 │ 1.2 ms │ 63 B │\nmore\nok: 600 operations, 0 errors\n", false, true},
		{"│ get │   997 │ 436 µs │ 70 B │\nmore\nok: 600 operations, 0 errors\n", true, true},
		{"│ get │   997 │ 436 µs │ 70 B │\nmore\nok: 600 operations, 0 errors\n", false, false},
		{"│ set │ 1,983 │ 436 µs │ 63 B │\nmore\nok: 600 operations, 0 errors\n", true, false},
		{"│ get │ 1,983 │ 436 µs │ 63 B │\nmore\nok: 600 operations, 1 errors\n", true, false},
		{"", true, false},
	} {
		if matches := steady(excerpt(c.output, sample), c.isTimed) == steady(sample, c.isTimed); matches != c.matches {
			t.Errorf("%+v: matches is %t", c, matches)
		}
	}
}
