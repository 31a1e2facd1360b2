package sorting

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("SORT", func() {
	sorts("SORT $key")
	sortsByOtherKeys("SORT $key")
	getsOtherKeys("SORT $key")

	const store = "SORT $key STORE $dest"
	Typical(numbers, store, BeInt(4))
	ReplacesDestination(numbers, store, BeInt(4), "list")
	Refuses("STORE without a key", numbers, BeSyntaxError(), "SORT $key STORE")
	Runs("stores the result as a list with STORE", numbers,
		Gets(store+" DESC LIMIT 0 3", BeInt(3)),
		Gets("LRANGE $dest 0 -1", BeWords("30 10 9")))
	Runs("may store over its source", numbers,
		Gets("SORT $key STORE $key", BeInt(4)),
		Gets("LRANGE $key 0 -1", BeWords("2 9 10 30")))
	Runs("stores an empty text for a missing value", words,
		Given("SET $name:b Bea"),
		Gets(store+" ALPHA LIMIT 0 2 GET $name:*", BeInt(2)),
		Gets("LRANGE $dest 0 -1", BeBulks("", "Bea")))
	Runs("stores a set in alphabetical order if told not to sort", Nothing,
		Given("SADD $key c a d b"),
		Gets(store+" BY nosort", BeInt(4)),
		Gets("LRANGE $dest 0 -1", BeWords("a b c d")))
	Runs("keeps the destination if it cannot sort", words,
		Given("SET $dest old"),
		Gets(store, beNotDouble()),
		Gets("GET $dest", BeBulk("old")))
})

var _ = Describe("SORT_RO", func() {
	sorts("SORT_RO $key")
	sortsByOtherKeys("SORT_RO $key")
	getsOtherKeys("SORT_RO $key")
	Typical(numbers, "SORT_RO $key", BeWords("2 9 10 30"))
	Runs("refuses STORE", numbers, Gets("SORT_RO $key STORE $dest", BeSyntaxError()), Lacks("$dest"))
})

func beNotDouble() Shape { return BeError("ERR One or more scores can't be converted into double") }

func sorts(line string) {
	for _, sample := range []Sample{AString, AHash, AStream} {
		Refuses("a "+sample.Type, sample, BeWrongType(), line)
	}
	Refuses("elements that are no numbers", words, beNotDouble(), line)
	Refuses("a LIMIT that is no integer", numbers, BeNotInteger(), Each(line+" LIMIT ?", "x 1", "0 1.5")...)
	Refuses("unknown and incomplete options", numbers, BeSyntaxError(), Each(line+" ?", "UP", "LIMIT 0", "BY", "GET")...)

	Runs("sorts a list by number and leaves it as it is", numbers,
		Gets(line, BeWords("2 9 10 30")),
		Gets("LRANGE $key 0 -1", BeWords("10 9 2 30")))
	Runs("sorts a set", Sample{Type: "set", Lines: []string{"SADD $key 10 9 2"}}, Gets(line, BeWords("2 9 10")))
	Runs("sorts a sorted set by member", Sample{Type: "zset", Lines: []string{"ZADD $key 1 10 2 9 3 2"}},
		Gets(line, BeWords("2 9 10")))
	Runs("reads fractions, exponents and infinities, and keeps repeats", Nothing,
		Given("RPUSH $key 1e2 inf -1.5 7 -inf 7 .5"),
		Gets(line, BeWords("-inf -1.5 .5 7 7 1e2 inf")))
	Runs("obeys the last of ASC and DESC", numbers,
		Gets(line+" DESC", BeWords("30 10 9 2")),
		Gets(line+" DESC ASC", BeWords("2 9 10 30")),
		Gets(line+" asc desc", BeWords("30 10 9 2")))
	Runs("sorts as text with ALPHA", numbers,
		Gets(line+" ALPHA", BeWords("10 2 30 9")),
		Gets(line+" ALPHA DESC", BeWords("9 30 2 10")))
	Runs("pages with LIMIT", numbers,
		Gets(line+" LIMIT 1 2", BeWords("9 10")),
		Gets(line+" LIMIT 1 2 DESC", BeWords("10 9")),
		Gets(line+" LIMIT 2 10", BeWords("10 30")),
		Gets(line+" LIMIT 4 1", BeEmptyArray()),
		Gets(line+" LIMIT 0 0", BeEmptyArray()))
	Runs("takes a negative offset for 0 and a negative count for all", numbers,
		Gets(line+" LIMIT -5 2", BeWords("2 9")),
		Gets(line+" LIMIT 1 -1", BeWords("9 10 30")))

	It("sorts a large set", func(c *Client, key string) {
		sorted := Numbered("", Many)
		c.Given(Spread(sorted, "SADD", key)...)
		Expect(c.Line(line)).To(BeBulks(sorted...))
		Expect(c.Line(line + " LIMIT 250 100")).To(BeBulks(sorted[250:350]...))
	}, Label("large"))
}

