package differ

import (
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

// Few values, so that they collide, and for each kind its boundaries and near misses.
var (
	allKeys = strings.Fields("k1 k2 k3 k4 k5")

	texts    = strings.Fields("a b c d ab 0 1 2 3 10 -1 1.5")
	oddTexts = []string{
		"", " ", "z\x00z", "\xff\xfe", "a b", "\r\n", "01", "-0", "+1", "1e2", "A",
		"9223372036854775807", "-9223372036854775808", "9223372036854775808", "70000", "5000000000",
		strings.Repeat("x", 45), strings.Repeat("y", 65), strings.Repeat("long", 80),
	}
	integers    = strings.Fields("0 0 1 1 2 3 5 10 -1 -1 -2 -3")
	oddIntegers = []string{
		"100", "-100", "255", "2147483647", "2147483648", "-2147483649", "4294967296", "9007199254740993",
		"9223372036854775807", "-9223372036854775807", "-9223372036854775808", "9223372036854775808",
		"", "x", "1.0", "+1", "01", "-0", " 1",
	}
	floats    = strings.Fields("0 1 2 3 -1 1.5 -2.25 0.1 10 1e3")
	oddFloats = []string{
		"inf", "-inf", "+inf", "nan", "-0", "1e308", "-1e308", "1e-310", "1e400", "1e17", "0.30000000000000004",
		"9007199254740993", "0x10", ".5", "5.", "", "x", " 1", "1 ", "1e", "infinity",
	}
)

// pool is the usual values of an argument, and the odd ones.
type pool struct{ usual, odd []string }

func poolOf(usual, odd string) pool { return pool{strings.Fields(usual), strings.Fields(odd)} }

var (
	counts      = pool{strings.Fields("1 1 2 3 5 10 0 -1"), oddIntegers}
	scoreBounds = pool{strings.Fields("-inf +inf 0 1 2 (1 (2 10 -1 1.5"), append(strings.Fields("( (inf (-inf [1"), oddFloats...)}
	lexBounds   = poolOf("- + [a (a [b (c [d [1", "a [ ( +a -a")
	streamIDs   = poolOf("1-1 1-2 2-1 2-2 3-0 5-1 7 9-9", "0 0-0 0-1 - + $ > 1- -1 x (1-1 1-* 18446744073709551615-18446744073709551615 18446744073709551616")
	streamSpans = pool{strings.Fields("- + - + 1 2-1 (1-1 (5-1 9"), streamIDs.odd}
	instants    = pool{strings.Fields("4102444800 4102454800 4102444800000 4102454800000 1"), oddIntegers}
	// digests are those of "a", "0" and "1".
	digests = poolOf("e6c632b61e964e1f 1982e3a7bb241055 65cd25028f98f158", "D0698444ED39C832 zzzzzzzzzzzzzzzz 0 x")
	// futureIDs name entries whose messages are not forgotten during a run.
	futureIDs = strings.Fields("4102444800000-1 4102444800000-2")
	distances = poolOf("50 200 1000 100000 300000", "0 -1 x nan")
	degrees   = strings.Fields("0 180 -180 181 85.06 -85.05112878 x nan")
)

// pools are looked up by "COMMAND NAME", "GROUP NAME", "NAME" and then the type.
var pools = map[string]pool{
	"string": {texts, oddTexts}, "integer": {integers, oddIntegers}, "double": {floats, oddFloats}, "unix-time": instants,
	"pattern": poolOf("* a* ? [ab] *1*", `[ [^a] \a a\ [b-a] **`), "by-pattern": poolOf("k* k*->a nosort", "# k*-> *"),
	"get-pattern": poolOf("# k* k*->a", "k1 k*->"),

	"count": counts, "seconds": counts, "milliseconds": counts, "cursor": {[]string{"0"}, oddIntegers},
	"timeout": poolOf("0 1 0.5", "-1 x 1e30 inf"), "weight": {floats, oddFloats}, "zincrby increment": {floats, oddFloats},
	"ifdeq-digest": digests, "ifdne-digest": digests,
	"lowerbound": {integers, oddIntegers}, "upperbound": {integers, oddIntegers},

	"bit": poolOf("0 1", "2 -1 x"), "setbit value": poolOf("0 1", "2 -1 x"),
	"bitmap offset": {strings.Fields("0 1 7 8 9 30 100"), append(strings.Fields("#0 #1 #2 #-1 -1"), oddIntegers...)},
	"encoding":      poolOf("u1 u4 u8 i5 i8 i16 i64 u63", "u64 i65 u0 x8 I8"),

	"vadd attributes": attributes, "vsetattr json": attributes, "vsim expression": filters, "vrange start": lexBounds, "vrange end": lexBounds,
	"vadd numlinks": poolOf("4 16", "0 5000 x"), "vsim max_distance": poolOf("0.26 0.77 2", "0 -1 x"),

	"radius": distances, "width": distances, "height": distances,

	"group": poolOf("g g g h", "x"), "consumer": poolOf("c d", "e"), "min-idle-time": poolOf("0 0 0 9007199254740993", "-1 x"),
	"id": streamIDs, "lastid": streamIDs, "last-id": streamIDs, "max-deleted-id": streamIDs,
	"xreadgroup id": {strings.Fields("> > > 0 1-1"), streamIDs.odd},
	"xadd id":       {slices.Concat(strings.Fields("5-* 9-* 9-*"), streamIDs.usual, futureIDs), streamIDs.odd},
	"pid":           {strings.Fields("p p q"), []string{""}}, "iid": {strings.Fields("i j k"), []string{""}},
	"stream-id": {futureIDs, strings.Fields("0 x +")}, "idmp-duration": counts, "idmp-maxsize": counts,
	"stream start": streamSpans, "stream end": streamSpans, "threshold": poolOf("0 1 2 3 10", "-1 2-1 x"),
}

func (a *author) value(argument catalog.Argument) string {
	name := argument.Name
	switch {
	case argument.Type == "key":
		return a.key()
	case argument.CountsRepeats():
		return strconv.Itoa(a.repeats)
	case name == "longitude" || name == "latitude":
		if a.chance(3) {
			return pick(a, degrees)
		}
		return a.coordinate()
	case a.command.Group == "sorted-set" && slices.Contains([]string{"min", "max", "start", "stop"}, name):
		return a.from(a.bounds(argument))
	}
	for _, key := range []string{a.command.Name + " " + name, a.command.Group + " " + name, name} {
		if named, found := pools[key]; found {
			return a.from(named)
		}
	}
	return a.from(pools[argument.Type])
}

func (a *author) from(p pool) string {
	if a.chance(8) {
		return pick(a, p.odd)
	}
	return pick(a, p.usual)
}

// bounds returns the ends of a sorted set's range, which the grammar calls strings.
func (a *author) bounds(argument catalog.Argument) pool {
	chosen := a.command.Name == "zrange" || a.command.Name == "zrangestore"
	switch {
	case strings.Contains(a.command.Name, "lex"), chosen && a.ranking == "BYLEX":
		return lexBounds
	case argument.Type == "double", chosen && a.ranking == "BYSCORE":
		return scoreBounds
	default:
		return pools["integer"]
	}
}

// coordinate keeps places within a few hundred kilometres of each other.
func (a *author) coordinate() string {
	return strconv.FormatFloat(37+2*a.Float64(), 'f', 4, 64)
}
