package replication

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/aoffiles"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// inbox parses the stream, and keeps its bytes until they have had their effect.
type inbox struct {
	requests resp.Requests
	raw      []byte
}

// Write is for a tee on what requests reads.
func (in *inbox) Write(data []byte) (int, error) {
	in.raw = append(in.raw, data...)
	return len(data), nil
}

// take returns the bytes of the requests that were parsed since the last call.
func (in *inbox) take() []byte {
	parsed := in.raw[:len(in.raw)-in.requests.Buffered()]
	in.raw = in.raw[len(parsed):]
	return parsed
}

func (s *session) followStream() error {
	const pollPeriod = 5 * time.Millisecond
	in := &inbox{requests: resp.Requests{MaxBulk: engine.LongestString}}
	source := io.TeeReader(s.in, in)
	for paused := false; ; {
		if paused {
			time.Sleep(pollPeriod)
		} else if n, err := in.requests.Fill(source); err != nil && n == 0 {
			return err
		}
		err := s.locked(func() error {
			s.markActive()
			s.LastHeard = s.node.server.Time.Network()
			if paused = s.node.server.Pause.StopsWrites(); paused {
				return nil
			}
			return s.apply(in)
		})
		if err != nil {
			return err
		}
	}
}

// apply runs what has arrived. The offset never lies within a transaction, so
// one that a broken link cuts short is sent again whole.
func (s *session) apply(in *inbox) error {
	n, client := s.node, s.client
	s.applying = true
	defer func() { s.applying = false }()
	for {
		request, err := in.requests.Next()
		if request == nil {
			return err
		}
		if err := s.obey(request); err != nil {
			return err
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if !client.InTransaction() {
			n.db = client.DB.ID
			n.feed(in.take())
		}
		if s.acks.isAsked {
			s.acknowledge()
		}
	}
}

// obey returns an error if the stream must go no further. Like Redis it passes
// over a command that fails because of the data, but not one that this server
// cannot carry out.
func (s *session) obey(request [][]byte) (err error) {
	n, server := s.node, s.node.server
	if s.client.InTransaction() {
		err = s.rehearsal.try(server, request)
	}
	changes := server.Writes.Count
	if err == nil {
		err = s.client.Replay(request)
	}
	if err == nil {
		return nil
	}
	n.stats.failures++
	_, stops := errors.AsType[*engine.ReplayError](err)
	err = fmt.Errorf("the primary's %s failed here: %w", resp.Word(string(request[0])), err)
	switch {
	case server.Config.PropagationErrorBehavior != "ignore":
		server.Log.Error("stopping, as propagation-error-behavior asks", "cause", err)
		_ = server.Shutdown(engine.Shutdown{NoSave: true, Force: true}) // Forced, it cannot fail.
		return err
	case !stops:
		server.Log.Error("the data may differ from the primary's", "cause", err)
		return nil
	case server.Writes.Count != changes:
		// Half a script or transaction is at no place in the stream, so only a full resync can go on.
		n.beginHistory(n.server.NewID(), 0)
		s.hangUp(err)
		s.client.Kill()
	}
	return err
}

// acknowledger is what a replica tells its primary.
type acknowledger struct {
	isAsked bool
	sentAt  time.Time
	// synced is the offset up to which the append-only file is on disk, or -1.
	synced int64
	// awaited is a later offset, which is on disk once log is up to mark.
	awaited, mark int64
	log           *aoffiles.Log
}

// noticeSync reports whether more of the stream is on disk than was known.
func (u *upstream) noticeSync() bool {
	a, log, before := &u.acks, u.node.keeper.Log(), u.acks.synced
	if log == nil {
		a.synced, a.log = -1, nil
		return false
	}
	if a.log == log {
		if !log.Synced(a.mark) {
			return false
		}
		a.synced = a.awaited
	}
	a.log, a.awaited, a.mark = log, u.node.offset, log.Appended()
	if log.Synced(a.mark) {
		a.synced = a.awaited
	}
	return a.synced > before
}

func (u *upstream) acknowledge() {
	u.noticeSync()
	u.acks.isAsked, u.acks.sentAt = false, u.node.server.Time.Network()
	words := []string{"REPLCONF", "ACK", strconv.FormatInt(u.node.offset, 10)}
	if u.acks.synced >= 0 {
		words = append(words, "FACK", strconv.FormatInt(u.acks.synced, 10))
	}
	u.client.Push().Raw(resp.AppendCommand(nil, words...))
}
