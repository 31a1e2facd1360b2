package check

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/check/internal/rdbcheck"
	"github.com/respgauge/respgauge/reports"
)

func checkRDB(ctx context.Context, source input.Source, opts Options) (reports.Check, error) {
	survey, err := rdbcheck.Examine(ctx, source.File, rdbcheck.Options{Stats: opts.Stats, Salvage: opts.surveys != nil && opts.surveys.isSalvage})
	if err != nil {
		return reports.Check{}, err
	}
	if opts.surveys != nil {
		opts.surveys.byFile[source.File] = survey
	}
	check := survey.Check
	if err := measure(ctx, &check, source, nil, opts); err != nil {
		return check, err
	}
	check.Findings = append(check.Findings, opts.unmet(source, check, survey.Refusals())...)
	switch {
	case survey.NeedsConsent():
		check.Remedies = []reports.Remedy{salvageRemedy(source, survey)}
	case reports.StatusOf(check.Findings) == reports.CheckDamaged:
		check.Remedies = []reports.Remedy{{Command: describe.RepairCommand(source.Path), Outcome: survey.Outcome()}}
		if survey.SalvageKeepsMore() {
			check.Remedies = append(check.Remedies, salvageRemedy(source, survey))
		}
	}
	return check, nil
}

// surveys hands what the check of a repair found in each RDB on to the repair itself.
type surveys struct {
	byFile    map[*input.File]*rdbcheck.Survey
	isSalvage bool
}

func newSurveys(keep Keep) *surveys {
	return &surveys{byFile: map[*input.File]*rdbcheck.Survey{}, isSalvage: keep == KeepSalvage}
}

// examine returns the survey of the check, unless there is none or the choice of what to keep has changed since.
func (s *surveys) examine(ctx context.Context, source input.Source, isSalvage bool) (*rdbcheck.Survey, error) {
	if s != nil && s.byFile[source.File] != nil && s.isSalvage == isSalvage {
		return s.byFile[source.File], nil
	}
	return rdbcheck.Examine(ctx, source.File, rdbcheck.Options{Salvage: isSalvage})
}

func salvageRemedy(source input.Source, survey *rdbcheck.Survey, others ...string) reports.Remedy {
	keep := string(KeepSalvage)
	flags := []string{"--keep", keep}
	for _, path := range others {
		flags = append(flags, "--with", path)
	}
	return reports.Remedy{Keep: keep, Command: describe.RepairCommand(source.Path, flags...), Outcome: survey.SalvageOutcome()}
}

func repairRDB(ctx context.Context, source input.Source, out *outdir.Dir, opts RepairOptions) (repair reports.Repair, err error) {
	survey, err := opts.surveys.examine(ctx, source, opts.Keep == KeepSalvage)
	if err != nil {
		return repair, err
	}
	if survey.Lossy {
		others, closeOthers, err := examineOthers(ctx, opts.With)
		defer closeOthers()
		if err != nil {
			return repair, err
		}
		if survey, err = survey.With(ctx, others); err != nil {
			return repair, err
		}
	}
	if survey.Lossy && opts.Keep == KeepPrefix {
		return repair, fmt.Errorf("%s is an RDB, which holds no earlier state to keep: use --keep salvage", source.Path)
	}
	if opts.Keep != KeepSalvage && (survey.NeedsConsent() || survey.Lossy && opts.OnlyExact) {
		return repair, &ChoiceError{Remedies: []reports.Remedy{salvageRemedy(source, survey, opts.With...)}, file: source.File, survey: survey}
	}
	err = out.WriteFile(source.File.Name, source.File.Mode, func(w io.Writer) error {
		repair, err = survey.Repair(ctx, w)
		return err
	})
	if err == nil {
		err = survey.WriteAside(out, source.File.Name, &repair)
	}
	return repair, err
}

// examineOthers examines the RDBs at paths, which stay open until release. An AOF among them is for another data set.
func examineOthers(ctx context.Context, paths []string) (others []*rdbcheck.Survey, release func(), err error) {
	var opened []input.Source
	release = func() { input.CloseAll(opened) }
	for _, path := range paths {
		sources, err := input.Resolve(ctx, path)
		if err != nil {
			return nil, release, err
		}
		opened = append(opened, sources...)
	}
	for _, source := range opened {
		if source.Kind != input.RDB {
			continue
		}
		other, err := rdbcheck.Examine(ctx, source.File, rdbcheck.Options{})
		if err != nil {
			return nil, release, err
		}
		others = append(others, other)
	}
	if len(paths) > 0 && len(others) == 0 {
		err = errors.New("--with names no RDB, and only an RDB can supply what an RDB has lost")
	}
	return others, release, err
}
