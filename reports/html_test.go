package reports

import (
	"encoding/xml"
	"strings"
	"testing"
)

// everyPart has the text in each place that a server, a key or a file can fill.
func everyPart(text string) *Document {
	latency := Latency{Count: 51, Histogram: "HISTFAAAACh42pJpmSzMwMDAxgABzFCakYEFwrD/AKHP86d8N2QCBAAA//9UMQTw"}
	second := Second{Seconds: 1, Ops: 5}
	failed := Spec{ID: text, Area: text, Command: text, Rule: text, Verdict: Fail, Reason: text, Expected: text, Actual: text, Repro: []string{text}}
	return &Document{
		Command: text, Version: text,
		Conformance: []Conformance{{Target: text, Server: text, Profile: text, Specs: []Spec{failed}}},
		Benchmarks: []Benchmark{{
			Target: "launch:" + text, Workload: text, Mode: ClosedLoop, Latency: latency, Series: []Second{second, second},
			Server: Server{Product: text}, Problems: map[string]int64{text: 1}, Notes: []string{text},
			Comparisons: []Comparison{{Against: text, Metric: Throughput, Verdict: Judgement(text)}},
		}},
		Checks: []Check{{
			Source: text, Status: CheckDamaged, Files: []CheckedFile{{text, 100}}, Remedies: []Remedy{{Command: text, Outcome: text}},
			Findings: []Finding{{Severity: SeverityDamage, File: text, Offset: 25, Length: 10, Key: text, Message: text}},
		}},
		Differentials: []Differential{{Targets: [2]string{text, text}, Differences: []Difference{{Command: text, Cause: text, Repro: []string{text}}}}},
		Changes:       []Change{{Target: text, Item: text, Before: text, After: text}},
		Omissions:     []Omission{{Target: text, Step: text, Reason: text}},
	}
}

func TestHTMLHasTheSameMarkupWhateverTheText(t *testing.T) {
	// Charts wrap their text, so both have one length and one place to break.
	plainText, markup := rendered(t, everyPart("wwwwscriptwxw/scriptwwwww"), HTML), rendered(t, everyPart(`"'><script>x</script>`+"\x1b"), HTML)
	for _, sign := range []string{"<", ">", `"`, "'", "\x1b"} {
		if want, got := strings.Count(plainText, sign), strings.Count(markup, sign); got != want {
			t.Errorf("%d of %q, want %d", got, sign, want)
		}
	}
	for _, want := range []string{`class="matrix"`, "<polyline", `class="interval"`, "left:25.00%;width:10.00%"} {
		if !strings.Contains(plainText, want) {
			t.Errorf("no %s", want)
		}
	}
}

func TestTheXMLFormatsStayWellFormed(t *testing.T) {
	d := everyPart(hostile)
	for _, format := range []Format{JUnit, Badge} {
		if err := xml.Unmarshal([]byte(rendered(t, d, format)), &struct{}{}); err != nil {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	out := rendered(t, everyPart(strings.Repeat("long ", 20_000)), Markdown)
	if len(out) > 1<<20 || !strings.Contains(out, "left out to fit") {
		t.Errorf("%d bytes that end in %q", len(out), out[len(out)-80:])
	}
}
