package reports

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

type dataDiffView []DataDiff

var differenceWords = []struct {
	kind  DifferenceKind
	words string
}{
	{OnlyInA, "only in A"}, {OnlyInB, "only in B"}, {TypeDiffers, "with another type"},
	{ValueDiffers, "with another value"}, {ExpiryDiffers, "with another expiry"}, {NotComparable, "that cannot be compared"},
}

func (d DataDiff) subject() string { return d.Sources[0] + " against " + d.Sources[1] }

func (d DataDiff) verdictText() string {
	var counts []string
	for _, w := range differenceWords {
		if n := d.Counts[w.kind]; n > 0 {
			counts = append(counts, display.Number(n)+" "+w.words)
		}
	}
	if counts == nil {
		return "the same data, " + display.Count(d.Keys[0], "key")
	}
	text := fmt.Sprintf("%s in A and %s in B: %s", display.Count(d.Keys[0], "key"), display.Number(d.Keys[1]), strings.Join(counts, ", "))
	if listed := len(d.Differences); int64(listed) < d.total() {
		text += fmt.Sprintf("; the first %s are listed, and --all lists the rest", display.Number(listed))
	}
	return text
}

func (k KeyDifference) database() string {
	if k.DB == nil {
		return ""
	}
	return strconv.Itoa(*k.DB)
}

func (v dataDiffView) summary() (lines []page.Verdict) {
	for _, d := range v {
		lines = append(lines, d.Outcome().verdict(d.subject(), d.verdictText()))
	}
	return lines
}

func (dataDiffView) opening() []page.Block { return nil }

func (v dataDiffView) blocks() (blocks []page.Block) {
	for _, d := range v {
		t := page.NewTable("Key", "Database", "Type", "Difference")
		for _, k := range d.Differences {
			t.Add(k.Key, k.database(), k.Type, k.Detail)
		}
		blocks = append(blocks, t.Under(page.Paragraph(fmt.Sprintf("A is %s, and B is %s.", d.Sources[0], d.Sources[1])))...)
	}
	return blocks
}

func (v dataDiffView) junit() (suites []junit.Suite) {
	for _, d := range v {
		suite := junit.Suite{Name: d.subject()}
		suite.Add(d.Outcome().testCase("diff", "has the same data", d.verdictText(), ""))
		for _, k := range d.Differences {
			outcome := max(Findings, cleanUnless(k.Kind == NotComparable, CouldNotRun))
			suite.Add(outcome.testCase(strings.TrimSuffix("diff."+k.database(), "."), k.Key, k.Detail, ""))
		}
		suites = append(suites, suite)
	}
	return suites
}

func (v dataDiffView) records() page.Table {
	t := page.NewTable("source", "db", "key", "type", "kind", "detail")
	for _, d := range v {
		for _, k := range d.Differences {
			t.Add(d.subject(), k.database(), k.Key, k.Type, string(k.Kind), k.Detail)
		}
	}
	return t
}
