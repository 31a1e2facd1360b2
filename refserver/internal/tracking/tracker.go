// Package tracking owns client-side caching: it remembers what clients may have
// cached, and tells them when it changes.
package tracking

import (
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Tracker is one server's tracking state. Keys of all databases share a namespace.
type Tracker struct {
	server *engine.Server
	modes  map[*engine.Client]*mode

	// readers holds, by key, the IDs of those who read it since it last changed.
	// An ID may outlive its client.
	readers  map[string]map[int64]struct{}
	readings int
	keyBytes int // the length of all those keys
	// broadcasts holds the prefixes that clients follow.
	broadcasts map[string]*broadcast
	// excepted holds those whose CLIENT CACHING is in force.
	excepted map[*engine.Client]bool

	// The rest describes the command in progress.
	actor    *engine.Client
	swapping bool
	flushed  bool
	due      []*broadcast
}

// mode is the options of a client that has tracking on.
type mode struct {
	broadcast, optIn, optOut, noLoop bool
	prefixes                         []string
}

type broadcast struct {
	followers map[*engine.Client]struct{}
	// changed holds each key's writer, or nil if it had several or none.
	changed map[string]*engine.Client
}

// New returns a tracker that follows no client.
func New(s *engine.Server) *Tracker {
	return &Tracker{
		server:     s,
		modes:      map[*engine.Client]*mode{},
		readers:    map[string]map[int64]struct{}{},
		broadcasts: map[string]*broadcast{},
		excepted:   map[*engine.Client]bool{},
	}
}

// Memory estimates the table of readers. Each key has a small map of its own.
func (t *Tracker) Memory() int64 {
	const perKey, perReading = 216, 16
	return int64(t.keyBytes + perKey*len(t.readers) + perReading*t.readings)
}

// Report implements engine.Reporter.
func (t *Tracker) Report(info *engine.Info) {
	if info.Section == "Stats" {
		info.Count("tracking_total_keys", len(t.readers))
		info.Count("tracking_total_items", t.readings)
		info.Count("tracking_total_prefixes", len(t.broadcasts))
	}
}

// ResetStats has nothing to reset.
func (*Tracker) ResetStats() {}

func (t *Tracker) start(client *engine.Client, m *mode, newPrefixes []string) {
	t.modes[client] = m
	client.Set(engine.Tracking, true)
	client.Set(engine.TrackingBroadcast, m.broadcast)
	client.Set(engine.TrackingBroken, false)
	for _, prefix := range newPrefixes {
		if t.broadcasts[prefix] == nil {
			t.broadcasts[prefix] = &broadcast{followers: map[*engine.Client]struct{}{}}
		}
		t.broadcasts[prefix].followers[client] = struct{}{}
	}
	m.prefixes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.prefixes, newPrefixes))))
}

// ResetClient turns a client's tracking off.
func (t *Tracker) ResetClient(client *engine.Client) {
	m := t.modes[client]
	if m == nil {
		return
	}
	for _, prefix := range m.prefixes {
		delete(t.broadcasts[prefix].followers, client)
		if len(t.broadcasts[prefix].followers) == 0 {
			delete(t.broadcasts, prefix)
		}
	}
	delete(t.modes, client)
	delete(t.excepted, client)
	client.Set(engine.Tracking|engine.TrackingBroadcast|engine.TrackingBroken, false)
	client.Redirect = 0
}

// BeforeCall notes whose writes come next.
func (t *Tracker) BeforeCall(c *engine.Call) {
	if len(t.modes) > 0 {
		t.actor = c.Client.Principal()
		t.swapping = c.Command.Name == "swapdb"
	}
}

// AfterCall notes what was read. It tracks a script by the keys that it reads, not those that it declares.
func (t *Tracker) AfterCall(c *engine.Call) {
	client := c.Client.Principal()
	if !client.Is(engine.Tracking) || !c.Command.Has("readonly") || c.Command.Group == "scripting" {
		return
	}
	if m := t.modes[client]; m.broadcast || m.optIn && !t.excepted[client] || m.optOut && t.excepted[client] {
		return
	}
	for _, found := range c.Command.Keys(c.Request) {
		key := string(c.Request[found.Position])
		if t.readers[key] == nil {
			t.readers[key] = map[int64]struct{}{}
			t.keyBytes += len(key)
		}
		t.readings -= len(t.readers[key])
		t.readers[key][client.ID] = struct{}{}
		t.readings += len(t.readers[key])
	}
}