func sortsByOtherKeys(line string) {
	Runs("sorts BY the values of other keys", words,
		Given("MSET $weight:a:x 10 $weight:b:x 9 $weight:c:x -1 $weight:d:x 20"),
		Gets(line+" BY $weight:*:x", BeWords("c b a d")),
		Gets(line+" BY $weight:*:x DESC LIMIT 0 2", BeWords("d a")),
		Gets(line+" BY $weight:*:x ALPHA", BeWords("c a d b")))
	Runs("sorts BY a field of other keys", words,
		Given("HSET $user:a age 4", "HSET $user:b age 3", "HSET $user:c age 2", "HSET $user:d age 1"),
		Gets(line+" BY $user:*->age", BeWords("d c b a")))
	Runs("takes a missing or unreadable weight for 0, and breaks ties by element", words,
		Given("SET $weight:a 1", "SET $weight:d -1", "RPUSH $weight:b 5"),
		Gets(line+" BY $weight:*", BeWords("d b c a")))
	Runs("refuses a weight that is no number", words, Given("SET $weight:a heavy"), Gets(line+" BY $weight:*", beNotDouble()))
	Runs("keeps a list's order BY a pattern without a star", words,
		Gets(line+" BY nosort", BeWords("c a d b")),
		Gets(line+" BY nosort LIMIT 1 2", BeWords("a d")),
		Gets(line+" BY nosort DESC LIMIT 0 3", BeWords("b d a")))
	Runs("keeps a sorted set's order BY a pattern without a star", AZSet,
		Given("ZADD $key 9 a"),
		Gets(line+" BY nosort", BeWords("b c a")),
		Gets(line+" BY nosort DESC LIMIT 1 2", BeWords("c b")))
}

func getsOtherKeys(line string) {
	Runs("returns the values of other keys with GET, and null for the unreadable", words,
		Given("MSET $name:a Al $name:d Di", "RPUSH $name:b Bea"),
		Gets(line+" ALPHA GET $name:*", BeArray(BeBulk("Al"), BeNull(), BeNull(), BeBulk("Di"))))
	Runs("returns every GET for each element, and the element for a hash sign", words,
		Given("HSET $user:a name Al", "HSET $user:b age 3"),
		Gets(line+" ALPHA LIMIT 0 2 GET $user:*->name GET #", BeArray(BeBulk("Al"), BeBulk("a"), BeNull(), BeBulk("b"))))
	Runs("replaces only the first star of a pattern", words,
		Given("SET $name:a* first", "SET $name:aa both"),
		Gets(line+" ALPHA LIMIT 0 1 GET $name:**", BeBulks("first")))
	Runs("takes an arrow without a field for part of the key", words,
		Given("SET $name:a-> Al"),
		Gets(line+" ALPHA LIMIT 0 1 GET $name:*->", BeBulks("Al")))
}
