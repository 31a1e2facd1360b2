package reports

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/shell"
	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/page"
)

const (
	// So many of a source's damaged places, and of its other findings, are not folded away.
	shownDamage, shownFindings = 5, 25
	// shownNames is how many names a list has. JSON has them all.
	shownNames = 20
)

type checksView []Check

func (v checksView) summary() (lines []page.Verdict) {
	for _, c := range v {
		lines = append(lines, c.Outcome().verdict(c.Source, c.verdictText()))
	}
	return lines
}

// noteClauses are what a verdict says of a note.
var noteClauses = map[string]string{
	CodePartGap:        "; a part is left out",
	CodeFlush:          "; it holds a flush",
	CodeEmptyAOF:       "; a server would start empty, though a dump beside it has keys",
	CodeUnknownCommand: "; it has commands that no known server loads",
	CodeModule:         "; a server needs a module for it",
	CodeDatabases:      "; a server needs more than 16 databases for it",
	CodeNoData:         "; there is no data yet",
}

func (c Check) verdictText() string { return c.ownVerdict() + c.clauses() }

// clauses end a verdict with the notes and unmet requirements that nobody should miss.
func (c Check) clauses() string {
	text, passedOver := "", 0
	for _, f := range c.Findings {
		if clause := noteClauses[f.Code]; f.Severity == SeverityNote && c.Repair == nil && !strings.Contains(text, clause) {
			text += clause
		}
		if f.Severity == SeverityFailure {
			text += "; " + f.Message
		}
		if f.Code == CodePassedOver || f.Code == CodeLeftoverPart {
			passedOver++
		}
	}
	if passedOver == 0 {
		return text
	}
	return text + "; passed over " + display.Count(passedOver, "other file")
}

func (c Check) isUnexamined() bool {
	return c.Status == CheckUnsupported && len(c.Findings) > 0 && slices.Contains([]string{CodeUnknownFormat, CodeNotExamined}, c.Findings[0].Code)
}

func (c Check) ownVerdict() string {
	switch r := c.Repair; {
	case r == nil && c.isUnexamined():
		return fmt.Sprintf("%s, not examined: %s", c.Status, c.Findings[0].Message)
	case r == nil && c.Status == CheckUnsupported:
		return string(c.Status)
	case r == nil && len(c.SetAside) > 0:
		return string(c.Status) + ", and no copy was written for a server to start on" + setAsideText(c.SetAside)
	case r == nil && c.Fallback != nil:
		return fmt.Sprintf("%s, %s; a valid RDB with %s lies beside it", c.Status, contents(c.Keys, c.Commands), contents(c.Fallback.Keys, 0))
	case r == nil && c.Loaded != nil:
		return fmt.Sprintf("%s, %s; %s would load", c.Status, contents(c.Keys, c.Commands), c.Loaded.text())
	case r == nil:
		return string(c.Status) + ", " + contents(c.Keys, c.Commands)
	case len(r.Doubts) > 0:
		return fmt.Sprintf("wrote %s with %s, and %s%s", r.Out, contents(r.Keys, r.Commands), display.Count(len(r.Doubts), "warning"), setAsideText(r.SetAside)+r.lostText())
	default:
		return fmt.Sprintf("wrote %s with %s%s", r.Out, contents(r.Keys, r.Commands), setAsideText(r.SetAside)+r.lostText())
	}
}

// setAsideText is the end of a verdict, and empty if nothing was set aside.
func setAsideText(files []SideFile) string {
	if len(files) == 0 {
		return ""
	}
	var keys, commands int64
	for _, file := range files {
		keys, commands = keys+file.Keys, commands+file.Commands
	}
	return "; set aside " + contents(keys, commands)
}

// lostText is the end of a verdict, and empty if no key was lost.
func (r *Repair) lostText() string {
	switch {
	case r.LostUncounted && r.LostKeys > 0:
		return "; lost an unknown number of keys, at least " + display.Number(r.LostKeys)
	case r.LostUncounted:
		return "; lost an unknown number of keys"
	case r.LostKeys > 0:
		return "; lost at least " + display.Count(r.LostKeys, "key")
	}
	return ""
}

