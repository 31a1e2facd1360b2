//go:build !linux

package engine

import "time"

func newPoller(w *worker, _ bool) (poller, error) {
	return newPortable(w)
}

// alarm calls a function at a set time.
type alarm struct {
	timer *time.Timer
}

func newAlarm(ring func()) (*alarm, error) {
	return &alarm{time.AfterFunc(never, ring)}, nil
}

func (a *alarm) set(at time.Time) error {
	a.timer.Reset(time.Until(at))
	return nil
}

func (a *alarm) close() {
	a.timer.Stop()
}
