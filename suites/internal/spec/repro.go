package spec

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/runkeys"
	"github.com/respgauge/respgauge/reports"
)

// step is one thing that a spec did: a request, raw bytes, a disconnection, a wait or a remark.
type step struct {
	client  *Client
	request []string
	// pipelined says that the request shared a write with the one before.
	pipelined bool
	raw       string
	closes    bool
	wait      time.Duration
	remark    string
	// readers has a connection for each read that followed, with or without a reply.
	readers []*Client
}

// notePipeline records that the last n requests go out in one write.
func (t *trial) notePipeline(n int) {
	for i := len(t.steps) - n + 1; i < len(t.steps); i++ {
		t.steps[i].pipelined = true
	}
}

// noteRead records that a connection has read a reply or a push, or has waited for one in vain.
func (t *trial) noteRead(c *Client) {
	if len(t.steps) == 0 {
		t.record(step{client: c})
	}
	last := &t.steps[len(t.steps)-1]
	last.readers = append(last.readers, c)
}

// noteSilence turns the last read, for which no reply was due, into a wait.
func (t *trial) noteSilence(wait time.Duration) {
	last := &t.steps[len(t.steps)-1]
	last.readers = last.readers[:len(last.readers)-1]
	t.record(step{wait: wait})
}

// evidence returns the steps up to the outcome, after a DEL of their keys.
func (t *trial) evidence() reports.Steps {
	var steps reports.Steps
	taken := t.withoutNeedlessReads(upToReply(t.steps[:min(t.outcome.steps, len(t.steps))], t.outcome.wrong))
	if keys := t.keysOf(taken); len(keys) > 0 {
		steps = append(steps, reports.Step{Connection: 1, Requests: [][]string{Mapped(Spread(keys, "DEL"), t.public)}, Reads: 1})
	}
	for _, s := range taken {
		next := reports.Step{Close: s.closes, Wait: s.wait, Remark: t.public(s.remark)}
		if s.client != nil {
			next.Connection = s.client.number
		}
		if s.raw != "" {
			next.Bytes = t.publicBytes(s.raw)
		}
		if s.request != nil {
			next.Requests = [][]string{Mapped(s.request, t.public)}
		}
		if s.pipelined {
			last := &steps[len(steps)-1]
			last.Requests = append(last.Requests, next.Requests...)
		} else {
			steps = append(steps, next)
		}
		for _, reader := range s.readers {
			if steps[len(steps)-1].Connection != reader.number {
				steps = append(steps, reports.Step{Connection: reader.number})
			}
			steps[len(steps)-1].Reads++
		}
	}
	return steps
}

// upToReply ends a last pipeline at the request that got a reply, so that the wrong reply comes last.
func upToReply(steps []step, reply Reply) []step {
	for at, s := range slices.Backward(steps) {
		if slices.Equal(s.request, reply.request) && s.request != nil {
			readers, dropped := steps[len(steps)-1].readers, len(steps)-1-at
			if len(readers) <= dropped {
				break
			}
			s.readers = readers[:len(readers)-dropped]
			return append(steps[:at:at], s)
		}
		if !s.pipelined {
			break
		}
	}
	return steps
}

// withoutNeedlessReads drops the reads that went well, where they cannot matter: in
// a plain series of data commands whose last one shows the fault. The command under
// test stays, since it may be what changed the state.
func (t *trial) withoutNeedlessReads(steps []step) []step {
	diedOfAnyStep := t.outcome.verdict == reports.Crash && t.lostAt == ""
	if t.clients > 1 || diedOfAnyStep {
		return steps
	}
	var kept []step
	for i, s := range steps {
		if slices.Equal(s.request, []string{"HELLO", "3"}) {
			kept = append(kept, s)
			continue
		}
		command := catalog.Find(t.profile, s.request)
		if command == nil || !isOnData(command) || s.pipelined || len(s.readers) != 1 {
			return steps
		}
		if i == len(steps)-1 || !command.Has("readonly") || catalog.Spell(command.Name) == t.spec.Subject {
			kept = append(kept, s)
		}
	}
	return kept
}

// isOnData leaves out OBJECT, which tells how often and when a key was read.
func isOnData(command *catalog.Command) bool {
	return len(command.KeySpecs) > 0 && !strings.HasPrefix(command.Name, "object|")
}

// public makes text the same in every run, and takes passwords out of it.
func (t *trial) public(text string) string {
	return t.session.target.Redact(strings.ReplaceAll(text, t.prefix, runkeys.ShownPrefix))
}

// publicBytes is public for raw bytes, where a key may come after its length.
func (t *trial) publicBytes(raw string) string {
	lengthOfKey := regexp.MustCompile(`\$\d+\r\n` + regexp.QuoteMeta(t.prefix))
	return t.public(lengthOfKey.ReplaceAllStringFunc(raw, func(header string) string {
		digits, _, _ := strings.Cut(header[1:], "\r")
		length, _ := strconv.Atoi(digits)
		return "$" + strconv.Itoa(length-len(t.prefix)+len(runkeys.ShownPrefix)) + "\r\n" + t.prefix
	}))
}

// shown is public text that is cut to a width.
func (t *trial) shown(text string, width int) string {
	return cut(t.public(text), width)
}

// contrast shows two long replies from just before where they first differ.
func (t *trial) contrast(expected, actual string) (string, string) {
	const lead = 60
	expected, actual = t.shown(expected, math.MaxInt), t.shown(actual, math.MaxInt)
	same := 0
	for same < min(len(expected), len(actual)) && expected[same] == actual[same] {
		same++
	}
	if same > widestReply/2 {
		expected, actual = "..."+expected[same-lead:], "..."+actual[same-lead:]
	}
	return cut(expected, widestReply), cut(actual, widestReply)
}
