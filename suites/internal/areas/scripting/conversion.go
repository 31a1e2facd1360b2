package scripting

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("returned value", func() {
	returns("is an integer for a number, without its fraction", examples{
		{"return 42", BeInt(42)},
		{"return {3.99, -3.99, 2 ^ 53}", BeArray(BeInt(3), BeInt(-3), BeInt(int64(1<<53)))},
	})
	returns("is a bulk string for a string", examples{{`return '1\0\r\n'`, BeBulk("1\x00\r\n")}, {"return ''", BeBulk("")}})
	returns("is 1 for true and null for false", examples{{"return true", BeInt(1)}, {"return false", BeNull()}})
	returns("is a boolean after setresp(3)", examples{
		{"redis.setresp(3) return {true, false}", BeArray(BeBool(true), BeBool(false))},
		{"return true", BeInt(1)},
	})
	returns("is null for what RESP lacks", examples{{"return nil", BeNull()}, {"return type", BeNull()}, {"return cjson.null", BeNull()}})
	returns("is the first of several", examples{{"return 1, 2", BeInt(1)}})
	returns("is an array up to the first nil", examples{
		{"return {1, 'a', {2, {}}}", BeArray(BeInt(1), BeBulk("a"), BeArray(BeInt(2), BeEmptyArray()))},
		{"return {1, false, 3, nil, 5}", BeArray(BeInt(1), BeNull(), BeInt(3))},
		{"return {1, name = 'x'}", BeInts(1)},
	})
	returns("is a status for the field ok", examples{
		{"return {ok = 'FINE'}", BeStatus("FINE")},
		{`return {ok = 'a\r\nb'}`, BeStatus("a  b")},
		{"return {ok = 1, 2}", BeInts(2)},
		{"return redis.status_reply('FINE')", BeStatus("FINE")},
	})
	returns("is an error for the field err", examples{
		{"return {err = 'MINE went wrong', ok = 'x'}", BeError("MINE went wrong")},
		{"return {1, {err = 'MINE went wrong'}}", BeArray(BeInt(1), BeError("MINE went wrong"))},
		{"return redis.error_reply('MINE went wrong')", BeError("MINE went wrong")},
		{"return redis.error_reply('word')", BeError("ERR word").On(Redis62, BeError("word"))},
	})
	returns("is a double, a map or a set for those fields", examples{
		{"return {double = 1.5}", BeDouble("1.5")},
		{"return {map = {a = 1, b = 'x'}}", BeMapOf(BeBulk("a"), BeInt(1), BeBulk("b"), BeBulk("x"))},
		{"return {set = {a = true, b = true}}", BeSet("a", "b")},
	})
	returns("is a big number or verbatim text for those fields", examples{
		{"return {big_number = '123456789012345678901234567890'}", BeBigNumber("123456789012345678901234567890")},
		{"return {verbatim_string = {format = 'txt', string = 'hi'}}", BeText("^hi$")},
	}, Only(Since72))
})

var _ = Describe("redis.call", func() {
	// sees declares a spec of one script, with the sample at its key.
	sees := func(rule string, sample Sample, script string, reply Shape) {
		It(rule, func(c *Client, key string) {
			c.Fill(sample, key)
			Expect(c.Do("EVAL", script, "1", key)).To(reply)
		})
	}
	const resp3 = "redis.setresp(3) "
	sees("gives a number for an integer and a string for a bulk", AString,
		"return {type(redis.call('INCR', KEYS[1])), type(redis.call('GET', KEYS[1]))}", BeBulks("number", "string"))
	sees("gives a table for a status", Nothing, "return redis.call('SET', KEYS[1], 'v').ok", BeBulk("OK"))
	sees("gives false for a null", Nothing,
		"return {tostring(redis.call('GET', KEYS[1])), tostring(redis.call('MGET', KEYS[1])[1])}", BeBulks("false", "false"))
	sees("speaks RESP2 whatever the client does", AZSet,
		"return {redis.call('ZSCORE', KEYS[1], 'b'), #redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')}", BeArray(BeBulk("2"), BeInt(6)))
	sees("gives nil for a null in RESP3", Nothing, resp3+"return type(redis.call('GET', KEYS[1]))", BeBulk("nil"))
	sees("gives a map in RESP3", AHash, resp3+"return redis.call('HGETALL', KEYS[1]).map.b", BeBulk("2"))
	sees("gives a set in RESP3", ASet, resp3+"return tostring(redis.call('SMEMBERS', KEYS[1]).set.b)", BeBulk("true"))
	sees("gives a double in RESP3", AZSet, resp3+"return redis.call('ZSCORE', KEYS[1], 'b').double + 1", BeInt(3))
	sees("passes a RESP3 reply on in the client's protocol", AHash,
		resp3+"return redis.call('HGETALL', KEYS[1])", BeMap("a", "1", "b", "2", "c", "3"))
	sees("ends the script with a command's error", AList, getScript+" and 1",
		BeErrorStarting("WRONGTYPE Operation against a key").On(Redis62, beLuaError("WRONGTYPE Operation against a key")))
	sees("gives pcall the text of a command's error", AList,
		"return select(2, pcall(redis.call, 'GET', KEYS[1]))", BeBulkMatching("^WRONGTYPE "))

	returns("spells a number with all its digits", examples{
		{"redis.call('SET', KEYS[1], 1700000000000001) " + getScript, BeBulk("1700000000000001")},
		{"redis.call('SET', KEYS[1], -2.5) " + getScript, BeBulk("-2.5")},
	})
	returns("takes a command in any letter case", examples{{"return redis.call('pInG')", BeStatus("PONG")}})
	returns("refuses a malformed call", examples{
		{"return redis.call()", beLuaError("Please specify at least one argument")},
		{"return redis.call('SET', KEYS[1], {})", beLuaError("arguments must be strings or integers")},
		{"return redis.call('SET', KEYS[1], nil)", beLuaError("arguments must be strings or integers")},
		{"return select(2, pcall(redis.call, 'NOSUCH'))", BeBulkMatching("Unknown (Redis )?command called from")},
		{"return redis.call('GET')", beLuaError("Wrong number of args calling")},
	})
	returns("refuses commands that are not for scripts", examples{
		{"return redis.call('MULTI')", beLuaError("command is not allowed from script")},
		{"return redis.call('SUBSCRIBE', 'c')", beLuaError("command is not allowed from script")},
		{"return redis.call('EVAL', 'return 1', 0)", beLuaError("command is not allowed from script")},
	})
})

