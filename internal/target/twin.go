package target

import (
	"context"
	"errors"
)

// Twin launches a server that can stand in for the target: the same command with
// a port and files of its own. The caller closes its Launched.
func (t *Target) Twin(ctx context.Context) (*Target, error) {
	if !t.isolated {
		return nil, ErrNotLaunched
	}
	twin, err := t.Sibling(ctx, 0)
	if err == nil && (!twin.Disposable || twin.Keys > 0) {
		return nil, errors.Join(ErrNotLaunched, twin.Launched.Close())
	}
	return twin, err
}

// MayShareKeys reports whether a key that is written to the target may show on
// another, as it does where both are proxies before one server.
func (t *Target) MayShareKeys(ctx context.Context, other *Target) bool {
	return t.witnesses(ctx, other, func() error { return nil })
}

// keysOutliveIt tells a launched proxy from a server: a key is still there after a start without files.
func (t *Target) keysOutliveIt(ctx context.Context) bool {
	return t.witnesses(ctx, t, func() error { return t.RestartEmpty(ctx) })
}

// witnesses writes a key, takes a step, and reports whether the reader has the key. An error counts as yes.
func (t *Target) witnesses(ctx context.Context, reader *Target, step func() error) bool {
	witness := t.Prefix + "witness"
	if _, err := t.inquire(ctx, "SET "+witness+" 1", nil); err != nil || step() != nil {
		return true
	}
	reply, err := reader.inquire(ctx, "GET "+witness, nil)
	_, _ = t.inquire(ctx, "DEL "+witness, nil) // A server without DEL could remove none of a run's keys.
	return err != nil || reply.Text == "1"
}
