package suites

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
	"github.com/respgauge/respgauge/suites/internal/textspec"
)

// withOwnSpecs reads the text specs that a selection names, if any. The file of known failures may lie among them.
func (s Selection) withOwnSpecs(knownFailures string) (Selection, error) {
	if s.Specs == "" || s.own != nil {
		return s, nil
	}
	folder, err := textspec.Load(s.Specs, knownFailures)
	if err != nil {
		return s, err
	}
	s.own = folder.Specs()
	return s, nil
}

// all returns the specs that a selection chooses from.
func (s Selection) all() []spec.Spec {
	if s.own != nil {
		return s.own
	}
	return spec.All()
}

// unexaminedCases returns the user's own cases that apply to the server and were
// skipped in every protocol. Each counts as asked for by name.
func (s Selection) unexaminedCases(results []reports.Spec) (ids []string) {
	if s.own == nil {
		return nil
	}
	ruleOf := func(result reports.Spec) string { return strings.TrimSuffix(result.ID, "/resp3") }
	for _, twins := range lo.PartitionBy(results, ruleOf) {
		applies := slices.ContainsFunc(twins, func(one reports.Spec) bool { return one.Gap != reports.Inapplicable })
		examined := slices.ContainsFunc(twins, func(one reports.Spec) bool { return one.Verdict != reports.Skipped || one.Known })
		if applies && !examined {
			ids = append(ids, "case "+ruleOf(twins[0]))
		}
	}
	return ids
}

// Recording says what Record has done.
type Recording struct {
	// Added and Replaced count replies.
	Added, Replaced int
	// LeftOut says for each case that could not be recorded where it is, and why.
	LeftOut []string
}

// Record writes a target's replies into the text specs that the options select.
// A reply that is stated and holds stays as it is written.
func Record(ctx context.Context, server string, access Access, options Options) (recording Recording, err error) {
	if options.Select.Specs == "" {
		return recording, errors.New("--record needs --specs PATH")
	}
	folder, err := textspec.Load(options.Select.Specs, options.KnownFailures)
	if err != nil {
		return recording, err
	}
	options.Select.own = folder.Specs()
	chosen, err := options.Select.choose()
	if err != nil {
		return recording, err
	}
	err = withRunner(ctx, server, access, options.Jobs, func(run textspec.Runner) error {
		done, err := folder.Record(chosen, run)
		recording = Recording(done)
		return err
	})
	return recording, err
}

// withRunner opens a target, and lends a function that runs any specs on it.
func withRunner(ctx context.Context, server string, access Access, jobs int, use func(textspec.Runner) error) error {
	return target.With(ctx, []string{server}, target.Access(access).Options(), func(servers []*target.Target) error {
		return use(func(specs []spec.Spec) ([]reports.Spec, error) {
			if len(specs) == 0 {
				return nil, nil
			}
			planned, err := newRun(Options{Select: Selection{own: specs}, Jobs: jobs})
			if err != nil {
				return nil, err
			}
			result, err := planned.underGinkgo(ctx, servers[0])
			if err == nil && result.Stopped != "" {
				err = fmt.Errorf("the run ended early: %s", result.Stopped)
			}
			return result.Specs, err
		})
	})
}
