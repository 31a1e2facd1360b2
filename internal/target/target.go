// Package target is the server that a tool is pointed at. It opens one by composing
// launch, endpoint and identity, and during a run joins guard, memory and runkeys,
// so that no tool can reach a server without them.
package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/guard"
	"github.com/respgauge/respgauge/internal/identity"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/runkeys"
	"github.com/respgauge/respgauge/internal/secret"
	"github.com/respgauge/respgauge/internal/slots"
)

// Ref is the argument that names the reference server.
const Ref = "ref"

const defaultTimeout = 5 * time.Second

// Options are the settings that every tool shares.
type Options struct {
	// Disposable is the user's word that the server's data and settings may be destroyed.
	Disposable bool
	// Budget is the bytes of memory that a run may take on a server that is not
	// disposable. Zero means 1 GiB, or 1 MiB where the server's limit is not told.
	Budget int64
	// Profile, if set, is used in place of the detected one.
	Profile string
	// User and Password apply where the argument has none.
	User, Password string
	// TLS, if set, is used for every host:port and rediss:// URL.
	TLS *tls.Config
	// Timeout bounds a connection attempt and each reply. Zero means 5 s.
	Timeout time.Duration
	// DB, unless zero, is the database in place of the argument's.
	DB int
	// Ref starts the server that "ref" names.
	Ref launch.Launcher
	// Unidentified opens a server that may be locked, loading or busy. Only
	// DialAsTyped and Snapshot work on the result.
	Unidentified bool
	// Prefix, from runkeys.NewPrefix, lets several targets hold keys of the same names.
	Prefix string
	// AdmitsSentinel lets With open a server that holds no keys.
	AdmitsSentinel bool
	// Log, if set, is told what each target is and what is done beside the run.
	Log func(line string)
	// Names are what With calls its targets, in their order.
	Names []string
}

// Target is an identified server. Its methods may be called concurrently.
type Target struct {
	// Name is the argument without its password, unless the user gave it another.
	Name string
	identity.Identity
	Disposable bool
	// Prefix starts every key and channel of this run. It has no glob character.
	Prefix string
	// LocalPrefix is Prefix and, in a cluster, a hash tag that this node owns.
	LocalPrefix string
	// Launched is nil unless respgauge started the server.
	Launched *launch.Server
	// Dump is a digest of the file that StartFrom gave it.
	Dump string

	// Guard gives Check, Room and Reserve. It is nil for an unidentified target.
	*guard.Guard

	options  Options
	endpoint endpoint.Endpoint
	nodes    *slots.Tracker
	ledger   *runkeys.Ledger
	// stop ends the context that Enter returned last.
	stop    atomic.Pointer[context.CancelCauseFunc]
	closing func() error

	// isFragile says that a launched server has died on a command that it lacks.
	isFragile bool
	// mayBeProxy says that it hung up on INFO and lived. Another of its kind may lead to the same data.
	mayBeProxy bool
	// isolated says that a launched server has a port and files of its own.
	isolated bool
	// sparedAs says why a launched server is not disposable.
	sparedAs string
	// keepsFiles says that a launched server may be on the user's files, and so gets to save before it ends.
	keepsFiles bool
}

// Open resolves a target argument, launches the server if it says so, logs in
// and identifies it. Its error is one line that names the target and the cause.
func Open(ctx context.Context, arg string, options Options) (*Target, error) {
	spec, err := parse(arg, options)
	if err != nil {
		return nil, err
	}
	return open(ctx, spec, options, nil)
}

func open(ctx context.Context, spec spec, options Options, directives []string) (*Target, error) {
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	t := &Target{
		Name:     spec.name,
		Prefix:   cmp.Or(options.Prefix, runkeys.NewPrefix()),
		endpoint: spec.endpoint,
		options:  options,
		isolated: spec.isolated,
	}
	t.endpoint.Timeout = options.Timeout
	t.nodes = &slots.Tracker{Endpoint: &t.endpoint}
	t.ledger = &runkeys.Ledger{Identity: &t.Identity, Prefix: t.Prefix, Nodes: t.nodes}
	t.closing = sync.OnceValue(t.close)
	if err := t.connect(ctx, spec, directives); err != nil {
		_ = t.Close()
		return nil, t.Explain(err)
	}
	return t, nil
}

