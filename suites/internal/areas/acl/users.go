package acl

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

const (
	// username is short, so that the errors that quote it can be stated whole.
	username = "respgauge"
	// secretHash is the SHA-256 of "secret".
	secretHash = "2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b"
)

// setUser makes the spec's user if need be, and applies rules, read as by Line.
func setUser(c *Client, rules string) Reply {
	c.Cleanup("ACL", "DELUSER", username)
	return c.Line("ACL SETUSER " + username + " " + rules)
}

// logIn returns a connection of a user with these rules and no channels but theirs.
func logIn(c *Client, rules string) *Client {
	Expect(setUser(c, "reset on >secret resetchannels "+rules)).To(BeOK())
	user := c.Another()
	Expect(user.Do("AUTH", username, "secret")).To(BeOK())
	return user
}

func beBadRule(rule, why string) Shape {
	return BeErrorStarting("ERR Error in ACL SETUSER modifier '" + rule + "': " + why)
}

var _ = Describe("ACL SETUSER", func() {
	// passwords declares a spec of who gets in after some rules.
	passwords := func(rule, rules string, replies map[string]Shape) {
		It(rule, func(c *Client) {
			Expect(setUser(c, rules)).To(BeOK())
			for password, reply := range replies {
				Expect(c.Another().Do("AUTH", username, password)).To(reply)
			}
		})
	}
	in, out := BeOK(), BeWrongPassword()
	passwords("makes a user that is off", ">secret", map[string]Shape{"secret": out})
	passwords("makes a user that has no way in", "on", map[string]Shape{"": out})
	passwords("adds passwords", "ON >secret >second", map[string]Shape{"secret": in, "second": in, "SECRET": out})
	passwords("removes a password", "on >secret >second <secret", map[string]Shape{"secret": out, "second": in})
	passwords("adds a password by its hash", "on #"+secretHash, map[string]Shape{"secret": in, secretHash: out})
	passwords("removes a password by its hash", "on >secret !"+secretHash, map[string]Shape{"secret": out})
	passwords("lets any password in with nopass", "on >secret nopass", map[string]Shape{"any": in})
	passwords("ends nopass with a password", "on nopass >secret", map[string]Shape{"any": out, "secret": in})
	passwords("ends nopass and all passwords with resetpass", "on nopass resetpass", map[string]Shape{"any": out})
	passwords("starts afresh with reset", "on >secret reset on >second", map[string]Shape{"secret": out, "second": in})
	passwords("takes RESET and NOPASS in upper case", "on >secret RESET ON NOPASS", map[string]Shape{"any": in})
	passwords("takes RESETPASS in upper case", "on >secret RESETPASS", map[string]Shape{"secret": out})
	passwords("takes OFF in upper case", "on >secret OFF", map[string]Shape{"secret": out})

	It("refuses a wrong rule and says why", func(c *Client) {
		for _, wrong := range [][2]string{
			{"everything", "Syntax error"},
			{"+nosuch", "Unknown command or category name in ACL"},
			{"+@nosuch", "Unknown command or category name in ACL"},
			{"<unknown", "The password you are trying to remove from the user does not exist"},
			{"#abc", "The password hash must be exactly 64 characters"},
			{"~late", "Adding a pattern after the * pattern (or the 'allkeys' flag)"},
			{"&late", "Adding a pattern after the * pattern (or the 'allchannels' flag)"},
		} {
			Expect(setUser(c, "~* &* "+wrong[0])).To(beBadRule(wrong[0], wrong[1]))
		}
		Expect(c.Do("ACL", "GETUSER", username)).To(BeNull())
	})

	It("refuses a wrong selector, right or subcommand", func(c *Client) {
		Expect(setUser(c, "(+get ~*")).To(BeError("ERR Unmatched parenthesis in acl selector starting at '(+get'."))
		Expect(setUser(c, "(on)")).To(beBadRule("(on)", "Syntax error"))
		Expect(setUser(c, "%X~a")).To(beBadRule("%X~a", "Syntax error"))
		Expect(setUser(c, "+config|nosuch")).To(beBadRule("+config|nosuch", "Unknown command"))
	}, Only(Since72))

	It("refuses a space in a name or a pattern", func(c *Client) {
		Expect(c.Do("ACL", "SETUSER", "a b")).To(BeError("ERR Usernames can't contain spaces or null characters"))
		Expect(setUser(c, `"~a b"`)).To(beBadRule("~a b", "Syntax error"))
	})

	It("applies all its rules or none", func(c *Client) {
		user := logIn(c, "+ping")
		Expect(setUser(c, "-ping wrong")).To(beBadRule("wrong", "Syntax error"))
		Expect(user.Do("PING")).To(BeStatus("PONG"))
	})

	It("changes at once what a connection may do, but off does not end it", func(c *Client) {
		user := logIn(c, "+ping")
		setUser(c, "off +echo")
		Expect(user.Do("ECHO", "a")).To(BeBulk("a"))
		Expect(user.Do("PING")).To(BeStatus("PONG"))
		setUser(c, "-ping")
		Expect(user.Do("PING")).To(beDeniedCommand("ping"))
	})
})

