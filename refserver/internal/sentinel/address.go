package sentinel

import (
	"context"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const (
	errBadPort = engine.Error("ERR Invalid port number.")
	errBadHost = engine.Error("ERR Invalid IP address or hostname specified")
)

// lookupTimeout is short because a lookup holds the lock.
const lookupTimeout = time.Second

// address is where a node listens. The ip is empty while its host has none.
type address struct {
	host, ip, port string
}

// parseAddress looks no name up.
func (s *Sentinel) parseAddress(host, port string) (address, error) {
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return address{}, errBadPort
	}
	a := address{host: host, port: strconv.FormatUint(number, 10)}
	if ip, err := netip.ParseAddr(host); err == nil {
		a.ip = ip.Unmap().String()
	} else if !s.settings.resolveHostnames || host == "" {
		return address{}, errBadHost
	}
	return a, nil
}

func (s *Sentinel) resolve(a address) address {
	if a.ip != "" {
		return a
	}
	ctx, cancel := context.WithTimeout(s.server.Context(), lookupTimeout)
	defer cancel()
	ips, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", a.host) // Without one, the name alone is compared.
	for _, ip := range ips {
		if ip = ip.Unmap(); a.ip == "" || ip.Is4() {
			a.ip = ip.String()
		}
		if ip.Is4() {
			break
		}
	}
	return a
}

func (a address) is(other address) bool {
	return a.port == other.port && (a.ip != "" && a.ip == other.ip || strings.EqualFold(a.host, other.host))
}

// find returns the node at an address, if any. It looks a name up only if no
// node goes by it.
func (s *Sentinel) find(a address, nodes ...*node) *node {
	for range 2 {
		for _, n := range nodes {
			if n.addr.is(a) {
				return n
			}
		}
		a = s.resolve(a)
	}
	return nil
}

// shown returns the host that clients and other nodes are told.
func (s *Sentinel) shown(a address) string {
	if s.settings.announceHostnames || a.ip == "" {
		return a.host
	}
	return a.ip
}

func (s *Sentinel) spell(a address) string {
	return s.shown(a) + " " + a.port
}
