package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
)

// Load reads a saved document from a file.
func Load(path string) (*Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	d, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// Read parses a saved document.
func Read(r io.Reader) (*Document, error) {
	var d Document
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &d); err != nil {
		return nil, fmt.Errorf("not a respgauge result: %w", err)
	}
	if d.Schema == 0 {
		return nil, errors.New(`not a respgauge result: it has no "schema"`)
	}
	if d.Schema != Schema {
		return nil, fmt.Errorf("the result has schema %d, and this respgauge reads schema %d", d.Schema, Schema)
	}
	return &d, nil
}

func writeJSON(w io.Writer, d *Document) error {
	stamped := *d
	stamped.Schema = Schema
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(stamped); err != nil {
		return err
	}
	_, err := io.WriteString(w, display.PrintableJSON(encoded.String()))
	return err
}
