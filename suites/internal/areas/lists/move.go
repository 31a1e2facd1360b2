package lists

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("LMOVE", func() {
	movesBetweenEnds("LMOVE", "")
	Runs("replies null for a missing source", Nothing,
		Gets("LMOVE $key $dest LEFT RIGHT", BeNull()),
		Lacks("$dest"))
})

var _ = Describe("RPOPLPUSH", func() {
	moves("RPOPLPUSH", "")
	Runs("replies null for a missing source, whatever the destination holds", Nothing,
		Given("SET $dest text"),
		Gets("RPOPLPUSH $key $dest", BeNull()))
})

// moves takes the words after the two keys that move the tail to the head.
func moves(command, rest string) {
	line := command + " $key $dest" + rest
	Typical(AList, line, BeBulk("c"))
	RefusesOtherTypes(AList, line, command+" $other $key"+rest)
	Runs("removes the key that it empties", AList, Given(line, line, line), Lacks("$key"))

	Runs("moves the tail to the head of a new list", AList,
		Gets(line, BeBulk("c")),
		Gets(line, BeBulk("b")),
		holds("$key", "a"),
		holds("$dest", "b c"))
	Runs("rotates a list that is its own destination", AList,
		Gets(command+" $key $key"+rest, BeBulk("c")),
		holds("$key", "c a b"))
	Runs("keeps the expiry when it rotates a single element", Nothing,
		Given("RPUSH $key a", "EXPIRE $key 100"),
		Gets(command+" $key $key"+rest, BeBulk("a")),
		Gets("TTL $key", BeTTL(100)))
	Runs("keeps the element if the destination is no list", AList,
		Given("SET $dest text"),
		Gets(line, BeWrongType()),
		holds("$key", "a b c"))
}

func movesBetweenEnds(command, timeout string) {
	moves(command, " RIGHT LEFT"+timeout)
	Refuses("an unknown end", AList, BeSyntaxError(), Each(command+" $key $dest ?"+timeout, "UP LEFT", "LEFT DOWN")...)

	for _, move := range []struct{ ends, element, source, destination, rotated string }{
		{"LEFT LEFT", "a", "b c", "a x y", "a b c"},
		{"LEFT RIGHT", "a", "b c", "x y a", "b c a"},
		{"RIGHT LEFT", "c", "a b", "c x y", "c a b"},
		{"RIGHT RIGHT", "c", "a b", "x y c", "a b c"},
	} {
		Runs("moves "+move.ends+" between two lists", AList,
			Given("RPUSH $dest x y"),
			Gets(command+" $key $dest "+move.ends+timeout, BeBulk(move.element)),
			holds("$key", move.source),
			holds("$dest", move.destination))
		Runs("moves "+move.ends+" within one list", AList,
			Gets(command+" $key $key "+strings.ToLower(move.ends)+timeout, BeBulk(move.element)),
			holds("$key", move.rotated))
	}
}
