package slots

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

const maxRedirects = 8

// Router sends respgauge's own commands to one database, each to the node
// that has its key. It dials a node that has failed only once.
type Router struct {
	nodes  *Tracker
	db     int
	conns  map[string]*resp.Conn
	failed map[string]error
	// pipeline is kept for its room.
	pipeline []byte
}

// Router returns a router for one database. The caller closes it.
func (t *Tracker) Router(db int) *Router {
	return &Router{nodes: t, db: db, conns: map[string]*resp.Conn{}, failed: map[string]error{}}
}

// Close ends the connections.
func (r *Router) Close() {
	for _, conn := range r.conns {
		_ = conn.Close()
	}
}

// NoSuchDBError is a server's refusal to select the router's database.
type NoSuchDBError struct{ error }

// Conn returns the connection to a node.
func (r *Router) Conn(ctx context.Context, node string) (*resp.Conn, error) {
	if r.conns[node] != nil || r.failed[node] != nil {
		return r.conns[node], r.failed[node]
	}
	conn, err := r.nodes.Control(ctx, node)
	if err == nil {
		r.conns[node] = conn
		err = r.selectDB(conn)
	}
	r.failed[node] = err
	return conn, err
}

func (r *Router) selectDB(conn *resp.Conn) error {
	if r.db == r.nodes.DB {
		return nil
	}
	reply, err := conn.Do("SELECT", strconv.Itoa(r.db))
	if reply.IsError() {
		return NoSuchDBError{reply.Err()}
	}
	return err
}

// Must sends one request, whose second word is its key. An error reply is an error.
func (r *Router) Must(ctx context.Context, request ...string) (reply resp.Value, err error) {
	err = r.send(ctx, [][]string{request}, func(answer resp.Value) { reply = answer })
	return reply, cmp.Or(err, reply.Err())
}

// hop is where requests are sent, and whether an ASK sent them there.
type hop struct {
	node   string
	asking bool
}

// send pipelines requests whose second word is their key, and hands over the
// replies in no fixed order. A node that fails does not keep the others from theirs.
func (r *Router) send(ctx context.Context, requests [][]string, receive func(resp.Value)) (err error) {
	waiting := r.byOwner(requests)
	for redirects := 0; len(waiting) > 0; redirects++ {
		redirected := map[hop][][]string{}
		for at, batch := range waiting {
			failure := r.exchange(ctx, at, batch, func(request []string, reply resp.Value) {
				if reply.IsError() && redirects < maxRedirects {
					if to, moved := resp.ParseRedirect(reply.Text, cmp.Or(at.node, r.nodes.Addr)); moved {
						next := hop{to.Node, to.Ask}
						redirected[next] = append(redirected[next], request)
						return
					}
				}
				receive(reply)
			})
			err = cmp.Or(err, failure)
		}
		waiting = redirected
	}
	return err
}

func (r *Router) byOwner(requests [][]string) map[hop][][]string {
	owners := r.nodes.Latest()
	if len(owners.Ranges) == 0 && len(requests) > 0 {
		// A single server has every key, so no slot need be worked out.
		return map[hop][][]string{{}: requests}
	}
	return lo.GroupBy(requests, func(request []string) hop { return hop{node: owners.Owner(catalog.Slot(request[1]))} })
}

// exchange hands over each reply that arrives, with its request.
func (r *Router) exchange(ctx context.Context, at hop, requests [][]string, receive func([]string, resp.Value)) (err error) {
	conn, err := r.Conn(ctx, at.node)
	if err != nil {
		return err
	}
	defer func() { r.failed[at.node] = err }()
	pipeline := r.pipeline[:0]
	for _, request := range requests {
		if at.asking {
			pipeline = resp.AppendCommand(pipeline, "ASKING")
		}
		pipeline = resp.AppendCommand(pipeline, request...)
	}
	r.pipeline = pipeline
	if _, err := conn.Write(pipeline); err != nil {
		return err
	}
	for _, request := range requests {
		reply, err := conn.Receive()
		if err == nil && at.asking {
			reply, err = conn.Receive()
		}
		if err != nil {
			return err
		}
		receive(request, reply)
	}
	return nil
}

// Delete removes keys, and returns how many there were.
func (r *Router) Delete(ctx context.Context, keys []string) (deleted int64, err error) {
	words := make([]string, 0, 2*len(keys))
	for _, key := range keys {
		words = append(words, "DEL", key)
	}
	requests := slices.AppendSeq(make([][]string, 0, len(keys)), slices.Chunk(words, 2))
	var refusal error
	err = r.send(ctx, requests, func(reply resp.Value) {
		deleted += reply.Int
		refusal = cmp.Or(refusal, reply.Err())
	})
	return deleted, cmp.Or(err, refusal)
}

// Scan hands over the keys that match a pattern, a page at a time, from every primary.
func (r *Router) Scan(ctx context.Context, pattern string, page func(keys []string) error) error {
	for _, node := range r.nodes.Nodes() {
		conn, err := r.Conn(ctx, node)
		if err != nil {
			return err
		}
		for cursor := ""; cursor != "0"; {
			var keys []string
			if cursor, keys, err = conn.Scan(cmp.Or(cursor, "0"), "MATCH", pattern, "COUNT", "1000"); err != nil {
				return fmt.Errorf("keys cannot be found without SCAN: %w", err)
			}
			if err := page(keys); err != nil {
				return err
			}
		}
	}
	return nil
}
