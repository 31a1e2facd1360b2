package spec

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/catalog"
)

// Sample is a small value of one type.
type Sample struct {
	// Type is what TYPE replies.
	Type string
	// Lines create the value at $key.
	Lines []string
}

// The samples of the six core types. An area may define more, such as a
// stream with a consumer group.
var (
	AString = Sample{"string", []string{"SET $key 10"}}
	AList   = Sample{"list", []string{"RPUSH $key a b c"}}
	AHash   = Sample{"hash", []string{"HSET $key a 1 b 2 c 3"}}
	ASet    = Sample{"set", []string{"SADD $key a b c"}}
	AZSet   = Sample{"zset", []string{"ZADD $key 1 a 2 b 3 c"}}
	AStream = Sample{"stream", []string{"XADD $key 1-1 a 1", "XADD $key 2-1 b 2", "XADD $key 3-1 c 3"}}

	// Nothing leaves the key missing.
	Nothing = Sample{Type: "none"}

	// Samples are the six core types.
	Samples = []Sample{AString, AList, AHash, ASet, AZSet, AStream}
)

// Fill stores a sample at each key.
func (c *Client) Fill(sample Sample, keys ...string) {
	for _, key := range keys {
		for _, line := range sample.Lines {
			c.Given(expand(line, func(string) string { return key })...)
		}
	}
}

// fillFor stores a sample at $key, and at $other if the line names it.
func (c *Client) fillFor(line string, sample Sample) {
	c.Fill(sample, c.Key("key"))
	if strings.Contains(line, "$other") {
		c.Fill(sample, c.Key("other"))
	}
}

// Refuses declares the spec "refuses <what>": each line gets the error, and
// $key still holds the sample afterwards.
func Refuses(what string, sample Sample, failure Shape, lines ...string) {
	It("refuses "+what, func(c *Client, key string) {
		c.fillFor(strings.Join(lines, " "), sample)
		before := c.contents(key, sample)
		for _, line := range lines {
			Expect(c.Line(line)).To(failure)
		}
		Expect(c.contents(key, sample)).To(beSame(before))
	})
}

// RefusesOtherTypes declares a spec for each core type but the sample's: with
// that type at $key, each line gets WRONGTYPE and changes nothing. $other holds
// the sample.
func RefusesOtherTypes(sample Sample, lines ...string) {
	RefusesOtherTypesWith(BeWrongType(), sample, lines...)
}

// RefusesOtherTypesWith is RefusesOtherTypes where some server has another reply.
func RefusesOtherTypesWith(refusal Shape, sample Sample, lines ...string) {
	for _, wrongType := range Samples {
		if wrongType.Type == sample.Type {
			continue
		}
		It("refuses a "+wrongType.Type, func(c *Client, key, other string) {
			c.Fill(wrongType, key)
			if strings.Contains(strings.Join(lines, " "), "$other") {
				c.Fill(sample, other)
			}
			before := c.contents(key, wrongType)
			for _, line := range lines {
				Expect(c.Line(line)).To(refusal)
			}
			Expect(c.contents(key, wrongType)).To(beSame(before))
		}, Label("wrongtype"))
	}
}

// Typical declares what is regular about any command, from one call that
// succeeds with the sample at $key and $other: the reply is the same in lower case and inside MULTI,
// and, if the catalog calls it a write, it trips a WATCH on its keys. So choose
// a call that changes something.
func Typical(sample Sample, line string, reply Shape, traits ...Trait) {
	TypicalUnwatched(sample, line, reply, traits...)
	if !isWrite(commandName(strings.Fields(line))) || !strings.Contains(line, "$") {
		return
	}
	It("trips a WATCH", func(c *Client) {
		c.fillFor(line, sample)
		request := c.Words(line)
		watcher := c.Another()
		watcher.Given(Spread(c.trial.keysIn(request), "WATCH")...)
		Expect(c.Do(request...)).To(reply)
		watcher.Given("MULTI")
		Expect(watcher.Do("EXEC")).To(BeNullArray())
	}, append(slices.Clone(traits), Label("multi"), RESP2Only)...)
}

// TypicalUnwatched is Typical for a write that WATCH does not promise to
// notice, such as one to a consumer group.
func TypicalUnwatched(sample Sample, line string, reply Shape, traits ...Trait) {
	It(nameInLowerCase, func(c *Client) {
		c.fillFor(line, sample)
		request := c.Words(line)
		for i := range 1 + strings.Count(commandName(request), "|") {
			request[i] = strings.ToLower(request[i])
		}
		Expect(c.Do(request...)).To(reply)
	}, traits...)

	inMulti := append(slices.Clone(traits), Label("multi"))
	It("runs inside MULTI", func(c *Client) {
		c.fillFor(line, sample)
		c.Given("MULTI")
		Expect(c.Line(line)).To(BeQueued())
		Expect(c.Do("EXEC")).To(BeArray(reply))
	}, inMulti...)
}

// TypicalOfType is Typical and RefusesOtherTypes for the same line.
func TypicalOfType(sample Sample, line string, reply Shape) {
	Typical(sample, line, reply)
	RefusesOtherTypes(sample, line)
}

func isWrite(name string) bool {
	return slices.ContainsFunc(catalog.Profiles, func(profile catalog.Profile) bool {
		command := catalog.For(profile).Lookup(name)
		return command != nil && command.Has("write")
	})
}

// contents reads a key with its type's plainest command.
func (c *Client) contents(key string, sample Sample) Reply {
	switch sample.Type {
	case "string":
		return c.Do("GET", key)
	case "list":
		return c.Do("LRANGE", key, "0", "-1")
	case "hash":
		return c.Do("HMGET", key, "a", "b", "c", "x")
	case "set":
		return c.Do("SCARD", key)
	case "zset":
		return c.Do("ZRANGE", key, "0", "-1", "WITHSCORES")
	case "stream":
		return c.Do("XRANGE", key, "-", "+")
	case "array":
		return c.Do("ARGETRANGE", key, "0", "9")
	case "vectorset":
		return c.Do("VRANGE", key, "-", "+")
	default:
		return c.Do("TYPE", key)
	}
}
