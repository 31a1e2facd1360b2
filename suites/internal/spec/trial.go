package spec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// trial is one run of one spec, judged by one profile.
type trial struct {
	ctx     context.Context
	session *Session
	spec    Spec
	profile catalog.Profile
	prefix  string

	closers []func()
	clients int
	steps   []step
	latest  Reply
	// mismatch is the last Shape that failed, which says more than Gomega's text.
	mismatch *outcome
	outcome  outcome
	measured string
	// stalled is the command or topic that used up a timeout, and lostAt the
	// one on which a connection failed.
	stalled, lostAt string
}

// outcome is a verdict with its evidence.
type outcome struct {
	verdict                  reports.Verdict
	reason, expected, actual string
	// steps is how many of the trial's steps lead up to it.
	steps int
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
	if !t.spec.profiles.has(t.profile) || t.spec.Command() != "" && lacks(t.profile, strings.Fields(t.spec.Subject)) {
		t.skipProfile()
	}
	t.avoidStall(t.spec.Subject)

	callers := gomega.Default
	defer func() { gomega.Default = callers }()
	gomega.Default = gomega.NewGomega(t.failAssertion)
	t.spec.body(main.Connect())
}

func (t *trial) failAssertion(message string, _ ...int) {
	if t.mismatch != nil && strings.Contains(message, t.mismatch.reason) {
		t.conclude(*t.mismatch)
	}
	t.fail(t.latest, pattern{text: strings.Join(strings.Fields(message), " ")})
}

func (t *trial) conclude(result outcome) {
	t.outcome = result
	panic(concluded{})
}

func (t *trial) skip(reason string) {
	t.conclude(outcome{verdict: reports.Skipped, reason: reason})
}

func (t *trial) skipProfile() {
	t.skip("does not apply to " + string(t.profile))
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
		t.outcome.verdict = reports.Wording
		t.outcome.reason = t.blame(reply) + " words an error differently"
	}
}

// judge describes a wrong reply. Its reason leaves out the particulars, so
// that the specs which one fault breaks share it.
func (t *trial) judge(reply Reply, expected pattern) outcome {
	result := outcome{verdict: reports.Fail, expected: expected.text, actual: reply.String(), steps: len(t.steps)}
	culprit := t.blame(reply)
	switch {
	case reply.IsError() && expected.kind == resp.Error:
		result.reason = culprit + " replies with the wrong error code"
	case reply.IsError():
		result.reason = culprit + " refuses a valid request"
	case reply.Kind == 0:
		result.reason = culprit + " leaves something out"
	case expected.kind == resp.Error:
		result.reason = culprit + " accepts what it must refuse"
	case expected.kind != 0 && expected.kind != reply.Kind && reply.IsNull() == (resp.Value{Kind: expected.kind}).IsNull():
		result.reason = fmt.Sprintf("%s replies with type %s, not %s", culprit, reply.Kind, expected.kind)
	case culprit != t.spec.Subject && t.spec.Command() != "":
		result.reason = fmt.Sprintf("%s leaves the wrong state, as %s shows", t.spec.Subject, culprit)
	default:
		result.reason = culprit + " replies with the wrong value"
	}
	return result
}

// blame names the command that a reply answers. EXEC only passes on the
// replies of the command under test.
func (t *trial) blame(reply Reply) string {
	if len(reply.request) == 0 || reply.request[0] == "EXEC" && reply.Kind == resp.Array {
		return t.spec.Subject
	}
	return spelled(commandName(reply.request))
}

// admit is told of each request before it is sent.
func (t *trial) admit(c *Client, request []string) {
	if lacks(t.profile, request) {
		t.skipProfile()
	}
	if len(t.session.stalls) > 0 {
		t.avoidStall(spelled(commandName(request)))
	}
	t.record(step{client: c, request: request})
}

func (t *trial) avoidStall(subject string) {
	if t.session.stalls[subject] >= mostStalls {
		t.skip("needs " + subject + ", which keeps timing out")
	}
}

func (t *trial) record(next step) {
	t.steps = append(t.steps, next)
}

var (
	noSuchCommand    = regexp.MustCompile(`(?i)^ERR (unknown|unsupported|unimplemented) (redis )?command`)
	noSuchSubcommand = regexp.MustCompile(`(?i)^ERR unknown (\w+ )?sub-?command`)
	switchedOff      = regexp.MustCompile(`^ERR \w+ command not allowed`)
)

// observe is told of each reply. It ends the spec if the server says that it
// lacks a command which its profile has.
func (t *trial) observe(reply Reply) {
	t.latest = reply
	if len(reply.request) == 0 {
		return
	}
	name := commandName(reply.request)
	t.session.coverage.add(name, reply.request)
	if !reply.IsError() || features()[name] == 0 {
		return
	}
	// Redis 6.2 has one text for an unknown subcommand and for its wrong use.
	lacksSubcommand := strings.Contains(name, "|") && noSuchSubcommand.MatchString(reply.Text) &&
		!strings.Contains(reply.Text, "wrong number of arguments")
	switch {
	case switchedOff.MatchString(reply.Text) && !slices.Contains(t.spec.Labels, "protected"):
		t.skip("needs " + strings.ToUpper(reply.request[0]) + ", which the server has switched off")
	case noSuchCommand.MatchString(reply.Text) || lacksSubcommand:
		t.lack(spelled(name), reply)
	}
}

// lack ends a spec because the server has no such command.
func (t *trial) lack(command string, reply Reply) {
	if command != t.spec.Subject && !strings.HasPrefix(t.spec.Subject, command+" ") {
		t.skip("needs " + command + ", which the server lacks")
	}
	t.conclude(outcome{verdict: reports.Unsupported, reason: "the server lacks " + command, actual: reply.String()})
}

// lose ends a spec whose connection failed.
func (t *trial) lose(reply Reply, err error) {
	if refused := (*target.RefusedError)(nil); errors.As(err, &refused) {
		t.skip(refused.Error())
	}
	result := outcome{verdict: reports.Fail, expected: "a reply", actual: err.Error(), steps: len(t.steps)}
	t.lostAt = t.blame(reply)
	var garbled resp.ProtocolError
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded) || t.ctx.Err() != nil:
		t.stalled = t.blame(reply)
		result.verdict = reports.Crash
		result.reason = t.blame(reply) + " hangs"
		result.actual = "no reply within " + t.session.timeout.String()
	case errors.As(err, &garbled):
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
	var keys []string
	for _, step := range t.steps {
		keys = append(keys, t.keysIn(step.request)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
