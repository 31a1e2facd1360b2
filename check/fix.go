package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/internal/filelock"
	"github.com/respgauge/respgauge/reports"
)

// ErrDeclined says that a [Fix] was not confirmed, and changed nothing.
var ErrDeclined = errors.New("the repair was declined, and nothing was changed")

// ErrInUse says that a [Fix] would have replaced a file under a running server.
var ErrInUse = outdir.ErrInUse

// Change is a file that [Fix] is about to replace.
type Change = outdir.Change

// Fix is [Repair] in place. It shows confirm the files that would change, and keeps each original beside
// its replacement as NAME.bak. A sound input is left alone.
//
// It refuses an AOF that the reference server has locked and, on Linux, a file that it can see a process
// writing to. It cannot see every server, so stop it first.
func Fix(ctx context.Context, path string, opts RepairOptions, confirm func(reports.Check, []Change) bool) ([]reports.Check, error) {
	sources, err := Input{Path: path}.openToRepair(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer input.CloseAll(sources)
	for _, source := range sources {
		release, err := lockHome(source)
		if err != nil {
			return nil, err
		}
		defer release()
	}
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

// homeOf returns the directory that a repair of source changes, and the name there of a single file.
// A link stays a link, and the file behind it is replaced.
func homeOf(source input.Source) (home, name string, err error) {
	if source.File == nil {
		return source.Dir, "", nil
	}
	resolved, err := filepath.EvalSymlinks(source.File.Path)
	return filepath.Dir(resolved), filepath.Base(resolved), err
}

// lockHome keeps servers off a source. One that had it open would go on writing to the backup.
func lockHome(source input.Source) (release func(), err error) {
	home, _, err := homeOf(source)
	if err != nil {
		return nil, err
	}
	err = filelock.Await(func() (err error) {
		release, err = filelock.Dir(home, filelock.Shared)
		return err
	})
	if errors.Is(err, filelock.ErrHeld) {
		err = fmt.Errorf("a running server is using %s, so nothing was changed: %w", home, ErrInUse)
	}
	return release, err
}

func fixSource(ctx context.Context, source input.Source, check *reports.Check, opts RepairOptions, confirm func(reports.Check, []Change) bool) error {
	home, name, err := homeOf(source)
	if err != nil {
		return err
	}
	if file := source.File; file != nil {
		if file.Compression != "" {
			return fmt.Errorf("%s is compressed, so it cannot be repaired in place: use respgauge repair", file.Path)
		}
		file.Name = name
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
	if err := dir.CheckUnused(); err != nil {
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
