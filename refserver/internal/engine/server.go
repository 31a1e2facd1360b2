// Package engine runs commands: it owns clients, the execution lock, admission,
// transactions, blocking, and the write path that feeds the log, replicas, watchers
// and notifications. Package transport brings it the requests.
//
// A command is a Handler, and every other feature is one of a server's Parts. They run
// under the execution lock, and unless its comment says otherwise, so must every call
// into this package. Other goroutines take the lock with Server.Do.
package engine

import (
	"cmp"
	"context"
	crand "crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

const (
	// Version is the release of Redis that the server follows, and says that it is.
	Version = "8.8.0"
	// Profile names that release's catalog of commands.
	Profile = catalog.Redis88
)

// VersionNumber returns Version as scripts and modules are told it, with a byte for each part.
func VersionNumber() int32 {
	var major, minor, patch int32
	_, _ = fmt.Sscanf(Version, "%d.%d.%d", &major, &minor, &patch) // It is a constant.
	return major<<16 | minor<<8 | patch
}

// Mode is the kind of a server, as INFO names it.
type Mode string

// The modes.
const (
	Standalone Mode = "standalone"
	Cluster    Mode = "cluster"
	Sentinel   Mode = "sentinel"
)

// Environment is what a server takes from outside.
type Environment struct {
	Config *config.Config
	// Log and Disk need no lock. Nil means no log, and the real disk.
	Log  *slog.Logger
	Disk disk.Disk
	// DataClock decides when keys expire, and NetworkClock how long a peer has been silent. Nil means real time.
	DataClock, NetworkClock Clock
	// Seed fixes the random choices, IDs and the order of keys. Zero means one that nobody can guess.
	Seed [32]byte
	// Release is respgauge's own version.
	Release string
}

// Seeded reports whether a second run is to make the same choices.
func (e *Environment) Seeded() bool {
	return e.Seed != [32]byte{}
}

// Server is one Redis server.
type Server struct {
	Environment
	Parts
	Mode  Mode
	RunID string

	Keys     *keyspace.Keyspace
	Network  *transport.Network
	Commands CommandTable
	Clients  ClientList
	Writes   WriteFeed
	Blocking Waitlist
	Pause    Pause
	Time     Timekeeper
	Stats    Stats
	Latency  LatencyMonitor

	// OutOfMemory says that no room could be made for the command in progress.
	OutOfMemory bool
	// Replica says that a primary decides on expiry and eviction.
	Replica bool
	// Stale says that a replica has lost its primary, and is not to serve old data.
	Stale bool
	// NoActiveExpiry leaves expired keys until a command meets them.
	NoActiveExpiry bool
	// Intercept, if set, sees each request of a connection first, and returns its own Fault for it.
	Intercept func(*Client, [][]byte) *Fault

	execution
	lifetime
	watches watchList
	info    Info // reused, to make no garbage
	entropy *rand.ChaCha8
}

// execution is the lock, and what its holder is in the middle of.
type execution struct {
	mu           sync.Mutex
	calls        []*Call // reused, by depth of nesting
	depth        int
	loading      bool
	interruption *interruption
	resumed      sync.Cond // signals the end of an interruption
	serveOthers  func()    // set while the poller runs a command, for a yield to call
}

// New returns a server for Assemble to complete. It opens no file or socket.
func New(env Environment) *Server {
	env.Log, env.Disk = cmp.Or(env.Log, slog.New(slog.DiscardHandler)), cmp.Or[disk.Disk](env.Disk, disk.Real{})
	seed := env.Seed
	if !env.Seeded() {
		_, _ = crand.Read(seed[:]) // It never fails.
	}
	s, cfg := &Server{Environment: env, Mode: Standalone, entropy: rand.NewChaCha8(seed)}, env.Config
	if cfg.ClusterEnabled {
		s.Mode = Cluster
		_ = cfg.Set("databases", "1") // It is a valid number.
	}
	s.RunID, s.resumed.L = s.NewID(), &s.mu
	s.ctx, s.stop = context.WithCancel(context.Background())

	s.Keys = keyspace.New(int(cfg.Databases), s.NewRand(), s.observe)
	s.Keys.Limits, s.Keys.Slotted = &cfg.Limits, cfg.ClusterEnabled
	if env.Seeded() {
		s.Keys.FixOrder()
	}
	cfg.Follow(s.readEviction, "maxmemory-policy", "maxmemory-samples", "lfu-log-factor", "lfu-decay-time")
	cfg.Follow(func() { s.Keys.AnnounceOverwrites = strings.ContainsAny(cfg.NotifyKeyspaceEvents, "oc") }, "notify-keyspace-events")
	s.Network = transport.New(s.ctx, cfg, s.Log, executor{s})
	s.Clients = ClientList{byID: map[int64]*Client{}}
	s.Blocking, s.watches = Waitlist{queues: keyIndex[*waitQueue]{}}, watchList{keyIndex[[]*Client]{}}
	s.Pause = Pause{clients: &s.Clients, do: s.Do}
	s.Time = newTimekeeper(env.DataClock, env.NetworkClock, &s.Keys.Now)
	s.Latency = LatencyMonitor{Events: map[string]*Spikes{}, config: cfg, time: &s.Time}
	return s
}

// NewRand returns a source of random choices that follows from the seed.
func (s *Server) NewRand() *rand.Rand {
	return rand.New(rand.NewPCG(s.entropy.Uint64(), s.entropy.Uint64()))
}

// IDLength is the length of the IDs of runs, streams and nodes.
const IDLength = 40

// NewID returns an ID of random hexadecimal digits.
func (s *Server) NewID() string {
	var id [IDLength / 2]byte
	_, _ = s.entropy.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}

// Do runs work under the execution lock, between commands, and then sends what
// it pushed to clients. It must be called without the lock.
func (s *Server) Do(work func()) {
	s.lockBetweenCommands()
	defer s.unlock()
	s.do(work)
}

func (s *Server) do(work func()) {
	work()
	s.settle()
}

// lockBetweenCommands waits out a script or a load that has only yielded the lock.
func (s *Server) lockBetweenCommands() {
	s.lock()
	for s.interruption != nil {
		s.resumed.Wait()
	}
}

func (s *Server) lock() {
	s.mu.Lock()
	if s.depth == 0 {
		s.Time.restart()
	}
}

// unlock releases the lock and then sends the replies made under it.
func (s *Server) unlock() {
	deliveries := s.collectReplies(nil)
	s.mu.Unlock()
	executor{s}.Deliver(deliveries)
}

func (s *Server) collectReplies(deliveries []transport.Delivery) []transport.Delivery {
	deliveries = s.Clients.queueReplies(deliveries, s.Writes.unsent)
	s.Writes.unsent = s.Writes.unsent && s.depth > 0
	return deliveries
}

// settle does what is left when a command, with all that it called, has ended.
func (s *Server) settle() {
	if s.depth > 0 {
		return
	}
	s.finishUnit()
	s.serveReady()
}

// finishUnit ends one atomic change.
func (s *Server) finishUnit() {
	s.Writes.Commit()
	s.Writes.pending.Author = nil
	s.Persistence.Settled()
	for _, observer := range s.CallObservers {
		observer.Settled()
	}
}
