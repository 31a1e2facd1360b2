package engine

import (
	"fmt"

	"github.com/respgauge/respgauge/refserver/internal/transport"
)

var flagLetters = []struct {
	flag   ClientFlags
	letter string
}{{Tracking, "t"}, {TrackingBroken, "R"}, {TrackingBroadcast, "B"}, {ReadOnly, "r"}, {NoEvict, "e"}, {NoTouch, "T"}}

// String is a connected client's line in CLIENT LIST. Fields that describe
// Redis's C buffers have their nearest meaning here.
func (c *Client) String() string {
	if c.link == nil {
		return fmt.Sprintf("id=%d addr= laddr= fd=-1 db=%d user=%s", c.ID, c.DB.ID, c.User)
	}
	now, queued, queuedBytes, command, redirect := c.server.Time.Network(), -1, int64(0), "NULL", int64(-1)
	if tx := c.transaction; tx != nil {
		queued, queuedBytes = len(tx.queue), tx.bytes
	}
	if c.LastCommand != nil {
		command = c.LastCommand.Name
	}
	if c.Is(Tracking) {
		redirect = c.Redirect
	}
	events := "r"
	if c.outputSize() > 0 {
		events = "rw"
	}
	l, output := c.link, c.outputSize()
	backlog, inputRoom := l.backlog, l.inputRoom
	if l.dispatching && c.server.interruption == nil { // This is the goroutine that reads it.
		backlog, inputRoom = l.Requests.Buffered(), l.Requests.Size()
	}
	return fmt.Sprintf("id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d "+
		"multi=%d watch=%d qbuf=%d qbuf-free=%d argv-mem=%d multi-mem=%d "+
		"rbs=%d rbp=%d obl=%d oll=%d omem=%d omem-shared=0 omem-unshared=%d tot-mem=%d "+
		"events=%s cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s "+
		"io-thread=0 tot-net-in=%d tot-net-out=%d tot-cmds=%d read-events=%d avg-pipeline-len-sum=%d avg-pipeline-len-cnt=%d",
		c.ID, c.Addr, c.LocalAddr, l.Descriptor(), c.Name, c.Age(), int(now.Sub(c.LastActive).Seconds()), c.letters(), c.DB.ID,
		c.Channels, c.Patterns, c.ShardChannels,
		queued, len(c.watched), backlog, max(inputRoom-backlog, 0), c.requestSize(), queuedBytes,
		cap(c.reply.buf)+l.Spare(), max(l.replyPeak, len(c.reply.buf)), len(c.reply.buf), output/transport.ChunkSize, output, output, c.footprint()+int64(inputRoom-l.inputRoom),
		events, command, c.User, redirect, c.Protocol(), c.LibraryName, c.LibraryVersion,
		l.input.Bytes, l.Sent(), c.commands, l.input.Reads, l.input.Requests, l.input.Batches)
}

// Age returns the whole seconds since the client connected.
func (c *Client) Age() int64 {
	return int64(c.server.Time.Network().Sub(c.Created).Seconds())
}

// requestSize returns the bytes of the words of the command that the client runs or waits in.
func (c *Client) requestSize() (size int) {
	request := c.postponed
	if c.wait != nil {
		request = c.wait.request
	} else if c.running > 0 {
		request = c.server.calls[0].Request
	}
	for _, word := range request {
		size += len(word)
	}
	return size
}

// Unix reports whether the client came through the Unix socket.
func (c *Client) Unix() bool {
	return c.link != nil && c.link.Unix
}

// Secure reports whether the client came through TLS.
func (c *Client) Secure() bool {
	return c.link != nil && c.link.Secure()
}

func (c *Client) letters() string {
	var letters string
	add := func(letter string, applies bool) {
		if applies {
			letters += letter
		}
	}
	add("O", c.Is(Monitor))
	add("S", c.Is(Replica))
	add("M", c.Is(Primary))
	add("P", c.Subscribed())
	add("x", c.transaction != nil)
	add("b", c.Blocked() || c.postponed != nil)
	add("d", c.watchTouched)
	add("c", c.closing)
	add("U", c.link.Unix)
	for _, f := range flagLetters {
		add(f.letter, c.Is(f.flag))
	}
	add("N", letters == "")
	return letters
}
