package sentinel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const helloChannel = "__sentinel__:hello"

// hello is how a sentinel tells the others that it exists, and which primary it
// knows. It is published on every watched server, and sent to every sentinel.
type hello struct {
	host, port, id string
	epoch          int64

	group                    string
	primaryHost, primaryPort string
	configEpoch              int64
}

func (h hello) String() string {
	return fmt.Sprintf("%s,%s,%s,%d,%s,%s,%s,%d",
		h.host, h.port, h.id, h.epoch, h.group, h.primaryHost, h.primaryPort, h.configEpoch)
}

func parseHello(text string) (h hello, valid bool) {
	fields := strings.Split(text, ",")
	if len(fields) < 8 {
		return hello{}, false
	}
	// A group's name may have commas.
	name, tail := fields[4:len(fields)-3], fields[len(fields)-3:]
	h = hello{
		host: fields[0], port: fields[1], id: fields[2],
		group: strings.Join(name, ","), primaryHost: tail[0], primaryPort: tail[1],
	}
	return h, len(h.id) == engine.IDLength && parseEpoch(fields[3], &h.epoch) && parseEpoch(tail[2], &h.configEpoch)
}

func (g *group) hello(localIP string) hello {
	s, primary := g.s, g.leading().addr
	return hello{
		host:        cmp.Or(s.settings.announceIP, localIP),
		port:        strconv.FormatInt(cmp.Or(s.settings.announcePort, s.server.Network.OwnPort()), 10),
		id:          s.id,
		epoch:       s.epoch,
		group:       g.name,
		primaryHost: s.shown(primary),
		primaryPort: primary.port,
		configEpoch: g.configEpoch,
	}
}

// hear takes in a hello. One that is malformed, or about another group, is ignored.
func (s *Sentinel) hear(text string) {
	h, valid := parseHello(text)
	g := s.groups[h.group]
	if !valid || g == nil || h.id == s.id {
		return
	}
	from, err := s.parseAddress(h.host, h.port)
	if err != nil {
		return
	}
	sender := g.meet(h.id, from)
	if sender == nil {
		return
	}
	sender.helloAt = time.Now()
	s.raiseEpoch(h.epoch)
	if a, err := s.parseAddress(h.primaryHost, h.primaryPort); err == nil && h.configEpoch > g.configEpoch {
		g.adopt(a, h.configEpoch, sender)
	}
}

// meet returns the peer with an id at an address, or nil if there is no room for it.
func (g *group) meet(id string, a address) *node {
	there := g.s.find(a, g.peers...)
	known := slices.ContainsFunc(g.peers, func(n *node) bool { return n.runID == id })
	switch {
	case there != nil && there.runID == id:
		return there
	case there != nil:
		there.emit("+sentinel-invalid-addr")
	case !known && len(g.peers) == maxNodes:
		return nil
	}
	n := g.addPeer(id, g.s.resolve(a))
	if known {
		g.s.emit("+sentinel-address-switch", fmt.Sprintf("%s ip %s port %s for %s", g.primary, a.host, a.port, id))
	} else {
		n.emit("+sentinel")
	}
	return n
}

// adopt accepts the outcome of a later election than any that this sentinel knew of.
func (g *group) adopt(primary address, epoch int64, sender *node) {
	g.configEpoch, g.s.unsaved = epoch, true
	if f := g.failover; f != nil && f.epoch <= epoch {
		g.failover = nil
	}
	next := g.s.find(primary, g.servers()...)
	if next == g.primary {
		return
	}
	if next == nil && len(g.replicas) == maxNodes {
		g.replicas[0].link.close()
		g.replicas = g.replicas[1:]
	}
	if next == nil {
		next = g.newNode(primaryRole, g.s.resolve(primary))
	}
	sender.alert("+config-update-from")
	g.tellClients("observer", next)
	g.switchTo(next)
}
