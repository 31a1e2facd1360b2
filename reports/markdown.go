package reports

import (
	"cmp"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"

	"github.com/respgauge/respgauge/internal/display"
)

// markdownRoom keeps a report under the 1 MiB that GitHub shows of a job summary.
const markdownRoom = 1_000_000

func writeMarkdown(w io.Writer, d *Document) error {
	m := &markdown{}
	m.heading(1, "respgauge report")
	m.out.WriteString("**" + d.headline() + "**\n\n")
	d.drawPage(m)
	if m.cut {
		m.out.WriteString("Parts were left out to fit a job summary. The HTML report has them all.\n")
	}
	_, err := io.WriteString(w, m.out.String())
	return cmp.Or(m.err, err)
}

type markdown struct {
	out strings.Builder
	err error
	cut bool
}

// write adds a whole block if there is room for it.
func (m *markdown) write(block string) (fits bool) {
	if fits = m.out.Len()+len(block) <= markdownRoom; fits {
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

func (m *markdown) heading(level int, text string) {
	m.write(strings.Repeat("#", level) + " " + markdownText(text) + "\n\n")
}

func (m *markdown) paragraph(text string) {
	m.write(listMarker.ReplaceAllString(strings.TrimSpace(markdownText(text)), `$1\$2`) + "\n\n")
}

func (m *markdown) preformatted(text string) {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	m.write(fence + "\n" + display.PrintableLines(text) + "\n" + fence + "\n\n")
}

func (m *markdown) details(d details) {
	if !d.lengthy && m.write("<details><summary>"+html.EscapeString(display.Printable(d.label))+"</summary>\n\n") {
		drawAll(m, d.body)
		m.out.WriteString("</details>\n\n")
	}
}

func (m *markdown) table(b table) {
	var drawn strings.Builder
	m.err = cmp.Or(m.err, writeTable(&drawn, b, markdownText, tablewriter.WithRenderer(renderer.NewMarkdown())))
	m.write(drawn.String())
}
