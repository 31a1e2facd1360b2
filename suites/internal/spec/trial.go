package spec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/guard"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// trial is one run of one spec, judged by one profile.
type trial struct {
	ctx     context.Context
	session *Session
	spec    Spec
	profile catalog.Profile
	prefix  string
	// limit is the time that the spec may take.
	limit time.Duration

	closers []func()
	clients int
	steps   []step
	latest  Reply
	// replies are kept only for an observer.
	replies []Reply
	// mismatch is the last Shape that failed, which says more than Gomega's text.
	mismatch *outcome
	outcome  outcome
	measured string
	// expectsError says that a Shape with an error in it was matched.
	expectsError bool
	// note says that an older release's answer was accepted.
	note string
	// place is the file and line that a text spec has come to, and rewordedAt that of its first reworded error.
	place, rewordedAt string
	// absent is set if the profile lacks a part of a request.
	absent absence
	// lostAt is the command or topic on which a connection failed.
	lostAt string
	// refusal is the guard's last to a go-redis client, on any goroutine.
	refusal atomic.Pointer[guard.RefusedError]
}

// outcome is a verdict with its evidence.
type outcome struct {
	verdict                  reports.Verdict
	reason, expected, actual string
	// cause is as in reports.Spec.
	cause string
	// gap and lacks are as in reports.Spec.
	gap   reports.Gap
	lacks string
	// steps is how many of the trial's steps lead up to it.
	steps int
	// wrong is the reply at fault, if one is, and due what it should have been.
	wrong Reply
	due   pattern
}

// concluded is the panic that ends a spec whose outcome is set.
type concluded struct{}

func (t *trial) run(main *Server) {
	t.outcome.verdict = reports.Pass
	defer func() {
		if cause := recover(); cause != nil && cause != (concluded{}) {
			// A spec that indexes into a reply of the wrong shape ends up here.
			t.outcome = t.judge(t.latest, pattern{text: fmt.Sprintf("a reply that the spec can read (%v)", cause)})
		}
	}()
	if t.spec.Command() != "" {
		t.admitByProfile(strings.Fields(t.spec.Subject))
	}
	if !t.spec.profiles.has(t.profile) {
		t.skipProfile()
	}
	if t.spec.Command() != "" {
		t.admitByAge(strings.Fields(t.spec.Subject))
	}
	t.runBody(main.Connect())
	t.expectSilence(main)
}

// inRESP2 returns the verdict that a RESP3 spec's rule got in RESP2, if any.
func (t *trial) inRESP2() reports.Verdict {
	stored, _ := t.session.verdicts.Load(strings.TrimSuffix(t.spec.ID, "/resp3"))
	if verdict, found := stored.(reports.Verdict); found && t.spec.Protocol == 3 {
		return verdict
	}
	return ""
}

func (t *trial) failAssertion(message string) {
	if t.mismatch != nil && strings.Contains(message, t.mismatch.reason) {
		t.conclude(*t.mismatch)
	}
	t.conclude(t.judgeAssertion(message))
}

func (t *trial) conclude(result outcome) {
	t.outcome = result
	panic(concluded{})
}

func (t *trial) skip(reason string) {
	t.skipAs(reports.Unmet, reason)
}

func (t *trial) skipAs(gap reports.Gap, reason string) {
	t.conclude(outcome{verdict: reports.Skipped, gap: gap, reason: reason})
}

func (t *trial) skipLacking(command, reason string) {
	t.conclude(outcome{verdict: reports.Skipped, gap: reports.Lacking, lacks: command, reason: reason})
}

func (t *trial) skipUnlaunched() {
	t.skip("needs a server that respgauge launches, empty and on a temporary directory")
}

func (t *trial) skipRefused(refusal *guard.RefusedError) {
	if refusal.LacksRoom {
		t.needServerAlone()
		t.skipAs(reports.NoRoom, refusal.Error())
	}
	if refusal.Reason == guard.NotOrdinary {
		t.skipAs(reports.Extreme, "sends extreme or malformed arguments, and "+t.session.target.OrdinaryOnly())
	}
	t.skipAs(reports.Unsafe, "left out to protect the server: "+refusal.Command+" "+refusal.Reason)
}

func (t *trial) skipProfile() {
	t.skipAs(reports.Inapplicable, "does not apply to "+string(t.profile))
}

func (t *trial) fail(reply Reply, expected pattern) {
	t.conclude(t.judge(reply, expected))
}

func (t *trial) noteMismatch(reply Reply, expected pattern) string {
	mismatch := t.judge(reply, expected)
	t.mismatch = &mismatch
	return mismatch.reason
}

func (t *trial) noteWording(reply Reply, expected pattern) {
	if t.outcome.verdict == reports.Pass {
		t.outcome = t.judge(reply, expected)
		t.outcome.verdict, t.rewordedAt = reports.Wording, t.place
		t.outcome.reason = t.blame(reply) + " words an error differently"
	}
}

