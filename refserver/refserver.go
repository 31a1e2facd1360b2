// Package refserver is a Redis 7.2 server to run inside a Go program: as a test
// double on a free port, or in place of redis-server.
package refserver

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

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
	// Log receives the server's log, unless logfile is set. Nil discards it.
	Log io.Writer
}

// Server is a running server. Its methods are safe for concurrent use.
type Server struct {
	engine  *engine.Server
	addr    string
	cleanUp func() error
	// advanced is how far the data's clock is ahead. It needs the engine's lock.
	advanced time.Duration
}

// Start returns once the server has loaded its data and accepts connections.
func Start(options Options) (*Server, error) {
	if options.Dir != "" {
		return start(options, config.New(), func() error { return nil })
	}
	dir, err := os.MkdirTemp("", "refserver-")
	if err != nil {
		return nil, err
	}
	remove := sync.OnceValue(func() error { return os.RemoveAll(dir) })
	cfg := config.New()
	_ = cfg.Set("save", "") // It is a valid value.
	options.Dir = dir
	s, err := start(options, cfg, remove)
	if err != nil {
		return nil, errors.Join(err, remove())
	}
	return s, nil
}

func start(options Options, cfg *config.Config, cleanUp func() error) (*Server, error) {
	if err := cfg.Set("dir", options.Dir); err != nil {
		return nil, fmt.Errorf("dir %s: %w", options.Dir, err)
	}
	_ = cfg.Set("bind", "127.0.0.1") // It is a valid address.
	args, asSentinel := cutSentinelFlag(options.Args)
	if err := cfg.ReadArgs(args, nil); err != nil {
		return nil, err
	}
	anyPort := !cfg.IsSet("port")
	if anyPort {
		_ = cfg.Set("port", "0") // It is a valid port.
	}
	s := &Server{cleanUp: cleanUp}
	env := engine.Environment{
		Config:    cfg,
		Release:   moduleVersion(),
		DataClock: func(actual int64) int64 { return actual + int64(s.advanced) },
	}
	core, err := newEngine(env, asSentinel, options.Log)
	if err != nil {
		return nil, err
	}
	core.Network.FreePort = anyPort
	addrs, err := core.Start()
	if err != nil {
		return nil, err
	}
	s.engine, s.addr = core, addrs[0]
	return s, nil
}

// TB is what Test needs of a testing.TB.
type TB interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
}

// Test starts a server with redis-server's arguments, until the test ends.
func Test(t TB, args ...string) *Server {
	t.Helper()
	s, err := Start(Options{Args: args})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Kill)
	return s
}

// Addr returns the host and port that the server started on: the plain port,
// or else the TLS port, or else the path of the Unix socket.
func (s *Server) Addr() string {
	return s.addr
}

// Advance puts the server's clock forward, so that a test need not wait for
// keys to expire. Connections, replicas and blocked clients keep to real time.
func (s *Server) Advance(d time.Duration) {
	s.engine.Do(func() { s.advanced += d })
}

// Close stops the server as SHUTDOWN does. If the data cannot be saved it
// returns the cause, and the server goes on running.
func (s *Server) Close() error {
	if err := s.engine.Stop(engine.Shutdown{}); err != nil {
		return err
	}
	return s.Wait()
}

// Kill stops the server without a last snapshot, and ends any script.
func (s *Server) Kill() {
	_ = s.engine.Stop(engine.Shutdown{NoSave: true, Now: true, Force: true}) // Forced, it cannot fail.
	_ = s.Wait()
}

// Wait returns once the server has stopped, by Close, Kill or a client's SHUTDOWN.
func (s *Server) Wait() error {
	s.engine.Wait()
	return s.cleanUp()
}
