package reports

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the files in testdata/golden")

// assets matches the style sheet, the script and its hash, which every page has alike.
var assets = regexp.MustCompile(`(?s)(<style>).*?(</style>)|(<script>).*?(</script>)|(sha256-)[^']*`)

func loaded(t *testing.T, path string) *Document {
	t.Helper()
	d, err := Load(filepath.Join("testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func matchFile(t *testing.T, path, got string) {
	t.Helper()
	if want, err := os.ReadFile(filepath.Join("testdata", path)); err != nil || got != string(want) {
		t.Errorf("%s differs (%v); after go test -update, git diff shows how. Got:\n%s", path, err, got)
	}
}

func matchGolden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(filepath.Join("testdata", "golden", name), []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	matchFile(t, filepath.Join("golden", name), got)
}

func TestSavedResultsKeepTheirOutcomeAndTheirRenderings(t *testing.T) {
	extensions := map[Format]string{Table: ".txt", Markdown: ".md", HTML: ".html", JUnit: ".xml", CSV: ".csv", Badge: ".svg"}
	for name, want := range map[string]Outcome{
		"applications":  Findings,
		"benchmarks":    Findings,
		"changes":       Findings,
		"checks":        CouldNotRun,
		"comparison":    Findings,
		"conformance":   Findings,
		"differentials": CouldNotRun,
		"hostile":       Findings,
		"known":         Clean,
		"repair":        Clean,
		"targets":       Interrupted,
	} {
		d := loaded(t, name+".json")
		if got := d.Outcome(); got != want {
			t.Errorf("%s: outcome %d, want %d", name, got, want)
		}
		for format, extension := range extensions {
			got := rendered(t, d, format)
			if format == HTML {
				got = assets.ReplaceAllString(got, "$1$2$3$4$5")
			}
			matchGolden(t, name+extension, got)
		}
		// JSON comes last, to show that no other format has changed the document.
		matchFile(t, name+".json", rendered(t, d, JSON))
	}
}

func TestTheFormatsOfRedisBenchmark(t *testing.T) {
	var out strings.Builder
	for _, b := range loaded(t, "benchmarks.json").Benchmarks {
		fmt.Fprintf(&out, "%s\n%s\n%s\n%s\n", b.ClassicLine(), ClassicCSVHeader, b.ClassicCSV(), b.ClassicSummary())
	}
	matchGolden(t, "classic.txt", out.String())
}

func TestCompareListsWhatChanged(t *testing.T) {
	got := Compare(loaded(t, "compare/before.json"), loaded(t, "compare/after.json"))
	if want := loaded(t, "changes.json").Changes; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
