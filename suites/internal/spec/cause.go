package spec

import (
	"fmt"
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
	culprit := t.blame(reply)
	switch {
	case reply.IsError() && expected.code != "" && strings.Contains(reply.Text, " "+expected.code+" "):
		result.reason = fmt.Sprintf("the error %s comes wrapped in another", expected.code)
	case reply.IsError() && expected.kind == resp.Error:
		result.reason = culprit + " replies with the wrong error code"
	case reply.IsError():
		result.reason = culprit + " refuses a valid request"
	case reply.Kind == 0:
		result.reason = culprit + " leaves something out"
	case expected.kind == resp.Error:
		result.reason = culprit + " accepts what it must refuse"
	case expected.kind != 0 && expected.kind != reply.Kind && reply.IsNull() == (resp.Value{Kind: expected.kind}).IsNull():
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
