package snapshot

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// retryAfter is how long save points leave a failing disk alone.
const retryAfter = 5 * time.Second

const errCannotSave = engine.Error("MISCONF Redis is configured to save RDB snapshots, but it's currently unable to" +
	" persist to disk. Commands that may modify the data set are disabled, because this instance is configured to" +
	" report errors during writes if RDB snapshotting fails (stop-writes-on-bgsave-error option)." +
	" Please check the Redis logs for details about the RDB error.")

// Part is each server's Saver.
var Part = engine.NewPart(newSaver)

// Saver keeps a server's RDB file.
type Saver struct {
	// Libraries is set by the part that owns functions.
	Libraries Libraries
	// History is set by the part that owns replication.
	History History
	// Rewriting is set by the part that owns the append-only file.
	Rewriting func() bool

	server    *engine.Server
	running   *backgroundSave
	scheduled bool
	replacing sync.Mutex // orders the renaming of files, and needs no other lock

	savedAt      time.Time
	savedChanges int64
	triedAt      time.Time
	failing      bool
	lastSeconds  int64 // of the last background save, or -1

	saves, keysLoaded, keysExpired int64
}

type backgroundSave struct {
	started time.Time
	cancel  context.CancelFunc
}

func newSaver(server *engine.Server) *Saver {
	s := &Saver{server: server, savedAt: server.Now(), lastSeconds: -1, Rewriting: func() bool { return false }}
	server.Load = s.loadAtStart
	server.AddInfo("Persistence", s.info)

	hooks := &server.Hooks
	hooks.Gates[engine.StateStage] = append(hooks.Gates[engine.StateStage], s.refuseWrites)
	hooks.Tick = append(hooks.Tick, s.saveIfDue)
	hooks.Stopping = append(hooks.Stopping, s.saveAtShutdown)
	hooks.ResetStats = append(hooks.ResetStats, func() { s.saves = 0 })
	return s
}

func (s *Saver) path() string {
	return s.server.Path(s.server.Config.DBFileName)
}

// refuseWrites also refuses PING, so that monitoring notices.
func (s *Saver) refuseWrites(c *engine.Call) error {
	if s.failing && len(s.server.Config.Save) > 0 && (c.Writes() || c.Command.Name == "ping") &&
		s.server.Config.StopWritesOnBgsaveError {
		return errCannotSave
	}
	return nil
}

func (s *Saver) saveIfDue() {
	now := s.server.Now()
	if s.running != nil || s.failing && now.Sub(s.triedAt) < retryAfter {
		return
	}
	due := func(p config.SavePoint) bool {
		return s.server.Changes-s.savedChanges >= p.Changes && now.Unix()-s.savedAt.Unix() > p.Seconds
	}
	if s.scheduled && !s.Rewriting() || slices.ContainsFunc(s.server.Config.Save, due) {
		s.saveInBackground()
	}
}

func (s *Saver) saveAtShutdown(how engine.Shutdown) error {
	if how.NoSave || !how.Save && len(s.server.Config.Save) == 0 {
		return nil
	}
	return s.saveNow()
}

// Flushed follows FLUSHALL, so that a restart does not bring the keys back.
func (s *Saver) Flushed() {
	s.abandon()
	if len(s.server.Config.Save) > 0 && !s.server.Loading() {
		_ = s.saveNow() // It logs a failure, and the next save point tries again.
	}
}

// abandon keeps a background save from replacing the file with older data.
func (s *Saver) abandon() {
	if s.running != nil {
		s.running.cancel()
		s.running = nil
	}
}

// saveNow holds up every client until the file is on disk.
func (s *Saver) saveNow() error {
	s.abandon()
	s.saves++
	image := s.take()
	defer image.Release()
	err := s.writeFile(context.Background(), s.path(), image)
	s.finish(s.server.Changes, err)
	return err
}

func (s *Saver) saveInBackground() {
	ctx, cancel := context.WithCancel(s.server.Context())
	save := &backgroundSave{started: s.server.Now(), cancel: cancel}
	s.running, s.scheduled, s.triedAt = save, false, save.started
	s.saves++
	image, path, changes := s.take(), s.path(), s.server.Changes
	s.server.Go(func() {
		defer cancel()
		err := s.writeFile(ctx, path, image)
		image.Release()
		s.server.Do(func() {
			if ctx.Err() == nil {
				s.running, s.failing = nil, err != nil
				s.lastSeconds = int64(s.server.Now().Sub(save.started).Seconds())
				s.finish(changes, err)
			}
		})
	})
}

func (s *Saver) finish(changes int64, err error) {
	if err != nil {
		s.server.Log.Error("cannot save the snapshot", "cause", err)
		return
	}
	s.savedAt, s.savedChanges, s.failing = s.server.Now(), changes, false
	s.server.Log.Info("saved the snapshot")
}

// writeFile replaces the file at path whole or not at all. It needs no lock.
func (s *Saver) writeFile(ctx context.Context, path string, image *Image) error {
	file, err := pendingFile(path)
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // At worst a temporary file stays.
	if err := image.Write(ctx, file, false); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return s.install(ctx, file)
}

func pendingFile(path string) (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
}

// install gives a file its name, unless ctx has ended. It needs no lock.
func (s *Saver) install(ctx context.Context, file *renameio.PendingFile) error {
	s.replacing.Lock()
	defer s.replacing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return disk.Real{}.SyncDir(filepath.Dir(file.Name()))
}

func (s *Saver) info(i *engine.Info) {
	status, currentSeconds := "ok", int64(-1)
	if s.failing {
		status = "err"
	}
	if s.running != nil {
		currentSeconds = int64(s.server.Now().Sub(s.running.started).Seconds())
	}
	i.Flag("loading", s.server.Loading())
	i.Flag("async_loading", false)
	i.Int("rdb_changes_since_last_save", s.server.Changes-s.savedChanges)
	i.Flag("rdb_bgsave_in_progress", s.running != nil)
	i.Int("rdb_last_save_time", s.savedAt.Unix())
	i.Text("rdb_last_bgsave_status", status)
	i.Int("rdb_last_bgsave_time_sec", s.lastSeconds)
	i.Int("rdb_current_bgsave_time_sec", currentSeconds)
	i.Int("rdb_saves", s.saves)
	i.Int("rdb_last_load_keys_expired", s.keysExpired)
	i.Int("rdb_last_load_keys_loaded", s.keysLoaded)
}
