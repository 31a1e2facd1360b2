package bench

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// intervalLog writes HdrHistogram's log format. A nil one writes nothing.
type intervalLog struct {
	writer *hdrhistogram.HistogramLogWriter
	err    error
	// The clients of a suite write at the same time.
	writing sync.Mutex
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
	return &intervalLog{writer: writer, err: err}
}

var notInTag = regexp.MustCompile(`[^[:graph:]]|,`)

func (l *intervalLog) write(tag string, second engine.Second) {
	if l == nil {
		return
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.err != nil {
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
