package scripting

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("EVAL", func() {
	Typical(AString, `EVAL "`+getScript+`" 1 $key`, BeBulk("10"))
	Refuses("a count of keys that is no integer", Nothing, BeNotInteger(), `EVAL "return 1" one`, `EVAL "return 1" 1.0 $key`)
	Refuses("a negative count of keys", Nothing, BeError("ERR Number of keys can't be negative"), `EVAL "return 1" -1`)
	Refuses("more keys than arguments", Nothing, BeError("ERR Number of keys can't be greater than number of args"),
		`EVAL "return 1" 2 $key`, `EVAL "return 1" `+MaxInt)
	Refuses("a script that does not compile", Nothing,
		BeErrorStarting("ERR Error compiling script (new function): user_script:"), `EVAL "return 1 +" 0`, `EVAL "'open" 0`)

	It("parts KEYS from ARGV, byte for byte", func(c *Client, key, other string) {
		Expect(c.Do("EVAL", "return {KEYS, ARGV}", "2", key, other, Binary, "", "10")).
			To(BeArray(BeBulks(key, other), BeBulks(Binary, "", "10")))
		Expect(c.Do("EVAL", "return {#KEYS, #ARGV}", "0")).To(BeInts(0, 0))
	})

	It("keeps the writes made before an error", func(c *Client, key string) {
		Expect(c.Do("EVAL", "redis.call('SET', KEYS[1], 'v') error('stop')", "1", key)).To(beLuaError("stop"))
		Expect(c.Do("GET", key)).To(BeBulk("v"))
	})

	It("names the line of an error", func(c *Client) {
		Expect(c.Do("EVAL", "local n = 1\r\n\nerror('stop')", "0")).To(beLuaError("user_script:3: stop"))
	})

	It("trips a WATCH by what it writes, not by what it declares", func(c *Client, key string) {
		for script, reply := range map[string]Shape{getScript: BeEmptyArray(), setScript: BeNullArray()} {
			c.Given("WATCH", key)
			c.Another().Given("EVAL", script, "1", key, "v")
			c.Given("MULTI")
			Expect(c.Do("EXEC")).To(reply)
		}
	})

	It("wakes blocked clients in order, and only once it has ended", func(c *Client, key string) {
		first, second := c.Waiter("BLPOP $key 0"), c.Waiter("BLPOP $key 0")
		Expect(c.Do("EVAL", "redis.call('RPUSH', KEYS[1], 'a', 'b') return redis.call('LLEN', KEYS[1])", "1", key)).To(BeInt(2))
		Expect(first.Receive()).To(BeBulks(key, "a"))
		Expect(second.Receive()).To(BeBulks(key, "b"))
	}, Label("blocking"))

	It("does not block in a blocking command", func(c *Client, key string) {
		Expect(c.Do("EVAL", "return redis.call('BLPOP', KEYS[1], 0)", "1", key)).To(BeNull())
	}, Only(Since72))

	It("lets no key expire while it runs", func(c *Client, key string) {
		Expect(c.Do("EVAL", "redis.call('SET', KEYS[1], 'v', 'PX', 1) for i = 1, 1000000 do end "+getScript, "1", key)).To(BeBulk("v"))
	}, RESP2Only)

	It("runs in the caller's database, and leaves the caller there", func(c *Client, key string) {
		there, _ := c.OtherDB()
		c.Given("SET", key, "first")
		Expect(there.Do("EVAL", getScript, "1", key)).To(BeNull())
		Expect(there.Do("EVAL", "redis.call('SELECT', ARGV[1]) "+getScript, "1", key, c.Server().DB())).To(BeBulk("first"))
		Expect(there.Do("GET", key)).To(BeNull())
	})

	It("publishes", func(c *Client, key string) {
		listener := c.Another()
		listener.Given("SUBSCRIBE", key)
		Expect(c.Do("EVAL", "return redis.call('PUBLISH', ARGV[1], 'm')", "0", key)).To(BeInt(1))
		Expect(listener.Receive()).To(BeMessage(key, "m"))
	})
})

