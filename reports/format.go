package reports

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/respgauge/respgauge/reports/internal/junit"
	"github.com/respgauge/respgauge/reports/internal/render"
)

// Format is a way to render a document. It can be the value of a flag.
type Format string

// The formats.
const (
	Table    Format = "table"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
	JUnit    Format = "junit"
	CSV      Format = "csv"
	Badge    Format = "badge"
)

var formats = []Format{Table, JSON, Markdown, HTML, JUnit, CSV, Badge}

func (f Format) String() string { return string(f) }

// Type names the flag's value in help.
func (Format) Type() string { return "format" }

// Set checks a name that a user gave.
func (f *Format) Set(name string) error {
	format := Format(strings.ToLower(name))
	if !slices.Contains(formats, format) {
		return fmt.Errorf("the formats are %s, %s, %s, %s, %s, %s and %s", Table, JSON, Markdown, HTML, JUnit, CSV, Badge)
	}
	*f = format
	return nil
}

// Write renders the document.
func (d *Document) Write(w io.Writer, format Format) error {
	return d.write(w, format, false)
}

// WriteVerbose is Write with the details that a table and Markdown leave out.
func (d *Document) WriteVerbose(w io.Writer, format Format) error {
	return d.write(w, format, true)
}

func (d *Document) write(w io.Writer, format Format, verbose bool) error {
	if err := format.Set(string(format)); err != nil {
		return err
	}
	switch format {
	case Table:
		return render.Terminal(w, d.page(verbose))
	case Markdown:
		return render.Markdown(w, d.page(verbose))
	case HTML:
		return render.HTML(w, d.page(verbose))
	case JUnit:
		return junit.Write(w, d.junit())
	case CSV:
		names, tables := d.records()
		return render.CSV(w, names, tables)
	case Badge:
		label, text := d.badge()
		return render.Badge(w, label, text, int(d.Outcome()))
	}
	return writeJSON(w, d)
}

// Save writes report.html, report.md, results.json and junit.xml to dir. Each
// replaces an earlier one whole or not at all.
func (d *Document) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, format := range map[string]Format{"results.json": JSON, "report.html": HTML, "report.md": Markdown, "junit.xml": JUnit} {
		var rendered bytes.Buffer
		if err := d.Write(&rendered, format); err != nil {
			return err
		}
		if err := renameio.WriteFile(filepath.Join(dir, name), rendered.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}
