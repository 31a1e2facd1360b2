package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// judge describes a wrong reply. Its reason leaves out the particulars, so
// that the specs which one fault breaks share it.
func (t *trial) judge(reply Reply, expected pattern) outcome {
	result := outcome{verdict: reports.Fail, expected: expected.text, actual: reply.String(), steps: len(t.steps), wrong: reply, due: expected}
	result.cause = sharedCause(reply, expected)
	culprit := t.blame(reply)
	switch {
	case isWrapped(reply, expected):
		result.reason = fmt.Sprintf("the error %s comes wrapped in another", expected.code)
	case reply.IsError() && expected.kind == resp.Error:
		result.reason = culprit + " replies with the wrong error code"
	case reply.IsError() && len(reply.request) == 0:
		result.reason = culprit + " replies with an error where none is due"
	case reply.IsError():
		result.reason = culprit + " refuses a valid request"
	case reply.Kind == 0:
		result.reason = culprit + " leaves out a reply, or a part of one"
	case expected.kind == resp.Error:
		result.reason = culprit + " accepts what it must refuse"
	case hasOtherType(reply, expected):
		result.reason = fmt.Sprintf("%s replies with type %s, not %s", culprit, reply.Kind, expected.kind)
	case t.inRESP2() == reports.Pass:
		result.reason = culprit + " replies with the wrong value in RESP3 alone"
	case culprit != t.spec.Subject && t.hasSentSubject():
		result.reason = fmt.Sprintf("%s leaves the wrong state, as %s shows", t.spec.Subject, culprit)
	default:
		result.reason = culprit + " replies with the wrong value"
	}
	return result
}

func isWrapped(reply Reply, expected pattern) bool {
	return reply.IsError() && expected.code != "" && strings.Contains(reply.Text, " "+expected.code+" ")
}

// hasOtherType does not count a null in place of a value, or the reverse: that is another answer.
func hasOtherType(reply Reply, expected pattern) bool {
	return expected.kind != 0 && expected.kind != reply.Kind && reply.IsNull() == (resp.Value{Kind: expected.kind}).IsNull()
}

// sharedCause describes a wrong reply without its command, if one piece of a server is
// likely to give it for many: an error's text, a check or the writing of a type. Otherwise it is "".
func sharedCause(reply Reply, expected pattern) string {
	switch {
	case isWrapped(reply, expected), reply.Kind == 0:
		return ""
	case reply.IsError() && expected.kind == resp.Error:
		if prefix := addedPrefix(reply, expected); prefix != "" {
			return "errors start with " + resp.Quote(prefix)
		}
		return fmt.Sprintf("%s comes in place of %s", gist(reply.String(), reply), gist(expected.text, reply))
	case reply.IsError() && !isAboutSyntax(reply.Text):
		return "valid requests get the " + gist(reply.String(), reply)
	case reply.IsError():
		return ""
	case expected.kind == resp.Error && expected.code != "ERR":
		return "requests are accepted that must get the error " + expected.code
	case expected.kind != resp.Error && reply.dialect.protocol == 3 && hasOtherType(reply, expected):
		return fmt.Sprintf("in RESP3, type %s comes in place of %s", reply.Kind, expected.kind)
	default:
		return ""
	}
}

// addedPrefix returns what a reply has before the words of the expected error, or "" if it ends otherwise.
func addedPrefix(reply Reply, expected pattern) string {
	if prefix, found := strings.CutSuffix(reply.Text, expected.message); found && expected.message != "" {
		return strings.TrimSpace(prefix)
	}
	return ""
}

// isAboutSyntax matches the errors that any missing option gets, each of which is a fix of its own.
var isAboutSyntax = regexp.MustCompile(`(?i)syntax|wrong number of arguments`).MatchString

var quotation = regexp.MustCompile("'[^' ]*'|`[^` ]*`")

// gist is a text without the words that it quotes and the name of the reply's command.
func gist(text string, reply Reply) string {
	text = quotation.ReplaceAllString(text, "'...'")
	if len(reply.request) == 0 {
		return text
	}
	name := reply.request[0]
	return strings.NewReplacer(" "+strings.ToUpper(name)+" ", " ... ", " "+strings.ToLower(name)+" ", " ... ").Replace(text)
}

// cause returns what the outcome may have in common with those of other commands, or "".
func (t *trial) cause() string {
	if t.outcome.verdict != reports.Crash {
		return t.outcome.cause
	}
	// Commands that share a rule share the code that it reaches.
	if strings.HasSuffix(t.outcome.reason, " hangs") {
		return "the server hangs on the rule: " + t.spec.Rule
	}
	return "the server goes down on the rule: " + t.spec.Rule
}

// title is the outcome's reason. Where that blames a topic, such as "a malformed
// request", for what only a server can do, it names both.
func (t *trial) title() string {
	deed, blamesSubject := strings.CutPrefix(t.outcome.reason, t.spec.Subject+" ")
	if !blamesSubject || t.spec.Command() != "" || strings.Contains(deed, "the server") {
		return t.outcome.reason
	}
	return t.spec.Subject + ": the server " + deed
}

// blame names the command that a reply answers. EXEC only passes on the
// replies of the command under test.
func (t *trial) blame(reply Reply) string {
	if len(reply.request) == 0 || reply.request[0] == "EXEC" && reply.Kind == resp.Array {
		return t.spec.Subject
	}
	return catalog.Spell(commandName(reply.request))
}

func (t *trial) hasSentSubject() bool {
	return slices.ContainsFunc(t.steps, func(s step) bool {
		return len(s.request) > 0 && catalog.Spell(commandName(s.request)) == t.spec.Subject
	})
}
