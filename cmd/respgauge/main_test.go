package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/reports"
)

// TestMain lets the test binary stand in for respgauge, as `ref` needs it to, and
// for the server that the manual's examples test.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "myserver" {
		serveMiniredis(os.Args[2])
	}
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") {
		main()
	}
	m.Run()
}

// result is what a user sees of one command line.
type result struct {
	status         int
	stdout, stderr string
}

// respgauge runs a command line in this process.
func respgauge(t *testing.T, args ...string) result {
	t.Helper()
	return respgaugeReading(t, "", args...)
}

func respgaugeReading(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := execute(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// wantRefusal checks for one line with the cause and exit status 2.
func (r result) wantRefusal(t *testing.T, cause string) {
	t.Helper()
	if r.status != 2 || r.stdout != "" || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, cause) {
		t.Errorf("want one line with %q and status 2, got %+v", cause, r)
	}
}

// wantFailure is wantRefusal for a command that has named its targets first.
func (r result) wantFailure(t *testing.T, cause string) {
	t.Helper()
	r.stderr = regexp.MustCompile(`(?m)^Target .*\n`).ReplaceAllString(r.stderr, "")
	r.wantRefusal(t, cause)
}

// document reads what --format json printed.
func (r result) document(t *testing.T) *reports.Document {
	t.Helper()
	document, err := reports.Read(strings.NewReader(r.stdout))
	if err != nil {
		t.Fatalf("%v: %+v", err, r)
	}
	return document
}
