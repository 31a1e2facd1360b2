package hashes

import (
	"math"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("HSET", func() {
	sets("HSET", func(added int) Shape { return BeInt(added) })

	It("starts afresh on a hash that has expired", func(c *Client, key string) {
		c.Fill(AHash, key)
		c.Expire(key)
		c.Take(Gets("HSET $key a 9", BeInt(1)), holds("a 9"), Gets("TTL $key", BeInt(-1)))
	}, RESP2Only)
})

var _ = Describe("HMSET", func() {
	sets("HMSET", func(int) Shape { return BeOK() })
})

func sets(command string, reply func(added int) Shape) {
	line := command + " $key"
	TypicalOfType(AHash, line+" x 9", reply(1))
	Refuses("a field without a value", AHash, BeErrorStarting("ERR wrong number of arguments for "), line+" x 9 a")

	Runs("creates a hash", Nothing, Gets(line+" a 1 b 2", reply(2)), holds("a 1 b 2"), Gets("TYPE $key", BeStatus("hash")))
	Runs("adds new fields and replaces old ones", AHash, Gets(line+" a 8 x 9", reply(1)), holds("a 8 b 2 c 3 x 9"))
	Runs("keeps the last value of a repeated field", AHash, Gets(line+" x 8 x 9", reply(1)), holds("a 1 b 2 c 3 x 9"))
	Runs("does not take a value for a field", AHash, Gets(line+" 1 a", reply(1)), holds("a 1 b 2 c 3 1 a"))

	It("keeps fields and values byte for byte", func(c *Client, key string) {
		pairs := []string{"", "", Binary, Binary, "a", "007", "A", "-0", "1", MinInt, "01", "+1", "1.0", MaxInt + "0"}
		Expect(c.Do(Spread(pairs, command, key)...)).To(reply(len(pairs) / 2))
		Expect(c.Do("HGETALL", key)).To(BeMap(pairs...))
		Expect(c.Do(command, key, "long", Long)).To(reply(1))
		Expect(c.Do("HGETALL", key)).To(BeMap(Spread(pairs, "long", Long)...))
	})
}

var _ = Describe("HSETNX", func() {
	TypicalOfType(AHash, "HSETNX $key x 9", BeInt(1))
	Runs("creates a hash", Nothing, Gets("HSETNX $key a 1", BeInt(1)), holds("a 1"))
	Runs("sets only a field that is missing", AHash,
		Gets("HSETNX $key a 9", BeInt(0)),
		Gets("HSETNX $key x 9", BeInt(1)),
		holds("a 1 b 2 c 3 x 9"))
	Runs("takes an empty value for one that exists", AHash,
		Given(`HSET $key a ""`),
		Gets("HSETNX $key a 9", BeInt(0)))
})

var _ = Describe("HDEL", func() {
	TypicalOfType(AHash, "HDEL $key a", BeInt(1))
	Runs("removes the key that it empties", AHash, Given("HDEL $key a b c x"), Lacks("$key"))
	Runs("counts each field that it removes once", AHash, Gets("HDEL $key a x a c", BeInt(2)), holds("b 2"))
	Runs("does not take a value for a field", AHash, Gets("HDEL $key 1", BeInt(0)), holds("a 1 b 2 c 3"))

	It("shrinks a large hash", func(c *Client, key string) {
		names := Numbered("f", Many)
		fields.Fill(c, key, names)
		Expect(c.Do(Spread(names[2:], "HDEL", key)...)).To(BeInt(Many - 2))
		c.Take(holds("f0 0 f1 1"))
	}, Label("large"))
})

var _ = Describe("HINCRBY", func() {
	TypicalOfType(AHash, "HINCRBY $key b 5", BeInt(7))
	Refuses("an increment that is no integer", AHash, BeNotInteger(), NotIntegers("HINCRBY $key a ?")...)
	Refuses("a bad increment without creating the key", Nothing, BeNotInteger(), "HINCRBY $key a x")

	Runs("creates a hash", Nothing, Gets("HINCRBY $key a -5", BeInt(-5)), holds("a -5"))
	Runs("adds to a field, or to 0", AHash,
		Gets("HINCRBY $key a 4294967296", BeInt(int64(4294967297))),
		Gets("HINCRBY $key b -3", BeInt(-1)),
		Gets("HINCRBY $key x 0", BeInt(0)),
		holds("a 4294967297 b -1 c 3 x 0"))
	Runs("reaches the 64-bit limits and refuses to pass them", AHash,
		Gets("HINCRBY $key a 9223372036854775806", BeInt[int64](math.MaxInt64)),
		Gets("HINCRBY $key x "+MinInt, BeInt[int64](math.MinInt64)),
		Gets("HINCRBY $key a 1", BeError("ERR increment or decrement would overflow")),
		Gets("HINCRBY $key x -1", BeError("ERR increment or decrement would overflow")),
		Gets("HMGET $key a x", BeBulks(MaxInt, MinInt)))
	Runs("refuses a value that is no integer", AHash, func(c *Client) {
		for _, value := range []string{"x", "", "1.0", " 1", "01", "+1", MaxInt + "0"} {
			c.Given("HSET", c.Key("key"), "a", value)
			c.Take(Gets("HINCRBY $key a 1", BeError("ERR hash value is not an integer")), Gets("HGET $key a", BeBulk(value)))
		}
	})
})

var _ = Describe("HINCRBYFLOAT", func() {
	TypicalOfType(AHash, "HINCRBYFLOAT $key b 0.5", BeBulk("2.5"))
	Refuses("an increment that is no number", AHash, BeNotFloat(), Each("HINCRBYFLOAT $key a ?", "x", `""`, `" 1"`, "1,5")...)
	Refuses("an infinite increment", AHash,
		BeError("ERR value is NaN or Infinity").On(Redis62, BeError("ERR increment would produce NaN or Infinity")),
		Each("HINCRBYFLOAT $key a ?", "inf", "-inf")...)

	Runs("creates a hash", Nothing, Gets("HINCRBYFLOAT $key a -1.25", BeBulk("-1.25")), holds("a -1.25"))
	Runs("writes a whole number without a point or an exponent", AHash,
		Gets("HINCRBYFLOAT $key a 5.0e3", BeBulk("5001")),
		Gets("HINCRBYFLOAT $key b -2.0", BeBulk("0")),
		Gets("HINCRBYFLOAT $key x 1e18", BeBulk("1000000000000000000")),
		holds("a 5001 b 0 c 3 x 1000000000000000000"))
	Runs("hides the error of binary fractions", AHash,
		Gets("HINCRBYFLOAT $key x 0.1", BeBulk("0.1")),
		Gets("HINCRBYFLOAT $key x 0.2", BeBulk("0.3")))
	Runs("refuses a value that is no number", AHash,
		Given(`HSET $key a text b "1 "`),
		Gets("HINCRBYFLOAT $key a 1", BeError("ERR hash value is not a float")),
		Gets("HINCRBYFLOAT $key b 1", BeError("ERR hash value is not a float")),
		Gets("HMGET $key a b", BeBulks("text", "1 ")))
})
