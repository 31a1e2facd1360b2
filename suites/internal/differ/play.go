package differ

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// pace is how an episode is played.
type pace int

const (
	// swift is one pipeline, with the state read at its end.
	swift pace = iota
	// probing also reads the state after each step.
	probing
	// lockstep waits for each reply.
	lockstep
)

// play sends an episode to both servers, and returns where they part.
func (r *run) play(ctx context.Context, e episode, p pace) ([]line, []difference) {
	r.met = nil
	lines := r.script(e, p)
	words, requests, prefix := make([][]string, len(lines)), make([][]byte, len(lines)), r.prefix()
	for i, l := range lines {
		words[i] = l.request(prefix)
		requests[i] = resp.AppendCommand(nil, words[i]...)
	}
	if !r.fitsScript(words) {
		r.reached = 0
		return lines, nil
	}
	var (
		replies [2][]resp.Value
		losses  [2]error
		both    sync.WaitGroup
	)
	started := time.Now()
	for i, s := range r.sides {
		both.Go(func() { replies[i], losses[i] = s.exchange(ctx, e.protocol, lines, requests, p) })
	}
	both.Wait()
	if r.stopped = cmp.Or(r.stopped, ctx.Err()); r.stopped != nil {
		return lines, nil
	}
	var found []difference
	for i, loss := range losses {
		if loss != nil {
			found = append(found, r.loss(ctx, i, loss, lines, replies, p))
		}
	}
	if found == nil {
		// Each side may round an expiry to a second, and set or read it at any time of the play.
		found = r.differences(lines, replies, 2*time.Second+time.Since(started)+r.clockGap)
	}
	if found != nil {
		// A server that goes wrong may fail to remove its keys, too.
		r.generation++
	}
	return lines, found
}

// prefix starts the keys of the next play.
func (r *run) prefix() string {
	return r.base + strconv.Itoa(r.generation) + ":"
}

// pipeline takes the blame for a loss among requests that were sent together.
var pipeline = call{command: &catalog.Command{Name: "pipeline"}}

// loss brings back a side that did not reply to the end, and describes that.
func (r *run) loss(ctx context.Context, side int, cause error, lines []line, replies [2][]resp.Value, p pace) difference {
	did, err := r.sides[side].recover(ctx, cause)
	r.stopped = cmp.Or(r.stopped, err)
	d := difference{at: len(lines) - 1, blamed: pipeline, how: reports.Sides[side] + " " + did, lost: true}
	if p != lockstep {
		return d
	}
	if d.at = len(replies[side]); lines[d.at].role == fence {
		d.at--
	}
	if d.blamed = lines[d.at].call; d.blamed.is("exec") && lines[d.at-2].is("multi") {
		d.blamed = lines[d.at-1].call
	}
	if other := replies[1-side]; d.at < len(other) {
		d.replies[1-side] = other[d.at]
	}
	return d
}