func (l *Loaded) text() string {
	if l.Skipped > 0 {
		return "about " + display.Count(l.Keys, "key")
	}
	return display.Count(l.Keys, "key")
}

func contents(keys, commands int64) string {
	switch {
	case commands == 0:
		return display.Count(keys, "key")
	case keys == 0:
		return display.Count(commands, "command")
	}
	return display.Count(keys, "key") + " and " + display.Count(commands, "command")
}

// opening says what survives of each source that needs attention, and what to run.
func (v checksView) opening() (blocks []page.Block) {
	valid, others := lo.FilterReject(v, func(c Check, _ int) bool { return len(v) > 1 && c.Status == CheckOK && c.Repair == nil })
	slices.SortStableFunc(others, func(a, b Check) int { return badness[string(b.Status)] - badness[string(a.Status)] })
	for _, c := range others {
		blocks = append(append(blocks, page.Lead(c.answer())), c.nextSteps()...)
	}
	switch {
	case len(others) == 0:
		blocks = append(blocks, page.Lead("All "+display.Count(len(valid), "data set")+" are valid."))
	case len(valid) > 0:
		blocks = append(blocks, page.Paragraph("Valid: "+someOf(lo.Map(valid, func(c Check, _ int) string { return c.Source }))+"."))
	}
	return blocks
}

func (c Check) answer() string {
	holds := contents(c.Keys, c.Commands)
	if c.Loaded != nil {
		holds += "; " + c.Loaded.text() + " would load"
	}
	switch {
	case c.Repair != nil && c.Status == CheckOK && len(c.Repair.Actions)+len(c.Repair.Doubts) == 0:
		return c.Source + " is valid, and was copied to " + c.Repair.Out + "."
	case c.Repair != nil:
		return "The repair of " + c.Source + " " + c.ownVerdict() + "."
	case c.Status == CheckUnsupported:
		return c.Source + " could not be checked."
	case c.Status == CheckFailed:
		return c.Source + " is valid, but fails a requirement" + c.clauses() + "."
	case c.Status == CheckOK:
		return c.Source + " is valid and holds " + holds + c.clauses() + "."
	case len(c.Remedies) > 0:
		return c.Source + " is damaged. A repair " + c.Remedies[0].Outcome + "."
	}
	return c.Source + " is damaged. " + holds + " can be read."
}

func (c Check) nextSteps() []page.Block {
	blocks := (&Repair{SetAside: c.SetAside}).blocks()
	if c.Repair != nil {
		blocks = append(blocks, c.Repair.blocks()...)
	} else if len(c.Remedies) > 0 {
		blocks = append(blocks, page.Paragraph("Nothing was changed. To write a repaired copy:"), page.Preformatted(remedyText(c.Remedies)))
	}
	if c.Fallback != nil && (c.Repair == nil || len(c.Repair.Doubts) > 0) {
		blocks = append(blocks, page.Paragraph("Or give up the AOF for the RDB beside it:"), page.Preformatted(c.Fallback.Advice()))
	}
	return blocks
}

func (v checksView) blocks() (blocks []page.Block) {
	for _, c := range v {
		if c.Status != CheckOK {
			blocks = append(blocks, page.Heading("Found in "+c.Source))
		} else if len(v) > 1 {
			blocks = append(blocks, page.Heading(c.Source))
		}
		blocks = append(blocks, page.Paragraph(c.description()))
		if c.Status == CheckDamaged {
			blocks = append(blocks, c.fileMaps()...)
		}
		blocks = append(blocks, findingBlocks(c.Findings)...)
		if c.Stats != nil {
			blocks = append(blocks, c.Stats.blocks()...)
		}
	}
	return blocks
}

