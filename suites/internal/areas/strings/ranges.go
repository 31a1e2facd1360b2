package strings

import (
	"strings"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var aGreeting = Sample{Type: "string", Lines: []string{"SET $key hello"}}

var _ = Describe("APPEND", func() {
	TypicalOfType(AString, "APPEND $key abc", BeInt(5))

	It("creates a missing key and adds to its end", func(c *Client, key string) {
		Expect(c.Do("APPEND", key, "a")).To(BeInt(1))
		Expect(c.Do("APPEND", key, Binary)).To(BeInt(1 + len(Binary)))
		Expect(c.Do("GET", key)).To(BeBulk("a" + Binary))
	})

	It("creates a missing key even with nothing to add", func(c *Client, key string) {
		Expect(c.Do("APPEND", key, "")).To(BeInt(0))
		Expect(c.Do("GET", key)).To(BeBulk(""))
	})

	It("adds digits to a number, and to no other key that holds it", func(c *Client, key, other string) {
		c.Fill(AString, key, other)
		Expect(c.Do("APPEND", key, "5")).To(BeInt(3))
		Expect(c.Do("INCR", key)).To(BeInt(106))
		Expect(c.Do("GET", other)).To(BeBulk("10"))
	})

	It("grows a value by many steps", func(c *Client, key string) {
		var want string
		for size := 1; size < 100_000; size *= 3 {
			more := strings.Repeat(Itoa(size%10), size)
			want += more
			Expect(c.Do("APPEND", key, more)).To(BeInt(len(want)))
		}
		Expect(c.Do("GET", key)).To(BeBulk(want))
	}, Label("large"), RESP2Only)
})

var (
	_ = describeGetRange("GETRANGE")
	_ = describeGetRange("SUBSTR")
)

func describeGetRange(command string) bool {
	return Describe(command, func() {
		TypicalOfType(aGreeting, command+" $key 1 3", BeBulk("ell"))
		Refuses("an index that is no integer", aGreeting, BeNotInteger(),
			command+" $key a 1", command+" $key 0 1.5", command+" $key 0 9223372036854775808")

		It("cuts at bytes, not characters", func(c *Client, key string) {
			c.Given("SET", key, "é\x00é")
			Expect(c.Do(command, key, "1", "3")).To(BeBulk("\xa9\x00\xc3"))
		})
	})
}

var _ = Describe("SETRANGE", func() {
	TypicalOfType(aGreeting, "SETRANGE $key 1 a", BeInt(5))
	Refuses("a negative offset", aGreeting, BeError("ERR offset is out of range"), "SETRANGE $key -1 a")
	Refuses("an offset that is no integer", aGreeting, BeNotInteger(), "SETRANGE $key a a", "SETRANGE $key 1.0 a")
	Refuses("to grow a value past 512 MB", aGreeting,
		BeError("ERR string exceeds maximum allowed size (proto-max-bulk-len)"), "SETRANGE $key 536870912 a")
	Refuses("another type even with nothing to write", AList, BeWrongType(), `SETRANGE $key 0 ""`)

	for _, edit := range []struct {
		rule              string
		sample            Sample
		offset, text, now string
	}{
		{"overwrites in place", aGreeting, "1", "EL", "hELlo"},
		{"grows the value", aGreeting, "4", "o!\r\n", "hello!\r\n"},
		{"fills a gap with zero bytes", aGreeting, "7", "x", "hello\x00\x00x"},
		{"pads a missing key with zero bytes", Nothing, "2", "x", "\x00\x00x"},
		{"overwrites the digits of a number", AString, "0", "9", "90"},
		{"pads nothing for an empty value", aGreeting, "100", "", "hello"},
	} {
		It(edit.rule, func(c *Client, key string) {
			c.Fill(edit.sample, key)
			Expect(c.Do("SETRANGE", key, edit.offset, edit.text)).To(BeInt(len(edit.now)))
			Expect(c.Do("GET", key)).To(BeBulk(edit.now))
		})
	}

	It("creates no key for an empty value", func(c *Client, key string) {
		Expect(c.Do("SETRANGE", key, "5", "")).To(BeInt(0))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})

	It("writes far beyond the end", func(c *Client, key string) {
		Expect(c.Do("SETRANGE", key, "1000000", "x")).To(BeInt(1_000_001))
		Expect(c.Do("GETRANGE", key, "-2", "-1")).To(BeBulk("\x00x"))
	}, Label("large"), RESP2Only)
})
