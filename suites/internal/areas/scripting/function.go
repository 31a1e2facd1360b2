package scripting

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// library returns the source of a library with one function.
func library(name, function, body string) string {
	return "#!lua name=" + name + "\nredis.register_function('" + function + "', function(KEYS, ARGV) " + body + " end)"
}

// load makes these the only libraries, for the rest of the spec.
func load(c *Client, sources ...string) {
	c.Given("FUNCTION", "FLUSH")
	c.Cleanup("FUNCTION", "FLUSH")
	for _, source := range sources {
		c.Given("FUNCTION", "LOAD", source)
	}
}

const readOnlyLibrary = `#!lua name=reader
redis.register_function{function_name = 'get', description = 'Reads.', flags = {'no-writes', 'allow-stale'},
	callback = function(KEYS) ` + getScript + ` end}`

func beNoFunction() Shape { return BeError("ERR Function not found") }

var _ = Describe("FUNCTION LOAD", func() {
	refuses := func(what string, each examples) {
		It("refuses "+what, func(c *Client) {
			load(c)
			for _, example := range each {
				Expect(c.Do("FUNCTION", "LOAD", example.script)).To(example.reply)
			}
			Expect(c.Do("FUNCTION", "LIST")).To(BeEmptyArray())
		})
	}
	const header, register = "#!lua name=lib\n", "redis.register_function('f', function() end) "
	beBadName := beLuaError("names can only contain letters, numbers, or underscores(_)").
		Before("redis 7.0.10", beLuaError("names can only contain letters and numbers"))

	refuses("a wrong first line", examples{
		{register, BeError("ERR Missing library metadata")},
		{"#!lua\n" + register, BeError("ERR Library name was not given")},
		{"#!js name=lib\n" + register, BeError("ERR Engine 'js' not found")},
		{"#!lua name=lib flags=x\n" + register, BeError("ERR Invalid metadata value given: flags=x")},
		{"#!lua name=a name=b\n" + register, BeError("ERR Invalid metadata value, name argument was given multiple times")},
		{"#!lua name=a-b\n" + register, beBadName},
	})
	refuses("code that fails or registers nothing", examples{
		{header + "return +", BeErrorStarting("ERR Error compiling function: user_function:2:")},
		{header + "return 1", BeError("ERR No functions registered")},
		{header + "x = 1", beLuaError("Attempt to modify a readonly table")},
		{header + "redis.call('PING')", beLuaError("nonexistent global variable 'call'")},
	})
	refuses("a wrong registration", examples{
		{header + register + register, beLuaError("Function already exists in the library")},
		{header + "redis.register_function('a b', function() end)", beBadName},
		{header + "redis.register_function('f', 1)", beLuaError("register_function must be a function")},
		{header + "redis.register_function{function_name = 'f'}", beLuaError("must get a callback argument")},
		{header + "redis.register_function{flags = {'fast'}}", beLuaError("unknown flag given")},
	})
	Refuses("another option", Nothing, BeError("ERR Unknown option given: NX"), `FUNCTION LOAD NX "#!lua name=lib"`)

	It("replies with the library's name", func(c *Client) {
		load(c)
		Expect(c.Do("FUNCTION", "LOAD", library("My_lib1", "f", "return 1"))).To(BeBulk("My_lib1"))
		Expect(c.Another().Do("FCALL", "f", "0")).To(BeInt(1))
	})

	It("replaces a whole library only with REPLACE", func(c *Client) {
		load(c, library("lib", "old", "return 1"))
		Expect(c.Do("FUNCTION", "LOAD", library("lib", "new", "return 2"))).To(BeError("ERR Library 'lib' already exists"))
		Expect(c.Do("FUNCTION", "LOAD", "REPLACE", library("lib", "new", "return 2"))).To(BeBulk("lib"))
		Expect(c.Do("FCALL", "new", "0")).To(BeInt(2))
		Expect(c.Do("FCALL", "old", "0")).To(beNoFunction())
	})

	It("keeps the old library if its replacement is refused", func(c *Client) {
		load(c, library("lib", "f", "return 1"), library("other", "g", "return 2"))
		Expect(c.Do("FUNCTION", "LOAD", "REPLACE", library("lib", "g", "return 3"))).To(BeError("ERR Function g already exists"))
		Expect(c.Do("FCALL", "f", "0")).To(BeInt(1))
		Expect(c.Do("FCALL", "g", "0")).To(BeInt(2))
	})
})

