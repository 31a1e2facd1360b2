package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/check/internal/rdbcheck"
	"github.com/respgauge/respgauge/reports"
)

// Repair writes a repaired copy of the input to the directory out, which must be missing or empty. A server
// can start on it. The input is not changed, and out appears only once its files have been checked again.
//
// It returns the checks of the input, with a *[ChoiceError] too. They have a Repair once the copy is there.
// If an RDB needs a choice and gets none, out gets no copy, but a side file with its keys, which the check names.
// A repair that makes the choice may use that directory again.
func Repair(ctx context.Context, in Input, out string, opts RepairOptions) ([]reports.Check, error) {
	if in.Stream != nil {
		opts.Choose = nil
	}
	sources, err := in.openToRepair(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer input.CloseAll(sources)
	checks, err := opts.withChoice(func(opts RepairOptions) ([]reports.Check, error) { return repairTo(ctx, sources, out, opts) })
	if choice, isChoice := errors.AsType[*ChoiceError](err); isChoice && choice.hasKeysToSetAside() {
		index := slices.IndexFunc(sources, func(source input.Source) bool { return source.File == choice.file })
		files, writeErr := setAllAside(choice.survey, out)
		if writeErr != nil {
			return checks, errors.Join(err, writeErr)
		}
		checks[index].SetAside = files
	}
	return checks, err
}

// setAllAside makes out a directory that has the keys of an RDB in a side file, and nothing that a server loads.
func setAllAside(survey *rdbcheck.Survey, out string) ([]reports.SideFile, error) {
	dir, err := outdir.New(out)
	if err != nil {
		return nil, err
	}
	defer dir.Discard()
	files, err := survey.WriteAllAside(dir)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		files[i].Path = filepath.Join(out, file.Path)
	}
	return files, dir.Commit()
}

func repairTo(ctx context.Context, sources []input.Source, out string, opts RepairOptions) ([]reports.Check, error) {
	dir, err := outdir.New(out, input.AllSetAsideMark)
	if err != nil {
		return nil, err
	}
	defer dir.Discard()
	opts.surveys = newSurveys(opts.Keep)
	checks, err := checkAll(ctx, sources, Options{surveys: opts.surveys})
	if err != nil {
		return nil, err
	}
	repairs := make([]reports.Repair, len(sources))
	for i, source := range sources {
		if repairs[i], err = stage(ctx, source, checks[i], dir, opts); err != nil {
			if choice, isChoice := errors.AsType[*ChoiceError](err); isChoice {
				// The check's own remedies know nothing of this run's options, such as another copy.
				checks[i].Remedies = choice.Remedies
				redirect(checks[i], out)
			}
			return checks, err
		}
	}
	if err := dir.Commit(); err != nil {
		return checks, err
	}
	for i := range checks {
		repairs[i].Out = filepath.Join(out, repairs[i].Out)
		for j, file := range repairs[i].SetAside {
			repairs[i].SetAside[j].Path = filepath.Join(out, file.Path)
		}
		checks[i].Repair = &repairs[i]
	}
	return checks, nil
}

// openToRepair is openWhole, unless the options are wrong or do not suit the input.
func (in Input) openToRepair(ctx context.Context, opts RepairOptions) ([]input.Source, error) {
	if opts.Keep != "" && opts.Keep != KeepPrefix && opts.Keep != KeepSalvage {
		return nil, fmt.Errorf("cannot keep %q: the choices are %s and %s", opts.Keep, KeepPrefix, KeepSalvage)
	}
	sources, err := in.openWhole(ctx)
	if err == nil && opts.Cuts() && !slices.ContainsFunc(sources, input.Source.IsLog) {
		err = fmt.Errorf("%s is no AOF, so it has no commands or timestamps to cut at", sources[0].Path)
	}
	for i := 0; i < len(opts.With) && err == nil; i++ {
		err = requireSameKind(ctx, opts.With[i], sources)
	}
	if err != nil {
		input.CloseAll(sources)
		return nil, err
	}
	return sources, nil
}

// requireSameKind fails unless path holds an RDB or an AOF, and one of the sources is of that kind.
func requireSameKind(ctx context.Context, path string, sources []input.Source) error {
	others, err := input.Resolve(ctx, path)
	if err != nil {
		return err
	}
	defer input.CloseAll(others)
	isRDB := func(source input.Source) bool { return source.Kind == input.RDB }
	_, isPart := input.Whole(path)
	needsLog, needsRDB := slices.ContainsFunc(sources, input.Source.IsLog), slices.ContainsFunc(sources, isRDB)
	switch {
	case needsLog && (isPart || slices.ContainsFunc(others, input.Source.IsLog)), needsRDB && slices.ContainsFunc(others, isRDB):
		return nil
	case needsLog && needsRDB:
		return fmt.Errorf("--with %s names no RDB and no AOF", path)
	case needsLog:
		return fmt.Errorf("--with %s names no AOF, and only an AOF can supply what an AOF has lost", path)
	case needsRDB:
		return fmt.Errorf("--with %s names no RDB, and only an RDB can supply what an RDB has lost", path)
	}
	return nil
}

// stage writes the repaired source into dir and checks it. The repair's paths are relative to dir.
func stage(ctx context.Context, source input.Source, check reports.Check, dir *outdir.Dir, opts RepairOptions) (reports.Repair, error) {
	write := repairAOF
	if source.Kind == input.RDB {
		write = repairRDB
	}
	if source.Kind == input.Unknown || check.Status == reports.CheckUnsupported && len(check.Remedies) == 0 {
		return reports.Repair{}, fmt.Errorf("%s; that cannot be repaired", firstProblem(check))
	}
	repair, err := write(ctx, source, dir, opts)
	if choice, isChoice := errors.AsType[*ChoiceError](err); isChoice {
		choice.Fallback = check.Fallback
	}
	if err != nil {
		return repair, err
	}
	if repair.Out, err = copyName(source); err != nil {
		return repair, err
	}
	if source.File != nil && source.File.Broken != nil {
		repair.Doubts = append(repair.Doubts, "The compressed data was damaged, so what came out of it may be wrong or incomplete.")
	}
	copied, err := recheck(ctx, source, dir.Path(repair.Out))
	if err != nil {
		return repair, fmt.Errorf("the repaired copy of %s was discarded: %w", source.Path, err)
	}
	repair.Keys, repair.Commands = copied.Keys, copied.Commands
	return repair, nil
}

// copyName returns the name of the file or directory that a repair of source writes.
func copyName(source input.Source) (string, error) {
	if source.File != nil {
		return source.File.Name, nil
	}
	dir, err := filepath.Abs(source.Dir)
	return filepath.Base(dir), err
}

// recheck reads a repaired copy back, and fails unless it is valid.
func recheck(ctx context.Context, original input.Source, path string) (check reports.Check, err error) {
	sources, err := input.Resolve(ctx, path)
	if err != nil {
		return check, err
	}
	defer input.CloseAll(sources)
	for _, source := range sources {
		if source.Config = original.Config; source.File != nil {
			source.Kind = original.Kind // An AOF that was cut to nothing no longer looks like one.
		}
		if check, err = checkSource(ctx, source, Options{}); err != nil {
			return check, err
		}
		if check.Status != reports.CheckOK {
			return check, errors.New("it fails its own check: " + firstProblem(check))
		}
	}
	return check, nil
}
