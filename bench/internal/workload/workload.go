// Package workload owns what is sent and what counts as the right answer: the
// built-in workloads, mixes, typed commands, workload files and MONITOR logs.
//
// Most of them are scripts: commands with placeholders, each with the reply
// that it expects. A script is compiled for one target into templates.
package workload

import (
	"cmp"
	"iter"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
)

const (
	// DefaultKeys is the fewest keys that cover every slot of a cluster.
	DefaultKeys = catalog.Slots
	// MostHalvings leaves 16 of the default keys.
	MostHalvings = 10
	// defaultValueSize is redis-benchmark's.
	defaultValueSize = 3
)

// Workload is a load that can be built for any target.
type Workload struct {
	// Name is what -t calls it, and Title what redis-benchmark prints for it.
	Name, Title string
	// AsTyped says that its commands get neither the run's prefix nor the guard.
	AsTyped bool
	// Unguarded, unless empty, says why it is only for a disposable target.
	Unguarded string
	// Rate is the mean of a log that keeps its timing, and otherwise 0.
	Rate float64
	// Content is empty where the name tells all.
	Content Content

	// length is the number of commands in a typed sequence.
	length       int
	unprefixed   bool
	valueSize    int
	distribution Distribution
	script       func(Params) script
	// special builds a workload that is more than a script.
	special func(Params) (*Instance, error)
}

// Length is how many requests are sent together as a sequence, or else 1.
func (w Workload) Length() int {
	return max(1, w.length)
}

// Params describe the target and the run that a workload is built for.
type Params struct {
	Prefix  string
	Cluster bool
	Profile catalog.Profile
	DB      int

	// Keys, Distribution and Sizes are the workload's own where they are zero.
	Keys         uint64
	Distribution Distribution
	Sizes        Sizes
	Exponent     float64
	Seed         uint64
	// Compression is the ratio by which values can be compressed, if over 1.
	Compression float64
	// SizeList, unless nil, has the lengths that Sizes bounds.
	SizeList SizeList
	// Halvings shrinks the default keys, and the collections that workloads fill.
	Halvings int

	Threads, Clients, Pipeline int
	Shard, Shards              int
	// Requests is the most operations that the run can send, and Counted says
	// that it is exact.
	Requests int64
	Counted  bool
	// Once plays a recorded workload to its end. Otherwise it starts over.
	Once bool
	// ReadsReplicas has replicas answer the operations that only read.
	ReadsReplicas bool
	// NoLoad leaves out the loads.
	NoLoad bool
	// Tracking has the server remember who read each key, and Reconnect makes
	// each round of requests come from a new client.
	Tracking, Reconnect bool

	// Receivers is the number of subscribers or consumers on each thread.
	Receivers int
	Cache     CacheModel

	keysGiven bool
	// sharesKeys says that all shards use the same keys.
	sharesKeys bool
	// variableBits are those of a term's draws that stand for a file's variables.
	variableBits uint64
}

// CacheModel is the application around a cache.
type CacheModel struct {
	// Writes is the share of operations that write.
	Writes float64
	// StoreLatency is how long the backing store takes.
	StoreLatency time.Duration
	// Dirty is how many keys write-back leaves unflushed.
	Dirty int
}

func (p Params) inFlight() int {
	return p.Clients * p.Pipeline
}

// Instance is a workload built for one target.
type Instance struct {
	// Params has the workload's defaults filled in.
	Params Params
	// Setup comes before the load.
	Setup []SetupCommand
	// Sources and Loaders have one source for each thread. Loaders run dry.
	Sources, Loaders []engine.Source
	// Operations names the parts of a mix.
	Operations []string
	// Reads says for each operation whether it goes to a replica. It may be nil if none does.
	Reads     []bool
	Listeners func(thread int) []engine.Listener
	// Samples has each command once, with its largest numbers, for the guard.
	Samples [][]string
	// Written yields the keys that have been written by the time it is called.
	Written iter.Seq[string]
	// Bytes estimates the most memory that the run adds to a server: its keys,
	// its connections' buffers and the tracking table. It errs on the high side.
	Bytes int64
	// WhyMisses says why the workload's reads may find nothing.
	WhyMisses func() string
	// Expiring says that it gives keys an expiry, so that volatile policies evict them.
	Expiring bool
	// Audit returns a check of what was written since it was last called, in one run.
	// Nothing may be in flight, nor have failed. It is nil if the workload reads what it writes.
	Audit func() Audit
	// Caveats says what the workload leaves out or cannot check.
	Caveats []string
	// TakeCache returns a cache's counts since it was last called. It may be nil.
	TakeCache func() *reports.Cache
}

// Build compiles the workload.
func (w Workload) Build(p Params) (*Instance, error) {
	p.keysGiven = p.Keys > 0
	p.Keys = cmp.Or(p.Keys, DefaultKeys>>p.Halvings)
	if p.sharesKeys = w.AsTyped || w.unprefixed && p.Shards > 1; !p.sharesKeys {
		// Each shard has its own prefix, so together they hold the whole keyspace.
		p.Keys = max(1, uint64(engine.Share(int64(p.Keys), p.Shard, p.Shards)))
	}
	if p.Halvings > 0 {
		// A cache that has room for all its keys to be dirty would never flush.
		p.Cache.Dirty = min(p.Cache.Dirty, max(1, int(p.Keys/2)))
	}
	p.Distribution = cmp.Or(p.Distribution, w.distribution, Uniform)
	size := cmp.Or(w.valueSize, defaultValueSize)
	p.Sizes = cmp.Or(p.Sizes, Sizes{size, size})
	if w.special != nil {
		return w.special(p)
	}
	return instantiate(p, w.script(p))
}

func instantiate(p Params, scripts ...script) (*Instance, error) {
	program, err := compile(p, scripts...)
	if err != nil {
		return nil, err
	}
	return program.instance(), nil
}
