package apps

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	scriptingArea = "scripting"
	expiredKey    = "an expired key"
)

// Concerns reports whether a spec could bear on the application.
func (p *Profile) Concerns(one spec.Spec) bool {
	switch {
	case !couldBear(one), one.Protocol == 3 && !p.speaksRESP3():
		return false
	case one.Command() != "":
		return p.sends(subjectOf(one))
	case one.Area == scriptingArea:
		return p.runsScripts()
	default:
		return one.Subject == "a pipeline" || one.Subject == expiredKey && p.letsKeysExpire()
	}
}

// couldBear leaves out the specs of restarts and deployments, of which traffic says
// nothing, those of limits, and those of refusals unless their command has one of the awaitedErrors.
func couldBear(one spec.Spec) bool {
	if strings.HasSuffix(one.Rule, " at its limits") {
		return false
	}
	if strings.HasPrefix(one.Rule, "refuses ") && !slices.Contains([]string{"EVALSHA", "EVALSHA_RO", "XGROUP CREATE"}, one.Subject) {
		return false
	}
	return !slices.Contains(one.Labels, "slow") && !slices.Contains(one.Labels, "launch")
}

func (p *Profile) letsKeysExpire() bool {
	return slices.ContainsFunc(p.Patterns, func(pattern string) bool { return strings.HasPrefix(pattern, expiring) })
}

func (p *Profile) runsScripts() bool {
	return slices.ContainsFunc(p.Forms, func(f Form) bool { return runsScript(f.Command) })
}

// sendsOutsideScripts matters in RESP3, since a script gets its replies in RESP2.
func (p *Profile) sendsOutsideScripts(command string) bool {
	return slices.ContainsFunc(p.Forms, func(f Form) bool { return f.Command == command && f.Context != InScript })
}

// bearing is what a failed spec says about an application.
type bearing int

const (
	// unrelated is a failure in something that the application does not do.
	unrelated bearing = iota
	// undecided is a spec that failed in a means to its end, or in a way that the traffic cannot weigh.
	undecided
	// rare is a failure in a rare case of what the application sends.
	rare
	// inTheWay is a failure in what the application sends, provided that the spec's helpers work.
	inTheWay
)

// bearingOf also returns the helpers: the calls that the application does not make, and
// with which the spec set up data or read the result.
func (p *Profile) bearingOf(o *observation) (_ bearing, helpers []call) {
	if !o.isValidUse || o.isCosmetic || !p.hasPatternsOf(o) || o.protocol == 3 && !p.sendsOutsideScripts(o.culprit().Command) {
		return unrelated, nil
	}
	hasBegun, usesOtherOptions := false, false
	for _, c := range o.calls {
		isAbout := o.isAbout(c)
		switch {
		case isAbout && p.makes(c, o):
			hasBegun = true
			if !p.sends(c.Command) {
				helpers = append(helpers, call{Form: c.Form})
			}
		case isAbout && (c.isCulprit || !changesNothing(c) && (hasOddNumber(c) || !isDataCommand(c))):
			return unrelated, nil
		case isAbout && !changesNothing(c):
			// With other options it is set-up, if a call of the application's own follows.
			hasBegun, usesOtherOptions = false, true
			helpers = append(helpers, c)
		case c.isCulprit && c.Command == "ping":
			// A spec sends one in the same write as a blocking command, which an application does not.
			return undecided, nil
		case p.makes(c, o), !c.isCulprit && changesNothing(c):
		case hasOddNumber(c) && !changesNothing(c), hasBegun && o.isWokenOddlyBy(c):
			return unrelated, nil
		case c.isCulprit && !o.hasReadWrongState(c):
			return undecided, nil
		case isTyped(c), isDataCommand(c) && (!hasBegun || changesNothing(c)):
			helpers = append(helpers, c)
		default:
			return unrelated, nil
		}
	}
	switch {
	case !hasBegun && usesOtherOptions:
		return unrelated, nil
	case !hasBegun:
		return undecided, nil
	case describesServer(o.subject) && !o.isRefusal && o.result.Verdict != reports.Crash:
		return undecided, nil // Traffic does not show which of its many fields an application reads.
	case o.isRare:
		return rare, helpers
	default:
		return inTheWay, helpers
	}
}

// isWokenOddlyBy matches a write such as ZUNIONSTORE, for which the application's own cannot stand in.
func (o *observation) isWokenOddlyBy(c call) bool {
	subject := lookup(o.subject)
	return subject != nil && subject.Has("blocking") && !changesNothing(c) && !slices.Contains(feeders[subject.Group], c.Command)
}

// hasReadWrongState reports whether a culprit may only have shown what an earlier call did wrong.
func (o *observation) hasReadWrongState(culprit call) bool {
	return isDataCommand(culprit) && changesNothing(culprit) && !o.isRefusal && o.result.Verdict == reports.Fail
}

// makes reports whether the application makes a call like this one.
func (p *Profile) makes(c call, o *observation) bool {
	// Specs look at a value with type, and run each script of a topic with EVAL.
	if !isSubset(c.lua, append([]string{"type"}, p.Lua...)) {
		return false
	}
	return p.covers(c.Form) || o.subject == "" && c.Form == Form{Command: "eval"} && p.runsScripts()
}

// hasPatternsOf heeds a pattern such as "expiring list" only in a spec of a list
// command. In one of EXPIRE, the list is just a sample.
func (p *Profile) hasPatternsOf(o *observation) bool {
	group := ""
	if command := lookup(o.subject); command != nil {
		group = command.Group
	}
	return !slices.ContainsFunc(o.patterns, func(pattern string) bool {
		isOfType := strings.HasPrefix(pattern, expiring) || strings.HasPrefix(pattern, watched)
		matters := !isOfType || pattern == expiring+group || pattern == watched+group
		return matters && !slices.Contains(p.Patterns, pattern)
	})
}

// changesNothing counts a script, since the commands in it are calls of their own.
func changesNothing(c call) bool {
	command := lookup(c.Command)
	return command != nil && command.Has("readonly") || slices.Contains([]string{"ping", "echo", "time", "hello", "info", "eval"}, c.Command)
}

func hasOddNumber(c call) bool {
	return strings.Contains(c.Options, "="+string(extreme)) || strings.Contains(c.Options, "="+string(infinite))
}

func isInGroups(name string, groups ...string) bool {
	command := lookup(name)
	return command != nil && slices.Contains(groups, command.Group)
}

func isTyped(c call) bool { return isInGroups(c.Command, typedGroups...) }

func isDataCommand(c call) bool {
	return isTyped(c) || isInGroups(c.Command, "generic", "bitmap", "hyperloglog", "geo") || c.Command == "publish"
}

func describesServer(command string) bool {
	return slices.Contains([]string{"info", "client|list", "client|info", "config|get", "hello"}, command) || strings.HasPrefix(command, "command")
}

// isSuspect reports whether a helper fails a spec of its own, used as it was. Its specs
// may in turn read their results with the accused command, and those prove nothing against it.
func isSuspect(helper call, accused string, failed []*observation) bool {
	alone := &Profile{Forms: []Form{helper.Form}}
	return slices.ContainsFunc(failed, func(o *observation) bool {
		if o.subject != helper.Command || o.protocol == 3 {
			return false
		}
		found, _ := alone.bearingOf(o)
		culprit := o.culprit().Command
		return found == inTheWay && (culprit == helper.Command || !helper.isCulprit && culprit != accused)
	})
}
