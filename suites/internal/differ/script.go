package differ

import "slices"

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
	// fence is a request with a known reply, which shows up a reply too many.
	fence
)

var fenceRequest = []string{"ECHO", "in step"}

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
	{"vectorset", []string{"VRANGE"}, []string{"-", "+"}},
}

// script spells out an episode. It reads the state at the end or, to find the
// step that parted the servers, after each one.
func (r *run) script(e episode, p pace) []line {
	var lines []line
	fenceAfter := func(step int) line { return line{call: r.repertoire.call(fenceRequest...), role: fence, step: step} }
	named := slices.Clone(allKeys)
	for i, s := range e.steps {
		var touched []string
		for _, c := range r.spell(s) {
			lines = append(lines, line{call: c, role: generated, step: i})
			touched = append(touched, c.keys()...)
		}
		named = append(named, touched...)
		switch p {
		case probing:
			lines = append(lines, r.probe(touched, i)...)
		case lockstep:
			lines = append(lines, fenceAfter(i))
		}
	}
	last := max(0, len(e.steps)-1)
	lines = append(lines, r.probe(named, last)...)
	unwatch := line{call: r.repertoire.call("UNWATCH"), step: last}
	slices.Sort(named)
	clean := r.repertoire.call(append([]string{"DEL"}, slices.Compact(named)...)...)
	return slices.Concat([]line{{call: clean}}, lines, []line{unwatch, fenceAfter(last), {call: clean}})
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
			if p.holds == "array" && r.repertoire.isCautious() {
				c.words[len(c.words)-1] = lastOrdinaryIndex
			}
			if c.command != nil && !r.lacking[c.name()] && !r.retired[c.name()] {
				lines = append(lines, line{c, probe, step, p.holds})
			}
		}
	}
	return lines
}
