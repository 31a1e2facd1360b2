// Package aofcheck checks, repairs and exports an AOF as a whole: its files, their order, and what
// their commands mean to the server that loads them.
package aofcheck

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/redisconf"
)

// Log is an AOF that has been read once, with all that was found in it.
type Log struct {
	// path is what the user calls the log.
	path    string
	storage *redisconf.Storage
	// layout is nil for a single file.
	layout     *layout
	parts      []*part
	vocabulary *vocabulary
	// copies are the other copies, of which the parts may have taken files.
	copies []*Log
	// doubts say what may be wrong with those files.
	doubts []string
	// placedBecause is a clause that says why strays were given their database.
	placedBecause string
}

// Options adjust the reading of a log.
type Options struct {
	// Stats asks for a breakdown of the keys in an RDB base.
	Stats bool
	// Salvage reads an RDB base as --keep salvage does.
	Salvage bool
	// AssumeDB, if set, is the database of the commands whose own is not proved.
	AssumeDB *int
	// With are other copies of the log, which supply what it has lost.
	With []input.Source
}

// Read examines the AOF of a source. The caller closes the log, and then the source.
func Read(ctx context.Context, source input.Source, opts Options) (*Log, error) {
	l := &Log{path: source.Path, storage: source.Storage()}
	l.vocabulary = newVocabulary(l.storage)
	err := l.open(ctx, source)
	if err == nil {
		err = l.examine(ctx, opts)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) examine(ctx context.Context, opts Options) error {
	for _, source := range opts.With {
		if err := l.takeFrom(ctx, source); err != nil {
			return err
		}
	}
	for _, p := range l.parts {
		if err := p.examine(ctx, l.vocabulary, opts); err != nil {
			return err
		}
	}
	if l.vocabulary.acceptRecurring() {
		for _, p := range l.parts {
			if err := p.scan(ctx, l.vocabulary); err != nil {
				return err
			}
		}
	}
	if err := l.placeStrays(ctx, opts); err != nil {
		return err
	}
	for _, p := range l.parts {
		if err := p.listSideFiles(ctx, l.vocabulary); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) open(ctx context.Context, source input.Source) (err error) {
	if source.Kind != input.MultiPart {
		l.parts = []*part{{name: source.File.Name, path: source.Path, file: source.File, isFirst: true}}
		return nil
	}
	if l.layout, err = readLayout(ctx, source); err != nil {
		return err
	}
	for i, listed := range l.layout.manifest.Parts() {
		p := &part{name: listed.Name, path: filepath.Join(source.Dir, listed.Name), isFirst: i == 0}
		p.mayRepeat = listed == l.layout.mayRepeat
		l.parts = append(l.parts, p)
		if stored, found := l.layout.files[listed.Name]; found {
			if err := p.open(ctx, filepath.Join(source.Dir, stored.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close releases the files that Read opened.
func (l *Log) Close() error {
	var err error
	for _, other := range l.copies {
		err = errors.Join(err, other.Close())
	}
	for _, p := range l.parts {
		for _, file := range p.opened {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

// position is a place in a log.
type position struct {
	part   int
	offset int64
}

func (a position) before(b position) bool {
	return a.part < b.part || a.part == b.part && a.offset < b.offset
}

// step is a valid record as a salvage sees it.
type step struct {
	*aof.Record
	part int
	// verb is nil for an annotation.
	verb *verb
	// db is the database that the record acts on, or unknownDB.
	db int64
	// gap is the gap that drops the record, if any.
	gap *gap
	// kept counts the commands that a salvage keeps before this record.
	kept int64
}

func (s *step) position() position {
	return position{s.part, s.Offset}
}

// walk shows each valid record to visit, until that returns false.
func (l *Log) walk(ctx context.Context, visit func(*step) bool) error {
	return l.walkFrom(ctx, position{}, 0, visit)
}

// walkFrom is walk from the record at start on, which acts on the database db.
func (l *Log) walkFrom(ctx context.Context, start position, db int64, visit func(*step) bool) error {
	for s := (&step{part: start.part, db: db}); s.part < len(l.parts); s.part++ {
		if more, err := l.walkPart(ctx, s, start.offset, visit); err != nil || !more {
			return err
		}
		s.db, start.offset = 0, 0
	}
	return nil
}

func (l *Log) walkPart(ctx context.Context, s *step, offset int64, visit func(*step) bool) (more bool, err error) {
	p := l.parts[s.part]
	if p.file == nil {
		return true, nil
	}
	gaps := p.gaps
	for reader := p.reader(ctx, offset); ; {
		if s.Record, err = reader.Next(); errors.Is(err, io.EOF) {
			return true, nil
		} else if _, isHole := errors.AsType[*aof.Hole](err); isHole {
			continue
		} else if err != nil {
			return false, err
		}
		for ; len(gaps) > 0 && gaps[0].end <= s.Offset; gaps = gaps[1:] {
			s.db = gaps[0].dbAfter
		}
		s.gap, s.verb = nil, nil
		if len(gaps) > 0 && gaps[0].start <= s.Offset {
			s.gap = &gaps[0]
		}
		if len(s.Args) > 0 {
			s.verb = l.vocabulary.lookup(s.Args)
		}
		if db, ok := selected(s.verb, s.Args); ok {
			s.db = db
		}
		if !visit(s) {
			return false, nil
		}
		if s.verb != nil && s.gap == nil {
			s.kept++
		}
	}
}
