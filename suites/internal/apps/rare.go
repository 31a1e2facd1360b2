package apps

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// A rare case is one that an application may meet with the requests that it sends,
// but that it takes a race or odd data to bring about. Traffic cannot say whether it
// will. A fault in such a case is listed, and does not keep the application from running.

func (o *observation) isRareCase(trace spec.Trace) bool {
	isAtLimits := o.result.Kind == reports.ErrorsAndLimits && !slices.Contains(awaitedErrors, trace.DueCode)
	return isAtLimits || o.isRace(trace) || slices.ContainsFunc(trace.Requests, expiresAtOnce) || slices.ContainsFunc(trace.Requests, repeatsAKey) ||
		o.dependsOnText()
}

// isRace matches clients that compete, what one sees while another is being woken, and a write that meets a WATCH.
func (o *observation) isRace(trace spec.Trace) bool {
	clients := len(lo.UniqBy(trace.Requests, func(sent spec.Sent) int { return sent.Connection }))
	subject, culprit := lookup(o.subject), o.culprit().Command
	isBlocking := subject != nil && subject.Has("blocking")
	// A WATCH that is tripped needlessly costs an application one more try.
	meetsWatch := culprit == "exec" && (trace.Reply.IsNull() || o.subject != "watch" && o.subject != "exec")
	return clients > 2 || clients == 2 && (isBlocking && culprit != o.subject || meetsWatch)
}

// dependsOnText matches what a profile does not keep: a glob, or the text of a script.
func (o *observation) dependsOnText() bool {
	return !o.isRefusal && slices.Contains(o.culprit().options(), "MATCH") || o.topic == "lua"
}

// shortLife matches an expiry of under 100 ms, also in a script.
var shortLife = regexp.MustCompile(`(?i)\b(PX|PEXPIRE \S+|PSETEX \S+)'?,? \d\d?\b`)

// expiresAtOnce matches the set-up of a spec about the moment at which a key expires.
func expiresAtOnce(sent spec.Sent) bool {
	return shortLife.MatchString(strings.Join(sent.Words, " "))
}

func repeatsAKey(sent spec.Sent) bool {
	command := find(sent.Words...)
	if command == nil {
		return false
	}
	keys := catalog.Keys(command, sent.Words)
	return len(lo.UniqBy(keys, func(key catalog.Key) string { return sent.Words[key.Position] })) < len(keys)
}

const (
	// A fault in the ordinary path of a command breaks many rules, and one in a corner breaks
	// one or two. It is isolated if it breaks fewer than manyRules, and passesPerFailure
	// times as many hold in the same situation.
	manyRules        = 3
	passesPerFailure = 3
	// Every script depends on each rule of this topic.
	callsInScripts = "redis.call"
)

// isIsolated finds the rare cases that have no mark of their own.
func (j *judgement) isIsolated(o *observation) bool {
	situation := lo.LastOrEmpty(o.situations())
	var ofSubject, inSituation []string
	for _, other := range j.failures {
		if other.subject == o.subject && other.topic == o.topic {
			ofSubject = append(ofSubject, other.rule())
		}
		if lo.LastOrEmpty(other.situations()) == situation {
			inSituation = append(inSituation, other.rule())
		}
	}
	holding := lo.Without(lo.Uniq(j.passes[situation]), ofSubject...)
	return o.topic != callsInScripts && len(lo.Uniq(ofSubject)) < manyRules && len(holding) >= passesPerFailure*len(lo.Uniq(inSituation))
}

// worksElsewhere reports whether the library functions in a failed script are right in
// another spec. The fault then depends on their arguments, which a profile does not keep.
func (j *judgement) worksElsewhere(o *observation) bool {
	functions := lo.Filter(o.culprit().lua, func(feature string, _ int) bool { return libraryOf(feature) != "" })
	return len(functions) > 0 && lo.EveryBy(functions, func(function string) bool { return j.proved[function] })
}
