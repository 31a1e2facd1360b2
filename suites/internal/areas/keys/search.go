package keys

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// names are the endings of the keys that patterns are tried on.
var names = []string{"", "a", "A", "b", "c", "ab", "abc", "a/c", "a\nc", "*", "?", "[a]", "-", "^", `\`, "é"}

var patterns = []struct {
	rule, pattern string
	matches       []string
}{
	{"a name without wildcards", "ab", []string{"ab"}},
	{"a name that no key has", "nonesuch", nil},
	{"any bytes or none for a star", "*", names},
	{"slashes and line breaks for a star", "a*c", []string{"abc", "a/c", "a\nc"}},
	{"several stars", "**b*", []string{"b", "ab", "abc"}},
	{"one byte for a question mark", "??", []string{"ab", "é"}},
	{"a class", "[ac]", []string{"a", "c"}},
	{"a range", "[a-c]", []string{"a", "b", "c"}},
	{"a reversed range", "[c-b]", []string{"b", "c"}},
	{"a negated class", "[^a-c]", []string{"A", "*", "?", "-", "^", `\`}},
	{"an exclamation mark in a class as itself", "[!a]", []string{"a"}},
	{"an escaped star", `\*`, []string{"*"}},
	{"escaped brackets", `\[a\]`, []string{"[a]"}},
	{"an escape in a class", `[a\-c]`, []string{"a", "-", "c"}},
	{"a class that is not closed", "[ab", []string{"a", "b"}},
	{"a backslash at the end as itself", `\`, []string{`\`}},
	{"nothing for a regular expression", "a.+", nil},
}

// under returns each ending with the prefix before it.
func under(prefix string, endings []string) []string {
	return Mapped(endings, func(ending string) string { return prefix + ending })
}

func create(c *Client, keys []string) {
	request := []string{"MSET"}
	for _, key := range keys {
		request = append(request, key, "v")
	}
	c.Given(request...)
}

var _ = Describe("KEYS", func() {
	for _, tried := range patterns {
		It("matches "+tried.rule, func(c *Client, key string) {
			create(c, under(key, names))
			Expect(c.Do("KEYS", key+tried.pattern)).To(BeBulksInAnyOrder(under(key, tried.matches)...))
		})
	}

	It("lists keys of every type, and of this database only", func(c *Client, key string) {
		there, _ := c.OtherDB()
		there.Given("SET", key+"elsewhere", "v")
		keys := Numbered(key, len(Samples))
		for i, sample := range Samples {
			c.Fill(sample, keys[i])
		}
		Expect(c.Do("KEYS", key+"*")).To(BeBulksInAnyOrder(keys...))
	})

	It("lists everything for a lone star", func(c *Client, key, other string) {
		c.GivenLines("FLUSHDB", "MSET $key a $other b")
		Expect(c.Do("KEYS", "*")).To(BeBulksInAnyOrder(key, other))
	})
})

// scan returns the keys that a whole SCAN meets, sorted and without repeats.
func scan(c *Client, between func(), options ...string) []string {
	keys := c.Scan([]string{"SCAN"}, between, options...)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// scanFor is scan in few steps, however many other keys the server has.
func scanFor(c *Client, pattern string, options ...string) []string {
	return scan(c, func() {}, Spread(options, "MATCH", pattern, "COUNT", "10000")...)
}

var _ = Describe("SCAN", func() {
	Refuses("a cursor that is no number", Nothing, BeError("ERR invalid cursor"),
		"SCAN start MATCH $key", "SCAN 1.5 MATCH $key", "SCAN 18446744073709551616 MATCH $key")
	Refuses("a count below one", Nothing, BeSyntaxError(), "SCAN 0 MATCH $key COUNT 0", "SCAN 0 MATCH $key COUNT -1")
	Refuses("a count that is no integer", Nothing, BeNotInteger(), "SCAN 0 MATCH $key COUNT many")
	Refuses("an unknown or unfinished option", Nothing, BeSyntaxError(),
		"SCAN 0 MATCH $key LIMIT 1", "SCAN 0 MATCH $key COUNT", "SCAN 0 MATCH $key TYPE")
	Runs("refuses a negative cursor", Nothing, OnlyOn(Since74|Valkey91), Gets("SCAN -1 MATCH $key", BeError("ERR invalid cursor")))
	Runs("refuses NOVALUES", Nothing, Gets("SCAN 0 MATCH $key NOVALUES",
		BeError("ERR NOVALUES option can only be used in HSCAN").On(Redis62|Redis72, BeSyntaxError())))
	Runs("finds nothing of an unknown type", AString, Gets("SCAN 0 MATCH $key TYPE nonesuch",
		BeArray(BeAnyBulk(), BeEmptyArray()).On(Valkey91, BeError("ERR unknown type name 'nonesuch'"))))

	It("ends at once in an empty database", func(c *Client) {
		c.Given("FLUSHDB")
		Expect(c.Do("SCAN", "0")).To(BeArray(BeBulk("0"), BeEmptyArray()))
	})

	It("filters by glob with MATCH", func(c *Client, key string) {
		create(c, under(key, names))
		for _, tried := range patterns {
			Expect(scanFor(c, key+tried.pattern)).To(ConsistOf(under(key, tried.matches)), tried.pattern)
		}
	})

	It("filters by TYPE in any letter case", func(c *Client, key string) {
		for _, sample := range Samples {
			c.Fill(sample, key+sample.Type)
		}
		for _, sample := range Samples {
			Expect(scanFor(c, key+"*", "TYPE", sample.Type)).To(ConsistOf(key + sample.Type))
		}
		Expect(scanFor(c, key+"*", "type", "ZSet")).To(ConsistOf(key + "zset"))
	})

	It("passes over an expired key", func(c *Client, key, other string) {
		c.Fill(AString, key, other)
		c.Expire(key)
		Expect(scanFor(c, c.Key("*"))).To(ConsistOf(other))
	})

	It("reaches every key in pages that COUNT sizes", func(c *Client, key string) {
		c.Given("FLUSHDB")
		keys := slices.Sorted(slices.Values(Numbered(key, 500)))
		create(c, keys)
		var small, large int
		Expect(scan(c, func() { small++ })).To(Equal(keys))
		Expect(scan(c, func() { large++ }, "COUNT", "250")).To(Equal(keys))
		Expect(large).To(BeNumerically("<", small), "pages with COUNT 250, against pages without")
	}, Label("large"), RESP2Only)

	It("reaches every lasting key while the keyspace grows", func(c *Client, key, other string) {
		c.Given("FLUSHDB")
		lasting, passing := Numbered(key, 100), Numbered(other, 2000)
		create(c, lasting)
		grow := func() {
			if len(passing) > 0 {
				create(c, passing[:500])
				passing = passing[500:]
			}
		}
		Expect(scan(c, grow, "MATCH", key+"*", "COUNT", "20")).To(ConsistOf(lasting))
	}, Label("large"), RESP2Only)

	It("reaches every lasting key while the keyspace shrinks", func(c *Client, key, other string) {
		c.Given("FLUSHDB")
		lasting, passing := Numbered(key, 100), Numbered(other, 2000)
		create(c, slices.Concat(lasting, passing))
		shrink := func() {
			if len(passing) > 0 {
				c.Given(Spread(passing[:500], "DEL")...)
				passing = passing[500:]
			}
		}
		Expect(scan(c, shrink, "MATCH", key+"*", "COUNT", "20")).To(ConsistOf(lasting))
	}, Label("large"), RESP2Only)
})
