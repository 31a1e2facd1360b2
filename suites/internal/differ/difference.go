package differ

import (
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// difference is one place in a script where two servers part.
type difference struct {
	// at is the line whose reply shows it, and blamed the call that led to it.
	at      int
	blamed  call
	how     string
	replies [2]resp.Value
	// ofState marks one that a probe found, and lost one that cost a connection.
	ofState, lost bool
}

// differences compares the replies to a script, up to where the servers' states
// part. It learns on the way which commands a server lacks.
func (r *run) differences(lines []line, replies [2][]resp.Value, drift time.Duration) []difference {
	var (
		found   []difference
		queue   []call
		last    call
		keyType string
	)
	r.reached = 0
	for at, l := range lines[:min(len(replies[0]), len(replies[1]))] {
		a, b := replies[0][at], replies[1][at]
		if l.role == setUp || l.role == fence || l.holds != "" && l.holds != keyType {
			continue
		}
		if r.learnLack(l.call, [2]resp.Value{a, b}) {
			break
		}
		r.reached = at + 1
		d := difference{at: at, blamed: l.call, replies: [2]resp.Value{a, b}}
		diverged := false
		switch {
		case l.role == probe:
			if l.is("type") {
				keyType = a.Text
			}
			if how, _ := r.judge(l.call, d.replies, drift); how != "" {
				d.blamed, d.how, d.ofState = last, "leaves another state: "+l.name()+" gives "+how, true
				return append(found, d)
			}
		case l.is("exec") && len(a.Items) == len(queue) && len(b.Items) == len(queue) && len(queue) > 0:
			for i := 0; i < len(queue) && d.how == "" && !diverged; i++ {
				d.blamed = queue[i]
				d.how, diverged = r.judge(queue[i], [2]resp.Value{a.Items[i], b.Items[i]}, drift)
			}
		default:
			d.how, diverged = r.judge(l.call, d.replies, drift)
		}
		if d.how != "" {
			found = append(found, d)
		}
		if diverged || isQueued(a) != isQueued(b) {
			break
		}
		if l.role == generated {
			queue, last = follow(queue, l.call, a)
		}
	}
	return found
}

// follow keeps track of a transaction's queue and of the last call to blame.
func follow(queue []call, c call, reply resp.Value) ([]call, call) {
	switch {
	case c.is("multi"):
		return nil, c
	case c.is("exec", "discard"):
		if len(queue) == 1 {
			return nil, queue[0]
		}
		return nil, c
	case isQueued(reply):
		return append(queue, c), c
	default:
		return queue, c
	}
}

func isQueued(reply resp.Value) bool { return reply.Kind == resp.Status && reply.Text == "QUEUED" }
