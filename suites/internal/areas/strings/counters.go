package strings

import (
	"math"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// notIntegers look like integers to one parser or another.
var notIntegers = []string{"", "a", "1.0", "1e3", " 1", "1 ", "+1", "01", "-0", "0x1", "1\x00", "9223372036854775808", "-9223372036854775809"}

func beOverflow() Shape { return BeError("ERR increment or decrement would overflow") }

var (
	_ = describeCounter("INCR", "", +1)
	_ = describeCounter("DECR", "", -1)
	_ = describeCounter("INCRBY", " 7", +7)
	_ = describeCounter("DECRBY", " 7", -7)
)

// describeCounter describes a command that adds step, given its argument.
func describeCounter(command, argument string, step int64) bool {
	line := command + " $key" + argument
	return Describe(command, func() {
		TypicalOfType(AString, line, BeInt(10+step))

		It("counts from zero, and stores digits", func(c *Client, key string) {
			Expect(c.Line(line)).To(BeInt(step))
			Expect(c.Line(line)).To(BeInt(2 * step))
			Expect(c.Do("GET", key)).To(BeBulk(Itoa(2 * step)))
		})

		It("changes no other key that holds the same number", func(c *Client, key, other string) {
			c.Fill(AString, key, other)
			c.GivenLines(line)
			Expect(c.Do("MGET", key, other)).To(BeBulks(Itoa(10+step), "10"))
		})

		It("refuses a value that is not exactly an integer", func(c *Client, key string) {
			for _, value := range notIntegers {
				c.Given("SET", key, value)
				Expect(c.Line(line)).To(BeNotInteger())
				Expect(c.Do("GET", key)).To(BeBulk(value))
			}
		})

		It("counts up to the 64-bit limit and no further", func(c *Client, key string) {
			limit := int64(math.MaxInt64)
			if step < 0 {
				limit = math.MinInt64
			}
			c.Given("SET", key, Itoa(limit-step))
			Expect(c.Line(line)).To(BeInt(limit))
			Expect(c.Line(line)).To(beOverflow())
			Expect(c.Do("GET", key)).To(BeBulk(Itoa(limit)))
		})

		if argument == "" {
			return
		}

		It("creates the key for a step of zero", func(c *Client, key string) {
			Expect(c.Do(command, key, "0")).To(BeInt(0))
			Expect(c.Do("GET", key)).To(BeBulk("0"))
		})

		It("refuses a step that is not exactly an integer", func(c *Client, key string) {
			for _, step := range notIntegers {
				Expect(c.Do(command, key, step)).To(BeNotInteger())
			}
			Expect(c.Do("EXISTS", key)).To(BeInt(0))
		})
	})
}

var _ = Describe("INCRBY", func() {
	Refuses("a step that overflows", AString, beOverflow(), "INCRBY $key "+MaxInt)
})

var _ = Describe("INCRBYFLOAT", func() {
	TypicalOfType(AString, "INCRBYFLOAT $key 0.5", BeBulk("10.5"))
	Refuses("a step that is no number", AString, BeNotFloat(), "INCRBYFLOAT $key a", `INCRBYFLOAT $key ""`,
		`INCRBYFLOAT $key " 1"`, `INCRBYFLOAT $key "1 "`, "INCRBYFLOAT $key 1,5", "INCRBYFLOAT $key nan", "INCRBYFLOAT $key 1e5000")
	Refuses("an infinite result", AString, BeError("ERR increment would produce NaN or Infinity"),
		"INCRBYFLOAT $key inf", "INCRBYFLOAT $key -inf")

	for _, sum := range []struct{ rule, value, step, result string }{
		{"subtracts a negative step", "1", "-2.5", "-1.5"},
		{"drops trailing zeros and the point", "1.50", "1.500", "3"},
		{"reads exponents and writes none", "5.0e3", "2E2", "5200"},
		{"reads a sign and a bare point", "+1.", ".25", "1.25"},
		{"reads a hexadecimal step", "1", "0x10", "17"},
		{"hides the binary rounding of tenths", "0.1", "0.2", "0.3"},
		{"has more precision than a double", "1", "1e17", "100000000000000001"},
		{"rounds to 17 decimals", "0", "1e-18", "0"},
		{"writes no negative zero", "-0.5", "0.5", "0"},
		{"counts past the 64-bit integers", MaxInt, "1", "9223372036854775808"},
	} {
		It(sum.rule, func(c *Client, key string) {
			c.Given("SET", key, sum.value)
			Expect(c.Do("INCRBYFLOAT", key, sum.step)).To(BeBulk(sum.result))
			Expect(c.Do("GET", key)).To(BeBulk(sum.result))
		})
	}

	It("counts from zero, to a whole number that INCR takes", func(c *Client, key string) {
		Expect(c.Do("INCRBYFLOAT", key, "1.5")).To(BeBulk("1.5"))
		Expect(c.Do("INCRBYFLOAT", key, "1.5")).To(BeBulk("3"))
		Expect(c.Do("INCR", key)).To(BeInt(4))
	})

	It("refuses a value that is no number", func(c *Client, key string) {
		for _, value := range []string{"", "a", " 1", "1 ", "1\x002", "nan"} {
			c.Given("SET", key, value)
			Expect(c.Do("INCRBYFLOAT", key, "1")).To(BeNotFloat())
			Expect(c.Do("GET", key)).To(BeBulk(value))
		}
	})
})

var _ = Describe("INCREX", func() {
	TypicalOfType(AString, "INCREX $key", BeInts(11, 1))
	Refuses("conflicting options", AString, BeSyntaxError(), "INCREX $key BYINT 1 BYFLOAT 1", "INCREX $key BYINT 1 BYINT 1",
		"INCREX $key EX 100 PERSIST", "INCREX $key PERSIST ENX", "INCREX $key BYINT")
	Refuses("a value that is no integer", aGreeting, BeNotInteger(), "INCREX $key")
	Refuses("a step that is no integer", AString, BeError("ERR Increment is not an integer or out of range"), "INCREX $key BYINT 1.5")
	Refuses("a step that is no number", AString, BeError("ERR Increment is not a valid float"), "INCREX $key BYFLOAT a")
	Refuses("an infinite step", AString, BeError("ERR BYFLOAT increment cannot be Infinity"), "INCREX $key BYFLOAT inf")
	Refuses("a bound that is no integer", AString, BeError("ERR UBOUND is not an integer or out of range"), "INCREX $key UBOUND 1.5")
	Refuses("crossed bounds", AString, BeError("ERR LBOUND can't be greater than UBOUND"), "INCREX $key LBOUND 5 UBOUND 1")
	Refuses("ENX without an expiry", AString, BeError("ERR ENX flag requires an expiration"), "INCREX $key ENX")
	Refuses("a time that is not positive", AString, BeInvalidExpiry("increx"), "INCREX $key EX 0")

	for _, sum := range []struct {
		rule, options string
		result, step  int
	}{
		{"adds BYINT", "BYINT -15", -5, -15},
		{"may reach a bound", "BYINT 5 LBOUND 15 UBOUND 15", 15, 5},
		{"does nothing above UBOUND", "BYINT 5 UBOUND 14", 10, 0},
		{"does nothing below LBOUND", "BYINT -5 LBOUND 6", 10, 0},
		{"does nothing on overflow", "BYINT " + MaxInt, 10, 0},
		{"stops at UBOUND with SATURATE", "BYINT 5 UBOUND 12 SATURATE", 12, 2},
		{"stops at LBOUND with SATURATE", "BYINT -50 LBOUND 0 SATURATE", 0, -10},
	} {
		It(sum.rule, func(c *Client, key string) {
			c.Fill(AString, key)
			Expect(c.Line("INCREX $key " + sum.options)).To(BeInts(sum.result, sum.step))
			Expect(c.Do("GET", key)).To(BeBulk(Itoa(sum.result)))
		})
	}

	It("adds BYFLOAT from zero", func(c *Client, key string) {
		Expect(c.Line("INCREX $key BYFLOAT 1.5")).To(BeArray(BeDouble("1.5"), BeDouble("1.5")))
		Expect(c.Line("INCREX $key BYFLOAT 1 UBOUND 2.25 SATURATE")).To(BeArray(BeDouble("2.25"), BeDouble("0.75")))
		Expect(c.Do("GET", key)).To(BeBulk("2.25"))
	})

	for _, option := range ExpiryOptions {
		It("sets the expiry with "+option.Name, func(c *Client, key string) {
			Expect(c.Do("INCREX", key, option.Name, option.In(c, 100))).To(BeInts(1, 1))
			Expect(c.Do("TTL", key)).To(BeTTL(100))
		})
	}

	It("sets only a first expiry with ENX, and clears it with PERSIST", func(c *Client, key string) {
		Expect(c.Line("INCREX $key EX 100 ENX")).To(BeInts(1, 1))
		Expect(c.Line("INCREX $key EX 5000 ENX")).To(BeInts(2, 1))
		Expect(c.Do("TTL", key)).To(BeTTL(100))
		Expect(c.Line("INCREX $key PERSIST")).To(BeInts(3, 1))
		Expect(c.Do("TTL", key)).To(BeInt(-1))
	})

	Runs("answers and removes the key for a time in the past", AString, Gets("INCREX $key PXAT 1", BeInts(11, 1)), Lacks("$key"))
	Refuses("to saturate by more than an integer holds", AString, BeError("ERR applied increment would overflow"),
		"INCREX $key UBOUND -"+MaxInt+" SATURATE")

	It("creates no key when out of bounds", func(c *Client, key string) {
		Expect(c.Line("INCREX $key UBOUND 0 EX 100")).To(BeInts(0, 0))
		Expect(c.Do("EXISTS", key)).To(BeInt(0))
	})
})
