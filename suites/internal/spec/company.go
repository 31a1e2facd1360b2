package spec

import (
	"context"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/reports"
)

// A server with this much room and so many connections to spare has enough for several specs at once.
const (
	ampleRoom    = 64 << 20
	ampleClients = 1000
)

// CanBeJoined reports whether several specs may use the session's server at once. A crash could then not be
// pinned on one of them, so it has to be a build of Redis or Valkey, which no spec is known to crash.
func (s *Session) CanBeJoined(ctx context.Context) bool {
	t := s.target
	if s.isRenewable() || !t.ListsDatabases() || t.Server != "redis" && t.Server != "valkey" || t.Room().Bytes < ampleRoom {
		return false
	}
	info, err := t.Info(ctx, "")
	return err == nil && info["redis_build_id"] != "" && info.Int("maxclients")-info.Int("connected_clients") >= ampleClients
}

// Join returns another session on the same server. It runs only the specs that keep to their own
// keys and connections, and gives up on any other. It may be called as Fork may.
func (s *Session) Join(context.Context) (*Session, error) {
	joined, err := connect(s.target, s.common)
	if err != nil {
		return nil, err
	}
	joined.inCompany = true
	return joined, nil
}

// GaveUp reports whether the latest spec needs the server to itself, and so has no result yet.
func (s *Session) GaveUp() bool {
	return s.gaveUp
}

// needServerAlone ends the spec if others may be running on its server.
func (t *trial) needServerAlone() {
	if t.session.inCompany {
		t.session.gaveUp = true
		t.skipAs(reports.Unmet, "needs the server to itself")
	}
}

// overseeing are the reads that harm nobody, but show what other specs are doing.
var overseeing = strings.Fields("info dbsize keys scan pubsub")

// admitInCompany keeps a request from a shared server unless it concerns the spec alone.
func (t *trial) admitInCompany(request []string) {
	if !t.session.inCompany {
		return
	}
	if !t.session.target.IsConfined(request...) || slices.Contains(overseeing, strings.ToLower(request[0])) {
		t.needServerAlone()
	}
}
