package suites_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// miscounting launches a server whose nth STRLEN, from 1 on, may be off by one.
func miscounting(isWrong func(nth int64) bool) *proxy.Launcher {
	launcher := &proxy.Launcher{Server: inProcess{}}
	var calls atomic.Int64
	launcher.Meddle(func() proxy.Meddler {
		return func(request []string) proxy.Change {
			if !strings.EqualFold(request[0], "STRLEN") || !isWrong(calls.Add(1)) {
				return proxy.Change{}
			}
			return proxy.Change{Reply: func(reply resp.Value) resp.Value { return resp.Value{Kind: resp.Int, Int: reply.Int + 1} }}
		}
	})
	return launcher
}

func always(int64) bool { return true }
func never(int64) bool  { return false }

func gateOn(t *testing.T, content string) suites.Options {
	t.Helper()
	options := only(passing, failing)
	options.KnownFailures = filepath.Join(t.TempDir(), "known.txt")
	if err := os.WriteFile(options.KnownFailures, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return options
}

func TestOnlyASteadyChangeFailsTheGate(t *testing.T) {
	const (
		passed = "#: pass " + failing
		failed = failing + "\n#: fail " + failing
	)
	for _, c := range []struct {
		name, content string
		isWrong       func(nth int64) bool
		fails, flaky  bool
	}{
		{"a pass that holds", passed, never, false, false},
		{"a failure that holds", failed, always, false, false},
		{"a steady regression", passed, always, true, false},
		{"a steady fix", failed, never, true, false},
		{"one failure", passed, func(nth int64) bool { return nth == 1 }, false, true},
		{"a rare pass", passed, func(nth int64) bool { return nth != 30 }, false, true},
		{"a rare failure that is known", failed, func(nth int64) bool { return nth == 30 }, false, true},
		{"one pass under a glob", "string/strlen/takes-its-name-in-lower-cas?", func(nth int64) bool { return nth > 1 }, false, true},
		{"a flaky spec that fails", "#: flaky " + failing + " fail pass", always, false, true},
		{"a flaky spec that is listed and passes", failing + "\r\n#: Flaky " + failing + " FAIL pass\r\n", never, false, true},
		{"a flaky spec with a new verdict", "#: flaky " + failing + " pass wording", always, true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := mustRun(t, suites.Config{Launcher: miscounting(c.isWrong), Options: gateOn(t, c.content)})
			if spec := result.Specs[1]; result.Failed() != c.fails || (spec.Flaky != nil) != c.flaky {
				t.Errorf("failed=%v, stale=%q, %+v", result.Failed(), result.Stale, spec)
			}
		})
	}
}

func TestAnUpdateRecordsAFlakySpecUntilItIsSteady(t *testing.T) {
	options := gateOn(t, "")
	options.Update = true
	for _, step := range []struct {
		isWrong func(nth int64) bool
		record  string
	}{
		{func(nth int64) bool { return nth == 3 }, "#: flaky " + failing + " fail pass\n"},
		{func(nth int64) bool { return nth == 30 }, "#: flaky " + failing + " fail pass\n"},
		{never, "#: pass " + failing + "\n"},
		{always, "#: fail " + failing + "\n"},
	} {
		result := mustRun(t, suites.Config{Launcher: miscounting(step.isWrong), Options: options})
		content, _ := os.ReadFile(options.KnownFailures)
		if result.Failed() || !strings.HasSuffix(string(content), step.record) {
			t.Fatalf("failed=%v, and want %q in:\n%s", result.Failed(), step.record, content)
		}
	}
}

func TestAServerThatIsStillStartingLacksNoCommand(t *testing.T) {
	launcher := &proxy.Launcher{Server: inProcess{}}
	var calls atomic.Int64
	launcher.Meddle(func() proxy.Meddler {
		return func(request []string) proxy.Change {
			if !strings.EqualFold(request[0], "STRLEN") || calls.Add(1) > 1 {
				return proxy.Change{}
			}
			return proxy.Change{Reply: func(resp.Value) resp.Value { return resp.Value{Kind: resp.Error, Text: "ERR unknown command 'STRLEN'"} }}
		}
	})
	if result := mustRun(t, suites.Config{Launcher: launcher, Options: only(failing)}); result.Failed() || calls.Load() < 2 {
		t.Errorf("after %d calls: %+v", calls.Load(), result.Specs)
	}
}
