// Package rdbcheck checks, repairs and exports one RDB: a file of its own, or the start of an AOF.
//
// A sound file is read once. Otherwise the explanations are tried from the most exact to the least:
// the server wrote it so, one byte changed, line ends were converted, parts of it are lost.
package rdbcheck

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// Options adjust an examination.
type Options struct {
	// Stats asks for a breakdown of the keys.
	Stats bool
	// Preamble says that an AOF's commands may follow the RDB.
	Preamble bool
	// Salvage keeps partial keys, and keys whose database is the only one to be seen.
	Salvage bool
}

// Survey is all that was found in an RDB.
type Survey struct {
	// Check lacks Source, Status and Remedies.
	reports.Check
	// End is the offset after the RDB, or the size of the file if the RDB's end is lost.
	End int64
	// Lossy says that a repair cannot give back exactly the data that the server saved.
	Lossy bool
	// MayBeDamage says that what is unsupported may as well be damage, since there is no checksum to tell.
	MayBeDamage bool

	file    *input.File
	options Options
	content content
	seal    seal
	tally   *tally

	// unreadable is the first record, or the header, that is of an unknown kind.
	unreadable *rdb.Error
	// flips are the changed bytes that content has back as they were.
	flips []rdb.Flip
	// converted says that content has LF back where the file has CRLF.
	converted bool
	losses
	duplicates duplicates
	ownAside   pile
	// extras are the partial keys, and the keys from a backup, which older names.
	extras     []extra
	older      [][]byte
	olderAside pile
	// restoredFrom names the other copies that content has its damaged bytes from.
	restoredFrom []string
}

// seal is what the checksum says of the bytes before it.
type seal int

const (
	sealLost seal = iota
	sealAbsent
	sealBroken
	sealIntact
)

// content is the bytes of an RDB.
type content struct {
	io.ReaderAt
	size int64
	// header is zero if it is lost.
	header rdb.Header
}

func (c content) scanner() *rdb.Scanner {
	return rdb.NewScanner(c.ReaderAt, c.size, c.header)
}

// peek returns n bytes, with zeros for those that cannot be read. The passes over the whole file report errors.
func (c content) peek(offset int64, n int) []byte {
	data := make([]byte, n)
	_, _ = c.ReadAt(data, offset)
	return data
}

// SavedAt returns when the server wrote the RDB, or the start of Unix time if it does not say.
func (s *Survey) SavedAt() time.Time {
	return time.Unix(s.tally.savedAt, 0)
}

// Examine reads the RDB that file begins with. The survey uses ctx and file for as long as it lives.
func Examine(ctx context.Context, file *input.File, options Options) (*Survey, error) {
	s := &Survey{file: file, options: options, content: content{ReaderAt: file.Until(ctx), size: file.Size()}}
	if err := s.examine(); err != nil {
		return nil, err
	}
	if s.End = s.content.size; s.converted {
		s.End = file.Size()
	}
	var err error
	if s.duplicates, err = s.findDuplicates(); err != nil {
		return nil, err
	}
	s.Lossy = len(s.holes) > 0 || s.seal == sealBroken || s.duplicates.differ
	s.describe()
	return s, nil
}

func (s *Survey) examine() error {
	sums := startSums(s.content)
	fault, err := s.readWhole()
	ends, searchErr := s.possibleEnds(fault)
	trailers, sumErr := sums.trailersAt(ends)
	if err = errors.Join(err, searchErr, sumErr); err != nil {
		return err
	}
	s.chooseTrailer(trailers)
	if fault == nil && s.tally.end == s.content.size && s.seal != sealBroken {
		return nil
	}

	var flips []rdb.Flip
	if s.seal != sealIntact {
		if flips, err = s.undoFlip(trailers); err != nil || s.flips != nil {
			return err
		}
		if s.hasConvertedLineEnds() {
			return s.restoreLineEnds()
		}
	}
	if fault != nil && fault.Problem == rdb.Unsupported {
		isHeader := fault.Offset == 0
		s.MayBeDamage = !isHeader && s.seal == sealAbsent
		if isHeader || s.seal == sealIntact || s.MayBeDamage {
			s.unreadable = fault
		}
		if s.unreadable != nil && !s.MayBeDamage {
			return nil
		}
	}
	if s.losses, err = findLosses(s.content, s.seal, flips, s.options); err != nil {
		return err
	}
	if err := s.undoTwoFlips(trailers); err != nil || s.flips != nil {
		return err
	}
	_, err = s.count()
	return errors.Join(err, s.addUp())
}

// readWhole reads the header and then records, up to the end marker or the first fault.
func (s *Survey) readWhole() (fault *rdb.Error, err error) {
	s.tally = newTally(s.options.Stats)
	if s.content.header, err = rdb.ParseHeader(s.content.peek(0, int(min(s.content.size, rdb.HeaderSize)))); err != nil {
		return rdb.AsError(err), nil
	}
	return s.count()
}

func (s *Survey) count() (*rdb.Error, error) {
	s.tally = newTally(s.options.Stats)
	var err error
	if len(s.holes) > 0 || s.options.Stats {
		err = s.walk(s.tally.add)
	} else {
		err = s.tally.skim(s.content)
	}
	if fault := rdb.AsError(err); fault != nil {
		return fault, nil
	}
	return nil, err
}

