package aofcheck

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/check/internal/rdbcheck"
	"github.com/respgauge/respgauge/internal/aof"
)

// Damage may hide a SELECT, so the commands from there to the next SELECT are strays. They stay in the
// log only if all that can be read, the base included, uses one database, and nothing speaks of another:
//
//   - A server writes SELECT only when it changes database or starts. So if one ends the strays, they
//     were probably elsewhere.
//   - A FLUSHDB among them would cost the whole database if they were.
//   - One that overwrites or deletes in a key from before the damage would cost that key, unless
//     they find more such keys than the damage can have made in another database.
//
// Otherwise they are set aside.

// unknownDB stands for a database that is not proved.
const unknownDB = -1

// scope is what a command reaches.
type scope int

const (
	// ownKeys are keys of the selected database.
	ownKeys scope = iota
	// ownDatabase is all of the selected database.
	ownDatabase
	// otherDatabase is keys of the selected database and perhaps of another.
	otherDatabase
	// wholeServer is the same whichever database is selected.
	wholeServer
)

func scopeOf(name string) scope {
	switch container, _, _ := strings.Cut(name, "|"); container {
	case "flushdb":
		return ownDatabase
	case "move", "copy":
		return otherDatabase
	case "flushall", "swapdb", "function", "script":
		return wholeServer
	}
	return ownKeys
}

// stray is the commands between damage and the next SELECT.
type stray struct {
	start, commands       int64
	endsInSelect, flushes bool
}

// goAstray follows damage that may hide a SELECT.
func (s *scanner) goAstray(offset int64) {
	s.lastHole = offset
	if s.isAstray {
		return
	}
	s.isAstray, s.db = true, unknownDB
	s.strays = append(s.strays, stray{start: offset})
	if db, isPlaced := s.placed[offset]; isPlaced {
		s.db = db
	}
}

// prove follows a SELECT.
func (s *scanner) prove(db int64) {
	if s.isAstray {
		s.strays[len(s.strays)-1].endsInSelect = true
	}
	if db != s.db || !s.isCounted {
		s.databases[db] = true
	}
	s.db, s.isAstray, s.isCounted = db, false, true
}

// place keeps a command, or sets it aside if its database is not proved.
func (s *scanner) place(record *aof.Record, v *verb) {
	s.sound++
	s.kept++
	if v.scope == ownKeys && s.isCounted && !s.isAstray {
		return // This is nearly every command.
	}
	if v.scope != ownKeys {
		s.noteFlush(record, v)
		s.noteReach(record.Args, v)
	}
	switch {
	case v.scope == wholeServer:
		return
	case s.isAstray:
		last := &s.strays[len(s.strays)-1]
		last.commands++
		last.flushes = last.flushes || v.scope == ownDatabase
	case !s.isCounted:
		s.prove(s.db) // A server reads each file from database 0 on.
	}
	switch {
	case s.db != unknownDB:
	case s.inTransaction():
		s.transaction.isUnplaced = true
	default:
		s.setAside(mark{record.Offset, s.kept - 1, s.db, s.sound - 1}, record.End())
	}
}

// noteReach notes a command that shows the log to use more than the databases that it selects.
func (s *scanner) noteReach(args [][]byte, v *verb) {
	namesDB := func(word []byte) bool { return bytes.EqualFold(word, []byte("DB")) }
	if v.is("move") || v.is("swapdb") || v.is("copy") && slices.ContainsFunc(args[3:], namesDB) {
		s.databases[unknownDB] = true
	}
}

// setAside makes a gap of valid commands, or lengthens the one that they follow.
func (s *scanner) setAside(from mark, end int64) {
	if n := len(s.gaps); n > 0 && s.gaps[n-1].fate == setAside && s.gaps[n-1].end == from.start {
		from = s.gaps[n-1].mark
	}
	g := s.drop(from, end)
	g.fate, g.commands, g.hole = setAside, s.sound-from.sound, s.lastHole
}

// placeStrays gives a database to each stray that can have one, and reads its part again with that.
func (l *Log) placeStrays(ctx context.Context, opts Options) error {
	hasStrays := false
	for _, p := range l.parts {
		hasStrays = hasStrays || slices.ContainsFunc(p.strays, func(s stray) bool { return s.commands > 0 })
	}
	if !hasStrays {
		return nil
	}
	db, isCertain, err := l.databaseOfStrays(ctx, opts)
	if err != nil || db == unknownDB {
		return err
	}
	var destructive map[position]bool
	if !isCertain {
		if destructive, err = l.destructiveStrays(ctx); err != nil {
			return err
		}
	}
	for i, p := range l.parts {
		p.placed = map[int64]int64{}
		for _, s := range p.strays {
			if s.commands > 0 && (isCertain || !s.endsInSelect && !s.flushes && !destructive[position{i, s.start}]) {
				p.placed[s.start] = db
			}
		}
		if len(p.placed) == 0 {
			continue
		}
		if err := p.scan(ctx, l.vocabulary); err != nil {
			return err
		}
	}
	return nil
}

// databaseOfStrays returns the database that the user or the configuration vouches for, or else the only one in use, or else unknownDB.
func (l *Log) databaseOfStrays(ctx context.Context, opts Options) (db int64, isCertain bool, err error) {
	if opts.AssumeDB != nil {
		l.placedBecause = "as you asked"
		return int64(*opts.AssumeDB), true, nil
	}
	if l.storage.Databases == 1 {
		l.placedBecause = "since the server has no other"
		return 0, true, nil
	}
	used := map[int64]bool{}
	for _, p := range l.parts {
		maps.Copy(used, p.databases)
		if p.snapshot == nil || len(used) > 1 {
			continue
		}
		survey, err := rdbcheck.Examine(ctx, p.file, rdbcheck.Options{Stats: true, Preamble: true})
		if err != nil {
			return unknownDB, false, err
		}
		if survey.Stats == nil {
			continue
		}
		for _, group := range survey.Stats.Databases {
			if db, err = strconv.ParseInt(group.Name, 10, 64); err != nil {
				db = unknownDB
			}
			used[db] = true
		}
	}
	if len(used) != 1 {
		return unknownDB, false, nil
	}
	l.placedBecause = "since nothing that can be read uses another"
	return slices.Collect(maps.Keys(used))[0], false, nil
}
