package cluster

import (
	"cmp"
	"errors"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
)

func (n *Node) followSettings() {
	cfg := n.server.Config
	cfg.OnChange(n.configure, "port", "tls-port", "tls-cluster", "bind-source-addr", "repl-ping-replica-period",
		"cluster-announce-ip", "cluster-announce-port", "cluster-announce-tls-port", "cluster-announce-bus-port",
		"cluster-announce-hostname", "cluster-announce-human-nodename", "cluster-node-timeout", "cluster-ping-interval",
		"cluster-replica-validity-factor", "cluster-replica-no-failover", "cluster-require-full-coverage",
		"cluster-allow-replica-migration", "cluster-migration-barrier", "cluster-link-sendbuf-limit")
	cfg.OnChange(n.relisten, "bind", "tls-cluster")
}

func (n *Node) configure() error {
	settings, err := n.settings()
	if err != nil {
		return err
	}
	n.Configure(settings)
	return n.Commit()
}

func (n *Node) settings() (member.Settings, error) {
	cfg := n.server.Config
	s := member.Settings{
		Address: bus.Address{
			IP:        cfg.ClusterAnnounceIP,
			Port:      int(cmp.Or(cfg.ClusterAnnouncePort, cfg.Port)),
			OtherPort: int(cmp.Or(cfg.ClusterAnnounceTLSPort, cfg.TLSPort)),
			BusPort:   cmp.Or(int(cfg.ClusterAnnounceBusPort), n.busPort),
		},
		Hostname:         cfg.ClusterAnnounceHostname,
		Nickname:         cfg.ClusterAnnounceHumanNodename,
		TLS:              cfg.TLSCluster,
		NodeTimeout:      millis(float64(cfg.ClusterNodeTimeout)),
		PingInterval:     millis(float64(cfg.ClusterPingInterval)),
		NoFailover:       cfg.ClusterReplicaNoFailover,
		FullCoverage:     cfg.ClusterRequireFullCoverage,
		ReplicaMigration: cfg.ClusterAllowReplicaMigration,
		MigrationBarrier: int(cfg.ClusterMigrationBarrier),
		SendLimit:        cfg.ClusterLinkSendbufLimit,
	}
	if s.TLS {
		s.Port, s.OtherPort = s.OtherPort, s.Port
	}
	if factor := float64(cfg.ClusterReplicaValidityFactor); factor > 0 {
		s.MaxDataAge = millis(factor*float64(s.NodeTimeout.Milliseconds()) + 1000*float64(cfg.ReplPingReplicaPeriod))
	}
	switch {
	case !bus.ValidIP(s.IP):
		return s, errors.New("cluster-announce-ip must be an IP address, or a host name of at most 45 characters")
	case !bus.ValidName(s.Hostname) || !bus.ValidName(s.Nickname):
		return s, errors.New("an announced name must have at most 255 characters")
	case s.TLS && cfg.TLSPort == 0:
		return s, errors.New("tls-cluster needs tls-port")
	}
	_, err := n.server.Network.Dialer(s.TLS) // Later, its error would look like a node that is down.
	return s, err
}

// millis stops at ten years, so that the protocol can multiply the result.
func millis(count float64) time.Duration {
	const longest = 10 * 365 * 24 * time.Hour
	return time.Duration(min(count*float64(time.Millisecond), float64(longest)))
}

// port returns where a node takes clients with TLS, or those without.
func (n *Node) port(a bus.Address, secure bool) int {
	if secure == n.server.Config.TLSCluster {
		return a.Port
	}
	return a.OtherPort
}

// endpoint returns the name by which clients are to reach a node. An empty one
// means the host that they already use.
func (n *Node) endpoint(other *member.Node) string {
	switch n.server.Config.ClusterPreferredEndpointType {
	case "ip":
		return other.IP
	case "hostname":
		return cmp.Or(other.Hostname, "?")
	default:
		return ""
	}
}
