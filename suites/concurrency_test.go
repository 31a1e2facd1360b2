package suites_test

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// historyBehind runs one spec of the concurrency area behind a proxy.
func historyBehind(t *testing.T, newMeddler func() proxy.Meddler, of string) reports.Spec {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	launcher := &proxy.Launcher{Server: inProcess{}}
	launcher.Meddle(newMeddler)
	options := only("concurrency/history/of-" + of + "-is-linearizable")
	return mustRun(t, suites.Config{Launcher: launcher, Options: options}).Specs[0]
}

// staleReads answers a GET as the server answered the connection's one before.
func staleReads() proxy.Meddler {
	earlier := map[string]resp.Value{}
	return func(request []string) proxy.Change {
		if request[0] != "GET" {
			return proxy.Change{}
		}
		return proxy.Change{Reply: func(fresh resp.Value) resp.Value {
			stale, found := earlier[request[1]]
			if earlier[request[1]] = fresh; !found {
				return fresh
			}
			return stale
		}}
	}
}

// splitMulti runs a transaction's commands one by one. A lone client cannot tell.
func splitMulti() proxy.Meddler {
	var (
		inMulti bool
		replies []resp.Value
	)
	return func(request []string) proxy.Change {
		switch name := strings.ToUpper(request[0]); {
		case name == "MULTI":
			inMulti = true
			return proxy.Answer(func() resp.Value {
				replies = nil
				return resp.Value{Kind: resp.Status, Text: "OK"}
			})
		case name == "EXEC":
			inMulti = false
			return proxy.Answer(func() resp.Value { return resp.Value{Kind: resp.Array, Items: replies} })
		case inMulti:
			return proxy.Change{Delay: time.Millisecond, Reply: func(reply resp.Value) resp.Value {
				replies = append(replies, reply)
				return resp.Value{Kind: resp.Status, Text: "QUEUED"}
			}}
		default:
			return proxy.Change{}
		}
	}
}

// deafToWatch commits every transaction, a moment after it was asked to.
func deafToWatch() proxy.Meddler {
	return func(request []string) proxy.Change {
		switch strings.ToUpper(request[0]) {
		case "WATCH":
			return proxy.Change{Request: []string{"UNWATCH"}}
		case "MULTI":
			return proxy.Change{Delay: time.Millisecond}
		default:
			return proxy.Change{}
		}
	}
}

func TestAHistoryShowsAPlantedFault(t *testing.T) {
	for of, fault := range map[string]func() proxy.Meddler{
		"a-register":   staleReads,
		"transactions": splitMulti,
		"watch":        deafToWatch,
	} {
		t.Run(of, func(t *testing.T) {
			result := historyBehind(t, fault, of)
			_, picture, _ := strings.Cut(result.Actual, "is drawn in ")
			if _, err := os.Stat(picture); err != nil || result.Verdict != reports.Fail || !strings.Contains(result.Reason, "fit no order") {
				t.Errorf("%v: %s", err, result.Explain())
			}
			t.Log(result.Explain())
		})
	}
}

func TestALostReplyCountsAsPossiblyApplied(t *testing.T) {
	for verdict, loses := range map[reports.Verdict]func(nth int64) bool{
		reports.Pass: func(nth int64) bool { return nth == 10 },
		reports.Fail: func(nth int64) bool { return nth >= 10 },
	} {
		var increments atomic.Int64
		result := historyBehind(t, func() proxy.Meddler {
			return func(request []string) proxy.Change {
				if request[0] != "INCRBY" || !loses(increments.Add(1)) {
					return proxy.Change{}
				}
				// What is no RESP costs the client its connection, as a timeout does, without the wait.
				return proxy.Change{Reply: func(resp.Value) resp.Value { return resp.Value{Kind: resp.Double, Text: "?"} }}
			}
		}, "a-counter")
		if result.Verdict != verdict || !strings.Contains(result.Measured, "got no reply") {
			t.Errorf("want %s, got %+v", verdict, result)
		}
	}
}
