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
	return fmt.Sprintf("id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d "+
		"multi=%d qbuf=%d qbuf-free=0 argv-mem=0 multi-mem=%d rbs=%d rbp=%d obl=%d oll=%d omem=%d tot-mem=%d "+
		"events=%s cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s",
		c.ID, c.Addr, c.LocalAddr, c.link.Descriptor(), c.Name,
		int(now.Sub(c.Created).Seconds()), int(now.Sub(c.LastActive).Seconds()), c.letters(), c.DB.ID,
		c.Channels, c.Patterns, c.ShardChannels, queued, c.link.backlog, queuedBytes,
		cap(c.reply.buf), len(c.reply.buf), len(c.reply.buf), c.outputSize()/transport.ChunkSize, c.outputSize(), c.Memory(),
		events, command, c.User, redirect, c.Protocol(), c.LibraryName, c.LibraryVersion)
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
