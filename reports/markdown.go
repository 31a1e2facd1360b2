package reports

import (
	"cmp"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
)

func writeMarkdown(w io.Writer, d *Document) error {
	m := &markdown{}
	m.heading(1, "respgauge report")
	m.out.WriteString("**" + d.headline() + "**\n\n")
	d.drawPage(m)
	_, err := io.WriteString(w, m.out.String())
	return cmp.Or(m.err, err)
}

type markdown struct {
	out strings.Builder
	err error
}

var (
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]")
	autolink   = regexp.MustCompile(`(?i)(https?|ftp|www)([:.])`)
	listMarker = regexp.MustCompile(`^(\d*)([-+=]|[.)]( |$))`)
	backticks  = regexp.MustCompile("`+")
)

func markdownText(text string) string {
	text = markup.ReplaceAllString(Printable(text), `\$0`)
	return autolink.ReplaceAllString(text, `$1\$2`)
}

func (m *markdown) heading(level int, text string) {
	m.out.WriteString(strings.Repeat("#", level) + " " + markdownText(text) + "\n\n")
}

func (m *markdown) paragraph(text string) {
	m.out.WriteString(listMarker.ReplaceAllString(strings.TrimSpace(markdownText(text)), `$1\$2`) + "\n\n")
}

func (m *markdown) preformatted(text string) {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	m.out.WriteString(fence + "\n" + PrintableLines(text) + "\n" + fence + "\n\n")
}

func (m *markdown) details(d details) {
	if !d.lengthy {
		m.out.WriteString("<details><summary>" + html.EscapeString(Printable(d.label)) + "</summary>\n\n")
		drawAll(m, d.body)
		m.out.WriteString("</details>\n\n")
	}
}

func (m *markdown) table(b table) {
	m.err = cmp.Or(m.err, writeTable(&m.out, b, markdownText, tablewriter.WithRenderer(renderer.NewMarkdown())))
}
