package engine

import (
	"container/list"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Waitlist is the clients that are blocked on keys.
type Waitlist struct {
	queues   keyIndex[*waitQueue]
	ready    []dbKey        // the keys whose queues are to be served
	onDelete int            // how many queues have a client with Wait.OnDelete
	timed    map[*wait]bool // the waits that have a RetryAt
}

// Keys returns how many keys clients are blocked on.
func (w *Waitlist) Keys() int {
	return w.queues.len()
}

// KeysOnDelete returns how many of those keys wake a client when they are deleted.
func (w *Waitlist) KeysOnDelete() int {
	return w.onDelete
}

// waitQueue is the clients that wait on one key, first come first.
type waitQueue struct {
	clients  list.List
	onDelete int  // how many of them have Wait.OnDelete
	ready    bool // the key is in Waitlist.ready
}

func (w *Waitlist) join(c *Client, k dbKey) {
	if c.wait.places[k] != nil {
		return
	}
	queue := w.queues[k.db][k.key]
	if queue == nil {
		queue = &waitQueue{}
		w.queues.set(k, queue)
	}
	c.wait.places[k] = queue.clients.PushBack(c)
	if c.wait.OnDelete {
		if queue.onDelete++; queue.onDelete == 1 {
			w.onDelete++
		}
	}
}

// MarkReady runs the handlers that wait on key once the current command has
// ended, though the key was not Changed: XGROUP DESTROY needs it.
func (w *Waitlist) MarkReady(db *keyspace.DB, key []byte) {
	if len(w.queues) == 0 {
		return
	}
	if queue := w.queues[db.ID][string(key)]; queue != nil && !queue.ready {
		queue.ready = true
		w.ready = append(w.ready, dbKey{db.ID, string(key)})
	}
}

func (w *Waitlist) markAllReady(db *keyspace.DB) {
	for key := range w.queues[db.ID] {
		w.MarkReady(db, []byte(key))
	}
}

func (w *Waitlist) addTimed(blocked *wait) {
	if w.timed == nil {
		w.timed = map[*wait]bool{}
	}
	w.timed[blocked] = true
}

// MarkDue is MarkReady for the keys of each wait whose RetryAt has come.
func (w *Waitlist) MarkDue(keys *keyspace.Keyspace) {
	for blocked := range w.timed {
		if blocked.RetryAt > keys.Now {
			continue
		}
		for k := range blocked.places {
			w.MarkReady(keys.DBs()[k.db], []byte(k.key))
		}
	}
}

func (w *Waitlist) leave(blocked *wait) {
	delete(w.timed, blocked)
	for k, place := range blocked.places {
		queue := w.queues[k.db][k.key]
		queue.clients.Remove(place)
		if blocked.OnDelete {
			if queue.onDelete--; queue.onDelete == 0 {
				w.onDelete--
			}
		}
		if queue.clients.Len() == 0 {
			w.queues.remove(k)
		}
	}
}
