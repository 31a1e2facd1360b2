package engine

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// longestReply is twice the longest string that Redis stores.
const longestReply = 1 << 30

var errUnasked = errors.New("a reply that no request asked for")

// received takes bytes that arrived on l at the time now.
func (w *worker) received(l *link, data []byte, now int64) {
	w.meter.advance(now)
	w.meter.traffic.Received += int64(len(data))
	buffered := len(l.partial) > 0
	if buffered {
		l.partial = append(l.partial, data...)
		data = l.partial
	}
	consume := w.consumeReplies
	if l.listener != nil {
		consume = w.consumeMessages
	}
	rest, err := consume(l, data, now)
	if err == nil && len(rest) > longestReply {
		err = errors.New("a reply of over 1 GiB")
	}
	switch {
	case err != nil:
		w.garbled(l, err, now)
	case l.socket == nil:
	case len(rest) < len(data) || !buffered:
		l.partial = append(l.partial[:0], rest...)
	}
	w.meter.commit()
	if l.held.len() > 0 {
		w.sendHeld(l, now)
	}
	if w.plan.Reconnect && l.listener == nil && l.pending.len() == 0 {
		w.disconnect(l)
	}
	w.pump(w.now())
}

// garbled gives up on a connection whose replies cannot be told apart.
func (w *worker) garbled(l *link, err error, now int64) {
	w.meter.Wrong++
	w.lastFault = err
	w.meter.problem("wrong reply: " + err.Error())
	if l.pending.len() > 0 {
		w.source.Abandon(l.pending.front())
		w.release(l.pending.front(), now)
		l.pending.pop()
	}
	w.drop(l, &w.meter.Unanswered, now)
}

// consumeReplies deals with each whole round trip in data, and returns the rest.
func (w *worker) consumeReplies(l *link, data []byte, now int64) ([]byte, error) {
	for len(data) > 0 {
		size, err := w.framer.size(data)
		if size == 0 {
			return data, err
		}
		if resp.Kind(data[0]) == resp.Push {
			data = data[size:]
			continue
		}
		if l.pending.len() == 0 {
			return nil, errUnasked
		}
		r := l.pending.front()
		if r.isPlain() && !isError(data) && w.inbox.fanout == 0 {
			data = w.consumePlain(l, data, size, now)
			continue
		}
		replies := data[:size]
		var refusal []byte
		if r.Extra > 0 || r.asking {
			if replies, refusal, size, err = frameAll(data, r); size == 0 {
				return data, err
			}
		} else if isError(replies) {
			refusal = replies
		}
		data = data[size:]
		w.heard(now)
		l.pending.pop()
		if w.routes.owners != nil {
			w.noteRoundTrip(l, now-r.progress)
		}
		if refusal != nil {
			w.refused(l, r, refusal, now)
			continue
		}
		r.progress = now
		w.answered(l, r, w.source.Judge(r, replies), replies, now)
	}
	return nil, nil
}

// isPlain reports whether r is a timed request with one reply, which its client waits for.
func (r *Request) isPlain() bool {
	return r.Extra == 0 && !r.Upkeep && !r.asking && !r.detached
}

// consumePlain is the short way for most of a pipeline: plain requests that
// began together, whose correct replies are booked at once. It is given the size
// of the first reply, and returns what follows the last.
func (w *worker) consumePlain(l *link, data []byte, size int, now int64) []byte {
	r := l.pending.front()
	due, began, client := r.Due, r.began, &w.clients[r.Client]
	w.heard(now)
	if w.routes.owners != nil {
		w.noteRoundTrip(l, now-r.progress)
	}
	source, operations, streak := w.source, w.meter.operations, 0
	for {
		reply := data[:size]
		data = data[size:]
		l.pending.pop()
		r.progress = now
		if verdict := source.Judge(r, reply); verdict != Correct {
			w.answered(l, r, verdict, reply, now)
		} else if streak++; operations != nil {
			w.meter.record(operations[r.Operation].Latency, now-due, 1)
		}
		if len(data) == 0 || l.pending.len() == 0 {
			break
		}
		if r = l.pending.front(); !r.isPlain() || r.Due != due || r.began != began {
			break
		}
		if size = shortReply(data); size > 0 {
			continue
		}
		// The caller comes upon an error in the framing again, and reports it.
		if size, _ = w.framer.size(data); size == 0 || isError(data) || resp.Kind(data[0]) == resp.Push {
			break
		}
	}
	if streak > 0 {
		w.meter.Ops += int64(streak)
		w.meter.time(now-due, now-began, int64(streak))
		if w.routes.owners != nil {
			w.meter.record(w.meter.node(l.node).Latency, now-due, int64(streak))
			w.noteServing(l, r, now)
		}
		client.open -= streak
		w.open -= streak
		w.offer(client, now)
	}
	return data
}

