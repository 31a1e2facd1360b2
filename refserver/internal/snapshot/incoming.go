package snapshot

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Incoming is a primary's snapshot, on its way to replace a replica's data.
type Incoming struct {
	saver       *Saver
	file        *disk.Pending
	databases   int
	moduleTypes []string
	// stays says that it becomes the server's RDB file.
	stays bool
}

// Expect makes room for a snapshot. Discard it when done.
func (s *Saver) Expect() (*Incoming, error) {
	server, config := s.server, s.server.Config
	file, err := disk.NewPending(server.Disk, s.path())
	wantsNoFile := config.RDBDelSyncFiles || config.ReplDisklessLoad != "disabled"
	return &Incoming{s, file, len(server.Keys.DBs()), server.Modules.TypeNames(), len(s.server.Config.Save) > 0 || !wantsNoFile}, err
}

// Receive stores the snapshot, and fails if the server could not load it. It needs no lock.
func (in *Incoming) Receive(r io.Reader) error {
	if err := in.vet(io.TeeReader(r, in.file)); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, r); err != nil || !in.stays {
		return err
	}
	return in.file.Sync()
}

// Load replaces the data, and returns the database that the primary's stream
// has selected. After an error the server is empty.
func (in *Incoming) Load() (db int, err error) {
	s, l := in.saver, loader{saver: in.saver}
	s.abandon()
	s.server.Keys.Flush() // Before loading begins, so that clients' caches hear of it.
	err = s.server.WhileLoading(func() error {
		s.Clear()
		err := disk.ReadOpen(in.file, l.loadStream)
		if err != nil {
			s.Clear()
		}
		return err
	})
	if err == nil && in.stays {
		s.finish(s.server.Writes.Count, s.install(context.Background(), in.file))
	}
	return max(l.position.DB, 0), err
}

// Discard removes the file, unless it has become the server's. It needs no lock.
func (in *Incoming) Discard() {
	in.file.Discard()
}

func (in *Incoming) vet(r io.Reader) error {
	decoder, err := rdb.NewDecoder(r)
	if err == nil {
		decoder.KeepPacked()
	}
	for limits := value.DefaultLimits(); err == nil; {
		var record *rdb.Record
		switch record, err = decoder.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case record.Kind == rdb.KindKey && record.DB >= in.databases:
			err = missingDatabase(record.Entry)
		case record.Module != 0 && slices.Contains(in.moduleTypes, record.Module.Name()):
			// Only the module can judge it, and that needs the lock.
		case record.Kind != rdb.KindKey:
			err = unloadable(record, engine.NoModules{})
		default:
			_, err = rdbvalue.Decode(record.Entry, limits, engine.NoModules{})
		}
	}
	return err
}
