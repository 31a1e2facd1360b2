package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"github.com/respgauge/respgauge/internal/resp"
)

// Scan prints the keys of this node that match a pattern, a line each.
func (s *Session) Scan(ctx context.Context, pattern string, count int) error {
	return s.use(ctx, func() error {
		for cursor := "0"; ; {
			page, err := s.conn.Must("SCAN", cursor, "MATCH", pattern, "COUNT", strconv.Itoa(count))
			if err != nil {
				return err
			}
			if len(page.Items) != 2 {
				return errors.New("SCAN replied with " + page.String())
			}
			for _, key := range page.Items[1].Items {
				if err := s.print(key); err != nil {
					return err
				}
			}
			if cursor = page.Items[0].Text; cursor == "0" {
				return nil
			}
		}
	})
}

// Pipe streams requests in wire form to the server, prints the error replies
// and a count. Once all is sent, it waits at most patience for each reply, or
// without limit if that is zero: the input may end inside a request.
func (s *Session) Pipe(ctx context.Context, in io.Reader, patience time.Duration) error {
	return s.use(ctx, func() error {
		conn, last := s.conn, rand.Text()
		var received atomic.Int64
		stopped := make(chan error, 1)
		sending, stop := context.WithCancel(ctx)
		defer stop()
		go func() {
			_, err := io.Copy(conn, in)
			if err == nil {
				_, err = conn.Write(resp.AppendCommand([]byte("\r\n"), "ECHO", last))
			}
			if err == nil {
				err = awaitSilence(sending, &received, patience)
			}
			if err != nil {
				stopped <- err
				_ = conn.Close()
			}
		}()
		for failures := 0; ; received.Add(1) {
			reply, err := conn.Receive()
			switch {
			case err != nil && len(stopped) > 0:
				return <-stopped
			case err != nil:
				return fmt.Errorf("the connection ended after %d replies: %w", received.Load(), err)
			case reply.Text == last:
				_, err := fmt.Fprintf(s.out, "errors: %d, replies: %d\n", failures, received.Load())
				return err
			case reply.IsError():
				failures++
				if err := s.print(reply); err != nil {
					return err
				}
			}
		}
	})
}

// awaitSilence fails if a whole period passes without a reply.
func awaitSilence(ctx context.Context, received *atomic.Int64, period time.Duration) error {
	for before := int64(-1); before != received.Load(); {
		before = received.Load()
		select {
		case <-time.Tick(period):
		case <-ctx.Done():
			return nil
		}
	}
	return fmt.Errorf("no reply for %v after %d replies: the input may end inside a command", period, received.Load())
}

// SaveSnapshot writes the server's data to an RDB file, whole or not at all.
// The path "-" is the output.
func (s *Session) SaveSnapshot(ctx context.Context, path string, allowSave bool) error {
	snapshot, err := s.target.Snapshot(ctx, allowSave)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if path == "-" {
		_, err := io.Copy(s.out, snapshot)
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(os.FileMode(0o600)), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, snapshot); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
