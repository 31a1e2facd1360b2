package reports

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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

// Printable returns text as one line that a terminal shows as it is: control
// characters, direction overrides and invalid UTF-8 become escapes.
func Printable(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(text[:size])
		} else {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// PrintableLines is Printable for each line of text.
func PrintableLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// thousands writes 1234567 as "1,234,567".
func thousands[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
