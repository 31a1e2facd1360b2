package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/internal/rdb"
)

// decode shows visit each record of the RDB that file begins with, and returns the offset after it.
func decode(ctx context.Context, file *input.File, visit func(*rdb.Record) error) (int64, error) {
	decoder, err := rdb.NewDecoder(io.NewSectionReader(file.Until(ctx), 0, file.Size()))
	for err == nil {
		var record *rdb.Record
		if record, err = decoder.Next(); errors.Is(err, io.EOF) {
			return decoder.Offset(), nil
		} else if err == nil {
			err = visit(record)
		}
	}
	return 0, err
}

// ExportJSONL writes a line for each key and each function library of a sound RDB. It returns the offset after the RDB.
func ExportJSONL(ctx context.Context, file *input.File, w io.Writer) (int64, error) {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	end, err := decode(ctx, file, func(record *rdb.Record) error { return writeJSON(encoder, record) })
	return end, cmp.Or(err, out.Flush())
}

// ExportRESP writes the commands that make the data of a sound RDB. It returns the offset after the RDB.
// If no commands can make some of it, nothing is written: a pipe's other end would take a part for the whole.
func ExportRESP(ctx context.Context, file *input.File, w io.Writer) (int64, error) {
	if _, err := decode(ctx, file, checkExpressible); err != nil {
		return 0, err
	}
	out := &commands{out: bufio.NewWriter(w), db: noDatabase}
	end, err := decode(ctx, file, out.write)
	return end, cmp.Or(err, out.out.Flush())
}
