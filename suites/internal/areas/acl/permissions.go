package acl

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

func beDeniedCommand(name string) Shape {
	return BeError("NOPERM User "+username+" has no permissions to run the '"+name+"' command").
		On(Redis62, BeErrorStarting("NOPERM this user has no permissions to run the"))
}

func beDeniedKey() Shape {
	return BeError("NOPERM No permissions to access a key").
		On(Redis62, BeError("NOPERM this user has no permissions to access one of the keys used as arguments"))
}

func beDeniedChannel() Shape {
	old := BeError("NOPERM this user has no permissions to access one of the channels used as arguments")
	return BeError("NOPERM No permissions to access a channel").Before("redis 7.2.0", old).On(Redis62, old)
}

// attempts are lines that a user sends in order, and their replies.
type attempts []struct {
	line  string
	reply Shape
}

func permits(rule, rules string, each attempts, traits ...Trait) {
	It(rule, func(c *Client) {
		user := logIn(c, rules)
		for _, attempt := range each {
			Expect(user.Line(attempt.line)).To(attempt.reply)
		}
	}, traits...)
}

var allowed = BeAnything()

var _ = Describe("command rules", func() {
	permits("allow nothing at first, but for logging in", "~*", attempts{
		{"PING", beDeniedCommand("ping")}, {"GET $key", beDeniedCommand("get")}, {"AUTH respgauge secret", BeOK()},
	})
	permits("keep a denied command from running", "~* +GET", attempts{{"SET $key v", beDeniedCommand("set")}, {"get $key", BeNull()}})
	permits("take categories", "~* +@list +@set -@write", attempts{
		{"LLEN $key", allowed}, {"SCARD $key", allowed}, {"LPOP $key", beDeniedCommand("lpop")}, {"GET $key", beDeniedCommand("get")},
	})
	permits("let the last rule decide", "~* allcommands -@string +get +del -del", attempts{
		{"GET $key", allowed}, {"INCR $key", beDeniedCommand("incr")}, {"DEL $key", beDeniedCommand("del")}, {"LLEN $key", allowed},
	})
	permits("are all taken back by nocommands", "~* +@all nocommands", attempts{{"GET $key", beDeniedCommand("get")}})
	permits("may be in upper case", "ALLKEYS ALLCOMMANDS -@STRING", attempts{{"DEL $key", allowed}, {"GET $key", beDeniedCommand("get")}})
	permits("are all taken back by NOCOMMANDS in upper case", "~* +@all NOCOMMANDS", attempts{{"GET $key", beDeniedCommand("get")}})
	permits("allow one subcommand", "+client|id", attempts{{"CLIENT ID", allowed}, {"CLIENT GETNAME", beDeniedCommand("client|getname")}})
	permits("deny one subcommand", "+client -client|id", attempts{
		{"CLIENT ID", beDeniedCommand("client|id")}, {"CLIENT GETNAME", allowed},
	}, Only(Since72))
	permits("allow one first argument", "+select|0", attempts{{"SELECT 0", BeOK()}, {"SELECT 1", beDeniedCommand("select")}})
	permits("come after the check of arity", "", attempts{{"GET", BeArityError("get")}})
})

