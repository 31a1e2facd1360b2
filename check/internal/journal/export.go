package journal

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/snapshot"
	"github.com/respgauge/respgauge/internal/resp"
)

// commandLine is a command in JSONL.
type commandLine struct {
	DB int64 `json:"db"`
	// Timestamp is in Unix seconds, and is there only if the log has timestamps.
	Timestamp int64            `json:"timestamp,omitempty"`
	Command   []describe.Bytes `json:"command"`
}

// ExportJSONL writes a line for each key of the base and each command of a sound log.
func (l *Log) ExportJSONL(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var line commandLine
	return l.export(ctx, out, snapshot.ExportJSONL, func(s *step) error {
		if s.verb == nil {
			if at, ok := s.Timestamp(); ok {
				line.Timestamp = at.Unix()
			}
			return nil
		}
		line.DB, line.Command = s.db, line.Command[:0]
		for _, arg := range s.Args {
			line.Command = append(line.Command, describe.Bytes(arg))
		}
		return encoder.Encode(line)
	})
}

// ExportRESP writes commands that make the keys of the base, and then the sound log's own.
func (l *Log) ExportRESP(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w)
	current := -1
	return l.export(ctx, out, snapshot.ExportRESP, func(s *step) error {
		if s.verb == nil {
			return nil
		}
		// A server reads each file's commands from database 0 on, but a pipe is one connection.
		isResumed := s.part != current && (current >= 0 || l.parts[0].snapshot != nil)
		if current = s.part; isResumed && s.verb.role != selects {
			_, _ = out.Write(resp.AppendCommand(nil, "SELECT", "0")) // The next write repeats an error.
		}
		_, err := out.Write(s.Raw)
		return err
	})
}

type baseExporter func(context.Context, *input.File, io.Writer) (int64, error)

func (l *Log) export(ctx context.Context, out *bufio.Writer, exportBase baseExporter, exportRecord func(*step) error) error {
	for i, p := range l.parts {
		if p.snapshot == nil {
			continue
		}
		if i > 0 {
			return fmt.Errorf("%s is an RDB in the middle of the log", p.path)
		}
		if _, err := exportBase(ctx, p.file, out); err != nil {
			return err
		}
	}
	var failure error
	err := l.walk(ctx, func(s *step) bool {
		failure = exportRecord(s)
		return failure == nil
	})
	if err != nil {
		return err
	}
	if failure != nil {
		return failure
	}
	return out.Flush()
}