var _ = Describe("ACL GETUSER", func() {
	It("shows flags, hashes and permissions", func(c *Client) {
		setUser(c, "on >secret ~a* ~b resetchannels &c* +get")
		Expect(c.Do("ACL", "GETUSER", username)).To(HaveFields(Fields{
			"flags":     BeSet("on", "sanitize-payload").Before("redis 7.2.0", BeSet("on")).On(Redis62, BeSet("on")),
			"passwords": BeBulks(secretHash),
			"commands":  BeBulk("-@all +get"),
			"keys":      BeBulk("~a* ~b").On(Redis62, BeBulks("a*", "b")),
			"channels":  BeBulk("&c*").On(Redis62, BeBulks("c*")),
		}))
	})

	It("shows the rules that still count, in their order", func(c *Client) {
		setUser(c, "nopass skip-sanitize-payload +set allcommands -@admin +config|get -GET +config %R~a %W~a %W~b (+get ~c &d)")
		Expect(c.Do("ACL", "GETUSER", username)).To(HaveFields(Fields{
			"flags":     BeSet("off", "nopass", "skip-sanitize-payload"),
			"commands":  BeBulk("+@all -@admin -get +config"),
			"keys":      BeBulk("~a %W~b"),
			"channels":  BeBulk(""),
			"selectors": BeArray(HaveFields(Fields{"commands": BeBulk("-@all +get"), "keys": BeBulk("~c"), "channels": BeBulk("&d")})),
		}))
	}, Only(Since72))

	It("shows the channels that acl-pubsub-default gave", func(c *Client) {
		c.Configure("acl-pubsub-default", "allchannels")
		setUser(c, "")
		Expect(c.Do("ACL", "GETUSER", username).Field("channels")).To(BeBulk("&*").On(Redis62, BeBulks("*")))
	})
})

var _ = Describe("ACL LIST", func() {
	It("gives a line for each user, with hashes for passwords", func(c *Client) {
		setUser(c, "on >secret ~a* resetchannels &c +get")
		Expect(c.Do("ACL", "LIST")).To(BeArray(BeBulkMatching("^user default on "), BeBulkMatching(
			`^user respgauge on (sanitize-payload )?#`+secretHash+` ~a\* (resetchannels )?&c (alldbs )?-@all \+get$`)))
	})
})

var _ = Describe("ACL USERS", func() {
	It("names each user", func(c *Client) {
		setUser(c, "")
		Expect(c.Do("ACL", "USERS")).To(BeBulks("default", username))
	})
})

var _ = Describe("ACL WHOAMI", func() {
	Typical(Nothing, "ACL WHOAMI", BeAnyBulk())

	It("follows AUTH and RESET, but not a failed login", func(c *Client) {
		user := logIn(c, "+@all")
		Expect(user.Do("AUTH", "nosuch", "secret")).To(BeWrongPassword())
		Expect(user.Do("ACL", "WHOAMI")).To(BeBulk(username))
		user.Given("RESET")
		user.LogIn()
		Expect(user.Do("ACL", "WHOAMI")).To(BeBulk("default"))
	})

	It("follows the AUTH of HELLO", func(c *Client) {
		setUser(c, "on >secret +@all")
		Expect(c.Do("HELLO", "3", "AUTH", username, "wrong")).To(BeWrongPassword())
		c.Given("HELLO", "3", "AUTH", username, "secret")
		Expect(c.Do("ACL", "WHOAMI")).To(BeBulk(username))
	})
})

var _ = Describe("ACL DELUSER", func() {
	Refuses("the default user", Nothing, BeError("ERR The 'default' user cannot be removed"), "ACL DELUSER default")

	It("counts the users that existed, and closes their connections", func(c *Client) {
		user := logIn(c, "+@all")
		Expect(c.Do("ACL", "DELUSER", username, "nosuch", username)).To(BeInt(1))
		user.ExpectClosed()
		Expect(c.Do("AUTH", username, "secret")).To(BeWrongPassword())
	})

	It("answers a user who deletes itself before it closes", func(c *Client) {
		user := logIn(c, "+@all")
		Expect(user.Do("ACL", "DELUSER", username)).To(BeInt(1))
		user.ExpectClosed()
	})
})

var _ = Describe("ACL CAT", func() {
	Refuses("an unknown category", Nothing, BeError("ERR Unknown category 'nosuch'"), "ACL CAT nosuch")

	It("lists the categories", func(c *Client) {
		Expect(c.Given("ACL", "CAT").Texts()).To(ContainElements("keyspace", "read", "write", "sortedset", "admin", "dangerous", "scripting"))
	})

	It("has a category for arrays", func(c *Client) {
		Expect(c.Given("ACL", "CAT").Texts()).To(ContainElement("array"))
	}, Only(Redis88))
})

var _ = Describe("ACL GENPASS", func() {
	Refuses("a size out of range", Nothing, BeErrorStarting("ERR ACL GENPASS argument must be the number of bits"),
		"ACL GENPASS 0", "ACL GENPASS -1", "ACL GENPASS 4097")
	Refuses("a size that is no integer", Nothing, BeNotInteger(), "ACL GENPASS many")

	It("gives 256 new bits each time", func(c *Client) {
		first := c.Do("ACL", "GENPASS")
		Expect(first).To(BeBulkMatching("^[0-9a-f]{64}$"))
		Expect(c.Do("ACL", "GENPASS")).NotTo(BeBulk(first.Text))
	})
})

var _ = Container(Describe, "ACL")