var _ = Describe("key rules", func() {
	permits("are globs", "+@all ~$key:* ~$other", attempts{
		{"GET $key:1", allowed}, {"GET $other", allowed}, {"GET $other:1", beDeniedKey()}, {"PING", allowed},
	})
	permits("cover every key of a command, and no other argument", "+@all ~$key*", attempts{
		{"MSET $key v $other v", beDeniedKey()}, {"EXISTS $key", BeInt(0)}, {"MSET $key $other", BeOK()},
		{"RENAME $key $other", beDeniedKey()}, {"ZUNIONSTORE $key:1 2 $key:2 $other", beDeniedKey()},
		{"XREAD COUNT 1 STREAMS $other 0", beDeniedKey()}, {"SORT $key:1 STORE $other", beDeniedKey()},
		{`EVAL "return 1" 1 $other`, beDeniedKey()}, {"OBJECT ENCODING $other", beDeniedKey()},
	})
	permits("are taken back by resetkeys", "+@all allkeys resetkeys", attempts{{"GET $key", beDeniedKey()}})
	permits("tell reading from writing", "+@all %R~$key %W~$other", attempts{
		{"GET $key", allowed}, {"SET $key v", beDeniedKey()}, {"DEL $key", beDeniedKey()},
		{"SET $other 1", allowed}, {"GET $other", beDeniedKey()}, {"INCR $other", beDeniedKey()},
		{"COPY $key $other", allowed}, {"COPY $other $key", beDeniedKey()},
	}, Only(Since72))
	permits("follow what an option does", "+@all %R~$key %W~$other", attempts{
		{"SET $other v GET", beDeniedKey()}, {"BITFIELD $key GET u8 0", allowed}, {"BITFIELD $key SET u8 0 1", beDeniedKey()},
	}, Only(Since72))
	permits("show metadata for either right", "+@all %W~$key", attempts{
		{"STRLEN $key", allowed}, {"TYPE $key", allowed}, {"TYPE $other", beDeniedKey()},
	}, Only(Since72))
	permits("keep the patterns of SORT from a user who may not read every key", "+@all ~$key*", attempts{
		{"SORT $key BY $key:*", BeError("ERR BY option of SORT denied due to insufficient ACL permissions.")},
		{"SORT_RO $key GET $key:*", BeError("ERR GET option of SORT denied due to insufficient ACL permissions.")},
		{"SORT $key BY nosort", allowed},
	}, Only(Since72))
	permits("allow the patterns of SORT to a user who may", "+@all %R~*", attempts{{"SORT $key BY $key:* GET $key:*", allowed}}, Only(Since72))

	It("apply again when a blocked command wakes", func(c *Client, key string) {
		waiter := logIn(c, "+@all ~*").Wait("BLPOP $key 0")
		setUser(c, "resetkeys")
		c.Given("RPUSH", key, "a")
		Expect(waiter.Receive()).To(beDeniedKey())
		Expect(c.Do("LLEN", key)).To(BeInt(1))
	}, Only(Since72))
})

var _ = Describe("channel rules", func() {
	permits("are globs for channels", "+@all &$key:*", attempts{
		{"PUBLISH $key:1 m", allowed}, {"PUBLISH $other m", beDeniedChannel()},
		{"SUBSCRIBE $key:1 $other", beDeniedChannel()}, {"UNSUBSCRIBE $other", allowed}, {"SUBSCRIBE $key:1", allowed},
	})
	permits("must equal a pattern", "+@all &$key:*", attempts{{"PSUBSCRIBE $key:1*", beDeniedChannel()}, {"PSUBSCRIBE $key:*", allowed}})
	permits("cover shard channels, which are no keys", "+@all &$key", attempts{
		{"SPUBLISH $key m", allowed}, {"SPUBLISH $other m", beDeniedChannel()}, {"SSUBSCRIBE $other", beDeniedChannel()},
	})
	permits("allow everything with allchannels", "+@all allchannels", attempts{{"PUBLISH $key m", allowed}})

	It("disconnect a subscriber who loses a channel, and no other", func(c *Client, key, other string) {
		loser, keeper := logIn(c, "+@all &*"), logIn(c, "+@all &*")
		loser.Given("SUBSCRIBE", other)
		keeper.Given("SUBSCRIBE", key)
		setUser(c, "resetchannels &$key")
		loser.ExpectClosed()
		Expect(c.Do("PUBLISH", key, "m")).To(BeInt(1))
		Expect(keeper.Receive()).To(BeMessage(key, "m"))
	}, Only(Since72))
})