var _ = Describe("EVALSHA", func() {
	Refuses("a digest of no script", Nothing, beNoScript(), "EVALSHA "+unknownSHA+" 0", "EVALSHA short 0")

	It("runs a script that EVAL has run, by its SHA-1 in either case", func(c *Client) {
		const sha = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db"
		c.Given("EVAL", "return 1", "0")
		Expect(c.Do("EVALSHA", sha, "0")).To(BeInt(1))
		Expect(c.Another().Do("EVALSHA", strings.ToUpper(sha), "0")).To(BeInt(1))
	})

	It("passes keys and arguments", func(c *Client, key string) {
		sha := c.Given("SCRIPT", "LOAD", setScript).Text
		Expect(c.Do("EVALSHA", sha, "1", key, "v")).To(BeOK())
		Expect(c.Do("GET", key)).To(BeBulk("v"))
		Expect(c.Do("EVALSHA", sha, "-1")).To(BeError("ERR Number of keys can't be negative"))
	})
})

var _ = Describe("EVAL_RO", func() {
	Typical(AString, `EVAL_RO "`+getScript+`" 1 $key`, BeBulk("10"))
	Refuses("a write", AString, beRefusedWrite(), `EVAL_RO "`+setScript+`" 1 $key v`)
	Refuses("to publish", Nothing, beRefusedWrite().Before("redis 7.0.4", BeInt(0)), `EVAL_RO "return redis.call('PUBLISH', ARGV[1], 'm')" 0 $key`)
	Refuses("a shebang without no-writes", Nothing, beNotReadOnly(), `EVAL_RO "#!lua\nreturn 1" 0`)
})

var _ = Describe("EVALSHA_RO", func() {
	Refuses("a digest of no script", Nothing, beNoScript(), "EVALSHA_RO "+unknownSHA+" 0")

	It("reads but does not write", func(c *Client, key string) {
		c.Given("SET", key, "old")
		Expect(c.Do("EVALSHA_RO", c.Given("SCRIPT", "LOAD", setScript).Text, "1", key, "new")).To(beRefusedWrite())
		Expect(c.Do("EVALSHA_RO", c.Given("SCRIPT", "LOAD", getScript).Text, "1", key)).To(BeBulk("old"))
	})
})

var _ = Describe("shebang", func() {
	returns("is followed by the script, whose lines keep their numbers", examples{
		{"#!lua\nreturn 1", BeInt(1)},
		{"#!lua flags=allow-oom,allow-stale,no-cluster,allow-cross-slot-keys\n" + setScript, BeOK()},
		{"#!lua flags=\nerror('stop')", beLuaError("user_script:2: stop")},
	})
	returns("is refused if malformed", examples{
		{"#!lua", BeError("ERR Invalid script shebang")},
		{"#!lua flags=fast\nreturn 1", BeError("ERR Unexpected flag in script shebang: fast")},
		{"#!lua name=x\nreturn 1", BeError("ERR Unknown lua shebang option: name=x")},
		{"#!js\nreturn 1", BeError("ERR Unexpected engine in script shebang: #!js").
			On(Valkey91, BeError("ERR Could not find scripting engine 'js'"))},
	})
	returns("forbids writes with no-writes", examples{
		{"#!lua flags=no-writes\n" + setScript, beRefusedWrite()},
		{"#!lua flags=no-writes\n" + getScript, BeNull()},
	})

	It("decides what runs when memory is full", func(c *Client, key string) {
		c.ExhaustMemory()
		Expect(c.Do("EVAL", "#!lua\nreturn 1", "0")).To(BeErrorStarting("OOM "))
		Expect(c.Do("EVAL", "#!lua flags=no-writes\nreturn 1", "0")).To(BeInt(1))
		Expect(c.Do("EVAL", "#!lua flags=allow-oom\n"+setScript, "1", key, "v")).To(BeOK())
	})

	It("leaves a script without one to be judged at its first write", func(c *Client, key string) {
		c.Given("SET", key, "old")
		c.ExhaustMemory()
		Expect(c.Do("EVAL", setScript, "1", key, "new")).To(BeErrorStarting("OOM command not allowed"))
		Expect(c.Do("EVAL", getScript, "1", key)).To(BeBulk("old"))
		Expect(c.Do("EVAL", "redis.call('DEL', KEYS[1]) "+setScript, "1", key, "new")).To(BeOK())
	})
}, Only(Since72))
