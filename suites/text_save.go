package suites

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/textspec"
)

// Fault is a failure or a difference that SaveSpecs can make a text spec of.
type Fault struct {
	Title string
	Repro []string
	// Crashes spares the server a second try.
	Crashes bool
}

// Failures returns the shortest example of each cause of a run's findings.
func Failures(result reports.Conformance) []Fault {
	findings := lo.Filter(result.Specs, func(one reports.Spec, _ int) bool { return result.IsFinding(one) && one.Repro != nil })
	return lo.Map(lo.PartitionBy(findings, func(one reports.Spec) string { return one.Reason }), func(alike []reports.Spec, _ int) Fault {
		one := slices.MinFunc(alike, func(a, b reports.Spec) int { return len(a.Repro) - len(b.Repro) })
		return Fault{strings.TrimPrefix(one.Command+": "+one.Rule, ": "), one.Repro, one.Verdict == reports.Crash}
	})
}

// Differences returns the faults that a differential run has found.
func Differences(result reports.Differential) []Fault {
	return lo.Map(result.Differences, func(one reports.Difference, _ int) Fault {
		return Fault{one.Command + ": " + one.Cause, one.Repro, one.Crash}
	})
}

// SaveConfig says where faults are saved, and whose replies are right.
type SaveConfig struct {
	// Path names a file that does not exist yet.
	Path string
	// Oracle gives the replies, and Faulty is the target that has the faults.
	Oracle, Faulty string
	Access         Access
}

// SaveSpecs writes a text spec for each fault that one can show: it has passed on the
// oracle, and failed on the faulty server. It returns their number, and writes no file if that is 0.
func SaveSpecs(ctx context.Context, config SaveConfig, faults []Fault) (saved int, err error) {
	dir, err := os.MkdirTemp("", "respgauge-specs-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// Each fault has a file named by its index, which becomes the area of its specs.
	var drafted []string
	for i, fault := range faults {
		draft := textspec.Draft(fault.Title, fault.Repro)
		if _, mistake := textspec.Parse("", draft); mistake != nil || strings.Count(draft, "\n") < 2 {
			continue
		}
		drafted = append(drafted, strconv.Itoa(i))
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), []byte(draft), 0o600); err != nil {
			return 0, err
		}
	}
	if len(drafted) == 0 {
		return 0, nil
	}
	if _, err := Record(ctx, config.Oracle, config.Access, Options{Select: Selection{Specs: dir}}); err != nil {
		return 0, err
	}
	crashes := func(area string, _ int) bool {
		i, _ := strconv.Atoi(area) // It was made of an index.
		return faults[i].Crashes
	}
	failOnOracle, passing, err := config.areasBy(ctx, config.Oracle, dir, drafted)
	if err != nil {
		return 0, err
	}
	passing = lo.Without(passing, failOnOracle...)
	failing, _, err := config.areasBy(ctx, config.Faulty, dir, lo.Reject(passing, crashes))
	if err != nil {
		return 0, err
	}
	shown := lo.Filter(drafted, func(area string, _ int) bool {
		return slices.Contains(failing, area) || slices.Contains(passing, area) && crashes(area, 0)
	})
	return len(shown), join(config.Path, dir, shown)
}

// areasBy runs some files of a folder, and returns those with a spec that did not hold and those with one that did.
func (c SaveConfig) areasBy(ctx context.Context, server, dir string, areas []string) (failing, passing []string, err error) {
	if len(areas) == 0 {
		return nil, nil, nil
	}
	selection, err := Selection{Specs: dir, Areas: areas}.withOwnSpecs("")
	if err != nil {
		return nil, nil, err
	}
	chosen, err := selection.choose()
	if err != nil {
		return nil, nil, err
	}
	err = withRunner(ctx, server, c.Access, 0, func(run textspec.Runner) error {
		results, err := run(chosen)
		for _, result := range results {
			if result.Verdict == reports.Pass {
				passing = append(passing, result.Area)
			} else if result.Verdict != reports.Skipped {
				failing = append(failing, result.Area)
			}
		}
		return err
	})
	return lo.Uniq(failing), lo.Uniq(passing), err
}

// join makes one new file of several.
func join(path, dir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var cases []string
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		cases = append(cases, string(text))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return fmt.Errorf("cannot save the specs: %w", err)
	}
	_, err = file.WriteString(strings.Join(cases, "\n"))
	return errors.Join(err, file.Close())
}
