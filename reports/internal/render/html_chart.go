package render

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

const (
	// chartWidth is that of every drawing. Its height follows from what it holds.
	chartWidth = 360
	// The plot of a line chart lies between these, and is so high.
	plotLeft, plotRight, plotHeight = 52, 338, 170
	// Bars begin and can end at these, and each takes so much height with its name.
	barsLeft, barsRight, barPitch = 6, 344, 34
	lineHeight                    = 15
)

// dashes tell lines apart where their colours do not, as in print.
var dashes = [page.SeriesColours]string{"none", "7 3", "2 2", "9 3 2 3", "4 4", "12 3", "1 4", "6 2 1 2 1 2"}

// drawing is a chart's SVG, which grows downwards. All that a reader needs is inside
// it, so that it can be saved alone.
type drawing struct {
	htmlPage
	bottom int
}

// chart is inline SVG, so that its colours are the page's, light or dark, and its text stays text.
func (h *htmlPage) chart(c page.Chart) {
	d := &drawing{}
	// A title's bold letters are wider.
	d.textLines("title", 0, c.Title, chartWidth*0.9)
	if len(c.Bars) > 0 {
		d.bars(c)
	} else {
		d.plot(c)
		d.legend(c.Series)
	}
	h.printf(`<figure><svg viewBox="0 0 %d %d" role="img" aria-label="%s">%s</svg></figure>`+"\n", chartWidth, d.bottom+6, htmlText(c.Title), d.out.String())
}

// textLines adds text that is wrapped to a width.
func (d *drawing) textLines(class string, left int, text string, width float64) {
	for _, line := range lines(display.Printable(text), int(width/charWidth)) {
		d.bottom += lineHeight
		d.printf(`<text class="%s" x="%d" y="%d">%s</text>`, class, left, d.bottom, html.EscapeString(line))
	}
}

func colour(n int) string {
	return fmt.Sprintf("color:var(--series-%d)", n%page.SeriesColours)
}

func (d *drawing) bars(c page.Chart) {
	var ends []float64
	for _, bar := range c.Bars {
		// A very wide interval runs off the edge, or it would squeeze all the bars.
		ends = append(ends, bar.Value, min(bar.High, 1.5*bar.Value))
	}
	x := fit(c.X, ends, barsLeft, barsRight)
	d.bottom += 4
	for _, bar := range c.Bars {
		d.textLines("name", barsLeft, bar.Name, max(chartWidth/3, barsRight-barsLeft-charWidth*float64(width(bar.Text)+1)))
		d.printf(`<text class="name" x="%d" y="%d" text-anchor="end">%s</text>`, barsRight, d.bottom, htmlText(bar.Text))
		d.printf(`<rect class="track" x="%d" y="%d" width="%d" height="12"/>`, barsLeft, d.bottom+4, barsRight-barsLeft)
		d.printf(`<rect style="%s" fill="currentColor" x="%d" y="%d" width="%.1f" height="12"/>`, colour(bar.Colour), barsLeft, d.bottom+4, max(0, x.place(bar.Value)-barsLeft))
		if bar.High > 0 {
			d.whisker(x.place(bar.Low), x.place(bar.High), d.bottom+10)
		}
		d.bottom += barPitch - lineHeight
	}
	for _, tick := range x.ticks {
		d.printf(`<path class="grid" d="M%.1f %dv4"/>`, x.place(tick), d.bottom)
	}
	d.axisAcross(c.X, x)
}

// whisker has no cap at an end that lies beyond the edge.
func (d *drawing) whisker(low, high float64, y int) {
	d.printf(`<path class="whisker" d="M%.1f %dv8m0 -4H%.1f`, low, y-4, min(high, barsRight))
	if high <= barsRight {
		d.printf("m0 -4v8")
	}
	d.printf(`"/>`)
}

func (d *drawing) plot(c page.Chart) {
	xs, ys := []float64{}, []float64{c.Limit.Value}
	for _, s := range c.Series {
		for _, at := range s.Points {
			xs, ys = append(xs, at.X), append(ys, at.Y)
		}
	}
	d.textLines("unit", 0, c.Y.Name, chartWidth)
	top := d.bottom + 12
	d.bottom = top + plotHeight
	x, y := fit(c.X, xs, plotLeft, plotRight), fit(c.Y, ys, float64(d.bottom), float64(top))
	for _, tick := range x.ticks {
		d.printf(`<path class="grid" d="M%.1f %dV%d"/>`, x.place(tick), top, d.bottom)
	}
	for _, tick := range y.ticks {
		d.printf(`<path class="grid" d="M%d %.1fH%d"/><text x="%d" y="%.1[2]f" dy="4" text-anchor="end">%[5]s</text>`,
			plotLeft, y.place(tick), plotRight, plotLeft-5, htmlText(c.Y.Label(tick)))
	}
	for _, s := range c.Series {
		d.series(s, x, y)
	}
	if limit := c.Limit; limit.Value > 0 {
		d.printf(`<path class="whisker" d="M%d %.1fH%d"/><text class="name" x="%d" y="%.1[2]f" dy="13" text-anchor="end">%[5]s</text>`,
			plotLeft, y.place(limit.Value), plotRight, plotRight-4, htmlText(limit.Name))
	}
	d.axisAcross(c.X, x)
}

