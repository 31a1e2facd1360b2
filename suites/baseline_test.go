//go:build peers

package suites_test

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

var wholeBaseline = flag.Bool("whole-baseline", false, "rerun the default run ten times, and plant every regression")

// regression is a fault in one command.
type regression struct {
	command, fault string
	change         func(request []string) proxy.Change
}

func editingReplies(rewrite func(resp.Value) resp.Value) func([]string) proxy.Change {
	return func([]string) proxy.Change { return proxy.Change{Reply: rewrite} }
}

// replacingKind gives another reply in place of each of one kind.
func replacingKind(kind resp.Kind, instead resp.Value) func([]string) proxy.Change {
	return editingReplies(func(reply resp.Value) resp.Value { return lo.Ternary(reply.Kind == kind, instead, reply) })
}

func editingItems(edit func([]resp.Value) []resp.Value) func([]string) proxy.Change {
	return editingReplies(func(reply resp.Value) resp.Value {
		if len(reply.Items) > 1 {
			reply.Items = edit(reply.Items)
		}
		return reply
	})
}

// reading has the server take one word for another, or for none.
func reading(word string, as ...string) func([]string) proxy.Change {
	return func(request []string) proxy.Change {
		return proxy.Change{Request: lo.FlatMap(request, func(sent string, _ int) []string {
			return lo.Ternary(strings.EqualFold(sent, word), as, []string{sent})
		})}
	}
}

func faking(reply resp.Value) func([]string) proxy.Change {
	return func([]string) proxy.Change { return proxy.Answer(func() resp.Value { return reply }) }
}

var regressions = []regression{
	{"STRLEN", "is off by one", editingReplies(func(reply resp.Value) resp.Value { reply.Int++; return reply })},
	{"SET", "ignores NX", reading("NX")},
	{"GETDEL", "is gone", faking(resp.Value{Kind: resp.Error, Text: "ERR unknown command"})},
	{"LINDEX", "rewords an error", replacingKind(resp.Error, resp.Value{Kind: resp.Error, Text: "ERR no index"})},
	{"RENAME", "gives another error code", replacingKind(resp.Error, resp.Value{Kind: resp.Error, Text: "NOKEY no such key"})},
	{"HINCRBY", "refuses nothing", replacingKind(resp.Error, resp.Value{Kind: resp.Int})},
	{"TYPE", "replies a bulk string", editingReplies(func(reply resp.Value) resp.Value { return resp.Value{Kind: resp.Bulk, Text: reply.Text} })},
	{"HGET", "loses the value", replacingKind(resp.Bulk, resp.Value{Kind: resp.Bulk})},
	{"LRANGE", "reverses its reply", editingItems(func(items []resp.Value) []resp.Value { slices.Reverse(items); return items })},
	{"SMEMBERS", "leaves one out", editingItems(func(items []resp.Value) []resp.Value { return items[1:] })},
	{"MSET", "writes nothing", faking(resp.Value{Kind: resp.Status, Text: "OK"})},
	{"ZADD", "takes GT for LT", reading("GT", "LT")},
	{"LINSERT", "takes BEFORE for AFTER", reading("BEFORE", "AFTER")},
	{"ZRANGE", "ignores WITHSCORES", reading("WITHSCORES")},
	{"PEXPIRE", "counts seconds", reading("PEXPIRE", "EXPIRE")},
	{"RENAMENX", "overwrites", reading("RENAMENX", "RENAME")},
	{"RPOP", "pops the head", reading("RPOP", "LPOP")},
	{"WATCH", "watches nothing", faking(resp.Value{Kind: resp.Status, Text: "OK"})},
	{"ZCARD", "replies what is not RESP", replacingKind(resp.Int, resp.Value{Kind: resp.Double, Text: "?"})},
	{"ECHO", "hangs", func([]string) proxy.Change { return proxy.Change{Delay: time.Hour} }},
}

func (r regression) meddle(request []string) proxy.Change {
	if !strings.EqualFold(request[0], r.command) {
		return proxy.Change{}
	}
	return r.change(request)
}

// `make test-baseline` is the whole series. The short form has the blocking commands, whose races change verdicts.
func TestABaselineHoldsAndCatchesRegressions(t *testing.T) {
	reruns, planted := 10, regressions
	var selection suites.Selection
	var timeout time.Duration
	if !*wholeBaseline {
		// Most of its time goes to waiting for replies that never come.
		reruns, planted, timeout = 2, regressions[:4], 2*time.Second
		selection.Commands = append(lo.Map(planted, func(r regression, _ int) string { return r.command }), "BLPOP", "BLMOVE")
	}
	for _, peer := range []string{"miniredis", "kvrocks"} {
		t.Run(peer, func(t *testing.T) {
			config := suites.Config{Target: realservers.Arg(t, peer), Timeout: timeout}
			config.Options = suites.Options{Select: selection, KnownFailures: filepath.Join(t.TempDir(), "known.txt"), Update: true}
			for range 1 + reruns {
				expectToHold(t, config)
				config.Update = false
			}
			for _, r := range planted {
				t.Run(r.command+" "+r.fault, func(t *testing.T) { expectCaught(t, peer, config.KnownFailures, r) })
			}
		})
	}
}

func expectToHold(t *testing.T, config suites.Config) {
	t.Helper()
	result := mustRun(t, config)
	t.Logf("%v in %.1f s, %d flaky", result.Counts(), result.Seconds, lo.CountBy(result.Specs, func(s reports.Spec) bool { return s.Flaky != nil }))
	for _, spec := range result.Specs {
		if result.IsFinding(spec) {
			t.Error(spec.Explain())
		}
	}
	if result.Failed() {
		t.Errorf("the run failed, with the stale entries %q %s", result.Stale, result.Stopped)
	}
}

// expectCaught runs the command's specs behind the proxy: first as they are, to show that the proxy itself is no regression.
func expectCaught(t *testing.T, peer, knownFailures string, r regression) {
	t.Helper()
	command, err := realservers.Command(peer)
	if err != nil {
		t.Fatal(err)
	}
	launcher := &proxy.Launcher{Server: command}
	config := suites.Config{Launcher: launcher}
	config.Options = suites.Options{Select: suites.Selection{Commands: []string{r.command}}, KnownFailures: knownFailures}
	expectToHold(t, config)
	launcher.Meddle(func() proxy.Meddler { return r.meddle })
	if result := mustRun(t, config); !result.Failed() || !slices.ContainsFunc(result.Specs, func(s reports.Spec) bool { return s.Regressed }) {
		t.Errorf("the gate let it pass: %v", result.Counts())
	}
}
