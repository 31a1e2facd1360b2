package target

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/launch"
)

// Access is the part of Options that the tools' users set. Each tool declares a
// public struct with these fields, which converts to this one.
type Access struct {
	Disposable              bool
	Budget                  int64
	Profile, User, Password string
	DB                      int
	TLS                     *tls.Config
	Timeout                 time.Duration
	Ref                     []string
	Log                     func(line string)
	Names                   []string
}

// Options returns the settings for Open.
func (a Access) Options() Options {
	options := Options{
		Disposable: a.Disposable, Budget: a.Budget, Profile: a.Profile, User: a.User, Password: a.Password,
		DB: a.DB, TLS: a.TLS, Timeout: a.Timeout, Log: a.Log, Names: a.Names,
	}
	if a.Ref != nil {
		options.Ref = launch.Command(a.Ref)
	}
	return options
}

// CleanupError says that a target could not be left as it was found.
type CleanupError struct {
	// Run is the job's own error, if it had one.
	Run, Cleanup error
}

func (e *CleanupError) Error() string { return e.Unwrap().Error() }
func (e *CleanupError) Unwrap() error { return errors.Join(e.Run, e.Cleanup) }

// With opens every target, logs what each is, calls use, and closes them. If one
// cannot be opened, nothing is run. A sentinel is refused unless the options admit it.
func With(ctx context.Context, args []string, options Options, use func([]*Target) error) (err error) {
	if lent := borrow(ctx, args); lent != nil {
		return use(lent)
	}
	var targets []*Target
	defer func() {
		var cleanup error
		for _, t := range targets {
			cleanup = errors.Join(cleanup, t.Close())
		}
		if cleanup != nil {
			err = &CleanupError{err, cleanup}
		}
	}()
	for _, arg := range args {
		t, err := Open(ctx, arg, options)
		if err != nil {
			return err
		}
		targets = append(targets, t)
		if err := t.CheckHoldsKeys(); err != nil && !options.AdmitsSentinel {
			return err
		}
	}
	for i, name := range options.Names[:min(len(options.Names), len(targets))] {
		targets[i].Name = name
	}
	NameApart(targets)
	for _, t := range targets {
		t.Log("Target " + t.String())
	}
	return use(targets)
}

// Log passes a line to the user, if the options name a way to.
func (t *Target) Log(line string) {
	if t.options.Log != nil {
		t.options.Log(line)
	}
}

type lentKey struct{}

// Lend lets the steps of one run share open targets, so that a server is launched
// once. Under the returned context, With takes their names for them, and leaves them open.
func Lend(ctx context.Context, targets ...*Target) (_ context.Context, names []string) {
	return context.WithValue(ctx, lentKey{}, targets), lo.Map(targets, func(t *Target, _ int) string { return t.Name })
}

func borrow(ctx context.Context, names []string) (targets []*Target) {
	lent, _ := ctx.Value(lentKey{}).([]*Target)
	for _, name := range names {
		i := slices.IndexFunc(lent, func(t *Target) bool { return t.Name == name })
		if i < 0 {
			return nil
		}
		targets = append(targets, lent[i])
	}
	return targets
}
