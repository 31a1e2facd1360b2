package reports

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
)

var (
	//go:embed report.css
	styleSheet string
	//go:embed report.js
	script string
)

// writeHTML writes a page that loads nothing, and whose policy lets no script
// run but its own.
func writeHTML(w io.Writer, d *Document) error {
	p := &htmlPage{}
	digest := sha256.Sum256([]byte(script))
	fmt.Fprintf(&p.out, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<title>respgauge report</title>
<style>
%s</style>
<h1>respgauge report</h1>
<p class="headline outcome-%d">%s</p>
`, base64.StdEncoding.EncodeToString(digest[:]), styleSheet, d.Outcome(), d.headline())
	d.drawPage(p)
	fmt.Fprintf(&p.out, "<script>%s</script>\n</html>\n", script)
	_, err := io.WriteString(w, p.out.String())
	return err
}

type htmlPage struct {
	out strings.Builder
}

func htmlText(text string) string {
	return html.EscapeString(display.Printable(text))
}

func (p *htmlPage) heading(level int, text string) {
	fmt.Fprintf(&p.out, "<h%d>%s</h%[1]d>\n", level, htmlText(text))
}

func (p *htmlPage) paragraph(text string) {
	fmt.Fprintf(&p.out, "<p>%s</p>\n", htmlText(text))
}

func (p *htmlPage) preformatted(text string) {
	fmt.Fprintf(&p.out, "<pre>%s</pre>\n", html.EscapeString(display.PrintableLines(text)))
}

func (p *htmlPage) details(d details) {
	fmt.Fprintf(&p.out, "<details><summary>%s</summary>\n", htmlText(d.label))
	drawAll(p, d.body)
	p.out.WriteString("</details>\n")
}

func (p *htmlPage) table(b table) {
	p.tableWith(b, nil)
}

// tableWith ends each row with a cell of markup, if there is a source of that.
func (p *htmlPage) tableWith(b table, markup func(row int) string) {
	classes := map[int]string{}
	for column := range b.header {
		if b.numeric(column) {
			classes[column] = ` class="figure"`
		}
	}
	writeRow := func(tag string, cells []string) {
		p.out.WriteString("\n<tr>")
		for column, cell := range cells {
			fmt.Fprintf(&p.out, "<%s%s>%s</%[1]s>", tag, classes[column], htmlText(cell))
		}
	}
	p.out.WriteString(`<div class="scroll"><table><thead>`)
	writeRow("th", b.header)
	p.out.WriteString("<tbody>")
	for i, row := range b.rows {
		writeRow("td", row)
		if markup != nil {
			p.out.WriteString("<td>" + markup(i) + "</td>")
		}
	}
	p.out.WriteString("</table></div>\n")
}

func (d *Document) drawVerdicts(p *htmlPage) {
	p.out.WriteString(`<ul class="verdicts">`)
	for _, part := range d.parts() {
		for _, v := range part.summary() {
			fmt.Fprintf(&p.out, `<li class="outcome-%d"><b>%s</b><span><strong>%s</strong> <code>%s</code><br>%s</span></li>`+"\n",
				v.outcome, v.mark(), part.title(), htmlText(v.subject), htmlText(v.text))
		}
	}
	p.out.WriteString("</ul>\n")
}
