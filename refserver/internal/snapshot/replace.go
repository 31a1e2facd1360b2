package snapshot

import (
	"errors"
	"io"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Capacity is what a server has a place for.
type Capacity struct {
	databases   int
	moduleTypes []string
}

// CapacityOf returns a server's capacity as it is now.
func CapacityOf(s *engine.Server) Capacity {
	return Capacity{len(s.Keys.DBs()), s.Modules.TypeNames()}
}

// Vet reads an RDB stream and says why a server of that capacity could
// not load it. It keeps nothing, and needs no lock.
func Vet(r io.Reader, capacity Capacity) error {
	in, err := rdb.NewDecoder(r)
	for limits := value.DefaultLimits(); err == nil; {
		var record *rdb.Record
		switch record, err = in.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case record.Kind == rdb.KindKey && record.DB >= capacity.databases:
			err = missingDatabase(record.Entry)
		case record.Module != 0 && slices.Contains(capacity.moduleTypes, record.Module.Name()):
			// Only the module can judge it, and that needs the lock.
		case record.Kind != rdb.KindKey:
			err = unloadable(record, engine.NoModules{})
		default:
			_, err = rdbvalue.Decode(record.Entry, limits, engine.NoModules{})
		}
	}
	return err
}

// Replace gives a replica the data of its primary's snapshot, and returns the
// database that the stream has selected. After an error the server is empty.
func Replace(s *engine.Server, r io.Reader) (db int, err error) {
	in, err := rdb.NewDecoder(r)
	l := loader{saver: Part.Of(s)}
	l.saver.abandon()
	s.Keys.Flush() // Before loading begins, so that clients' caches hear of it.
	err = s.WhileLoading(func() error {
		Clear(s)
		if err == nil {
			err = l.load(in)
		}
		if err != nil {
			Clear(s)
		}
		return err
	})
	// The RDB file now holds another history's data.
	l.saver.scheduled = err == nil && len(l.saver.points) > 0
	return max(l.position.DB, 0), err
}
