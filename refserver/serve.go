package refserver

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"strconv"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/sentinel"
)

// Process is what a program gives the server that it runs as.
type Process struct {
	// Args are redis-server's arguments.
	Args []string
	// Stdin holds the configuration if an argument is "-".
	Stdin io.Reader
	// Log receives the server's log, unless logfile is set.
	Log io.Writer
	// Signals delivers SIGINT and SIGTERM.
	Signals <-chan os.Signal
	// Version is respgauge_version in INFO.
	Version string
	// Modules, if it is modulehost.New, lets the server load modules.
	Modules ModuleHost
}

// Serve runs a server with redis-server's defaults, which are port 6379 and the
// current directory, until a signal or SHUTDOWN stops it. Under daemonize it
// starts the program again in the background, and returns once that is ready.
func Serve(process Process) error {
	cfg := config.New()
	if err := cfg.Set("dir", "."); err != nil {
		return err
	}
	args, asSentinel := cutSentinelFlag(process.Args)
	if asSentinel {
		_ = cfg.Set("port", sentinel.Port) // It is a valid port.
	}
	if err := cfg.ReadArgs(args, process.Stdin); err != nil {
		return err
	}
	core, err := newEngine(engine.Environment{Config: cfg, Release: process.Version}, asSentinel, process.Modules, process.Log)
	if err != nil {
		return err
	}
	daemonize := cfg.Daemonize
	if daemonize && os.Getenv(daemonMark) == "" {
		return startDaemon(process.Args)
	}
	tuneRuntime(core)
	if cfg.PIDFile != "" {
		core.Services = append(core.Services, &pidFile{path: cfg.Path(cfg.PIDFile), log: core.Log})
	}
	go obey(core, process.Signals)
	_, err = core.Start()
	if daemonize {
		reportToParent(err)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	core.Wait()
	return nil
}

// obey outlasts a signal whose shutdown fails, so that another can try again.
func obey(core *engine.Server, signals <-chan os.Signal) {
	for {
		select {
		case <-core.Context().Done():
			return
		case signal := <-signals:
			core.Log.Info("shutting down", "signal", signal)
			// A busy script holds up one shutdown, and must not hold up the next.
			go core.StopOn(signal) //nolint:errcheck // The engine logs the cause.
		}
	}
}

// pidFile is there for as long as the server serves.
type pidFile struct {
	engine.Idle
	path    string
	log     *slog.Logger
	written bool
}

// Start never fails, since the stock redis.conf names a path that only root can write.
func (p *pidFile) Start() error {
	err := os.WriteFile(p.path, []byte(strconv.Itoa(os.Getpid())+"\n"), 0o644)
	if p.written = err == nil; !p.written {
		p.log.Warn("cannot write the pidfile", "cause", err)
	}
	return nil
}

func (p *pidFile) Close() {
	if p.written {
		_ = os.Remove(p.path)
	}
}
