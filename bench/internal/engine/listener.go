package engine

import (
	"bytes"
	"net"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// inbox counts the messages that one worker has sent and not yet received.
type inbox struct {
	fanout       int64 // deliveries for each message; 0 without listeners
	awaited      int64
	lastDelivery int64
}

// full reports whether senders must wait for the listeners, lest messages pile
// up in the server. The limit is a few times what can be in flight.
func (i *inbox) full(inFlight int) bool {
	return i.awaited > 4*int64(inFlight)*i.fanout
}

func (i *inbox) expect(now int64) {
	if i.awaited <= 0 {
		i.lastDelivery = now
	}
	i.awaited += i.fanout
}

func (w *worker) listen(listeners []Listener) {
	w.inbox.fanout = 1
	for i := range listeners {
		listener := &listeners[i]
		w.links = append(w.links, &link{node: w.routes.owner(listener.Slot, 0), listener: listener})
		if listener.Broadcast {
			w.inbox.fanout = int64(len(listeners))
		}
	}
}

// greet makes a new connection ready to receive.
func greet(conn net.Conn, listener *Listener, timeout time.Duration) error {
	strict := resp.NewConn(conn, timeout)
	if listener.Greeting != nil {
		if _, err := strict.Write(listener.Greeting); err != nil {
			return err
		}
		// Reading byte by byte leaves the first message in the socket.
		var reply []byte
		if err := conn.SetReadDeadline(time.Now().Add(timeout)); err != nil {
			return err
		}
		for size, next := 0, make([]byte, 1); size == 0; {
			_, err := conn.Read(next)
			if err != nil {
				return err
			}
			reply = append(reply, next...)
			if size, err = resp.Scan(reply); err != nil {
				return err
			}
		}
		if isError(reply) {
			return resp.ServerError(bytes.TrimSpace(reply[1:]))
		}
	}
	if listener.Ask != nil {
		if _, err := strict.Write(listener.Ask); err != nil {
			return err
		}
	}
	return conn.SetDeadline(time.Time{})
}

// consumeMessages times each whole message in data, and returns the rest.
func (w *worker) consumeMessages(l *link, data []byte, now int64) ([]byte, error) {
	for {
		size, err := resp.Scan(data)
		if size == 0 {
			return data, err
		}
		message := data[:size]
		data = data[size:]
		if isError(message) {
			w.listenerRefused(l, bytes.TrimSpace(message[1:]), now)
			return nil, nil
		}
		w.inbox.awaited--
		w.inbox.lastDelivery = now
		if due, ok := l.listener.Open(message); ok && due <= now {
			w.meter.Deliveries++
			w.meter.record(w.meter.latency, now-due, 1)
		} else {
			w.meter.Wrong++
			if w.meter.wantsExample() {
				w.meter.problem("wrong message delivered: " + excerpt(message))
			}
		}
		w.touch(l)
		l.out = append(l.out, l.listener.Ask...)
	}
}

// listenerRefused closes a listener, which chores will connect again, to the
// new owner of its slot if that was the trouble.
func (w *worker) listenerRefused(l *link, text []byte, now int64) {
	w.disconnect(l)
	if w.routes.owners != nil {
		if _, _, ok := w.follow(l, text, now); ok {
			w.meter.Redirects++
			return
		}
	}
	w.meter.Errors++
	w.meter.serverError(text)
}

// expireDeliveries gives up on messages once none has come for the timeout.
func (w *worker) expireDeliveries(now int64) {
	if w.inbox.awaited > 0 && now-w.inbox.lastDelivery > int64(w.config.Timeout) {
		w.meter.Undelivered += w.inbox.awaited
		w.meter.record(w.meter.latency, now-w.inbox.lastDelivery, w.inbox.awaited)
		w.inbox.awaited = 0
	}
}
