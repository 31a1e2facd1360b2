package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

var (
	//go:embed report.css
	styleSheet string
	//go:embed report.js
	script string
)

// HTML writes a page that loads nothing, and whose policy lets no script
// run but its own.
func HTML(w io.Writer, p page.Page) error {
	h := &htmlPage{}
	digest := sha256.Sum256([]byte(script))
	h.printf(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<title>respgauge report</title>
<style>
%s</style>
<h1>respgauge report</h1>
`, base64.StdEncoding.EncodeToString(digest[:]), styleSheet)
	before, after := p.Around()
	if p.HeadlineLeads {
		h.headline(p)
		h.verdicts(before)
	}
	h.draw(p.Body)
	if len(after) > 0 {
		h.printf("<h2>Summary</h2>\n")
	}
	if !p.HeadlineLeads {
		h.headline(p)
	}
	h.verdicts(after)
	h.draw(p.Footer)
	h.printf("<script>%s</script>\n</html>\n", script)
	_, err := io.WriteString(w, h.out.String())
	return err
}

type htmlPage struct {
	out strings.Builder
}

// printf writes markup, so text goes through htmlText first.
func (h *htmlPage) printf(format string, args ...any) {
	fmt.Fprintf(&h.out, format, args...)
}

func htmlText(text string) string {
	return html.EscapeString(display.Printable(text))
}

func (h *htmlPage) headline(p page.Page) {
	h.printf(`<p class="headline outcome-%d">%s</p>`+"\n", p.Status, htmlText(p.Headline))
}

func (h *htmlPage) verdicts(verdicts []page.Verdict) {
	if len(verdicts) == 0 {
		return
	}
	h.printf(`<ul class="verdicts">`)
	for _, v := range verdicts {
		h.printf(`<li class="outcome-%d"><b>%s</b><span><strong>%s</strong> <code>%s</code> %s</span></li>`+"\n",
			v.Status, htmlText(v.Mark), htmlText(v.Part), htmlText(v.Subject), htmlText(v.Text))
	}
	h.printf("</ul>\n")
}

func (h *htmlPage) draw(blocks []page.Block) {
	for _, block := range blocks {
		switch b := block.(type) {
		case page.Title:
			h.printf("<h2>%s</h2>\n", htmlText(string(b)))
		case page.Heading:
			h.printf("<h3>%s</h3>\n", htmlText(string(b)))
		case page.Lead:
			h.printf(`<p class="lead">%s</p>`+"\n", htmlText(string(b)))
		case page.Paragraph:
			h.printf("<p>%s</p>\n", htmlText(string(b)))
		case page.Preformatted:
			h.printf("<pre>%s</pre>\n", html.EscapeString(display.PrintableLines(string(b))))
		case page.Table:
			h.table(b)
		case page.Extra:
			h.draw(b)
		case page.Either:
			h.draw(b.HTML)
		case page.Details:
			h.printf("<details><summary>%s</summary>\n", htmlText(b.Label))
			h.draw(b.Body)
			h.printf("</details>\n")
		case page.Charts:
			h.printf(`<div class="charts">`)
			for _, c := range b {
				h.chart(c)
			}
			h.printf("</div>\n")
		case page.Scorecards:
			h.scorecards(b)
		case page.Matrix:
			h.matrix(b)
		case page.FileMap:
			h.fileMap(b)
		}
	}
}

func (h *htmlPage) table(t page.Table) {
	classes := map[int]string{}
	for column := range t.Header {
		if numeric(t, column) {
			classes[column] = ` class="figure"`
		}
	}
	writeRow := func(tag string, cells []string) {
		h.printf("\n<tr>")
		for column, cell := range cells {
			h.printf("<%s%s>%s</%[1]s>", tag, classes[column], htmlText(cell))
		}
	}
	h.printf(`<div class="scroll"><table><thead>`)
	writeRow("th", t.Header)
	h.printf("<tbody>")
	drawings := drawIntervals(t.Intervals)
	for i, row := range t.Rows {
		writeRow("td", row)
		if i < len(drawings) {
			h.printf("<td>%s</td>", drawings[i])
		}
	}
	h.printf("</table></div>\n")
}
