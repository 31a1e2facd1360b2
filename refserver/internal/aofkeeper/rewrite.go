package aofkeeper

import (
	"context"
	"io"
	"time"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/refserver/internal/aoffiles"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// After a failed rewrite, the next automatic one waits twice as long each time, between these bounds.
const (
	firstRetry = time.Second
	lastRetry  = time.Minute
)

func (k *Keeper) bgrewriteaof(c *engine.Call) error {
	switch {
	case k.Rewriting():
		return engine.Error("ERR Background append only file rewriting already in progress")
	case k.saver.Saving(), !c.CanBlock(): // A base must not hold half a transaction.
		k.isScheduled = true
		c.Reply.Status("Background append only file rewriting scheduled")
		return nil
	case k.rewrite() != nil:
		return engine.Error("ERR Can't execute an AOF background rewriting. Please check the server logs for more information.")
	}
	c.Reply.Status("Background append only file rewriting started")
	return nil
}

func (k *Keeper) status() aoffiles.Status {
	if k.log == nil {
		return aoffiles.Status{}
	}
	return k.log.Status()
}

// rewrite starts a rewrite, between two commands. It logs its own failure.
func (k *Keeper) rewrite() (err error) {
	k.noticeEnd()
	k.isScheduled = false
	if err = k.claim(); err == nil && k.log == nil {
		k.log = aoffiles.New(k.location(), k.settings())
	}
	if err == nil {
		err = k.log.Rewrite(k.base())
	}
	if err != nil {
		k.server.Log.Error("cannot start to rewrite the append-only file", "cause", err)
		return err
	}
	k.stream = engine.Stream{}
	k.isRewriting = true
	k.rewrites++
	return nil
}

// rewriteNow keeps all clients waiting until a rewrite has ended.
func (k *Keeper) rewriteNow() error {
	if err := k.rewrite(); err != nil {
		return err
	}
	return k.log.AwaitRewrite()
}

func (k *Keeper) base() aoffiles.Base {
	image, isRDB := k.takeImage()
	var timestamp []byte
	if k.settings().Timestamps {
		timestamp = aof.AppendTimestamp(nil, k.server.Time.Data())
	}
	write := func(ctx context.Context, w io.Writer) error {
		if isRDB {
			return image.Write(ctx, w, true)
		}
		if _, err := w.Write(timestamp); err != nil {
			return err
		}
		return image.WriteCommands(ctx, w)
	}
	return aoffiles.Base{IsRDB: isRDB, Write: write, Release: image.Release}
}

// takeImage prefers a base in the other form to a log that can never be rewritten.
func (k *Keeper) takeImage() (image *snapshot.Image, isRDB bool) {
	if !k.server.Config.AOFUseRDBPreamble {
		image, err := k.saver.TakeCommands()
		if err == nil {
			return image, false
		}
		k.server.Log.Warn("rewriting the append-only file as an RDB, in spite of aof-use-rdb-preamble", "cause", err)
	}
	return k.saver.Take(), true
}

// Rewriting reports whether a rewrite is under way.
func (k *Keeper) Rewriting() bool {
	return !k.status().RewriteBegan.IsZero()
}

// Settled starts a rewrite that was put off. It waits for a save to end, unless the log is of no use without it.
func (k *Keeper) Settled() {
	if k.isScheduled && !k.Rewriting() && (!k.saver.Saving() || k.status().NeedsRewrite) {
		_ = k.rewrite() // A log that needs one tries again.
	}
}

// Tick schedules a rewrite if one is due.
func (k *Keeper) Tick() {
	k.noticeEnd()
	if k.Log() != nil && k.isDue(k.status()) {
		k.isScheduled = true
	}
}

func (k *Keeper) isDue(status aoffiles.Status) bool {
	backoff := min(firstRetry<<min(max(status.Failures-1, 0), 16), lastRetry)
	if !status.RewriteBegan.IsZero() || status.Failures > 0 && time.Since(status.RewriteEnded) < backoff {
		return false
	}
	if status.NeedsRewrite || k.log.Err() != nil {
		return status.NeedsRewrite // A full disk has even less room for a rewrite.
	}
	config := k.server.Config
	percentage := config.AutoAOFRewritePercentage
	growth := status.Size*100/max(status.BaseSize, 1) - 100
	return percentage > 0 && growth >= percentage && status.Size > config.AutoAOFRewriteMinSize
}

func (k *Keeper) noticeEnd() {
	status := k.status()
	if !k.isRewriting || !status.RewriteBegan.IsZero() {
		return
	}
	k.isRewriting = false
	if status.RewriteErr != nil {
		k.server.Log.Error("cannot rewrite the append-only file", "cause", status.RewriteErr)
	} else {
		k.server.Log.Info("rewrote the append-only file", "bytes", status.BaseSize, "took", status.RewriteTook)
	}
}
