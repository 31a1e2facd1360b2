package rdbcheck

import (
	"cmp"
	"hash/maphash"
	"strconv"

	"github.com/respgauge/respgauge/internal/duphash"
	"github.com/respgauge/respgauge/internal/rdb"
)

// tally is what one walk learns of the records.
type tally struct {
	keys      int64
	databases map[int]*database
	current   *database
	// lastStart is the offset of the last valid record, and end the offset after the checksum, if the walk came to it.
	lastStart, end int64
	blanks         blanks

	writer  string
	savedAt int64
	// needs is the oldest header under which all the records can stand.
	needs rdb.Header
	// modules has the offset at which each thing that takes a module is first found, such as "the data type X".
	modules map[string]int64
	// hasModuleData also counts what needs no module to load.
	hasModuleData bool
	flaws         []flaw
	// earlyFunction is the offset of a function in a layout that only Redis 7.0 loads, or zero.
	earlyFunction int64
	// memberExpiry is the offset of the first expiry that KeyDB stored for a member of a key, or zero.
	memberExpiry int64
	// refusedBy has the servers that cannot load some record, and refusals the first such record of each.
	refusedBy rdb.Servers
	refusals  []Refusal

	seed   maphash.Seed
	hashes duphash.Finder
	stats  *stats
}

// database counts the keys of one database.
type database struct {
	number         int
	keys, expiring int64
}

// flaw is a value that is whole, but stored in a way that some servers refuse.
type flaw struct {
	rdb.Flaw
	key       []byte
	refusedBy rdb.Servers
}

func newTally(wantsStats bool) *tally {
	t := &tally{databases: map[int]*database{}, modules: map[string]int64{}, seed: maphash.MakeSeed()}
	if wantsStats {
		t.stats = newStats()
	}
	return t
}

func (t *tally) add(record *rdb.Record) error {
	if t.blanks.repeat(record) {
		return &rdb.Error{Problem: rdb.Malformed, Offset: record.Offset, Reason: zerosForRecords}
	}
	t.lastStart = record.Offset
	t.needs = newer(t.needs, record.Since())
	if record.Module != 0 || record.HasMetadata {
		t.hasModuleData = true
		t.noteModules(record)
	}
	if !t.refusedBy.Has(record.RefusedBy) {
		t.refusals = append(t.refusals, refusalOf(record, record.RefusedBy&^t.refusedBy))
		t.refusedBy |= record.RefusedBy
	}
	switch record.Kind {
	case rdb.KindKey:
		t.addKey(record)
	case rdb.KindAux:
		t.addAux(record)
	case rdb.KindEarlyFunction:
		t.earlyFunction = record.Offset
	case rdb.KindEnd:
		t.end = record.End
	}
	return nil
}

func newer(a, b rdb.Header) rdb.Header {
	if b.Version > a.Version {
		return b
	}
	return a
}

func (t *tally) enter(db int) {
	if t.current == nil || t.current.number != db {
		if t.databases[db] == nil {
			t.databases[db] = &database{number: db}
		}
		t.current = t.databases[db]
	}
}

func (t *tally) addBatch(b *batch, db int) {
	t.enter(db)
	t.keys += int64(len(b.hashes))
	t.current.keys += int64(len(b.hashes))
	t.current.expiring += b.expiring
	t.lastStart, t.needs = b.end, newer(t.needs, b.needs)
	for _, hash := range b.hashes {
		t.hashes.Add(inDatabase(hash, db))
	}
}

func (t *tally) addKey(record *rdb.Record) {
	t.enter(record.DB)
	t.keys++
	t.current.keys++
	if record.HasExpiry {
		t.current.expiring++
	}
	t.hashes.Add(t.hash(record))
	if record.Flaw != nil {
		t.flaws = append(t.flaws, flaw{*record.Flaw, append([]byte{}, record.Key...), record.RefusedBy})
	}
	if t.stats != nil {
		t.stats.add(record)
	}
}

func (t *tally) hash(record *rdb.Record) uint64 {
	return inDatabase(maphash.Bytes(t.seed, record.Key), record.DB)
}

func inDatabase(nameHash uint64, db int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return nameHash + uint64(db)*goldenRatio
}

func (t *tally) noteModules(record *rdb.Record) {
	note := func(what string) { t.modules[what] = cmp.Or(t.modules[what], record.Offset) }
	if name := record.Module.Name(); record.Module != 0 && name != rdb.VectorSetType {
		note("the data type " + name)
	}
	for _, class := range record.MetadataClasses {
		note("the key metadata class " + class)
	}
}

func (t *tally) addAux(record *rdb.Record) {
	name, value := string(record.Key), record.Text
	switch writer := rdb.Writer(name, value); {
	case writer != "" && (t.writer == "" || name != "redis-ver"):
		t.writer = writer
	case name == "keydb-subexpire-key":
		t.memberExpiry = cmp.Or(t.memberExpiry, record.Offset)
	case name == "ctime":
		t.savedAt, _ = strconv.ParseInt(value, 10, 64) // Zero stands for unknown.
		if t.stats != nil {
			t.stats.savedAt = t.savedAt
		}
	}
}

const zerosForRecords = "zero bytes stand where records should"

// blanks watches for zeros that parse: three of them are a string key with no name and no value.
// A database can hold one such key, but not two in a row.
type blanks struct {
	// end is the offset after the last one.
	end int64
}

func (b *blanks) repeat(record *rdb.Record) bool {
	if record.End-record.Offset != 3 || record.Kind != rdb.KindKey || len(record.Key) > 0 {
		return false
	}
	repeated := b.end == record.Offset
	b.end = record.End
	return repeated
}
