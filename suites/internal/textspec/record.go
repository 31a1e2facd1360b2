package textspec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	// rounds is how often each case is taken in each protocol, to see what varies.
	rounds = 3
	// clockTick lies before the last round, so that any time in a reply has moved.
	clockTick = 1100 * time.Millisecond
)

// Recording says what Record has done.
type Recording struct {
	// Added and Replaced count replies.
	Added, Replaced int
	// LeftOut says for each case that could not be recorded where it is, and why.
	LeftOut []string
}

// Runner runs specs on one server.
type Runner func([]spec.Spec) ([]reports.Spec, error)

// Record notes the replies to the chosen of the folder's specs, and writes them into
// the files. A reply that is stated and holds stays as it is written.
func (f *Folder) Record(chosen []spec.Spec, run Runner) (Recording, error) {
	var (
		recording Recording
		mu        sync.Mutex
		takes     = map[*textCase][]*take{}
	)
	probes := f.declare(func(c *textCase, client *spec.Client) {
		whole := newTake(c, client)
		mu.Lock()
		defer mu.Unlock()
		takes[c] = append(takes[c], whole)
	})
	wanted := lo.Keyify(lo.Map(chosen, func(one spec.Spec, _ int) string { return one.ID }))
	for round := range rounds {
		if round == rounds-1 {
			time.Sleep(clockTick)
		}
		results, err := run(lo.Filter(probes, func(probe spec.Spec, _ int) bool { return lo.HasKey(wanted, probe.ID) }))
		if err != nil {
			return Recording{}, err
		}
		for _, result := range results {
			if result.Verdict == reports.Pass {
				continue
			}
			delete(wanted, result.ID)
			// A case that is not meant for the server, or for its one protocol, is skipped before its first line.
			if result.Verdict != reports.Skipped || f.isLocated(result.Reason) {
				recording.LeftOut = append(recording.LeftOut, result.Reason)
			}
		}
	}
	recording.LeftOut = lo.Uniq(recording.LeftOut)
	for _, file := range f.files {
		if err := file.replace(file.recorded(takes, &recording)); err != nil {
			return recording, fmt.Errorf("cannot record into %s: %w", file.path, err)
		}
	}
	return recording, nil
}

func (f *Folder) isLocated(reason string) bool {
	return slices.ContainsFunc(f.files, func(file storedFile) bool { return strings.HasPrefix(reason, file.path+":") })
}

// recorded returns the file's text with the replies of the takes.
func (f *File) recorded(takes map[*textCase][]*take, recording *Recording) string {
	var edits []edit
	for _, c := range f.cases {
		more, err := c.edits(takes[c])
		if err != nil {
			recording.LeftOut = append(recording.LeftOut, err.Error())
			continue
		}
		edits = append(edits, more...)
	}
	replaced := lo.CountBy(edits, func(e edit) bool { return e.old != nil && e.old.text != "" })
	recording.Added += len(edits) - replaced
	recording.Replaced += replaced
	return f.edited(edits)
}

// edits returns what makes a case agree with its takes.
func (c *textCase) edits(takes []*take) (edits []edit, err error) {
	// A protocol in which the case did not always run to its end shows too little.
	inProtocol := lo.CountValuesBy(takes, func(t *take) int { return t.protocol })
	takes = lo.Filter(takes, func(t *take, _ int) bool { return inProtocol[t.protocol] >= rounds })
	all := lo.FlatMap(takes, func(t *take, _ int) []sample { return t.samples })
	slices.SortStableFunc(all, func(a, b sample) int { return a.compare(b.slot) })
	for _, samples := range lo.PartitionBy(all, func(s sample) slot { return s.slot }) {
		more, err := c.editsOfSlot(samples, takes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.file.place(c.steps[samples[0].step].line), err)
		}
		edits = append(edits, more...)
	}
	return edits, nil
}

// compare orders slots as their lines: a step's own reply, then what each connection receives, then the last silences.
func (s slot) compare(other slot) int {
	isLast := func(s slot) int { return lo.Ternary(s.n == lastOfCase, 1, 0) }
	return cmp.Or(s.step-other.step, isLast(s)-isLast(other), cmp.Compare(s.connection, other.connection), s.n-other.n)
}

var errUnsteady = errors.New("the reply changes from run to run in a way that cannot be written down")