func (d *drawing) series(s page.Series, x, y scale) {
	const mostDots = 16
	var line strings.Builder
	d.printf(`<g class="series" style="%s"><title>%s</title>`, colour(s.Colour), htmlText(s.Name))
	for _, at := range s.Points {
		fmt.Fprintf(&line, "%.1f,%.1f ", x.place(at.X), y.place(at.Y))
		if len(s.Points) <= mostDots {
			d.printf(`<circle cx="%.1f" cy="%.1f" r="1.5"/>`, x.place(at.X), y.place(at.Y))
		}
	}
	d.printf(`<polyline stroke-dasharray="%s" points="%s"/></g>`, dashes[s.Colour%page.SeriesColours], line.String())
}

// legend sets the names side by side while they fit.
func (d *drawing) legend(all []page.Series) {
	const sample, gap = 26, 12
	left := chartWidth
	for _, s := range all {
		if len(s.Points) == 0 {
			continue
		}
		needs := sample + int(charWidth)*width(s.Name)
		if left+needs > chartWidth {
			left = 0
		} else {
			d.bottom -= lineHeight
		}
		d.printf(`<g class="series" style="%s"><path stroke-dasharray="%s" d="M%d %dh%d"/></g>`,
			colour(s.Colour), dashes[s.Colour%page.SeriesColours], left, d.bottom+lineHeight-4, sample-4)
		d.textLines("name", left+sample, s.Name, chartWidth-sample)
		left += needs + gap
	}
}

func (d *drawing) axisAcross(a page.Axis, s scale) {
	d.bottom += lineHeight
	d.labelsAcross(a, s)
	d.bottom += lineHeight
	d.printf(`<text x="%d" y="%d" text-anchor="middle">%s</text>`, chartWidth/2, d.bottom, htmlText(a.Name))
	d.bottom += 4
}

// charWidth is that of a digit in the widest of the usual fonts.
const charWidth = 7.0

// labelsAcross keeps the labels of a horizontal axis inside the drawing, and
// leaves out each that would touch the one before it.
func (d *drawing) labelsAcross(a page.Axis, s scale) {
	free := 0.0
	for _, tick := range s.ticks {
		text := a.Label(tick)
		half := charWidth * float64(len(text)) / 2
		if middle := min(s.place(tick), chartWidth-half); middle-half >= free {
			d.printf(`<text x="%.1f" y="%d" text-anchor="middle">%s</text>`, middle, d.bottom, htmlText(text))
			free = middle + half + charWidth
		}
	}
}

// scale is an axis fitted to values and to a stretch of the drawing.
type scale struct {
	ticks []float64
	place func(float64) float64
}

func fit(a page.Axis, values []float64, from, to float64) scale {
	least, most := math.Inf(1), 0.0
	for _, v := range values {
		if v > 0 {
			least, most = min(least, v), max(most, v)
		}
	}
	if most == 0 {
		least, most = 1, 1
	}
	var ticks []float64
	if a.Log {
		first := math.Floor(math.Log10(least))
		last := max(first+1, math.Ceil(math.Log10(most)-1e-9))
		for power := first; power <= last; power++ {
			ticks = append(ticks, math.Pow(10, power))
		}
		if len(ticks) == 2 {
			// One power of ten alone gives nothing to read a value by.
			ticks = []float64{ticks[0], 2 * ticks[0], 5 * ticks[0], ticks[1]}
		}
		if len(a.Ticks) > 1 {
			ticks, first, last = a.Ticks, math.Log10(a.Ticks[0]), math.Log10(a.Ticks[len(a.Ticks)-1])
		}
		return scale{ticks, func(v float64) float64 {
			return from + (to-from)*(max(math.Log10(v), first)-first)/(last-first)
		}}
	}
	step := roundStep(most)
	steps := math.Ceil(most / step)
	for i := 0.0; i <= steps; i++ {
		ticks = append(ticks, i*step)
	}
	return scale{ticks, func(v float64) float64 { return from + (to-from)*v/(steps*step) }}
}

// roundStep returns 1, 2 or 5 times a power of ten that cuts span into at most five.
func roundStep(span float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(span)))
	for _, step := range []float64{0.2, 0.5, 1} {
		if span <= 5*step*unit {
			return step * unit
		}
	}
	return 2 * unit
}
