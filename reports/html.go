package reports

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"
)

//go:embed report.css
var styleSheet string

func writeHTML(w io.Writer, d *Document) error {
	p := &htmlPage{}
	fmt.Fprintf(&p.out, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>respgauge report</title>
<style>
%s</style>
<h1>respgauge report</h1>
<p class="headline outcome-%d">%s</p>
`, styleSheet, d.Outcome(), d.headline())
	d.drawPage(p)
	p.out.WriteString("</html>\n")
	_, err := io.WriteString(w, p.out.String())
	return err
}

type htmlPage struct {
	out strings.Builder
}

func htmlText(text string) string {
	return html.EscapeString(Printable(text))
}

func (p *htmlPage) heading(level int, text string) {
	fmt.Fprintf(&p.out, "<h%d>%s</h%[1]d>\n", level, htmlText(text))
}

func (p *htmlPage) paragraph(text string) {
	fmt.Fprintf(&p.out, "<p>%s</p>\n", htmlText(text))
}

func (p *htmlPage) preformatted(text string) {
	fmt.Fprintf(&p.out, "<pre>%s</pre>\n", html.EscapeString(PrintableLines(text)))
}

func (p *htmlPage) details(d details) {
	fmt.Fprintf(&p.out, "<details><summary>%s</summary>\n", htmlText(d.label))
	drawAll(p, d.body)
	p.out.WriteString("</details>\n")
}

func (p *htmlPage) table(b table) {
	classes := map[int]string{}
	for column := range b.header {
		if b.numeric(column) {
			classes[column] = ` class="figure"`
		}
	}
	writeRow := func(tag string, cells []string) {
		p.out.WriteString("<tr>")
		for column, cell := range cells {
			fmt.Fprintf(&p.out, "<%s%s>%s</%[1]s>", tag, classes[column], htmlText(cell))
		}
		p.out.WriteString("</tr>\n")
	}
	p.out.WriteString(`<div class="scroll"><table>`)
	writeRow("th", b.header)
	for _, row := range b.rows {
		writeRow("td", row)
	}
	p.out.WriteString("</table></div>\n")
}
