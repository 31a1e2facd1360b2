// Package refserver is a Redis 8.8 server to run inside a Go program: as a test
// double on a free port, or in place of redis-server.
//
// A test starts one with [Test]. It can then seed and inspect the data with [Server.Must],
// move time with [Server.Advance], make commands fail with [Server.Inject], see what
// clients sent with [Server.Record], and cause an outage with [Server.Stop].
package refserver

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// RedisVersion is the release that the server follows, and gives as redis_version.
const RedisVersion = engine.Version

// Options configure a server. The zero value gives an empty one on a free
// loopback port, which leaves no file behind.
type Options struct {
	// Args are redis-server's arguments: an optional redis.conf, and then
	// directives such as "--maxmemory", "100mb". With "--sentinel" the
	// server is a sentinel, and the file its sentinel.conf.
	Args []string
	// Dir holds the server's files, and relative paths start from it. Empty
	// means a temporary directory, which Close removes, and no save points.
	Dir string
	// Log receives the server's log, unless logfile is set. Nil discards it,
	// except under Test and TestWith, where it goes to the test's log.
	Log io.Writer
	// Seed, unless it is zero, fixes every random choice, ID and order, so that the same
	// commands get the same replies on every run. Servers that meet need different seeds.
	Seed uint64
	// TLS makes Addr speak TLS, with a certificate that [Server.TLSConfig] trusts.
	TLS bool
	// Modules, if it is modulehost.New, lets the server load modules.
	Modules ModuleHost
}

// Server is a running server. Its methods are safe for concurrent use.
type Server struct {
	options Options
	addr    string
	// test owns the server, unless it is nil.
	test TB

	// These outlast a restart.
	clock    clock
	traffic  traffic
	current  atomic.Pointer[engine.Server]
	lifetime lifetime
}

// lifetime is what one start leaves for the next. Its mutex is held while the server starts or stops.
type lifetime struct {
	sync.Mutex
	starts                 uint64
	tempDir                tempDir
	port, tlsPort, busPort int64
	// keepsFiles says that Stop has ended the server, and that the temporary directory waits for Restart.
	keepsFiles bool
}

// Start returns once the server has loaded its data and accepts connections.
func Start(options Options) (*Server, error) {
	s := &Server{options: options}
	s.options.Args = slices.Clone(options.Args)
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.lifetime.tempDir.remove())
	}
	return s, nil
}

func (s *Server) engine() *engine.Server {
	return s.current.Load()
}

func (s *Server) start() error {
	life := &s.lifetime
	args, asSentinel := cutSentinelFlag(s.options.Args)
	cfg, err := s.configure(args)
	if err != nil {
		return err
	}
	freePort, freeTLSPort := s.choosePorts(cfg)
	env := engine.Environment{Config: cfg, Release: moduleVersion(), DataClock: s.clock.at}
	if s.options.Seed != 0 {
		// A restart must change the run ID, or replicas and sentinels would not notice it.
		binary.BigEndian.PutUint64(env.Seed[:], s.options.Seed)
		binary.BigEndian.PutUint64(env.Seed[8:], life.starts)
	}
	core, err := newEngine(env, asSentinel, s.options.Modules, s.options.Log)
	if err != nil {
		return err
	}
	core.Network.FreePort, core.Network.FreeTLSPort = freePort, freeTLSPort
	if s.options.Dir == "" && !life.tempDir.exists {
		core.Guards = append(core.Guards, &life.tempDir)
	}
	s.traffic.attach(core)
	addrs, err := core.Start()
	if err != nil {
		return err
	}
	if life.starts == 0 {
		core.Interject(func() { life.port, life.tlsPort, life.busPort = cfg.Port, cfg.TLSPort, cfg.ClusterPort })
		s.addr = addrs[0]
		if host, _, err := net.SplitHostPort(s.addr); err == nil && s.options.TLS {
			s.addr = net.JoinHostPort(host, strconv.FormatInt(life.tlsPort, 10))
		}
	}
	life.starts++
	life.keepsFiles = false
	s.current.Store(core)
	s.traffic.attach(core) // Its first use may have come during the start.
	return nil
}

func (s *Server) configure(args []string) (*config.Config, error) {
	cfg := config.New()
	if err := s.chooseDir(cfg); err != nil {
		return nil, err
	}
	_ = cfg.Set("bind", "127.0.0.1") // It is a valid address.
	if s.options.TLS {
		if err := configureTLS(cfg); err != nil {
			return nil, err
		}
	}
	return cfg, cfg.ReadArgs(args, nil)
}

