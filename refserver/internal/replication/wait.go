package replication

import "github.com/respgauge/respgauge/refserver/internal/engine"

const errNoLog = engine.Error("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.")

// waiter is a client in WAIT or WAITAOF.
type waiter struct {
	client   *engine.Client
	offset   int64
	replicas int64
	// onDisk asks for WAITAOF's confirmation, and local for this server's too.
	onDisk, local bool
}

func (n *Node) wait(c *engine.Call) error {
	if c.Server.Replica {
		return engine.Error("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 " +
			"if a replica is configured to be writable (which is not the default) " +
			"writes to replicas are just local and are not propagated.")
	}
	replicas, err := engine.Int(c.Args[0])
	if err != nil {
		return err
	}
	return n.await(c, &waiter{replicas: replicas}, c.Args[1])
}

func (n *Node) waitAOF(c *engine.Call) error {
	local, err := engine.IntBetween(c.Args[0], 0, 1)
	if err != nil {
		return err
	}
	replicas, err := engine.IntAtLeast(c.Args[1], 0, engine.ErrNotPositive)
	if err != nil {
		return err
	}
	return n.await(c, &waiter{replicas: replicas, onDisk: true, local: local == 1}, c.Args[2])
}

func (n *Node) await(c *engine.Call, w *waiter, millis []byte) error {
	timeout, err := c.TimeoutMillis(millis)
	switch {
	case err != nil:
		return err
	case c.Server.Replica:
		return engine.Error("ERR WAITAOF cannot be used with replica instances. " +
			"Please also note that writes to replicas are just local and are not propagated.")
	case w.local && n.keeper.Log() == nil:
		return errNoLog
	}
	w.client, w.offset = c.Client, n.marks[c.Client]
	answer := func(r *engine.Reply) error {
		n.answer(w, r)
		return nil
	}
	if n.satisfies(w) || !c.CanBlock() {
		return answer(c.Reply)
	}
	n.waiters[w.client] = w
	n.askForAcks()
	return c.Block(engine.Wait{Timeout: timeout, OnTimeout: answer, OnEnd: func() { delete(n.waiters, w.client) }})
}

func (n *Node) confirmations(w *waiter) (count int64) {
	for _, r := range n.replicas {
		if r.isOnline() && r.acknowledges && (w.onDisk && r.synced >= w.offset || !w.onDisk && r.applied >= w.offset) {
			count++
		}
	}
	return count
}

func (n *Node) satisfies(w *waiter) bool {
	return n.confirmations(w) >= w.replicas && (!w.local || n.keeper.Synced(w.client))
}

func (n *Node) answer(w *waiter, r *engine.Reply) {
	if w.onDisk {
		r.Array(2)
		r.Flag(n.keeper.Synced(w.client))
	}
	r.Int(n.confirmations(w))
}

func (n *Node) releaseWaiters() {
	for client, w := range n.waiters {
		switch {
		case w.local && n.keeper.Log() == nil:
			client.Unblock(func(*engine.Reply) error { return errNoLog })
		case n.satisfies(w):
			client.Unblock(nil)
		}
	}
}
