// Package durability kills a server under load, starts it again, and holds what it then has
// against what it had acknowledged. A kill spares the operating system's cache, so this shows what
// a crash of the server loses, and not what a power cut does.
package durability

import (
	"time"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("durability", Launches)

// mode is a way to persist, with what it promises.
type mode struct {
	directives []string
	// job is the background work that runs over and over, so that kills fall into it.
	job job
	// losesNothing promises every acknowledged write. All modes promise those that came before a
	// finished job, or longer ago than a grace that is not zero.
	losesNothing bool
	grace        time.Duration
}

// job is a command that works in the background, with the INFO fields that follow it.
type job struct {
	command, running, status string
}

var (
	rewriting = job{"BGREWRITEAOF", "aof_rewrite_in_progress", "aof_last_bgrewrite_status"}
	saving    = job{"BGSAVE", "rdb_bgsave_in_progress", "rdb_last_bgsave_status"}
)

func appendfsync(value string) []string {
	return []string{"--appendonly", "yes", "--appendfsync", value}
}

var _ = Describe("kill", func() {
	It("loses nothing under appendfsync always", mode{directives: appendfsync("always"), job: rewriting, losesNothing: true}.survives)
	It("loses at most two seconds under appendfsync everysec", mode{directives: appendfsync("everysec"), job: rewriting, grace: 2 * time.Second}.survives)
	It("loses nothing under appendfsync no", mode{directives: appendfsync("no"), job: rewriting, losesNothing: true}.survives)
	It("goes back to one instant under snapshots", mode{job: saving}.survives)
}, RESP2Only, Label("slow"))
