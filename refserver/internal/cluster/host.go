package cluster

import (
	"context"
	"net"
	"strconv"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// host is the server as the protocol sees it.
type host struct {
	node *Node
}

// Now is real time, as the protocol's timers are.
func (host) Now() time.Time {
	return time.Now()
}

func (h host) Dial(ip string, port int) member.Conn {
	s := h.node.server
	conn := bus.NewConn(s.Context())
	dial, err := s.Network.Dialer(s.Config.TLSCluster)
	s.Go(func() {
		h.node.converse(conn, func(ctx context.Context) (net.Conn, error) {
			if err != nil {
				return nil, err
			}
			return dial(ctx, net.JoinHostPort(ip, strconv.Itoa(port)))
		})
	})
	return conn
}

func (h host) Save(text string) error {
	h.node.file.latest.Store(&text)
	return h.node.file.flush()
}

func (h host) SaveSoon(text string) {
	n := h.node
	n.file.latest.Store(&text)
	n.server.Go(func() {
		if n.file.flush() != nil {
			n.server.Interject(n.Touch)
		}
	})
}

func (h host) Follow(primary bus.Address) {
	s := h.node.server
	h.node.replicator.Follow(primary.IP, h.node.port(primary, s.Config.TLSReplication))
}

func (h host) Lead() {
	h.node.replicator.Promote()
}

func (h host) Progress() (offset int64, inTouch time.Time) {
	r := h.node.replicator
	if link := r.Link(); !link.Up {
		return r.Offset(), link.DownSince
	}
	return r.Offset(), r.Link().LastHeard
}

func (h host) HoldWrites(hold bool) {
	if hold {
		h.node.server.Pause.HoldWrites(engine.ForFailover)
	} else {
		h.node.server.Pause.ReleaseWrites(engine.ForFailover)
	}
}

func (h host) DropKeys(slot int) {
	h.node.db.DropSlot(slot)
}

func (h host) Rerouted() {
	h.node.redirectWaiting()
	h.node.meter.forget(func(slot int) bool { return !h.node.inShard(slot) })
}
