package rdbcheck

import (
	"encoding/binary"
	"io"
	"slices"
	"sync/atomic"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

const chunkSize = 256 << 10

// trailer is the eight bytes before end, taken for a checksum.
type trailer struct {
	end              int64
	stored, computed uint64
}

// sums computes the checksum while the records are read, before it is known where they end.
type sums struct {
	content content
	limit   atomic.Int64
	done    chan error
	// atChunk holds the checksum of all that precedes each chunk.
	atChunk []uint64
}

func startSums(c content) *sums {
	c.ReaderAt = input.WithoutProgress(c.ReaderAt) // It runs ahead of the records.
	s := &sums{content: c, done: make(chan error, 1), atChunk: []uint64{0}}
	s.limit.Store(c.size)
	go func() { s.done <- s.run() }()
	return s
}

func (s *sums) run() error {
	buffer := make([]byte, min(chunkSize, s.content.size))
	for offset, sum := int64(0), uint64(0); offset+chunkSize <= s.limit.Load(); offset += chunkSize {
		chunk, err := s.content.read(buffer, offset)
		if err != nil {
			return err
		}
		sum = rdb.Checksum(sum, chunk)
		s.atChunk = append(s.atChunk, sum)
	}
	return nil
}

// trailersAt ends the work, and returns the trailer at each end that has room for one.
func (s *sums) trailersAt(ends []int64) ([]trailer, error) {
	s.limit.Store(slices.Max(append(ends, 0)))
	if err := <-s.done; err != nil {
		return nil, err
	}
	var trailers []trailer
	for i, end := range ends {
		if end <= rdb.HeaderSize+rdb.ChecksumSize || slices.Contains(ends[:i], end) {
			continue
		}
		index := (end - rdb.ChecksumSize) / chunkSize
		rest, err := s.content.read(make([]byte, end-index*chunkSize), index*chunkSize)
		if err != nil {
			return nil, err
		}
		body := len(rest) - rdb.ChecksumSize
		trailers = append(trailers, trailer{end, binary.LittleEndian.Uint64(rest[body:]), rdb.Checksum(s.atChunk[index], rest[:body])})
	}
	return trailers, nil
}

// undoFlip makes the survey that of the file as it was saved, if exactly one change of one byte gives a
// file that matches its checksum and is valid in depth. It returns the wider changes that the checksum points to.
func (s *Survey) undoFlip(trailers []trailer) (wider []rdb.Flip, err error) {
	var mended []*Survey
	for _, t := range trailers {
		if t.stored == 0 {
			continue
		}
		for _, flip := range rdb.Flips(t.computed, t.stored, t.end-rdb.ChecksumSize) {
			if flip.Width() > 1 {
				wider = append(wider, flip)
				continue
			}
			trial, err := s.without(t, flip)
			if err != nil {
				return nil, err
			}
			if trial != nil {
				mended = append(mended, trial)
			}
		}
	}
	if len(mended) == 1 {
		*s = *mended[0]
	}
	return wider, nil
}

// undoTwoFlips is undoFlip for two bits: one in or near the first damage, and one anywhere. Without
// damage, one must lie at the start of the file.
func (s *Survey) undoTwoFlips(trailers []trailer) error {
	index := slices.IndexFunc(trailers, func(t trailer) bool { return t.end == s.content.size })
	if s.seal != sealBroken || index < 0 || s.isHoled {
		return nil
	}
	t := trailers[index]
	for _, suspect := range s.placesOfFlips() {
		for _, pair := range rdb.BitPairs(t.computed, t.stored, t.end-rdb.ChecksumSize, suspect.start, suspect.end) {
			trial, err := s.without(t, pair[:]...)
			if trial != nil {
				*s = *trial
			}
			if trial != nil || err != nil {
				return err
			}
		}
	}
	return nil
}

// placesOfFlips returns where to look for one of two flipped bits, the likeliest first. Each costs a pass over
// the file's length, and memory by its own.
func (s *Survey) placesOfFlips() (places []span) {
	const (
		near, reach = 2 << 10, 64 << 10
		// mostTried leaves room for a few suspicions beside the two bits.
		mostTried = 4
		// One bit can look like many damaged places. Up to this size, trying takes under a second all the same.
		alwaysTried = 16 << 20
	)
	for _, at := range s.likelyFlips[:min(len(s.likelyFlips), mostTried)] {
		places = append(places, span{at - near, at + near})
	}
	// A suspicion may be unfounded, so it counts only if nothing is broken.
	index := slices.IndexFunc(s.damages, func(d *damage) bool { return !d.isSuspicion })
	if index < 0 {
		index = slices.IndexFunc(s.damages, func(d *damage) bool { return d.cause != reports.CauseZeroed })
	}
	switch {
	case index < 0:
		return []span{{0, min(s.content.size, reach)}}
	case s.isExplained && (s.lost > 2*lostPerFlip || len(s.damages) > 2 && s.content.size > alwaysTried):
		return places
	}
	broken := s.damages[index].broken
	places = append(places, span{broken.start - near, min(broken.end, broken.start+reach) + near})
	if !s.isExplained {
		// A collection that is out of step can parse to an end, and break only what follows it.
		places = append(places, span{max(0, broken.start-reach), broken.start})
	}
	return places
}

// without returns the survey of the file with the flips undone, or nil if that is not valid in depth.
func (s *Survey) without(t trailer, flips ...rdb.Flip) (*Survey, error) {
	trial := &Survey{file: s.file, options: s.options, seal: sealIntact, flips: flips, converted: s.converted}
	trial.content = content{ReaderAt: s.content.ReaderAt, size: t.end}
	for _, flip := range flips {
		trial.content.ReaderAt = flipped{trial.content.ReaderAt, flip}
	}
	if fault, err := trial.readWhole(); fault != nil || err != nil || trial.tally.end != t.end {
		return nil, err
	}
	return trial, nil
}

// flipped reads a file with one byte changed.
type flipped struct {
	file io.ReaderAt
	flip rdb.Flip
}

func (f flipped) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if at := f.flip.Offset - offset; at >= 0 && at < int64(n) {
		p[at] ^= byte(f.flip.Mask)
	}
	return n, err
}
