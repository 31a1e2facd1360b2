package aofcheck

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// Plan is a repaired log: the parts up to an end, without their gaps.
type Plan struct {
	log *Log
	end position
	// kept counts the commands before end.
	kept int64
	// reason is a sentence that says why the plan ends early.
	reason string
	// isTimed says that end was found by timestamps.
	isTimed bool
	// flags are those of the repair command that ask for this end.
	flags []string
	// undoings are the commands that are left out on request, in the order of the log.
	undoings []undoing
}

// Whole returns the plan that keeps all that can be kept.
func (l *Log) Whole() Plan {
	plan := Plan{log: l, end: position{len(l.parts) - 1, math.MaxInt64}}
	for _, p := range l.parts {
		plan.kept += p.kept
	}
	return plan
}

// Prefix returns the plan cut before its first loss, which is an exact earlier state.
func (plan Plan) Prefix() (Plan, error) {
	kept := int64(0)
	for i, p := range plan.log.parts {
		loss := p.firstLoss()
		switch {
		case p.losesKeys(), p.file == nil && p.isFirst:
			return Plan{}, errors.New("the base of this AOF is damaged or missing, so no exact earlier state is left: use --keep salvage")
		case p.file == nil, p.mayRepeat:
			loss = mark{}
		}
		if end := (position{i, loss.start}); loss.start >= 0 && end.before(plan.end) {
			reason := fmt.Sprintf("Kept the exact state before the damage: nothing from offset %s of %s on.",
				display.Number(loss.start), describe.Name(p.name))
			return Plan{log: plan.log, end: end, kept: kept + loss.kept, reason: reason}, nil
		}
		kept += p.kept
	}
	return plan, nil
}

// firstLoss returns where the part first loses a command. Its start is negative if it loses none.
func (p *part) firstLoss() mark {
	for _, g := range p.gaps {
		if g.fate == lost {
			return g.mark
		}
	}
	return mark{start: -1}
}

// NeedsChoice reports whether the plan passes damage that has more than one answer.
func (plan Plan) NeedsChoice() bool {
	for i, p := range plan.log.parts[:plan.end.part+1] {
		if p.file == nil || p.mayRepeat || p.losesKeys() {
			return true
		}
		if loss := p.firstLoss(); loss.start >= 0 && (position{i, loss.start}).before(plan.end) && !plan.log.endsInTear(i) {
			return true
		}
	}
	return false
}

// endsInTear reports whether a part's only loss is a torn tail, with no command in any part after it.
func (l *Log) endsInTear(index int) bool {
	p := l.parts[index]
	isTear := func(d damage) bool {
		return d.end == p.text.Size() && (d.code == "open-multi" || d.hole != nil && d.hole.Torn)
	}
	hasCommands := func(later *part) bool { return later.sound > 0 }
	first := slices.IndexFunc(p.damages, damage.hidesCommands)
	return first >= 0 && isTear(p.damages[first]) && !slices.ContainsFunc(l.parts[index+1:], hasCommands)
}

// Remedies returns the commands that carry the plan out, one for each answer.
func (plan Plan) Remedies() []reports.Remedy {
	l := plan.log
	remedy := func(keep, outcome string) reports.Remedy {
		flags := plan.flags
		if keep != "" {
			flags = append([]string{"--keep", keep}, flags...)
		}
		return reports.Remedy{Keep: keep, Command: l.repairCommand(flags...), Outcome: outcome}
	}
	if !plan.NeedsChoice() {
		return []reports.Remedy{remedy("", "keeps "+plan.contents()+", all that was written whole")}
	}
	outcome := "keeps " + plan.contents() + ", skips the damage"
	if commands := plan.commandsSetAside(); commands > 0 {
		outcome += ", sets aside " + display.Count(commands, "command")
	}
	remedies := []reports.Remedy{remedy("salvage", outcome)}
	if prefix, err := plan.Prefix(); err == nil {
		remedies = append(remedies, remedy("prefix", "keeps "+prefix.contents()+", an exact earlier state"))
	}
	return remedies
}

func (l *Log) repairCommand(flags ...string) string {
	if l.storage.File != "" {
		flags = append([]string{"--config", l.storage.File}, flags...)
	}
	return describe.RepairCommand(l.path, flags...)
}

func (plan Plan) contents() string {
	commands := display.Count(plan.kept, "command")
	if base := plan.log.parts[0].snapshot; base != nil && (base.Keys > 0 || base.Lossy) {
		return display.Count(base.KeysOfSalvage(), "key") + " of the base and " + commands
	}
	return commands
}
