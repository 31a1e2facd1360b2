package aofkeeper

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// ResetStats implements engine.Reporter.
func (k *Keeper) ResetStats() { k.rewrites = 0 }

// Report implements engine.Reporter.
func (k *Keeper) Report(info *engine.Info) {
	if info.Section == "Memory" {
		info.Count("mem_aof_buffer", k.status().Pending)
	}
	if info.Section != "Persistence" {
		return
	}
	status, log := k.status(), k.Log()
	last, current := int64(-1), int64(-1)
	if !status.RewriteEnded.IsZero() {
		last = int64(status.RewriteTook / time.Second)
	}
	if !status.RewriteBegan.IsZero() {
		current = int64(time.Since(status.RewriteBegan) / time.Second)
	}
	info.Flag("aof_enabled", k.server.Config.AppendOnly)
	info.Flag("aof_rewrite_in_progress", current >= 0)
	info.Flag("aof_rewrite_scheduled", k.isScheduled)
	info.Int("aof_last_rewrite_time_sec", last)
	info.Int("aof_current_rewrite_time_sec", current)
	info.Text("aof_last_bgrewrite_status", outcome(status.RewriteErr == nil))
	info.Int("aof_rewrites", k.rewrites)
	info.Count("aof_rewrites_consecutive_failures", status.Failures)
	info.Text("aof_last_write_status", outcome(log == nil || log.Err() == nil))
	if log == nil {
		return
	}
	info.Int("aof_current_size", status.Size+int64(status.Pending))
	info.Int("aof_base_size", status.BaseSize)
	info.Flag("aof_pending_rewrite", k.isScheduled)
	info.Count("aof_buffer_length", status.Pending)
	info.Int("aof_delayed_fsync", 0) // A write never waits for a sync in the background.
}

func outcome(isOK bool) string {
	if isOK {
		return "ok"
	}
	return "err"
}