func (c Check) fileMaps() (blocks []page.Block) {
	for _, file := range c.Files {
		m := page.FileMap{Path: file.Path, Bytes: file.Bytes}
		for _, f := range c.Findings {
			if f.File == file.Path && f.Severity == SeverityDamage {
				m.Damage = append(m.Damage, page.Span{Offset: f.Offset, Length: f.Length, Text: f.Message})
			}
		}
		blocks = append(blocks, m)
	}
	return blocks
}

// Advice says what the RDB holds and what starting from it takes, in printable lines.
func (f *Fallback) Advice() string {
	written := "at an unknown time"
	if !f.Saved.IsZero() {
		written = f.Saved.UTC().Format(time.DateTime) + " UTC"
	}
	flags := []string{"--appendonly", "no"}
	if name := filepath.Base(f.Path); name != "dump.rdb" {
		flags = append(flags, "--dbfilename", name)
	}
	return fmt.Sprintf(`%s is valid: %s, written %s. It lacks any later write.
A server with appendonly yes ignores it. To start from it, move the AOF away,
start with %s, and then send CONFIG SET appendonly yes.`,
		display.Printable(f.Path), contents(f.Keys, 0), written, display.Printable(shell.Join(flags...)))
}

func (c Check) description() string {
	if c.isUnexamined() && c.Bytes == 0 {
		return "Not examined."
	}
	text := display.Count(c.Bytes, "byte")
	if c.Format != "" {
		text = c.Format + ", " + text
	}
	if c.Writer != "" {
		text += ", written by " + c.Writer
	}
	if len(c.LoadsIn) > 0 && c.Status == CheckOK {
		text += ". Loads in " + strings.Join(c.LoadsIn, ", ")
	}
	return text + "."
}

// findingBlocks shows only the first of many damaged places, so that the command to run stays in sight.
func findingBlocks(findings []Finding) []page.Block {
	var shown, rest []page.Block
	seen := map[Severity]int{}
	for _, f := range findings {
		if seen[f.Severity]++; seen[f.Severity] <= lo.Ternary(f.Severity == SeverityDamage, shownDamage, shownFindings) {
			shown = append(shown, page.Preformatted(f.text()))
		} else {
			rest = append(rest, page.Preformatted(f.text()))
		}
	}
	return append(shown, foldedRest(display.Count(len(rest), "more finding"), rest)...)
}

func (f Finding) text() string {
	lines := []string{fmt.Sprintf("%s: %s, offset %s: %s", f.Severity, display.Printable(f.File), display.Number(f.Offset), display.Printable(f.Message))}
	if (f.Severity == SeverityNote || f.Severity == SeverityFailure) && f.Offset == 0 || f.Code == CodeNotExamined {
		lines[0] = fmt.Sprintf("%s: %s: %s", f.Severity, display.Printable(f.File), display.Printable(f.Message))
	}
	for _, fact := range [][2]string{{"command", f.Command}, {"key", f.Key}, {"likely cause", string(f.Cause)}, {"bytes", f.Excerpt}} {
		if fact[1] != "" {
			lines = append(lines, fmt.Sprintf("  %-13s %s", fact[0]+":", display.Printable(fact[1])))
		}
	}
	return strings.Join(lines, "\n")
}

// remedyText can be pasted into a shell line by line.
func remedyText(remedies []Remedy) string {
	var lines []string
	for _, r := range remedies {
		lines = append(lines, "# "+display.Printable(r.Outcome), display.Printable(r.Command))
	}
	return strings.Join(lines, "\n")
}

