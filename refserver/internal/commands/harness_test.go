package commands

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/digest"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

// harness is a server without sockets, and a record of what its commands log and announce.
type harness struct {
	t      *testing.T
	server *engine.Server
	client *engine.Client
	log    []byte
	events []string
	ahead  time.Duration
}

func newHarness(t *testing.T) *harness {
	h := &harness{t: t}
	h.server = engine.New(engine.Environment{
		Config:    config.New(),
		Log:       slog.New(slog.NewTextHandler(t.Output(), nil)),
		DataClock: func(actual int64) int64 { return actual + int64(h.ahead) },
	})
	if err := h.server.Assemble(engine.Parts{Handlers: Handlers(), KeyObservers: []engine.KeyObserver{h}}); err != nil {
		t.Fatal(err)
	}
	h.client = h.server.NewLocalClient()
	var stream engine.Stream
	h.server.Writes.Follow(func(effects *engine.Effects) { h.log = stream.Append(h.log, effects) })
	return h
}

func (h *harness) KeyEvent(e *keyspace.Event) {
	if e.Name != "" {
		h.events = append(h.events, e.Name+":"+string(e.Key))
	}
}

func (h *harness) advance(d time.Duration) {
	h.ahead += d
	h.server.Do(func() {}) // Taking the lock reads the clock.
}

func (h *harness) run(words ...string) resp.Value {
	h.t.Helper()
	request := make([][]byte, len(words))
	for i, word := range words {
		request[i] = []byte(word)
	}
	command, err := h.server.Commands.Resolve(request)
	if err != nil {
		h.t.Fatal(words, err)
	}
	reply, err := resp.NewReader(bytes.NewReader(h.client.Run(command, request))).Read()
	if err != nil || strings.Contains(reply.Text, "internal error") {
		h.t.Fatal(words, reply, err)
	}
	return reply
}

// do runs commands that are separated by semicolons, and returns the last reply.
func (h *harness) do(script string) (reply resp.Value) {
	h.t.Helper()
	for line := range strings.SplitSeq(script, ";") {
		reply = h.run(strings.Fields(line)...)
	}
	return reply
}

// takeLog returns the commands that were logged since it was last called.
func (h *harness) takeLog() (commands [][]string) {
	reader := resp.NewReader(bytes.NewReader(h.log))
	for command, err := reader.Read(); err == nil; command, err = reader.Read() {
		commands = append(commands, command.Texts())
	}
	h.log = nil
	return commands
}

// describe spells all the data, with what the digest leaves out of consumer groups.
func describe(dbs []*keyspace.DB) string {
	lines := []string{digest.Keyspace(dbs).String()}
	for key, item := range dbs[0].All() {
		stored, _ := rdbvalue.Encode(item)
		if stream, isStream := stored.(*rdb.Stream); isStream {
			for _, group := range stream.Groups {
				for i, consumer := range group.Consumers {
					group.Consumers[i] = rdb.Consumer{Name: consumer.Name} // No log has its times.
				}
			}
			stream.Nodes = nil // The digest has the entries, and each server ends nodes by its own limits.
			memory := stream.Idempotence
			stream.Idempotence = nil // Within the stream, its address would be printed.
			lines = append(lines, fmt.Sprint(key, *stream, memory))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func (h *harness) describe() string { return describe(h.server.Keys.DBs()) }
