package bench

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net"
	"slices"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

const (
	// probedKeys is how many keys are tried for a command with a placeholder.
	probedKeys = 16
	// unreadReply stands for a reply that is too long to be read.
	unreadReply = 1 << 30
)

// measureReplies returns what the replies to the typed commands take in each server's
// buffers. No estimate can know that, since it depends on the user's keys. Only a
// command that changes nothing is tried, and only where memory can run short.
func (r *run) measureReplies(ctx context.Context, servers []*target.Target) (map[*target.Target]int64, error) {
	replies := map[*target.Target]int64{}
	if len(r.Command) == 0 {
		return replies, nil
	}
	sequence, err := workload.ParseSequence(r.Command, r.Data...)
	if err != nil {
		return nil, err
	}
	for _, t := range servers {
		if t.Room().IsAmple && t.Allowance().BelowMaxmemory.Bytes == math.MaxInt64 {
			continue
		}
		for _, typed := range sequence {
			size, err := r.replySize(ctx, t, typed.Words)
			if err != nil {
				return nil, t.Explain(err)
			}
			replies[t] += size * int64(typed.Times)
		}
	}
	return replies, nil
}

func (r *run) replySize(ctx context.Context, t *target.Target, words []string) (size int64, err error) {
	command := catalog.Find(t.Profile(), words)
	harmless := command != nil && (command.Has("readonly") && !command.Has("blocking") || command.Name == "getex")
	if !harmless {
		return 0, nil
	}
	for _, node := range t.Nodes() {
		longest, err := r.longestReply(ctx, t, node, words)
		if err != nil {
			return 0, err
		}
		// The blocks of a reply buffer are rounded up by as much as a quarter.
		size = max(size, longest+longest/4)
	}
	return size, nil
}

func (r *run) longestReply(ctx context.Context, t *target.Target, node string, words []string) (longest int64, err error) {
	socket, err := t.DialAsTyped(ctx, r.link(node))
	if err != nil {
		return 0, err
	}
	defer socket.Close()
	counted := &countingConn{Conn: socket}
	conn := resp.NewConn(counted, r.Timeout)
	for range probedKeys {
		request := words
		if r.Keys > 0 {
			request = workload.WithNumber(words, rand.Uint64N(uint64(r.Keys)))
		}
		counted.read = 0
		if _, err := conn.Do(request...); errors.As(err, new(resp.ProtocolError)) {
			return unreadReply, nil
		} else if err != nil {
			return 0, err
		}
		if longest = max(longest, counted.read); slices.Equal(request, words) {
			break
		}
	}
	return longest, nil
}

type countingConn struct {
	net.Conn
	read int64
}

func (c *countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.read += int64(n)
	return n, err
}