var _ = Describe("selectors", func() {
	permits("each allow a whole command or nothing", `+get ~$key "(+set +mget ~$other)" (+mget ~$third)`, attempts{
		{"GET $key", allowed}, {"SET $other v", allowed}, {"MGET $third", allowed},
		{"GET $other", beDeniedKey()}, {"SET $key v", beDeniedKey()}, {"MGET $other $third", beDeniedKey()},
		{"DEL $key", beDeniedCommand("del")},
	})
	permits("are removed by clearselectors", "+ping (+echo) clearselectors", attempts{{"PING", allowed}, {"ECHO a", beDeniedCommand("echo")}})
}, Only(Since72))

var _ = Describe("database rules", func() {
	permits("limit a user to some databases", "+@all ~* db=0", attempts{
		{"SELECT 0", BeOK()}, {"SELECT 1", BeErrorMatching("NOPERM", "database")},
	})
}, Only(Valkey91), First(AddedIn("valkey 9.1.0")))

var _ = Describe("transactions", func() {
	permits("are doomed by a denial", "+@all ~$key", attempts{
		{"MULTI", BeOK()}, {"SET $key v", BeQueued()}, {"SET $other v", beDeniedKey()},
		{"EXEC", BeErrorStarting("EXECABORT ")}, {"EXISTS $key", BeInt(0)},
	})

	It("are checked again at EXEC", func(c *Client, key string) {
		user := logIn(c, "+@all ~*")
		user.GivenLines("MULTI", "INCR $key", "GET $key")
		setUser(c, "-incr")
		Expect(user.Do("EXEC")).To(BeArray(BeErrorStarting("NOPERM ACLs rules changed between the moment"), BeNull()))
	})
})

var _ = Describe("scripts", func() {
	beDenied := BeErrorStarting("ERR ACL failure in script: ").On(Redis62, BeErrorMatching("ERR", "The user executing the script can't"))
	permits("may do only what their caller may", "+@all -set ~$key &$key", attempts{
		{`EVAL "return redis.call('GET', ARGV[1])" 0 $key`, BeNull()},
		{`EVAL "return redis.call('GET', ARGV[1])" 0 $other`, beDenied},
		{`EVAL "return redis.call('SET', ARGV[1], 'v')" 0 $key`, beDenied},
		{`EVAL "return redis.call('PUBLISH', ARGV[1], 'm')" 0 $other`, beDenied},
	})
	permits("can ask with acl_check_cmd", "+@all -set ~$key", attempts{
		{`EVAL "return redis.acl_check_cmd('GET', ARGV[1])" 0 $key`, BeInt(1)},
		{`EVAL "return redis.acl_check_cmd('GET', ARGV[1])" 0 $other`, BeNull()},
		{`EVAL "return redis.acl_check_cmd('SET', ARGV[1], 'v')" 0 $key`, BeNull()},
		{`EVAL "return redis.acl_check_cmd('NOSUCH')" 0`, BeErrorStarting("ERR Invalid command passed to")},
	}, Only(Since72))
})

var _ = Describe("ACL DRYRUN", func() {
	Refuses("an unknown user", Nothing, BeError("ERR User 'nosuch' not found"), "ACL DRYRUN nosuch PING")
	Refuses("an unknown command", Nothing, BeError("ERR Command 'nosuch' not found"), "ACL DRYRUN default nosuch")
	Refuses("a command with too few arguments", Nothing, BeArityError("get"), "ACL DRYRUN default GET")

	It("names what would be denied, and runs nothing", func(c *Client, key, other string) {
		setUser(c, "+set +publish ~$key")
		beDenial := func(of string) Shape {
			return BeBulk("User respgauge has no permissions to "+of).Before("redis 7.2.0", BeBulk("This user has no permissions to "+of))
		}
		Expect(c.Do("ACL", "DRYRUN", username, "SET", key, "v")).To(BeOK())
		Expect(c.Do("ACL", "DRYRUN", username, "GET", key)).To(beDenial("run the 'get' command"))
		Expect(c.Do("ACL", "DRYRUN", username, "SET", other, "v")).To(beDenial("access the '" + other + "' key"))
		Expect(c.Do("ACL", "DRYRUN", username, "PUBLISH", key, "m")).To(beDenial("access the '" + key + "' channel"))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
})
