package guard

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// An ordinary request is one that an application might send: it follows its
// command's grammar, and no value in it is extreme. It can still get a plain error,
// as for a key of another type. Other requests are how servers die, so a server
// that holds the user's keys gets none of them.

// isOrdinary judges a request by the grammar of one command.
func isOrdinary(command *catalog.Command, request []string) bool {
	return catalog.Conforms(command, request, func(argument catalog.Argument, value string) bool {
		return domainOf(command, argument, request)(value)
	})
}

// domain is the ordinary values of an argument.
type domain func(value string) bool

const (
	// maxAmount stays clear of the limit of 32 bits.
	maxAmount = 1e9
	// maxSeconds is a time in the year 2286.
	maxSeconds = 1e10
	// A search has an area, and does not reach around the earth.
	leastDistance, mostMiles = 0.001, 10_000
)

var (
	natural      = integers(0, maxSize)
	positive     = integers(1, maxSize)
	signed       = integers(-maxSize, maxSize)
	amount       = integers(-maxAmount, maxAmount)
	number       = decimals(-1000*maxSeconds, 1000*maxSeconds)
	milliseconds = integers(0, 1000*maxSeconds)
	// A time that has passed is the documented way to have these commands delete.
	secondsLeft      = integers(-maxSize, maxSeconds)
	millisecondsLeft = integers(-maxSize, 1000*maxSeconds)

	// An ID has a time in milliseconds and a sequence number.
	streamID  = matching(`\d{1,13}(-\d{1,9})?`)
	streamEnd = matching(`[-+]|\(?\d{1,13}(-\d{1,9})?`)
	lexBound  = matching(`[-+]|[\[(].*`)
)

// domains are looked up by "COMMAND NAME", "GROUP NAME", "NAME" and then the type.
var domains = map[string]domain{
	"key": anything, "string": isPlainText, "integer": natural, "double": number, "pattern": isPlainPattern,

	"count": positive, "size": positive, "dim": positive, "cursor": isCursor, "timeout": decimals(0, maxSize),
	"increment": amount, "decrement": amount, "weight": number, "rank": signed,
	"incrbyfloat increment": number, "hincrbyfloat increment": number, "zincrby increment": number,
	"increx integer": amount, "lowerbound": number, "upperbound": number,
	"ifdeq-digest": matching(`[[:xdigit:]]{16}`), "ifdne-digest": matching(`[[:xdigit:]]{16}`),
	"protover": integers(2, 3), "client-id": integers(0, maxAmount), "password": anything, "wait timeout": natural, "waitaof timeout": natural,

	"seconds": integers(1, maxSeconds), "milliseconds": integers(1, 1000*maxSeconds),
	"unix-time-seconds": integers(0, maxSeconds), "unix-time-milliseconds": milliseconds,
	"expire seconds": secondsLeft, "pexpire milliseconds": millisecondsLeft,
	"hexpire seconds": integers(0, maxSeconds), "hpexpire milliseconds": milliseconds,

	"start": signed, "end": signed, "stop": signed, "list index": signed, "lrem count": signed,
	"lpop count": natural, "rpop count": natural, "spop count": natural, "zpopmin count": natural, "zpopmax count": natural,
	"srandmember count": signed, "hrandfield count": signed, "zrandmember count": signed, "vrandmember count": signed,
	"sort count": limit, "sort_ro count": limit, "zrange count": limit, "zrangestore count": limit,
	"zrangebyscore count": limit, "zrevrangebyscore count": limit, "zrangebylex count": limit, "zrevrangebylex count": limit,
	"memory|usage count": natural, "xinfo|stream count": natural, "array start": natural, "array end": natural,
	"argrep start": either(natural, matching(`[-+]`)), "argrep end": either(natural, matching(`[-+]`)),

	"bit": integers(0, 1), "setbit value": integers(0, 1), "bitfield value": amount,
	"encoding": matching(`[iu]([1-9]|[1-5]\d|6[0-3])|i64`), "bitfield offset": fieldOffset, "bitfield_ro offset": fieldOffset,

	// The edges of the map are left out.
	"longitude": decimals(-179, 179), "latitude": decimals(-85, 85),

	"stream id": streamID, "last-id": streamID, "lastid": streamID, "max-deleted-id": streamID, "stream-id": streamID,
	"stream start": streamEnd, "stream end": streamEnd, "xadd id": either(streamID, matching(`\d{1,13}-\*`)),
	"xread id": either(streamID, matching(`[$+]`)), "xreadgroup id": either(streamID, matching(`>`)),
	"min-idle-time": milliseconds, "ms": milliseconds, "stream milliseconds": milliseconds, "xclaim count": natural, "xnack count": natural,

	"json": isJSON, "attributes": isJSON, "vrange start": lexBound, "vrange end": lexBound, "vrange count": limit,
	// The grammar does not say what is well formed in these.
	"vector": nothing, "expression": nothing,
}

