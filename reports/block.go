package reports

import (
	"regexp"
)

// block is a piece of a report. Its text is raw: each format escapes it.
type block interface {
	draw(on canvas)
}

// canvas is a format that people read.
type canvas interface {
	heading(level int, text string)
	paragraph(text string)
	preformatted(text string)
	table(t table)
	details(d details)
}

type (
	// heading opens a section within a part.
	heading string
	// paragraph is one line of prose.
	paragraph string
	// preformatted keeps its lines and spacing, such as commands to paste.
	preformatted string

	// table aligns its numeric columns to the right by itself.
	table struct {
		header []string
		rows   [][]string
	}

	// details is folded under its label where the format can fold. If it is
	// lengthy, only HTML shows it.
	details struct {
		label   string
		body    []block
		lengthy bool
	}

	// picture is drawn in HTML. The other formats show what stands in for it.
	picture struct {
		html    func(*htmlPage)
		instead []block
	}
)

func (b heading) draw(on canvas)      { on.heading(3, string(b)) }
func (b paragraph) draw(on canvas)    { on.paragraph(string(b)) }
func (b preformatted) draw(on canvas) { on.preformatted(string(b)) }
func (b table) draw(on canvas)        { on.table(b) }
func (b details) draw(on canvas)      { on.details(b) }

func (b picture) draw(on canvas) {
	if page, isHTML := on.(*htmlPage); isHTML {
		b.html(page)
	} else {
		drawAll(on, b.instead)
	}
}

func drawAll(on canvas, blocks []block) {
	for _, b := range blocks {
		b.draw(on)
	}
}

func (b *table) add(cells ...string) {
	b.rows = append(b.rows, cells)
}

var figure = regexp.MustCompile(`^([-+±]?[\d,.]+ ?(%|x|×|[nµm]?s|[KMGT]?i?B)?|-?)$`)

// numeric reports whether a column holds only figures.
func (b table) numeric(column int) bool {
	for _, row := range b.rows {
		if column < len(row) && !figure.MatchString(row[column]) {
			return false
		}
	}
	return column > 0
}

// mapCells returns the table with f applied to every cell.
func (b table) mapCells(f func(string) string) table {
	mapRow := func(row []string) []string {
		mapped := make([]string, len(row))
		for i, cell := range row {
			mapped[i] = f(cell)
		}
		return mapped
	}
	mapped := table{header: mapRow(b.header)}
	for _, row := range b.rows {
		mapped.add(mapRow(row)...)
	}
	return mapped
}
