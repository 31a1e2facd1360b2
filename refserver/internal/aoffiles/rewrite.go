package aoffiles

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/refserver/internal/disk"
)

const (
	baseBuffer = 256 << 10
	// syncEvery keeps the last sync of a large base from holding up those of the increment.
	syncEvery = 4 << 20
)

// Base is the data at the instant when a rewrite begins.
type Base struct {
	IsRDB bool
	// Write is called at most once, on another goroutine.
	Write func(context.Context, io.Writer) error
	// Release is called when the base is no longer needed.
	Release func()
}

// Status is what a log tells about itself.
type Status struct {
	// Size is that of all files, and BaseSize what it was after the last rewrite or at the start.
	Size, BaseSize int64
	Pending        int
	// NeedsRewrite says that only a rewrite can make the files hold the data.
	NeedsRewrite bool
	// RewriteBegan is zero unless a rewrite runs.
	RewriteBegan time.Time
	// The rest is about the last rewrite. Failures counts those that failed in a row.
	RewriteEnded time.Time
	RewriteTook  time.Duration
	RewriteErr   error
	Failures     int
}

// Status returns the log's state.
func (l *Log) Status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	status := l.status
	status.Pending = len(l.pending)
	status.NeedsRewrite = l.isDetached || l.syncErr != nil
	return status
}

// rewrite is one attempt to replace all files by a base and the increment that began with it.
type rewrite struct {
	base, increment aof.Part
	// mark is where the increment begins.
	mark    int64
	abandon context.CancelFunc
	done    chan struct{}
}

// Rewrite sends later commands to a new increment, and writes base in the background. No rewrite
// may be running, and no transaction half appended.
func (l *Log) Rewrite(base Base) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status.RewriteBegan = time.Now()
	r, err := l.rotate(base.IsRDB)
	if err != nil {
		base.Release()
		l.conclude(err)
		return err
	}
	ctx, abandon := context.WithCancel(context.Background())
	l.rewrite, r.abandon = r, abandon
	keepHistory := l.settings.KeepHistory
	go func() {
		defer close(r.done)
		defer abandon()
		size, err := l.writeBase(ctx, r, base)
		if err == nil {
			err = l.adopt(r, size)
		}
		if err == nil {
			l.dir.sweep(keepHistory)
		} else {
			_ = l.dir.Disk.Remove(l.dir.staged(r.base)) // The next sweep tries again.
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.conclude(err)
	}()
	return nil
}

// AwaitRewrite returns once no rewrite runs, with the outcome of the last one.
func (l *Log) AwaitRewrite() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitRewrite()
	return l.status.RewriteErr
}

func (l *Log) awaitRewrite() {
	if r := l.rewrite; r != nil {
		l.mu.Unlock()
		<-r.done
		l.mu.Lock()
	}
}

func (l *Log) conclude(err error) {
	s := &l.status
	s.RewriteEnded = time.Now()
	s.RewriteTook = s.RewriteEnded.Sub(s.RewriteBegan)
	s.RewriteBegan, s.RewriteErr = time.Time{}, err
	if s.Failures++; err == nil {
		s.Failures = 0
	}
	l.rewrite = nil
}

// rotate opens the next increment. The last one is synced first, so that only the final file of a
// log can be torn. If that fails, the new one stays unlisted until it has a base to build on.
func (l *Log) rotate(isRDB bool) (r *rewrite, err error) {
	l.flush(true)
	l.isFlushing = true
	l.mu.Unlock()
	l.syncing.Lock()
	l.mu.Lock()
	defer func() {
		l.syncing.Unlock()
		l.isFlushing = false
		l.flushed.Broadcast()
	}()

	r = &rewrite{mark: l.appended.Load(), done: make(chan struct{})}
	if r.base, r.increment, err = l.dir.nextParts(isRDB); err != nil {
		return nil, err
	}
	isDetached := l.isDetached || l.failure() != nil
	file, err := l.dir.addIncrement(r.increment, isDetached)
	if err != nil {
		if slices.Contains(l.dir.manifest.Increments, r.increment) {
			l.syncErr = err // It is unknown which manifest a power cut would leave.
			l.hasFailed.Store(true)
		}
		return nil, err
	}
	if l.file != nil {
		_ = l.file.Close() // It is synced, or given up.
	}
	l.pastErr, l.syncErr, l.writeErr = l.failure(), nil, nil
	l.file, l.pending, l.written, l.isDetached = file, nil, r.mark, isDetached
	l.stamp = 0
	return r, nil
}

func (d *directory) addIncrement(increment aof.Part, isDetached bool) (disk.File, error) {
	// After a failed rewrite, the log itself is still the writer of a file with this name.
	if d.exists(d.staged(increment)) {
		if err := d.Disk.Remove(d.staged(increment)); err != nil {
			return nil, err
		}
	}
	file, err := d.Disk.Open(d.staged(increment), disk.Create)
	if err != nil || isDetached {
		return file, err
	}
	next := d.manifest
	next.Increments = append(slices.Clone(next.Increments), increment)
	if err := d.publish(next); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (l *Log) writeBase(ctx context.Context, r *rewrite, base Base) (int64, error) {
	defer base.Release()
	file, err := l.dir.Disk.Open(l.dir.staged(r.base), disk.Create)
	if err != nil {
		return 0, err
	}
	out := &baseWriter{ctx: ctx, file: file}
	buffered := bufio.NewWriterSize(out, baseBuffer)
	if err = base.Write(ctx, buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = file.Sync()
	}
	return out.size, errors.Join(err, file.Close())
}

// adopt makes the new base and its increment the whole log.
func (l *Log) adopt(r *rewrite, baseSize int64) error {
	old := l.dir.manifest
	err := l.dir.publish(aof.Manifest{
		Base:       r.base,
		Increments: []aof.Part{r.increment},
		History:    slices.DeleteFunc(slices.Concat(old.History, old.Parts()), func(p aof.Part) bool { return p == r.increment }),
	})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isDetached, l.pastErr = false, nil
	l.hasFailed.Store(l.failure() != nil)
	l.synced = max(l.synced, r.mark)
	l.status.Size = baseSize + l.written - r.mark
	l.status.BaseSize = l.status.Size
	return nil
}

type baseWriter struct {
	ctx          context.Context
	file         disk.File
	size, synced int64
}

func (w *baseWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.Write(p)
	if w.size += int64(n); err == nil && w.size-w.synced >= syncEvery {
		w.synced = w.size
		err = w.file.Sync()
	}
	return n, err
}