// admit is told of each request before it is sent.
func (t *trial) admit(c *Client, request []string) {
	t.admitByProfile(request)
	t.admitByAge(request)
	t.admitInCompany(request)
	t.record(step{client: c, request: request})
}

func (t *trial) record(next step) {
	t.steps = append(t.steps, next)
}

var (
	noSuchSubcommand = regexp.MustCompile(`(?i)^ERR (unknown (\w+ )?sub-?command|'\w+ \S+' not supported)`)
	switchedOff      = regexp.MustCompile(`^ERR \w+ command not allowed`)
)

// observe is told of each reply. It ends the spec if the server says that it
// lacks a command which its profile has, or that the login may not run it.
func (t *trial) observe(c *Client, reply Reply) {
	t.latest = reply
	if len(reply.request) == 0 {
		return
	}
	if t.spec.observer != nil {
		t.replies = append(t.replies, reply)
	}
	t.session.coverage.add(reply.request)
	if !reply.IsError() {
		return
	}
	t.excuseDenial(c, reply)
	command := featureOf(reply.request)
	if command.profiles == 0 {
		return
	}
	t.excuseCluster(reply)
	// Redis 6.2 has one text for an unknown subcommand and for its wrong use.
	ofSubcommand := noSuchSubcommand.MatchString(reply.Text)
	lacksSubcommand := ofSubcommand && strings.Contains(command.name, "|") && !strings.Contains(reply.Text, "wrong number of arguments")
	switch {
	case switchedOff.MatchString(reply.Text) && !slices.Contains(t.spec.Labels, "protected"):
		t.skip("needs " + strings.ToUpper(reply.request[0]) + ", which the server has switched off")
	case isFromScript(reply):
	case reply.SaysUnknownCommand() && !ofSubcommand || lacksSubcommand:
		t.lack(catalog.Spell(command.name), reply.String())
	}
}

// namedInError finds the command that an error says is unknown, or the word that a script called it.
var namedInError = regexp.MustCompile("(?i)command (?:called from|[`'\"]([^`'\"]+))")

// isFromScript reports whether an error is about a command that a script called, and not about the one that ran the script.
func isFromScript(reply Reply) bool {
	runner := strings.ToUpper(reply.request[0])
	named := namedInError.FindStringSubmatch(reply.Text)
	runsScript := strings.HasPrefix(runner, "EVAL") || strings.HasPrefix(runner, "FCALL")
	return runsScript && named != nil && !strings.EqualFold(named[1], runner)
}

// lack ends a spec because the server has no such command.
func (t *trial) lack(command, actual string) {
	if command != t.spec.Subject && !strings.HasPrefix(t.spec.Subject, command+" ") {
		t.skipLacking(command, "needs "+command+", which the server lacks")
	}
	t.conclude(outcome{verdict: reports.Unsupported, lacks: command, reason: "the server lacks " + command, actual: actual})
}

// lose ends a spec whose connection failed.
func (t *trial) lose(reply Reply, err error) {
	if refused := (*guard.RefusedError)(nil); errors.As(err, &refused) {
		t.skipRefused(refused)
	}
	result := outcome{verdict: reports.Fail, expected: "a reply", actual: err.Error(), steps: len(t.steps), wrong: reply}
	t.lostAt = t.blame(reply)
	switch {
	case t.ctx.Err() != nil:
		// Every reply may have come in time, as with a cursor that never returns to 0.
		t.session.patience.noteStall(t.spec.Subject, specTimeouts)
		result.verdict = reports.Crash
		result.reason = t.blame(reply) + " hangs"
		result.expected = "a spec that ends"
		result.actual = "still running after " + t.limit.String()
	case errors.Is(err, os.ErrDeadlineExceeded):
		result.actual = "no reply within " + t.patienceWith(t.blame(reply)).String()
		t.session.patience.noteStall(t.blame(reply), 1)
		result.verdict = reports.Crash
		result.reason = t.blame(reply) + " hangs"
	case errors.As(err, new(*resp.TooLargeError)):
		result.reason = t.blame(reply) + " sends a reply that is too large"
	case errors.As(err, new(resp.ProtocolError)):
		result.reason = t.blame(reply) + " replies with bytes that are not RESP"
	default:
		result.reason = t.blame(reply) + " loses the connection"
	}
	t.conclude(result)
}

// keysIn returns the words of a request that are the spec's own keys.
func (t *trial) keysIn(request []string) []string {
	return slices.DeleteFunc(slices.Clone(request), func(word string) bool {
		return !strings.HasPrefix(word, t.prefix)
	})
}

// keys returns every key of its own that the spec has named.
func (t *trial) keys() []string {
	return t.keysOf(t.steps)
}

func (t *trial) keysOf(steps []step) []string {
	var keys []string
	for _, step := range steps {
		keys = append(keys, t.keysIn(step.request)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
