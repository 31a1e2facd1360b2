package differ

import (
	"slices"

	"github.com/respgauge/respgauge/internal/resp"
)

// line is one request of a script.
type line struct {
	call
	role role
	// step is the index of the step that it belongs to, or follows.
	step int
	// holds is the type of key for which a probe's reply counts, if only for one.
	holds string
}

type role int

const (
	setUp role = iota
	generated
	probe
)

// probes read a key's whole state. All are sent, and its TYPE says which count.
var probes = []struct {
	holds         string
	before, after []string
}{
	{"", []string{"TYPE"}, nil},
	{"", []string{"PTTL"}, nil},
	{"string", []string{"GET"}, nil},
	{"list", []string{"LRANGE"}, []string{"0", "-1"}},
	{"hash", []string{"HGETALL"}, nil},
	{"set", []string{"SMEMBERS"}, nil},
	{"zset", []string{"ZRANGE"}, []string{"0", "-1", "WITHSCORES"}},
	{"stream", []string{"XRANGE"}, []string{"-", "+"}},
	{"stream", []string{"XINFO", "STREAM"}, []string{"FULL", "COUNT", "0"}},
	{"array", []string{"ARSCAN"}, []string{"0", "9223372036854775807"}},
}

// script spells out an episode. It reads the state at the end or, to find the
// step that parted the servers, after each one.
func (r *run) script(e episode, probeEachStep bool) []line {
	var lines []line
	named := slices.Clone(allKeys)
	for i, s := range e.steps {
		var touched []string
		for _, c := range r.spell(s) {
			lines = append(lines, line{call: c, role: generated, step: i})
			touched = append(touched, c.keys()...)
		}
		named = append(named, touched...)
		if probeEachStep {
			lines = append(lines, r.probe(touched, i)...)
		}
	}
	lines = append(lines, r.probe(named, len(e.steps)-1)...)
	slices.Sort(named)
	clean := r.repertoire.call(append([]string{"DEL"}, slices.Compact(named)...)...)
	return slices.Concat([]line{{call: r.repertoire.call("UNWATCH")}, {call: clean}}, lines, []line{{call: clean}})
}

// spell returns a step's requests. One that may block goes into a transaction,
// where it does not wait.
func (r *run) spell(s step) []call {
	var calls []call
	for _, c := range s.calls {
		calls = append(calls, c.surroundings(r.repertoire)...)
		if s.ending == "" && c.mayBlock() {
			s.ending = "EXEC"
		}
	}
	if s.ending == "" {
		return calls
	}
	return slices.Concat([]call{r.repertoire.call("MULTI")}, calls, []call{r.repertoire.call(s.ending)})
}

func (r *run) probe(keys []string, step int) []line {
	var lines []line
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		for _, p := range probes {
			c := r.repertoire.call(slices.Concat(p.before, []string{key}, p.after)...)
			if c.command != nil && !r.lacking[c.name()] && !r.retired[c.name()] {
				lines = append(lines, line{c, probe, step, p.holds})
			}
		}
	}
	return lines
}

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
func (r *run) differences(lines []line, replies [2][]resp.Value) []difference {
	var (
		found   []difference
		queue   []call
		last    call
		keyType string
	)
	for at, l := range lines[:min(len(replies[0]), len(replies[1]))] {
		a, b := replies[0][at], replies[1][at]
		if l.role == setUp || l.holds != "" && l.holds != keyType {
			continue
		}
		if a.SaysUnknownCommand() || b.SaysUnknownCommand() {
			r.lacking[l.name()] = true
			break
		}
		d := difference{at: at, blamed: l.call, replies: [2]resp.Value{a, b}}
		switch {
		case l.role == probe:
			if l.is("type") {
				keyType = a.Text
			}
			if how := contrast(l.call, a, b); how != "" {
				d.blamed, d.how, d.ofState = last, "leaves another state: "+l.name()+" gives "+how, true
				return append(found, d)
			}
		case l.is("exec") && len(a.Items) == len(queue) && len(b.Items) == len(queue) && len(queue) > 0:
			for i := 0; i < len(queue) && d.how == ""; i++ {
				d.blamed, d.how = queue[i], contrast(queue[i], a.Items[i], b.Items[i])
			}
		default:
			d.how = contrast(l.call, a, b)
		}
		if l.role == generated {
			queue, last = follow(queue, l.call, a)
		}
		if d.how != "" {
			found = append(found, d)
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
	case reply.Kind == resp.Status && reply.Text == "QUEUED":
		return append(queue, c), c
	default:
		return queue, c
	}
}
