package suites

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/google/renameio/v2/maybe"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// knownFailures is a file with a spec id or a glob on each line, and comments
// from # to the end of a line.
type knownFailures struct {
	path  string
	lines []knownLine
}

type knownLine struct {
	text    string
	entry   string // "" for a comment or a blank line
	matches func(id string) bool
}

func readKnownFailures(path string, mayBeMissing bool) (*knownFailures, error) {
	known := &knownFailures{path: path}
	if path == "" {
		return known, nil
	}
	content, err := os.ReadFile(path)
	if err != nil && (!mayBeMissing || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("cannot read the known failures: %w", err)
	}
	return known, known.parse(string(content))
}

func (k *knownFailures) parse(content string) error {
	content = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(content)
	for text := range strings.Lines(content) {
		text = strings.TrimSuffix(text, "\n")
		entry, _, _ := strings.Cut(text, "#")
		entry = strings.ToLower(strings.TrimSpace(entry))
		if strings.ContainsFunc(entry, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
			return fmt.Errorf("%s:%d: expected one spec id or glob in UTF-8, found %.60q", k.path, len(k.lines)+1, entry)
		}
		k.lines = append(k.lines, knownLine{text: text, entry: entry, matches: glob(entry)})
	}
	return nil
}

func wentWrong(verdict reports.Verdict) bool {
	return verdict != reports.Pass && verdict != reports.Skipped
}

func (k *knownFailures) excuses(result reports.Spec) bool {
	return wentWrong(result.Verdict) && k.lists(result.ID)
}

func (k *knownFailures) lists(id string) bool {
	return slices.ContainsFunc(k.lines, func(line knownLine) bool { return line.matches(id) })
}

// stale returns the entries that match no spec, or whose specs have stopped
// failing. An entry with a spec that was not chosen, or only with specs that
// were skipped, has the benefit of the doubt.
func (k *knownFailures) stale(result reports.Conformance) []string {
	verdicts := map[string]reports.Verdict{}
	for _, one := range result.Specs {
		verdicts[one.ID] = one.Verdict
	}
	var stale []string
	for _, line := range k.lines {
		if line.entry == "" {
			continue
		}
		counts := reports.Counts{}
		matched := 0
		for _, one := range spec.All() {
			if line.matches(one.ID) {
				matched++
				counts[verdicts[one.ID]]++
			}
		}
		if matched == 0 || counts[reports.Pass] > 0 && counts[reports.Pass]+counts[reports.Skipped] == matched {
			stale = append(stale, line.entry)
		}
	}
	return stale
}

// update drops the stale entries, appends the new findings and marks them as known.
func (k *knownFailures) update(result *reports.Conformance) error {
	stale := k.stale(*result)
	var content strings.Builder
	for _, line := range k.lines {
		if !slices.Contains(stale, line.entry) {
			content.WriteString(line.text + "\n")
		}
	}
	for i, one := range result.Specs {
		found := result.Objects(one.Verdict) && !one.Known
		// It would count as new on the day that its twin's hang becomes a mere failure.
		spared := one.Verdict == reports.Skipped && one.Reason == spec.CrashedInRESP2 && !k.lists(one.ID)
		if found || spared {
			content.WriteString(one.ID + "  # " + one.Reason + "\n")
			result.Specs[i].Known = found
		}
	}
	if err := maybe.WriteFile(k.path, []byte(content.String()), 0o644); err != nil {
		return fmt.Errorf("cannot update the known failures: %w", err)
	}
	return nil
}
