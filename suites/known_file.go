package suites

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/google/renameio/v2/maybe"
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// knownFailures is a file with a spec id or a glob on each line, and comments
// from # to the end of a line. An update adds a record of its run:
//
//	stream/*  # not started
//	#: lacks XADD
//	#: pass string/get/takes-its-name-in-lower-case
//	#: flaky list/blpop/serves-clients-in-the-order-in-which-they-blocked fail pass
type knownFailures struct {
	path string
	// specs are all that an entry can name.
	specs []spec.Spec
	// lines are all but those of the record. Their entries are in named or globs.
	lines []knownLine
	named map[string]bool
	globs []func(id string) bool

	// recorded has the verdict of each spec that an update did not skip, and
	// lacking the commands that the server did not have.
	recorded map[string]reports.Verdict
	lacking  map[string]bool
	// flaky has the verdicts of each spec that gave the update more than one.
	flaky map[string]reports.Verdicts
}

type knownLine struct {
	text  string
	entry string // "" for a comment or a blank line
}

const (
	recordMark    = "#:"
	recordHeading = recordMark + " The record that --update keeps. A spec that passed then has to pass now."
	lacksWord     = "lacks"
	flakyWord     = "flaky"
)

var recordedVerdicts = []reports.Verdict{reports.Pass, reports.Wording, reports.Fail, reports.Crash, reports.Unsupported}

func readKnownFailures(path string, mayBeMissing bool) (*knownFailures, error) {
	known := &knownFailures{
		path: path, named: map[string]bool{}, lacking: map[string]bool{},
		recorded: map[string]reports.Verdict{}, flaky: map[string]reports.Verdicts{},
	}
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
	for i, text := range slices.Collect(strings.Lines(content)) {
		text = strings.TrimSuffix(text, "\n")
		if k.parseRecord(text) {
			continue
		}
		entry, _, _ := strings.Cut(text, "#")
		entry = strings.ToLower(strings.TrimSpace(entry))
		switch {
		case strings.ContainsFunc(entry, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }):
			return fmt.Errorf("%s:%d: expected one spec id or glob in UTF-8, found %.60q", k.path, i+1, entry)
		case isGlob(entry):
			k.globs = append(k.globs, glob(entry))
		default:
			k.named[entry] = true
		}
		k.lines = append(k.lines, knownLine{text: text, entry: entry})
	}
	return nil
}

// parseRecord reports whether a line belongs to the record. Any other that starts like one is a comment.
func (k *knownFailures) parseRecord(text string) bool {
	rest, isMarked := strings.CutPrefix(strings.TrimSpace(text), recordMark)
	rest, _, _ = strings.Cut(rest, "#")
	switch words := strings.Fields(strings.ToLower(rest)); {
	case !isMarked || len(words) < 2:
		return false
	case words[0] == lacksWord && len(words) <= 3:
		k.lacking[strings.ToUpper(strings.Join(words[1:], " "))] = true
	case words[0] == flakyWord && len(words) > 3 && lo.EveryBy(words[2:], isVerdict):
		k.setFlaky(words[1], lo.Map(words[2:], func(word string, _ int) reports.Verdict { return reports.Verdict(word) }))
	case len(words) == 2 && slices.Contains(recordedVerdicts, reports.Verdict(words[0])):
		k.recorded[words[1]] = reports.Verdict(words[0])
	default:
		return strings.EqualFold(strings.TrimSpace(text), recordHeading)
	}
	return true
}

func isVerdict(word string) bool {
	return reports.Verdict(word) == reports.Skipped || slices.Contains(recordedVerdicts, reports.Verdict(word))
}

func (k *knownFailures) write() error {
	var content strings.Builder
	for _, line := range k.lines {
		fmt.Fprintln(&content, line.text)
	}
	fmt.Fprintln(&content, recordHeading)
	for _, command := range slices.Sorted(maps.Keys(k.lacking)) {
		fmt.Fprintln(&content, recordMark, lacksWord, command)
	}
	for _, one := range k.specs {
		if verdicts := k.flaky[one.ID]; verdicts != nil {
			fmt.Fprintln(&content, recordMark, flakyWord, one.ID, verdicts.Join(" "))
		} else if verdict, found := k.recorded[one.ID]; found {
			fmt.Fprintln(&content, recordMark, verdict, one.ID)
		}
	}
	if err := maybe.WriteFile(k.path, []byte(content.String()), 0o644); err != nil {
		return fmt.Errorf("cannot update the known failures: %w", err)
	}
	return nil
}
