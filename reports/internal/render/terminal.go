// Package render writes pages and tables in each format, and is the one place
// where their text is escaped. It knows nothing of what they say.
package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// Terminal puts the verdict last, where the eye is when the output ends.
func Terminal(w io.Writer, p page.Page) error {
	t := &terminal{verbose: p.Verbose}
	t.draw(p.Opening)
	t.draw(p.Body)
	for _, v := range p.Verdicts {
		t.line(fmt.Sprintf("%-5s %s, %s: %s", v.Mark, v.Part, v.Subject, v.Text))
	}
	t.line(p.Headline)
	_, err := io.WriteString(w, t.out.String())
	return cmp.Or(t.err, err)
}

type terminal struct {
	out     strings.Builder
	err     error
	verbose bool
}

func (t *terminal) draw(blocks []page.Block) {
	for _, block := range blocks {
		switch b := block.(type) {
		case page.Title:
			t.underline(string(b), "=")
		case page.Heading:
			t.underline(string(b), "-")
		case page.Lead:
			t.paragraph(string(b))
		case page.Paragraph:
			t.paragraph(string(b))
		case page.Hint:
			if !t.verbose {
				t.paragraph(string(b))
			}
		case page.Preformatted:
			t.out.WriteString("  " + strings.ReplaceAll(display.PrintableLines(string(b)), "\n", "\n  ") + "\n\n")
		case page.Table:
			for _, part := range fitted(b) {
				t.err = cmp.Or(t.err, writeTable(&t.out, part, alreadyEscaped))
			}
		case page.Either:
			t.draw(b.Text)
		case page.Details:
			if !b.Lengthy || t.verbose {
				t.line(b.Label)
				t.draw(b.Body)
			}
		}
	}
}

func alreadyEscaped(text string) string { return text }

func (t *terminal) paragraph(text string) {
	t.out.WriteString(display.Printable(text) + "\n\n")
}

func (t *terminal) line(text string) {
	t.out.WriteString(display.Printable(text) + "\n")
}

func (t *terminal) underline(text, rule string) {
	t.line(text)
	t.line(strings.Repeat(rule, min(width(text), 80)))
}

// width is the number of characters that text is shown in.
func width(text string) int {
	return utf8.RuneCountInString(display.Printable(text))
}
