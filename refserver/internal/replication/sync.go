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

func (n *Node) syncCommand(c *engine.Call) error {
	r, err := n.applicant(c.Client)
	if r != nil {
		n.sendSnapshot(r)
	}
	return err
}

func (n *Node) psync(c *engine.Call) error {
	id := string(c.Args[0])
	if len(c.Args) > 2 && engine.Is(c.Args[2], "FAILOVER") {
		if err := n.takeOver(id); err != nil {
			return err
		}
	}
	r, err := n.applicant(c.Client)
	if r == nil {
		return err
	}
	next, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	r.acknowledges = true
	if missed, found := n.since(id, next); found {
		n.resume(r, missed)
		return nil
	}
	if id != "?" {
		n.stats.notResumed++
	}
	n.sendSnapshot(r)
	return nil
}

// applicant returns neither a replica nor an error for a request to be ignored.
func (n *Node) applicant(client *engine.Client) (*replica, error) {
	switch {
	case client.Is(engine.Replica|engine.Monitor|engine.Primary) || client.Local():
		return nil, nil
	case n.caller(client).withoutKeys && !n.caller(client).snapshotOnly:
		return nil, engine.Error("ERR rdb-filter-only needs rdb-only, since writes cannot follow a part of the data")
	case n.failover != nil:
		return nil, engine.Error("NOMASTERLINK Can't SYNC while failing over")
	case n.upstream != nil && !n.upstream.Up:
		return nil, engine.Error("NOMASTERLINK Can't SYNC while not connected with my master")
	}
	return n.caller(client), nil
}

func (n *Node) resume(r *replica, missed []byte) {
	n.stats.resumed++
	n.stats.bytesOut += int64(len(missed))
	n.add(r, online)
	status := "CONTINUE"
	if r.takesNewID {
		status += " " + n.id
	}
	r.client.Push().Status(status)
	r.send(missed)
}

// sendSnapshot never writes the server's own RDB file.
func (n *Node) sendSnapshot(r *replica) {
	server := n.server
	n.stats.fullSyncs++
	if n.upstream == nil && !r.snapshotOnly {
		if n.backlog == nil {
			n.beginHistory(n.server.NewID(), n.offset) // The offset has not counted the writes so far.
		}
		n.record()
	}
	n.add(r, receiving)
	if r.acknowledges {
		r.client.Push().Status(fmt.Sprintf("FULLRESYNC %s %d", n.id, n.offset))
	}
	image := n.saver.Take()
	if r.withoutKeys {
		image.Keys.DBs, image.Position = nil, snapshot.Position{}
	}
	if r.withoutFunctions {
		image.Sources = nil
	}
	marked, dir := r.takesEndMark && server.Config.ReplDisklessSync, server.Config.Dir
	out, mark := impatientWriter{server, r.client, n.server.Config.ReplTimeout.Duration()}, server.NewID()
	server.Go(func() {
		defer image.Release()
		var err error
		if marked {
			err = sendWithEndMark(server.Context(), out, image, mark)
		} else {
			err = sendWithLength(server.Context(), out, image, dir)
		}
		server.Do(func() {
			if err != nil {
				server.Log.Warn("cannot send a snapshot", "client", r.client.Addr, "cause", err)
			}
			r.ackedAt, r.client.LastActive = server.Time.Network(), server.Time.Network()
			r.sent(err == nil, marked)
		})
	})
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

func sendWithEndMark(ctx context.Context, w io.Writer, image *snapshot.Image, mark string) error {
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
	if err := image.Write(ctx, io.MultiWriter(file, &heartbeat{w, time.Now()}), false); err != nil {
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

// heartbeat turns work on a file into an empty line each second, so that the
// replica that waits for the file does not give up.
type heartbeat struct {
	replica io.Writer
	last    time.Time
}

func (h *heartbeat) Write(data []byte) (n int, err error) {
	if time.Since(h.last) >= time.Second {
		h.last = time.Now()
		_, err = io.WriteString(h.replica, "\n")
	}
	return len(data), err
}