var _ = Describe("redis.pcall", func() {
	It("gives an error as a table, and the script goes on", func(c *Client, key string) {
		c.Fill(AList, key)
		Expect(c.Do("EVAL", "return redis.pcall('GET', KEYS[1]).err", "1", key)).To(BeBulkMatching("^WRONGTYPE "))
		Expect(c.Do("EVAL", "return redis.pcall('GET', KEYS[1])", "1", key)).To(BeWrongType())
		Expect(c.Do("EVAL", "redis.pcall('NOSUCH') return redis.pcall('LLEN', KEYS[1])", "1", key)).To(BeInt(3))
	})
})

var _ = Describe("redis table", func() {
	returns("computes SHA-1", examples{
		{"return redis.sha1hex('abc')", BeBulk("a9993e364706816aba3e25717850c26c9cd0d89d")},
		{"return redis.sha1hex()", beLuaError("wrong number of arguments")},
	})
	returns("logs at four levels", examples{
		{"return {redis.LOG_DEBUG, redis.LOG_VERBOSE, redis.LOG_NOTICE, redis.LOG_WARNING}", BeInts(0, 1, 2, 3)},
		{"return redis.log(redis.LOG_DEBUG, 'a', 1)", BeNull()},
		{"return redis.log(redis.LOG_DEBUG)", beLuaError("requires two arguments or more")},
		{"return redis.log(4, 'a')", BeErrorMatching("ERR", "Invalid (debug|log) level")},
	})
	returns("refuses a protocol but 2 and 3", examples{{"redis.setresp(4)", beLuaError("RESP version must be 2 or 3")}})
	returns("has the audiences of effects", examples{
		{"return {redis.REPL_NONE, redis.REPL_AOF, redis.REPL_REPLICA, redis.REPL_SLAVE, redis.REPL_ALL}", BeInts(0, 1, 2, 2, 3)},
		{"return redis.replicate_commands()", BeInt(1)},
		{"redis.set_repl(4)", beLuaError("Invalid replication flags")},
	})
	returns("gives the version as text and as a number", examples{{
		"local n = redis.REDIS_VERSION_NUM return string.format('%d.%d.%d', n / 65536, n / 256 % 256, n % 256) == redis.REDIS_VERSION",
		BeInt(1),
	}}, Only(Since72))
	returns("takes an error's code from a table that is raised", examples{
		{"error({err = 'MINE went wrong'})", BeErrorStarting("MINE went wrong")},
	}, Only(Since72))
}, RESP2Only)

var _ = Describe("sandbox", func() {
	beMissing := func(name string) Shape { return beLuaError("nonexistent global variable '" + name + "'") }
	beReadOnly := beLuaError("Attempt to modify a readonly table")
	beNoGlobal := beReadOnly.On(Redis62, beLuaError("attempted to create global variable"))

	returns("makes a missing global an error", examples{{"return missing", beMissing("missing")}})
	returns("lets no script make a global", examples{{"x = 1", beNoGlobal}, {"function f() end", beNoGlobal}})
	returns("has no way to files or processes", examples{
		{"return io", beMissing("io")},
		{"return require", beMissing("require")},
		{"return dofile", beMissing("dofile")},
		{"return loadfile", beMissing("loadfile")},
		{"return os.execute", beMissing("os").On(Since74|Valkey91, BeNull())},
	})
	returns("has a clock that advances", examples{
		{"local start = os.clock(); for i = 1, 1e7 do if os.clock() > start then return 1 end end", BeInt(1)},
	}, Only(Since74|Valkey91))
	// Redis 6.2 would allow these. Each writes what is there, so that a server that does is not left broken.
	returns("lets no script change the libraries", examples{
		{"redis.call = redis.call", beReadOnly},
		{"redis = redis", beReadOnly},
		{"rawset(_G, 'redis', redis)", beReadOnly},
		{"setmetatable(_G, getmetatable(_G))", beReadOnly},
		// Setting a field that is absent to nil leaves a server that allows it unchanged.
		{"getmetatable('').x = nil", beReadOnly.Before("redis 7.2.11 7.4.6 8.0.4 8.2.2", BeNull())},
		{"table.insert(cjson, nil)", beReadOnly},
	}, Only(Since72))
}, RESP2Only)
