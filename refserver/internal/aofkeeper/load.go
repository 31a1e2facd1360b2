package aofkeeper

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/respgauge/respgauge/internal/filelock"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/aoffiles"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// yieldEvery is the number of commands after which a load lets clients hear that it is under way.
const yieldEvery = 4096

// Load fills the keyspace at the start. If appendonly has only just been turned on, the data is in
// the snapshot, which an empty log would hide and the next save destroy.
func (k *Keeper) Load() error {
	s := k.server
	if !s.Config.AppendOnly {
		return k.saver.Load()
	}
	if err := filelock.Await(k.claim); err != nil {
		return err
	}
	loader := k.loader()
	loader.CutsTorn, loader.MaxCorrupt = s.Config.AOFLoadTruncated, s.Config.AOFLoadCorruptTailMaxSize
	loader.Cut = func(path string, size int64, savedAs string) {
		s.Log.Warn("cut a torn tail off the append-only file", "file", path, "bytes", size, "saved-as", savedAs)
	}
	log, err := aoffiles.Open(k.location(), k.settings(), loader)
	if errors.Is(err, aoffiles.ErrNoLog) {
		return k.saver.Load()
	}
	if _, unreplayable := errors.AsType[*engine.ReplayError](err); unreplayable {
		return fmt.Errorf("%w\nIf a later Redis or a module wrote that command, the file is not damaged: load it with that server", err)
	}
	if err != nil {
		return cmp.Or(s.Context().Err(), err) // A shutdown during the load is no damage.
	}
	log.Configure(k.settings()) // A client may have changed them meanwhile.
	k.follow(log)
	s.Log.Info("loaded the append-only file", "bytes", log.Status().Size)
	return nil
}

func (k *Keeper) loader() aoffiles.Loader {
	s := k.server
	client := s.NewLocalClient()
	count := 0
	return aoffiles.Loader{
		RDB: func(r io.Reader) (int64, error) {
			decoder, err := rdb.NewDecoder(r)
			if err != nil {
				return 0, err
			}
			err = k.saver.LoadFrom(decoder)
			return decoder.Offset(), err
		},
		Run: func(args [][]byte) error {
			// Like Redis, it passes over a command that fails because of the data.
			if err, stops := errors.AsType[*engine.ReplayError](client.Replay(args)); stops {
				return err
			}
			if count++; count%yieldEvery == 0 {
				return s.YieldLoading()
			}
			return nil
		},
	}
}

// debugLoadAOF replaces the data by what the log's files hold.
func (k *Keeper) debugLoadAOF(c *engine.Call) error {
	s := c.Server
	if len(c.Args) > 0 {
		return c.SubcommandError()
	}
	s.Writes.Commit()
	if k.log != nil {
		_ = k.log.AwaitRewrite() // After a failure the old files still hold.
		if err := k.log.Flush(); err != nil {
			return refusal(err, "")
		}
	} else {
		defer k.Close()
	}
	err := s.WhileLoading(func() error {
		if err := k.claim(); err != nil {
			return err
		}
		k.saver.Clear()
		return aoffiles.Load(k.location(), k.loader())
	})
	if err != nil && !errors.Is(err, aoffiles.ErrNoLog) {
		s.Log.Error("cannot load the append-only file", "cause", err)
		return engine.Error("ERR Error trying to load the AOF files, check server logs.")
	}
	c.Reply.OK()
	return nil
}
