package suites_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// answering replies to each request that holds a word.
func answering(word string, reply resp.Value) proxy.Meddler {
	return func(request []string) proxy.Change {
		if !slices.ContainsFunc(request, func(sent string) bool { return strings.EqualFold(sent, word) }) {
			return proxy.Change{}
		}
		return proxy.Answer(func() resp.Value { return reply })
	}
}

// Redis 7.0 is judged between 6.2 and 7.2, of which only the latter has EXPIRETIME, and EXPIRE's NX.
func TestAFeatureThatOneNeighbourLacksMayBeMissingButNotWrong(t *testing.T) {
	asRedis70 := answering("INFO", resp.Value{Kind: resp.Bulk, Text: "redis_version:7.0.12\r\n"})
	wrong := resp.Value{Kind: resp.Int, Int: 77}
	for _, c := range []struct {
		name, ids, word string
		reply           resp.Value
		want            reports.Verdict
	}{
		{"a wrong command", "*/expiretime/takes-its-name-*", "EXPIRETIME", wrong, reports.Fail},
		{"a missing command", "*/expiretime/takes-its-name-*", "EXPIRETIME", resp.Value{Kind: resp.Error, Text: "ERR unknown command"}, reports.Skipped},
		{"a wrong option", "expiry/expire/follows-nx", "NX", wrong, reports.Fail},
		{"a missing option", "expiry/expire/follows-nx", "NX", resp.Value{Kind: resp.Error, Text: "ERR syntax error"}, reports.Skipped},
	} {
		launcher := &proxy.Launcher{Server: inProcess{}}
		launcher.Meddle(func() proxy.Meddler {
			return func(request []string) proxy.Change {
				if request[0] == "INFO" {
					return asRedis70(request)
				}
				return answering(c.word, c.reply)(request)
			}
		})
		result := mustRun(t, suites.Config{Launcher: launcher, Options: only(c.ids)})
		if spec := result.Specs[0]; spec.Verdict != c.want || result.Profile != "redis-6.2 or redis-7.2" {
			t.Errorf("%s, as %s: %s", c.name, result.Profile, spec.Explain())
		}
	}
}
