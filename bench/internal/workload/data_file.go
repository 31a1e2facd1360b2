package workload

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
)

// longestDataFile bounds a file that is held in memory.
const longestDataFile = 1 << 30

// dataValues is one column of a data file. A plain list has no heading.
type dataValues struct {
	heading string
	values  []string
}

// readDataFile reads a table if the name ends in .csv or .tsv, and otherwise a value from each line.
func readDataFile(path string) ([]dataValues, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(decoded(file), longestDataFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > longestDataFile {
		return nil, fmt.Errorf("%s is longer than %s", path, display.Bytes(longestDataFile))
	}
	parse := parseList
	if slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(path))) {
		parse = parseTable
	}
	columns, err := parse(path, text)
	if err == nil && (len(columns) == 0 || len(columns[0].values) == 0) {
		return nil, fmt.Errorf("%s has no values", path)
	}
	return columns, err
}

func parseList(path string, text []byte) ([]dataValues, error) {
	var values []string
	err := eachLine(path, bytes.NewReader(text), func(line, _ string) error {
		values = append(values, line)
		return nil
	})
	return []dataValues{{values: values}}, err
}

var (
	lineEnd = regexp.MustCompile(`\r\n?`)
	// separatorLine is how a file tells Excel its separator.
	separatorLine = regexp.MustCompile(`^(?i)sep=.\n`)
	quoted        = regexp.MustCompile(`"[^"]*"`)
	notInName     = regexp.MustCompile(`[^a-z0-9]+`)
)

// parseTable reads CSV whose first row names the columns.
func parseTable(path string, text []byte) ([]dataValues, error) {
	text = separatorLine.ReplaceAll(lineEnd.ReplaceAll(text, []byte("\n")), []byte("\n"))
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma, rows.FieldsPerRecord = separatorOf(text), -1
	// Trimming would swallow a tab that separates.
	rows.TrimLeadingSpace = rows.Comma != '\t'
	var columns []dataValues
	for {
		row, err := rows.Read()
		if mistake, isMistake := errors.AsType[*csv.ParseError](err); isMistake {
			return nil, fmt.Errorf("%s:%d: %w", path, mistake.StartLine, mistake.Err)
		} else if err != nil {
			// A column without a heading has no placeholder.
			return slices.DeleteFunc(columns, func(c dataValues) bool { return c.heading == "" }), nil
		}
		row = lo.Map(row, func(cell string, _ int) string { return strings.TrimSpace(cell) })
		filled := len(lo.DropRightWhile(row, lo.IsEmpty[string]))
		switch {
		case filled == 0:
		case columns == nil:
			columns = lo.Map(row[:filled], func(heading string, _ int) dataValues {
				return dataValues{heading: strings.Trim(notInName.ReplaceAllString(strings.ToLower(heading), "_"), "_")}
			})
		case filled > len(columns) || len(row) < len(columns):
			line, _ := rows.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: the row has %s, and the first row, which names the columns, has %d", path, line, display.Count(len(row), "field"), len(columns))
		default:
			for i := range columns {
				columns[i].values = append(columns[i].values, row[i])
			}
		}
	}
}

// separatorOf returns whichever of the usual separators the first row has most of.
func separatorOf(text []byte) rune {
	headings, _, _ := bytes.Cut(bytes.TrimLeft(text, "\n "), []byte("\n"))
	bare := string(quoted.ReplaceAll(headings, nil))
	return lo.MaxBy([]rune(",;\t|"), func(a, b rune) bool { return strings.Count(bare, string(a)) > strings.Count(bare, string(b)) })
}
