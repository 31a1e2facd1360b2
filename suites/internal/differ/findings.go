package differ

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/runkeys"
	"github.com/respgauge/respgauge/reports"
)

// Shrinking a crash or a hang costs a restart or a timeout for each success, so
// it stops after this many.
const (
	crashesToShrink = 12
	hangsToShrink   = 4
)

// cause is the same for differences that one fault would explain. An error's
// text is one fault, whichever command gives it.
func (d difference) cause() string {
	if d.replies[0].IsError() && d.replies[1].IsError() && !d.ofState {
		return d.how
	}
	return d.blamed.name() + " " + d.how
}

// explore plays an episode, and records each way in which the servers part on it.
func (r *run) explore(ctx context.Context, e episode) {
	p := swift
	lines, found := r.play(ctx, e, p)
	r.countKnown()
	if len(found) > 0 && r.stopped == nil {
		closer := probing
		if found[0].lost {
			closer = lockstep
		}
		if played, located := r.play(ctx, e, closer); len(located) > 0 {
			p, lines, found = closer, played, located
		}
	}
	r.result.Commands += r.compared(lines, found)
	for i, d := range found {
		// A state that differs says nothing new after a reply of the same step that
		// did, and nor does a loss that both servers share.
		if !d.ofState && !d.lost || i == 0 || lines[found[i-1].at].step != lines[d.at].step {
			r.record(ctx, e, p, lines, d)
		}
		if r.overdue() {
			break
		}
	}
}

// compared counts the generated commands up to the last difference, or else as far
// as the comparison got.
func (r *run) compared(lines []line, found []difference) int64 {
	end := min(r.reached, len(lines))
	if len(found) > 0 {
		end = found[len(found)-1].at + 1
	}
	return int64(lo.CountBy(lines[:end], func(l line) bool { return l.role == generated }))
}

func (r *run) record(ctx context.Context, e episode, p pace, lines []line, d difference) {
	if known, found := r.byCause[d.cause()]; found {
		r.result.Differences[known].Times++
		return
	}
	budget, repeated := crashesToShrink, false
	if strings.HasSuffix(d.how, "hangs") {
		budget = hangsToShrink
	}
	shows := func(candidate episode) bool {
		if budget == 0 || r.stopped != nil || d.lost && repeated && r.overdue() || slices.ContainsFunc(candidate.steps, func(s step) bool { return !r.playable(s) }) {
			return false
		}
		played, found := r.play(ctx, candidate, p)
		if len(found) > 0 && found[0].lost && !strings.HasSuffix(found[0].how, "too many") {
			budget--
		}
		same := slices.IndexFunc(found, func(other difference) bool { return other.cause() == d.cause() })
		if same >= 0 {
			lines, d, e.protocol, repeated = played, found[same], candidate.protocol, true
		}
		return same >= 0
	}
	for _, start := range starts(e, lines[d.at].step) {
		if shows(start) {
			shrink(start, shows)
			break
		}
	}
	repro := r.repro(e.protocol, lines, d.at)
	r.byCause[d.cause()] = len(r.result.Differences)
	r.result.Differences = append(r.result.Differences, reports.Difference{
		Command: d.blamed.name(), Cause: d.how, Times: 1, Crash: d.lost, Unrepeated: !repeated,
		Repro: lo.Map(repro, func(c call, _ int) string { return c.shown() }), Steps: stepsOf(repro),
		Replies: [2]string{r.show(d.replies[0]), r.show(d.replies[1])},
	})
	if witness := lines[d.at]; d.lost {
		r.retired[d.blamed.name()] = true
	} else if d.ofState && witness.is("xinfo|stream") {
		r.retired[witness.name()] = true
	}
}

// starts returns ever longer parts of an episode that end with one step: that
// step, the writes to its keys, and everything.
func starts(e episode, last int) []episode {
	if len(e.steps) == 0 {
		return nil
	}
	keys := lo.FlatMap(e.steps[last].calls, func(c call, _ int) []string { return c.keys() })
	writes := slices.DeleteFunc(slices.Clone(e.steps[:last]), func(s step) bool {
		return !slices.ContainsFunc(s.calls, func(c call) bool {
			return c.command.Has("write") && lo.Some(c.keys(), keys)
		})
	})
	return []episode{{e.protocol, e.steps[last : last+1]}, {e.protocol, append(writes, e.steps[last])}, {e.protocol, e.steps[:last+1]}, e}
}

// repro returns the script up to a line, after a DEL of its keys.
func (r *run) repro(protocol int, lines []line, last int) []call {
	var (
		calls, opening []call
		keys           []string
	)
	for at, l := range lines[:last+1] {
		if l.role == generated || at == last {
			calls = append(calls, l.call)
			keys = append(keys, l.keys()...)
		}
	}
	if protocol == 3 {
		opening = append(opening, r.repertoire.call("HELLO", "3"))
	}
	if slices.Sort(keys); len(keys) > 0 {
		opening = append(opening, r.repertoire.call(append([]string{"DEL"}, slices.Compact(keys)...)...))
	}
	return append(opening, calls...)
}

func stepsOf(calls []call) reports.Steps {
	return lo.Map(calls, func(c call, _ int) reports.Step {
		return reports.Step{Connection: 1, Requests: [][]string{c.request(runkeys.ShownPrefix)}, Reads: 1}
	})
}

func (r *run) show(reply resp.Value) string {
	const widest = 600
	text := regexp.MustCompile(regexp.QuoteMeta(r.base)+`\d+:`).ReplaceAllString(reply.String(), runkeys.ShownPrefix)
	text = r.sides[0].Redact(r.sides[1].Redact(text))
	if len(text) > widest {
		return fmt.Sprintf("%s... (%d more bytes)", text[:widest], len(text)-widest)
	}
	return text
}
