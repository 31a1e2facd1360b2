package suites_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/brokenserver"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// Specs that the toy server answers in each way, in the order of a run.
const (
	crashing    = "string/append/takes-its-name-in-lower-case"
	passing     = "string/get/takes-its-name-in-lower-case"
	needsMore   = "string/get/refuses-a-list"
	reworded    = "string/get/refuses-too-few-arguments"
	unsupported = "string/getdel/takes-its-name-in-lower-case"
	hanging     = "string/incr/takes-its-name-in-lower-case"
	failing     = "string/strlen/takes-its-name-in-lower-case"
)

func only(ids ...string) suites.Options {
	return suites.Options{Select: suites.Selection{IDs: ids, Skip: []string{"resp3"}}}
}

func mustRun(t *testing.T, config suites.Config) reports.Conformance {
	t.Helper()
	result, err := suites.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestALaunchedServerIsJudgedThroughCrashesAndHangs(t *testing.T) {
	launcher := &brokenserver.Launcher{}
	result := mustRun(t, suites.Config{
		Launcher: launcher,
		Timeout:  time.Second,
		Options:  only(crashing, passing, needsMore, reworded, unsupported, hanging, failing),
	})
	var got []string
	for _, spec := range result.Specs {
		got = append(got, string(spec.Verdict)+": "+spec.Reason)
	}
	want := []string{
		"crash: APPEND takes the server down",
		"pass: ",
		"skipped: needs RPUSH, which the server lacks",
		"wording: GET words an error differently",
		"unsupported: the server lacks GETDEL",
		"crash: INCR hangs",
		"fail: STRLEN replies with the wrong value",
	}
	// The second launch shows that its keys end with it, and the others follow the crash and the hang.
	if !slices.Equal(got, want) || launcher.Launches != 4 || !result.Failed() {
		t.Fatalf("after %d launches, got %q", launcher.Launches, got)
	}
	const evidence = `  expected: integer 2
  actual:   integer 3
    DEL respgauge:key
    SET respgauge:key 10
    strlen respgauge:key
`
	if explained := result.Specs[6].Explain(); !strings.HasSuffix(explained, evidence) {
		t.Errorf("the failure reads:\n%s", explained)
	}
}

func TestAServerThatDiesOfBeingIdentifiedIsJudgedToo(t *testing.T) {
	result := mustRun(t, suites.Config{
		Launcher: &brokenserver.Launcher{Fatal: []string{"INFO", "DBSIZE", "HELLO"}},
		Options:  suites.Options{Select: suites.Selection{IDs: []string{passing, failing}}},
	})
	var got []string
	for _, spec := range result.Specs {
		got = append(got, string(spec.Verdict)+": "+spec.Reason)
	}
	want := []string{
		"pass: ",
		"crash: HELLO takes the server down",
		"fail: STRLEN replies with the wrong value",
		"skipped: needs RESP3, and HELLO 3 gets no reply",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// lingering keeps its port for a moment after it has ended, as a server's fork does.
type lingering struct{}

func (lingering) Launch(port int, _ string, _ []string) (suites.Process, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	return brokenserver.Serve(slowToClose{listener}), nil
}

type slowToClose struct{ net.Listener }

func (l slowToClose) Close() error {
	time.AfterFunc(50*time.Millisecond, func() { _ = l.Listener.Close() })
	return nil
}

func TestARestartWaitsForThePort(t *testing.T) {
	result := mustRun(t, suites.Config{Launcher: lingering{}, Options: only(crashing, passing)})
	if counts := result.Counts(); counts[reports.Crash] != 1 || counts[reports.Pass] != 1 {
		t.Errorf("%v %s", counts, result.Stopped)
	}
}

func TestARunEndsWithAServerThatItCannotRestart(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer brokenserver.Serve(listener).Kill()
	result, _ := suites.Run(t.Context(), suites.Config{Target: listener.Addr().String(), Options: only(crashing, passing)})
	if len(result.Specs) != 1 || result.Specs[0].Verdict != reports.Crash || !strings.Contains(result.Stopped, crashing) {
		t.Errorf("got %+v", result)
	}
}

func TestNothingPassedIsAFailure(t *testing.T) {
	result := mustRun(t, suites.Config{Launcher: &brokenserver.Launcher{}, Options: suites.Options{Select: suites.Selection{IDs: []string{passing + "/resp3"}}}})
	if result.Specs[0].Reason != "needs RESP3, which the server refuses" || !result.Failed() {
		t.Errorf("got %+v", result)
	}
}

func TestAMissingCommandFailsAndWordingOnlyIfStrict(t *testing.T) {
	for _, id := range []string{reworded, unsupported, needsMore} {
		for _, strict := range []bool{false, true} {
			options := only(passing, id)
			options.Strict = strict
			if failed := mustRun(t, suites.Config{Launcher: &brokenserver.Launcher{}, Options: options}).Failed(); failed != (strict || id != reworded) {
				t.Errorf("%s with strict=%v: failed=%v", id, strict, failed)
			}
		}
	}
}

func TestAnInterruptedRunKeepsItsResults(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := only(passing, failing)
	options.Progress = func(int, int) { cancel() }
	result, err := suites.Run(ctx, suites.Config{Target: refserver.Test(t).Addr(), Options: options})
	if !errors.Is(err, context.Canceled) || len(result.Specs) != 1 || !result.Failed() {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestKnownFailures(t *testing.T) {
	for _, file := range []struct {
		name, content string
		failed        bool
		stale         []string
		updated       string
	}{
		{"a regression", "# none\n", true, nil, "# none\n" + failing + "  # STRLEN replies with the wrong value\n"},
		{"an id", failing + "\n", false, nil, failing + "\n"},
		{"a glob as Windows saves it", "\ufeff\r\n  STRING/strlen/*  # soon\r\n", false, nil, "\n  STRING/strlen/*  # soon\n"},
		{"bare carriage returns", "# soon\r" + failing + "\r", false, nil, "# soon\n" + failing + "\n"},
		{"a spec that was not chosen", failing + "\n" + crashing, false, nil, failing + "\n" + crashing + "\n"},
		{"stale entries", failing + "\n" + passing + "\nno/such/spec\n", true, []string{passing, "no/such/spec"}, failing + "\n"},
	} {
		t.Run(file.name, func(t *testing.T) {
			config := suites.Config{Launcher: &brokenserver.Launcher{}, Options: only(passing, failing)}
			config.KnownFailures = filepath.Join(t.TempDir(), "known.txt")
			if err := os.WriteFile(config.KnownFailures, []byte(file.content), 0o600); err != nil {
				t.Fatal(err)
			}
			if result := mustRun(t, config); result.Failed() != file.failed || !slices.Equal(result.Stale, file.stale) {
				t.Errorf("failed=%v, stale=%q", result.Failed(), result.Stale)
			}
			config.Update = true
			failed := mustRun(t, config).Failed()
			updated, _ := os.ReadFile(config.KnownFailures)
			if entries, _, _ := strings.Cut(string(updated), "#:"); failed || entries != file.updated {
				t.Errorf("failed=%v after the update to %q", failed, updated)
			}
		})
	}
}

func TestWhatKnownFailuresExcuse(t *testing.T) {
	for _, c := range []struct {
		name, id, content string
		excused           bool
	}{
		{"a crash under a glob", crashing, "string/append/*", false},
		{"a hang under a glob", hanging, "string/*", false},
		{"a crash by its id", crashing, crashing, true},
		{"a crash that was a mere failure", crashing, crashing + "\n#: fail " + crashing, false},
		{"a failure under a glob that was a pass", failing, "string/*\n#: pass " + failing, false},
		{"a rewording that was a pass", reworded, "#: pass " + reworded, false},
		{"the same by its id", failing, failing + "\n#: pass " + failing, true},
		{"a new spec of a missing command", unsupported, "#: lacks GETDEL", true},
		{"a recorded one that is no longer listed", unsupported, "#: lacks GETDEL\n#: unsupported " + unsupported, false},
		{"a record of a spec that is gone", passing, "#: pass no/such/spec\n#: a comment", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := suites.Config{Launcher: &brokenserver.Launcher{}, Timeout: time.Second, Options: only(passing, c.id)}
			config.KnownFailures = filepath.Join(t.TempDir(), "known.txt")
			if err := os.WriteFile(config.KnownFailures, []byte(c.content), 0o600); err != nil {
				t.Fatal(err)
			}
			if mustRun(t, config).Failed() == c.excused {
				t.Errorf("want excused=%v", c.excused)
			}
			for _, config.Update = range []bool{true, false} {
				if c.id != hanging && mustRun(t, config).Failed() {
					t.Errorf("failed with update=%v", config.Update)
				}
			}
		})
	}
}

func TestSelection(t *testing.T) {
	every := func(selection suites.Selection, holds func(reports.Spec) bool) {
		t.Helper()
		specs, err := suites.List(selection)
		if i := slices.IndexFunc(specs, func(s reports.Spec) bool { return !holds(s) }); err != nil || i >= 0 {
			t.Errorf("%+v: spec %d does not belong (%v)", selection, i, err)
		}
	}
	every(suites.Selection{Areas: []string{"Expiry"}}, func(s reports.Spec) bool { return s.Area == "expiry" })
	every(suites.Selection{Commands: []string{"set"}}, func(s reports.Spec) bool { return s.Command == "SET" })
	every(suites.Selection{Commands: []string{"object"}}, func(s reports.Spec) bool { return strings.HasPrefix(s.Command, "OBJECT") })
	every(suites.Selection{Labels: []string{"myth"}, Skip: []string{"resp3"}}, func(s reports.Spec) bool {
		return slices.Contains(s.Labels, "myth") && slices.Contains(s.Labels, "resp2")
	})
	every(suites.Selection{IDs: []string{"*/get?el/*"}}, func(s reports.Spec) bool { return s.Command == "GETDEL" })
	every(suites.Selection{}, func(s reports.Spec) bool { return !slices.Contains(s.Labels, "slow") })
	every(suites.Selection{Labels: []string{"slow"}}, func(s reports.Spec) bool { return slices.Contains(s.Labels, "slow") })

	for _, wrong := range []suites.Selection{
		{Areas: []string{"string", "strnig"}},
		{Skip: []string{"nonesuch"}},
		{Areas: []string{"expiry"}, Commands: []string{"GET"}},
	} {
		if _, err := suites.List(wrong); err == nil {
			t.Errorf("%+v was accepted", wrong)
		}
	}
}
