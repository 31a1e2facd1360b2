package suites_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/matrix"
	"github.com/respgauge/respgauge/suites/internal/proxy"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// replacing has a command read one word as another.
func replacing(command, word, instead string) proxy.Meddler {
	return func(request []string) proxy.Change {
		at := slices.Index(request, word)
		if at < 0 || !strings.EqualFold(request[0], command) {
			return proxy.Change{}
		}
		return proxy.Change{Request: slices.Replace(slices.Clone(request), at, at+1, instead)}
	}
}

// on makes one change to each request of a command.
func on(command string, change proxy.Change) proxy.Meddler {
	return func(request []string) proxy.Change {
		if !strings.EqualFold(request[0], command) {
			return proxy.Change{}
		}
		return change
	}
}

func repeatUnblocked(reply resp.Value) resp.Value {
	if strings.HasPrefix(reply.Text, "UNBLOCKED") {
		return reply
	}
	return resp.Value{}
}

func messageAfterLast(confirmation resp.Value) resp.Value {
	if len(confirmation.Items) != 3 || confirmation.Items[2].Int != 0 {
		return resp.Value{}
	}
	text := func(text string) resp.Value { return resp.Value{Kind: resp.Bulk, Text: text} }
	return resp.Value{Kind: confirmation.Kind, Items: []resp.Value{text("message"), confirmation.Items[1], text("late")}}
}

// farDigitWrong spares the distances of a degree or so, which are easily copied from a spec.
func farDigitWrong(distance resp.Value) resp.Value {
	if last := len(distance.Text) - 1; distance.Kind == resp.Bulk && last >= len("1000000.000") {
		distance.Text = distance.Text[:last] + string(distance.Text[last]^1)
	}
	return distance
}

// countingDropped has XINFO GROUPS go on counting the pending entries that XAUTOCLAIM has dropped.
func countingDropped() proxy.Meddler {
	var dropped atomic.Int64
	return func(request []string) proxy.Change {
		return proxy.Change{Reply: func(reply resp.Value) resp.Value {
			switch {
			case request[0] == "DEL":
				dropped.Store(0)
			case request[0] == "XAUTOCLAIM" && len(reply.Items) == 3:
				dropped.Add(int64(len(reply.Items[2].Items)))
			case request[0] == "XINFO" && request[1] == "GROUPS" && len(reply.Items) > 0:
				fields := reply.Items[0].Items
				fields[1+slices.IndexFunc(fields, func(v resp.Value) bool { return v.Text == "pending" })].Int += dropped.Load()
			}
			return reply
		}}
	}
}

// TestReferenceServer shows that these specs pass without the fault.
func TestSubtleFaultsAreCaught(t *testing.T) {
	for id, fault := range map[string]proxy.Meddler{
		"list/linsert/reads-its-keywords-in-any-letter-case":                      replacing("LINSERT", "before", "AFTER"),
		"string/decrby/takes-decrement-at-its-limits":                             replacing("DECRBY", spec.MinInt, "-"+spec.MaxInt),
		"list/blmpop/replies-once-to-client-unblock-error-and-then-takes-nothing": on("BLMPOP", proxy.Change{Stray: repeatUnblocked}),
		"stream/xautoclaim/leaves-a-state-that-every-reader-agrees-on":            countingDropped(),
		"geo/geodist/reads-its-keywords-in-any-letter-case":                       on("GEODIST", proxy.Change{Reply: farDigitWrong}),
		// This spec reads nothing after the confirmation.
		"pubsub/unsubscribe/lets-through-just-the-messages-that-were-counted-when-it-races-with-them": on("UNSUBSCRIBE",
			proxy.Change{Stray: messageAfterLast}),
	} {
		t.Run(id, func(t *testing.T) {
			launcher := &proxy.Launcher{Server: inProcess{}}
			launcher.Meddle(func() proxy.Meddler { return fault })
			if got := mustRun(t, suites.Config{Launcher: launcher, Options: only(id)}).Specs[0]; got.Verdict != reports.Fail {
				t.Errorf("got %+v", got)
			}
		})
	}
}

// hasSpec reports whether a command, such as "client|list", has a spec that fits.
func hasSpec(command *catalog.Command, fits func(spec.Spec) bool) bool {
	name := catalog.Spell(command.Name)
	return slices.ContainsFunc(spec.All(), func(one spec.Spec) bool { return one.Subject == name && fits(one) })
}

func TestEveryWaitIsEndedEachWay(t *testing.T) {
	for _, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			for _, way := range []string{"after its timeout", "CLIENT UNBLOCK TIMEOUT", "CLIENT UNBLOCK ERROR", "a client that has left"} {
				if command.Has("blocking") && !hasSpec(command, func(one spec.Spec) bool { return strings.Contains(one.Rule, way) }) {
					t.Errorf("%s has no spec with %q", command.Name, way)
				}
			}
		}
	}
}

// The mutants show that each single keyword has its effect checked.
func TestEveryCommandWithKeywordsIsSentInLowerCase(t *testing.T) {
	for _, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			hasKeywords := slices.ContainsFunc(command.Tokens(), matrix.HasLetters) && command.Group != "cluster"
			if hasKeywords && !hasSpec(command, func(one spec.Spec) bool { return slices.Contains(one.Labels, matrix.LetterCase) }) {
				t.Errorf("%s of %s is never sent in lower case", command.Name, profile)
			}
		}
	}
}

func TestEveryRecordedTableIsASpec(t *testing.T) {
	for _, table := range matrix.Recorded() {
		if !slices.ContainsFunc(spec.All(), func(one spec.Spec) bool { return one.Subject == table.Command && one.Rule == table.Rule }) {
			t.Errorf("no spec says that %s %s", table.Command, table.Rule)
		}
	}
}
