package rdbcheck

import (
	"bytes"
	"encoding/binary"
	"math"
	"sort"

	"github.com/respgauge/respgauge/internal/rdb"
)

const (
	sectorSize = 512
	// Shorter runs of zeros are treated like any other wrong bytes.
	minZeroRun = 16
	// Inside one value, a shorter run is taken for data.
	minZerosInValue = 256
)

// span is the bytes from start up to end.
type span struct {
	start, end int64
}

func (s span) size() int64 {
	return s.end - s.start
}

func (s span) overlaps(other span) bool {
	return s.start < other.end && other.start < s.end
}

// spans are in rising order and do not overlap.
type spans []span

// touching returns those that share a byte with s.
func (all spans) touching(s span) spans {
	first := sort.Search(len(all), func(i int) bool { return all[i].end > s.start })
	last := first
	for last < len(all) && all[last].start < s.end {
		last++
	}
	return all[first:last]
}

// nextStart returns the start of the first that ends behind an offset, or the largest offset if none does.
func (all spans) nextStart(offset int64) int64 {
	if first := sort.Search(len(all), func(i int) bool { return all[i].end > offset }); first < len(all) {
		return all[first].start
	}
	return math.MaxInt64
}

// zeroRuns returns every long run of zero bytes.
func (c content) zeroRuns() (spans, error) {
	var runs spans
	buffer := make([]byte, min(chunkSize+minZeroRun, c.size))
	for offset := int64(0); offset < c.size; offset += chunkSize {
		chunk, err := c.read(buffer, offset)
		if err != nil {
			return nil, err
		}
		// Every such run has eight zeros at a multiple of eight.
		for at := 0; at+8 <= len(chunk); at += 8 {
			if binary.LittleEndian.Uint64(chunk[at:]) != 0 {
				continue
			}
			start, end := len(bytes.TrimRight(chunk[:at], "\x00")), len(chunk)-len(bytes.TrimLeft(chunk[at:], "\x00"))
			run := span{offset + int64(start), offset + int64(end)}
			if last := len(runs) - 1; last >= 0 && runs[last].end >= run.start {
				runs[last].end = run.end
			} else if run.size() >= minZeroRun {
				runs = append(runs, run)
			}
			at = end &^ 7
		}
	}
	return runs, nil
}

// zerosIn returns the first run of zeros in a record or element that may be damage.
func (s *salvager) zerosIn(record span) (span, bool) {
	if len(s.zeros) == 0 || s.seal == sealIntact {
		return span{}, false
	}
	for _, run := range s.zeros.touching(record) {
		// A value's last zeros may be followed by the type of a string.
		isAtStart := run.start < record.start && run.end <= record.start+1
		if !isAtStart && (run.size() >= minZerosInValue || run.end > record.end+1) {
			return run, true
		}
	}
	return span{}, false
}

// mayHaveLostType reports whether a string key follows zeros, and also reads as a packed collection. A string's
// type is zero, so a hole that ends on the type of such a collection leaves a record that parses.
func (s *salvager) mayHaveLostType(record step) bool {
	if !record.isBareString || record.size() > leap || len(s.zeros.touching(span{record.start, record.start + 1})) == 0 {
		return false
	}
	again := s.newRetry(record.span)
	for t := range rdb.Type(math.MaxInt8) {
		if again.data[0] = byte(t); t.IsPacked() {
			again.Restrict(0, again.size())
			if _, ok := again.keysToEnd(); ok {
				return true
			}
		}
	}
	return false
}

// isLostSectors reports whether a run of zeros inside a record that parses is surely damage.
func (s *salvager) isLostSectors(run, record span) bool {
	const (
		// Lost sectors may border on a few zeros that belong there.
		slack = 16
		// LZF adds a byte to every 32 that it cannot compress.
		overhead = 32
	)
	if s.compresses && run.size()*overhead > 2*record.size() {
		return true // The server would have compressed such a value.
	}
	return run.size() >= sectorSize && run.size()%sectorSize < slack
}
