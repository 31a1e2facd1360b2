// Package runkeys owns the keys that runs leave on a server: their prefixes, the
// list of what to remove, the lease that marks a run as alive, and the sweep for dead runs.
package runkeys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/identity"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/slots"
)

const (
	deleteBatch = 1000
	// failoverTime is twice the default cluster-node-timeout.
	failoverTime  = 30 * time.Second
	failoverPause = 500 * time.Millisecond
)

// Ledger lists the keys that a run may have written. Deleting by name needs no
// SCAN, which a server may lack and which is slow among many other keys.
type Ledger struct {
	*identity.Identity
	Prefix string
	Nodes  *slots.Tracker

	lease *lease

	mu    sync.Mutex
	named map[int]map[string]bool
	owned []iter.Seq[string]
}

// Add lists a key in each of the databases.
func (l *Ledger) Add(key string, dbs ...int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.named == nil {
		l.named = map[int]map[string]bool{}
	}
	for _, db := range dbs {
		if l.named[db] == nil {
			l.named[db] = map[string]bool{}
		}
		l.named[db][key] = true
	}
}

// IsEmpty reports whether nothing is left to remove.
func (l *Ledger) IsEmpty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.named) == 0 && len(l.owned) == 0
}

// Own lists keys of the target's database without holding them in memory.
func (l *Ledger) Own(keys iter.Seq[string]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owned = append(l.owned, keys)
}

// Clean removes the keys that the run has written since the last Clean. If it
// fails, they stay on the list for the next one. Writes must have been answered.
func (l *Ledger) Clean(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	l.owned = slices.DeleteFunc(l.owned, func(keys iter.Seq[string]) bool {
		failure := l.deleteOwn(ctx, l.Nodes.DB, keys)
		err = cmp.Or(err, failure)
		return failure == nil
	})
	maps.DeleteFunc(l.named, func(db int, keys map[string]bool) bool {
		failure := l.deleteOwn(ctx, db, maps.Keys(keys))
		err = cmp.Or(err, failure)
		return failure == nil
	})
	return err
}

// CleanThroughFailover is Clean that gives a cluster or sentinels time to replace a dead node.
func (l *Ledger) CleanThroughFailover(ctx context.Context) error {
	deadline := time.Now().Add(failoverTime)
	for {
		err := l.Clean(ctx)
		if err == nil || !l.Cluster && l.Nodes.Sentinels == nil || time.Now().After(deadline) {
			return err
		}
		if !l.Cluster {
			if _, gone := l.Nodes.Primary(ctx); gone != nil {
				return err
			}
			time.Sleep(failoverPause)
			continue
		}
		slotMap, gone := l.Nodes.Fetch(ctx)
		if gone != nil {
			return err
		}
		if len(slotMap.Nodes) <= len(slotMap.Primaries()) {
			// The failover may be over already, with no replica left.
			return l.Clean(ctx)
		}
		time.Sleep(failoverPause)
	}
}

// deleteOwn removes as many of the keys as can be reached.
func (l *Ledger) deleteOwn(ctx context.Context, db int, keys iter.Seq[string]) error {
	r := l.Nodes.Router(db)
	defer r.Close()
	var err error
	var batch []string
	flush := func() {
		_, failure := r.Delete(ctx, batch)
		err, batch = cmp.Or(err, failure), batch[:0]
	}
	for key := range keys {
		if !strings.HasPrefix(key, l.Prefix) {
			return fmt.Errorf("%s is not the run's own key", resp.Quote(key))
		}
		if batch = append(batch, key); len(batch) == deleteBatch {
			flush()
		}
		if err != nil && (!l.Cluster || ctx.Err() != nil) {
			break
		}
	}
	flush()
	if errors.As(err, new(slots.NoSuchDBError)) || l.neverWrote(err) {
		return nil
	}
	return err
}

// neverWrote reports whether a refusal shows that the server is still the read-only replica that it was.
func (l *Ledger) neverWrote(err error) bool {
	var refusal resp.ServerError
	return l.ReadOnly && !l.Cluster && errors.As(err, &refusal) && refusal.Code() == "READONLY"
}
