package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// busOffset is how far above its port a node has its bus, unless it is told otherwise.
const busOffset = 10000

// listen opens the bus port. If the system chose the server's port, it may choose this one too.
func (n *Node) listen(anyPort bool) error {
	cfg := n.server.Config
	if n.busPort = int(cfg.ClusterPort); n.busPort != 0 {
		return n.relisten()
	}
	port := cfg.Port
	if cfg.TLSCluster {
		port = cfg.TLSPort
	}
	err := fmt.Errorf("port %d leaves no bus port %d above it; set cluster-port", port, busOffset)
	if n.busPort = int(port + busOffset); port != 0 && n.busPort <= math.MaxUint16 {
		err = n.relisten()
	}
	if err != nil && anyPort {
		n.busPort = 0
		err = n.relisten()
		_ = cfg.Set("cluster-port", strconv.Itoa(n.busPort)) // It is a valid port.
	}
	return err
}

func (n *Node) relisten() error {
	for _, l := range n.listeners {
		_ = l.Close()
	}
	n.listeners = nil
	s, secure := n.server, n.server.Config.TLSCluster
	for _, host := range s.Config.Bind {
		l, err := s.Network.Bind(host, strconv.Itoa(n.busPort))
		if err != nil {
			return err
		}
		if l == nil {
			continue
		}
		if address, isTCP := l.Addr().(*net.TCPAddr); isTCP {
			n.busPort = address.Port
		}
		n.listeners = append(n.listeners, l)
		s.Go(func() {
			defer context.AfterFunc(s.Context(), func() { _ = l.Close() })()
			s.Network.Accept(l, func(socket net.Conn) { s.Go(func() { n.answer(socket, secure) }) })
		})
	}
	return nil
}

// answer serves a connection that another node has opened.
func (n *Node) answer(socket net.Conn, secure bool) {
	conn := bus.NewConn(n.server.Context())
	var config *tls.Config
	var err error
	n.server.Interject(func() {
		n.Accept(conn)
		if secure {
			config, err = n.server.Network.TLSForNodes()
		}
	})
	defer socket.Close()
	n.converse(conn, func(context.Context) (net.Conn, error) {
		if secure {
			return tls.Server(socket, config), err
		}
		return socket, nil
	})
}

// converse is the life of one connection.
func (n *Node) converse(conn *bus.Conn, open func(context.Context) (net.Conn, error)) {
	err := conn.Run(open, func(message *bus.Message) {
		n.server.Interject(func() { n.receive(conn, message) })
	})
	if errors.Is(err, bus.ErrMalformed) {
		_, peer := conn.IPs()
		n.server.Log.Warn("closed a bus link", "peer", peer, "cause", err)
	} else {
		n.server.Log.Debug("a bus link has ended", "cause", err)
	}
	n.server.Interject(func() { n.Lose(conn) })
}

func (n *Node) receive(conn *bus.Conn, message *bus.Message) {
	kind := pubsub.Channel
	switch {
	case n.server.Context().Err() != nil:
	case message.Type == bus.PublishShard:
		kind = pubsub.Shard
		fallthrough
	case message.Type == bus.Publish:
		if n.Acknowledge(conn, message) {
			n.hub.Deliver(kind, string(message.Channel), message.Payload)
		}
	case n.server.Interrupted():
		// A long script or load must not look like a failure.
		n.Acknowledge(conn, message)
	default:
		n.Receive(conn, message)
	}
}

// Relay takes what a client has published to the other nodes.
func (n *Node) Relay(kind pubsub.Kind, channel, payload []byte) {
	if kind == pubsub.Shard {
		n.Publish(bus.PublishShard, channel, payload)
	} else {
		n.Publish(bus.Publish, channel, payload)
	}
}
