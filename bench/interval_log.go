package bench

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// intervalLog writes HdrHistogram's log format. A nil one writes nothing.
type intervalLog struct {
	writer *hdrhistogram.HistogramLogWriter
	err    error
}

func newIntervalLog(w io.Writer) *intervalLog {
	if w == nil {
		return nil
	}
	writer := hdrhistogram.NewHistogramLogWriter(w)
	// The header has whole seconds only.
	base := time.Now().Truncate(time.Second).UnixMilli()
	writer.SetBaseTime(base)
	err := cmp.Or(writer.OutputLogFormatVersion(), writer.OutputStartTime(base), writer.OutputBaseTime(base), writer.OutputLegend())
	return &intervalLog{writer, err}
}

var notInTag = regexp.MustCompile(`[^[:graph:]]|,`)

func (l *intervalLog) write(tag string, second engine.Second) {
	if l == nil || l.err != nil {
		return
	}
	h := second.Latency
	h.SetTag(notInTag.ReplaceAllString(tag, "_"))
	h.SetStartTimeMs(second.Start.UnixMilli())
	h.SetEndTimeMs(second.Start.Add(second.Length).UnixMilli())
	l.err = l.writer.OutputIntervalHistogram(h)
}

func (l *intervalLog) failure() error {
	if l == nil || l.err == nil {
		return nil
	}
	return fmt.Errorf("writing the interval log: %w", l.err)
}
