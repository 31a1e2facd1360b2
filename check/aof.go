package check

import (
	"context"
	"errors"
	"io"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/reports"
)

func checkAOF(context.Context, input.Source, Options) (reports.Check, error) {
	return reports.Check{}, errors.ErrUnsupported
}

func repairAOF(context.Context, input.Source, *outdir.Dir, RepairOptions) (reports.Repair, error) {
	return reports.Repair{}, errors.ErrUnsupported
}

func exportAOF(context.Context, input.Source, io.Writer, ExportFormat) error {
	return errors.ErrUnsupported
}
