package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/respgauge/respgauge/internal/display"
)

// writeTerminal puts the verdict last, where the eye is when the output ends.
func writeTerminal(w io.Writer, d *Document) error {
	t := &terminal{}
	d, _ = d.nicknamed()
	d.drawParts(t)
	for _, p := range d.parts() {
		for _, v := range p.summary() {
			fmt.Fprintf(&t.out, "%-5s %s, %s: %s\n", v.mark(), p.title(), display.Printable(v.subject), display.Printable(v.text))
		}
	}
	t.out.WriteString(d.headline() + "\n")
	_, err := io.WriteString(w, t.out.String())
	return cmp.Or(t.err, err)
}

type terminal struct {
	out strings.Builder
	err error
}

func (t *terminal) heading(level int, text string) {
	rule := "-"
	if level <= 2 {
		rule = "="
	}
	text = display.Printable(text)
	t.out.WriteString(text + "\n" + strings.Repeat(rule, min(utf8.RuneCountInString(text), 80)) + "\n")
}

func (t *terminal) paragraph(text string) {
	t.out.WriteString(display.Printable(text) + "\n\n")
}

func (t *terminal) preformatted(text string) {
	t.out.WriteString("  " + strings.ReplaceAll(display.PrintableLines(text), "\n", "\n  ") + "\n\n")
}

func (t *terminal) details(d details) {
	if !d.lengthy {
		t.out.WriteString(display.Printable(d.label) + "\n")
		drawAll(t, d.body)
	}
}

func (t *terminal) table(b table) {
	t.err = cmp.Or(t.err, writeTable(&t.out, b, display.Printable))
}

// writeTable draws a table for the terminal or, given its renderer, for Markdown.
func writeTable(out *strings.Builder, b table, escape func(string) string, options ...tablewriter.Option) error {
	alignment := make(tw.Alignment, len(b.header))
	for column := range alignment {
		alignment[column] = tw.AlignLeft
		if b.numeric(column) {
			alignment[column] = tw.AlignRight
		}
	}
	writer := tablewriter.NewTable(out, append(options,
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithAlignment(alignment),
	)...)
	b = b.mapCells(escape)
	writer.Header(b.header)
	err := cmp.Or(writer.Bulk(b.rows), writer.Render())
	out.WriteString("\n")
	return err
}