func (s *Server) chooseDir(cfg *config.Config) error {
	if dir := s.options.Dir; dir != "" {
		if err := cfg.Set("dir", dir); err != nil {
			return fmt.Errorf("dir %s: %w", dir, err)
		}
		return nil
	}
	_ = cfg.Set("save", "") // It is a valid value.
	temp := &s.lifetime.tempDir
	if err := temp.assign(cfg); err != nil || !temp.exists && len(s.options.Args) == 0 && !s.options.TLS {
		return err
	}
	return temp.create(cfg)
}

// choosePorts sets the ports of the first start again, and at that start tells which the system is to choose.
func (s *Server) choosePorts(cfg *config.Config) (freePort, freeTLSPort bool) {
	set := func(directive string, port int64) {
		_ = cfg.Set(directive, strconv.FormatInt(port, 10)) // It is a valid port.
	}
	if life := &s.lifetime; life.starts > 0 {
		set("port", life.port)
		set("tls-port", life.tlsPort)
		set("cluster-port", life.busPort)
		return false, false
	}
	if !cfg.IsSet("port") {
		set("port", 0)
		freePort = !s.options.TLS
	}
	return freePort, s.options.TLS && cfg.TLSPort == 0
}

// Addr returns the host and port that the server started on: the plain port, or else the
// TLS port, or else the path of the Unix socket. With [Options.TLS] it is the TLS port.
func (s *Server) Addr() string {
	return s.addr
}

// Stop begins an outage that [Server.Restart] ends. It saves the data, closes
// every connection and the port, and keeps the files.
func (s *Server) Stop() error {
	s.lifetime.Lock()
	defer s.lifetime.Unlock()
	return s.stop()
}

func (s *Server) stop() error {
	core := s.engine()
	var err error
	core.Interject(func() {
		if temp := &s.lifetime.tempDir; s.options.Dir == "" && !temp.exists && core.Context().Err() == nil {
			err = temp.create(core.Config)
		}
	})
	if err != nil {
		return err
	}
	if err := core.Stop(engine.Shutdown{Save: true}); err != nil {
		return err
	}
	core.Wait()
	s.lifetime.keepsFiles = true
	return nil
}

// Restart starts the server again on the same address, after Stop if it is running. It has
// the data in its files, and its clock, faults and record. As in Redis, it has forgotten
// scripts and CONFIG SET. After Close or Kill, a server without [Options.Dir] comes back empty.
func (s *Server) Restart() error {
	s.lifetime.Lock()
	defer s.lifetime.Unlock()
	if err := s.stop(); err != nil {
		return err
	}
	if err := s.start(); err != nil {
		return err
	}
	core := s.engine()
	core.Do(core.ClockMoved) // It may have moved during the outage.
	return nil
}

// Close stops the server as SHUTDOWN does. If the data cannot be saved it
// returns the cause, and the server goes on running.
func (s *Server) Close() error {
	return s.end(engine.Shutdown{})
}

// Kill stops the server without a last snapshot, and ends any script.
func (s *Server) Kill() {
	_ = s.end(engine.Shutdown{NoSave: true, Now: true, Force: true}) // Forced, it cannot fail.
}

func (s *Server) end(how engine.Shutdown) error {
	for {
		// This comes before the mutex, which a Stop may hold while it waits for a script.
		core := s.engine()
		if err := core.Stop(how); err != nil {
			return err
		}
		if isLast, err := s.await(core, true); isLast {
			return err
		}
	}
}

// Wait returns once the server has stopped, by Close, Kill, Stop or a client's SHUTDOWN.
func (s *Server) Wait() error {
	for {
		if isLast, err := s.await(s.engine(), false); isLast {
			return err
		}
	}
}

// await waits for the end of core, and cleans up unless a restart has replaced it.
func (s *Server) await(core *engine.Server, forGood bool) (isLast bool, err error) {
	core.Wait()
	s.lifetime.Lock()
	defer s.lifetime.Unlock()
	if isLast = s.engine() == core; isLast && (forGood || !s.lifetime.keepsFiles) {
		err = s.lifetime.tempDir.remove()
	}
	return isLast, err
}