// refusesExtremeKeyCounts declares the limits of FCALL and FCALL_RO, which look for the function first.
func refusesExtremeKeyCounts(command string) {
	It("refuses a count of keys at the limits", func(c *Client, key string) {
		load(c, "#!lua name=lib\nredis.register_function{function_name='f', callback=function() return 1 end, flags={'no-writes'}}")
		for _, count := range []string{"4294967297", "-4294967295", MaxInt, MinInt, "9223372036854775808"} {
			Expect(c.Do(command, "f", count, key)).To(BeErrorMatching("ERR", "(?i)number of keys"))
		}
	}, RESP2Only, Label("limits"))
}

var _ = Describe("FCALL_RO", func() { refusesExtremeKeyCounts("FCALL_RO") })

var _ = Describe("FCALL", func() {
	refusesExtremeKeyCounts("FCALL")
	Refuses("an unknown function", Nothing, beNoFunction(), "FCALL nosuch 0")

	It("passes keys and arguments, and takes the name in any letter case", func(c *Client, key string) {
		load(c, library("lib", "echo", "return {KEYS, ARGV}"))
		Expect(c.Do("FCALL", "ECHO", "1", key, Binary, "")).To(BeArray(BeBulks(key), BeBulks(Binary, "")))
	})

	It("refuses a wrong count of keys", func(c *Client) {
		load(c, library("lib", "f", "return 1"))
		Expect(c.Do("FCALL", "f", "one")).To(BeError("ERR Bad number of keys provided"))
		Expect(c.Do("FCALL", "f", "-1")).To(BeError("ERR Number of keys can't be negative"))
		Expect(c.Do("FCALL", "f", "1")).To(BeError("ERR Number of keys can't be greater than number of args"))
	})

	It("writes, also inside MULTI", func(c *Client, key string) {
		load(c, library("lib", "set", setScript))
		c.Take(Gets("FCALL set 1 $key first", BeOK()), Gets("GET $key", BeBulk("first")))
		c.GivenLines("MULTI", "FCALL set 1 $key v", "GET $key")
		Expect(c.Do("EXEC")).To(BeArray(BeOK(), BeBulk("v")))
	})

	It("keeps a library's local variables between calls", func(c *Client) {
		load(c, "#!lua name=lib\nlocal n = 0 redis.register_function('count', function() n = n + 1 return cjson.encode(n) end)")
		Expect(c.Do("FCALL", "count", "0")).To(BeBulk("1"))
		Expect(c.Do("FCALL", "count", "0")).To(BeBulk("2"))
	})

	It("names the line of an error", func(c *Client) {
		load(c, library("lib", "f", "error('stop')"))
		Expect(c.Do("FCALL", "f", "0")).To(beLuaError("user_function:2: stop"))
	})

	It("holds a function to its flags", func(c *Client, key string) {
		load(c, library("lib", "plain", "return 1"), `#!lua name=flagged
			local function set(KEYS, ARGV) `+setScript+` end
			redis.register_function{function_name = 'liar', flags = {'no-writes'}, callback = set}
			redis.register_function{function_name = 'eager', flags = {'allow-oom'}, callback = set}`)
		Expect(c.Do("FCALL", "liar", "1", key, "v")).To(beRefusedWrite())
		c.ExhaustMemory()
		Expect(c.Do("FCALL", "plain", "0")).To(BeErrorStarting("OOM "))
		Expect(c.Do("FCALL", "eager", "1", key, "v")).To(BeOK())
	})
})

