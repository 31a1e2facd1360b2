package engine

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Call is one run of a command. It and its arguments are reused once the
// handler returns, so copy what must be kept.
type Call struct {
	// Args are the arguments after the name of the command or subcommand.
	Args [][]byte
	// Request is every word as it was sent, and ends with Args.
	Request [][]byte
	// DB is the client's selected database, as the client sees it.
	DB      *keyspace.DB
	Reply   *Reply
	Client  *Client
	Server  *Server
	Command *Command

	// Retry says that the command had blocked and is being run again.
	Retry bool
	// Err and Duration are the outcome, for a CallObserver.
	Err      error
	Duration time.Duration

	replyMark  int   // where its reply begins
	changes    int64 // what it added to WriteFeed.Count
	changed    bool  // it wrote to a key
	propagated bool  // its handler chose what to log
}

// Now returns the Unix time in milliseconds. It stands still for the length of
// a command, a transaction or a script.
func (c *Call) Now() int64 {
	return c.Server.Keys.Now
}

// Rand returns the source of random choices.
func (c *Call) Rand() *rand.Rand {
	return c.Server.Keys.Rand
}

// Limits returns what a new value is made with.
func (c *Call) Limits() *value.Limits {
	return c.Server.Keys.Limits
}

// LongestString is what the keyspace can hold, since it keeps a length in 32 bits.
const LongestString = math.MaxUint32

// CheckStringLength refuses to make a string longer than proto-max-bulk-len.
func (c *Call) CheckStringLength(length int64) error {
	if length < 0 || length > c.MaxStringLength() {
		return Error("ERR string exceeds maximum allowed size (proto-max-bulk-len)")
	}
	return nil
}

// MaxStringLength returns proto-max-bulk-len, which does not bind a log or a primary.
func (c *Call) MaxStringLength() int64 {
	if c.Replayed() {
		return LongestString
	}
	return min(c.Server.Config.ProtoMaxBulkLen, LongestString)
}

// ParseDB returns the database that an argument gives the number of.
func (c *Call) ParseDB(arg []byte) (*keyspace.DB, error) {
	id, err := Int32(arg)
	if err != nil {
		return nil, err
	}
	return c.OtherDB(id)
}

const errNoSuchDB = Error("ERR DB index is out of range")

// OtherDB returns a database by its number, as the client sees it.
func (c *Call) OtherDB(id int) (*keyspace.DB, error) {
	db, err := c.Server.DB(id)
	if err != nil {
		return nil, err
	}
	return db.For(c.DB.Access()), nil
}

// DB returns a database by its number, as the server itself sees it now.
func (s *Server) DB(id int) (*keyspace.DB, error) {
	if id < 0 || id >= len(s.Keys.DBs()) {
		return nil, errNoSuchDB
	}
	return s.view(id), nil
}

func (s *Server) view(id int) *keyspace.DB {
	return s.Keys.DBs()[id].For(s.Access(nil))
}

// Access decides how keys now look to a client, or to the server itself if that is nil.
func (s *Server) Access(c *Client) (access keyspace.Access) {
	var flags ClientFlags
	if c != nil {
		flags = c.Principal().Flags
	}
	if flags&NoTouch != 0 {
		access = keyspace.NoTouch
	}
	switch paused := s.Pause.StopsWrites(); {
	case s.loading || flags&Primary != 0:
		return access | keyspace.KeepExpired
	case s.Replica && c != nil && !s.Config.ReplicaReadOnly && !paused:
		return access | keyspace.DropExpiredOnWrite
	case s.Replica || paused:
		return access | keyspace.HideExpired
	default:
		return access | keyspace.DropExpired
	}
}

// Traffic returns the bytes of the request and of its reply, or zeros until a blocked
// command is over. It is for CallObserver.AfterCall.
func (c *Call) Traffic() (in, out int64) {
	if c.Client.Blocked() {
		return 0, 0
	}
	var room [24]byte
	size := len(resp.AppendHeader(room[:0], resp.Array, int64(len(c.Request))))
	for _, word := range c.Request {
		size += len(resp.AppendHeader(room[:0], resp.Bulk, int64(len(word)))) + len(word) + len("\r\n")
	}
	return int64(size), int64(max(c.Reply.Mark()-c.replyMark, 0))
}