// domainOf returns an argument's ordinary values, which can depend on the request's options.
func domainOf(command *catalog.Command, argument catalog.Argument, request []string) domain {
	has := func(option string) bool { return slices.ContainsFunc(request, is(option)) }
	name := argument.Name
	switch isBound := command.Group == "sorted-set" && slices.Contains([]string{"min", "max", "start", "stop"}, name); {
	case isBound && (strings.Contains(command.Name, "lex") || has("BYLEX")):
		return lexBound
	case isBound && (argument.Type == "double" || has("BYSCORE")):
		return isScoreBound
	case isBound:
		return signed
	case slices.Contains([]string{"radius", "width", "height"}, name):
		if has("KM") || has("MI") {
			return decimals(leastDistance, mostMiles)
		}
		return decimals(leastDistance, maxSize)
	case name == "threshold" && has("MINID"):
		return streamID
	case name == "threshold":
		return natural
	case name == "vector_or_element" && has("FP32"):
		return nothing
	}
	for _, key := range []string{command.Name + " " + name, command.Group + " " + name, name, argument.Type} {
		if found := domains[key]; found != nil {
			return found
		}
	}
	return nothing
}

func anything(string) bool { return true }
func nothing(string) bool  { return false }

func either(a, b domain) domain {
	return func(value string) bool { return a(value) || b(value) }
}

func matching(expression string) domain {
	return regexp.MustCompile(`^(?s:` + expression + `)$`).MatchString
}

func integers(least, most int64) domain {
	return func(value string) bool {
		n, valid := resp.ParseInt(value)
		return valid && least <= n && n <= most
	}
}

var isDecimal = matching(`-?\d{1,17}(\.\d{1,20})?([eE][-+]?\d{1,2})?`)

func decimals(least, most float64) domain {
	return func(value string) bool {
		n, _ := strconv.ParseFloat(value, 64)
		return isDecimal(value) && isPlainText(value) && least <= n && n <= most
	}
}

// limit is the count of LIMIT, where -1 stands for all.
var limit = integers(-1, maxSize)

func fieldOffset(value string) bool { return natural(strings.TrimPrefix(value, "#")) }

func isScoreBound(value string) bool {
	return value == "-inf" || value == "+inf" || value == "inf" || number(strings.TrimPrefix(value, "("))
}

// isPlainText keeps extreme numbers out of values too, since a later command may
// compute with them.
func isPlainText(value string) bool {
	n, err := strconv.ParseFloat(value, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return true
	}
	n = math.Abs(n)
	return n == 0 || 1e-15 <= n && n < 1<<53-1 && !isNearALimit(n)
}

// isCursor allows large numbers, since the server chooses them.
func isCursor(value string) bool {
	n, err := strconv.ParseUint(value, 10, 64)
	return err == nil && !isNearALimit(float64(n))
}

func isNearALimit(n float64) bool {
	return slices.ContainsFunc([]float64{1 << 31, 1 << 32, 1 << 63, 1 << 64}, func(edge float64) bool { return math.Abs(n-edge) <= 2 })
}

// isSimpleGlob has only closed classes without ranges, and escapes only what is special.
var isSimpleGlob = matching(`([^\[\]\\]|\\[*?\[\]\\]|\[\^?\w+\])*`)

// isPlainPattern bounds the stars, because matching can take exponential time in them.
func isPlainPattern(value string) bool {
	const mostStars = 4
	return utf8.ValidString(value) && isSimpleGlob(value) && strings.Count(value, "*") <= mostStars
}

func isJSON(value string) bool { return value == "" || json.Valid([]byte(value)) }