// KeyEvent invalidates a key that has changed.
func (t *Tracker) KeyEvent(e *keyspace.Event) {
	if len(t.modes) == 0 && len(t.readers) == 0 {
		return
	}
	switch e.Kind {
	case keyspace.Changed:
		t.changed(string(e.Key), t.actor)
	case keyspace.Dropped, keyspace.FieldsDropped:
		t.changed(string(e.Key), nil)
	case keyspace.Replacing:
		// Redis invalidates nothing for SWAPDB.
		if !t.swapping {
			t.flushed, t.readers, t.readings, t.keyBytes = true, map[string]map[int64]struct{}{}, 0, 0
		}
	}
}

func (t *Tracker) changed(key string, writer *engine.Client) {
	t.invalidate(key, writer)
	for prefix, b := range t.broadcasts {
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		if b.changed == nil {
			b.changed = map[string]*engine.Client{}
			t.due = append(t.due, b)
		}
		if earlier, again := b.changed[key]; again && earlier != writer {
			b.changed[key] = nil
		} else {
			b.changed[key] = writer
		}
	}
}

// invalidate tells a key's readers, who must read it again to hear of it again.
func (t *Tracker) invalidate(key string, writer *engine.Client) {
	for id := range t.readers[key] {
		client := t.server.Clients.ByID(id)
		if m := t.modes[client]; m != nil && !m.broadcast && (!m.noLoop || client != writer) {
			t.send(client, []string{key})
		}
	}
	if readers := t.readers[key]; readers != nil {
		t.readings, t.keyBytes = t.readings-len(readers), t.keyBytes-len(key)
		delete(t.readers, key)
	}
}

// Settled sends what was gathered over a command, a transaction or a script.
func (t *Tracker) Settled() {
	if len(t.modes) == 0 && t.actor == nil && !t.flushed {
		return
	}
	if t.flushed {
		for client := range t.modes {
			t.send(client, nil)
		}
	}
	for _, b := range t.due {
		t.announce(b)
	}
	t.actor, t.swapping, t.flushed, t.due = nil, false, false, nil
	t.keepWithinLimit()
	maps.DeleteFunc(t.excepted, func(client *engine.Client, _ bool) bool {
		last := client.LastCommand
		return !client.InTransaction() && (last == nil || !strings.HasPrefix(last.Name, "client|"))
	})
}

func (t *Tracker) announce(b *broadcast) {
	changed := slices.Sorted(maps.Keys(b.changed))
	for client := range b.followers {
		keys := changed
		if t.modes[client].noLoop {
			keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return b.changed[key] == client })
		}
		if len(keys) > 0 {
			t.send(client, keys)
		}
	}
	b.changed = nil
}

func (t *Tracker) keepWithinLimit() {
	limit := t.server.Config.TrackingTableMaxKeys
	over := func() bool { return limit > 0 && int64(len(t.readers)) > limit }
	if !over() {
		return
	}
	victims := maps.Keys(t.readers)
	if t.server.Seeded() {
		victims = slices.Values(slices.Sorted(victims))
	}
	for key := range victims {
		t.invalidate(key, nil)
		if !over() {
			return
		}
	}
}

// send tells a client that keys have changed, or that all have if there are none.
func (t *Tracker) send(client *engine.Client, keys []string) {
	receiver := client
	if client.Redirect != 0 {
		receiver = t.server.Clients.ByID(client.Redirect)
	}
	var out *engine.Reply
	switch {
	case receiver == nil:
		reportBrokenRedirect(client)
		return
	case receiver.Protocol() == 3:
		out = receiver.Push()
		out.Push(2)
		out.Field("invalidate")
	case client.Redirect != 0 && receiver.Subscribed():
		out = receiver.Push()
		out.Push(3)
		out.Field("message").Field("__redis__:invalidate")
	default:
		return
	}
	if keys == nil {
		out.Null()
	} else {
		out.Texts(keys...)
	}
}

func reportBrokenRedirect(client *engine.Client) {
	client.Set(engine.TrackingBroken, true)
	if client.Protocol() == 3 {
		out := client.Push()
		out.Push(2)
		out.Field("tracking-redir-broken").Int(client.Redirect)
	}
}
