package target

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	deleteBatch  = 1000
	maxRedirects = 8
)

// ledger lists the keys that a run may have written. Deleting by name needs no
// SCAN, which a server may lack and which is slow among many other keys.
type ledger struct {
	mu    sync.Mutex
	named map[int]map[string]bool
	owned []iter.Seq[string]
}

func (l *ledger) add(key string, dbs ...int) {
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

// Own registers keys under Prefix that are written without the guard seeing
// them, so that Clean removes them. Register them before they are written.
func (t *Target) Own(keys iter.Seq[string]) {
	l := &t.guard.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owned = append(l.owned, keys)
}

// Clean removes the keys that the run has written since the last Clean. If it
// fails, they stay on the list for the next one. Writes must have been answered.
func (t *Target) Clean(ctx context.Context) error {
	l := &t.guard.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	d := deleter{target: t, conns: map[string]*resp.Conn{}}
	defer d.close()
	for _, keys := range l.owned {
		if err := d.deleteAll(ctx, keys); err != nil {
			return err
		}
	}
	l.owned = nil
	for db, keys := range l.named {
		exists, err := d.selectDB(ctx, db)
		if exists {
			err = d.deleteAll(ctx, maps.Keys(keys))
		}
		if err != nil {
			return err
		}
		delete(l.named, db)
	}
	return nil
}

// deleter deletes keys wherever a cluster says that they are.
type deleter struct {
	target  *Target
	conns   map[string]*resp.Conn
	closers []func()
	moved   bool // whether the first connection has left the target's database
}

// place is where a redirect sent a key.
type place struct {
	node   string
	asking bool
}

func (d *deleter) conn(ctx context.Context, node string) (*resp.Conn, error) {
	if d.conns[node] == nil {
		conn, done, err := d.target.control(ctx, node)
		if err != nil {
			return nil, err
		}
		d.conns[node] = conn
		d.closers = append(d.closers, done)
	}
	return d.conns[node], nil
}

func (d *deleter) close() {
	for _, done := range d.closers {
		done()
	}
}

func (d *deleter) selectDB(ctx context.Context, db int) (exists bool, err error) {
	if db == d.target.DB() && !d.moved {
		return true, nil
	}
	conn, err := d.conn(ctx, "")
	if err != nil {
		return false, err
	}
	reply, err := conn.Do("SELECT", strconv.Itoa(db))
	exists = err == nil && !reply.IsError()
	d.moved = d.moved || exists
	return exists, err
}

func (d *deleter) deleteAll(ctx context.Context, keys iter.Seq[string]) error {
	var batch []string
	for key := range keys {
		if !strings.HasPrefix(key, d.target.Prefix) {
			return fmt.Errorf("%s is not the run's own key", resp.Quote(key))
		}
		if batch = append(batch, key); len(batch) == deleteBatch {
			if err := d.delete(ctx, place{}, batch, maxRedirects); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return d.delete(ctx, place{}, batch, maxRedirects)
}

func (d *deleter) delete(ctx context.Context, at place, keys []string, redirects int) error {
	if len(keys) == 0 {
		return nil
	}
	conn, err := d.conn(ctx, at.node)
	if err != nil {
		return err
	}
	var pipeline []byte
	for _, key := range keys {
		if at.asking {
			pipeline = resp.AppendCommand(pipeline, "ASKING")
		}
		pipeline = resp.AppendCommand(pipeline, "DEL", key)
	}
	if _, err := conn.Write(pipeline); err != nil {
		return err
	}
	elsewhere := map[place][]string{}
	var refusal error
	for _, key := range keys {
		reply, err := conn.Receive()
		if err == nil && at.asking {
			reply, err = conn.Receive()
		}
		if err != nil {
			return err
		}
		if redirect, ok := resp.ParseRedirect(reply.Text, cmp.Or(at.node, d.target.endpoint.addr)); ok && redirects > 0 {
			to := place{redirect.Node, redirect.Ask}
			elsewhere[to] = append(elsewhere[to], key)
		} else if reply.IsError() && !d.neverWrote(reply) {
			refusal = reply.Err()
		}
	}
	for to, keys := range elsewhere {
		if err := d.delete(ctx, to, keys, redirects-1); err != nil {
			return err
		}
	}
	return refusal
}

// neverWrote reports whether a refusal shows that the server is still the read-only replica that it was.
func (d *deleter) neverWrote(refusal resp.Value) bool {
	return d.target.ReadOnly && !d.target.Cluster && strings.HasPrefix(refusal.Text, "READONLY")
}
