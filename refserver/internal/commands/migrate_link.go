package commands

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const (
	errConnecting = engine.Error("IOERR error or timeout connecting to the client")
	errWriting    = engine.Error("IOERR error or timeout writing to target instance")
	errReading    = engine.Error("IOERR error or timeout reading to target instance")
)

// Resharding calls MIGRATE thousands of times a second, which would use up
// the machine's ports if each call had a connection of its own.
const (
	maxMigrationLinks = 64
	migrationLinkLife = 10 * time.Second
)

// Migrator serves MIGRATE, and keeps the connections to its recent targets.
type Migrator struct {
	engine.Idle
	server    *engine.Server
	byAddress map[string]*migrationLink
}

type migrationLink struct {
	*resp.Conn
	used time.Time
	// broken says that replies may be outstanding.
	broken bool
}

// NewMigrator returns a Migrator without connections.
func NewMigrator(s *engine.Server) *Migrator {
	links := &Migrator{server: s, byAddress: map[string]*migrationLink{}}
	s.Config.Follow(links.Close, "tls-cluster")
	return links
}

// Tick closes the connections that are broken or idle.
func (links *Migrator) Tick() {
	now := links.server.Time.Network()
	links.closeIf(func(l *migrationLink) bool { return l.broken || now.Sub(l.used) > migrationLinkLife })
}

// Report implements engine.Reporter.
func (links *Migrator) Report(info *engine.Info) {
	if info.Section == "Stats" {
		info.Count("migrate_cached_sockets", len(links.byAddress))
	}
}

// ResetStats has nothing to reset.
func (*Migrator) ResetStats() {}

func (links *Migrator) closeIf(unwanted func(*migrationLink) bool) {
	for address, link := range links.byAddress {
		if unwanted(link) {
			link.Close()
			delete(links.byAddress, address)
		}
	}
}

// Close closes every connection.
func (links *Migrator) Close() {
	links.closeIf(func(*migrationLink) bool { return true })
}

// open returns a link that is logged in and has selected the database. No key
// is sent before that is certain, so none can land in the wrong database.
func (links *Migrator) open(m migration) (*migrationLink, error) {
	if link := links.byAddress[m.address]; link != nil && !link.broken {
		if err := link.greet(m, links.server.Time.Network()); !link.broken {
			return link, err
		}
		// The target may have closed it since, so a new one gets a try.
	}
	links.closeIf(func(l *migrationLink) bool { return l.broken || len(links.byAddress) >= maxMigrationLinks })
	dial, err := links.server.Network.Dialer(links.server.Config.TLSCluster)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(links.server.Context(), m.timeout)
	defer cancel()
	conn, err := dial(ctx, m.address)
	if err != nil {
		return nil, errConnecting
	}
	link := &migrationLink{Conn: resp.NewConn(conn, m.timeout)}
	links.byAddress[m.address] = link
	return link, link.greet(m, links.server.Time.Network())
}

func (l *migrationLink) greet(m migration, now time.Time) error {
	l.Timeout, l.used = m.timeout, now
	for _, command := range m.greeting {
		if err := l.write(resp.AppendCommand(nil, command...)); err != nil {
			return err
		}
		if err := l.confirm(); err != nil {
			return err
		}
	}
	return nil
}

// send returns the keys that the target has stored, and the first error.
func (l *migrationLink) send(migrants []migrant) (arrived [][]byte, first error) {
	var pipeline []byte
	for _, m := range migrants {
		pipeline = append(pipeline, m.command...)
	}
	if err := l.write(pipeline); err != nil {
		return nil, err
	}
	for _, m := range migrants {
		err := l.confirm()
		if err == nil {
			arrived = append(arrived, m.key)
		}
		if first = cmp.Or(first, err); l.broken {
			break
		}
	}
	return arrived, first
}

// write sends in pieces, because the timeout is for a stall and not for the whole.
func (l *migrationLink) write(wire []byte) error {
	for piece := range slices.Chunk(wire, 64<<10) {
		if _, err := l.Write(piece); err != nil {
			l.broken = true
			return errWriting
		}
	}
	return nil
}

// confirm reads one reply, which should not be an error.
func (l *migrationLink) confirm() error {
	reply, err := l.Receive()
	if err != nil {
		l.broken = true
		return errReading
	}
	if err := reply.Err(); err != nil {
		return engine.Errorf("Target instance replied with error: %s", err)
	}
	return nil
}
