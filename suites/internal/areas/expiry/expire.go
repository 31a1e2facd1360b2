package expiry

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var (
	_ = describeExpire("EXPIRE", EX)
	_ = describeExpire("PEXPIRE", PX)
	_ = describeExpire("EXPIREAT", EXAT)
	_ = describeExpire("PEXPIREAT", PXAT)
)

// farAhead is in the future in every unit, and overflows in none.
const farAhead = "99999999999999"

func describeExpire(command string, unit ExpiryOption) bool {
	line := command + " $key "
	return Describe(command, func() {
		Typical(AString, line+farAhead, BeInt(1))
		Refuses("a time that is no integer", AString, BeNotInteger(), line+"soon", line+"1.5", line+`""`, line+"9223372036854775808")

		for _, sample := range Samples {
			It("sets the expiry of a "+sample.Type, func(c *Client, key string) {
				c.Fill(sample, key)
				Expect(c.Do(command, key, unit.In(c, 100))).To(BeInt(1))
				Expect(c.Do("TTL", key)).To(BeTTL(100))
			})
		}

		It("replaces an expiry, later or sooner", func(c *Client, key string) {
			c.Given("SET", key, "v", "EX", "1000")
			for _, seconds := range []int{5000, 100} {
				Expect(c.Do(command, key, unit.In(c, seconds))).To(BeInt(1))
				Expect(c.Do("TTL", key)).To(BeTTL(seconds))
			}
		})

		It("remembers nothing for a missing key", func(c *Client, key string) {
			Expect(c.Do(command, key, unit.In(c, 100))).To(BeInt(0))
			Expect(c.Do(command, key, "-1")).To(BeInt(0))
			c.Given("RPUSH", key, "a")
			Expect(c.Do("TTL", key)).To(BeInt(-1))
		})

		It("removes the key for a time that has passed", func(c *Client, key string) {
			for _, when := range []string{"0", "-1", unit.In(c, -100)} {
				c.Given("SET", key, "v")
				Expect(c.Do(command, key, when)).To(BeInt(1))
				Expect(c.Do("EXISTS", key)).To(BeInt(0))
			}
		})

		if command != "PEXPIREAT" {
			It("refuses a time that overflows", func(c *Client, key string) {
				c.Given("SET", key, "v")
				Expect(c.Do(command, key, MaxInt)).To(BeInvalidExpiry(strings.ToLower(command)))
				Expect(c.Do("TTL", key)).To(BeInt(-1))
			}, Only(Since72))
		}
		declareConditions(command, unit)
	})
}

func declareConditions(command string, unit ExpiryOption) {
	line := command + " $key " + farAhead
	Refuses("NX with another condition", AString, BeError("ERR NX and XX, GT or LT options at the same time are not compatible"),
		line+" NX XX", line+" GT NX", line+" NX LT")
	Refuses("GT with LT", AString, BeError("ERR GT and LT options at the same time are not compatible"), line+" GT LT")
	It("drops line ends from the end of an error", func(c *Client, key string) {
		Expect(c.Do(command, key, "100", "SOON\r\n")).To(BeError("ERR Unsupported option SOON"))
	}, Only(Since72))

	// A key without an expiry counts as one that lives for ever.
	const none, sooner, later = -1, 100, 5000
	for _, condition := range []struct {
		options  string
		replaces []int
	}{
		{"NX", []int{none}},
		{"XX", []int{sooner, later}},
		{"GT", []int{sooner}},
		{"LT", []int{none, later}},
		{"XX lt", []int{later}},
	} {
		It("follows "+condition.options, func(c *Client, key string) {
			for _, before := range []int{none, sooner, later} {
				c.Given("SET", key, "v")
				reply, after := BeInt(0), BeInt(none)
				if before != none {
					c.Given("EXPIRE", key, Itoa(before))
					after = BeTTL(before)
				}
				if slices.Contains(condition.replaces, before) {
					reply, after = BeInt(1), BeTTL(1000)
				}
				Expect(c.Line(command + " $key " + unit.In(c, 1000) + " " + condition.options)).To(reply)
				Expect(c.Do("TTL", key)).To(after)
			}
		})
	}

	It("removes no key whose condition fails", func(c *Client, key string) {
		c.Given("SET", key, "v", "EX", "100")
		Expect(c.Do(command, key, "-1", "GT")).To(BeInt(0))
		Expect(c.Do(command, key, "-1", "NX")).To(BeInt(0))
		Expect(c.Do(command, key, "-1", "LT")).To(BeInt(1))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
}

var _ = Describe("PEXPIREAT", func() {
	It("takes an equal time as neither greater nor less", func(c *Client, key string) {
		c.Given("SET", key, "v", "PXAT", farAhead)
		Expect(c.Do("PEXPIREAT", key, farAhead, "GT")).To(BeInt(0))
		Expect(c.Do("PEXPIREAT", key, farAhead, "LT")).To(BeInt(0))
	})
})

var anExpiringString = Sample{Type: "string", Lines: []string{"SET $key v EX 100"}}

var _ = Describe("PERSIST", func() {
	Typical(anExpiringString, "PERSIST $key", BeInt(1))

	for _, sample := range Samples {
		It("clears the expiry of a "+sample.Type+" once", func(c *Client, key string) {
			c.Fill(sample, key)
			c.Given("EXPIRE", key, "100")
			Expect(c.Do("PERSIST", key)).To(BeInt(1))
			Expect(c.Do("TTL", key)).To(BeInt(-1))
			Expect(c.Do("PERSIST", key)).To(BeInt(0))
		})
	}
})

// aDatedString expires a quarter of a second after a whole one, in the year 2100.
var aDatedString = Sample{Type: "string", Lines: []string{"SET $key v PXAT 4102444800250"}}

var (
	_ = describeExpiryRead("TTL", anExpiringString, BeTTL(100))
	_ = describeExpiryRead("PTTL", anExpiringString, BePTTL(100_000))
	_ = describeExpiryRead("EXPIRETIME", aDatedString, BeInt(int64(4102444800)))
	_ = describeExpiryRead("PEXPIRETIME", aDatedString, BeInt(int64(4102444800250)))
)

func describeExpiryRead(command string, expiring Sample, reply Shape) bool {
	return Describe(command, func() {
		Typical(expiring, command+" $key", reply)
	})
}

var _ = Describe("TTL", func() {
	It("is PTTL rounded to the nearest second", func(c *Client, key string) {
		for _, milliseconds := range []string{"100900", "100400"} {
			c.Given("SET", key, "v", "PX", milliseconds)
			before, seconds, after := c.Given("PTTL", key).Int, c.Do("TTL", key), c.Given("PTTL", key).Int
			Expect(seconds).To(BeIntBetween((after+500)/1000, (before+500)/1000))
		}
	})
})

var _ = Describe("PTTL", func() {
	It("counts down in milliseconds", func(c *Client, key string) {
		c.Fill(anExpiringString, key)
		c.Sleep(5 * time.Millisecond)
		Expect(c.Do("PTTL", key)).To(BePTTL(100_000 - 4))
	})
})
