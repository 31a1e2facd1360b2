package spec

import "github.com/respgauge/respgauge/internal/resp"

// Info returns a field of INFO as a bulk string, or as an integer if it is one.
// It is no reply if the section lacks the field.
func (c *Client) Info(section, field string) Reply {
	reply := c.Given("INFO", section)
	text, found := resp.ParseInfo(reply.Value)[field]
	if !found {
		return reply.part(resp.Value{})
	}
	if n, isInt := resp.ParseInt(text); isInt {
		return reply.part(resp.Value{Kind: resp.Int, Int: n})
	}
	return reply.part(resp.Value{Kind: resp.Bulk, Text: text})
}

// Configure sets a parameter for the rest of the spec, which is skipped if the
// server will not have it.
func (c *Client) Configure(parameter, value string) {
	current := c.Do("CONFIG", "GET", parameter)
	if len(current.Items) != 2 {
		c.Skip("needs the parameter " + parameter)
	}
	// The keeper speaks first. Kvrocks asks a connection that has been silent for a password that was set meanwhile.
	c.server.settle()
	if c.Do("CONFIG", "SET", parameter, value).IsError() {
		c.Skip("needs CONFIG SET " + parameter)
	}
	c.Cleanup("CONFIG", "SET", parameter, current.Items[1].Text)
}

// Cleanup has a command sent after the spec, however it ends: the last first,
// on a connection that was opened before it.
func (c *Client) Cleanup(request ...string) {
	c.trial.needServerAlone()
	c.server.cleanups = append(c.server.cleanups, request)
}

// ExhaustMemory leaves the server no room for the rest of the spec, and no way to make any.
func (c *Client) ExhaustMemory() {
	c.Configure("maxmemory-policy", "noeviction")
	c.Configure("maxmemory", "1")
}

// OtherDB returns a connection to a second database, and its number. The spec
// is skipped if there is none, and its keys are removed from there too.
func (c *Client) OtherDB() (*Client, string) {
	there, db := c.Another(), c.server.UnusedDB()
	if there.Do("SELECT", db).IsError() {
		c.Skip("needs a second database")
	}
	c.LeavesKeysIn(db)
	return there, db
}

// LeavesKeysIn has the spec's keys removed from another database too.
func (c *Client) LeavesKeysIn(db string) {
	c.server.otherDBs = append(c.server.otherDBs, db)
}

// NeedsNoPassword skips the spec if connections have to log in.
func (c *Client) NeedsNoPassword() {
	if c.server.target.Auth() != nil {
		c.Skip("needs a server without a password")
	}
}
