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
//
// Only what a spec sends can make its case rare. How many other rules hold says nothing:
// a server whose INCR drops the key's expiry breaks one rule, and every rate limiter.

func (o *observation) isRareCase(trace spec.Trace) bool {
	isAtLimits := o.result.Kind == reports.ErrorsAndLimits && !slices.Contains(awaitedErrors, trace.DueCode)
	hasOddRequest := slices.ContainsFunc(trace.Requests, expiresAtOnce) || slices.ContainsFunc(trace.Requests, repeatsAKey)
	// A profile keeps neither globs nor the text of scripts.
	hasOddText := o.topic == "lua" || len(trace.Requests) > 0 && o.isOddText(trace.Requests[trace.Culprit].Words)
	return isAtLimits || hasOddRequest || hasOddText || o.isRace(trace)
}

// isRace matches waiters that compete, what one sees while another is being woken, a key that
// changes in other ways during a wait, and a write that meets a WATCH. A probe tries the plain wait.
func (o *observation) isRace(trace spec.Trace) bool {
	clients := len(lo.UniqBy(trace.Requests, func(sent spec.Sent) int { return sent.Connection }))
	subject, culprit := lookup(o.subject), o.culprit().Command
	switch {
	case clients < 2:
		return false
	case subject != nil && subject.Has("blocking"):
		meanwhile := lo.DropWhile(o.calls, func(c call) bool { return !o.isAbout(c) })
		isDisturbed := slices.ContainsFunc(meanwhile, func(c call) bool { return !o.isAbout(c) && isDataCommand(c) && o.isWokenOddlyBy(c) })
		return clients > 2 || culprit != o.subject || isDisturbed
	default:
		// A WATCH that is tripped needlessly costs an application one more try.
		return culprit == "exec" && (trace.Reply.IsNull() || o.subject != "watch" && o.subject != "exec")
	}
}

// plainGlob matches a name, a prefix with a star, or a star. Every use of MATCH relies on these.
var plainGlob = regexp.MustCompile(`^[^*?[\\]+\*?$|^\*$`)

// isOddText matches a script that returns a function, and a scan that has taken any but a plain glob.
func (o *observation) isOddText(request []string) bool {
	match := slices.IndexFunc(request[:len(request)-1], func(word string) bool { return strings.EqualFold(word, "MATCH") })
	hasOddGlob := match > 0 && !plainGlob.MatchString(request[match+1])
	return hasOddGlob && !o.isRefusal || slices.Contains(request, "return type")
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

// worksElsewhere reports whether the library functions in a failed script are right in
// another spec. The fault then depends on their arguments, which a profile does not keep.
func (j *judgement) worksElsewhere(o *observation) bool {
	functions := lo.Filter(o.culprit().lua, func(feature string, _ int) bool { return libraryOf(feature) != "" })
	return len(functions) > 0 && lo.EveryBy(functions, func(function string) bool { return j.proved[function] })
}
