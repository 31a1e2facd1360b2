package apps

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// observation is one run of a spec, in the terms of a profile.
type observation struct {
	result reports.Spec
	// It is about either a topic or a subject, which is the catalog's name of a command.
	topic, subject string
	protocol       int
	calls          []call
	patterns       []string

	// isValidUse says that only requests were sent, and that none was due an error that applications ignore.
	isValidUse bool
	// isRefusal says that the wrong reply is an error.
	isRefusal bool
	// isCosmetic says that the wrong reply serves an application as well as the right one.
	isCosmetic bool
	isRare     bool
}

// call is a request, or a command that a script names.
type call struct {
	Form
	lua []string
	// isRefused says that it got an error.
	isRefused bool
	// isCulprit says that its reply is the wrong one.
	isCulprit bool
}

// awaitedErrors are those that client libraries act on: they load the script, or take the group for created.
var awaitedErrors = []string{"NOSCRIPT", "BUSYGROUP"}

func observe(one spec.Spec, result reports.Spec, trace spec.Trace, known *wordings) *observation {
	o := &observation{result: result, subject: subjectOf(one), protocol: one.Protocol, isRefusal: trace.Reply.IsError()}
	// A spec that got past an error has expected it.
	wasRefused := slices.ContainsFunc(trace.Requests[:max(trace.Culprit, 0)], func(sent spec.Sent) bool {
		return sent.Reply.IsError() && !slices.Contains(awaitedErrors, resp.ServerError(sent.Reply.Text).Code())
	})
	// The text also shows an error that is due inside an array, as in the reply to EXEC.
	isErrorDue := trace.DueKind == resp.Error || strings.Contains(result.Expected, `error "`)
	o.isValidUse = !trace.IsRaw && !wasRefused && (!isErrorDue || slices.Contains(awaitedErrors, trace.DueCode))
	if o.subject == "" {
		o.topic = one.Subject
	}

	r := newRecorder(known)
	for i, sent := range trace.Requests {
		form, script := r.add(strconv.Itoa(sent.Connection), sent.Words)
		for _, command := range script.commands {
			o.calls = append(o.calls, call{Form: Form{Command: command, Context: InScript}})
		}
		o.calls = append(o.calls, call{Form: form, lua: script.lua, isRefused: sent.Reply.IsError(), isCulprit: i == trace.Culprit && o.hasFailed()})
	}
	delete(r.patterns, resp3)
	o.patterns = slices.Collect(maps.Keys(r.patterns))
	if o.hasFailed() {
		o.isCosmetic = hasOtherWrapping(trace, result.Expected) || o.hasOtherDigits()
		o.isRare = o.isRareCase(trace)
	}
	return o
}

// hasOtherWrapping matches one null in place of another, and a string of the other type with the right text.
func hasOtherWrapping(trace spec.Trace, expected string) bool {
	isString := func(kind resp.Kind) bool { return kind == resp.Status || kind == resp.Bulk }
	due := resp.Value{Kind: trace.DueKind, Text: trace.Reply.Text}
	return due.IsNull() && trace.Reply.IsNull() || isString(due.Kind) && isString(trace.Reply.Kind) && due.String() == expected
}

var decimal = regexp.MustCompile(`\d+(\.\d+)?(e[-+]?\d+)?`)

// hasOtherDigits matches a score or a sum that reads back as the right number.
func (o *observation) hasOtherDigits() bool {
	if !isInGroups(o.culprit().Command, "sorted-set") && !strings.HasSuffix(o.subject, "float") {
		return false
	}
	respell := func(text string) string {
		return decimal.ReplaceAllStringFunc(strings.Replace(text, " in any order", "", 1), func(digits string) string {
			n, _ := strconv.ParseFloat(digits, 64) // Any that are too large become alike.
			return strconv.FormatFloat(n, 'g', -1, 64)
		})
	}
	return o.result.Expected != o.result.Actual && respell(o.result.Expected) == respell(o.result.Actual)
}

func subjectOf(one spec.Spec) string {
	return strings.ToLower(strings.ReplaceAll(one.Command(), " ", "|"))
}

func (o *observation) hasFailed() bool {
	return o.result.Verdict == reports.Fail || o.result.Verdict == reports.Crash
}

// isAbout reports whether a call is what the spec examines, and not a means to that.
func (o *observation) isAbout(c call) bool {
	switch {
	case o.subject != "":
		return c.Command == o.subject
	case o.result.Area == scriptingArea:
		return runsScript(c.Command)
	case o.topic == expiredKey:
		return c.isCulprit
	default:
		return true
	}
}

func (o *observation) culprit() call {
	if i := slices.IndexFunc(o.calls, func(c call) bool { return c.isCulprit }); i >= 0 {
		return o.calls[i]
	}
	return call{}
}
