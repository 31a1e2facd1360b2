package concurrency

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/redis/go-redis/v9"
)

// event is a call as it went, with its times since the round began.
type event struct {
	call
	outcome

	client     int
	start, end time.Duration
}

// history is one round's events.
type history []event

// record has each client make its calls, all at once, and then the first one make the last.
func record(ctx context.Context, callers []*redis.Client, plans [][]call, last call) history {
	began := time.Now()
	perform := func(client int, next call) event {
		start := time.Since(began)
		result := next.send(ctx, callers[client])
		return event{next, result, client, start, time.Since(began)}
	}
	histories := make([]history, len(plans))
	var running sync.WaitGroup
	for client, plan := range plans {
		running.Go(func() {
			for _, next := range plan {
				done := perform(client, next)
				histories[client] = append(histories[client], done)
				if done.unanswered {
					return
				}
			}
		})
	}
	running.Wait()
	return append(slices.Concat(histories...), perform(0, last))
}

// operations lets an unanswered call last beyond all others. To take effect there is never to do so.
func (h history) operations() []porcupine.Operation {
	var end time.Duration
	for _, e := range h {
		end = max(end, e.end)
	}
	operations := make([]porcupine.Operation, len(h))
	for i, e := range h {
		if e.unanswered {
			e.end = end + 1
		}
		operations[i] = porcupine.Operation{ClientId: e.client, Input: i, Call: int64(e.start), Return: int64(e.end)}
	}
	return operations
}

// step returns whether the event could have happened in a state, and the state after it.
func (e event) step(before state) (bool, state) {
	if e.aborted {
		return true, before
	}
	after, due := e.model(before)
	return e.unanswered || slices.Equal(e.reply, due), after
}

// tally sums up a spec's rounds.
type tally struct {
	rounds, brokenRounds, calls, unanswered int
}

func (t *tally) add(h history) {
	before := t.unanswered
	for _, e := range h {
		if e.unanswered {
			t.unanswered++
		}
	}
	if t.unanswered > before {
		t.brokenRounds++
	}
	t.rounds++
	t.calls += len(h)
}

func (t *tally) String() string {
	return fmt.Sprintf("%d of %d calls got no reply, and count as possibly applied", t.unanswered, t.calls)
}