// heard notes that the server is alive.
func (w *worker) heard(now int64) {
	w.lastHeard = now
	w.lastFault = nil
}

// answered acts on the source's verdict. The queue of l may reuse the place of
// r, so r is copied before anything is queued.
func (w *worker) answered(l *link, r *Request, verdict Verdict, replies []byte, now int64) {
	if verdict == Miss {
		verdict = w.source.Missed(r)
	}
	switch {
	case verdict == Continue:
		w.scratch = *r
		w.scratch.asking = false
		w.scratch.hops = 0
		w.dispatch(&w.scratch, now)
		return
	case verdict == Wrong || verdict == Stale || verdict == Lost && !w.plan.Evicting:
		w.meter.Wrong++
		w.failed(l, r)
		if w.meter.wantsExample() {
			w.meter.problem(w.describeWrong(r, verdict, replies))
		}
	case verdict == Refused:
		w.meter.Errors++
		w.failed(l, r)
		if w.meter.wantsExample() {
			w.meter.problem("error inside a reply: " + excerpt(replies))
		}
	case r.Upkeep:
		w.meter.Upkeep++
	default:
		if verdict != Correct {
			w.meter.missed(verdict)
		}
		w.succeeded(l, r, now)
	}
	w.release(r, now)
}

func (w *worker) succeeded(l *link, r *Request, now int64) {
	m := w.meter
	m.Ops++
	if w.inbox.fanout > 0 {
		w.inbox.expect(now)
		m.record(m.service, now-r.began, 1)
	} else {
		m.time(now-r.Due, now-r.began, 1)
	}
	if m.operations != nil {
		m.record(m.operations[r.Operation].Latency, now-r.Due, 1)
	}
	if w.routes.owners != nil {
		m.record(m.node(l.node).Latency, now-r.Due, 1)
		w.noteServing(l, r, now)
	}
}

func (w *worker) failed(l *link, r *Request) {
	w.source.Abandon(r)
	if w.meter.operations != nil && !r.Upkeep {
		w.meter.operations[r.Operation].Failures++
	}
	if w.routes.owners != nil {
		w.meter.node(l.node).Failures++
	}
}

func (w *worker) refused(l *link, r *Request, refusal []byte, now int64) {
	text := bytes.TrimSpace(refusal[1:])
	if w.routes.owners != nil && w.redirect(l, r, text, now) {
		return
	}
	w.meter.Errors++
	w.meter.serverError(text)
	w.failed(l, r)
	w.release(r, now)
}

func (w *worker) describeWrong(r *Request, verdict Verdict, replies []byte) string {
	switch verdict {
	case Lost:
		return fmt.Sprintf("data that was written is missing, at %s: %s", w.describe(r), excerpt(replies))
	case Stale:
		return fmt.Sprintf("an overwrite was lost: %s gives an earlier value", w.describe(r))
	}
	return fmt.Sprintf("wrong reply to %s: %s", w.describe(r), excerpt(replies))
}

// describe names a request by its command and first argument.
func (w *worker) describe(r *Request) string {
	var requests resp.Requests
	requests.Feed(w.source.Append(nil, r))
	args, _ := requests.Next()
	var words []string
	for _, arg := range args[:min(2, len(args))] {
		words = append(words, resp.Word(string(arg[:min(len(arg), excerptLength)])))
	}
	return strings.Join(words, " ")
}

const excerptLength = 80

func excerpt(raw []byte) string {
	if len(raw) > excerptLength {
		return resp.Quote(string(raw[:excerptLength])) + "..."
	}
	return resp.Quote(string(raw))
}
