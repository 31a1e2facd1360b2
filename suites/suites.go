// Package suites owns the conformance suite: Ginkgo specs that judge a RESP
// server by what real Redis and Valkey do. Run runs them from a program or a
// plain test, and Register adds them to a Ginkgo suite. Diff looks for the faults
// that no spec names, by comparing two servers.
//
// Some specs use go-redis, so importing this package turns its logger off. A
// program that wants it calls redis.SetLogger.
package suites

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// Launcher starts servers.
type Launcher interface {
	// Launch starts a server on 127.0.0.1:port with its files in dir, and need not wait until
	// it listens. The directives are redis-server's arguments, such as "--appendonly", "yes".
	// An error skips the specs that need them. Several servers may be launched at once.
	Launch(port int, dir string, directives []string) (Process, error)
}

// Process is a server that a Launcher has started.
type Process = interface {
	// Stop asks it to end, as SIGTERM does, and Kill ends it without a chance to save.
	Stop()
	Kill()
	// Wait returns once it has ended.
	Wait() error
}

// TLS holds the certificates for a rediss:// target, as redis-cli takes them. Any field turns TLS on.
type TLS struct {
	Enabled           bool
	CACert, CACertDir string
	Cert, Key         string
	ServerName        string
	Insecure          bool
}

// Config names a server and says how to judge it.
type Config struct {
	// Target is host:port, a URL or a launch: command. Leave it empty to use Launcher.
	Target string
	// Launcher starts the server, again after a crash, and once more for each
	// spec that needs one of its own.
	Launcher Launcher
	// Disposable allows specs to destroy the data and settings of a server that
	// is already running. Without it, those specs are skipped.
	Disposable bool
	// Budget is the bytes of memory that specs may take on a server that is not
	// disposable. Zero means 1 GiB, or 1 MiB where INFO does not tell its limit.
	Budget int64
	// Profile, such as "redis-7.2", replaces the detected one.
	Profile string
	TLS     TLS
	// Timeout bounds each reply. Zero means 5 s.
	Timeout time.Duration

	Options
}

// Options are the part of a Config that does not depend on the server.
type Options struct {
	Select Selection
	// Applications narrow the run to what they rely on. It then fails only if one of them will not run.
	Applications []Application
	// Strict makes a finding of the verdict wording too.
	Strict bool
	// KnownFailures names a file of spec ids or globs whose findings are excused.
	KnownFailures string
	// Update rewrites that file to agree with the run, and creates it if need be. It
	// records which specs passed, and each of those has to pass from then on.
	Update bool
	// Jobs is the most specs that Run runs at once, and so the most copies of a
	// launched server. Zero means 16. Register runs one at a time.
	Jobs int
	// Progress, if set, is called after each spec, by one goroutine at a time.
	Progress func(done, total int)
}

// Validate finds what is wrong with the options, without a server.
func (o Options) Validate() error {
	_, err := newRun(o)
	return err
}

// Run runs the suite. A failed spec is no error: ask the result whether it
// Failed. If ctx ends, the result so far is returned with the context's error.
//
// Run takes over Ginkgo's global state, so it refuses to work in a program that
// has Ginkgo specs of its own. Such a program calls Register.
func Run(ctx context.Context, config Config) (result reports.Conformance, err error) {
	planned, err := newRun(config.Options)
	if err != nil {
		return result, err
	}
	arg, options, err := config.server()
	if err != nil {
		return result, err
	}
	err = target.With(ctx, []string{arg}, options, func(servers []*target.Target) (err error) {
		result, err = planned.underGinkgo(ctx, servers[0])
		return err
	})
	return result, err
}

func (c Config) server() (arg string, options target.Options, err error) {
	if c.Target == "" && c.Launcher == nil {
		return "", options, errors.New("the configuration has neither a Target nor a Launcher")
	}
	options = target.Options{Disposable: c.Disposable, Budget: c.Budget, Profile: c.Profile, Timeout: c.Timeout, Ref: c.Launcher}
	options.TLS, err = endpoint.TLS(c.TLS).Config()
	return cmp.Or(c.Target, target.Ref), options, err
}
