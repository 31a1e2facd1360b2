package apps

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/guard"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/runkeys"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// prober asks a server what no spec has shown: whether it takes a request at all.
// Unlike a spec, a probe is sent whatever version the server claims to be.
type prober struct {
	ctx    context.Context
	server *target.Target
	// findings spare a second application the same probe.
	findings map[string]finding
}

// finding is the result of a probe. The zero value says that it proved nothing.
type finding struct {
	works bool
	fault *fault
}

// exchange is the requests of a probe and the reply that counts.
type exchange struct {
	requests [][]string
	reply    resp.Value
	err      error
}

// once runs a probe on keys of its own, unless it has run.
func (p *prober) once(name string, probe func(prefix string) finding) finding {
	found, known := p.findings[name]
	if !known {
		found = probe(p.server.LocalPrefix + "probe" + strconv.Itoa(len(p.findings)) + ":")
		p.findings[name] = found
	}
	return found
}

var errUnsent = errors.New("the probe was not sent")

// send uses a new connection, and stops at the first error.
func (p *prober) send(requests ...[]string) exchange {
	x := exchange{requests: requests, err: errUnsent}
	conn, err := p.server.Dial(p.ctx, target.Link{})
	if err != nil {
		return x
	}
	defer conn.Close()
	defer p.removeKeys(requests...)
	for _, request := range requests {
		if x.reply, x.err = conn.Do(request...); x.hasFailed() {
			break
		}
	}
	if errors.As(x.err, new(*guard.RefusedError)) || p.ctx.Err() != nil {
		x.err = errUnsent
	}
	return x
}

func (p *prober) removeKeys(requests ...[]string) {
	keys := slices.DeleteFunc(slices.Concat(requests...), func(word string) bool { return !strings.HasPrefix(word, p.server.LocalPrefix) })
	if len(keys) == 0 {
		return
	}
	if conn, err := p.server.Dial(p.ctx, target.Link{}); err == nil {
		_, _ = conn.Do(append([]string{"DEL"}, keys...)...) // What is left goes at the end of the run.
		_ = conn.Close()
	}
}

func (x exchange) hasFailed() bool { return x.err != nil || x.reply.IsError() }

// blame makes a fault of an exchange, unless it was not sent.
func (p *prober) blame(x exchange, subject, reason, expected string) finding {
	if errors.Is(x.err, errUnsent) {
		return finding{}
	}
	shown := func(text string) string {
		return p.server.Redact(strings.ReplaceAll(text, p.server.LocalPrefix, runkeys.ShownPrefix))
	}
	f := &fault{subject: subject, isRefusal: x.reply.IsError() || resp.HungUp(x.err)}
	f.Obstacle = reports.Obstacle{Reason: reason, Expected: expected, Actual: shown(fmt.Sprintf("%.300s", x.reply))}
	if x.err != nil {
		f.Actual = shown(x.err.Error())
	}
	for _, request := range x.requests {
		f.Repro = append(f.Repro, shown(resp.Join(request...)))
	}
	return finding{fault: f}
}

var (
	saysUnknown = regexp.MustCompile(`(?i)unknown (\w+ )?(sub-?)?command|not supported|unsupported|not implemented`).MatchString
	saysDenied  = regexp.MustCompile(`^NOPERM .* to run `).MatchString
	// saysNothing matches the errors that a sample may get from a valid server, as its keys and groups do not exist.
	saysNothing = regexp.MustCompile(`(?i)^(NOGROUP|NOSCRIPT|NOPERM|MOVED|ASK|CROSSSLOT|OOM) |no such key|to exist|not exist|not found|cluster mode`).MatchString
)

// isSafeToSample matches the commands that touch only their keys, channels or connection.
func isSafeToSample(command *catalog.Command) bool {
	isSweeping := command.Has("admin") || command.Name == "migrate" || command.Name == "client|reply" || command.Name == "client|pause"
	return !isSweeping && (len(command.KeySpecs) > 0 || isInGroups(command.Name, "connection", "pubsub", "transactions")) ||
		slices.Contains([]string{"info", "scan", "script|load", "script|exists", "time", "client|list"}, command.Name)
}

// hasSoundSamples matches the commands whose samples a test has shown Redis to take.
func hasSoundSamples(command *catalog.Command) bool {
	return isInGroups(command.Name, typedGroups...) || slices.Contains(setsExpiry, command.Name) || command.Name == "scan"
}

// form finds whether the server takes a command with its options.
func (p *prober) form(form Form) finding {
	form.Context = Direct
	return p.once(form.String(), func(prefix string) finding {
		command := lookup(form.Command)
		if command == nil || !isSafeToSample(command) {
			return p.listed(form.Command)
		}
		x := p.send(sampleOf(command, form, prefix))
		switch text := x.reply.Text; {
		case !x.hasFailed():
			return finding{works: true}
		case errors.Is(x.err, errUnsent):
			return p.listed(form.Command)
		case saysDenied(text):
			return p.blame(x, form.Command, "the login may not run "+spell(form.Command), "a reply")
		case x.reply.SaysUnknownCommand(), resp.HungUp(x.err):
			return p.blame(x, form.Command, "the server lacks "+spell(form.Command), "a reply")
		case x.err != nil:
			return p.blame(x, form.Command, form.String()+" gets no reply", "a reply")
		case !saysNothing(text) && (saysUnknown(text) || hasSoundSamples(command)):
			return p.blame(x, form.Command, "the server refuses "+form.String(), "a reply")
		default:
			return finding{}
		}
	})
}

