package spec

import (
	"strings"

	. "github.com/onsi/gomega"
)

// Step is one part of a spec that Runs declares. Its lines are read as by Client.Line.
type Step func(*Client)

// Given is the Step that sends set-up lines.
func Given(lines ...string) Step {
	return func(c *Client) { c.GivenLines(lines...) }
}

// Gets is the Step that sends a line and expects a reply.
func Gets(line string, reply Shape) Step {
	return func(c *Client) { Expect(c.Line(line)).To(reply) }
}

// Lacks is the Step that expects a key, such as "$key", not to exist.
func Lacks(key string) Step {
	return Gets("EXISTS "+key, BeInt(0))
}

// OnlyOn is the Step that does what the trait Only does.
func OnlyOn(profiles Profiles) Step {
	return func(c *Client) {
		if !c.Is(profiles) {
			c.trial.skipProfile()
		}
	}
}

// Take takes steps in order.
func (c *Client) Take(steps ...Step) {
	for _, step := range steps {
		step(c)
	}
}

// Long is too long for any compact encoding of a hash, set or sorted set.
var Long = strings.Repeat("long", 64)

// outgrowing pushes a value out of its compact encoding, to which Redis does
// not return, and leaves its contents as they were.
var outgrowing = map[string]Step{
	"hash": Given("HSET $key "+Long+" 0", "HDEL $key "+Long),
	"set":  Given("SADD $key "+Long, "SREM $key "+Long),
	"zset": Given("ZADD $key 0 "+Long, "ZREM $key "+Long),
}

// Runs declares a spec that stores the sample at $key and takes steps. A hash,
// set or sorted set gets a second spec, on the far side of its compact encoding.
//
//	Runs("pops the head", AList,
//		Gets("LPOP $key", BeBulk("a")),
//		Gets("LLEN $key", BeInt(2)))
func Runs(rule string, sample Sample, steps ...Step) {
	It(rule, func(c *Client, key string) {
		c.Fill(sample, key)
		c.Take(steps...)
	})
	if outgrow, compact := outgrowing[sample.Type]; compact {
		It(rule+", once grown", func(c *Client, key string) {
			c.Fill(sample, key)
			c.Take(outgrow)
			c.Take(steps...)
		}, Label("large"), RESP2Only)
	}
}

// ReplacesDestination declares a spec for each core type at $dest, to which a line writes a value of the stored type.
func ReplacesDestination(sample Sample, line string, reply Shape, storedType string) {
	for _, old := range Samples {
		It("replaces a "+old.Type+" at the destination, and its expiry", func(c *Client, key string) {
			c.Fill(sample, key)
			c.Fill(old, c.Key("dest"))
			c.Take(
				Given("EXPIRE $dest 100"),
				Gets(line, reply),
				Gets("TYPE $dest", BeStatus(storedType)),
				Gets("TTL $dest", BeInt(-1)))
		}, RESP2Only)
	}
}

// NotIntegers returns a line once for each kind of text that is no 64-bit
// integer, with that text in place of its "?".
func NotIntegers(line string) []string {
	return Each(line, "x", "1.5", `""`, `" 1"`, "9223372036854775808")
}

// Each returns a line once for each text, with that text in place of its "?".
func Each(line string, texts ...string) []string {
	return Mapped(texts, func(text string) string { return strings.ReplaceAll(line, "?", text) })
}
