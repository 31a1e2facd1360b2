package commands

import (
	"bytes"
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var arrayAggregateCommands = engine.Handlers{"arop": arop}

var arrayOperations = []string{"SUM", "MIN", "MAX", "AND", "OR", "XOR", "MATCH", "USED"}

func arop(c *engine.Call) error {
	start, end, err := parseEnds(c)
	if err != nil {
		return err
	}
	options := engine.Options(c.Args[3:])
	chosen := slices.IndexFunc(arrayOperations, options.Flag)
	if chosen < 0 {
		return engine.Errorf("unknown operation")
	}
	operation := arrayOperations[chosen]
	if operation == "MATCH" && len(options) != 1 {
		return engine.Errorf("MATCH requires a value argument")
	} else if operation != "MATCH" && options.More() {
		return c.ArityError()
	}
	array, err := keyspace.Get[*value.Array](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	part := arrayPart{array, start, end}
	switch operation {
	case "USED":
		c.Reply.Count(part.count(nil))
	case "MATCH":
		c.Reply.Count(part.count(value.Matching(options.Next())))
	case "SUM", "MIN", "MAX":
		var room [32]byte
		result, found := part.arithmetic(operation)
		c.Reply.BulkOrNull(result.Append(room[:0]), found)
	default:
		result, found := part.bitwise(operation)
		replyIfKnown(c.Reply, result, found)
	}
	return nil
}

// arrayPart is the elements from one index to another.
type arrayPart struct {
	array      *value.Array
	start, end uint64
}

// count counts all elements if accepts is nil.
func (p arrayPart) count(accepts func(value.ArrayElement) bool) (count int) {
	for _, e := range p.array.Walk(p.start, p.end) {
		if accepts == nil || accepts(e) {
			count++
		}
	}
	return count
}

func (p arrayPart) arithmetic(operation string) (result number.Wide, found bool) {
	isSum, isMin := operation == "SUM", operation == "MIN"
	for _, e := range p.array.Walk(p.start, p.end) {
		switch n, isNumber := numberIn(e); {
		case !isNumber:
		case !found:
			result, found = n, true
		case isSum:
			result = result.Add(n)
		case isMin && n.Less(result), !isMin && result.Less(n):
			result = n
		}
	}
	return result, found
}

func (p arrayPart) bitwise(operation string) (result int64, found bool) {
	and, or, xor := int64(-1), int64(0), int64(0)
	for _, e := range p.array.Walk(p.start, p.end) {
		n, scale, isInteger := e.Decimal()
		if !isInteger || scale > 0 {
			wide, isNumber := numberIn(e)
			n, isInteger = wide.Truncate()
			isInteger = isInteger && isNumber
		}
		if isInteger {
			and, or, xor, found = and&n, or|n, xor^n, true
		}
	}
	switch operation {
	case "AND":
		return and, found
	case "OR":
		return or, found
	}
	return xor, found
}

// numberIn reads an element as Redis does. That keeps a decimal as a float64 if its last two bits are
// zero and it prints as it was given, and reads any other with 80 bits. The last digit of a sum shows which.
func numberIn(e value.ArrayElement) (number.Wide, bool) {
	digits, scale, isDecimal := e.Decimal()
	if isDecimal {
		// The readings agree on a number that a float64 holds exactly.
		n := number.WideDecimal(digits, scale)
		if scale == 0 || n.IsNarrow() || max(digits, -digits) < 1<<53 && !endsInTwoZeroBits(float64(digits)/math.Pow10(scale)) {
			return n, true
		}
	}
	var room value.Spelling
	text := e.Bytes(&room)
	if len(text) == 0 || bytes.IndexByte([]byte("+-.0123456789iI"), text[0]) < 0 {
		return number.Wide{}, false
	}
	if f, valid := number.ParseFloat(text); valid && endsInTwoZeroBits(f) && bytes.ContainsRune(text, '.') &&
		!bytes.ContainsRune(text, 'e') && bytes.Equal(number.AppendFloat(nil, f), bytes.TrimSuffix(text, []byte(".0"))) {
		return number.WideOf(f), true
	}
	return number.ParseWide(text)
}

func endsInTwoZeroBits(f float64) bool { return math.Float64bits(f)%4 == 0 }
