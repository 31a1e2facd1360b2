package apps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// fault is something that may stand in an application's way.
type fault struct {
	reports.Obstacle
	// subject is a command's name in the catalog, or whatever else is at fault.
	subject string
	// isRefusal says that the server declines the command, and does nothing wrong besides.
	isRefusal bool
	isCrash   bool
}

// judgement weighs the evidence for one application.
type judgement struct {
	*Examination
	profile *Profile
	probes  *prober

	faults, rare []*fault
	// unproved has what nothing has examined, by the subject that it belongs to.
	unproved []lo.Entry[string, string]
	// judged and undecided count the specs that concern the application.
	judged, undecided int
}

func (j *judgement) answer() reports.Application {
	j.weighSpecs()
	j.probeForms()
	j.probeBlocking()
	j.probeExpiry()
	j.probeScripts()
	j.probeVersion()

	answer := reports.Application{
		Name: j.profile.Name, Version: j.profile.Version, Answer: reports.Yes, Judged: j.judged, Undecided: j.undecided,
		Obstacles:  j.listed(j.faults),
		RareFaults: j.listed(lo.Reject(j.rare, func(f *fault, _ int) bool { return j.isAtFault(f.subject) })),
		Unseen:     j.profile.Unseen,
	}
	if len(answer.Obstacles) > 0 {
		answer.Answer = reports.No
	}
	for _, gap := range j.unproved {
		if !j.isAtFault(gap.Key) && !j.doesWithout(gap.Key) && !slices.Contains(answer.Unexamined, gap.Value) {
			answer.Unexamined = append(answer.Unexamined, gap.Value)
		}
	}
	return answer
}

// listed keeps one fault for each subject that the application needs: what is missing, or else the shortest to repeat.
func (j *judgement) listed(faults []*fault) []reports.Obstacle {
	faults = lo.Reject(faults, func(f *fault, _ int) bool { return !f.isCrash && j.doesWithout(f.subject) })
	slices.SortStableFunc(faults, func(a, b *fault) int { return cmp.Or(rank(a)-rank(b), len(a.Repro)-len(b.Repro)) })
	faults = lo.UniqBy(faults, func(f *fault) string { return f.subject })
	obstacles := lo.Map(faults, func(f *fault, _ int) reports.Obstacle { return f.Obstacle })
	return lo.UniqBy(obstacles, func(o reports.Obstacle) string { return o.Reason })
}

// rank puts a probe's fault, which is something missing, before a spec's.
func rank(f *fault) int { return min(len(f.Spec), 1) }

func (j *judgement) isAtFault(subject string) bool {
	return slices.ContainsFunc(j.faults, func(f *fault) bool { return f.subject == subject })
}

func (j *judgement) isRefused(command string) bool {
	return slices.ContainsFunc(j.faults, func(f *fault) bool { return f.subject == command && f.isRefusal })
}

// doesWithout reports whether a command is in an optional set whose others the server refuses.
func (j *judgement) doesWithout(command string) bool {
	return slices.ContainsFunc(j.profile.Optional, func(set []string) bool {
		return slices.Contains(set, command) && lo.EveryBy(set, func(other string) bool { return other == command || j.isRefused(other) })
	})
}

func (j *judgement) weighSpecs() {
	failed := j.failed()
	for _, one := range spec.All() {
		if j.verdicts[one.ID] == "" || !j.profile.Concerns(one) {
			continue
		}
		switch o := j.troubled[one.ID]; {
		case o == nil && j.verdicts[one.ID] == reports.Skipped:
		case o == nil:
			j.judged++
		case o.hasFailed():
			j.weighFailure(o, failed)
		default:
			j.weighGap(o)
		}
	}
}

func (j *judgement) weighFailure(o *observation, failed []*observation) {
	found, helpers := j.profile.bearingOf(o)
	if found == undecided || slices.ContainsFunc(helpers, func(helper call) bool { return isSuspect(helper, o.subject, failed) }) {
		j.undecided++
		return
	}
	j.judged++
	switch {
	case found == unrelated:
	case found == rare, j.worksElsewhere(o):
		j.rare = append(j.rare, j.faultOf(o, failed))
	default:
		j.faults = append(j.faults, j.faultOf(o, failed))
	}
}

func (j *judgement) faultOf(o *observation, failed []*observation) *fault {
	result := o.result
	return &fault{
		Obstacle: reports.Obstacle{Reason: result.Reason, Spec: result.ID, Expected: result.Expected, Actual: result.Actual, Repro: result.Repro},
		subject:  j.blamed(o, failed), isRefusal: o.isRefusal, isCrash: result.Verdict == reports.Crash,
	}
}

