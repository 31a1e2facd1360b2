package spec

import "time"

// ExpiryOption is one way to spell when something expires.
type ExpiryOption struct {
	Name     string
	unit     time.Duration
	absolute bool
}

// The four ways.
var (
	EX   = ExpiryOption{"EX", time.Second, false}
	PX   = ExpiryOption{"PX", time.Millisecond, false}
	EXAT = ExpiryOption{"EXAT", time.Second, true}
	PXAT = ExpiryOption{"PXAT", time.Millisecond, true}

	ExpiryOptions = []ExpiryOption{EX, PX, EXAT, PXAT}
)

// In returns the option's argument for this many seconds from now, by the
// server's clock.
func (o ExpiryOption) In(c *Client, seconds int) string {
	when := time.Duration(seconds) * time.Second
	if o.absolute {
		when += time.Duration(c.Now().UnixNano())
	}
	return Itoa(int64(when / o.unit))
}

// Expire makes a key's time run out, without touching it afterwards.
func (c *Client) Expire(key string) {
	c.Given("PEXPIRE", key, "1")
	c.Sleep(3 * time.Millisecond)
}

// BeInvalidExpiry expects a command's error for a time that is out of range.
func BeInvalidExpiry(command string) Shape {
	return BeError("ERR invalid expire time in '"+command+"' command").
		On(Redis62, BeError("ERR invalid expire time in "+command))
}

// Now returns the server's clock, from which to compute absolute expiry times.
func (c *Client) Now() time.Time {
	return time.Now().Add(c.trial.session.clockSkew())
}
