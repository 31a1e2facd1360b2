package hashes

import (
	"slices"
	"time"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// mortal is AHash with 1000 seconds to live for the field a.
var mortal = Sample{Type: "hash", Lines: append(slices.Clone(AHash.Lines), "HEXPIRE $key 1000 FIELDS 1 a")}

// What HTTL replies for a field without an expiry, and for a missing one.
var (
	forever = BeInt(-1)
	absent  = BeInt(-2)
)

// lives expects these times to live for the fields a, b and c.
func lives(a, b, c Shape) Step { return Gets("HTTL $key FIELDS 3 a b c", BeArray(a, b, c)) }

// beRefused expects an error whose text differs from one release to the next.
func beRefused() Shape { return BeErrorStarting("ERR ") }

func beInvalidExpiry() Shape { return BeErrorStarting("ERR invalid expire time") }

// refusesBadFieldCounts takes the words before FIELDS, and the arguments for one field.
func refusesBadFieldCounts(line, field string) {
	Refuses("a number of fields below 1", AHash, beRefused(), Each(line+" FIELDS ? "+field, "0", "-1", "x")...)
	Refuses("more or fewer fields than it announces", AHash, beRefused(),
		line+" FIELDS 2 "+field, line+" FIELDS 1 "+field+" "+field)
}

var _ = Describe("HEXPIRE", func() { expires("HEXPIRE", EX) })
var _ = Describe("HPEXPIRE", func() { expires("HPEXPIRE", PX) })
var _ = Describe("HEXPIREAT", func() { expires("HEXPIREAT", EXAT) })
var _ = Describe("HPEXPIREAT", func() { expires("HPEXPIREAT", PXAT) })

func expires(command string, spelling ExpiryOption) {
	// Far ahead both as a span and as a moment.
	distant := command + " $key 9000000000"
	if spelling == PXAT {
		distant += "000"
	}
	expire := func(seconds int, rest string, reply Shape) Step {
		return func(c *Client) { c.Take(Gets(command+" $key "+spelling.In(c, seconds)+" "+rest, reply)) }
	}

	TypicalOfType(AHash, distant+" FIELDS 1 a", BeInts(1))
	refusesBadFieldCounts(distant, "a")
	Refuses("a time that is no integer", AHash, BeNotInteger(), NotIntegers(command+" $key ? FIELDS 1 a")...)
	Refuses("a negative time", AHash, beInvalidExpiry(), command+" $key -1 FIELDS 1 a")
	Refuses("unknown and conflicting conditions", AHash, beRefused(),
		Each(distant+" ? FIELDS 1 a", "NX XX", "GT LT", "NX GT", "SOON")...)
	if spelling != PXAT {
		Refuses("a time that overflows", AHash, beInvalidExpiry(), command+" $key "+MaxInt+" FIELDS 1 a")
	}

	Runs("replies -2 per field for a missing key", Nothing, expire(100, "FIELDS 2 a b", BeInts(-2, -2)), Lacks("$key"))
	Runs("sets the expiry of each field that exists, and not the key's", mortal,
		expire(100, "FIELDS 3 a x c", BeInts(1, -2, 1)),
		lives(BeTTL(100), forever, BeTTL(100)),
		Gets("TTL $key", forever))
	Runs("removes fields for a time that has come, and the key with the last", AHash,
		Gets(command+" $key 0 FIELDS 2 a x", BeInts(2, -2)),
		holds("b 2 c 3"),
		Gets(command+" $key 0 FIELDS 2 b c", BeInts(2, 2)),
		Lacks("$key"))
	Runs("sets only a first expiry with NX", mortal,
		expire(100, "NX FIELDS 2 a b", BeInts(0, 1)),
		lives(BeTTL(1000), BeTTL(100), forever))
	Runs("only replaces an expiry with XX", mortal,
		expire(100, "XX FIELDS 2 a b", BeInts(1, 0)),
		lives(BeTTL(100), forever, forever))
	Runs("only postpones with GT, and takes no expiry for the latest", mortal,
		expire(100, "GT FIELDS 2 a b", BeInts(0, 0)),
		expire(2000, "GT FIELDS 2 a b", BeInts(1, 0)),
		lives(BeTTL(2000), forever, forever))
	Runs("only brings forward with LT, and takes no expiry for the latest", mortal,
		expire(2000, "LT FIELDS 2 a b", BeInts(0, 1)),
		expire(100, "lt fields 1 a", BeInts(1)),
		lives(BeTTL(100), BeTTL(2000), forever))
}

var _ = Describe("HTTL", func() {
	reportsExpiry("HTTL")
	Runs("replies with the seconds that are left", mortal, lives(BeTTL(1000), forever, forever))
})

var _ = Describe("HPTTL", func() {
	reportsExpiry("HPTTL")
	Runs("replies with the milliseconds that are left", mortal, Gets("HPTTL $key FIELDS 1 a", BeArray(BePTTL(1_000_000))))
})

var _ = Describe("HEXPIRETIME", func() {
	reportsExpiry("HEXPIRETIME")
	Runs("replies with the moment in seconds", AHash,
		Given("HEXPIREAT $key 9000000000 FIELDS 1 a"),
		Gets("HEXPIRETIME $key FIELDS 1 a", BeArray(BeInt[int64](9_000_000_000))))
})

var _ = Describe("HPEXPIRETIME", func() {
	reportsExpiry("HPEXPIRETIME")
	Runs("replies with the moment in milliseconds", AHash,
		Given("HPEXPIREAT $key 9000000000123 FIELDS 1 a"),
		Gets("HPEXPIRETIME $key FIELDS 1 a", BeArray(BeInt[int64](9_000_000_000_123))))
})

func reportsExpiry(command string) {
	TypicalOfType(mortal, command+" $key FIELDS 2 b x", BeArray(forever, absent))
	refusesBadFieldCounts(command+" $key", "a")
}

var _ = Describe("HPERSIST", func() {
	Typical(mortal, "HPERSIST $key FIELDS 1 a", BeInts(1))
	RefusesOtherTypesWith(BeWrongType().Before("valkey 9.1.0", BeArray(BeWrongType())), mortal, "HPERSIST $key FIELDS 1 a")
	refusesBadFieldCounts("HPERSIST $key", "a")
	Runs("clears the expiry of the fields that it is given", mortal,
		Given("HEXPIRE $key 100 FIELDS 1 c"),
		Gets("HPERSIST $key FIELDS 4 a a b x", BeInts(1, -1, -1, -2)),
		lives(forever, forever, BeTTL(100)))
})

var _ = Describe("field expiry", func() {
	lapse := func(fields string) Step {
		return func(c *Client) {
			c.GivenLines("HPEXPIRE $key 1 FIELDS " + fields)
			c.Sleep(3 * time.Millisecond)
		}
	}

	Runs("hides a field whose time has run out", AHash, lapse("1 a"),
		Gets("HMGET $key a b", BeArray(BeNull(), BeBulk("2"))),
		Gets("HEXISTS $key a", BeInt(0)),
		holds("b 2 c 3"),
		lives(absent, forever, forever))
	Runs("lets a write start afresh on a field whose time has run out", AHash, lapse("2 a b"),
		Gets("HINCRBY $key a 5", BeInt(5)),
		Gets("HSETNX $key b new", BeInt(1)),
		lives(forever, forever, forever))
	Runs("is cleared by HSET", mortal, Given("HSET $key a 1"), lives(forever, forever, forever))
	Runs("is kept by increments", mortal, Given("HINCRBY $key a 1", "HINCRBYFLOAT $key a 0.5"), lives(BeTTL(1000), forever, forever))
	Runs("is kept by PERSIST on the key", mortal, Given("EXPIRE $key 100", "PERSIST $key"), lives(BeTTL(1000), forever, forever))
	Runs("goes along with COPY and RENAME", mortal,
		Given("COPY $key $copy", "DEL $key", "RENAME $copy $key"),
		lives(BeTTL(1000), forever, forever))

	It("removes a key whose last field has run out, without being asked for it", func(c *Client, key string) {
		c.Fill(AHash, key)
		c.Take(lapse("3 a b c"))
		c.Await(BeInt(0), "EXISTS", key)
	}, RESP2Only)
})
