package differ

import (
	"slices"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// unserved are the codes of a server that turns a command away without running it.
var unserved = []string{"NOPERM", "OOM", "MISCONF", "READONLY", "BUSY", "LOADING", "MASTERDOWN", "NOREPLICAS", "CLUSTERDOWN"}

func isUnserved(reply resp.Value) bool {
	return reply.IsError() && slices.Contains(unserved, resp.ServerError(reply.Text).Code())
}

// learnLack reports whether the replies show that a command cannot be compared,
// and leaves it out from then on.
func (r *run) learnLack(c call, replies [2]resp.Value) bool {
	a, b := replies[0], replies[1]
	if !a.SaysUnknownCommand() && !b.SaysUnknownCommand() && (!isUnserved(a) || !isUnserved(b)) {
		return false
	}
	if !r.lacking[c.name()] && a.SaysUnknownCommand() != b.SaysUnknownCommand() {
		r.recordLack(c, replies, resp.Value.SaysUnknownCommand)
	}
	r.lacking[c.name()] = true
	r.result.LeftOut[c.name()]++
	return true
}

// recordLack makes a difference of a command that one server lacks, unless its profile lacks it too.
func (r *run) recordLack(c call, replies [2]resp.Value, saysSo func(resp.Value) bool) {
	side := slices.IndexFunc(replies[:], saysSo)
	if r.sides[side].command(c.command.Name) == nil {
		return
	}
	found := reports.Difference{
		Command: c.name(), Cause: reports.Sides[side] + " lacks it", Times: 1,
		Repro: []string{c.shown()},
		Steps: stepsOf([]call{c}),
	}
	found.Replies[side], found.Replies[1-side] = r.show(replies[side]), "not compared"
	r.result.Differences = append(r.result.Differences, found)
}