// walk shows visit each record outside the holes, with its database, up to and with the end marker.
func (s *Survey) walk(visit func(*rdb.Record) error) error {
	scanner := s.content.scanner()
	holes, db := s.holes, 0
	for offset := int64(rdb.HeaderSize); ; {
		for ; len(holes) > 0 && holes[0].start <= offset; holes = holes[1:] {
			if offset, db = holes[0].end, holes[0].dbAfter; offset >= s.content.size {
				return nil
			}
			scanner.Restrict(offset, s.content.size)
		}
		record, err := scanner.Next()
		if err != nil {
			return err
		}
		if record.Kind == rdb.KindSelect {
			db = record.DB
		}
		record.DB, offset = db, record.End
		if err := visit(record); err != nil || record.Kind == rdb.KindEnd {
			return err
		}
	}
}

// A server has each AOF's commands begin with one of these.
var firstCommands = [][]byte{[]byte("*2\r\n$6\r\nSELECT\r\n"), []byte("#TS:")}

// possibleEnds returns the offsets at which the RDB may end, the likeliest first.
func (s *Survey) possibleEnds(fault *rdb.Error) ([]int64, error) {
	c := s.content
	var ends []int64
	from := s.tally.end
	if fault == nil {
		ends = append(ends, from)
		if from == c.size || s.options.Preamble && bytes.ContainsAny(c.peek(from, 1), "*#") {
			return ends, nil
		}
	}
	if s.options.Preamble {
		commands, err := c.findCommands(s.tally.lastStart)
		if err != nil {
			return nil, err
		}
		ends = append(ends, commands...)
	}
	if fault != nil && strings.HasPrefix(s.tally.writer, "Dragonfly") && c.size%blockSize == 0 {
		// Its end marker and zero checksum lie before the padding.
		start := max(0, c.size-blockSize-rdb.ChecksumSize)
		if at := bytes.LastIndex(c.peek(start, int(c.size-start)), unsummedEnd); at >= 0 {
			ends = append(ends, start+int64(at+len(unsummedEnd)))
		}
	}
	return append(ends, c.size), nil
}

// Dragonfly writes no checksum, and pads a file to whole blocks with whatever its buffer holds.
const blockSize = 4096

var unsummedEnd = []byte{rdb.EndMarker, rdb.ChecksumSize: 0}

// isPadding reports whether the bytes after an RDB without a checksum fill up its last block, or are all zeros.
// Anything else may be the rest of the data, behind damage that looks like an end.
func (c content) isPadding(from int64) bool {
	if c.size%blockSize == 0 && c.size-from < blockSize {
		return true
	}
	buffer := make([]byte, min(chunkSize, c.size-from))
	for ; from < c.size; from += chunkSize {
		if chunk, err := c.read(buffer, from); err != nil || bytes.Count(chunk, []byte{0}) < len(chunk) {
			return false
		}
	}
	return true
}

// findCommands returns the first place where an AOF's commands may begin, and the first one behind an end marker.
func (c content) findCommands(from int64) ([]int64, error) {
	var first, marked int64
	for _, command := range firstCommands {
		err := c.search(from, command, func(at int64) bool {
			if first == 0 || at < first {
				first = at
			}
			if c.endsAt(at) && (marked == 0 || at < marked) {
				marked = at
			}
			return marked == 0 || at < marked
		})
		if err != nil {
			return nil, err
		}
	}
	return []int64{marked, first}, nil
}

// search shows found each offset of pattern, until that returns false.
func (c content) search(from int64, pattern []byte, found func(int64) bool) error {
	buffer := make([]byte, max(0, min(int64(chunkSize+len(pattern)-1), c.size-from)))
	for ; from < c.size; from += chunkSize {
		chunk, err := c.read(buffer, from)
		if err != nil {
			return err
		}
		for at := 0; ; at++ {
			next := bytes.Index(chunk[at:], pattern)
			if next < 0 {
				break
			}
			if at += next; !found(from + int64(at)) {
				return nil
			}
		}
	}
	return nil
}

// read fills buffer, or as much of it as the content has from offset on.
func (c content) read(buffer []byte, offset int64) ([]byte, error) {
	buffer = buffer[:min(int64(len(buffer)), c.size-offset)]
	if n, err := c.ReadAt(buffer, offset); n < len(buffer) {
		return nil, err
	}
	return buffer, nil
}

// endsAt reports whether an end marker and a checksum would end at offset.
func (c content) endsAt(offset int64) bool {
	if offset--; c.header.HasChecksum() {
		offset -= rdb.ChecksumSize
	}
	return offset >= rdb.HeaderSize && c.peek(offset, 1)[0] == rdb.EndMarker
}

// chooseTrailer sets where the RDB ends and what its checksum says.
func (s *Survey) chooseTrailer(trailers []trailer) {
	c := &s.content
	for _, t := range trailers {
		if t.stored == t.computed && t.stored != 0 {
			c.size, s.seal = t.end, sealIntact
			return
		}
	}
	if end := s.tally.end; !c.header.HasChecksum() && end == c.size {
		s.seal = sealAbsent
	}
	for _, t := range trailers {
		isFollowedWell := t.end == c.size || s.options.Preamble && bytes.ContainsAny(c.peek(t.end, 1), "*#")
		if !c.endsAt(t.end) || !isFollowedWell && (s.options.Preamble || t.stored != 0 || !c.isPadding(t.end)) {
			continue
		}
		c.size, s.seal = t.end, sealBroken
		if t.stored == 0 || !c.header.HasChecksum() {
			s.seal = sealAbsent
		}
		return
	}
}
