package engine

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/slots"
)

const (
	refreshGap = int64(100 * time.Millisecond)
	// retryGap is the pause before asking again for a slot that is on the move.
	retryGap = int64(2 * time.Millisecond)
	// mostHops is how many redirects in a row are followed without a pause.
	mostHops = 5

	asking = "*1\r\n$6\r\nASKING\r\n"
)

// routes is one worker's idea of which node serves which slot.
type routes struct {
	nodes       []string // only ever appended to, so an index stays good
	owners      []int32  // by slot; nil for a single server
	replicas    [][]int  // by node
	latest      slots.Map
	roundTrips  []int64 // by node, the usual time of one, or 0 if none is known
	refreshing  bool
	nextRefresh int64
}

func newRoutes(slotMap slots.Map, cluster bool) routes {
	if !cluster {
		return routes{nodes: []string{""}}
	}
	r := routes{owners: make([]int32, catalog.Slots)}
	r.learn(slotMap)
	return r
}

// learn takes over a slot map, and reports whether any slot has a new owner or other replicas.
func (r *routes) learn(slotMap slots.Map) (changed bool) {
	if len(slotMap.Ranges) == 0 {
		return false
	}
	r.latest = slotMap
	for primary, addresses := range slotMap.Replicas {
		node := r.index(primary)
		replicas := lo.Map(addresses, func(address string, _ int) int { return r.index(address) })
		changed = changed || !slices.Equal(r.replicas[node], replicas)
		r.replicas[node] = replicas
	}
	for _, span := range slotMap.Ranges {
		node := int32(r.index(span.Node))
		for slot := span.First; slot <= span.Last; slot++ {
			changed = changed || r.owners[slot] != node
			r.owners[slot] = node
		}
	}
	return changed
}

// quickest returns the usual round trip of the node that has the shortest.
func (r *routes) quickest() (nanoseconds int64, known bool) {
	measured := lo.Compact(r.roundTrips)
	return lo.Min(measured), len(measured) > 0
}

func (r *routes) index(address string) int {
	if i := slices.Index(r.nodes, address); i >= 0 {
		return i
	}
	r.nodes = append(r.nodes, address)
	r.roundTrips = append(r.roundTrips, 0)
	r.replicas = append(r.replicas, nil)
	return len(r.nodes) - 1
}

// owner returns the node for a slot. For no slot, salt picks one.
func (r *routes) owner(slot int, salt uint64) int {
	if r.owners == nil {
		return 0
	}
	if slot < 0 {
		slot = int(salt % catalog.Slots)
	}
	return int(r.owners[slot])
}

// reader returns one of a primary's replicas, or the primary itself if it has none.
func (r *routes) reader(primary int, salt uint64) int {
	replicas := r.replicas[primary]
	if len(replicas) == 0 {
		return primary
	}
	// The low bits of a salt may have picked the slot.
	return replicas[salt>>32%uint64(len(replicas))]
}

// hasOneNode reports whether all requests go to the same node.
func (r *routes) hasOneNode() bool {
	return len(r.latest.Ranges) == 1 && len(r.replicas[r.owners[0]]) == 0
}

// refreshRoutes fetches the slot map again, off the loop.
func (w *worker) refreshRoutes(now int64) {
	if w.routes.owners == nil || w.routes.refreshing || now < w.routes.nextRefresh {
		return
	}
	w.routes.refreshing = true
	w.routes.nextRefresh = now + refreshGap
	w.errand(func() func() {
		ctx, cancel := context.WithTimeout(w.life, w.config.Timeout)
		defer cancel()
		// If no node answers, the old map stands, and requests report the fault.
		slotMap, _ := w.config.Topology(ctx)
		return func() {
			w.routes.refreshing = false
			w.failovers.detect(&w.routes, slotMap, w.now())
			if w.routes.learn(slotMap) {
				w.rerouteUnsent(w.now())
			}
		}
	})
}

// redirect follows MOVED, ASK and TRYAGAIN, and reports whether text was one
// of them. The operation's clock keeps running.
func (w *worker) redirect(l *link, pending *Request, text []byte, now int64) bool {
	w.scratch = *pending
	r := &w.scratch
	if bytes.HasPrefix(text, []byte("TRYAGAIN")) && !r.InTransaction {
		w.meter.Redirects++
		w.retry(r, now+retryGap, now)
		return true
	}
	node, moved, ok := w.follow(l, text, now)
	// Sent again by itself, a command would run outside its transaction.
	if !ok || r.InTransaction {
		return false
	}
	w.meter.Redirects++
	if r.hops++; r.hops > mostHops {
		w.retry(r, now+retryGap, now)
		return true
	}
	r.asking = !moved
	w.enqueue(w.linkTo(&w.clients[r.Client], node), r)
	return true
}

// follow reads "MOVED slot host:port" or "ASK slot host:port", and learns from
// the first.
func (w *worker) follow(from *link, text []byte, now int64) (node int, moved, ok bool) {
	to, ok := resp.ParseRedirect(string(text), w.routes.nodes[from.node])
	if !ok || to.Slot >= catalog.Slots {
		return 0, false, false
	}
	node = w.routes.index(to.Node)
	if to.Ask {
		return node, false, true
	}
	w.routes.owners[to.Slot] = int32(node)
	w.refreshRoutes(now)
	return node, true, true
}
