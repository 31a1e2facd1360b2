package engine

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/transport"
)

// Client is the state of one connection, or of a local caller of commands.
// A part that keeps more about clients holds a map, and is a ClientObserver.
type Client struct {
	ID int64
	// Addr and LocalAddr are the two ends, as CLIENT LIST spells them.
	Addr, LocalAddr string
	// DB is the selected database. To look keys up for the client, use Call.DB.
	DB      *keyspace.DB
	Flags   ClientFlags
	Replies ReplyMode

	Name, LibraryName, LibraryVersion string

	User          string
	Authenticated bool
	// Caller is the client on whose behalf a local client acts, if any.
	Caller *Client
	// Withheld are those who do not get the effects of its commands.
	Withheld Audience

	// Channels, Patterns and ShardChannels count its subscriptions.
	Channels, Patterns, ShardChannels int
	// Redirect is the ID of the client that gets its invalidations, or zero.
	Redirect int64
	// Held is the bytes that a part keeps to send it later.
	Held int

	Created, LastActive time.Time
	LastCommand         *Command

	server   *Server
	link     *link // nil for a local client
	reply    Reply
	pushes   Reply // held back while reply is incomplete
	running  int   // how many of its handlers are in progress
	unsent   bool  // it is in ClientList.unsent
	closing  bool  // it runs no more commands
	closed   bool
	measured int64 // its share of ClientMemory.Normal
	commands int64 // how many it has run, with those of its scripts

	replaying    bool         // its commands come from a log or a primary
	unreplayable *ReplayError // the first that the Replay in progress has met

	transaction  *transaction
	watched      map[dbKey]bool // whether each key existed
	watchTouched bool
	wait         *wait
	postponed    [][]byte // a request that waits for a pause to end
	fault        *Fault   // what is to befall that request
}

// ClientFlags are a client's roles and modes.
type ClientFlags uint16

// The flags of a client.
const (
	Replica ClientFlags = 1 << iota
	Primary
	Monitor
	NoEvict
	NoTouch
	ReadOnly
	// Asking lets the next command, or transaction, use a slot that is being imported.
	Asking
	Tracking
	TrackingBroadcast
	TrackingBroken
	// Script marks the local client through which scripts call commands.
	Script
)

// ReplyMode is the state of CLIENT REPLY.
type ReplyMode uint8

// The modes of reply.
const (
	RepliesOn ReplyMode = iota
	RepliesOff
	// RepliesSkipNext becomes RepliesSkipped for the length of the next command.
	RepliesSkipNext
	RepliesSkipped
)

// DefaultUser is who a client is until it logs in as another.
const DefaultUser = "default"

// newClient returns a local client if conn is nil.
func (s *Server) newClient(conn *transport.Conn) *Client {
	now := s.Time.Network()
	c := &Client{server: s, DB: s.Keys.DBs()[0], User: DefaultUser, Created: now, LastActive: now}
	c.reply.client, c.pushes.client = c, c
	if conn != nil {
		c.ID, c.link = conn.ID, &link{Conn: conn}
		c.Addr, c.LocalAddr = conn.Addrs()
	}
	return c
}

// Closed reports whether the client is gone.
func (c *Client) Closed() bool {
	return c.closed
}

// Is reports whether the client has any of the flags.
func (c *Client) Is(flags ClientFlags) bool {
	return c.Flags&flags != 0
}

// Set turns flags on or off.
func (c *Client) Set(flags ClientFlags, on bool) {
	c.Flags &^= flags
	if on {
		c.Flags |= flags
	}
}

// Local reports whether the client has no connection.
func (c *Client) Local() bool {
	return c.link == nil
}

// Subscribed reports whether the client has a subscription of any kind.
func (c *Client) Subscribed() bool {
	return c.Channels+c.Patterns+c.ShardChannels > 0
}

// Type returns normal, master, slave or pubsub.
func (c *Client) Type() string {
	switch {
	case c.Is(Primary):
		return "master"
	case c.Is(Replica):
		return "slave"
	case c.Subscribed():
		return "pubsub"
	default:
		return "normal"
	}
}

// Protocol returns 2 or 3.
func (c *Client) Protocol() int {
	if c.reply.resp3 {
		return 3
	}
	return 2
}

// SetProtocol chooses RESP2 or RESP3.
func (c *Client) SetProtocol(version int) {
	c.reply.resp3 = version == 3
}

// Push returns where to write a message that answers none of the client's
// commands, or answers one in spite of CLIENT REPLY OFF. Write it whole, at
// once. If the client is running a command, the message follows the reply.
func (c *Client) Push() *Reply {
	c.sendSoon()
	if c.running == 0 && !c.dispatching() {
		return &c.reply
	}
	c.pushes.resp3 = c.reply.resp3
	return &c.pushes
}

func (c *Client) dispatching() bool {
	return c.link != nil && c.link.dispatching
}

func (c *Client) flushPushes() {
	if len(c.pushes.buf) > 0 && !c.overflowed() {
		c.reply.buf = append(c.reply.buf, c.pushes.buf...)
		c.pushes.discard()
	}
}

func (c *Client) sendSoon() {
	if !c.unsent && c.link != nil {
		c.unsent = true
		c.server.Clients.unsent = append(c.server.Clients.unsent, c)
	}
}

// spendAsking ends the effect of ASKING once the command after it is over.
func (c *Client) spendAsking() {
	if c.Is(Asking) && c.transaction == nil && c.wait == nil && c.postponed == nil &&
		(c.LastCommand == nil || c.LastCommand.Name != "asking") {
		c.Set(Asking, false)
	}
}

// Reset returns the client to the state of a new connection.
func (c *Client) Reset() {
	c.Discard()
	for _, observer := range c.server.ClientObservers {
		observer.ResetClient(c)
	}
	c.Flags &= Replica | Primary | Script
	c.Replies = RepliesOn
	c.DB = c.server.Keys.DBs()[0]
	c.SetProtocol(2)
	c.Name, c.User = "", DefaultUser
	c.Authenticated = c.link == nil || !c.server.Users.Required()
}

// Quit closes the connection once the replies so far have been sent. For other
// clients it is gone at once, or when its command ends.
func (c *Client) Quit() {
	c.closing = true
	if c.link == nil {
		return
	}
	if c.running == 0 {
		c.detach()
	}
	c.link.Wake()
}

// Kill closes the connection now, unless the client is running a command, whose
// reply it still gets.
func (c *Client) Kill() {
	if c.running > 0 || c.link == nil {
		c.Quit()
		return
	}
	c.detach()
	c.link.Abort()
}

// detach removes every trace of the client from the server.
func (c *Client) detach() {
	if c.closed {
		return
	}
	c.closing, c.closed = true, true
	delete(c.server.Clients.byID, c.ID)
	c.server.Clients.memory.Normal -= c.measured
	c.link.Unwatch()
	c.leaveQueues()
	c.Reset()
}
