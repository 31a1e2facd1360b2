// Package engine owns everything between a socket and a command's handler:
// connections, the execution lock, the dispatcher, transactions, blocking, and
// the write path that feeds the log, replicas, watchers and notifications.
//
// A command is a Handler given to New. A feature with state of its own is
// a Part, which attaches itself through Hooks. Handlers and hooks run under the
// execution lock, and unless its comment says otherwise, so must every call
// into this package. Other goroutines take the lock with Server.Do.
package engine

import (
	"context"
	crand "crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Version is the release of Redis that the server follows, and says that it is.
const Version = "7.2.11"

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

// Server is one Redis server.
type Server struct {
	Config *config.Config
	Keys   *keyspace.Keyspace
	// Log needs no lock.
	Log   *slog.Logger
	Hooks Hooks
	Stats Stats
	// Auth decides who may log in. The part that owns users sets it.
	Auth Authenticator
	// Modules is set by the part that hosts them.
	Modules Modules
	// Load fills the keyspace at the start. A part may replace or wrap it.
	Load func() error
	// Changes counts the writes since the start.
	Changes int64
	// OutOfMemory says that no room could be made for the command in progress.
	OutOfMemory bool
	// Replica says that a primary decides on expiry and eviction.
	Replica bool
	// Stale says that a replica has lost its primary, and is not to serve old data.
	Stale bool
	// Lagging reports whether a replica has yet to confirm a write. The part that
	// owns replicas sets it.
	Lagging func() bool
	// NoActiveExpiry leaves expired keys until a command meets them.
	NoActiveExpiry bool

	Mode    Mode
	RunID   string
	Started time.Time
	// Release is respgauge's own version.
	Release string
	// SpareProcessor lets the poller keep one of Go's processors to itself. Set it before Start.
	SpareProcessor bool

	mu       sync.Mutex
	resumed  sync.Cond // signals the end of an interruption
	clock    clock
	commands map[string]*Command
	recent   recentCommand
	parts    []any // the state of each Part, of that part's own type
	info     []*infoSection

	listeners    listeners
	hangUps      *hangUps
	clients      map[int64]*Client
	lastClientID atomic.Int64 // needs no lock
	unsent       []*Client    // those with replies for the next unlock to send

	calls        []*Call // reused, by depth of nesting
	depth        int
	loading      bool
	interruption *interruption
	serveOthers  func() // set while the poller runs a command, for a yield to call
	abandoned    bool   // the server stopped in the middle of a script
	effects      Effects
	committed    int64 // Changes, when effects were last handed over
	wrote        bool  // a write was handed over during this hold of the lock
	followers    []*func(*Effects)
	watches      keyIndex[map[*Client]bool]
	waiting      keyIndex[*waitQueue]
	ready        []dbKey
	pause        pause
	nextSweep    int
	spikes       map[string]*Spikes

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	serving bool
	stopped sync.Once
}

// New sets up a server and its parts. It opens no file or socket.
func New(cfg *config.Config, log *slog.Logger, handlers ...Handlers) (*Server, error) {
	s := &Server{
		Config:  cfg,
		Log:     log,
		Load:    func() error { return nil },
		Lagging: func() bool { return false },
		Mode:    Standalone,
		RunID:   NewID(),
		Started: time.Now(),
		parts:   make([]any, len(partSetups)),
		clients: map[int64]*Client{},
		spikes:  map[string]*Spikes{},
		watches: keyIndex[map[*Client]bool]{},
		waiting: keyIndex[*waitQueue]{},
	}
	s.resumed.L = &s.mu
	s.ctx, s.stop = context.WithCancel(context.Background())
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	if cfg.ClusterEnabled {
		s.Mode = Cluster
		_ = cfg.Set("databases", "1") // It is a valid number.
	}
	s.Keys = keyspace.New(int(cfg.Databases), random, s.observe)
	s.Auth, s.Modules = noLogins{}, NoModules{}
	s.setClock()
	s.Keys.Limits = &cfg.Limits
	cfg.Follow(s.readEviction, "maxmemory-policy", "maxmemory-samples", "lfu-log-factor", "lfu-decay-time")
	cfg.OnChange(s.checkMaxClients, "maxclients")
	cfg.OnChange(s.relisten, "bind", "port", "tls-port")
	cfg.OnChange(s.loadTLS, tlsDirectives...)
	cfg.Follow(func() { s.listeners.keepAlive.Store(int64(cfg.TCPKeepAlive)) }, "tcp-keepalive")
	if err := s.buildCommands(Merge(handlers...)); err != nil {
		return nil, err
	}
	for _, setup := range partSetups {
		setup(s)
	}
	return s, cfg.CheckHonoured()
}

// IDLength is the length of the IDs of runs, streams and nodes.
const IDLength = 40

// NewID returns an ID of random hexadecimal digits.
func NewID() string {
	var id [IDLength / 2]byte
	_, _ = crand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}

// Context ends when the server stops. It needs no lock.
func (s *Server) Context() context.Context {
	return s.ctx
}

// Go runs work on a goroutine that Wait waits for. It needs no lock.
func (s *Server) Go(work func()) {
	s.workers.Go(work)
}

// Do runs work under the execution lock, between commands, and then sends what
// it pushed to clients. It must be called without the lock.
func (s *Server) Do(work func()) {
	s.lockBetweenCommands()
	defer s.unlock(nil)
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
		s.setClock()
	}
}

