package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
)

// briefly narrows a run to a moment of each step.
var briefly = []string{"--command", "GET", "--phase", "20ms"}

// runAndRead returns a run's result, its saved document, and all the text that it wrote.
func runAndRead(t *testing.T, args ...string) (result, *reports.Document, string) {
	t.Helper()
	dir := t.TempDir()
	got := respgauge(t, append([]string{"run", "--out", dir}, args...)...)
	written := got.stdout + got.stderr
	for _, name := range []string{"report.html", "report.md", "results.json", "junit.xml"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatalf("%v: %+v", err, got)
		}
		written += string(content)
	}
	document, err := reports.Load(filepath.Join(dir, "results.json"))
	if err != nil {
		t.Fatal(err)
	}
	return got, document, written
}

// wantWholeRun checks for passed specs, figures and a valid snapshot with keys in it.
func wantWholeRun(t *testing.T, got result, document *reports.Document) {
	t.Helper()
	if got.status != 0 || len(document.Conformance) == 0 || len(document.Benchmarks) == 0 || len(document.Checks) == 0 {
		t.Fatalf("status %d:\n%s%s", got.status, got.stdout, got.stderr)
	}
	for _, b := range document.Benchmarks {
		if b.Ops == 0 || b.Latency.P50 == 0 {
			t.Errorf("no figures for %s", b.Workload)
		}
	}
	if snapshot := document.Checks[0]; snapshot.Status != reports.CheckOK || snapshot.Keys < 14 {
		t.Errorf("the snapshot is %+v", snapshot)
	}
}

func TestRunDoesEveryStepOnTheReferenceServer(t *testing.T) {
	got, document, _ := runAndRead(t, briefly...)
	wantWholeRun(t, got, document)
}

func TestRunSparesARunningServerAndItsPassword(t *testing.T) {
	url := "redis://:hunter2@" + refserver.Test(t, "--requirepass", "hunter2").Addr()
	ask(t, url, "SET", "mine", "1")
	got, document, written := runAndRead(t, append(briefly, url)...)
	if got.status != 0 || len(document.Checks) != 0 || len(document.Omissions) != 1 {
		t.Errorf("status %d:\n%s", got.status, got.stdout)
	}
	if strings.Contains(written, "hunter2") {
		t.Error("the password was written")
	}
	if keys := ask(t, url, "KEYS", "*"); keys != "mine\n" {
		t.Errorf("the keys are %q", keys)
	}
}

// pretender listens, and answers anything with one text.
func pretender(t *testing.T, answer string) string {
	t.Helper()
	return mockServer(t, func(conn net.Conn) { _, _ = conn.Write([]byte(answer)) })
}

func TestBadInputGivesOneLineAndStatusTwo(t *testing.T) {
	locked := refserver.Test(t, "--requirepass", "right").Addr()
	for cause, args := range map[string][]string{
		"nothing listens":     {"unix://" + filepath.Join(t.TempDir(), "absent")},
		"WRONGPASS":           {"redis://:wrong@" + locked},
		"needs a password":    {locked},
		"does not speak RESP": {pretender(t, "HTTP/1.1 400 Bad Request\r\n\r\n")},
		"no answer within":    {pretender(t, ""), "--timeout", "50ms"},
		"unknown flag":        {"--no-such-flag"},
		"unknown profile":     {locked, "--profile", "redis-1.0"},
	} {
		for _, subcommand := range []string{"run", "test", "bench", "check"} {
			respgauge(t, append([]string{subcommand}, args...)...).wantRefusal(t, cause)
		}
	}
}

func TestAnUnusableOutDirectoryIsRefusedBeforeTheWork(t *testing.T) {
	server := refserver.Test(t).Addr()
	out := filepath.Join(dataFile(t, "file", ""), "report")
	for _, subcommand := range []string{"run", "test", "bench"} {
		respgauge(t, subcommand, server, "--out", out).wantFailure(t, "not a directory")
	}
	respgauge(t, "bench", server, "--hgrm", out).wantFailure(t, "not a directory")
}

func TestThePasswordFlagIsHiddenInEverySpelling(t *testing.T) {
	for typed, want := range map[string]string{
		"-a -abc -tsadd":       "-a *** -tsadd",
		"-ahunter2 -a=hunter2": "-a*** -a***",
		"--pass=hunter2 -q":    "--pass=*** -q",
		"-qa hunter2 -l":       "-qa *** -l",
		"-3qahunter2":          "-3qa***",
	} {
		if got := strings.Join(commandLine(newBenchCommand(), strings.Fields(typed)).Shown(), " "); got != want {
			t.Errorf("%s is shown as %s", typed, got)
		}
	}
	if got := commandLine(newTestCommand(), []string{"launch:./start {port} hunter2", "-a", "hunter2"}).Shown(); got[0] != "launch:./start {port} ***" {
		t.Errorf("got %q", got)
	}
}

func TestReportRendersMergesAndCompares(t *testing.T) {
	save := func(verdict string) string {
		path := filepath.Join(t.TempDir(), "results.json")
		text := `{"schema": 1, "conformance": [{"target": "` + verdict + `", "profile": "redis-7.2",
			"specs": [{"id": "a", "verdict": "pass"}, {"id": "b", "verdict": "` + verdict + `"}]}]}`
		if err := os.WriteFile(path, []byte("\ufeff"+text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	good, bad := save("pass"), save("fail")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{good, "--format", "badge"}, 0, "100% (2 of 2)"},
		{[]string{good, bad}, 1, "50% (1 of 2)"},
		{[]string{"--compare", good, bad, "--format", "csv"}, 1, "fail,b,pass,fail,worse"},
		{[]string{"--compare", bad, good}, 0, "0 worse, 1 better"},
		{[]string{"--compare", bad, bad}, 0, "0 worse, 0 better, 0 other"},
	} {
		if got := respgauge(t, append([]string{"report"}, c.args...)...); got.status != c.status || !strings.Contains(got.stdout, c.want) {
			t.Errorf("%q: %+v", c.args, got)
		}
	}
	respgauge(t, "report", "run_test.go").wantRefusal(t, "run_test.go: not a respgauge result")
}
