package rdbcheck

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// oldestHeader stands in for a lost one, unless the records need a newer. Every current server reads it.
var oldestHeader = rdb.Header{Version: 9}

// Repair writes the repaired RDB, and returns the account of it.
func (s *Survey) Repair(ctx context.Context, w io.Writer) (reports.Repair, error) {
	if s.unreadable != nil && !s.MayBeDamage {
		return reports.Repair{}, fmt.Errorf("%s cannot be repaired: %s", s.file.Path, s.unreadable.Reason)
	}
	var err error
	if s.Lossy || len(s.tally.flaws) > 0 || len(s.duplicates.keys) > 0 {
		err = s.rebuild(w)
	} else {
		_, err = io.CopyN(w, s.content.section(span{0, s.content.size}), s.content.size)
	}
	if err != nil {
		return reports.Repair{}, err
	}
	return s.account(), ctx.Err()
}

func (s *Survey) newHeader() rdb.Header {
	header := s.content.header
	if header.Version == 0 {
		header = newer(oldestHeader, s.tally.needs)
	}
	for _, key := range s.extras {
		header = newer(header, key.needs)
	}
	return header
}

// rebuild copies the proved records as they are, under new selects, size hints and a new checksum.
func (s *Survey) rebuild(w io.Writer) error {
	out := newSplicer(w, s.content, s.newHeader())
	extras := map[int][]extra{}
	for _, key := range s.extras {
		extras[key.db] = append(extras[key.db], key)
	}
	db := noDatabase
	enter := func(next int) {
		db = next
		out.insert(rdb.AppendSelect(nil, db))
		counts := *cmp.Or(s.tally.databases[db], &database{})
		for _, key := range extras[db] {
			if counts.keys++; key.hasExpiry {
				counts.expiring++
			}
		}
		if counts.keys > 0 && out.header.Version >= rdb.SizeHintVersion {
			out.insert(rdb.AppendSizeHint(nil, counts.keys, counts.expiring))
		}
		for _, key := range extras[db] {
			out.extra(key)
		}
		delete(extras, db)
	}
	// enterBelow writes the databases that have only extras, so that the numbers keep rising.
	enterBelow := func(limit int) {
		for _, next := range slices.Sorted(maps.Keys(extras)) {
			if next < limit {
				enter(next)
			}
		}
	}
	err := s.walk(func(record *rdb.Record) error {
		if record.Kind == rdb.KindSelect || record.Kind == rdb.KindSizeHint || record.Kind == rdb.KindEnd || s.duplicates.dropped[record.Offset] {
			return nil
		}
		if record.DB != db && (record.Kind == rdb.KindKey || record.Kind == rdb.KindSlot) {
			enterBelow(record.DB)
			enter(record.DB)
		}
		out.record(record)
		return out.err
	})
	if err != nil {
		return err
	}
	enterBelow(math.MaxInt)
	return out.close()
}

// addUp counts what is set aside, and makes a key of each collection that is left in part.
func (s *Survey) addUp() (err error) {
	for _, d := range s.damages {
		if s.keepsPartOf(d) {
			s.extras = append(s.extras, d.partial.record(s.content, d.db))
		}
	}
	s.ownAside, err = newPile(s.content, s.aside)
	return err
}

func (s *Survey) keepsPartOf(d *damage) bool {
	if !s.options.Salvage || d.db == noDatabase || d.partial == nil || d.partial.items == 0 {
		return false
	}
	// Of what a server wrote wrong, only a repeated member can be left out alone.
	return d.cause != "" || d.partial.reachesEnd && d.partial.items < d.partial.read
}

