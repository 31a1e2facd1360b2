package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/reports"
)

// ErrDeclined says that a [Fix] was not confirmed, and changed nothing.
var ErrDeclined = errors.New("the repair was declined, and nothing was changed")

// Change is a file that [Fix] is about to replace.
type Change = outdir.Change

// Fix is [Repair] in place. It shows confirm the files that would change, and keeps each original beside
// its replacement as NAME.bak. No server may be using the files. A sound input is left alone.
func Fix(ctx context.Context, path string, opts RepairOptions, confirm func(reports.Check, []Change) bool) ([]reports.Check, error) {
	sources, err := Input{Path: path}.openToRepair(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer input.CloseAll(sources)
	checks, err := checkAll(ctx, sources, Options{})
	if err != nil {
		return nil, err
	}
	// One data set that cannot be repaired does not hold up the others.
	var failures []error
	for i, source := range sources {
		if checks[i].Status != reports.CheckOK || opts.cuts() && source.Kind != input.RDB {
			failures = append(failures, fixSource(ctx, source, &checks[i], opts, confirm))
		}
	}
	return checks, errors.Join(failures...)
}

func fixSource(ctx context.Context, source input.Source, check *reports.Check, opts RepairOptions, confirm func(reports.Check, []Change) bool) error {
	home := source.Dir
	if file := source.File; file != nil {
		if file.Compression != "" {
			return fmt.Errorf("%s is compressed, so it cannot be repaired in place: use respgauge repair", file.Path)
		}
		// A link stays a link, and the file behind it is replaced.
		resolved, err := filepath.EvalSymlinks(file.Path)
		if err != nil {
			return err
		}
		home, file.Name = filepath.Dir(resolved), filepath.Base(resolved)
	}
	dir, err := outdir.Within(home)
	if err != nil {
		return err
	}
	defer dir.Discard()
	repair, err := stage(ctx, source, *check, dir, opts)
	if err != nil {
		return err
	}
	subdirectory := "."
	if source.Kind == input.MultiPart {
		subdirectory = repair.Out
	}
	changes, err := dir.Changes(subdirectory)
	if err != nil || len(changes) == 0 {
		return err
	}
	repair.Out = source.Path
	planned := *check
	planned.Repair = &repair
	if !confirm(planned, changes) {
		return ErrDeclined
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if repair.Backups, err = dir.Replace(changes); err != nil {
		return err
	}
	check.Repair = &repair
	return nil
}
