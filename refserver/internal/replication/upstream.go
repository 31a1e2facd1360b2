package replication

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// A replica waits twice as long after each failed attempt, between these bounds.
const (
	firstRetry = 50 * time.Millisecond
	lastRetry  = time.Second
)

// phase is how far a replica has come with its primary, as ROLE spells it.
type phase string

const (
	waiting      phase = "connect"
	connecting   phase = "connecting"
	handshaking  phase = "handshake"
	transferring phase = "sync"
	following    phase = "connected"
)

// upstream is a replica's tie to one primary, over any number of connections.
// Its goroutine takes the lock to touch it.
type upstream struct {
	Link
	node  *Node
	stop  context.CancelFunc
	phase phase

	session *session       // nil between attempts
	client  *engine.Client // nil unless the link is up
	// applying says that the command in progress is the primary's.
	applying  bool
	acks      acknowledger
	rehearsal rehearsal
}

// session is one connection to the primary.
type session struct {
	*upstream
	ctx    context.Context
	hangUp context.CancelCauseFunc
	conn   net.Conn
	in     *bufio.Reader
	// counted is how much of received is in the statistics.
	counted int64

	// These need no lock.
	activeAt atomic.Int64 // in Unix nanoseconds
	received atomic.Int64
}

func (u *upstream) address() string {
	return net.JoinHostPort(u.Host, strconv.Itoa(u.Port))
}

func (u *upstream) run(ctx context.Context) {
	server, logged := u.node.server, ""
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		began := time.Now()
		err := u.attempt(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > lastRetry {
			pause, logged = firstRetry, ""
		}
		if err.Error() != logged {
			logged = err.Error()
			server.Log.Warn("no link to the primary", "primary", u.address(), "cause", err)
		}
		if !engine.Sleep(ctx, pause) {
			return
		}
	}
}

// attempt connects, catches up and follows the stream, until that fails.
func (u *upstream) attempt(ctx context.Context) error {
	s := &session{upstream: u}
	s.ctx, s.hangUp = context.WithCancelCause(ctx)
	s.markActive()
	err := s.connect()
	if err == nil {
		err = s.catchUp()
	}
	if err == nil {
		err = s.followStream()
	}
	err = cmp.Or(context.Cause(s.ctx), err)
	s.hangUp(nil)
	u.node.server.Do(func() {
		if u.client != nil {
			u.client.Kill()
		}
		u.session, u.phase = nil, waiting
	})
	return err
}

// locked runs work under the lock, unless the session has ended.
func (s *session) locked(work func() error) (err error) {
	s.node.server.Do(func() {
		if err = s.ctx.Err(); err == nil {
			err = work()
		}
	})
	return err
}

func (s *session) connect() error {
	var dial transport.Dial
	err := s.locked(func() (err error) {
		s.session, s.phase = s, connecting
		s.markActive()
		dial, err = s.node.server.Network.Dialer(s.node.server.Config.TLSReplication)
		return err
	})
	if err == nil {
		s.conn, err = dial(s.ctx, s.address())
	}
	if err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { _ = s.conn.Close() })
	s.in = bufio.NewReaderSize(s, 64<<10)
	return nil
}

// Read reads the connection, and notes that the primary is alive.
func (s *session) Read(p []byte) (int, error) {
	n, err := s.conn.Read(p)
	s.received.Add(int64(n))
	s.markActive()
	if errors.Is(err, io.EOF) && n == 0 {
		err = errors.New("the primary closed the connection")
	}
	return n, err
}

func (s *session) markActive() {
	s.activeAt.Store(time.Now().UnixNano())
}

func (s *session) silence() time.Duration {
	return time.Since(time.Unix(0, s.activeAt.Load()))
}

// linkUp is called once the data is at the place where the stream goes on.
func (s *session) linkUp() error {
	n := s.node
	db, err := n.server.DB(n.db)
	if err != nil {
		return err
	}
	n.keepBacklog()
	s.markActive()
	s.client = n.server.AdoptPrimary(s.conn)
	s.client.DB = db
	s.phase, s.Up, s.LastHeard = following, true, n.server.Time.Network()
	s.acks = acknowledger{synced: -1}
	s.acknowledge()
	n.judgeStaleness()
	n.server.Log.Info("in step with the primary", "primary", s.address(), "offset", n.offset)
	return nil
}

func (n *Node) linkLost() {
	u := n.upstream
	u.session.hangUp(errors.New("the connection was closed on this side"))
	u.client, u.phase, u.Up, u.DownSince = nil, waiting, false, n.server.Time.Network()
	n.judgeStaleness()
}

func (n *Node) tendUpstream() {
	u := n.upstream
	if u == nil {
		return
	}
	n.expireOwnKeys()
	if u.session == nil {
		return
	}
	received := u.session.received.Load()
	n.stats.bytesIn, u.session.counted = n.stats.bytesIn+received-u.session.counted, received
	if u.session.silence() > n.server.Config.ReplTimeout.Duration() {
		u.session.hangUp(errors.New("the primary was silent for longer than repl-timeout"))
	}
	if u.Up && (u.noticeSync() || n.server.Time.Network().Sub(u.acks.sentAt) >= time.Second) {
		u.acknowledge()
	}
}
