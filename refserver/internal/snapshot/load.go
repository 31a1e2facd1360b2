package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/shell"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

// LoadFrom adds an RDB stream's data to a server, within WhileLoading. It keeps the
// keys that have expired, because a log that continues the stream may revive them.
func (s *Saver) LoadFrom(in *rdb.Decoder) error {
	return (&loader{saver: s}).load(in)
}

// Clear removes all that a snapshot holds, within WhileLoading.
func (s *Saver) Clear() {
	s.server.Keys.Flush()
	s.libraries.Flush()
}

type loader struct {
	saver       *Saver
	dropExpired bool
	overwrite   bool // a key that exists is no error

	reserved *keyspace.DB
	waiting  []rdb.Entry
	names    [keyspace.WarmBatch][]byte // of those
	position Position
	expired  []Key // only if there is a position
}

// Load reads the RDB file at the start, if there is one.
func (s *Saver) Load() error {
	l := loader{saver: s, dropExpired: !s.server.Replica}
	err := l.loadFile(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && s.History != nil && l.position.isWhole(len(s.server.Keys.DBs())) {
		s.History.Resume(l.position, l.expired)
	}
	return err
}

func (l *loader) loadFile(path string) error {
	err := disk.Read(l.saver.server.Disk, path, l.loadStream)
	if _, isUnreadable := errors.AsType[*fs.PathError](err); isUnreadable {
		return err
	}
	if rdb.AsError(err) != nil {
		return fmt.Errorf("%s: %w\nThe file was not changed. To see what can be saved: %s",
			path, err, shell.Join("respgauge", "check", path))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	l.saver.server.Log.Info("loaded the snapshot", "keys", l.saver.keysLoaded)
	return nil
}

func (l *loader) loadStream(content *io.SectionReader) error {
	in, err := rdb.NewDecoder(content)
	if err != nil {
		return err
	}
	return l.load(in)
}

func (l *loader) load(in *rdb.Decoder) error {
	const recordsBetweenYields = 1024
	server := l.saver.server
	delay := time.Duration(server.Config.KeyLoadDelay) * time.Microsecond
	l.saver.keysLoaded, l.saver.keysExpired = 0, 0
	in.KeepPacked()
	defer l.trim()
	for n := 1; ; n++ {
		record, err := in.Next()
		if errors.Is(err, io.EOF) {
			return l.restoreWaiting()
		}
		if err == nil {
			err = l.apply(record)
		}
		if err == nil && (n%recordsBetweenYields == 0 || delay > 0) {
			time.Sleep(delay)
			err = server.YieldLoading()
		}
		if err != nil {
			return err
		}
	}
}

func (l *loader) apply(record *rdb.Record) error {
	if record.Kind == rdb.KindKey {
		return l.enqueue(record.Entry)
	}
	if err := l.restoreWaiting(); err != nil {
		return err
	}
	switch record.Kind {
	case rdb.KindSizeHint:
		l.reserve(record)
	case rdb.KindAux:
		l.position.read(record)
	case rdb.KindFunction:
		return l.saver.libraries.Load(record.Text)
	}
	return unloadable(record, l.saver.server.Modules)
}

// enqueue gathers keys, so that the waits for the table's memory overlap.
func (l *loader) enqueue(entry rdb.Entry) error {
	name := &l.names[len(l.waiting)]
	*name = append((*name)[:0], entry.Key...)
	entry.Key = *name
	if l.waiting = append(l.waiting, entry); len(l.waiting) < len(l.names) {
		return nil
	}
	return l.restoreWaiting()
}

func (l *loader) restoreWaiting() error {
	waiting := l.waiting
	l.waiting = l.waiting[:0]
	defer clear(waiting)
	if l.reserved != nil {
		l.reserved.Warm(l.names[:len(waiting)])
	}
	for _, entry := range waiting {
		if err := l.restore(entry); err != nil {
			return err
		}
	}
	return nil
}

// reserve makes room for one database at a time, so that wrong hints do not add up.
func (l *loader) reserve(hint *rdb.Record) {
	l.trim()
	if db, err := l.saver.server.DB(hint.DB); err == nil {
		db.Reserve(hint.Elements)
		l.reserved = db
	}
}

func (l *loader) trim() {
	if l.reserved != nil {
		l.reserved.Trim()
	}
}

// unloadable names the records that this server has no place for, unless a module takes them.
func unloadable(record *rdb.Record, modules engine.Modules) error {
	switch record.Kind {
	case rdb.KindEarlyFunction:
		return errors.New("it holds a function from a release candidate of Redis 7.0, which no release loads")
	case rdb.KindModuleAux:
		stored, _ := record.Value.(*rdb.Module)
		return modules.LoadAux(stored)
	}
	return nil
}

func (l *loader) restore(entry rdb.Entry) error {
	server := l.saver.server
	db, err := server.DB(entry.DB)
	if err != nil {
		return missingDatabase(entry)
	}
	if l.dropExpired && entry.HasExpiry && entry.ExpireAt < server.Keys.Now {
		l.saver.keysExpired++
		if l.position.ID != "" {
			l.expired = append(l.expired, Key{entry.DB, string(entry.Key)})
		}
		return nil
	}
	if db.Exists(entry.Key) && !l.overwrite {
		return &rdb.Error{Problem: rdb.Invalid, Reason: "the key occurs twice", Key: entry.Key}
	}
	item, err := rdbvalue.Decode(entry, server.Keys.Limits, server.Modules)
	if err != nil {
		return err
	}
	db.Restore(entry.Key, item)
	restoreUse(db, entry)
	l.saver.keysLoaded++
	return nil
}

func missingDatabase(entry rdb.Entry) error {
	return fmt.Errorf("key %q is in database %d: raise the databases directive above that", entry.Key, entry.DB)
}

func restoreUse(db *keyspace.DB, entry rdb.Entry) {
	if entry.HasIdle {
		db.SetIdle(entry.Key, time.Duration(min(entry.IdleSeconds, math.MaxInt32))*time.Second)
	}
	if entry.HasFrequency {
		db.SetFrequency(entry.Key, entry.Frequency)
	}
}
