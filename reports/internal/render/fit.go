package render

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

const (
	terminalColumns = 80
	// narrowest is the least that text is wrapped to. Below it, a name takes too many lines.
	narrowest = 12
	// keysRoom is what the key columns may take of a table that is split, which leaves room for some figures.
	keysRoom = 44
)

// fitted returns a table as one or more that fit a terminal, with their text escaped.
// It wraps long text, and if that is not enough, moves columns to further tables.
func fitted(t page.Table) []page.Table {
	rows := escaped(t, display.Printable)
	if t.Keys == 0 {
		return []page.Table{{Header: rows[0], Rows: rows[1:]}}
	}
	blankRepeatedKeys(rows[1:], t.Keys)
	natural := make([]int, len(t.Header))
	for _, row := range rows {
		for column, cell := range row {
			natural[column] = max(natural[column], runewidth.StringWidth(cell))
		}
	}
	if widths := narrowed(natural, terminalColumns); span(widths) <= terminalColumns {
		return []page.Table{wrappedTable(rows, lo.Range(len(widths)), widths)}
	}
	keys := narrowed(natural[:t.Keys], keysRoom)
	var tables []page.Table
	for next := t.Keys; next < len(natural); {
		columns, widths := lo.Range(t.Keys), slices.Clone(keys)
		for ; next < len(natural) && (len(columns) == t.Keys || span(append(widths, natural[next])) <= terminalColumns); next++ {
			columns, widths = append(columns, next), append(widths, natural[next])
		}
		tables = append(tables, wrappedTable(rows, columns, narrowed(widths, terminalColumns)))
	}
	return tables
}

// blankRepeatedKeys leaves a key out while it and those before it are as in the row above.
func blankRepeatedKeys(rows [][]string, keys int) {
	for i := len(rows) - 1; i > 0; i-- {
		for column := 0; column < keys-1 && rows[i][column] == rows[i-1][column]; column++ {
			rows[i][column] = ""
		}
	}
}

// span is the width of a table: each column has a rule and two spaces, and one more rule ends it.
func span(widths []int) int {
	return lo.Sum(widths) + 3*len(widths) + 1
}

// narrowed takes from the widest columns until the table has that span, or none can give more.
func narrowed(widths []int, room int) []int {
	widths = lo.Map(widths, func(width, _ int) int { return min(width, room) })
	for span(widths) > room && slices.Max(widths) > narrowest {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

func wrappedTable(rows [][]string, columns, widths []int) page.Table {
	all := lo.Map(rows, func(row []string, _ int) []string {
		return lo.Map(columns, func(column, i int) string { return wrapped(row[column], widths[i]) })
	})
	return page.Table{Header: all[0], Rows: all[1:]}
}

func wrapped(text string, width int) string {
	return strings.Join(lines(text, width), "\n")
}

// lines breaks text at a space, or else after a separator, or else anywhere.
func lines(text string, width int) (all []string) {
	// Only the start is measured, so that a long text takes no quadratic time.
	const mostBytesInAColumn = 16
	for {
		line := runewidth.Truncate(text[:min(len(text), mostBytesInAColumn*(width+1))], width, "")
		if line == text || line == "" {
			return append(all, text)
		}
		// A space comes first, so that no minus is parted from its number.
		if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > 0 {
			line = line[:space]
		} else if separator := strings.LastIndexAny(line, "-_/:"); separator > 0 {
			line = line[:separator+1]
		}
		all, text = append(all, strings.TrimRight(line, " ")), strings.TrimLeft(text[len(line):], " ")
	}
}
