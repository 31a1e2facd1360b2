package snapshot

import (
	"context"
	"slices"
	"sync"
	"time"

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

// Saver keeps a server's RDB file.
type Saver struct {
	engine.Idle
	// History and Rewriter, which need the Saver themselves, are set once they are made.
	History  History
	Rewriter interface{ Rewriting() bool }

	server    *engine.Server
	libraries Libraries
	running   *backgroundSave
	scheduled bool
	replacing sync.Mutex // orders the renaming of files, and needs no other lock

	savedAt      time.Time
	savedChanges int64
	triedAt      time.Time
	failing      bool
	lastSeconds  int64 // of the last background save, or -1

	saves, failuresInARow, keysLoaded, keysExpired int64
}

type backgroundSave struct {
	started time.Time
	cancel  context.CancelFunc
	image   *Image
}

// NewSaver returns the Saver of a server and its function libraries.
func NewSaver(server *engine.Server, libraries Libraries) *Saver {
	return &Saver{server: server, libraries: libraries, savedAt: server.Time.Data(), lastSeconds: -1}
}

// ResetStats implements engine.Reporter.
func (s *Saver) ResetStats() { s.saves = 0 }

func (s *Saver) path() string {
	return s.server.Config.Path(s.server.Config.DBFileName)
}

// Start removes what a killed save left.
func (s *Saver) Start() error {
	for _, name := range disk.RemoveAbandoned(s.server.Disk, s.path()) {
		s.server.Log.Info("removed the file of an unfinished save", "file", name)
	}
	return nil
}

// Admit refuses writes while saves fail, and also PING, so that monitoring notices.
func (s *Saver) Admit(c *engine.Call) error {
	if s.failing && len(s.server.Config.Save) > 0 && (c.Writes() || c.Command.Name == "ping") &&
		s.server.Config.StopWritesOnBgsaveError {
		return errCannotSave
	}
	return nil
}

// Tick starts a save if one is due.
func (s *Saver) Tick() {
	now := s.server.Time.Data()
	if s.running != nil || s.failing && now.Sub(s.triedAt) < retryAfter {
		return
	}
	due := func(p config.SavePoint) bool {
		return s.server.Writes.Count-s.savedChanges >= p.Changes && now.Unix()-s.savedAt.Unix() > p.Seconds
	}
	if s.scheduled && !s.Rewriter.Rewriting() || slices.ContainsFunc(s.server.Config.Save, due) {
		s.saveInBackground()
	}
}

// Stop makes the last save.
func (s *Saver) Stop(how engine.Shutdown) error {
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

// Saving reports whether a background save is under way.
func (s *Saver) Saving() bool {
	return s.running != nil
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
	image := s.Take()
	defer image.Release()
	err := s.writeFile(context.Background(), s.path(), image)
	s.finish(s.server.Writes.Count, err)
	return err
}

func (s *Saver) saveInBackground() {
	ctx, cancel := context.WithCancel(s.server.Context())
	save := &backgroundSave{started: s.server.Time.Data(), cancel: cancel}
	s.running, s.scheduled, s.triedAt = save, false, save.started
	s.saves++
	image, path, changes := s.Take(), s.path(), s.server.Writes.Count
	save.image = image
	s.server.Go(func() {
		defer cancel()
		err := s.writeFile(ctx, path, image)
		image.Release()
		s.server.Do(func() {
			if ctx.Err() == nil {
				s.running, s.failing = nil, err != nil
				if s.failing {
					s.failuresInARow++
				}
				s.lastSeconds = int64(s.server.Time.Data().Sub(save.started).Seconds())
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
	s.savedAt, s.savedChanges, s.failing, s.failuresInARow = s.server.Time.Data(), changes, false, 0
	s.server.Log.Info("saved the snapshot")
}

// writeFile replaces the file at path whole or not at all. It needs no lock.
func (s *Saver) writeFile(ctx context.Context, path string, image *Image) error {
	file, err := disk.NewPending(s.server.Disk, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := image.Write(ctx, file, false); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return s.install(ctx, file)
}

// install gives a file its name, unless ctx has ended. It needs no lock.
func (s *Saver) install(ctx context.Context, file *disk.Pending) error {
	s.replacing.Lock()
	defer s.replacing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return file.Commit()
}

// Report implements engine.Reporter.
func (s *Saver) Report(i *engine.Info) {
	if i.Section != "Persistence" {
		return
	}
	status, currentSeconds := "ok", int64(-1)
	if s.failing {
		status = "err"
	}
	var saved, toSave int64
	if s.running != nil {
		saved, toSave = s.running.image.progress()
		currentSeconds = int64(s.server.Time.Data().Sub(s.running.started).Seconds())
	}
	i.Flag("loading", s.server.Loading())
	i.Flag("async_loading", false)
	i.Decimal("current_fork_perc", 100*float64(saved)/float64(max(toSave, 1)))
	i.Int("current_save_keys_processed", saved)
	i.Int("current_save_keys_total", toSave)
	i.Int("rdb_changes_since_last_save", s.server.Writes.Count-s.savedChanges)
	i.Flag("rdb_bgsave_in_progress", s.running != nil)
	i.Int("rdb_last_save_time", s.savedAt.Unix())
	i.Text("rdb_last_bgsave_status", status)
	i.Int("rdb_last_bgsave_time_sec", s.lastSeconds)
	i.Int("rdb_current_bgsave_time_sec", currentSeconds)
	i.Int("rdb_saves", s.saves)
	i.Int("rdb_saves_consecutive_failures", s.failuresInARow)
	i.Int("rdb_last_load_keys_expired", s.keysExpired)
	i.Int("rdb_last_load_keys_loaded", s.keysLoaded)
}
