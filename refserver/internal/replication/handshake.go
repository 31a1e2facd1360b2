package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/fullsync"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// catchUp introduces the replica, and brings its data to a place in the stream.
func (s *session) catchUp() error {
	var introduction [][]string
	var request []string
	err := s.locked(func() error {
		s.phase, introduction, request = handshaking, s.node.introduction(), s.node.syncRequest()
		return nil
	})
	if err == nil {
		err = s.introduce(introduction)
	}
	if err != nil {
		return err
	}
	reply, err := s.ask(request...)
	if err != nil {
		return err
	}
	answer, err := parseAnswer(reply)
	_ = s.locked(func() error { // If the session has ended, the next step says so.
		s.node.concludeFailover(err)
		return nil
	})
	switch {
	case err != nil:
		return err
	case answer.isFull:
		return s.receiveSnapshot(answer)
	}
	return s.locked(func() error {
		if s.node.backlog == nil {
			return errors.New("the primary offers to resume a stream that this server never had")
		}
		if answer.id != "" && answer.id != s.node.id {
			s.node.fork(answer.id)
		}
		return s.linkUp()
	})
}

func (n *Node) introduction() [][]string {
	config := n.server.Config
	port := cmp.Or(config.ReplicaAnnouncePort, n.server.Network.OwnPort())
	commands := append([][]string{{"PING"}}, transport.LoginCommands(config.MasterUser, config.MasterAuth)...)
	commands = append(commands, []string{"REPLCONF", "listening-port", strconv.FormatInt(port, 10)})
	if ip := config.ReplicaAnnounceIP; ip != "" {
		commands = append(commands, []string{"REPLCONF", "ip-address", ip})
	}
	return append(commands, []string{"REPLCONF", "capa", "eof", "capa", "psync2"})
}

func (n *Node) syncRequest() []string {
	request := []string{"PSYNC", "?", "-1"}
	if n.backlog != nil {
		request = []string{"PSYNC", n.id, strconv.FormatInt(n.offset+1, 10)}
	}
	if n.failover != nil {
		request = append(request, "FAILOVER")
	}
	return request
}

// introduce minds no refusal but that of the password: PSYNC's reply tells the rest.
func (s *session) introduce(commands [][]string) error {
	for _, command := range commands {
		reply, err := s.ask(command...)
		if err != nil {
			return err
		}
		if command[0] == "AUTH" && reply[0] != '+' {
			// A server that does not know AUTH quotes the password.
			code, _, _ := strings.Cut(reply[1:], " ")
			return fmt.Errorf("the primary refuses masteruser and masterauth with %s", resp.Quote(code))
		}
	}
	return nil
}

// ask returns a reply of one line. A busy primary sends empty lines before it.
func (s *session) ask(command ...string) (string, error) {
	_, err := s.conn.Write(resp.AppendCommand(nil, command...))
	for err == nil {
		var line []byte
		line, err = s.in.ReadSlice('\n')
		if reply := strings.TrimSpace(string(line)); err == nil && reply != "" {
			return reply, nil
		}
	}
	return "", fmt.Errorf("%s: %w", command[0], err)
}

// answer is what a primary says to PSYNC.
type answer struct {
	isFull bool
	id     string
	offset int64
}

func parseAnswer(reply string) (answer, error) {
	switch words := strings.Split(reply, " "); {
	case reply == "+CONTINUE":
		return answer{}, nil
	case len(words) < 2 || len(words[1]) != engine.IDLength:
	case words[0] == "+CONTINUE":
		return answer{id: words[1]}, nil
	case words[0] == "+FULLRESYNC" && len(words) > 2:
		if offset, valid := resp.ParseInt(words[2]); valid && offset >= 0 {
			return answer{true, words[1], offset}, nil
		}
	}
	return answer{}, fmt.Errorf("PSYNC gave %s", resp.Quote(reply))
}

// receiveSnapshot leaves the data alone until the new has arrived whole and valid.
func (s *session) receiveSnapshot(from answer) error {
	var incoming *snapshot.Incoming
	err := s.locked(func() (err error) {
		s.phase = transferring
		incoming, err = s.node.saver.Expect()
		return err
	})
	if err != nil {
		return err
	}
	defer incoming.Discard()
	ctx, done := context.WithCancel(s.ctx)
	defer done()
	s.node.server.Go(func() { s.keepAlive(ctx) })
	body, err := fullsync.Open(s.in)
	if err == nil {
		err = incoming.Receive(body)
	}
	if err != nil {
		return fmt.Errorf("the primary's snapshot: %w", err)
	}
	return s.locked(func() error { return s.load(incoming, from) })
}

// keepAlive tells the primary that a replica that acknowledges nothing is at work.
func (s *session) keepAlive(ctx context.Context) {
	for engine.Sleep(ctx, time.Second) {
		_, _ = s.conn.Write([]byte("\n")) // The reader learns of a broken connection.
	}
}

func (s *session) load(incoming *snapshot.Incoming, from answer) error {
	n := s.node
	n.beginHistory(from.id, from.offset)
	clear(n.ownDeadlines)
	err := n.keeper.Restart(func() (err error) {
		n.db, err = incoming.Load()
		return err
	})
	if err != nil {
		return fmt.Errorf("loading the primary's snapshot: %w", err)
	}
	return s.linkUp()
}