func (s *Survey) account() reports.Repair {
	repair := reports.Repair{Keys: s.Keys + int64(len(s.extras))}
	name := describe.Name(s.file.Name)
	did := func(format string, args ...any) {
		repair.Actions = append(repair.Actions, fmt.Sprintf(format, args...))
	}
	if s.converted {
		did("Turned CRLF back into LF in %s.", name)
	}
	for _, flip := range s.flips {
		did("Changed the byte at offset %s of %s back. The original checksum matches again.", display.Number(flip.Offset), name)
	}
	if s.content.header.Version == 0 {
		did("Gave %s the header of %s, the oldest that fits its records.", name, s.newHeader().String())
	}
	if len(s.restoredFrom) > 0 {
		did("Took what was damaged in %s from %s. The original checksum matches again.", name, strings.Join(s.restoredFrom, " and "))
	}
	var skipped int64
	for _, d := range s.damages {
		if skipped += d.size(); s.keepsPartOf(d) {
			for _, part := range d.partial.parts {
				skipped -= part.size()
			}
			did("Kept a part of the %s %s: %s.", d.partial.valueType.Name(), describe.Name(d.name), display.Count(d.partial.elements, "element"))
			repair.PartialKeys = append(repair.PartialKeys, reports.PartialKey{DB: d.db, Key: describe.Name(d.name), Elements: d.partial.elements})
		} else if d.name != nil && !slices.ContainsFunc(s.older, func(name []byte) bool { return bytes.Equal(name, d.name) }) {
			repair.Dropped = append(repair.Dropped, describe.Name(d.name))
		}
	}
	if len(s.damages) > 0 {
		did("Left out %s of %s, in %s.", display.Count(skipped, "byte"), name, display.Count(len(s.damages), "place"))
	}
	for _, key := range some(s.doubtedCollections) {
		did("Set aside the key %s, whose last elements may be other keys. --keep salvage keeps it.", describe.Name(key))
	}
	for _, key := range s.older {
		repair.OlderKeys = append(repair.OlderKeys, describe.Name(key))
	}
	for _, f := range some(s.tally.flaws) {
		did("Corrected the key %s, where %s.", describe.Name(f.key), f.Reason)
	}
	if n := len(s.duplicates.dropped); n > 0 {
		did("Left out %s of keys that occur more than once.", display.Count(n, "record"))
	}
	for _, key := range s.duplicates.keys {
		if key.differ && s.seal == sealIntact {
			repair.DoubtfulKeys = append(repair.DoubtfulKeys, describe.Name(key.name))
		} else if key.differ {
			repair.Dropped = append(repair.Dropped, describe.Name(key.name))
		}
	}
	repair.LostKeys = max(s.lost-int64(len(s.extras)), int64(len(repair.Dropped)))
	if repair.LostKeys > 0 {
		did("Lost at least %s.", display.Count(repair.LostKeys, "key"))
	}
	if repair.LostUncounted = s.isUncounted; s.isUncounted {
		did("The counts in %s do not tell how many keys were lost in all.", name)
	}
	repair.Doubts = s.doubts()
	return repair
}

func (s *Survey) doubts() []string {
	var doubts []string
	switch {
	case !s.Lossy:
	case s.seal == sealIntact && s.duplicates.differ:
		doubts = append(doubts, "Of a key that occurs with different values, the last was kept.")
	case s.seal == sealIntact:
	case s.isUnlocated():
		doubts = append(doubts, "The checksum failed and the damage was not found, so some name, value or expiry in the copy is probably wrong. "+
			"The copy has a new checksum, which hides that from servers and later checks. Prefer a backup or a replica.")
	default:
		doubts = append(doubts, "No checksum vouches for the keys that were kept. They are valid in structure, "+
			"but further damage wholly inside a name, value or expiry would not show. The copy has a new checksum.")
	}
	if len(s.damages) > 0 && s.damages[0].db == noDatabase && s.seal != sealIntact {
		doubts = append(doubts, "The damage may begin before the first key, where function libraries and modules' own data are stored. Some may be lost.")
	}
	if s.options.Salvage && s.assumable > 0 {
		doubts = append(doubts, "The damage may have held the start of a database. The file shows no second one, so "+
			display.Count(s.assumable, "key")+" went into the only one, or into database 0 if its number is lost.")
	}
	if slices.ContainsFunc(s.damages, s.keepsPartOf) {
		doubts = append(doubts, "A partial key lacks the elements in and around the damage. A partial stream has no consumer groups if the damage reaches its end.")
	}
	if len(s.older) > 0 {
		doubts = append(doubts, "The backup gave older values to "+display.Count(len(s.older), "key")+".")
	}
	return doubts
}
