// Package aoffiles keeps the server's append-only file: it loads it, appends to it, decides when
// a write may be acknowledged, and rewrites it. It knows files and transactions, but no data.
//
// A command passes three marks, each a count of bytes appended since the log was opened:
//
//	appended   in memory, in the order of execution
//	written    with the operating system, so it survives the end of the process
//	synced     on the disk, so it survives a power cut
//
// Append, Rewrite and Close are called under the lock that orders commands. The rest need none.
package aoffiles

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/refserver/internal/disk"
)

// Fsync is a value of the directive appendfsync.
type Fsync string

// When the log is synced.
const (
	Always   Fsync = "always"
	EverySec Fsync = "everysec"
	Never    Fsync = "no"
)

const (
	// upkeepPeriod is how soon commands that no reply waits for are written, and a failed write is tried again.
	upkeepPeriod = 100 * time.Millisecond
	// maxSpare is the largest buffer that is kept for the next batch.
	maxSpare = 1 << 20
)

// Settings are what may change while a log is open.
type Settings struct {
	Fsync      Fsync
	Timestamps bool
	// NoSyncOnRewrite suspends syncing while a rewrite runs.
	NoSyncOnRewrite bool
	// KeepHistory leaves the files that a rewrite has replaced.
	KeepHistory bool
}

// Log is an open append-only file.
type Log struct {
	// dir belongs to the rewrite while one runs.
	dir directory

	appended atomic.Int64
	// committed is the mark up to which commands may be acknowledged.
	committed atomic.Int64
	hasFailed atomic.Bool

	// syncing is held across a sync, and to replace the file. It is taken before mu.
	syncing sync.Mutex

	mu       sync.Mutex
	settings Settings
	// file is the last increment. It is nil until the first rewrite of a new log begins.
	file           disk.File
	pending, spare []byte
	stamp          int64
	// isFlushing says that one caller of Commit is at the file. The others wait for flushed.
	isFlushing      bool
	flushed         sync.Cond
	written, synced int64
	// A failed write is tried again. A failed sync may have dropped bytes that a second sync would
	// not miss, so only a rewrite clears it. While that runs, pastErr is the failure of the old file.
	writeErr, syncErr, pastErr error
	// isDetached says that the manifest's files lack some of the data, until a rewrite finishes.
	isDetached bool
	rewrite    *rewrite
	status     Status

	closing chan struct{}
	upkeep  sync.WaitGroup
}

// New returns a log that holds nothing until its first rewrite. That replaces any log at the location.
func New(at Location, settings Settings) *Log {
	l := newLog(directory{Location: at}, settings)
	l.isDetached = true
	// Files that no readable manifest lists are left alone.
	l.dir.manifest, _ = l.dir.readManifest(l.dir.manifestPath())
	l.upkeep.Go(l.keepUp)
	return l
}

func newLog(dir directory, settings Settings) *Log {
	l := &Log{dir: dir, settings: settings, closing: make(chan struct{})}
	l.flushed.L = &l.mu
	return l
}

// Configure changes the settings.
func (l *Log) Configure(settings Settings) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.settings = settings
}

// Append adds the commands, if any, that spell appends to a buffer.
func (l *Log) Append(now time.Time, spell func([]byte) []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return // The first base will hold their effect.
	}
	buffer, stamp := l.pending, l.stamp
	if l.settings.Timestamps && now.Unix() > stamp {
		buffer, stamp = aof.AppendTimestamp(buffer, now), now.Unix()
	}
	if longer := spell(buffer); len(longer) > len(buffer) {
		l.appended.Add(int64(len(longer) - len(l.pending)))
		l.pending, l.stamp = longer, stamp
	}
}

// Appended returns the mark after the last command.
func (l *Log) Appended() int64 {
	return l.appended.Load()
}

// Synced reports whether the commands up to a mark would survive a power cut.
func (l *Log) Synced(mark int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.isDetached && l.synced >= mark
}

// Commit returns once the commands up to a mark are as safe as appendfsync promises. Callers that
// arrive during a write or sync share the next one.
func (l *Log) Commit(mark int64) error {
	if l.committed.Load() >= mark {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.committed.Load() < mark {
		switch {
		case l.failure() != nil:
			return l.failure()
		case l.isFlushing:
			l.flushed.Wait()
		default:
			l.flush(l.syncsAt(Always))
		}
	}
	return nil
}

// Err returns why the log cannot take writes now, or nil.
func (l *Log) Err() error {
	if !l.hasFailed.Load() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure()
}

func (l *Log) failure() error {
	return cmp.Or(l.pastErr, l.syncErr, l.writeErr)
}

func (l *Log) syncsAt(mode Fsync) bool {
	return l.settings.Fsync == mode && (l.rewrite == nil || !l.settings.NoSyncOnRewrite)
}

// flush writes all that is pending. It is called with mu held, and releases it meanwhile.
func (l *Log) flush(andSync bool) {
	for l.isFlushing {
		l.flushed.Wait()
	}
	if l.file == nil {
		return
	}
	l.isFlushing = true
	if len(l.pending) > 0 {
		l.write()
	}
	if andSync {
		l.sync()
	}
	if l.failure() == nil {
		l.committed.Store(l.written)
	}
	l.hasFailed.Store(l.failure() != nil)
	l.isFlushing = false
	l.flushed.Broadcast()
}

func (l *Log) write() {
	batch, file := l.pending, l.file
	l.pending, l.spare = l.spare[:0], nil
	l.mu.Unlock()
	n, err := file.Write(batch)
	l.mu.Lock()
	l.written += int64(n)
	l.status.Size += int64(n)
	l.writeErr = err
	if err != nil {
		// The file ends in a torn command until the rest follows it.
		l.pending = append(batch[n:], l.pending...)
	} else if cap(batch) <= maxSpare {
		l.spare = batch
	}
}

// sync is called with mu held, and releases it meanwhile. Writes can go on beside it.
func (l *Log) sync() {
	l.mu.Unlock()
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.mu.Lock()
	mark, file := l.written, l.file
	if l.synced >= mark || l.syncErr != nil {
		return
	}
	l.mu.Unlock()
	err := file.Sync()
	l.mu.Lock()
	if l.syncErr = err; err != nil {
		l.hasFailed.Store(true)
		return
	}
	l.synced = mark
}

func (l *Log) keepUp() {
	writes := time.NewTicker(upkeepPeriod)
	defer writes.Stop()
	syncs := time.NewTicker(time.Second)
	defer syncs.Stop()
	for {
		select {
		case <-l.closing:
			return
		case <-writes.C:
			l.mu.Lock()
			l.flush(l.syncsAt(Always))
			l.mu.Unlock()
		case <-syncs.C:
			l.mu.Lock()
			if l.syncsAt(EverySec) {
				l.sync()
			}
			l.mu.Unlock()
		}
	}
}

// Flush writes and syncs all that was appended.
func (l *Log) Flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush(true)
	return l.failure()
}

// Close abandons a running rewrite, and writes and syncs all that was appended.
func (l *Log) Close() error {
	close(l.closing)
	l.upkeep.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rewrite != nil {
		l.rewrite.abandon()
		l.awaitRewrite()
	}
	if l.file == nil {
		return nil
	}
	l.flush(true)
	return errors.Join(l.failure(), l.file.Close())
}
