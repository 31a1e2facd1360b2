package modules

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Container(Describe, "MODULE")

func beLoadFailure() Shape {
	return BeError("ERR Error loading the extension. Please check the server logs.")
}

// listed returns what MODULE LIST says of a module, or no reply.
func listed(c *Client, name string) Reply {
	return c.Given("MODULE", "LIST").Find(HaveFields(Fields{"name": BeBulk(name)}))
}

var _ = Describe("MODULE LOAD", func() {
	It("adds the module's commands, in any letter case", func(c *Client) {
		c = launch(c)
		Expect(c.Do("MODULE", "LOAD", install(c, trie))).To(BeOK())
		c.Take(Gets("trie.insert k a", BeInt(1)), Gets("TRIE.CONTAINS k a", BeInt(1)))
	}, RESP2Only, Launches)

	It("refuses what does not load, and goes on", func(c *Client) {
		c = launch(c)
		path := install(c, trie)
		Expect(c.Do("MODULE", "LOAD", path+".missing")).To(beLoadFailure())
		Expect(c.Do("MODULE", "LOAD", path, "ENCODING", "9")).To(beLoadFailure())
		Expect(c.Do("TRIE.STATS")).To(BeErrorStarting("ERR unknown command"))
		Expect(c.Do("MODULE", "LOAD", path, "ENCODING", "1")).To(BeOK())
		Expect(c.Do("MODULE", "LOAD", path)).To(beLoadFailure())
		Expect(c.Do("TRIE.INSERT", "k", "a")).To(BeInt(1))
	}, RESP2Only, Launches)

	It("is off for clients unless enabled", func(c *Client) {
		c = c.Launch("--enable-module-command", "no").Connect()
		for _, subcommand := range []string{"LOAD", "LOADEX", "UNLOAD"} {
			Expect(c.Do("MODULE", subcommand, "nonesuch")).To(BeErrorStarting("ERR MODULE command not allowed."))
		}
	}, RESP2Only, Launches, Only(Since72), Label("protected"))
})

var _ = Describe("MODULE LOADEX", func() {
	It("passes on ARGS, and refuses a CONFIG that the module lacks", func(c *Client) {
		c = launch(c)
		path := install(c, trie)
		Expect(c.Do("MODULE", "LOADEX", path, "ARGS", "ENCODING", "9")).To(beLoadFailure())
		Expect(c.Do("MODULE", "LOADEX", install(c, myths), "CONFIG", "myths.nonesuch", "1")).To(beLoadFailure())
		Expect(c.Do("MODULE", "LOADEX", path, "ARGS", "ENCODING", "0")).To(BeOK())
		Expect(listed(c, trie).Field("args")).To(BeBulks("ENCODING", "0"))
	}, RESP2Only, Launches, Only(Since72))
})

var _ = Describe("MODULE LIST", func() {
	It("gives each module's name, version, path and arguments", func(c *Client) {
		c = hosting(c, myths)
		fields := Fields{"name": BeBulk(myths), "ver": BeInt(1)}
		if c.Is(Since72) {
			fields["path"], fields["args"] = BeBulkMatching(`/myths\.so$`), BeEmptyArray()
		}
		Expect(listed(c, myths)).To(HaveFields(fields))
		Expect(c.Do("INFO", "modules")).To(BeText("module:name=myths,ver=1,api=1,"))
	}, Launches)

	It("replies an array", func(c *Client) {
		Expect(c.Do("MODULE", "LIST")).To(BeArrayOfAtLeast(0, HaveFields(Fields{"name": BeAnyBulk(), "ver": BeAnyInt()})))
	})
})

var _ = Describe("MODULE UNLOAD", func() {
	const refusal = "ERR Error unloading module: "

	It("takes the commands away, until the next load", func(c *Client) {
		c = hosting(c, myths)
		c.Take(
			Gets("MODULE UNLOAD myths", BeOK()),
			Gets("DECRBYFLOAT k 1", BeErrorStarting("ERR unknown command")),
			Gets("MODULE UNLOAD myths", BeError(refusal+"no such module with that name")))
		c.Given("MODULE", "LOAD", c.Server().Dir()+"/myths.so")
		c.Take(Gets("DECRBYFLOAT k 1", BeBulk("-1")))
	}, RESP2Only, Launches)

	runsWith(trie, "refuses a module that has a data type",
		Gets("MODULE UNLOAD trie", BeError(refusal+"the module exports one or more module-side data types, can't unload")))

	It("refuses a module that has blocked a client", func(c *Client) {
		c = hosting(c, myths)
		c.Waiter("BLPOPRPUSH a b 0")
		Expect(c.Do("MODULE", "UNLOAD", myths)).To(BeErrorStarting(refusal + "the module has blocked clients."))
	}, RESP2Only, Launches)
})