var _ = Describe("FCALL_RO", func() {
	It("calls only a function with no-writes", func(c *Client, key string) {
		load(c, readOnlyLibrary, library("lib", "plain", "return 1"))
		c.Given("SET", key, "v")
		Expect(c.Do("FCALL_RO", "get", "1", key)).To(BeBulk("v"))
		Expect(c.Do("FCALL_RO", "plain", "0")).To(beNotReadOnly())
	})
})

var _ = Describe("FUNCTION LIST", func() {
	reader := []Shape{
		BeBulk("library_name"), BeBulk("reader"), BeBulk("engine"), BeBulk("LUA"),
		BeBulk("functions"), BeArray(BeMapOf(
			BeBulk("name"), BeBulk("get"), BeBulk("description"), BeBulk("Reads."),
			BeBulk("flags"), BeSetOf(BeStatus("no-writes"), BeStatus("allow-stale")))),
	}
	Refuses("another option", Nothing, BeError("ERR Unknown argument ALL"), "FUNCTION LIST ALL")
	Refuses("LIBRARYNAME without a pattern", Nothing, BeError("ERR library name argument was not given"), "FUNCTION LIST LIBRARYNAME")

	It("describes each library", func(c *Client) {
		load(c, readOnlyLibrary, library("lib", "f", ""))
		plain := BeArray(HaveFields(Fields{"name": BeBulk("f"), "description": BeNull(), "flags": BeSet()}))
		Expect(c.Do("FUNCTION", "LIST")).To(BeArrayInAnyOrder(BeMapOf(reader...), HaveFields(Fields{"functions": plain})))
	})

	It("picks libraries with LIBRARYNAME", func(c *Client) {
		load(c, readOnlyLibrary, library("lib", "f", ""))
		Expect(c.Do("FUNCTION", "LIST", "LIBRARYNAME", "READ*")).To(BeArray(BeMapOf(reader...)))
	})

	It("adds the source with WITHCODE", func(c *Client) {
		load(c, readOnlyLibrary)
		Expect(c.Do("FUNCTION", "LIST", "WITHCODE")).To(BeArray(BeMapOf(append(reader, BeBulk("library_code"), BeBulk(readOnlyLibrary))...)))
	})
})

var _ = Describe("FUNCTION STATS", func() {
	It("counts libraries and functions", func(c *Client) {
		load(c, readOnlyLibrary, library("lib", "f", "")+" redis.register_function('g', function() end)")
		Expect(c.Do("FUNCTION", "STATS")).To(BeMapOf(
			BeBulk("running_script"), BeNull(),
			BeBulk("engines"), BeMapOf(BeBulk("LUA"), BeMapOf(BeBulk("libraries_count"), BeInt(2), BeBulk("functions_count"), BeInt(3)))))
	})
})

var _ = Describe("FUNCTION DELETE", func() {
	It("removes one library, by its exact name", func(c *Client) {
		load(c, library("lib", "f", "return 1"), library("other", "g", "return 2"))
		Expect(c.Do("FUNCTION", "DELETE", "LIB")).To(BeError("ERR Library not found"))
		Expect(c.Do("FUNCTION", "DELETE", "lib")).To(BeOK())
		Expect(c.Do("FCALL", "f", "0")).To(beNoFunction())
		Expect(c.Do("FCALL", "g", "0")).To(BeInt(2))
	})
})

var _ = Describe("FUNCTION FLUSH", func() {
	Refuses("another mode", Nothing, BeError("ERR FUNCTION FLUSH only supports SYNC|ASYNC option"), "FUNCTION FLUSH LATER")

	for _, line := range []string{"FUNCTION FLUSH", "FUNCTION FLUSH SYNC", "FUNCTION FLUSH ASYNC"} {
		It("removes every library as "+line, func(c *Client) {
			load(c, library("lib", "f", ""), library("other", "g", ""))
			Expect(c.Line(line)).To(BeOK())
			Expect(c.Do("FUNCTION", "LIST")).To(BeEmptyArray())
			Expect(c.Do("FCALL", "f", "0")).To(beNoFunction())
		})
	}

	It("is not implied by SCRIPT FLUSH or FLUSHALL", func(c *Client) {
		load(c, library("lib", "f", "return 1"))
		c.GivenLines("SCRIPT FLUSH", "FLUSHALL")
		Expect(c.Do("FCALL", "f", "0")).To(BeInt(1))
	})
})

