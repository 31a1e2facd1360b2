package aofcheck

import (
	"context"
	"fmt"
	"slices"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// loss is damage that a plan passes over.
type loss struct {
	*damage
	part int
}

// addDoubts says what may be wrong with the plan's data because it goes on beyond damage.
func (plan Plan) addDoubts(ctx context.Context, repair *reports.Repair) error {
	if !plan.NeedsChoice() {
		return nil
	}
	losses := plan.losses()
	suspects := newSuspects(losses)
	if err := plan.trace(ctx, losses, suspects); err != nil {
		return err
	}
	doubt := func(format string, args ...any) {
		repair.Doubts = append(repair.Doubts, fmt.Sprintf(format, args...))
	}
	if slices.ContainsFunc(losses, loss.hidesCommands) {
		doubtful, healed := suspects.verdict()
		repair.DoubtfulKeys = append(repair.DoubtfulKeys, doubtful...)
		remains := "What is left of them names no key."
		if named := int64(len(doubtful)) + healed; named > 0 {
			remains = fmt.Sprintf("What is left of them names %s, and a later write makes %s of those certain again. Wholly unreadable commands name none.",
				display.Count(named, "key"), display.Number(healed))
		}
		doubt("The dropped commands are lost: a key that they changed is stale, and one that they deleted is back. %s", remains)
	}
	repair.Doubts = append(repair.Doubts, plan.strayDoubts()...)
	for i, p := range plan.log.parts[:plan.end.part+1] {
		repair.Doubts = append(repair.Doubts, plan.log.partDoubts(p, losses, i)...)
	}
	if plan.isTimed && slices.ContainsFunc(losses, func(l loss) bool { return l.hole != nil && l.hidesCommands() }) {
		doubt("A hole may have held a timestamp, so commands between it and the cut may be later than the time asked for.")
	}
	return nil
}

func (plan Plan) losses() []loss {
	var losses []loss
	for i, p := range plan.log.parts {
		for j := range p.damages {
			if (position{i, p.damages[j].start}).before(plan.end) {
				losses = append(losses, loss{&p.damages[j], i})
			}
		}
	}
	return losses
}

// trace follows the log through the losses, for the keys that they leave in doubt.
func (plan Plan) trace(ctx context.Context, losses []loss, suspects *suspects) error {
	err := plan.log.walk(ctx, func(s *step) bool {
		for ; len(losses) > 0 && !s.position().before(position{losses[0].part, losses[0].end}); losses = losses[1:] {
			suspects.lose(losses[0])
		}
		switch {
		case !s.position().before(plan.end):
			return false
		case s.verb == nil:
		case s.gap != nil:
			suspects.spoil(s)
		default:
			suspects.heal(s)
		}
		return true
	})
	for _, rest := range losses {
		suspects.lose(rest)
	}
	return err
}

// strayDoubts says where a database was assumed, and what to do with the commands that were set aside.
func (plan Plan) strayDoubts() []string {
	var doubts []string
	for i, p := range plan.log.parts {
		for _, s := range p.strays {
			if db, isPlaced := p.placed[s.start]; isPlaced && (position{i, s.start}).before(plan.end) {
				doubts = append(doubts, fmt.Sprintf("A SELECT may be lost at offset %s of %s. The next %s stayed with database %d, %s.",
					display.Number(s.start), describe.Name(p.name), display.Count(s.commands, "command"), db, plan.log.placedBecause))
			}
		}
	}
	if more := len(doubts) - maxActions; more > 0 {
		doubts = append(doubts[:maxActions], fmt.Sprintf("The same holds after %s.", display.Count(more, "more hole")))
	}
	if plan.commandsSetAside() > 0 {
		doubts = append(doubts, "The commands that were set aside are not in the data. Read a file of them with "+
			"respgauge export FILE --to jsonl, and import it with redis-cli -n DATABASE --pipe < FILE. "+
			"If all belong to one database, repair again with --assume-db, which keeps their order.")
	}
	return doubts
}

func (l *Log) partDoubts(p *part, losses []loss, index int) []string {
	var doubts []string
	name := describe.Name(p.name)
	if p.file == nil {
		return []string{"All that " + name + " held is lost, and later commands may have relied on it."}
	}
	if p.losesKeys() && l.Whole().kept > 0 {
		doubts = append(doubts, "A command on a key that is lost from the base makes a new key with only the later changes.")
	}
	withheld, holes := int64(0), 0
	for _, lost := range losses {
		if lost.part != index || lost.hole == nil {
			continue
		}
		holes++
		withheld += lost.hole.Withheld
		if lost.hole.Contested && len(doubts) < maxActions {
			doubts = append(doubts, fmt.Sprintf("The length of a value at offset %s of %s is taken to be damaged. "+
				"If the file was torn there instead, the commands after it are that value's content.", display.Number(lost.start), name))
		}
	}
	if withheld > 0 {
		doubts = append(doubts, fmt.Sprintf("Inside the holes of %s, bytes that parse as %s may be the content of a value, and were left out.",
			name, display.Count(withheld, "command")))
	}
	if p.spansHoles && p.hasTransactions && holes > 1 {
		doubts = append(doubts, "No MULTI or EXEC lies between two holes in "+name+". If one transaction spanned both, its middle was kept.")
	}
	return doubts
}
