// Package sentinel turns a server into a Redis Sentinel: it watches groups of
// one primary and its replicas, agrees with other sentinels that a primary is
// down, and if they elect it, promotes a replica.
//
// All state is under the engine's lock. Each watched node has goroutines that
// only move bytes; replies record facts, and a periodic step draws conclusions.
package sentinel

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// Port is a sentinel's default port.
const Port = "26379"

const stepPeriod = 100 * time.Millisecond

type sentinel struct {
	server *engine.Server
	dial   engine.Dial
	id     string
	// epoch is the highest election number heard of, in any group.
	epoch  int64
	groups map[string]*group

	settings settings
	periods  periods
	scripts  scripts
	// crashAfter holds the bits of SENTINEL SIMULATE-FAILURE.
	crashAfter int

	unsaved, saveFailed bool
	lastStep            time.Time
	// tiltedAt is when the process last stalled, until it trusts its timers again.
	tiltedAt time.Time
}

// Attach makes a server that has not started into a sentinel.
func Attach(server *engine.Server) error {
	cfg := server.Config
	if cfg.File == "" {
		return errors.New("a sentinel needs a configuration file, in which it saves its state")
	}
	if cfg.ClusterEnabled || cfg.AppendOnly || len(cfg.ReplicaOf) > 0 {
		return errors.New("a sentinel holds no data: remove cluster-enabled, appendonly and replicaof")
	}
	s := &sentinel{server: server, id: engine.NewID(), groups: map[string]*group{}, periods: defaultPeriods}
	if err := s.load(cfg.Sentinel); err != nil {
		return err
	}
	var err error
	if s.dial, err = server.Dialer(cfg.TLSReplication); err != nil {
		return err
	}
	server.Mode = engine.Sentinel
	server.Load = func() error { return nil }
	server.Hooks.Stopping = nil
	server.Hooks.Started = append(server.Hooks.Started, s.start)
	server.KeepInfo("Server", "Clients", "Stats", "CPU")
	server.AddInfo("Sentinel", s.info)
	s.addCommands()
	return nil
}

func (s *sentinel) start() error {
	if err := s.save(); err != nil {
		return err
	}
	s.server.Log.Info("running as a sentinel", "id", s.id)
	for _, g := range s.sortedGroups() {
		g.announceMonitoring()
	}
	s.lastStep = time.Now()
	s.server.Go(func() {
		// Uneven steps keep sentinels from standing for election in unison.
		for engine.Sleep(s.server.Context(), stepPeriod/2+rand.N(stepPeriod/2)) {
			s.server.Do(s.step)
		}
	})
	return nil
}

func (s *sentinel) step() {
	s.checkTilt()
	for _, g := range s.groups {
		for _, n := range g.nodes() {
			n.poll()
		}
		if !s.tilted() {
			g.judge()
		}
	}
	s.runScripts()
	if s.unsaved {
		_ = s.save() // It is logged, and the next step tries again.
	}
}

// checkTilt notices that the process was stalled, after which every node would
// seem to have been silent.
func (s *sentinel) checkTilt() {
	switch {
	case time.Since(s.lastStep) > s.periods.tiltTrigger:
		s.tiltedAt = time.Now()
		s.emit("+tilt", "#tilt mode entered")
	case s.tilted() && time.Since(s.tiltedAt) > s.periods.tilt:
		s.tiltedAt = time.Time{}
		s.emit("-tilt", "#tilt mode exited")
	}
	s.lastStep = time.Now()
}

func (s *sentinel) tilted() bool {
	return !s.tiltedAt.IsZero()
}

// save returns once the state is on the disk.
func (s *sentinel) save() error {
	s.server.Config.SetLines("sentinel", s.lines())
	err := s.server.Config.Rewrite()
	if err != nil && !s.saveFailed {
		s.server.Log.Error("cannot save the sentinel's state, so it casts no vote", "cause", err)
	}
	s.unsaved, s.saveFailed = err != nil, err != nil
	if err != nil {
		return fmt.Errorf("cannot save the sentinel's state in %s: %w", s.server.Config.File, err)
	}
	return nil
}

// emit logs an event, and publishes it on the channel of its name.
func (s *sentinel) emit(event, detail string) {
	s.server.Log.Info(event + " " + detail)
	pubsub.Part.Of(s.server).Deliver(pubsub.Channel, event, []byte(detail))
}

func (s *sentinel) sortedGroups() []*group {
	var groups []*group
	for _, name := range slices.Sorted(maps.Keys(s.groups)) {
		groups = append(groups, s.groups[name])
	}
	return groups
}

func (s *sentinel) primaries() []*node {
	var primaries []*node
	for _, g := range s.sortedGroups() {
		primaries = append(primaries, g.primary)
	}
	return primaries
}
