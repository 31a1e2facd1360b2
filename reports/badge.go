package reports

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/respgauge/respgauge/internal/display"
)

// writeBadge writes an SVG of the outcome, or for one server's conformance, of
// the share of specs that it passes.
func writeBadge(w io.Writer, d *Document) error {
	const green, red, amber = "#1a7f37", "#cf222e", "#9a6700"
	label, message, colour := "respgauge", "incomplete", amber
	switch d.Outcome() {
	case Clean:
		message, colour = "passing", green
	case Findings:
		message, colour = "failing", red
	}
	if colour != amber && len(d.Conformance) == 1 && d.Conformance[0].Stopped == "" {
		run := d.Conformance[0]
		label, message = run.Profile+" conformance", run.Counts().share()
	}
	width := func(text string) int { return 7*utf8.RuneCountInString(display.Printable(text)) + 12 }
	left, right := width(label), width(message)
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img">
<title>%[2]s: %[3]s</title>
<rect width="%[1]d" height="20" rx="3" fill="#444d56"/><rect x="%[4]d" width="%[5]d" height="20" rx="3" fill="%[6]s"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="%[7]d" y="14">%[2]s</text><text x="%[8]d" y="14">%[3]s</text>
</g>
</svg>
`, left+right, htmlText(label), htmlText(message), left, right, colour, left/2, left+right/2)
	return err
}
