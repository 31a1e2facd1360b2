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
	t := &terminal{brevity: brevity{verbose: p.Verbose}}
	t.draw(p.Body)
	if t.hasMore {
		t.paragraph(string(p.More))
	}
	for _, v := range p.Verdicts {
		t.line(fmt.Sprintf("%-5s %s, %s: %s", v.Mark, v.Part, v.Subject, v.Text))
	}
	t.line(p.Headline)
	_, err := io.WriteString(w, t.out.String())
	return cmp.Or(t.err, err)
}

type terminal struct {
	brevity
	out strings.Builder
	err error
}

// brevity decides what plain text leaves out, and remembers whether it has.
type brevity struct {
	verbose, hasMore bool
}

func (b *brevity) shows(isLengthy bool) bool {
	isLeftOut := isLengthy && !b.verbose
	b.hasMore = b.hasMore || isLeftOut
	return !isLeftOut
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
		case page.Extra:
			if t.shows(len(b) > 0) {
				t.draw(b)
			}
		case page.Either:
			t.draw(b.Text)
		case page.Details:
			if t.shows(b.Lengthy) {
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
