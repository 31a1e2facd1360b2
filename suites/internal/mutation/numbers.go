package mutation

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/matrix"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// numberMutants misread each number of a command's grammar, and each range.
func numberMutants(command *catalog.Command) []Mutant {
	var mutants []Mutant
	arguments := matrix.Values(command.Arguments)
	for _, number := range lo.UniqBy(lo.Filter(arguments, func(a catalog.Argument, _ int) bool { return matrix.IsNumber(a) }), matrix.Name) {
		add := func(fault Fault, misread func(string) string) {
			mutants = append(mutants, Mutant{Fault: fault, Option: matrix.Name(number), plant: misreading(command, number, misread)})
		}
		add(Unchecked, unchecked)
		if number.Type != "double" {
			add(Wrapped, wrapped)
		}
		// Of other numbers, such as an index, the extreme and its neighbour mean the same.
		if number.Type == "integer" && strings.HasSuffix(number.Name, "crement") {
			add(Clamped, clamped)
		}
	}
	for i := 1; i < len(arguments); i++ {
		if matrix.IsRange(arguments[i-1], arguments[i]) {
			mutants = append(mutants, Mutant{Fault: RangeOrdered, plant: ordering(command, arguments[i-1])})
		}
	}
	return mutants
}

// stands reports whether the word at a position is an argument's value, whatever that value is.
func stands(command *catalog.Command, argument catalog.Argument, request []string, position int) bool {
	// A count of keys, fields or corners must be right for the grammar to match.
	for _, count := range []string{"1", "2", "3"} {
		plain := slices.Replace(slices.Clone(request), position, position+1, count)
		if found, is := matrix.ArgumentAt(command, plain, position); is {
			return matrix.Name(found) == matrix.Name(argument)
		}
	}
	return false
}

func misreading(command *catalog.Command, number catalog.Argument, misread func(string) string) planter {
	return func(request []string, _ resp.Value) (proxy.Change, bool) {
		changed := slices.Clone(request)
		for i, word := range request {
			if read := misread(word); read != word && stands(command, number, request, i) {
				changed[i] = read
			}
		}
		return proxy.Change{Request: changed}, !slices.Equal(changed, request)
	}
}

func wrapped(word string) string {
	n, isInteger := new(big.Int).SetString(word, 10)
	if !isInteger || n.IsInt64() && math.MinInt32 <= n.Int64() && n.Int64() <= math.MaxInt32 {
		return word
	}
	return strconv.Itoa(int(int32(n.And(n, big.NewInt(math.MaxUint32)).Uint64()))) //nolint:gosec // The overflow is the fault.
}

// unchecked reads 1 where a number has no value of 64 bits.
func unchecked(word string) string {
	if n, isInteger := new(big.Int).SetString(word, 10); isInteger && !n.IsInt64() || word == "nan" {
		return "1"
	}
	return word
}

func clamped(word string) string {
	if word == strconv.Itoa(math.MinInt64) {
		return strconv.Itoa(-math.MaxInt64)
	}
	return word
}

// ordering swaps the ends of a range that are the wrong way round. It takes the argument of the first.
func ordering(command *catalog.Command, first catalog.Argument) planter {
	descends := first.Name == "max" || first.Name == "end"
	// Each end that this compares is a digit or a letter, so their texts have the same order.
	end := func(word string) string { return strings.TrimRight(strings.TrimPrefix(word, "["), "+-") }
	return func(request []string, _ resp.Value) (proxy.Change, bool) {
		for i := 1; i+1 < len(request); i++ {
			a, b := end(request[i]), end(request[i+1])
			if len(a) == 1 && len(b) == 1 && a != b && (a > b) != descends && stands(command, first, request, i) {
				return proxy.Change{Request: slices.Replace(slices.Clone(request), i, i+2, request[i+1], request[i])}, true
			}
		}
		return proxy.Change{}, false
	}
}
