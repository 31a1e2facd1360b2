package appendonly

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func init() {
	engine.Register(map[string]engine.Handler{"waitaof": waitAOF})
}

// writers knows how far the log must be synced to hold each client's writes.
type writers struct {
	marks map[*engine.Client]int64
	// latest is the client whose command ended last, and whose effects are logged next.
	latest *engine.Client
	// waiting are the clients that a sync will release from WAITAOF.
	waiting map[*engine.Client]bool
}

func (w *writers) attach(h *engine.Hooks) {
	w.marks, w.waiting = map[*engine.Client]int64{}, map[*engine.Client]bool{}
	h.After = append(h.After, func(c *engine.Call) { w.latest = c.Client })
	// A wait has ended by the client's next command, which may block for another reason.
	h.Before = append(h.Before, func(c *engine.Call) {
		if len(w.waiting) > 0 {
			delete(w.waiting, c.Client)
		}
	})
	h.Disconnected = append(h.Disconnected, func(c *engine.Client) {
		delete(w.marks, c)
		delete(w.waiting, c)
		w.latest = nil
	})
}

func (w *writers) logged(mark int64) {
	if w.latest != nil && !w.latest.Local() {
		w.marks[w.latest] = mark
	}
}

// waitAOF waits until the client's writes are synced. No replica acknowledges any.
func waitAOF(c *engine.Call) error {
	k := Part.Of(c.Server)
	local, err := engine.Int(c.Args[0])
	if err != nil {
		return err
	}
	if local != 0 && local != 1 {
		return engine.Error("ERR value is out of range, value must between 0 and 1")
	}
	replicas, err := engine.Int(c.Args[1])
	if err != nil || replicas < 0 {
		return engine.Error("ERR value is out of range, must be positive")
	}
	timeout, err := c.TimeoutMillis(c.Args[2])
	switch {
	case err != nil:
		return err
	case c.Server.Replica:
		return engine.Error("ERR WAITAOF cannot be used with replica instances. " +
			"Please also note that writes to replicas are just local and are not propagated.")
	case local == 1 && k.Log() == nil:
		return errNoLog
	}
	client := c.Client
	answer := func(r *engine.Reply) error { return k.replySynced(client, r) }
	if replicas == 0 && (local == 0 || k.isSynced(client)) {
		return answer(c.Reply)
	}
	if replicas == 0 {
		k.writers.waiting[client] = true
	}
	return c.Block(engine.Wait{Timeout: timeout, OnTimeout: answer})
}

const errNoLog = engine.Error("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.")

func (k *Keeper) isSynced(client *engine.Client) bool {
	return k.Log() != nil && k.Log().Synced(k.writers.marks[client])
}

func (k *Keeper) replySynced(client *engine.Client, r *engine.Reply) error {
	synced := int64(0)
	if k.isSynced(client) {
		synced = 1
	}
	r.Array(2)
	_ = r.Int(synced)
	return r.Int(0)
}

func (k *Keeper) releaseWaiters() {
	for client := range k.writers.waiting {
		switch {
		case !client.Blocked():
			delete(k.writers.waiting, client)
		case k.Log() == nil:
			client.Unblock(func(*engine.Reply) error { return errNoLog })
		case k.isSynced(client):
			client.Unblock(nil)
		}
	}
}
