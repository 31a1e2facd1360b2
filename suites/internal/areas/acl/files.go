package acl

import (
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// refusedWithoutFile spares a server that has an ACL file, which is the user's.
func refusedWithoutFile(line string) {
	It("is refused without an ACL file", func(c *Client) {
		if file := c.Do("CONFIG", "GET", "aclfile"); len(file.Items) == 2 && file.Items[1].Text != "" {
			c.Skip("needs a server without an ACL file")
		}
		Expect(c.Line(line)).To(BeErrorMatching("ERR", "instance is not configured to use an ACL file"))
	})
}

const (
	openDefault = "user default on nopass ~* &* +@all\n"
	reader      = "user respgauge on >secret ~* +get\n"
)

// withFile starts a server on an ACL file, and returns a way to change that.
func withFile(c *Client, text string) (admin *Client, rewrite func(text string), directives []string) {
	c.NeedsNoPassword()
	server := c.Launch()
	path := filepath.Join(server.Dir(), "users.acl")
	rewrite = func(text string) { Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed()) }
	rewrite(text)
	directives = []string{"--aclfile", path}
	return server.Restart(directives...), rewrite, directives
}

func expectReader(c *Client) {
	user := c.Another()
	Expect(user.Do("AUTH", username, "secret")).To(BeOK())
	Expect(user.Line("GET $key")).To(BeNull())
	Expect(user.Line("SET $key v")).To(beDeniedCommand("set"))
}

var _ = Describe("ACL LOAD", func() {
	refusedWithoutFile("ACL LOAD")

	It("replaces all users, or none if a line is wrong", func(c *Client) {
		admin, rewrite, _ := withFile(c, openDefault+"\n"+reader)
		expectReader(admin)
		rewrite(openDefault + "user newcomer on\nuser broken +nosuch\n")
		Expect(admin.Do("ACL", "LOAD")).To(BeErrorMatching("ERR", `users\.acl:3: .*no change to the previously active ACL rules`))
		Expect(admin.Do("ACL", "USERS")).To(BeBulks("default", username))

		user := admin.Another()
		user.Given("AUTH", username, "secret")
		rewrite(openDefault + "user newcomer on\r\n")
		Expect(admin.Do("ACL", "LOAD")).To(BeOK())
		Expect(admin.Do("ACL", "USERS")).To(BeBulks("default", "newcomer"))
		user.ExpectClosed()
	}, RESP2Only, Launches)

	It("keeps the connections of a user who remains, under the new rules", func(c *Client) {
		admin, rewrite, _ := withFile(c, openDefault+reader)
		user := admin.Another()
		user.Given("AUTH", username, "secret")
		rewrite(openDefault + "user " + username + " on >secret ~* +set\n")
		Expect(admin.Do("ACL", "LOAD")).To(BeOK())
		Expect(user.Line("SET $key v")).To(BeOK())
		Expect(user.Line("GET $key")).To(beDeniedCommand("get"))
	}, RESP2Only, Launches, Only(Since74))
})

var _ = Describe("ACL SAVE", func() {
	refusedWithoutFile("ACL SAVE")

	It("keeps users for the next start", func(c *Client) {
		admin, _, directives := withFile(c, "")
		admin.GivenLines("ACL SETUSER respgauge on >secret ~* +get")
		Expect(admin.Do("ACL", "SAVE")).To(BeOK())
		expectReader(admin.Server().Restart(directives...))
	}, RESP2Only, Launches)
})

var _ = Describe("user directive", func() {
	It("makes a user at the start", func(c *Client) {
		expectReader(c.Launch("--user", username, "on", ">secret", "~*", "+get").Connect())
	}, RESP2Only, Launches)
})

var _ = Describe("default user", func() {
	It("has requirepass for its password, and can be turned off", func(c *Client) {
		c.NeedsNoPassword()
		server := c.Launch()
		admin := server.Connect()
		admin.GivenLines("CONFIG SET requirepass secret")
		Expect(admin.Do("ACL", "GETUSER", "default").Field("passwords")).To(BeBulks(secretHash))

		admin.GivenLines("ACL SETUSER default >second")
		for _, password := range []string{"secret", "second"} {
			stranger := server.ConnectBare()
			Expect(stranger.Do("PING")).To(BeNoAuth())
			Expect(stranger.Do("AUTH", password)).To(BeOK())
		}

		admin.GivenLines("ACL SETUSER default nopass off")
		stranger := server.ConnectBare()
		Expect(stranger.Do("PING")).To(BeNoAuth())
		Expect(stranger.Do("AUTH", "default", "secret")).To(BeWrongPassword())
	}, RESP2Only, Launches)
})
