package check

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/snapshot"
	"github.com/respgauge/respgauge/reports"
)

// Export writes the data of a sound input to w: the keys of an RDB, the commands of an AOF.
// It writes nothing if the input is damaged.
func Export(ctx context.Context, in Input, w io.Writer, format ExportFormat) error {
	if format != JSONL && format != RESP {
		return fmt.Errorf("cannot export to %q: the formats are %s and %s", format, JSONL, RESP)
	}
	sources, err := in.open(ctx)
	if err != nil {
		return err
	}
	defer input.CloseAll(sources)
	if len(sources) > 1 {
		var paths []string
		for _, source := range sources {
			paths = append(paths, source.Path)
		}
		return fmt.Errorf("%s holds more than one data set: name one of %s", in.Path, strings.Join(paths, ", "))
	}
	source := sources[0]
	if source.Kind == input.MultiPart || source.Kind == input.AOF && source.File.Broken == nil {
		return exportAOF(ctx, source, w, format)
	}
	check, err := checkSource(ctx, source, Options{})
	if err != nil {
		return err
	}
	if err := refuseUnsound(check); err != nil {
		return err
	}
	export := snapshot.ExportJSONL
	if format == RESP {
		export = snapshot.ExportRESP
	}
	_, err = export(ctx, source.File, w)
	return err
}

func refuseUnsound(check reports.Check) error {
	if problem := firstProblem(check); problem != "" {
		return fmt.Errorf("%s; export takes only sound files, so see respgauge check", problem)
	}
	return nil
}

// firstProblem tells the first finding that is more than a note.
func firstProblem(check reports.Check) string {
	for _, f := range check.Findings {
		if f.Severity != reports.SeverityNote {
			return fmt.Sprintf("%s, offset %d: %s", f.File, f.Offset, f.Message)
		}
	}
	return ""
}
