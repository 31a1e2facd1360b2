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
	"slices"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// Port is a sentinel's default port.
const Port = "26379"

const stepPeriod = 100 * time.Millisecond

// Sentinel is a server's view of the groups that it watches.
type Sentinel struct {
	engine.Idle
	hub    *pubsub.Hub
	server *engine.Server
	dial   transport.Dial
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

// New returns the sentinel that a server's configuration describes.
func New(server *engine.Server, hub *pubsub.Hub) (*Sentinel, error) {
	cfg := server.Config
	if cfg.File == "" {
		return nil, errors.New("a sentinel needs a configuration file, in which it saves its state")
	}
	if cfg.ClusterEnabled || cfg.AppendOnly || len(cfg.ReplicaOf) > 0 {
		return nil, errors.New("a sentinel holds no data: remove cluster-enabled, appendonly and replicaof")
	}
	s := &Sentinel{server: server, hub: hub, id: server.NewID(), groups: map[string]*group{}, periods: defaultPeriods}
	if err := s.load(cfg.Sentinel); err != nil {
		return nil, err
	}
	var err error
	if s.dial, err = server.Network.Dialer(cfg.TLSReplication); err != nil {
		return nil, err
	}
	return s, nil
}

// Sections are the titles in a sentinel's INFO.
var Sections = []string{"Server", "Clients", "Stats", "CPU", "Sentinel"}

// ResetStats has nothing to reset.
func (*Sentinel) ResetStats() {}

// jitter returns a random time below a limit.
func (s *Sentinel) jitter(limit time.Duration) time.Duration {
	return time.Duration(s.server.NewRand().Int64N(int64(limit)))
}

// Start begins to watch.
func (s *Sentinel) Start() error {
	if err := s.save(); err != nil {
		return err
	}
	s.server.Log.Info("running as a sentinel", "id", s.id)
	for _, g := range s.sortedGroups() {
		g.announceMonitoring()
	}
	s.lastStep = time.Now()
	random := s.server.NewRand()
	s.server.Go(func() {
		// Uneven steps keep sentinels from standing for election in unison.
		for engine.Sleep(s.server.Context(), stepPeriod/2+time.Duration(random.Int64N(int64(stepPeriod/2)))) {
			s.server.Do(s.step)
		}
	})
	return nil
}

func (s *Sentinel) step() {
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
func (s *Sentinel) checkTilt() {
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

func (s *Sentinel) tilted() bool {
	return !s.tiltedAt.IsZero()
}

// save returns once the state is on the disk.
func (s *Sentinel) save() error {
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
func (s *Sentinel) emit(event, detail string) {
	s.server.Log.Info(event + " " + detail)
	s.hub.Deliver(pubsub.Channel, event, []byte(detail))
}

func (s *Sentinel) sortedGroups() []*group {
	var groups []*group
	for _, name := range slices.Sorted(maps.Keys(s.groups)) {
		groups = append(groups, s.groups[name])
	}
	return groups
}

func (s *Sentinel) primaries() []*node {
	var primaries []*node
	for _, g := range s.sortedGroups() {
		primaries = append(primaries, g.primary)
	}
	return primaries
}
