package suites_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/brokenserver"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

var managedUser = strings.Fields("--user app on >pw ~* +@all -@dangerous -@admin")

func expectOnlyDenials(t *testing.T, result reports.Conformance) {
	t.Helper()
	for _, spec := range result.Specs {
		if spec.Verdict != reports.Pass && spec.Verdict != reports.Skipped {
			t.Error(spec.Explain())
		}
	}
	if result.Failed() || !slices.ContainsFunc(result.Specs, func(s reports.Spec) bool { return s.Gap == reports.Denied }) {
		t.Errorf("%s: %v", result.Server, result.Counts())
	}
}

func TestAManagedLoginSkipsWhatItMayNotRun(t *testing.T) {
	options := suites.Options{Select: suites.Selection{Areas: []string{"acl", "pubsub", "scripting", "transaction"}, Skip: []string{"resp3"}}}
	for _, user := range [][]string{managedUser, append(slices.Clone(managedUser), "+info")} {
		result := mustRun(t, suites.Config{Target: "redis://app:pw@" + refserver.Test(t, user...).Addr(), Disposable: true, Options: options})
		if expectOnlyDenials(t, result); result.Server == "unidentified server" {
			t.Errorf("%v: the server is not identified", user)
		}
	}
}

func TestNOPERMFailsWhereTheLoginMayRunTheCommand(t *testing.T) {
	launcher := &proxy.Launcher{Server: inProcess{}}
	launcher.Meddle(func() proxy.Meddler {
		return func(request []string) proxy.Change {
			if !strings.EqualFold(request[0], "GET") {
				return proxy.Change{}
			}
			return proxy.Answer(func() resp.Value { return resp.Value{Kind: resp.Error, Text: "NOPERM not today"} })
		}
	})
	if spec := mustRun(t, suites.Config{Launcher: launcher, Options: only(passing)}).Specs[0]; spec.Verdict != reports.Fail {
		t.Error(spec.Explain())
	}
}

func TestAProxyThatHangsUpLacksCommandsAndHasNotCrashed(t *testing.T) {
	twemproxy := brokenserver.Proxy{Upstream: refserver.Test(t).Addr(), Arities: map[string]int{"PING": 1, "SET": -3, "GET": 2, "DEL": -2}}
	running, err := launch.Start(t.Context(), twemproxy)
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	options := suites.Options{Select: suites.Selection{IDs: []string{needsMore, reworded, passing, unsupported}}}
	want := []string{
		"pass: ",
		"skipped: needs RPUSH, which the server lacks",
		"fail: GET loses the connection",
		"unsupported: the server lacks GETDEL",
	}
	for _, config := range []suites.Config{{Target: running.Addr(), Disposable: true}, {Launcher: twemproxy, Disposable: true}} {
		config.Options = options
		var got []string
		for _, spec := range mustRun(t, config).Specs {
			if !strings.HasSuffix(spec.ID, "/resp3") {
				got = append(got, string(spec.Verdict)+": "+spec.Reason)
			} else if spec.Lacks != "HELLO" {
				t.Error(spec.Explain())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestALaunchedProxyGetsNoSiblings(t *testing.T) {
	twemproxy := brokenserver.Proxy{Upstream: refserver.Test(t).Addr(), Arities: map[string]int{"PING": 1, "DEL": -2}}
	result := mustRun(t, suites.Config{Launcher: twemproxy, Options: only("scripting/script-kill/leaves-a-script-that-has-written-*")})
	if spec := result.Specs[0]; !strings.HasPrefix(spec.Reason, "needs a server that respgauge launches") {
		t.Error(spec.Explain())
	}
}

func TestRaisedEncodingLimitsAreNoFault(t *testing.T) {
	raised := strings.Fields("--hash-max-listpack-value 999 --zset-max-listpack-value 999 --set-max-intset-entries 999 --list-max-listpack-size -5")
	result := mustRun(t, suites.Config{Target: refserver.Test(t, raised...).Addr(), Options: only("key/object-encoding/names-*")})
	if result.Failed() || result.Counts()[reports.Skipped] != 4 {
		t.Errorf("got %v", result.Counts())
	}
}
