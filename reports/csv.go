package reports

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
)

// writeCSV writes one rectangular table. A document with several parts gets a
// leading "part" column and the union of their columns.
func writeCSV(w io.Writer, d *Document) error {
	parts := d.parts()
	var all table
	if len(parts) > 1 {
		all.header = []string{"part"}
	}
	tables := make([]table, len(parts))
	for i, p := range parts {
		tables[i] = p.records()
		for _, name := range tables[i].header {
			if !slices.Contains(all.header, name) {
				all.header = append(all.header, name)
			}
		}
	}
	for i, t := range tables {
		for _, cells := range t.rows {
			row := make([]string, len(all.header))
			row[0] = strings.ToLower(parts[i].title())
			for column, cell := range cells {
				row[slices.Index(all.header, t.header[column])] = cell
			}
			all.add(row...)
		}
	}
	all = all.mapCells(csvText)
	return csv.NewWriter(w).WriteAll(append([][]string{all.header}, all.rows...))
}

// csvText keeps a spreadsheet from taking text for a formula.
func csvText(cell string) string {
	cell = display.Printable(cell)
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
