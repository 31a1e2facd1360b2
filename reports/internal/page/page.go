// Package page is the vocabulary in which a report says what to show. Its text
// is raw: each format escapes it.
package page

import "github.com/samber/lo"

// Page is a report for people to read.
type Page struct {
	Headline string
	// Status is the run's exit status, which gives the headline its colour.
	Status   int
	Verdicts []Verdict
	// HeadlineLeads puts the headline before the body, where a page is read from the top.
	HeadlineLeads bool
	// Verbose has the formats that are plain text show lengthy details too.
	Verbose bool
	// More follows the body if plain text has left such details out.
	More Paragraph
	// Footer follows Body, except on a terminal.
	Body, Footer []Block
}

// Verdict is one line of the summary. Mark is its Status in one word.
type Verdict struct {
	Status                    int
	Mark, Part, Subject, Text string
	// Leads puts it before the body, with the headline.
	Leads bool
}

// Around returns the verdicts that come before the body, and those that follow it.
func (p Page) Around() (before, after []Verdict) {
	return lo.FilterReject(p.Verdicts, func(v Verdict, _ int) bool { return v.Leads })
}

// Block is a piece of a page.
type Block interface{ block() }

type (
	// Title opens a part of the page.
	Title string
	// Heading opens a section within a part.
	Heading string
	// Lead is the prose that a reader sees first.
	Lead string
	// Hint is prose that only a page which is not verbose has, in plain text.
	Hint string
	// Paragraph is one line of prose.
	Paragraph string
	// Preformatted keeps its lines and spacing, such as commands to paste.
	Preformatted string

	// Details is folded under its label where the format can fold. If it is
	// lengthy, only HTML and a verbose page show it.
	Details struct {
		Label   string
		Body    []Block
		Lengthy bool
	}

	// Extra is in plain text only if the page is verbose. HTML always has it.
	Extra []Block

	// Either has some blocks for HTML, and others for the formats that are plain text.
	Either struct{ HTML, Text []Block }

	// Table aligns its numeric columns to the right by itself. If it has
	// Intervals, HTML draws one at the end of each row.
	Table struct {
		Header    []string
		Rows      [][]string
		Intervals []Interval
		// Keys, if set, is how many leading columns name a row. A terminal then fits
		// the table to 80 columns, and repeats those in each part of it.
		Keys int
	}
)

func (Title) block()        {}
func (Heading) block()      {}
func (Hint) block()         {}
func (Lead) block()         {}
func (Paragraph) block()    {}
func (Preformatted) block() {}
func (Details) block()      {}
func (Extra) block()        {}
func (Either) block()       {}
func (Scorecards) block()   {}
func (Table) block()        {}
func (Charts) block()       {}
func (Matrix) block()       {}
func (FileMap) block()      {}

// NewTable returns a table with these columns.
func NewTable(header ...string) Table { return Table{Header: header} }

// Add adds a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// First returns the table with at most n of its rows.
func (t Table) First(n int) Table {
	t.Rows = t.Rows[:min(n, len(t.Rows))]
	return t
}

// Under returns the table after its introduction, or nothing if it has no rows.
func (t Table) Under(introduction ...Block) []Block {
	if len(t.Rows) == 0 {
		return nil
	}
	return append(introduction, t)
}