func (r *Repair) blocks() []page.Block {
	var blocks []page.Block
	list := func(label string, items []string, limit int) {
		if len(items) == 0 {
			return
		}
		lines := make([]string, len(items))
		for i, item := range items {
			lines[i] = display.Printable(item)
		}
		if more := len(lines) - limit; more > 0 {
			lines = append(lines[:limit], "... and "+display.Number(more)+" more: --format json lists them")
		}
		blocks = append(blocks, page.Paragraph(label), page.Preformatted(strings.Join(lines, "\n")))
	}
	list("Warnings:", r.Doubts, len(r.Doubts))
	list("Done:", r.Actions, len(r.Actions))
	list("Keys left out, as far as their names can be read:", r.Dropped, shownNames)
	var sideFiles []string
	for _, file := range r.SetAside {
		sideFiles = append(sideFiles, fmt.Sprintf("%s: %s, %s", file.Path, contents(file.Keys, file.Commands), file.Reason))
	}
	list("Set aside, in files that no server loads:", sideFiles, shownNames)
	list("Keys with older values, from the backup:", r.OlderKeys, shownNames)
	list("Keys that may not be as they were:", r.DoubtfulKeys, shownNames)
	list("The originals are kept as:", r.Backups, len(r.Backups))
	return blocks
}

func (s *KeyStats) blocks() (blocks []page.Block) {
	if s.Partial != "" {
		blocks = append(blocks, page.Paragraph("The statistics have no memory, and cover only what could be read of an RDB or an AOF's base: "+s.Partial+"."))
	} else if s.MemoryFor != "" && len(s.Largest) > 0 {
		blocks = append(blocks, page.Paragraph("Memory is an estimate, in bytes, of MEMORY USAGE on "+s.MemoryFor+"."))
	}
	largest := s.newTable("Largest keys", "Database", "Type", "Elements")
	for _, key := range s.Largest {
		largest.Add(s.withSizes(key.Bytes, key.Memory, key.Key, strconv.Itoa(key.DB), key.Type, display.Number(key.Elements))...)
	}
	return append(blocks, largest.Under(s.groupTable("Database", s.Databases), s.groupTable("Type", s.Types),
		s.groupTable("Prefix", s.Prefixes), s.groupTable("Expires", s.Expiries))...)
}

func (s *KeyStats) newTable(header ...string) page.Table {
	if s.MemoryFor == "" {
		return page.NewTable(append(header, "Bytes")...)
	}
	return page.NewTable(append(header, "Bytes", "Memory")...)
}

func (s *KeyStats) withSizes(bytes, memory int64, cells ...string) []string {
	if s.MemoryFor == "" {
		return append(cells, display.Number(bytes))
	}
	return append(cells, display.Number(bytes), display.Number(memory))
}

func (s *KeyStats) groupTable(title string, groups []KeyGroup) page.Table {
	t := s.newTable(title, "Keys")
	for _, group := range groups {
		t.Add(s.withSizes(group.Bytes, group.Memory, group.Name, display.Number(group.Keys))...)
	}
	return t
}

func (v checksView) junit() []junit.Suite {
	suite := junit.Suite{Name: "files"}
	for _, c := range v {
		var texts []string
		for _, f := range c.Findings {
			texts = append(texts, f.text())
		}
		detail := strings.Join(append(texts, remedyText(c.Remedies)), "\n")
		testCase := c.Outcome().testCase(c.Source, "is valid", c.verdictText(), detail)
		if c.Outcome() == Clean {
			testCase.Output = c.description() + "\n" + detail
		}
		suite.Add(testCase)
	}
	return []junit.Suite{suite}
}

// records has a row for each finding, and one for a source without any.
func (v checksView) records() page.Table {
	t := page.NewTable(
		"source", "status", "format", "bytes", "keys", "commands",
		"severity", "code", "file", "offset", "length", "key", "command", "cause", "message",
	)
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	for _, c := range v {
		source := []string{c.Source, string(c.Status), c.Format, number(c.Bytes), number(c.Keys), number(c.Commands)}
		if len(c.Findings) == 0 {
			t.Add(source...)
		}
		for _, f := range c.Findings {
			t.Add(append(slices.Clone(source),
				string(f.Severity), f.Code, f.File, number(f.Offset), number(f.Length), f.Key, f.Command, string(f.Cause), f.Message)...)
		}
	}
	return t
}
