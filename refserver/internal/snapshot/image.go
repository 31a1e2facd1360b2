// Package snapshot owns the server's RDB files: writing the keyspace at one
// instant, loading it, and deciding when to save.
package snapshot

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

// Libraries are the function libraries, which a snapshot holds beside the keys.
type Libraries interface {
	Sources() []string
	Load(source string) error
	Flush()
}

// Image is a server's data at one instant. Its methods need no lock.
type Image struct {
	Keys *keyspace.Snapshot
	// Sources are those of the function libraries.
	Sources []string
	// Position is written to the file, if it has an ID.
	Position Position

	modules  moduleData
	options  rdb.EncoderOptions
	taken    time.Time
	memory   int64
	keyDelay time.Duration
	written  atomic.Int64 // how many keys
}

// Take returns an image for Write. It copies no key but those of modules, so it
// is quick. Release the image when done.
func (s *Saver) Take() *Image {
	return s.takeWith(saveModules(s.server))
}

// TakeCommands returns an image for WriteCommands, unless a module cannot spell its values so.
func (s *Saver) TakeCommands() (*Image, error) {
	modules, err := rewriteModules(s.server)
	if err != nil {
		return nil, err
	}
	return s.takeWith(modules), nil
}

func (s *Saver) takeWith(modules moduleData) *Image {
	server := s.server
	image := &Image{
		Keys:    server.Keys.Snapshot(),
		Sources: s.libraries.Sources(),
		modules: modules,
		options: rdb.EncoderOptions{
			NoCompression: !server.Config.RDBCompression,
			NoChecksum:    !server.Config.RDBChecksum,
		},
		taken:    server.Time.Data(),
		memory:   server.UsedMemory(),
		keyDelay: time.Duration(server.Config.RDBKeySaveDelay) * time.Microsecond,
	}
	if s.History != nil && !server.MidChange() {
		image.Position = s.History.Position()
	}
	return image
}

// progress returns how many keys have been written, and how many there are.
func (i *Image) progress() (written, total int64) {
	for _, db := range i.Keys.DBs {
		total += int64(db.Len())
	}
	return i.written.Load(), total
}

// Release ends the copying on write that the image causes.
func (i *Image) Release() {
	i.Keys.Release()
}

// Write writes the image as an RDB file, which may be the base of an AOF.
func (i *Image) Write(ctx context.Context, w io.Writer, aofBase bool) error {
	if err := i.modules.auxErr; err != nil {
		return err
	}
	options := i.options
	options.Format = rdbvalue.Format(i.Keys)
	out := rdb.NewEncoder(w, options)
	out.Aux("redis-ver", engine.Version)
	out.Aux("redis-bits", strconv.Itoa(strconv.IntSize))
	out.Aux("ctime", strconv.FormatInt(i.taken.Unix(), 10))
	out.Aux("used-mem", strconv.FormatInt(i.memory, 10))
	if aofBase {
		out.Aux("aof-base", "1")
	} else {
		i.Position.write(out)
		out.Aux("aof-base", "0")
	}
	for _, aux := range i.modules.before {
		out.ModuleAux(aux)
	}
	for _, source := range i.Sources {
		out.Function(source)
	}
	for _, db := range i.Keys.DBs {
		if db.Len() == 0 {
			continue
		}
		volatile, _ := db.Volatile()
		out.Database(db.ID, db.Len(), volatile)
		err := i.eachEntry(ctx, db, func(entry rdb.Entry, _ [][]string) error { return out.Key(entry) })
		if err != nil {
			return err
		}
	}
	for _, aux := range i.modules.after {
		out.ModuleAux(aux)
	}
	return out.Close()
}

// WriteCommands writes the image as the commands that make its data.
func (i *Image) WriteCommands(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w) // It repeats its first error.
	send := func(words ...string) { _, _ = out.Write(resp.AppendCommand(out.AvailableBuffer(), words...)) }
	for _, source := range i.Sources {
		send("FUNCTION", "LOAD", source)
	}
	for _, db := range i.Keys.DBs {
		if db.Len() > 0 {
			send("SELECT", strconv.Itoa(db.ID))
		}
		err := i.eachEntry(ctx, db, func(entry rdb.Entry, commands [][]string) error {
			if entry.Value == nil || !entry.Commands(send) {
				if err := sendModuleValue(entry, commands, send); err != nil {
					return err
				}
			}
			_, err := out.Write(nil)
			return err
		})
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func (i *Image) eachEntry(ctx context.Context, db *keyspace.DB, write func(rdb.Entry, [][]string) error) error {
	entry := rdb.Entry{DB: db.ID, HasIdle: i.Keys.Policy.ByRecency(), HasFrequency: i.Keys.Policy.ByFrequency()}
	for key, item := range db.All() {
		stored, commands, err := i.modules.encode(item)
		if err != nil {
			return fmt.Errorf("key %q: %w", key, err)
		}
		entry.Key, entry.Value = append(entry.Key[:0], key...), stored
		entry.ExpireAt, entry.HasExpiry = item.Deadline, item.Deadline != keyspace.NoDeadline
		entry.IdleSeconds, entry.Frequency = uint64(item.Idle/time.Second), item.Frequency
		if err := write(entry, commands); err != nil {
			return err
		}
		i.written.Add(1)
		if err := i.dawdle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// dawdle waits out rdb-key-save-delay, with which tests hold a save open.
func (i *Image) dawdle(ctx context.Context) error {
	if i.keyDelay > 0 {
		engine.Sleep(ctx, i.keyDelay)
	}
	return ctx.Err()
}