func (c *textCase) editsOfSlot(samples []sample, takes []*take) (edits []edit, err error) {
	at, profile := samples[0].slot, takes[0].profile
	anchor := c.steps[at.step]
	// stated grows with the edits, so that RESP3 is judged by what RESP2 has left.
	stated := step{}
	if at.n == 0 {
		stated.answers = slices.Clone(anchor.answers)
	}
	byProtocol := lo.GroupBy(samples, func(s sample) int { return s.protocol })
	ranAll := c.only.protocol != 0 || slices.ContainsFunc(takes, func(t *take) bool { return t.protocol != takes[0].protocol })
	isEverywhere := ranAll && len(samples) == len(takes)
	for _, protocol := range []int{2, 3} {
		seen, current := byProtocol[protocol], stated.answerFor(profile, protocol)
		if len(seen) == 0 || current != nil && holdsFor(*current, seen) {
			continue
		}
		fresh, err := answerTo(seen, byProtocol[3])
		if err != nil || len(seen) < rounds {
			return nil, errUnsteady
		}
		switch servesRESP2 := protocol == 3 && len(byProtocol[2]) > 0; {
		case current != nil && (current.scope.protocol != 0 || !servesRESP2):
			edits = append(edits, edit{old: new(*current), text: fresh.text})
			current.text, current.shape = fresh.text, fresh.shape
			continue
		case current != nil:
			fresh.scope = scope{current.scope.profiles, protocol}
		case !isEverywhere || len(stated.answers) > 0:
			fresh.scope.protocol = protocol
		}
		edits = append(edits, anchor.added(at, fresh, len(stated.answers) == 0))
		stated.answers = append(stated.answers, fresh)
	}
	return edits, nil
}

func holdsFor(stated answer, samples []sample) bool {
	return stated.text != "" && lo.EveryBy(samples, func(s sample) bool {
		if s.silence != "" {
			return s.silence == stated.text
		}
		return s.reply.IsExactly(stated.shape)
	})
}

// answerTo returns an answer that holds for the samples. It prefers the form of RESP3,
// which says more and mostly holds for RESP2 as well.
func answerTo(samples, inRESP3 []sample) (answer, error) {
	for _, source := range [][]sample{inRESP3, samples} {
		if len(source) == 0 {
			continue
		}
		replies := lo.Map(source, func(s sample, _ int) resp.Value { return withNullsOf(samples[0].reply.Value, s.reply.Value) })
		text := source[0].silence
		if text == "" {
			text = source[0].rule(replies)
		}
		if fresh, err := parseAnswer(text); err == nil && holdsFor(fresh, samples) {
			return fresh, nil
		}
	}
	return answer{}, errUnsteady
}

// withNullsOf gives the one null of RESP3 the type that it has in another reply.
func withNullsOf(model, reply resp.Value) resp.Value {
	if reply.IsNull() && model.IsNull() {
		return model
	}
	if len(model.Items) == len(reply.Items) {
		reply.Items = lo.Map(reply.Items, func(item resp.Value, i int) resp.Value { return withNullsOf(model.Items[i], item) })
	}
	return reply
}

// edit replaces the text of an old answer, or adds a line below a step.
type edit struct {
	old   *answer
	below *step
	text  string
}

func (s *step) added(at slot, fresh answer, isFirst bool) edit {
	text := arrow + " " + fresh.text
	if fresh.scope != (scope{}) {
		text = arrow + " " + fresh.scope.String() + ": " + fresh.text
	}
	if at.n != 0 && isFirst {
		text = "@" + at.connection + " " + text
	}
	return edit{below: s, text: text}
}

// edited keeps every byte of the file that no edit names. A new line has the indent and the end of its step.
func (f *File) edited(edits []edit) string {
	lines := slices.Clone(f.lines)
	added := map[int][]string{}
	for _, e := range edits {
		if e.old == nil {
			first := strings.TrimPrefix(f.lines[e.below.line-1].text, byteOrderMark)
			indent := first[:len(first)-len(strings.TrimLeftFunc(first, isSpace))]
			added[e.below.lastLine-1] = append(added[e.below.lastLine-1], indent+e.text)
			continue
		}
		old := f.lines[e.old.line-1].text
		before, rest := old[:e.old.column], old[e.old.column+len(e.old.text):]
		if e.old.text == "" {
			before = strings.TrimRightFunc(before, isSpace) + " "
			rest = lo.Ternary(strings.HasPrefix(rest, "#"), " "+rest, rest)
		}
		lines[e.old.line-1].text = before + e.text + rest
	}
	var text strings.Builder
	for i, l := range lines {
		text.WriteString(strings.Join(append([]string{l.text}, added[i]...), cmp.Or(l.end, lines[0].end, "\n")) + l.end)
	}
	return text.String()
}
