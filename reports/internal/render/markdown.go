package render

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// markdownRoom keeps a report under the 1 MiB that GitHub shows of a job summary.
const markdownRoom = 1_000_000

// Markdown leaves out the blocks that do not fit a job summary.
func Markdown(w io.Writer, p page.Page) error {
	before, after := p.Around()
	var head, tail []page.Block
	if p.HeadlineLeads {
		head, tail = verdictBlocks(before, page.Lead(p.Headline)), verdictTable(after).Under(page.Title("Summary"))
	} else {
		tail = verdictBlocks(after, page.Title("Summary"), page.Lead(p.Headline))
	}
	// The end is drawn first, so that a long body cannot take the summary's room.
	end := &markdown{room: markdownRoom / 2}
	end.draw(slices.Concat(tail, p.Footer))
	m := &markdown{brevity: brevity{verbose: p.Verbose}, room: markdownRoom - end.out.Len()}
	m.write("# respgauge report\n\n")
	m.draw(slices.Concat(head, p.Body))
	if m.hasMore {
		m.draw([]page.Block{p.More})
	}
	m.out.WriteString(end.out.String())
	if m.cut || end.cut {
		m.out.WriteString("Parts were left out to fit a job summary. The HTML report has them all.\n")
	}
	_, err := io.WriteString(w, m.out.String())
	return cmp.Or(m.err, end.err, err)
}

func verdictTable(verdicts []page.Verdict) page.Table {
	t := page.NewTable("Result", "Part", "Subject", "Summary")
	for _, v := range verdicts {
		t.Add(v.Mark, v.Part, v.Subject, v.Text)
	}
	return t
}

// verdictBlocks has the introduction even if there are no verdicts.
func verdictBlocks(verdicts []page.Verdict, introduction ...page.Block) []page.Block {
	return append(introduction, verdictTable(verdicts).Under()...)
}

type markdown struct {
	brevity
	out  strings.Builder
	err  error
	room int
	cut  bool
}

// write adds a whole block if there is room for it.
func (m *markdown) write(block string) (fits bool) {
	if fits = m.out.Len()+len(block) <= m.room; fits {
		m.out.WriteString(block)
	}
	m.cut = m.cut || !fits
	return fits
}

var (
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]")
	autolink   = regexp.MustCompile(`(?i)(https?|ftp|www)([:.])`)
	listMarker = regexp.MustCompile(`^(\d*)([-+=]|[.)]( |$))`)
	backticks  = regexp.MustCompile("`+")
)

func markdownText(text string) string {
	text = markup.ReplaceAllString(display.Printable(text), `\$0`)
	return autolink.ReplaceAllString(text, `$1\$2`)
}

func (m *markdown) draw(blocks []page.Block) {
	for _, block := range blocks {
		switch b := block.(type) {
		case page.Title:
			m.write("## " + markdownText(string(b)) + "\n\n")
		case page.Heading:
			m.write("### " + markdownText(string(b)) + "\n\n")
		case page.Lead:
			m.write("**" + strings.TrimSpace(markdownText(string(b))) + "**\n\n")
		case page.Hint:
			if !m.verbose {
				m.draw([]page.Block{page.Paragraph(b)})
			}
		case page.Paragraph:
			m.write(listMarker.ReplaceAllString(strings.TrimSpace(markdownText(string(b))), `$1\$2`) + "\n\n")
		case page.Preformatted:
			m.write(fenced(string(b)))
		case page.Table:
			var drawn strings.Builder
			m.err = cmp.Or(m.err, writeTable(&drawn, b, markdownText, tablewriter.WithRenderer(renderer.NewMarkdown())))
			m.write(drawn.String())
		case page.Extra:
			if m.shows(len(b) > 0) {
				m.draw(b)
			}
		case page.Either:
			m.draw(b.Text)
		case page.Details:
			if m.shows(b.Lengthy) && m.write("<details><summary>"+htmlText(b.Label)+"</summary>\n\n") {
				m.draw(b.Body)
				m.out.WriteString("</details>\n\n")
			}
		}
	}
}

// fenced returns a code block whose fence is longer than any in the text.
func fenced(text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "\n" + display.PrintableLines(text) + "\n" + fence + "\n\n"
}
