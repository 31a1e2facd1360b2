package rdbcheck

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"

	"github.com/respgauge/respgauge/internal/rdb"
)

// part is bytes of its own and then a span of a file. Either may be empty.
type part struct {
	span
	bytes []byte
}

// extra is a key that a copy gets besides the proved records.
type extra struct {
	from      content
	db        int
	name      []byte
	hasExpiry bool
	needs     rdb.Header
	parts     []part
}

// summed passes bytes on and keeps their checksum.
type summed struct {
	out io.Writer
	sum uint64
}

func (s *summed) Write(p []byte) (int, error) {
	s.sum = rdb.Checksum(s.sum, p)
	return s.out.Write(p)
}

// splicer writes an RDB of pieces of the input with new bytes between them. Its first error sticks.
type splicer struct {
	from    content
	header  rdb.Header
	sum     *summed
	out     *bufio.Writer
	pending span
	err     error
}

func newSplicer(w io.Writer, from content, header rdb.Header) *splicer {
	sum := &summed{out: w}
	s := &splicer{from: from, header: header, sum: sum, out: bufio.NewWriterSize(sum, chunkSize)}
	s.insert(header.Append(nil))
	return s
}

func (s *splicer) copy(piece span) {
	if piece.start != s.pending.end {
		s.insert(nil)
		s.pending.start = piece.start
	}
	s.pending.end = piece.end
}

func (s *splicer) copyFrom(from content, piece span) {
	if s.err == nil && piece.size() > 0 {
		_, s.err = io.CopyN(s.out, from.section(piece), piece.size())
	}
}

func (s *splicer) insert(data []byte) {
	if s.copyFrom(s.from, s.pending); s.err == nil {
		_, s.err = s.out.Write(data)
	}
	s.pending.start = s.pending.end
}

// record copies a record without its flaw.
func (s *splicer) record(record *rdb.Record) {
	start := record.Offset
	if record.Flaw != nil {
		for _, edit := range record.Flaw.Edits {
			s.copy(span{start, edit.Offset})
			s.insert(edit.With)
			start = edit.End
		}
	}
	s.copy(span{start, record.End})
}

func (s *splicer) extra(key extra) {
	for _, part := range key.parts {
		s.insert(part.bytes)
		s.copyFrom(key.from, part.span)
	}
}

// close writes the end marker and the checksum.
func (s *splicer) close() error {
	s.insert([]byte{rdb.EndMarker})
	if err := cmp.Or(s.err, s.out.Flush()); err != nil || !s.header.HasChecksum() {
		return err
	}
	_, err := s.sum.out.Write(binary.LittleEndian.AppendUint64(nil, s.sum.sum))
	return err
}
