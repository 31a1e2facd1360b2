package workload

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/reports"
)

// strategy is what an application does with its cache when it writes.
type strategy string

const (
	// writeThrough writes the store, and then the cache.
	writeThrough strategy = "write_through"
	// writeAround writes the store, and then removes the key from the cache.
	writeAround strategy = "write_around"
	// writeBack writes the cache, from which the store is written later.
	writeBack strategy = "write_back"
)

var caching = []Workload{cacheWorkload(writeThrough), cacheWorkload(writeAround), cacheWorkload(writeBack)}

// The operations of a cache, and the round trips that each may make.
const (
	cacheRead = iota
	cacheWrite
	cacheFlush
)

const (
	stepGet = iota
	stepFill
	// stepRefill is the fill of a key that only eviction may have removed.
	stepRefill
	stepSet
	stepDelete
)

const cacheExpiry = 24 * time.Hour

// mostRows keeps the model within a few gigabytes.
const mostRows = 100_000_000

// row is one key in the modelled backing store. Its data is a version number,
// which each write raises by one and which the cached value starts with.
type row struct {
	stored atomic.Uint64
	// acknowledged is the latest write that has returned to the application.
	acknowledged atomic.Uint64
	// settled is the latest write that has been flushed or counted as lost.
	settled atomic.Uint64
	// writing is the application's lock. Without it, two writes could cross on
	// their way, and that would be blamed on the cache.
	writing, dirty atomic.Bool
	// filled says that a read has gone to fill the key, which can cross a write.
	filled atomic.Bool
}

func cacheWorkload(how strategy) Workload {
	build := func(p Params) (*Instance, error) {
		if p.Keys > mostRows {
			return nil, fmt.Errorf("%s models at most %d keys", how, mostRows)
		}
		// The expiry makes the keys eligible under the volatile policies too.
		set := fmt.Sprint("SET cache:__key__ __memo1__:__data__ EX ", cacheExpiry.Seconds())
		steps := []trip{
			stepGet:    {send("GET cache:__key__", nil)},
			stepFill:   {send(set+" NX", nil)},
			stepRefill: {send(set+" NX", nil)},
			stepSet:    {send(set, nil)},
			stepDelete: {send("DEL cache:__key__", nil)},
		}
		// The application picks the operation. The weight has the keys counted once.
		program, err := compile(p, script{
			loads: forEachKey(send(set, okay)),
			operations: []operation{
				cacheRead:  {name: "read", trips: steps, weight: 1},
				cacheWrite: {name: "write", trips: steps},
				cacheFlush: {name: "flush", trips: steps},
			},
		})
		if err != nil {
			return nil, err
		}
		return cacheInstance(program, how), nil
	}
	return Workload{Name: string(how), Title: strings.ToUpper(string(how)), valueSize: 100, distribution: Zipfian, special: build}
}

func cacheInstance(p *program, how strategy) *Instance {
	in := p.instance()
	in.Operations = in.Operations[:cacheFlush]
	// The model of the store takes a write to be visible once it is acknowledged.
	in.Reads = nil
	rows := make([]row, p.Keys)
	applications := make([]*application, p.Threads)
	for thread := range applications {
		applications[thread] = &application{source: p.newSource(thread, p.routines), strategy: how, rows: rows}
		in.Sources[thread] = applications[thread]
	}
	in.Expiring = true
	if how == writeAround && !p.NoLoad {
		in.WhyMisses = func() string { return "a write deletes its key" }
	}
	if how == writeBack {
		in.Audit = func() (audit Audit) {
			for _, a := range applications {
				audit.Sources = append(audit.Sources, flusher{a})
			}
			return audit
		}
	}
	in.TakeCache = func() *reports.Cache {
		total := &reports.Cache{}
		for _, a := range applications {
			total.Add(a.counts)
			a.counts = reports.Cache{}
		}
		return total
	}
	return in
}

// application is one thread of a program that keeps a cache before a store.
//
// A request's Memo[0] is the version that was acknowledged when it began, and
// Memo[1] the version that it writes.
type application struct {
	*source
	strategy strategy
	rows     []row
	dirty    []uint64 // keys to flush, oldest first
	counts   reports.Cache
}

func (a *application) Next(r *engine.Request) bool {
	r.Salt = a.salt()
	switch {
	case len(a.dirty) > a.Cache.Dirty/a.Threads:
		r.Upkeep = true
		a.beginFlush(r)
		return true
	case fraction(a.salt()) < a.Cache.Writes && a.lockKey(r):
		a.beginWrite(r)
		return true
	default:
		r.Key = a.pick(r.Salt)
		r.Optional = a.Distribution != Sequential
	}
	r.Memo[0] = a.rows[r.Key].acknowledged.Load()
	return true
}

