package aofcheck

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// maxActions is the number of gaps in one file that are told one by one.
const maxActions = 20

// Write writes the repaired log under the input's file names, and returns the account of it.
func (plan Plan) Write(ctx context.Context, out *outdir.Dir) (reports.Repair, error) {
	l := plan.log
	var repair reports.Repair
	dir := ""
	if l.layout != nil {
		absolute, err := filepath.Abs(l.layout.dir)
		if err != nil {
			return repair, err
		}
		dir = filepath.Base(absolute)
		if err := l.writeManifest(out, dir, &repair); err != nil {
			return repair, err
		}
	}
	for i, p := range l.parts {
		if p.file == nil {
			continue
		}
		err := out.WriteFile(filepath.Join(dir, p.name), p.file.Mode, func(w io.Writer) error {
			return p.write(ctx, w, plan.limit(i), &repair)
		})
		if err == nil && p.snapshot != nil {
			err = p.snapshot.WriteAside(out, filepath.Join(dir, p.name), &repair)
		}
		if err == nil {
			err = plan.writeSideFiles(ctx, out, dir, i, &repair)
		}
		if err != nil {
			return repair, err
		}
	}
	return repair, plan.conclude(ctx, &repair)
}

// conclude adds to the account of a repair what holds for the log as a whole.
func (plan Plan) conclude(ctx context.Context, repair *reports.Repair) error {
	if plan.reason != "" {
		repair.Actions = append(repair.Actions, plan.reason)
	}
	repair.Doubts = append(repair.Doubts, plan.log.doubts...)
	if err := plan.addDoubts(ctx, repair); err != nil {
		return err
	}
	return plan.explainUndoing(ctx, repair)
}

// limit returns the offset at which the plan stops copying a part's commands.
func (plan Plan) limit(index int) int64 {
	p := plan.log.parts[index]
	switch {
	case index < plan.end.part:
		return p.text.Size()
	case index > plan.end.part:
		return p.start
	}
	return max(p.start, min(plan.end.offset, p.text.Size()))
}

func (l *Log) writeManifest(out *outdir.Dir, dir string, repair *reports.Repair) error {
	text := l.layout.original
	manifest := l.layout.manifest
	manifest.Increments = slices.Clone(manifest.Increments)
	for _, p := range l.parts {
		if p.file != nil {
			continue
		}
		text = nil
		if p.name == manifest.Base.Name {
			manifest.Base = aof.Part{}
		}
		manifest.Increments = slices.DeleteFunc(manifest.Increments, func(listed aof.Part) bool { return listed.Name == p.name })
		repair.Actions = append(repair.Actions, "Left the missing "+describe.Name(p.name)+" out of the manifest.")
	}
	if len(manifest.Parts()) == 0 {
		return fmt.Errorf("none of the files that the manifest lists is in %s", l.layout.dir)
	}
	if text == nil {
		manifest.History = nil
		text = manifest.Bytes()
		repair.Actions = append(repair.Actions,
			"Wrote a new manifest that lists "+display.Count(len(manifest.Parts()), "file")+".")
		repair.Doubts = append(repair.Doubts, l.layout.doubts...)
	}
	return out.WriteFile(filepath.Join(dir, l.layout.manifestName()), l.layout.mode, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// write copies the part up to limit, without its gaps.
func (p *part) write(ctx context.Context, w io.Writer, limit int64, repair *reports.Repair) error {
	if p.snapshot != nil {
		base, err := p.snapshot.Repair(ctx, w)
		if err != nil {
			return err
		}
		repair.Actions = append(repair.Actions, base.Actions...)
		repair.PartialKeys = append(repair.PartialKeys, base.PartialKeys...)
		repair.Dropped = append(repair.Dropped, base.Dropped...)
		repair.LostKeys, repair.LostUncounted = base.LostKeys, base.LostUncounted
		repair.Doubts = append(repair.Doubts, base.Doubts...)
		repair.DoubtfulKeys = append(repair.DoubtfulKeys, base.DoubtfulKeys...)
	}
	repair.Actions = append(repair.Actions, p.actions(limit)...)

	from := p.start
	copyUpTo := func(end int64) error {
		_, err := io.CopyN(w, io.NewSectionReader(p.text.Until(ctx), from, end-from), end-from)
		return err
	}
	for _, g := range p.gapsBefore(limit) {
		if err := copyUpTo(g.start); err != nil {
			return err
		}
		from = min(g.end, limit)
		if g.dbAfter == g.db || g.dbAfter == unknownDB || from == limit {
			continue
		}
		// A SELECT was dropped with the gap, and the commands after it rely on it.
		if _, err := w.Write(resp.AppendCommand(nil, "SELECT", strconv.FormatInt(g.dbAfter, 10))); err != nil {
			return err
		}
	}
	return copyUpTo(limit)
}

func (p *part) gapsBefore(limit int64) []gap {
	if beyond := slices.IndexFunc(p.gaps, func(g gap) bool { return g.start >= limit }); beyond >= 0 {
		return p.gaps[:beyond]
	}
	return p.gaps
}

func (p *part) actions(limit int64) []string {
	actions := slices.Clone(p.takings)
	name := describe.Name(p.name)
	if p.isRestored {
		actions = append(actions, "Turned the line ends of "+name+" back into CRLF.")
	}
	dropped := p.sound - p.kept
	var gaps []gap
	for _, g := range p.gapsBefore(limit) {
		if dropped -= g.commands; g.fate == lost || g.fate == blank {
			gaps = append(gaps, g)
		}
	}
	for _, g := range gaps[:min(len(gaps), maxActions)] {
		verb := "Skipped"
		if g.end == p.text.Size() {
			verb = "Cut off the last"
		}
		actions = append(actions, fmt.Sprintf("%s %s of %s, from offset %s.",
			verb, display.Count(g.end-g.start, "byte"), name, display.Number(g.start)))
	}
	if more := len(gaps) - maxActions; more > 0 {
		actions = append(actions, fmt.Sprintf("Skipped %s in %s.", display.Count(more, "more place"), name))
	}
	if dropped > 0 && limit == p.text.Size() {
		actions = append(actions, fmt.Sprintf("Those bytes include %s of transactions that are not whole.",
			display.Count(dropped, "valid command")))
	}
	return actions
}
