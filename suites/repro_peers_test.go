//go:build peers

package suites_test

import (
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// replayTimeout is long enough for a busy machine, and is waited out for each hang.
const replayTimeout = 2 * time.Second

// replay follows steps on new connections, and returns the reply to each read. Those that do not come are "no reply".
func replay(t *testing.T, addr string, steps reports.Steps) (replies []string) {
	t.Helper()
	sockets, readers := map[int]net.Conn{}, map[int]*resp.Reader{}
	for n := range steps.Connections() {
		socket, err := net.Dial("tcp", addr)
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		sockets[n+1], readers[n+1] = socket, resp.NewReader(socket)
	}
	for _, step := range steps {
		time.Sleep(step.Wait)
		socket, raw := sockets[step.Connection], []byte(step.Bytes)
		if socket == nil {
			continue
		}
		for _, request := range step.Requests {
			raw = resp.AppendCommand(raw, request...)
		}
		_ = socket.SetDeadline(time.Now().Add(replayTimeout))
		_, _ = socket.Write(raw) // A lost connection shows in the reads.
		for range step.Reads {
			reply, err := readers[step.Connection].Read()
			if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				return append(replies, err.Error())
			}
			replies = append(replies, reply.String())
		}
		if step.Reads < len(step.Requests) {
			// A person too is slower than a server is to block.
			time.Sleep(20 * time.Millisecond)
		}
		if step.Close {
			_ = socket.Close()
		}
	}
	return replies
}

// pasted returns what redis-cli makes of a repro, or nil if that has remarks.
func pasted(t *testing.T, repro []string) (steps reports.Steps) {
	t.Helper()
	for _, line := range repro {
		if strings.HasPrefix(line, "#") {
			return nil
		}
		words, err := resp.Split(line)
		if err != nil {
			t.Fatal(line, err)
		}
		steps = append(steps, reports.Step{Connection: 1, Requests: [][]string{words}, Reads: 1})
	}
	return steps
}

// shows reports whether the last step's replies have what a spec saw, which may be a part of them or cut short.
func shows(replies []string, last reports.Step, actual string) bool {
	replies = replies[max(0, len(replies)-last.Reads):]
	if strings.HasPrefix(actual, "no reply") {
		return slices.Contains(replies, "no reply")
	}
	actual, _, _ = strings.Cut(strings.TrimPrefix(actual, "..."), "... (")
	return strings.Contains("array ["+strings.Join(replies, ", ")+"]", actual)
}

// The specs are of commands whose replies depend on neither the clock nor chance.
func TestReprosReproduce(t *testing.T) {
	commands := []string{"ZRANGE", "LPOS", "SETRANGE", "HINCRBYFLOAT", "WATCH", "PSUBSCRIBE"}
	for _, peer := range []string{"miniredis", "kvrocks"} {
		t.Run(peer, func(t *testing.T) {
			options := suites.Options{Select: suites.Selection{Commands: commands, Skip: []string{"launch", "blocking", "*512-mb*"}}}
			result := mustRun(t, suites.Config{Target: realservers.Arg(t, peer), Timeout: replayTimeout, Options: options})
			addr, replayed := realservers.Start(t, peer).Addr(), 0
			for _, spec := range result.Specs {
				if len(spec.Steps) == 0 || strings.HasSuffix(spec.Reason, "takes the server down") {
					continue
				}
				steps := pasted(t, spec.Repro)
				if steps == nil {
					steps = spec.Steps
				}
				// A faulty DEL may leave something of the last replay behind.
				replay(t, addr, reports.Steps{{Connection: 1, Requests: [][]string{{"FLUSHALL"}}, Reads: 1}})
				if replies := replay(t, addr, steps); !shows(replies, steps[len(steps)-1], spec.Actual) {
					t.Errorf("%sThe replay ends with %.300s", spec.Explain(), replies[len(replies)-1])
				}
				replayed++
			}
			if t.Log("replayed:", replayed); replayed < 30 {
				t.Errorf("only %d specs have a repro", replayed)
			}
		})
	}
}
