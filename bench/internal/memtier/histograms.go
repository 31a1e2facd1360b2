package memtier

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/HdrHistogram/hdrhistogram-go"
)

var notInFileName = regexp.MustCompile(`[^\w.-]`)

// SaveHistograms writes the files of --hdr-file-prefix: for each run and each of its
// commands, a table of percentiles as .txt and an interval log as .hgrm.
func (c *Config) SaveHistograms(runs []Run) (err error) {
	if c.HistogramPrefix == "" {
		return nil
	}
	for i, run := range runs {
		s := c.newSection("", run)
		for j := range s.rows {
			r := &s.rows[j]
			part := notInFileName.ReplaceAllString(r.name, "_") + "_command_run"
			if r == s.total() {
				part = "FULL_RUN"
			}
			if r.latency.TotalCount() > 0 {
				err = errors.Join(err, s.saveHistogram(fmt.Sprintf("%s_%s_%d", c.HistogramPrefix, part, i+1), r))
			}
		}
	}
	return err
}

func (s *section) saveHistogram(stem string, r *row) error {
	var table, log bytes.Buffer
	h := inMicroseconds(r.latency)
	_, err := h.PercentilesPrint(&table, ticks, 1000)
	start := s.start.UnixMilli()
	h.SetStartTimeMs(start)
	h.SetEndTimeMs(start + int64(s.seconds*1000))
	writer := hdrhistogram.NewHistogramLogWriter(&log)
	err = errors.Join(err, writer.OutputLogFormatVersion(), writer.OutputStartTime(start), writer.OutputLegend(), writer.OutputIntervalHistogram(h))
	return errors.Join(err, os.WriteFile(stem+".txt", table.Bytes(), 0o666), os.WriteFile(stem+".hgrm", log.Bytes(), 0o666))
}

// inMicroseconds returns a histogram of nanoseconds in memtier_benchmark's unit.
func inMicroseconds(h *hdrhistogram.Histogram) *hdrhistogram.Histogram {
	scaled := hdrhistogram.New(1, h.HighestTrackableValue()/1000, 3)
	for _, bar := range h.Distribution() {
		if bar.Count > 0 {
			_ = scaled.RecordValues(bar.To/1000, bar.Count) // The range is that of h.
		}
	}
	return scaled
}
