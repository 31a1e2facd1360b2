package server

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Container(Describe, "COMMAND")

func beStatusSet(words string) Shape {
	return BeSetOf(Mapped(strings.Fields(words), BeStatus)...)
}

// entry is what clients read of a command in order to route it.
type entry struct {
	name                     string
	arity, first, last, step int
	flags, categories        string
}

var entries = []entry{
	{"get", 2, 1, 1, 1, "readonly fast", "@read @string @fast"},
	{"mset", -3, 1, -1, 2, "write denyoom", "@write @string @slow"},
	{"rename", 3, 1, 2, 1, "write", "@keyspace @write @slow"},
	{"zadd", -4, 1, 1, 1, "write denyoom fast", "@write @sortedset @fast"},
	{"zunionstore", -4, 1, 1, 1, "write denyoom movablekeys", "@write @sortedset @slow"},
	{"dbsize", 1, 0, 0, 0, "readonly fast", "@keyspace @read @fast"},
}

func (e entry) expect(c *Client, reply Reply) {
	shapes := []Shape{
		BeBulk(e.name), BeInt(e.arity), beStatusSet(e.flags), BeInt(e.first), BeInt(e.last), BeInt(e.step), beStatusSet(e.categories),
	}
	if c.Is(Since72) {
		// Tips, key specifications and subcommands.
		shapes = append(shapes, BeAnything(), BeAnything(), BeSetOf())
	}
	Expect(reply).To(BeArray(shapes...))
}

func expectForms(commands Reply) {
	set := BeKind(resp.Array).InRESP3(BeKind(resp.Set))
	for _, command := range commands.Elements() {
		subcommands := BeSetOf()
		if len(command.Item(9).Items) > 0 {
			subcommands = BeKind(resp.Array)
		}
		Expect(command).To(BeArray(BeAnyBulk(), BeAnyInt(), set, BeAnyInt(), BeAnyInt(), BeAnyInt(), set, set, set, subcommands))
		expectForms(command.Item(9))
	}
}

var _ = Describe("COMMAND", func() {
	It("describes as many commands as COUNT says", func(c *Client) {
		all := c.Do("COMMAND")
		Expect(all).To(BeKind(resp.Array))
		Expect(c.Do("COMMAND", "COUNT")).To(BeInt(len(all.Items)))
		get := slices.IndexFunc(all.Elements(), func(command Reply) bool { return command.Item(0).Text == "get" })
		entries[0].expect(c, all.Item(get))
	})

	It("gives every command and subcommand the same form", func(c *Client) {
		all := c.Do("COMMAND")
		Expect(all).To(BeArrayOfAtLeast(1, BeKind(resp.Array)))
		expectForms(all)
	}, Only(Since72))
})

var _ = Describe("COMMAND COUNT", func() {
	Typical(Nothing, "COMMAND COUNT", BeIntAtLeast(1))
})

var _ = Describe("COMMAND INFO", func() {
	for _, command := range entries {
		It("describes "+command.name, func(c *Client) {
			reply := c.Do("COMMAND", "INFO", "nonesuch", strings.ToUpper(command.name))
			Expect(reply).To(BeArray(BeNull(), BeKind(resp.Array)))
			command.expect(c, reply.Item(1))
		})
	}

	It("gives key specifications and tips", func(c *Client) {
		mset := c.Given("COMMAND", "INFO", "mset").Item(0)
		Expect(mset.Item(7)).To(BeSet("request_policy:multi_shard", "response_policy:all_succeeded"))
		Expect(mset.Item(8)).To(BeSetOf(HaveFields(Fields{
			"flags":        beStatusSet("OW update"),
			"begin_search": HaveFields(Fields{"type": BeBulk("index"), "spec": HaveFields(Fields{"index": BeInt(1)})}),
			"find_keys": HaveFields(Fields{
				"type": BeBulk("range"),
				"spec": HaveFields(Fields{"lastkey": BeInt(-1), "keystep": BeInt(2), "limit": BeInt(0)}),
			}),
		})))
	}, Only(Since72))

	It("describes subcommands", func(c *Client) {
		reply := c.Given("COMMAND", "INFO", "object|encoding", "object")
		Expect(reply.Item(0).Item(0)).To(BeBulk("object|encoding"))
		Expect(reply.Item(0).Item(3)).To(BeInt(2))
		Expect(reply.Item(1).Item(9)).To(BeArrayOf(5, BeKind(resp.Array)))
	}, Only(Since72))
})

var _ = Describe("COMMAND LIST", func() {
	Refuses("an unknown or unfinished filter", Nothing, BeSyntaxError(), "COMMAND LIST FILTERBY COLOR red", "COMMAND LIST FILTERBY PATTERN")

	It("names commands and subcommands", func(c *Client) {
		reply := c.Do("COMMAND", "LIST")
		Expect(reply).To(BeArrayOfAtLeast(1, BeAnyBulk()))
		Expect(reply.Texts()).To(ContainElements("get", "command", "command|list"))
	})
})

var (
	_ = describeKeyFinder("COMMAND GETKEYS")
	_ = describeKeyFinder("COMMAND GETKEYSANDFLAGS")
)

func describeKeyFinder(command string) bool {
	return Describe(command, func() {
		Refuses("an unknown command", Nothing, BeError("ERR Invalid command specified"), command+" nonesuch a")
		Refuses("a wrong number of arguments", Nothing, BeError("ERR Invalid number of arguments specified for command"), command+" GET a b")
		Refuses("a command without keys", Nothing, BeError("ERR The command has no key arguments"), command+" ECHO a")
	})
}