// blamed prefers a culprit that fails its own specs, so that one fault in a reader is not listed for every writer.
func (j *judgement) blamed(o *observation, failed []*observation) string {
	switch culprit := o.culprit(); {
	case o.subject == "" && o.result.Area == scriptingArea:
		for _, feature := range culprit.lua {
			if library := libraryOf(feature); library != "" {
				return library
			}
		}
		return scriptingArea
	case o.subject == "":
		return o.topic
	case j.profile.sends(culprit.Command) && isSuspect(culprit, o.subject, withoutCommand(failed, o.subject)):
		return culprit.Command
	default:
		return o.subject
	}
}

func withoutCommand(observations []*observation, command string) []*observation {
	return lo.Reject(observations, func(o *observation, _ int) bool {
		return slices.ContainsFunc(o.calls, func(c call) bool { return c.Command == command })
	})
}

// weighGap takes a spec that was skipped or unsupported.
func (j *judgement) weighGap(o *observation) {
	lacks := strings.ToLower(strings.ReplaceAll(o.result.Lacks, " ", "|"))
	for _, command := range j.profile.Commands() {
		// A script's error can say that a command is unknown, and mean another. HELLO also stands for RESP3.
		isDisproved := j.proved[spell(command)] && command != "hello"
		if !isDisproved && (command == lacks || strings.HasPrefix(command, lacks+"|")) {
			obstacle := reports.Obstacle{Reason: "the server lacks " + o.result.Lacks}
			j.faults = append(j.faults, &fault{Obstacle: obstacle, subject: command, isRefusal: true})
		}
	}
	// A spec that needs what the application sends has nothing more to decide.
	if o.result.Verdict == reports.Skipped && o.result.Gap != reports.Extreme && !j.profile.sends(lacks) {
		j.undecided++
	}
}

// note takes the finding of a probe, and reports whether what it tried works.
func (j *judgement) note(found finding) bool {
	if found.fault != nil {
		j.faults = append(j.faults, found.fault)
	}
	return found.works
}

func (j *judgement) leaveOpen(subject, what string) {
	j.unproved = append(j.unproved, lo.Entry[string, string]{Key: subject, Value: what})
}

// probeForms tries what no spec has proved. A probe can find it missing, but not prove it right.
func (j *judgement) probeForms() {
	for _, form := range j.profile.Forms {
		if j.isRefused(form.Command) || form.Command == "info" && j.profile.LeastVersion != "" {
			continue
		}
		if i := slices.IndexFunc(form.features(), func(feature string) bool { return !j.proved[feature] }); i >= 0 {
			j.note(j.probes.form(form))
			j.leaveOpen(form.Command, form.features()[i])
		}
		if form.Context != Direct && !j.note(j.probes.nested(form)) && j.proved[spell(form.Command)] {
			j.leaveOpen(form.Command, lo.Ternary(j.probes.offers(form.Context), spell(form.Command), "commands")+string(form.Context))
		}
	}
}

// feeders are the commands that wake a client which blocks on a key of a group.
var feeders = map[string][]string{"list": {"lpush", "rpush"}, "sorted-set": {"zadd"}, "stream": {"xadd"}}

// probeBlocking sends a blocking command alone, as applications do and specs do not.
func (j *judgement) probeBlocking() {
	for _, form := range j.profile.Forms {
		command := lookup(form.Command)
		mayWait := command != nil && command.Has("blocking") && form.Context == Direct
		if !mayWait || command.Name == "xreadgroup" || command.Group == "stream" && !slices.Contains(form.options(), "BLOCK") {
			continue
		}
		feeder, found := lo.Find(feeders[command.Group], j.profile.sends)
		if found && !j.isAtFault(form.Command) && !j.isAtFault(feeder) {
			j.note(j.probes.wakes(form, Form{Command: feeder}))
		}
	}
}

// probeExpiry tells a key that expires late from one that never does. That takes a second, so it needs a cause.
func (j *judgement) probeExpiry() {
	if !j.profile.letsKeysExpire() || !slices.ContainsFunc(j.failed(), func(o *observation) bool { return o.topic == expiredKey }) {
		return
	}
	if found := j.probes.expires(); j.profile.AwaitsExpiry {
		j.note(found)
	} else if found.fault != nil {
		j.rare = append(j.rare, found.fault)
	}
}

func (j *judgement) probeScripts() {
	for _, feature := range j.profile.Lua {
		// Only a function's library has register_function.
		if j.proved[feature] || !isLuaName(feature) || feature == "redis.register_function" {
			continue
		}
		library, _, _ := strings.Cut(feature, ".")
		j.note(j.probes.lua(feature))
		j.leaveOpen(library, lo.Ternary(j.probes.offers(InScript), feature, "Lua"))
	}
	if slices.Contains(j.profile.Patterns, undeclaredKeys) {
		j.note(j.probes.undeclaredKey())
	}
}

func (j *judgement) probeVersion() {
	for _, form := range j.profile.Forms {
		if form.Command == "info" && j.profile.LeastVersion != "" {
			if found := j.probes.version(form, j.profile.LeastVersion); !j.note(found) && found.fault == nil {
				j.leaveOpen("redis_version", "the version in INFO")
			}
		}
	}
}
