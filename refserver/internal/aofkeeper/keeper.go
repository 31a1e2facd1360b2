// Package aofkeeper ties the append-only file to the server: it logs the effects of commands,
// holds replies back until they are logged, loads the log at the start and has it rewritten.
package aofkeeper

import (
	"errors"
	"io/fs"
	"sync/atomic"

	"github.com/respgauge/respgauge/refserver/internal/aoffiles"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// Keeper keeps the log of one server.
type Keeper struct {
	engine.Idle
	server *engine.Server
	saver  *snapshot.Saver

	// release ends the claim on the log's directory. It is nil unless that is held.
	release func()
	// log is the open log. With appendonly off, there is one only from BGREWRITEAOF on, and it takes no writes.
	log *aoffiles.Log
	// active is log while it takes writes. It is read without the lock.
	active   atomic.Pointer[aoffiles.Log]
	unfollow func()
	stream   engine.Stream
	// marks say how far the log must be synced to hold each client's writes.
	marks map[*engine.Client]int64

	isScheduled bool
	// isRewriting says that the end of the last rewrite has yet to be noticed.
	isRewriting bool
	rewrites    int64
}

// New returns a Keeper that falls back on saver's file, and takes the log's bases from it.
func New(s *engine.Server, saver *snapshot.Saver) *Keeper {
	k := &Keeper{server: s, saver: saver, marks: map[*engine.Client]int64{}}
	s.Config.OnChange(k.reopen, "appendonly", "dir")
	s.Config.Follow(k.configure, "appendfsync", "no-appendfsync-on-rewrite", "aof-timestamp-enabled", "aof-disable-auto-gc")
	return k
}

// Handlers returns the part's commands.
func (k *Keeper) Handlers() engine.Handlers {
	return engine.Handlers{"bgrewriteaof": k.bgrewriteaof, "debug|loadaof": k.debugLoadAOF}
}

// Flushed concerns only the snapshot, since the log has the command.
func (k *Keeper) Flushed() { k.saver.Flushed() }

// ResetClient forgets a client that is gone.
func (k *Keeper) ResetClient(c *engine.Client) {
	if c.Closed() {
		delete(k.marks, c)
	}
}

// Log returns the log that takes writes, or nil. Its marks tell how far writes are synced. It needs no lock.
func (k *Keeper) Log() *aoffiles.Log {
	return k.active.Load()
}

// Synced reports whether the log is on, and has a client's writes on disk.
func (k *Keeper) Synced(client *engine.Client) bool {
	return k.Log() != nil && k.Log().Synced(k.marks[client])
}

// Restart begins the log anew with the data that replace leaves. The old files stay until that is on
// disk, and for good if the server stops first.
func (k *Keeper) Restart(replace func() error) error {
	k.closeLog()
	err := replace()
	if k.server.Context().Err() != nil {
		return err
	}
	return errors.Join(err, k.begin())
}

func (k *Keeper) location() aoffiles.Location {
	config := k.server.Config
	return aoffiles.Location{
		Disk:     k.server.Disk,
		Dir:      config.Dir,
		DirName:  config.AppendDirName,
		FileName: config.AppendFileName,
	}
}

func (k *Keeper) settings() aoffiles.Settings {
	config := k.server.Config
	return aoffiles.Settings{
		Fsync:           aoffiles.Fsync(config.AppendFsync),
		Timestamps:      config.AOFTimestampEnabled,
		NoSyncOnRewrite: config.NoAppendFsyncOnRewrite,
		KeepHistory:     config.AOFDisableAutoGC,
	}
}

func (k *Keeper) configure() {
	if k.log != nil {
		k.log.Configure(k.settings())
	}
}

// Start gives a server without a log its first one, before it takes any write.
func (k *Keeper) Start() error {
	if k.log != nil || !k.server.Config.AppendOnly {
		return nil
	}
	if err := k.begin(); err != nil {
		return err
	}
	return k.rewriteNow()
}

// reopen follows appendonly and dir.
func (k *Keeper) reopen() error {
	if k.server.Loading() {
		return errors.New("the append-only file cannot be switched while data is being loaded")
	}
	k.Close()
	return k.begin()
}

// begin starts a new log, with a rewrite, if appendonly is on.
func (k *Keeper) begin() error {
	if !k.server.Config.AppendOnly {
		return nil
	}
	if err := k.claim(); err != nil {
		return err
	}
	k.follow(aoffiles.New(k.location(), k.settings()))
	k.isScheduled = true
	return nil
}

// claim keeps other servers and repairs away from the log's files until Close.
func (k *Keeper) claim() (err error) {
	if k.release == nil {
		k.release, err = k.location().Claim()
	}
	return err
}

func (k *Keeper) follow(log *aoffiles.Log) {
	k.log = log
	k.active.Store(log)
	k.unfollow = k.server.Writes.Follow(func(effects *engine.Effects) {
		log.Append(k.server.Time.Data(), func(buffer []byte) []byte { return k.stream.Append(buffer, effects) })
		if author := effects.Author; author != nil && !author.Local() {
			k.marks[author] = log.Appended()
		}
	})
}

// Close closes the log, and gives up its directory.
func (k *Keeper) Close() {
	k.closeLog()
	if k.release != nil {
		k.release()
		k.release = nil
	}
}

func (k *Keeper) closeLog() {
	if k.log == nil {
		return
	}
	if err := k.log.Close(); err != nil {
		k.server.Log.Error("the append-only file lacks the last writes", "cause", err)
	}
	if k.active.Swap(nil) != nil {
		k.unfollow()
	}
	clear(k.marks)
	k.log, k.isScheduled, k.isRewriting = nil, false, false
}

// Commit waits for all that has been appended, so that no reply shows a write that a crash could undo.
func (k *Keeper) Commit() error {
	log := k.Log()
	if log == nil {
		return nil
	}
	if err := log.Commit(log.Appended()); err != nil {
		return refusal(err, "; this write is in memory, and may or may not be kept")
	}
	return nil
}

// Admit refuses writes while the log fails, and PING too, which is how a monitor learns of it.
func (k *Keeper) Admit(c *engine.Call) error {
	log := k.Log()
	if log == nil {
		return nil
	}
	if err := log.Err(); err != nil && (c.Writes() || c.Command.Name == "ping") && !c.Client.Is(engine.Primary) {
		return refusal(err, "")
	}
	return nil
}

func refusal(err error, remark string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return engine.Error("MISCONF Errors writing to the AOF file: " + err.Error() + remark)
}

// Stop keeps the server from ending while its log lacks the data.
func (k *Keeper) Stop(how engine.Shutdown) error {
	log := k.Log()
	if log == nil || !log.Status().NeedsRewrite {
		return nil
	}
	if _ = log.AwaitRewrite(); how.NoSave || !log.Status().NeedsRewrite {
		return nil
	}
	return k.rewriteNow()
}
