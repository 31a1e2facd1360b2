package replication

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// replica is a client that follows the server, or has said how it would.
type replica struct {
	client *engine.Client
	host   string
	port   int64
	// takesEndMark says that it can read a snapshot of a length not known ahead.
	takesEndMark bool
	snapshotOnly bool

	state         state
	acknowledged  bool
	stream        engine.Stream
	held          []byte // the writes that it cannot be sent yet
	stopFollowing func()
}

type state uint8

const (
	greeting state = iota
	receiving
	// A replica finds the end mark only as the last bytes of a read, so nothing
	// may follow the mark until it has acknowledged.
	awaitingAck
	online
)

// fullSync never writes the server's own RDB file.
func fullSync(c *engine.Call) error {
	if c.Client.Is(engine.Replica|engine.Monitor) || c.Client.Local() {
		return nil
	}
	server, p := c.Server, part.Of(c.Server)
	r := p.replica(c.Client)
	p.syncs++
	r.state = receiving
	c.Client.Set(engine.Replica, true)
	c.Client.Replies = engine.RepliesOff

	image := snapshot.Take(server)
	if !r.snapshotOnly {
		r.stopFollowing = server.FollowEffects(r.follow)
	}
	marked, dir := r.takesEndMark, server.Config.String("dir")
	out := impatientWriter{server, r.client, time.Duration(server.Config.Int("repl-timeout")) * time.Second}
	server.Go(func() {
		defer image.Release()
		var err error
		if marked {
			err = sendWithEndMark(server.Context(), out, image)
		} else {
			err = sendWithLength(server.Context(), out, image, dir)
		}
		server.Do(func() {
			if err != nil {
				server.Log.Warn("cannot send a snapshot", "client", r.client.Addr, "cause", err)
			}
			r.sent(err == nil, marked)
		})
	})
	return nil
}

// impatientWriter drops a client that stops reading, which would otherwise keep
// its snapshot in memory for good.
type impatientWriter struct {
	server  *engine.Server
	client  *engine.Client
	timeout time.Duration
}

func (w impatientWriter) Write(data []byte) (int, error) {
	timer := time.AfterFunc(w.timeout, func() { w.server.Do(w.client.Kill) })
	defer timer.Stop()
	return w.client.Write(data)
}

func sendWithEndMark(ctx context.Context, w io.Writer, image *snapshot.Image) error {
	mark := engine.NewID()
	if _, err := io.WriteString(w, "$EOF:"+mark+"\r\n"); err != nil {
		return err
	}
	if err := image.Write(ctx, w, false); err != nil {
		return err
	}
	_, err := io.WriteString(w, mark)
	return err
}

// sendWithLength learns the length by way of a file that has no name.
func sendWithLength(ctx context.Context, w io.Writer, image *snapshot.Image, dir string) error {
	file, err := os.CreateTemp(dir, "temp-sync-*.rdb")
	if err != nil {
		return err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	if err := image.Write(ctx, file, false); err != nil {
		return err
	}
	image.Release()
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "$%d\r\n", size); err != nil {
		return err
	}
	_, err = io.Copy(w, io.NewSectionReader(file, 0, size))
	return err
}

func (r *replica) sent(whole, marked bool) {
	switch {
	case !whole || r.snapshotOnly:
		r.client.Quit()
	case marked && !r.acknowledged:
		r.state = awaitingAck
	default:
		r.goOnline()
	}
}

// acknowledge can come before sent, since the two arrive on different goroutines.
func (r *replica) acknowledge() {
	r.acknowledged = true
	if r.state == awaitingAck {
		r.goOnline()
	}
}

func (r *replica) goOnline() {
	r.state = online
	_ = r.client.Push().Raw(r.held)
	r.held = nil
}

func (r *replica) follow(effects *engine.Effects) {
	if r.state == online {
		_ = r.client.Push().Raw(r.stream.Append(nil, effects))
		return
	}
	r.held = r.stream.Append(r.held, effects)
	if r.client.OverOutputLimit(len(r.held)) {
		r.client.DropForOutput()
	}
}
