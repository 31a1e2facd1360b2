package rdbcheck

import (
	"cmp"
	"hash/maphash"
	"io"
	"slices"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// standing says how likely the records of a piece are to be keys. A side file has the likeliest first.
// Those of the zero standing lack at most the proof of their database.
type standing int

const (
	// edgeRecords lie in a run, but have a second reading.
	edgeRecords standing = iota + 1
	// strayRecords parse, but lie in no run.
	strayRecords
)

// dialect is the servers whose newer types a record needs. No header holds the types of both.
type dialect int

const (
	anyDialect dialect = iota
	redisDialect
	valkeyDialect
	dialects
)

func dialectOf(record *rdb.Record) dialect {
	switch since := record.Since(); {
	case since.Valkey:
		return valkeyDialect
	case since.Version > rdb.Version:
		return redisDialect
	}
	return anyDialect
}

// pile is records of one file that are set aside.
type pile struct {
	from   content
	pieces []piece
	// dialect is that of most records. Where the file's own header is lost, noise can read as the other's.
	dialect dialect
	pileCount
}

// pileCount is what a side file will hold.
type pileCount struct {
	records, keys int64
	// strays counts those of the keys that lie in no run.
	strays int64
	// needs is the oldest header that the records fit under.
	needs rdb.Header
}

// newPile puts the likeliest pieces first, and counts what a side file of them holds.
func newPile(from content, pieces []piece) (pile, error) {
	p := pile{from: from, pieces: slices.Clone(pieces), dialect: redisDialect}
	slices.SortStableFunc(p.pieces, func(a, b piece) int { return cmp.Compare(a.standing, b.standing) })
	var counts [dialects]pileCount
	err := p.each(func(record *rdb.Record, in piece) {
		count := &counts[dialectOf(record)]
		count.records, count.needs = count.records+1, newer(count.needs, record.Since())
		if record.Kind == rdb.KindKey {
			count.keys++
			if in.standing == strayRecords {
				count.strays++
			}
		}
	})
	if counts[valkeyDialect].records > counts[redisDialect].records {
		p.dialect = valkeyDialect
	}
	common, own := counts[anyDialect], counts[p.dialect]
	p.pileCount = pileCount{common.records + own.records, common.keys + own.keys, common.strays + own.strays, newer(common.needs, own.needs)}
	return p, err
}

// each shows visit every key and function library of the pile once, with its likeliest database.
func (p pile) each(visit func(*rdb.Record, piece)) error {
	// Only a stray can be in the pile twice, so only the offsets of strays are remembered.
	isVisited := map[int64]bool{}
	for _, piece := range p.pieces {
		if piece.standing == strayRecords {
			isVisited[piece.start] = false
		}
	}
	scanner := p.from.scanner()
	for _, piece := range p.pieces {
		scanner.Restrict(piece.start, piece.end)
		for at := piece.start; at < piece.end; {
			record, err := scanner.Next()
			if rdb.AsError(err) != nil {
				break
			} else if err != nil {
				return err
			}
			at, record.DB = record.End, piece.db
			isRepeat, isStray := isVisited[record.Offset]
			if isStray {
				isVisited[record.Offset] = true
			}
			if !isRepeat && p.takes(record) {
				visit(record, piece)
			}
		}
	}
	return nil
}

// takes reports whether a record is a key or library that can stand under the file's header.
func (p pile) takes(record *rdb.Record) bool {
	header, since := p.from.header, record.Since()
	if record.Kind != rdb.KindKey && record.Kind != rdb.KindFunction {
		return false
	}
	// Dragonfly writes newer types under the oldest header. A lost header leaves every type open.
	isOpen := header == oldestHeader && !since.Valkey || header == rdb.Header{}
	isCredible := since.Version <= rdb.Version || weigh(record, true) >= textWeight || record.HasExpiry
	return since.Version <= header.Version || isOpen && isCredible
}

// write writes the pile as an RDB. A name that its database has already goes into the next one that is free.
func (p pile) write(w io.Writer) error {
	out := newSplicer(w, p.from, newer(newer(oldestHeader, p.from.header), p.needs))
	seed, taken, db := maphash.MakeSeed(), map[uint64]bool{}, noDatabase
	err := p.each(func(record *rdb.Record, _ piece) {
		if own := dialectOf(record); own != anyDialect && own != p.dialect {
			return
		}
		if record.Kind == rdb.KindKey {
			name := maphash.Bytes(seed, record.Key)
			for taken[inDatabase(name, record.DB)] {
				record.DB++
			}
			if taken[inDatabase(name, record.DB)] = true; record.DB != db {
				db = record.DB
				out.insert(rdb.AppendSelect(nil, db))
			}
		}
		out.record(record)
	})
	if err != nil {
		return err
	}
	return out.close()
}

// writeSideFile writes a pile to path, unless it is empty.
func (s *Survey) writeSideFile(out *outdir.Dir, path string, p pile, reason string) ([]reports.SideFile, error) {
	if p.records == 0 {
		return nil, nil
	}
	if p.strays > 0 {
		reason += "; the last " + display.Number(p.strays) + " stood alone in the damage, and may well be noise"
	}
	return []reports.SideFile{{Path: path, Keys: p.keys, Reason: reason}}, out.WriteFile(path, s.file.Mode, p.write)
}

// WriteAside writes the keys that are not proved into side files beside the copy at path, and adds them to the account.
func (s *Survey) WriteAside(out *outdir.Dir, path string, repair *reports.Repair) error {
	path += input.SetAsideMark
	own, err := s.writeSideFile(out, path, s.ownAside, "that may be parts of other values, or whose expiry or database is not proved")
	if err != nil {
		return err
	}
	older, err := s.writeSideFile(out, path+"-older", s.olderAside, "of the backup, that may have been deleted since")
	repair.SetAside = slices.Concat(repair.SetAside, own, older)
	return err
}

// WriteAllAside is for a repair that writes no copy. It writes every key that can be read into one side file.
func (s *Survey) WriteAllAside(out *outdir.Dir) ([]reports.SideFile, error) {
	all, err := newPile(s.content, slices.Concat(s.kept, s.aside))
	if err != nil {
		return nil, err
	}
	reason := "whose database is not proved, or that may be parts of other values"
	if s.isUnlocated() {
		reason = "of which some name, value or expiry is probably wrong"
	}
	return s.writeSideFile(out, s.file.Name+input.AllSetAsideMark, all, reason)
}

// HasKeys reports whether anything reads as a key, proved or not.
func (s *Survey) HasKeys() bool {
	return s.Keys+s.ownAside.keys > 0
}