// listed asks COMMAND INFO about a command that cannot be tried. GET shows whether its answers mean anything.
func (p *prober) listed(command string) finding {
	name, _, _ := strings.Cut(command, "|")
	x := p.send([]string{"COMMAND", "INFO", "get", name})
	if infos := x.reply.Items; len(infos) == 2 && !infos[0].IsNull() && infos[1].IsNull() {
		x.reply = infos[1]
		found := p.blame(x, command, "the server lacks "+spell(name), "a description of it")
		found.fault.isRefusal = true
		return found
	}
	return finding{}
}

// nested finds whether a form that works by itself also does in its context.
func (p *prober) nested(form Form) finding {
	return p.once(form.String(), func(prefix string) finding {
		command := lookup(form.Command)
		if command == nil || !isSafeToSample(command) || !p.offers(form.Context) {
			return finding{}
		}
		request := sampleOf(command, form, prefix)
		var x exchange
		if form.Context == InScript {
			x = p.send(asScript(command, request))
		} else if x = p.send([]string{"MULTI"}, request, []string{"EXEC"}); len(x.reply.Items) == 1 {
			x.reply = x.reply.Items[0]
		}
		if !x.hasFailed() {
			return finding{works: true}
		}
		if !p.form(form).works {
			return finding{}
		}
		return p.blame(x, form.Command, "the server refuses "+form.String(), "the reply that it gets by itself")
	})
}

// offers reports whether the server has a context at all. If not, that is one fault and not one for each command.
func (p *prober) offers(context Context) bool {
	requests := [][]string{{"MULTI"}, {"EXEC"}}
	if context == InScript {
		requests = [][]string{{"EVAL", "return redis.call('PING')", "0"}}
	}
	return p.once(string(context), func(string) finding { return finding{works: !p.send(requests...).hasFailed()} }).works
}

// asScript returns the EVAL that calls a request, and declares its keys.
func asScript(command *catalog.Command, request []string) []string {
	var keys []string
	for _, key := range catalog.Keys(command, request) {
		keys = append(keys, request[key.Position])
	}
	arguments := make([]string, len(request))
	for i := range request {
		arguments[i] = fmt.Sprintf("ARGV[%d]", i+1)
	}
	source := "return redis.call(" + strings.Join(arguments, ", ") + ")"
	return slices.Concat([]string{"EVAL", source, strconv.Itoa(len(keys))}, keys, request)
}

// lua finds whether scripts have a name such as "cjson.encode".
func (p *prober) lua(name string) finding {
	return p.once(name, func(string) finding {
		if !p.offers(InScript) {
			return finding{}
		}
		library, _, _ := strings.Cut(name, ".")
		for _, part := range []string{library, name} {
			if x := p.send([]string{"EVAL", "if " + part + " == nil then return 0 end return 1", "0"}); x.hasFailed() || x.reply.Int != 1 {
				return p.blame(x, part, "scripts lack "+part, "integer 1")
			}
		}
		return finding{works: true}
	})
}

// undeclaredKey finds whether a script may use a key that it is not passed.
func (p *prober) undeclaredKey() finding {
	return p.once(undeclaredKeys, func(prefix string) finding {
		if !p.offers(InScript) {
			return finding{}
		}
		x := p.send([]string{"EVAL", "return redis.call('EXISTS', ARGV[1])", "1", prefix + "key", prefix + "other"})
		if x.hasFailed() && p.nested(Form{Command: "exists", Context: InScript}).works {
			return p.blame(x, undeclaredKeys, "a script may use only the keys that it declares", "integer 0")
		}
		return finding{works: !x.hasFailed()}
	})
}

// version finds whether INFO gives at least a redis_version.
func (p *prober) version(info Form, least string) finding {
	x := p.send(sampleOf(lookup("info"), info, ""))
	if x.hasFailed() {
		return p.blame(x, "info", "the server refuses "+info.String(), "redis_version:"+least+" or later")
	}
	told, tells := resp.ParseInfo(x.reply)["redis_version"]
	if tells && catalog.CompareVersions(told, least) >= 0 {
		return finding{works: true}
	}
	x.reply = resp.Value{Kind: resp.Bulk, Text: "redis_version:" + told}
	reason := "INFO gives a redis_version before " + least
	if !tells {
		x.reply.Text, reason = "", "INFO gives no redis_version"
	}
	return p.blame(x, "redis_version", reason, "redis_version:"+least+" or later")
}