// delivery is permission to send a client's output up to a position.
type delivery struct {
	client     *Client
	from, upTo int64
	// acknowledges says that the output may tell of a write that is not yet logged.
	acknowledges bool
}

// unlock releases the lock and then sends the replies made under it. It returns
// scratch for the caller to pass again, which saves an allocation.
func (s *Server) unlock(scratch []delivery) []delivery {
	deliveries := s.collectReplies(scratch[:0])
	s.mu.Unlock()
	return s.deliver(deliveries)
}

// deliver is called without the lock. It returns deliveries emptied.
func (s *Server) deliver(deliveries []delivery) []delivery {
	var refusal error
	for _, wait := range s.Hooks.BeforeSend {
		if refusal == nil {
			refusal = wait()
		}
	}
	for _, d := range deliveries {
		link := d.client.link
		if d.acknowledges {
			if refusal != nil {
				link.out.refuse(d.from, resp.AppendLine(nil, resp.Error, string(asReply(refusal))))
			}
			link.unlogged.Add(-1)
		}
		link.out.release(d.upTo)
	}
	clear(deliveries)
	return deliveries[:0]
}

func (s *Server) collectReplies(deliveries []delivery) []delivery {
	// Dropping a client may push to others, so the list can grow meanwhile.
	for i := 0; i < len(s.unsent); i++ {
		c := s.unsent[i]
		c.unsent = false
		if c.running > 0 {
			continue
		}
		if c.overflowed() {
			c.reply.discard()
			c.pushes.discard()
			c.DropForOutput()
			continue
		}
		size := int64(len(c.reply.buf))
		upTo := c.link.out.add(&c.reply.buf)
		c.reply.room = uncheckedOutput
		if !c.closed && c.OverOutputLimit(0) {
			c.DropForOutput()
			continue
		}
		// Releasing output also releases what came before it.
		acknowledges := s.wrote || c.link.unlogged.Load() > 0
		if acknowledges {
			c.link.unlogged.Add(1)
		}
		deliveries = append(deliveries, delivery{c, upTo - size, upTo, acknowledges})
	}
	s.wrote = s.wrote && s.depth > 0
	clear(s.unsent)
	s.unsent = s.unsent[:0]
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
	s.CommitEffects()
	s.effects.Author = nil
	for _, hook := range s.Hooks.Settled {
		hook()
	}
}
