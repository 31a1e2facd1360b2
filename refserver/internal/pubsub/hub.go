// Package pubsub owns subscriptions and the delivery of messages, keyspace
// notifications among them.
package pubsub

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Kind is one of the three namespaces that a client can subscribe in.
type Kind int

// The kinds of subscription.
const (
	Channel Kind = iota
	Pattern
	Shard
	kinds
)

// prefix starts the name of a kind's commands and messages.
func (k Kind) prefix() string {
	return [kinds]string{"", "p", "s"}[k]
}

// Hub is one server's subscriptions.
type Hub struct {
	// Relay, if set, takes what clients publish to other servers, in place of replication.
	Relay func(kind Kind, channel, message []byte)

	// notified are the letters of notify-keyspace-events, with A spelled out.
	notified string

	subscribers   [kinds]relation[string, *engine.Client]
	subscriptions [kinds]relation[*engine.Client, string]
}

// New returns a hub without subscribers.
func New(cfg *config.Config) *Hub {
	h := &Hub{}
	for kind := range kinds {
		h.subscribers[kind] = relation[string, *engine.Client]{}
		h.subscriptions[kind] = relation[*engine.Client, string]{}
	}
	cfg.Follow(func() { h.notified = strings.ReplaceAll(cfg.NotifyKeyspaceEvents, "A", config.AllEvents) }, "notify-keyspace-events")
	return h
}

// Report implements engine.Reporter.
func (h *Hub) Report(info *engine.Info) {
	if info.Section == "Stats" {
		info.Count("pubsub_channels", len(h.subscribers[Channel]))
		info.Count("pubsub_patterns", len(h.subscribers[Pattern]))
		info.Count("pubsubshard_channels", len(h.subscribers[Shard]))
	}
}

// ResetStats has nothing to reset.
func (*Hub) ResetStats() {}

// Deliver sends a message to this server's subscribers of a Channel or a Shard
// channel, and returns how many copies it sent.
func (h *Hub) Deliver(kind Kind, channel string, message []byte) (copies int) {
	for client := range h.subscribers[kind][channel] {
		out := client.Push()
		out.Push(3)
		out.Field(kind.prefix() + "message").Field(channel).Bulk(message)
		copies++
	}
	if kind == Shard {
		return copies
	}
	matching := make([]string, 0, 8)
	for pattern := range h.subscribers[Pattern] {
		if glob.Match(pattern, channel) {
			matching = append(matching, pattern)
		}
	}
	slices.Sort(matching)
	for _, pattern := range matching {
		for client := range h.subscribers[Pattern][pattern] {
			out := client.Push()
			out.Push(4)
			out.Field("pmessage").Field(pattern).Field(channel).Bulk(message)
			copies++
		}
	}
	return copies
}

// Subscriptions yields the names of one kind that a client is subscribed to, sorted.
func (h *Hub) Subscriptions(client *engine.Client, kind Kind) iter.Seq[string] {
	return slices.Values(slices.Sorted(maps.Keys(h.subscriptions[kind][client])))
}

// CloseShardChannels ends every subscription to the shard channels that have
// gone elsewhere, and tells the subscribers.
func (h *Hub) CloseShardChannels(gone func(channel string) bool) {
	channels := slices.DeleteFunc(slices.Collect(maps.Keys(h.subscribers[Shard])), func(channel string) bool { return !gone(channel) })
	slices.Sort(channels)
	for _, channel := range channels {
		for client := range h.subscribers[Shard][channel] {
			h.unsubscribe(client, Shard, channel)
			out := client.Push()
			out.Push(3)
			out.Field("sunsubscribe").Field(channel).Count(client.ShardChannels)
		}
	}
}

func (h *Hub) subscribe(client *engine.Client, kind Kind, name string) {
	h.subscribers[kind].add(name, client)
	h.subscriptions[kind].add(client, name)
	h.recount(client)
}

func (h *Hub) unsubscribe(client *engine.Client, kind Kind, name string) {
	h.subscribers[kind].remove(name, client)
	h.subscriptions[kind].remove(client, name)
	h.recount(client)
}

func (h *Hub) recount(client *engine.Client) {
	client.Channels = len(h.subscriptions[Channel][client])
	client.Patterns = len(h.subscriptions[Pattern][client])
	client.ShardChannels = len(h.subscriptions[Shard][client])
}

// ResetClient ends a client's subscriptions.
func (h *Hub) ResetClient(client *engine.Client) {
	for kind := range kinds {
		for name := range h.Subscriptions(client, kind) {
			h.unsubscribe(client, kind, name)
		}
	}
}

// relation maps each key to a set that is never empty.
type relation[K, V comparable] map[K]map[V]struct{}

func (r relation[K, V]) add(key K, member V) {
	if r[key] == nil {
		r[key] = map[V]struct{}{}
	}
	r[key][member] = struct{}{}
}

func (r relation[K, V]) remove(key K, member V) {
	delete(r[key], member)
	if len(r[key]) == 0 {
		delete(r, key)
	}
}
