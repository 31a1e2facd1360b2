package apps

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
)

// class is all that a form keeps of a value.
type class string

const (
	text     class = "text"
	ordinary class = "ordinary"
	zero     class = "zero"
	negative class = "negative"
	infinite class = "infinite"
	// large numbers take more than 32 bits.
	large class = "large"
	// extreme numbers are beyond what a double holds exactly, or are not written in plain decimals.
	extreme class = "extreme"
)

const (
	// longestKeyword and longestNumber spare long values a closer look.
	longestKeyword = 32
	longestNumber  = 400
	mostExact      = 1 << 53
	// The time in a stream's ID has these digits until the year 2286.
	timeDigits, sequenceDigits = 13, 9
)

func classOf(value string) class {
	value = strings.TrimPrefix(value, "(") // It opens an exclusive bound.
	if value == "" || len(value) > longestNumber || !strings.Contains("0123456789+-.iI", value[:1]) {
		return text
	}
	if time, sequence, hasDash := strings.Cut(value, "-"); hasDash && isStreamID(value) {
		return lo.Ternary(len(time) > timeDigits || len(sequence) > sequenceDigits, extreme, ordinary)
	}
	switch n, err := strconv.ParseFloat(value, 64); {
	case err != nil:
		return text
	case math.IsInf(n, 0):
		return infinite
	case math.Abs(n) >= mostExact || strings.ContainsAny(value, "+eExX") || n == 0 && math.Signbit(n):
		return extreme
	case math.Abs(n) > math.MaxInt32:
		return large
	case n == 0:
		return zero
	case n < 0:
		return negative
	default:
		return ordinary
	}
}

var (
	// anyNumber are the arguments whose sign follows from the data, so that one day's traffic says nothing of it.
	anyNumber = strings.Fields("start stop end index min max score increment decrement longitude latitude")
	// mayBeZero are those for which 0 is the usual start, or means no limit.
	mayBeZero = strings.Fields("id offset cursor timeout milliseconds bit value")
)

// oddity returns an option such as "count=negative" for a number that gives a
// command another meaning or tries its limits, and otherwise "".
func oddity(argument catalog.Argument, value string) string {
	name, class := argument.Name, classOf(value)
	isBound := slices.Contains([]string{"min", "max", "start", "stop", "end"}, name)
	switch {
	case isBound && strings.HasPrefix(value, "("):
		return "bound=exclusive"
	case !isNumeric(argument) && !isBound && name != "id", class == ordinary, class == text:
	case class == infinite && isBound && !isEmptyEnd(name, value):
	case class == large && !isPosition(argument):
	case (class == zero || class == negative) && slices.Contains(anyNumber, name):
	case class == zero && slices.Contains(mayBeZero, name):
	default:
		return name + "=" + string(class)
	}
	return ""
}

// isPosition tells a place in a collection from a time, a score or a sum, which are often large.
func isPosition(argument catalog.Argument) bool {
	return slices.Contains([]string{"index", "count", "offset", "stop", "rank", "len"}, argument.Name) ||
		argument.Type == "integer" && (argument.Name == "start" || argument.Name == "end")
}

// isEmptyEnd matches the infinity that leaves nothing in a range, where the other leaves it open.
func isEmptyEnd(name, infinity string) bool {
	return name == "min" && infinity[0] != '-' || name == "max" && infinity[0] == '-'
}
