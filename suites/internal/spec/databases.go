package spec

// OtherDB returns a connection to a second database, and its number. The spec
// is skipped if there is none, and its keys are removed from there too.
func (c *Client) OtherDB() (*Client, string) {
	db := "1"
	if c.server.DB() == db {
		db = "2"
	}
	there := c.Another()
	if there.Do("SELECT", db).IsError() {
		c.Skip("needs a second database")
	}
	c.server.otherDB = db
	return there, db
}