func (a *application) beginFlush(r *engine.Request) {
	r.Operation = cacheFlush
	r.Key = a.dirty[0]
	a.dirty = a.dirty[1:]
	a.rows[r.Key].dirty.Store(false)
	r.Memo[0] = a.rows[r.Key].acknowledged.Load()
}

// flusher flushes the keys that are still dirty after a measurement.
type flusher struct{ *application }

func (f flusher) Next(r *engine.Request) bool {
	if len(f.dirty) == 0 {
		return false
	}
	f.beginFlush(r)
	return true
}

// lockKey finds a key that nobody is writing, if a few tries can.
func (a *application) lockKey(r *engine.Request) bool {
	for range 16 {
		if r.Key = a.pick(a.salt()); a.rows[r.Key].writing.CompareAndSwap(false, true) {
			return true
		}
	}
	return false
}

func (a *application) beginWrite(r *engine.Request) {
	row := &a.rows[r.Key]
	r.Operation = cacheWrite
	r.Memo[1] = max(row.acknowledged.Load(), row.stored.Load()) + 1
	r.Step = stepSet
	if a.strategy == writeAround {
		r.Step = stepDelete
	}
	if a.strategy != writeBack {
		row.stored.Store(r.Memo[1])
		r.Wait = a.Cache.StoreLatency
	}
}

func (a *application) Judge(r *engine.Request, reply []byte) engine.Verdict {
	switch r.Step {
	case stepGet:
		return a.judgeGet(r, reply)
	case stepFill, stepRefill:
		if string(reply) != "+OK\r\n" && !isNull(reply) {
			return engine.Wrong
		}
		a.served(r, r.Memo[1])
		if r.Step == stepRefill {
			return engine.Lost
		}
		return engine.Miss
	case stepSet:
		return a.endWrite(r, okay(a.source, r, reply))
	default:
		return a.endWrite(r, zeroOne(a.source, r, reply))
	}
}

func (a *application) judgeGet(r *engine.Request, reply []byte) engine.Verdict {
	row := &a.rows[r.Key]
	var version uint64
	cached := !isNull(reply)
	if cached {
		c := cursor{rest: reply}
		digits, value, _ := bytes.Cut(c.bulk(), []byte(":"))
		version = c.decimal(digits)
		// One write may be under way, and no later version exists.
		if !c.sound() || !a.values.is(value, r.Key) || version > max(row.acknowledged.Load(), row.stored.Load())+1 {
			return engine.Wrong
		}
	}
	switch {
	case cached && version < r.Memo[0] && !row.filled.Load():
		// Only a fill can bring an old version back, so a write was not carried out.
		return engine.Wrong
	case r.Operation == cacheFlush:
		a.flush(row, version, r.Memo[0])
		if !cached && a.surely(cacheExpiry) {
			return engine.Lost
		}
	case cached:
		a.counts.Hits++
		a.served(r, version)
	default:
		r.Memo[1] = row.stored.Load()
		row.filled.Store(true)
		r.Step = stepFill
		if deleted := a.strategy == writeAround && r.Memo[1] > 0; !deleted && !a.NoLoad && a.surely(cacheExpiry) {
			r.Step = stepRefill
		}
		r.Wait = a.Cache.StoreLatency
		return engine.Continue
	}
	return engine.Correct
}

// served counts a read. It is stale if a newer write had returned before it began.
func (a *application) served(r *engine.Request, version uint64) {
	a.counts.Reads++
	if version < r.Memo[0] {
		a.counts.StaleReads++
	}
}

// flush stores the version that the cache had. Any write after it, up to the
// version that was wanted, is lost.
func (a *application) flush(row *row, cached, wanted uint64) {
	raise(&row.stored, cached)
	if kept := max(cached, raise(&row.settled, max(cached, wanted))); kept < wanted {
		a.counts.LostWrites += int64(wanted - kept)
	}
}

// raise makes n at least to, and returns what it was.
func raise(n *atomic.Uint64, to uint64) uint64 {
	for {
		if was := n.Load(); was >= to || n.CompareAndSwap(was, to) {
			return was
		}
	}
}

func (a *application) endWrite(r *engine.Request, verdict engine.Verdict) engine.Verdict {
	if verdict != engine.Correct {
		return verdict
	}
	row := &a.rows[r.Key]
	row.acknowledged.Store(r.Memo[1])
	row.writing.Store(false)
	a.counts.Writes++
	if a.strategy == writeBack && !row.dirty.Swap(true) {
		a.dirty = append(a.dirty, r.Key)
	}
	return verdict
}

func (a *application) Abandon(r *engine.Request) {
	if r.Operation == cacheWrite {
		a.rows[r.Key].writing.Store(false)
	}
}

// Missed leaves the verdict as it is, since Judge knows which keys must be there.
func (*application) Missed(*engine.Request) engine.Verdict { return engine.Miss }