func (t *Target) connect(ctx context.Context, spec spec, directives []string) (err error) {
	var forced catalog.Profile
	if t.options.Profile != "" {
		if forced, err = catalog.ParseProfile(t.options.Profile); err != nil {
			return err
		}
	}
	t.endpoint.Password = cmp.Or(launch.Command(directives).Option("--requirepass"), t.endpoint.Password)
	if t.endpoint.Password == "" {
		t.endpoint.Password, t.endpoint.PasswordIsOptional = os.Getenv("REDISCLI_AUTH"), true
	}
	if t.endpoint.Password != "" {
		t.endpoint.Secrets = append(slices.Clip(t.endpoint.Secrets), t.endpoint.Password)
	}
	if spec.launcher != nil {
		if t.Launched, err = launch.StartOn(ctx, spec.launcher, spec.port, t.Auth(), directives); err != nil {
			return err
		}
		t.endpoint.Addr = t.Launched.Addr()
	}
	primary, err := t.endpoint.Primary(ctx)
	if err != nil {
		return err
	}
	t.endpoint.Addr = primary
	if err := t.endpoint.DropUnneededPassword(ctx); err != nil {
		return err
	}
	if t.options.Unidentified {
		t.keepsFiles = t.Launched != nil && t.reasonToSpare(ctx, spec) != ""
		return nil
	}
	if err := t.identify(ctx, directives); err != nil {
		return err
	}
	if !t.options.Disposable && !spec.vouched {
		if err := t.takeCensus(ctx, spec, directives); err != nil {
			return err
		}
	}
	if forced != "" {
		t.Choose(forced)
	}
	if t.Disposable = t.options.Disposable; !t.Disposable && t.Launched != nil {
		t.sparedAs = t.reasonToSpare(ctx, spec)
		t.Disposable = t.sparedAs == ""
	}
	t.keepsFiles = !t.Disposable
	config := guard.Config{Identity: t.Identity, Disposable: t.Disposable, Prefix: t.Prefix, DB: t.DB(), Note: t.ledger.Add}
	if spec.isSibling && t.ownsFiles() {
		config.Note = nil
	}
	t.Guard = guard.New(config)
	return nil
}

// Addr returns the host:port or the socket's path that Dial connects to.
func (t *Target) Addr() string {
	return t.endpoint.Addr
}

// DB returns the database that connections select.
func (t *Target) DB() int {
	return t.endpoint.DB
}

// Redact hides the target's passwords in text that came from the server.
func (t *Target) Redact(text string) string {
	return secret.Hide(text, t.endpoint.Secrets)
}

// ErrNotLaunched refuses to start or stop a server that is not respgauge's own.
var ErrNotLaunched = errors.New("needs a disposable server that respgauge launches")

// Sibling launches another server of the same kind, empty and with its own
// directives, on a port or on any free one for 0. The caller closes it.
func (t *Target) Sibling(ctx context.Context, port int, directives ...string) (*Target, error) {
	if t.Launched == nil || !t.Disposable || t.mayBeProxy {
		return nil, ErrNotLaunched
	}
	sibling := spec{name: t.Name, launcher: t.Launched.Launcher, port: port, isolated: true, vouched: true, isSibling: true, endpoint: t.endpoint}
	return open(ctx, sibling, t.options, directives)
}

// Restart kills a launched server if it still runs, and starts it again on its
// files with these directives. For a clean shutdown, call Launched.Stop first.
func (t *Target) Restart(ctx context.Context, directives ...string) error {
	if t.Launched == nil {
		return ErrNotLaunched
	}
	t.Launched.Kill()
	return t.Explain(t.Launched.Start(ctx, directives...))
}

// RestartEmpty is Restart without the server's files.
func (t *Target) RestartEmpty(ctx context.Context, directives ...string) error {
	if t.Launched == nil {
		return ErrNotLaunched
	}
	t.Launched.Kill()
	if err := t.Launched.Wipe(); err != nil {
		return err
	}
	return t.Restart(ctx, directives...)
}

// Close removes the run's keys and stops a launched server. It takes no
// context because it has to finish after Ctrl-C too.
func (t *Target) Close() error {
	return t.closing()
}

// ownsFiles reports whether the server's data ends with the run.
func (t *Target) ownsFiles() bool {
	return t.Launched != nil && t.Disposable && !t.options.Disposable
}

func (t *Target) close() error {
	var err error
	if !t.ownsFiles() {
		if err = t.ledger.CleanThroughFailover(context.Background()); err != nil {
			err = t.Explain(fmt.Errorf("keys under %s may remain until the next run or `respgauge clean`: %w", t.Prefix, err))
		}
	}
	t.ledger.ReleaseLease()
	if t.Launched == nil {
		return err
	}
	if t.keepsFiles {
		t.Launched.Stop()
	}
	if t.Disposable {
		err = nil
	}
	return errors.Join(err, t.Launched.Close())
}
