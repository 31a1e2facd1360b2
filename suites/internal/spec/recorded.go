package spec

import (
	"slices"
	"strings"

	"github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/matrix"
)

// declareRecorded declares a command's specs from the matrices.
func declareRecorded(command string) {
	for _, table := range matrix.Recorded() {
		if table.Command == command {
			It(table.Rule, func(c *Client) { c.playTable(table) }, Label(table.Label), RESP2Only, launchesNothing)
		}
	}
}

// playTable leaves out the rounds that the server is too old for, or would not survive.
func (c *Client) playTable(table matrix.Table) {
	t := c.trial
	if matrix.HasBreak(table.Rounds[0].Steps[0].Answers) && !c.server.target.Disposable {
		t.skipAs(reports.Unsafe, "left out to protect the server: some releases of Redis do not survive it")
	}
	actual, judged := c.server.target.ReleaseAs(t.profile), t.release()
	if judged.Version == "" {
		judged = t.profile.Release()
	}
	if actual.Version == "" {
		actual = judged
	}
	knows := func(line string) bool { return matrix.Knows(judged, t.profile, strings.Fields(line)) }
	opening, played := len(t.steps), false
	for _, round := range table.Rounds {
		first := round.Steps[0]
		if matrix.HasBreak(first.Accepted(actual)) || matrix.HasBreak(first.Accepted(judged)) {
			continue
		}
		if given, steps := round.For(knows); steps != nil {
			// A round starts afresh, so the repro needs none before it.
			if t.outcome.verdict == reports.Pass {
				t.steps = t.steps[:opening]
			}
			c.playRound(given, steps, judged)
			played = true
		}
	}
	if !played {
		t.skipAs(reports.Inapplicable, "does not apply to "+judged.String())
	}
}

func (c *Client) playRound(given []string, steps []*matrix.Step, release catalog.Release) {
	requests := Mapped(slices.Concat([]string{"DEL " + matrix.Keys}, given), c.Words)
	setUp := len(requests)
	for _, step := range steps {
		requests = append(requests, c.Words(step.Line))
	}
	c.underTest = len(steps)
	for i, reply := range c.Pipeline(requests...).Elements() {
		reply.request = requests[i]
		if i < setUp {
			gomega.Expect(reply).To(BeAnything())
		} else {
			gomega.Expect(reply).To(beRecorded(requests[i], steps[i-setUp].Accepted(release)))
		}
	}
}

// beRecorded expects the first of the answers, or else a later release's.
func beRecorded(request []string, answers []matrix.Answer) Shape {
	return Shape{func(d dialect) pattern {
		own := answers[0].Text
		expected := pattern{text: strings.ReplaceAll(own, "$", d.prefix), code: errorCode(own)}
		if expected.code != "" {
			expected.kind = resp.Error
		}
		expected.fit = func(v resp.Value) fit {
			got := matrix.Canonical(request, v, d.prefix)
			if got == own && len(answers) > 1 && !d.profile.Release().Precedes(answers[1].Since) {
				d.trial.note = "has an old answer, which is fixed in " + answers[1].Since.String()
			}
			switch {
			case slices.ContainsFunc(answers, func(a matrix.Answer) bool { return a.Text == got }):
				return exact
			case v.IsError() && slices.ContainsFunc(answers, func(a matrix.Answer) bool { return errorCode(a.Text) == errorCode(got) }):
				return reworded
			default:
				return wrong
			}
		}
		return expected
	}}
}

// errorCode returns the first word of a recorded error, and "" for any other answer.
func errorCode(answer string) string {
	text, isError := strings.CutPrefix(answer, `error "`)
	if !isError {
		return ""
	}
	return resp.ServerError(strings.TrimSuffix(text, `"`)).Code()
}
