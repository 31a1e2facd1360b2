package reports

import (
	"encoding/csv"
	"encoding/xml"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

const hostile = "=1+1 <script>x</script> a|b `c` ``` [d](http://e) \x1b[2J \xff\x00 \u202e\nnext"

func rendered(t *testing.T, d *Document, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := d.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func hostileDocument() *Document {
	return &Document{Command: hostile, Omissions: []Omission{{Target: hostile, Step: hostile, Reason: hostile, Failed: true}}}
}

func TestNoFormatPassesOnControlCharacters(t *testing.T) {
	for _, format := range []Format{Table, Markdown, HTML, JUnit, CSV} {
		out := rendered(t, everyPart(hostile), format)
		if !utf8.ValidString(out) || strings.ContainsAny(out, "\x1b\x00\u202e\ufffd") || !strings.Contains(out, "x1b") {
			t.Errorf("%s:\n%q", format, out)
		}
	}
}

func TestJSONEscapesWhatATerminalWouldObeyAndKeepsItsValue(t *testing.T) {
	const obeyed = "\x00\x1b\x7f\u0085\u009b\u061c\u200e\u200f\u2028\u202a\u202e\u2066\u2069\ufeff\U000e0041"
	d := everyPart(`é緑\` + obeyed)
	out := rendered(t, d, JSON)
	if strings.ContainsAny(out, obeyed) || !strings.Contains(out, "é緑") {
		t.Errorf("%q", out)
	}
	d.Schema = Schema
	if got, err := Read(strings.NewReader(out)); err != nil || !reflect.DeepEqual(got, d) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestHTMLShowsMarkupAsText(t *testing.T) {
	if out := rendered(t, hostileDocument(), HTML); strings.Contains(out, "<script>x") || !strings.Contains(out, "&lt;script&gt;x") {
		t.Error(out)
	}
}

func TestMarkdownShowsMarkupAsText(t *testing.T) {
	out := rendered(t, hostileDocument(), Markdown)
	for _, want := range []string{`\<script\>`, `a\|b`, `\[d\](http\://e)`, "\n````\n=1+1"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestCSVHasNoFormula(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(rendered(t, hostileDocument(), CSV))).ReadAll()
	if err != nil || len(rows) != 2 || !strings.HasPrefix(rows[1][0], "'=1+1") {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestJUnitCountsAnInterruptAsAnError(t *testing.T) {
	d := hostileDocument()
	d.Interrupted = true
	type tally struct {
		Tests  int `xml:"tests,attr"`
		Errors int `xml:"errors,attr"`
	}
	var got tally
	if err := xml.Unmarshal([]byte(rendered(t, d, JUnit)), &got); err != nil || got != (tally{Tests: 2, Errors: 2}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestASavedDocumentReadsBack(t *testing.T) {
	d := &Document{Schema: Schema, Command: "respgauge run", Omissions: []Omission{{Target: "ref", Step: "check", Reason: "é"}}}
	dir := filepath.Join(t.TempDir(), "new")
	if err := d.Save(dir); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(filepath.Join(dir, "results.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if got, err := Read(file); err != nil || !reflect.DeepEqual(got, d) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, other := range []string{"", "{}", `{"schema": 2}`, "[1]"} {
		if _, err := Read(strings.NewReader(other)); err == nil {
			t.Errorf("%q was read", other)
		}
	}
}

func TestKnownFailuresAreNotCalledNothing(t *testing.T) {
	d := &Document{Conformance: []Conformance{{Specs: []Spec{{ID: "a/b/c", Verdict: Pass}, {ID: "a/b/d", Verdict: Crash, Known: true}}}}}
	if out := rendered(t, d, Table); d.Outcome() != Clean || !strings.Contains(out, "Only known failures were found.") {
		t.Error(out)
	}
}

func TestARunOfSkipsSaysWhyItFails(t *testing.T) {
	d := &Document{Conformance: []Conformance{{Specs: []Spec{{ID: "a/b/c", Verdict: Skipped}}}}}
	if out := rendered(t, d, Table); d.Outcome() != Findings || !strings.Contains(out, "nothing passed") {
		t.Error(out)
	}
}

func TestTheProfileIsNotGivenAsTheReasonForASkip(t *testing.T) {
	run := Conformance{Profile: "redis-7.2", Seconds: 2, Specs: []Spec{{ID: "a", Verdict: Pass}, {ID: "b", Verdict: Skipped}}}
	if got := run.headline(); !strings.HasSuffix(got, "1 skipped in 2.0 s; judged as redis-7.2") {
		t.Errorf("got %q", got)
	}
}
