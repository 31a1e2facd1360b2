package suites

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// Selection chooses specs. A spec is chosen if it matches one entry of every
// list that is not empty, and nothing in Skip. Letter case does not matter.
type Selection struct {
	Areas []string
	// Commands are names such as "GET", "CLIENT" or "CLIENT LIST".
	Commands []string
	Labels   []string
	// IDs are globs, in which * stands for any text. One also chooses the ids
	// below it, as "string/set" does.
	IDs []string
	// Skip are labels, or globs as in IDs.
	Skip []string
	// Slow adds the specs labelled "slow". Without it, they are chosen only by
	// area, by id, or by a label that no other spec has.
	Slow bool
	// Specs names a file or folder of text specs, which are chosen from in place of the suite's.
	Specs string

	own []spec.Spec
}

const slowLabel = "slow"

// isWhole reports whether nothing narrows the default run.
func (s Selection) isWhole() bool {
	return len(s.Areas)+len(s.Commands)+len(s.Labels)+len(s.IDs)+len(s.Skip)+len(s.own) == 0
}

func (s Selection) wantsSlow() bool {
	return s.Slow || s.own != nil || len(s.Areas)+len(s.IDs) > 0 || slices.ContainsFunc(s.Labels, marksOnlySlow)
}

func marksOnlySlow(label string) bool {
	marked, slow := labelled(strings.ToLower(strings.TrimSpace(label))), labelled(slowLabel)
	return !slices.ContainsFunc(spec.All(), func(one spec.Spec) bool { return marked(one) && !slow(one) })
}

// List returns the chosen specs, without verdicts.
func List(selection Selection) ([]reports.Spec, error) {
	selection, err := selection.withOwnSpecs("")
	if err != nil {
		return nil, err
	}
	chosen, err := selection.choose()
	return spec.Mapped(chosen, spec.Spec.Describe), err
}

type filter func(spec.Spec) bool

// criterion is one list of a Selection.
type criterion struct {
	noun    string
	entries []string
	filter  func(entry string) filter
	keeps   bool
}

func (s Selection) criteria() []criterion {
	return []criterion{
		{"area", s.Areas, inArea, true},
		{"command", s.Commands, ofCommand, true},
		{"label", s.Labels, labelled, true},
		{"id", s.IDs, withID, true},
		{"label or id", s.Skip, labelledOrWithID, false},
	}
}

func (c criterion) matching(entry string) filter {
	return c.filter(strings.ToLower(strings.TrimSpace(entry)))
}

// choose refuses an entry that matches no spec at all, since a misspelling
// would otherwise pass for a clean run.
func (s Selection) choose() ([]spec.Spec, error) {
	chosen := slices.Clone(s.all())
	if !s.wantsSlow() {
		chosen = slices.DeleteFunc(chosen, labelled(slowLabel))
	}
	for _, list := range s.criteria() {
		if len(list.entries) == 0 {
			continue
		}
		var filters []filter
		for _, entry := range list.entries {
			matches := list.matching(entry)
			if !slices.ContainsFunc(s.all(), matches) {
				return nil, fmt.Errorf("no spec has the %s %q (`respgauge test --list` shows them)", list.noun, entry)
			}
			filters = append(filters, matches)
		}
		chosen = slices.DeleteFunc(chosen, func(one spec.Spec) bool {
			return slices.ContainsFunc(filters, func(matches filter) bool { return matches(one) }) != list.keeps
		})
	}
	if len(chosen) == 0 {
		return nil, errors.New("no spec matches all parts of the selection")
	}
	return chosen, nil
}

// unexamined returns what was asked for by name, such as "area persistence", and
// had all its specs skipped though some apply to the server.
func (s Selection) unexamined(results []reports.Spec) []string {
	byID := lo.KeyBy(results, func(result reports.Spec) string { return result.ID })
	names := s.unexaminedCases(results)
	for _, list := range s.criteria() {
		for _, entry := range list.entries {
			matches, applies, examined := list.matching(entry), false, false
			for _, one := range s.all() {
				if result, ran := byID[one.ID]; ran && list.keeps && matches(one) {
					applies = applies || result.Gap != reports.Inapplicable
					examined = examined || result.Verdict != reports.Skipped || result.Known
				}
			}
			if applies && !examined {
				names = append(names, list.noun+" "+entry)
			}
		}
	}
	return names
}

func inArea(area string) filter {
	return func(one spec.Spec) bool { return one.Area == area }
}

func ofCommand(command string) filter {
	command = catalog.Spell(command)
	return func(one spec.Spec) bool {
		return one.Subject == command || strings.HasPrefix(one.Command(), command+" ")
	}
}

func labelled(label string) filter {
	return func(one spec.Spec) bool { return slices.Contains(one.Labels, label) }
}

func withID(pattern string) filter {
	pattern = strings.TrimSuffix(pattern, "/")
	itself, below := glob(pattern), glob(pattern+"/*")
	return func(one spec.Spec) bool { return itself(one.ID) || below(one.ID) }
}

func labelledOrWithID(entry string) filter {
	byLabel, byID := labelled(entry), withID(entry)
	return func(one spec.Spec) bool { return byLabel(one) || byID(one) }
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?") }

// glob returns a test for ids, in which * stands for any text and ? for one character.
func glob(pattern string) func(id string) bool {
	if !isGlob(pattern) {
		return func(id string) bool { return id == pattern }
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted)
	return regexp.MustCompile("^" + expression + "$").MatchString
}
