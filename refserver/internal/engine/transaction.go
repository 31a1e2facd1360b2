package engine

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// transaction is what a client has queued since MULTI.
type transaction struct {
	queue  []queued
	bytes  int64
	flags  commandFlags // those of any queued command
	doomed bool         // a command was refused
}

type queued struct {
	command *Command
	request [][]byte
}

// Writes reports whether the call is a write command, or an EXEC of one.
func (c *Call) Writes() bool {
	tx := c.Client.transaction
	return c.Command.Writes() || tx != nil && tx.flags&writes != 0 && c.Command.Name == "exec"
}

// InTransaction reports whether the client is queueing commands.
func (c *Client) InTransaction() bool {
	return c.transaction != nil
}

// Queued calls visit with each command of the open transaction.
func (c *Client) Queued(visit func(command *Command, request [][]byte)) {
	if c.transaction != nil {
		for _, q := range c.transaction.queue {
			visit(q.command, q.request)
		}
	}
}

// Begin opens a transaction.
func (c *Client) Begin() {
	const usualLength = 4
	c.transaction = &transaction{queue: make([]queued, 0, usualLength)}
}

// Discard drops the transaction, if any, and the watches.
func (c *Client) Discard() {
	c.transaction = nil
	c.Unwatch()
}

func (c *Client) enqueue(command *Command, request [][]byte) {
	const wordOverhead = 32
	if tx := c.transaction; !tx.doomed {
		tx.queue = append(tx.queue, queued{command, CloneArgs(request)})
		tx.flags |= command.flags
		for _, word := range request {
			tx.bytes += wordOverhead + int64(len(word))
		}
	}
	c.reply.Status("QUEUED")
}

// Commit runs the open transaction and writes EXEC's reply.
func (c *Client) Commit() error {
	tx, spoiled := c.transaction, c.watchSpoiled()
	c.Discard()
	if tx.doomed {
		return Error("EXECABORT Transaction discarded because of previous errors.")
	}
	if spoiled {
		c.reply.NullArray()
		return nil
	}
	c.reply.Array(len(tx.queue))
	for _, q := range tx.queue {
		// Permissions may have changed since the command was queued.
		if _, err := c.Admit(q.command, q.request, Permitted); err != nil && c.link != nil {
			c.replyError(err)
			continue
		}
		c.server.run(c.server.newCall(c, q.command, q.request))
		if c.unreplayable != nil {
			return c.unreplayable
		}
	}
	return nil
}

// InExec reports whether the call is one of a transaction that is being run.
// It is for a Gate and a CallObserver.
func (c *Call) InExec() bool {
	return c.Client.running > 0
}

// Watch makes the next transaction depend on key staying as it is.
func (c *Client) Watch(key []byte) {
	k := dbKey{c.DB.ID, string(key)}
	if _, watched := c.watched[k]; watched {
		return
	}
	if c.watched == nil {
		c.watched = map[dbKey]bool{}
	}
	c.watched[k] = c.DB.For(c.server.Access(c)).Exists(key)
	c.server.watches.byKey.set(k, append(c.server.watches.byKey[k.db][k.key], c))
}

// Watching reports whether the client watches any key.
func (c *Client) Watching() bool {
	return len(c.watched) > 0
}

// WatchedKeys returns how many keys any client watches.
func (s *Server) WatchedKeys() int {
	return s.watches.byKey.len()
}

// Unwatch forgets every watched key.
func (c *Client) Unwatch() {
	const keptKeys = 8
	for k := range c.watched {
		watchers := slices.DeleteFunc(c.server.watches.byKey[k.db][k.key], func(other *Client) bool { return other == c })
		if len(watchers) == 0 {
			c.server.watches.byKey.remove(k)
		} else {
			c.server.watches.byKey.set(k, watchers)
		}
	}
	// A small map is kept for the next WATCH.
	if len(c.watched) > keptKeys {
		c.watched = nil
	}
	clear(c.watched)
	c.watchTouched = false
}

func (c *Client) watchSpoiled() bool {
	for k, existed := range c.watched {
		if existed && !c.server.Keys.DBs()[k.db].For(c.server.Access(c)).Exists([]byte(k.key)) {
			return true
		}
	}
	return c.watchTouched
}

// watchList is the clients that watch each key.
type watchList struct {
	byKey keyIndex[[]*Client]
}

func (w watchList) touch(e *keyspace.Event) {
	if len(w.byKey) == 0 {
		return
	}
	for _, c := range w.byKey[e.DB.ID][string(e.Key)] {
		// Dropping a key that had expired before WATCH changes nothing.
		if e.Kind != keyspace.Dropped || c.watched[dbKey{e.DB.ID, string(e.Key)}] {
			c.watchTouched = true
		}
	}
}

func (w watchList) touchAll(db *keyspace.DB) {
	for key := range w.byKey[db.ID] {
		if db.Exists([]byte(key)) {
			w.touch(&keyspace.Event{DB: db, Key: []byte(key), Kind: keyspace.Changed})
		}
	}
}
