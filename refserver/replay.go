package refserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// ReplayServer is the same type as check.ReplayServer, which documents it.
type ReplayServer = interface {
	Run(db int, args [][]byte) error
	Type(db int, key []byte) string
	Keys(db int) []string
	Restore(db int, key, payload []byte, expireAt *int64) error
	Dump(db int, key []byte) (payload []byte, expireAt *int64, err error)
	Hold(db int, key []byte, value foreign, clone func(foreign) foreign)
	Held(db int, key []byte) foreign
}

// foreign is a value that the server has no type for.
type foreign = interface{ Type() string }

// Replay is the server that a check.Input needs to run the commands of an AOF. It is never
// started, so it has no port and no files, and it refuses the commands that would give it either.
func Replay(ctx context.Context, databases int, load func(ReplayServer) error) error {
	cfg := config.New()
	err := cfg.ReadArgs([]string{
		"--databases", strconv.Itoa(databases),
		// MIGRATE opens a connection, and unlike the administrative commands, a script may call it.
		"--rename-command", "migrate", "",
		// Only a script that counts as busy notices that the server has stopped.
		"--busy-reply-threshold", "100",
	}, nil)
	if err != nil {
		return err
	}
	core, err := assemble(engine.Environment{Config: cfg}, false, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		_ = core.Stop(engine.Shutdown{NoSave: true, Now: true, Force: true}) // Forced, it cannot fail.
	})()
	core.Do(func() {
		err = core.WhileLoading(func() error { return load(replayer{core, core.NewLocalClient()}) })
	})
	return cmp.Or(ctx.Err(), err)
}

// replayer is a ReplayServer.
type replayer struct {
	core   *engine.Server
	client *engine.Client
}

func (r replayer) db(id int) *keyspace.DB {
	return r.core.Keys.DBs()[id].For(keyspace.KeepExpired) // Whoever reads the keys judges what has expired.
}

func (r replayer) Run(db int, args [][]byte) error {
	if command, _ := r.core.Commands.Resolve(args); command != nil && command.Has("admin") {
		return fmt.Errorf("cannot %s: it acts on a server and not on its data", catalog.Spell(command.Name))
	}
	r.client.DB = r.db(db)
	if err, stops := errors.AsType[*engine.ReplayError](r.client.Replay(args)); stops {
		return err
	}
	return nil
}

func (r replayer) Restore(db int, key, payload []byte, expireAt *int64) error {
	stored, err := rdb.RestorePacked(payload, rdb.LatestVersion)
	if err != nil {
		return err
	}
	entry := rdb.Entry{DB: db, Key: key, Value: stored}
	if expireAt != nil {
		entry.ExpireAt, entry.HasExpiry = *expireAt, true
	}
	item, err := rdbvalue.Decode(entry, r.core.Keys.Limits, r.core.Modules)
	if err == nil {
		r.db(db).Restore(key, item)
	}
	return err
}

func (r replayer) Hold(db int, key []byte, v foreign, clone func(foreign) foreign) {
	r.db(db).Restore(key, keyspace.Item{Value: held{v, clone}, Deadline: r.db(db).Deadline(key)})
}

func (r replayer) Type(db int, key []byte) string {
	return r.db(db).Type(key)
}

func (r replayer) Held(db int, key []byte) foreign {
	item, _ := r.db(db).Peek(key)
	v, _ := item.Value.(held)
	return v.foreign
}

func (r replayer) Dump(db int, key []byte) (payload []byte, expireAt *int64, err error) {
	item, found := r.db(db).Peek(key)
	if found && item.Deadline != keyspace.NoDeadline {
		expireAt = new(item.Deadline)
	}
	if _, isHeld := item.Value.(held); isHeld || !found {
		return nil, expireAt, nil
	}
	stored, err := rdbvalue.Encode(item)
	if err != nil {
		return nil, nil, err
	}
	payload, err = rdb.DumpUncompressed(stored)
	return payload, expireAt, err
}

func (r replayer) Keys(db int) []string {
	keys := make([]string, 0, r.db(db).Len())
	for key := range r.db(db).All() {
		keys = append(keys, key)
	}
	return keys
}

// held lets a key hold a foreign value.
type held struct {
	foreign
	clone func(foreign) foreign
}

func (held) Encoding() string     { return "raw" }
func (held) Size() int64          { return 0 }
func (h held) Clone() value.Value { return held{h.clone(h.foreign), h.clone} }
