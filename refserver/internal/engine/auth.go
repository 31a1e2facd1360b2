package engine

// ErrWrongPassword is the error for a failed login.
const ErrWrongPassword = Error("WRONGPASS invalid username-password pair or user is disabled.")

// Users decides who may log in, and as a Gate what each may do.
type Users interface {
	Gate
	// Allows is Admit for a question: it leaves no trace.
	Allows(client *Client, command *Command, request [][]byte) bool
	// Required reports whether a new connection has to log in.
	Required() bool
	// Check returns an error unless the client of the call may become user.
	Check(c *Call, user string, password []byte) error
	// CheckCertificate reports whether the client may become the user that its certificate names.
	CheckCertificate(client *Client, user string) bool
	// ReadsAllKeys reports whether the call may read keys that its arguments do not name.
	ReadsAllKeys(c *Call) bool
	// Knows reports whether a user exists.
	Knows(user string) bool
}

// noLogins is the Users of a server without users.
type noLogins struct{}

func (noLogins) Admit(*Call) error                       { return nil }
func (noLogins) Allows(*Client, *Command, [][]byte) bool { return true }
func (noLogins) Required() bool                          { return false }
func (noLogins) ReadsAllKeys(*Call) bool                 { return true }
func (noLogins) Knows(user string) bool                  { return user == DefaultUser }
func (noLogins) CheckCertificate(*Client, string) bool   { return false }
func (noLogins) Check(*Call, string, []byte) error       { return ErrWrongPassword }

// Login makes the client a user, if the password is right.
func (c *Call) Login(user string, password []byte) error {
	if err := c.Server.Users.Check(c, user, password); err != nil {
		return err
	}
	c.Client.User, c.Client.Authenticated = user, true
	return nil
}

// loginByCertificate is tls-auth-clients-user.
func (c *Client) loginByCertificate() {
	if c.server.Config.TLSAuthClientsUser != "CN" {
		return
	}
	if user := c.link.CommonName(); user != "" && c.server.Users.CheckCertificate(c, user) {
		c.User, c.Authenticated = user, true
	}
}

// NeedsAuth reports whether the client has yet to log in.
func (c *Client) NeedsAuth() bool {
	return !c.Authenticated && c.server.Users.Required()
}

// Enabled reports whether the value of one of the enable- directives covers the client.
func (c *Client) Enabled(who string) bool {
	return who == "yes" || who == "local" && c.link != nil && c.link.Loopback
}
