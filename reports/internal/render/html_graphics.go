package render

import (
	"cmp"
	"fmt"
	"math"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// drawIntervals puts them all on one scale around zero. It is logarithmic, so
// that half and double lie equally far out.
func drawIntervals(intervals []page.Interval) (drawings []string) {
	distance := func(change float64) float64 { return math.Log1p(max(change, -0.999)) }
	widest := 0.01
	for _, i := range intervals {
		widest = max(widest, math.Abs(distance(i.Change)))
	}
	// A very wide interval runs off the edge, or it would squeeze all the others.
	place := func(change float64) float64 { return max(0, min(100, 50+35*distance(change)/widest)) }
	for _, i := range intervals {
		drawings = append(drawings, fmt.Sprintf(`<svg class="interval" viewBox="-4 0 108 16" style="color:var(--%s)" aria-hidden="true">`+
			`<path class="grid" d="M50 0V16"/><g class="series"><path d="M%.1f 8H%.1f"/><circle cx="%.1f" cy="8" r="2.5"/></g></svg>`,
			htmlText(cmp.Or(i.Tone, "faint")), place(i.Low), place(i.High), place(i.Change)))
	}
	return drawings
}

func (h *htmlPage) fileMap(m page.FileMap) {
	h.printf(`<figure><figcaption>%s</figcaption><div class="map">`, htmlText(m.Path))
	for _, span := range m.Damage {
		left := min(100*display.Ratio(span.Offset, m.Bytes), 99.7)
		h.printf(`<i class="fail" style="left:%.2f%%;width:%.2f%%" title="offset %s: %s"></i>`,
			left, min(100*display.Ratio(span.Length, m.Bytes), 100-left), display.Number(span.Offset), htmlText(span.Text))
	}
	h.printf(`</div><small class="scale"><span>0</span><span>%s</span></small></figure>`+"\n", display.Count(m.Bytes, "byte"))
}

func (h *htmlPage) scorecards(cards page.Scorecards) {
	for _, card := range cards {
		h.printf(`<div class="scorecard"><div><b>%s</b><small>%s</small></div>`, htmlText(card.Name), htmlText(card.Note))
		for _, s := range card.Scores {
			h.printf(`<div><small>%s</small><strong>%s</strong><span class="bar">`, htmlText(s.Label), htmlText(s.Figure))
			h.barPart("pass", 100*s.Share)
			h.barPart(lo.Ternary(s.Detail == "", "skipped", "fail"), 100*(1-s.Share))
			h.printf(`</span><small>%s</small></div>`, htmlText(s.Detail))
		}
		h.printf("</div>\n")
	}
}

// barPart leaves out a part of no size, since any other is drawn wide enough to be seen.
func (h *htmlPage) barPart(class string, size float64) {
	if size > 0 {
		h.printf(`<i class="%s" style="flex:%.4g"></i>`, htmlText(class), size)
	}
}

// matrix starts with a form by which report.js filters the rows.
func (h *htmlPage) matrix(m page.Matrix) {
	h.printf(`<form class="filter" hidden><input type="search" aria-label="Search" placeholder="Search commands and failures">` +
		`<select aria-label="Verdict"><option value="">Every verdict`)
	h.each("<option>%s", m.Filters)
	h.printf(`</select><output></output></form><div class="matrix" style="--targets:%d"><div class="row"><b>Rules that hold</b>`, len(m.Targets))
	h.each("<b>%s</b>", m.Targets)
	h.printf("</div>\n")
	for _, row := range m.Rows {
		h.matrixRow("area", row, m.Legend)
	}
	h.printf(`</div><p class="legend">`)
	h.each(`<span><i class="%s"></i>%[1]s</span>`, m.Legend)
	h.printf("</p>\n")
}

func (h *htmlPage) each(format string, texts []string) {
	for _, text := range texts {
		h.printf(format, htmlText(text))
	}
}

func (h *htmlPage) matrixRow(class string, row page.Row, legend []string) {
	h.printf(`<details class="%s"><summary class="row"><span>%s</span>`, class, htmlText(row.Name))
	for _, cell := range row.Cells {
		h.printf(`<span title="%s">%s <small>%s</small><span class="bar">`, htmlText(cell.Tooltip), htmlText(cell.Percent), htmlText(cell.Detail))
		for i, count := range cell.Counts {
			h.barPart(legend[i], float64(count))
		}
		h.printf("</span></span>")
	}
	h.printf("</summary>\n")
	for _, inner := range row.Rows {
		h.matrixRow("command", inner, legend)
	}
	for _, cause := range row.Causes {
		h.printf(`<details class="cause" data-verdict="%s"><summary><i class="%[1]s"></i><b>%[1]s</b> %s</summary>`, htmlText(cause.Verdict), htmlText(cause.Text))
		h.draw(cause.Evidence)
		h.printf("</details>\n")
	}
	if len(row.Rows)+len(row.Causes) == 0 {
		h.printf("<p>Every spec passed.</p>\n")
	}
	h.printf("</details>\n")
}