var _ = Describe("FUNCTION DUMP", func() {
	It("holds every library", func(c *Client) {
		load(c, library("lib", "f", "return 1"), library("other", "g", "return 2"))
		payload := c.Do("FUNCTION", "DUMP")
		Expect(payload).To(BeAnyBulk())
		load(c)
		Expect(c.Do("FUNCTION", "RESTORE", payload.Text)).To(BeOK())
		Expect(c.Do("FCALL", "f", "0")).To(BeInt(1))
		Expect(c.Do("FCALL", "g", "0")).To(BeInt(2))
	})
})

var _ = Describe("FUNCTION RESTORE", func() {
	// conflicting returns a payload in which f gives "dumped", and leaves f and g giving "kept".
	conflicting := func(c *Client) string {
		load(c, library("lib", "f", "return 'dumped'"))
		payload := c.Given("FUNCTION", "DUMP").Text
		load(c, library("lib", "f", "return 'kept'"), library("other", "g", "return 'kept'"))
		return payload
	}
	beTaken := BeError("ERR Library lib already exists")

	for _, policy := range []struct {
		name, rule  string
		reply, f, g Shape
	}{
		{"APPEND", "refuses a library that exists with APPEND", beTaken, BeBulk("kept"), BeBulk("kept")},
		{"REPLACE", "replaces a library and keeps the rest with REPLACE", BeOK(), BeBulk("dumped"), BeBulk("kept")},
		{"FLUSH", "removes the rest with FLUSH", BeOK(), BeBulk("dumped"), beNoFunction()},
	} {
		It(policy.rule, func(c *Client) {
			Expect(c.Do("FUNCTION", "RESTORE", conflicting(c), policy.name)).To(policy.reply)
			Expect(c.Do("FCALL", "f", "0")).To(policy.f)
			Expect(c.Do("FCALL", "g", "0")).To(policy.g)
		})
	}

	It("appends by default", func(c *Client) {
		Expect(c.Do("FUNCTION", "RESTORE", conflicting(c))).To(beTaken)
	})

	// Each payload has version 10 and a valid checksum.
	for _, wrong := range []struct {
		what, payload string
		reply         Shape
	}{
		{"the payload of a key", "\x00\x01a\n\x00\xbf\xfe\xef\x9b\x8f6}\xb4", BeError("ERR given type is not a function")},
		{"a release candidate's format", "\xf6abc\n\x00m\xbe>W\x0b\xb1.\x8f",
			BeError("ERR Pre-GA function format not supported").Before("redis 7.2.0", BeErrorStarting("ERR Failed loading library"))},
		{"a library that is cut short", "\xf5 abc\n\x00\x9ctx\x92xN\xcas", BeError("ERR Failed loading library payload")},
		{"a library without a first line", "\xf5\x03abc\n\x00rm\x92\xda\x94\x89B0", BeError("ERR Missing library metadata")},
	} {
		It("refuses "+wrong.what, func(c *Client) {
			load(c, library("lib", "f", "return 'kept'"))
			Expect(c.Do("FUNCTION", "RESTORE", wrong.payload, "FLUSH")).To(wrong.reply)
			Expect(c.Do("FCALL", "f", "0")).To(BeBulk("kept"))
		}, RESP2Only)
	}

	It("changes nothing for a damaged payload or another policy", func(c *Client) {
		payload := conflicting(c)
		Expect(c.Do("FUNCTION", "RESTORE", payload[1:], "FLUSH")).To(BeError("ERR DUMP payload version or checksum are wrong"))
		Expect(c.Do("FUNCTION", "RESTORE", payload, "MERGE")).To(BeErrorStarting("ERR Wrong restore policy given"))
		Expect(c.Do("FCALL", "f", "0")).To(BeBulk("kept"))
	})
})

var _ = Container(Describe, "FUNCTION")
