package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/secret"
)

// longestSequence bounds the commands of a typed line, with their repeats.
const longestSequence = 10_000

// TypedCommand is one command of a line, and how often it is sent in a row.
type TypedCommand struct {
	Words []string
	Times int
}

// ParseSequence reads a line as valkey-benchmark does: the word ";" separates
// commands, and a number before one repeats it. The data ends the last command.
func ParseSequence(words []string, data ...string) ([]TypedCommand, error) {
	var sequence []TypedCommand
	length := 0
	for len(words) > 0 {
		end := slices.Index(words, ";")
		if end < 0 {
			end = len(words)
		}
		cmd, err := parseTyped(words[:end])
		if err != nil {
			return nil, err
		}
		if length += cmd.Times; length > longestSequence {
			return nil, fmt.Errorf("a sequence may have %d commands, with their repeats", longestSequence)
		}
		sequence = append(sequence, cmd)
		words = words[min(end+1, len(words)):]
	}
	last := &sequence[len(sequence)-1]
	last.Words = slices.Concat(last.Words, data)
	return sequence, nil
}

func parseTyped(words []string) (TypedCommand, error) {
	cmd := TypedCommand{Words: words, Times: 1}
	if len(words) > 0 {
		if times, err := strconv.Atoi(words[0]); err == nil {
			cmd = TypedCommand{Words: words[1:], Times: times}
		}
	}
	switch {
	case len(cmd.Words) == 0:
		return cmd, errors.New("a command is missing: write a sequence as in 2 incr a ';' get a")
	case cmd.Times < 1 || cmd.Times > longestSequence:
		return cmd, fmt.Errorf("a command may be repeated from 1 to %d times, not %d", longestSequence, cmd.Times)
	}
	return cmd, cmp.Or(checkRepeatable(cmd.Words), new(definitions).checkPlaceholders(cmd.Words))
}

// WithNumber returns the words with n for each key number.
func WithNumber(words []string, n uint64) []string {
	filled := make([]string, len(words))
	for i, word := range words {
		filled[i] = placeholders[fromFile].ReplaceAllStringFunc(word, func(placeholder string) string {
			switch placeholder {
			case "__data__":
				return placeholder
			case "__number__":
				return strconv.FormatUint(n, 10)
			}
			return string(appendPadded(nil, n))
		})
	}
	return filled
}

// Typed returns the workload of a command line, which [ParseSequence] reads.
func Typed(words []string, data ...string) (Workload, error) {
	sequence, err := ParseSequence(words, data...)
	if err != nil {
		return Workload{}, err
	}
	// Each command is a step, so that it is routed, judged and counted by itself.
	op := operation{weight: 1}
	var shown []string
	open := false
	for _, cmd := range sequence {
		op.trips = append(op.trips, slices.Repeat([]trip{{{words: cmd.Words, expect: anything}}}, cmd.Times)...)
		shown = append(shown, cmd.title())
		open = inTransaction(open, cmd.Words[0])
	}
	if open {
		return Workload{}, errors.New("a MULTI needs its EXEC, as in multi ';' incr a ';' exec")
	}
	const longestTitle = 200
	title := strings.Join(shown, " ; ")
	w := Workload{AsTyped: true, length: len(op.trips)}
	if len(title) > longestTitle {
		title = strings.ToValidUTF8(title[:longestTitle], "") + "..."
		held := newInventory()
		for _, commands := range op.trips {
			held.command(secret.HideInRequest(commands[0].words))
		}
		w.Content = held.content()
	}
	w.Name, w.Title, op.name = title, title, title
	w.special = func(p Params) (*Instance, error) { return typedInstance(p, op) }
	return w, nil
}

func (c TypedCommand) title() string {
	title := strings.Join(secret.HideInRequest(c.Words), " ")
	if c.Times > 1 {
		return fmt.Sprint(c.Times, " ", title)
	}
	return title
}

func typedInstance(p Params, op operation) (*Instance, error) {
	program, err := compile(p, script{origin: typed, operations: []operation{op}})
	if err != nil {
		return nil, err
	}
	in := program.instance()
	if len(op.trips) > 1 {
		follows := keepTransactionsTogether(&program.routines[0])
		for thread := range in.Sources {
			in.Sources[thread] = &sequenceSource{source: program.newSource(thread, program.routines), follows: follows}
		}
	}
	return in, nil
}

// keepTransactionsTogether routes each transaction by its first key. It returns
// for each step whether it comes after a MULTI, up to the EXEC.
func keepTransactionsTogether(op *routine) (follows []bool) {
	open, start := false, 0
	for i, commands := range op.trips {
		follows = append(follows, open)
		if open = inTransaction(open, commands[0].words[0]); open {
			continue
		}
		together := op.steps[start : i+1]
		var key *template
		for _, s := range together {
			key = cmp.Or(key, s.key)
		}
		for j := range together {
			together[j].key = key
		}
		start = i + 1
	}
	return follows
}

// sequenceSource sends each command of a sequence as a request of its own. They
// all have the numbers of the first.
type sequenceSource struct {
	*source
	follows []bool
	first   engine.Request
	step    int
}

func (s *sequenceSource) Next(r *engine.Request) bool {
	if s.step == 0 {
		s.source.Next(&s.first)
	}
	r.Key, r.Salt, r.Step, r.InTransaction = s.first.Key, s.first.Salt, uint16(s.step), s.follows[s.step]
	s.step = (s.step + 1) % len(s.follows)
	return true
}

func (s *sequenceSource) Judge(r *engine.Request, reply []byte) engine.Verdict {
	return anything(s.source, r, reply)
}
