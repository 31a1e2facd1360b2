package suites_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/brokenserver"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// stateOf lists all that a spec could leave for the next. A paused server does not answer its write.
func stateOf(t *testing.T, addr string) (state []string) {
	t.Helper()
	conn, err := resp.Dial(addr, 5*time.Second)
	if err != nil {
		t.Error(err)
		return nil
	}
	defer conn.Close()
	const luaSettings = `return {cjson.encode_max_depth(), cjson.decode_max_depth(), cjson.encode_number_precision(), type(redis.call)}`
	for _, request := range [][]string{{"DEL", "none"}, {"ACL", "LIST"}, {"FUNCTION", "LIST"}, {"KEYS", "*"}, {"EVAL", luaSettings, "0"}, {"CONFIG", "GET", "*"}} {
		reply, err := conn.Must(request...)
		if err != nil {
			t.Errorf("%s: %v", request[0], err)
		}
		if request[0] != "CONFIG" {
			state = append(state, request[0]+": "+reply.String())
			continue
		}
		for setting := range slices.Chunk(reply.Texts(), 2) {
			state = append(state, strings.Join(setting, " "))
		}
	}
	return state
}

func TestNoSpecLeavesStateBehind(t *testing.T) {
	selection := suites.Selection{
		Areas: strings.Fields("acl connection eviction expiry key protocol pubsub scenario scripting server transaction"),
		Skip:  strings.Fields("resp3 slow launch arity wrongtype"),
	}
	specs, err := suites.List(selection)
	if err != nil {
		t.Fatal(err)
	}
	addr := refserver.Test(t, "--enable-debug-command", "local").Addr()
	before := stateOf(t, addr)
	compare := func(done, _ int) {
		after := stateOf(t, addr)
		if left := lo.Without(after, before...); len(left) > 0 {
			t.Errorf("%s leaves %.200q", specs[done-1].ID, left)
		}
		before = after
	}
	mustRun(t, suites.Config{Target: addr, Disposable: true, Options: suites.Options{Select: selection, Jobs: 1, Progress: compare}})
}

func TestAServerThatTookWhatItMustRefuseIsReplaced(t *testing.T) {
	servers := &counting{}
	launcher := &proxy.Launcher{Server: servers}
	launcher.Meddle(func() proxy.Meddler { return answering("SETUSER", resp.Value{Kind: resp.Status, Text: "OK"}) })
	result := mustRun(t, suites.Config{Launcher: launcher, Options: only("acl/acl-setuser/refuses-too-few-arguments")})
	if launches := servers.launches.Load(); result.Specs[0].Verdict != reports.Fail || launches != 2 {
		t.Errorf("after %d launches: %s", launches, result.Specs[0].Explain())
	}
}

func TestOverlapChangesNeitherVerdictsNorTheirOrder(t *testing.T) {
	var runs [2][]string
	for i, jobs := range []int{1, 4} {
		servers := &counting{}
		launcher := &proxy.Launcher{Server: servers}
		launcher.Meddle(func() proxy.Meddler { return answering("STRLEN", resp.Value{Kind: resp.Int}) })
		options := suites.Options{Select: suites.Selection{Commands: []string{"APPEND", "GET", "SET", "STRLEN"}}, Jobs: jobs}
		for _, spec := range mustRun(t, suites.Config{Launcher: launcher, Options: options}).Specs {
			runs[i] = append(runs[i], spec.ID+" "+string(spec.Verdict)+" "+spec.Reason)
		}
		if launches := int(servers.launches.Load()); launches < min(jobs, 2) || launches > jobs {
			t.Errorf("%d launches for %d jobs", launches, jobs)
		}
	}
	if !slices.Equal(runs[0], runs[1]) {
		t.Errorf("one at a time: %q\nside by side: %q", runs[0], runs[1])
	}
}

// twinCounter is a launcher of proxies that counts them.
type twinCounter struct {
	brokenserver.Proxy

	launches *int
}

func (c twinCounter) Launch(port int, dir string, directives []string) (suites.Process, error) {
	*c.launches++
	return c.Proxy.Launch(port, dir, directives)
}

func TestProxiesBeforeOneServerAreNotUsedSideBySide(t *testing.T) {
	arities := map[string]int{"PING": 1, "SET": -3, "GET": 2, "DEL": -2, "INFO": -1}
	launcher := twinCounter{brokenserver.Proxy{Upstream: refserver.Test(t).Addr(), Arities: arities, Refusal: "ERR unknown command"}, new(int)}
	options := suites.Options{Select: suites.Selection{Areas: []string{"set"}, Skip: []string{"resp3", "launch"}}}
	mustRun(t, suites.Config{Launcher: launcher, Disposable: true, Options: options})
	if *launcher.launches != 2 {
		t.Errorf("got %d launches, and want the target and the twin that shows its keys", *launcher.launches)
	}
}

func TestACommandThatKeepsHangingHasNoSpecSkipped(t *testing.T) {
	options := suites.Options{Select: suites.Selection{IDs: []string{hanging, "string/incr/refuses-too-*", "string/incr/refuses-a-list"}}}
	launcher := &proxy.Launcher{Server: inProcess{}}
	launcher.Meddle(func() proxy.Meddler {
		return func(request []string) proxy.Change {
			if strings.EqualFold(request[0], "INCR") {
				return proxy.Change{Request: []string{"BLPOP", "none", "0"}}
			}
			return proxy.Change{}
		}
	})
	result := mustRun(t, suites.Config{Launcher: launcher, Timeout: time.Second, Options: options})
	if crashes := result.Counts()[reports.Crash]; crashes != len(result.Specs) || crashes < 6 {
		t.Errorf("got %v", result.Counts())
	}
}

func TestAHangInAPipelineIsNotBlamedOnItsSetUp(t *testing.T) {
	launcher := &proxy.Launcher{Server: inProcess{}}
	launcher.Meddle(func() proxy.Meddler {
		return onRequest(`DEL \S+key \S+other \S+third$`, proxy.Change{Request: []string{"BLPOP", "none", "0"}})
	})
	config := suites.Config{Launcher: launcher, Timeout: 500 * time.Millisecond, Options: only("list/ltrim/takes-stop-at-its-limits")}
	if got := mustRun(t, config).Specs[0]; got.Reason != "LTRIM hangs" {
		t.Errorf("got %+v", got)
	}
}
