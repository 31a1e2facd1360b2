package engine

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// timer is a timerfd. Go's own timers wake in whole milliseconds on Linux,
// which would be charged to the server as latency.
type timer struct {
	fd int
	at time.Time
}

func newTimer() (timer, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	return timer{fd: fd}, err
}

// set makes the timer readable at a time, which may have passed.
func (t *timer) set(at time.Time) error {
	if at.Equal(t.at) {
		return nil
	}
	t.at = at
	// A zero value would disarm it.
	value := unix.NsecToTimespec(max(1, int64(time.Until(at))))
	return unix.TimerfdSettime(t.fd, 0, &unix.ItimerSpec{Value: value}, nil)
}

// alarm calls a function at a set time.
type alarm struct {
	timer
	file *os.File
}

func newAlarm(ring func()) (*alarm, error) {
	t, err := newTimer()
	if err != nil {
		return nil, err
	}
	a := &alarm{timer: t, file: os.NewFile(uintptr(t.fd), "timerfd")}
	go func() {
		expirations := make([]byte, 8)
		for {
			if _, err := a.file.Read(expirations); err != nil {
				return
			}
			ring()
		}
	}()
	return a, nil
}

func (a *alarm) close() {
	_ = a.file.Close()
}
