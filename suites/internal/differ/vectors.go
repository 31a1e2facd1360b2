package differ

import (
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

var (
	components = poolOf("0 1 2 3 -1 1.5 -2.25 0.1 10 1e3", "1e-30 1e30 1e400 nan x")
	attributes = pool{
		[]string{`{"n":1}`, `{"n":2,"s":"ab"}`, `{"n":"3","l":[1,"a"]}`, `{"s":"","n":null}`, `{"n":true,"l":[]}`},
		[]string{"", "x", "[1]", `{"n":{}}`},
	}
	filters = pool{
		[]string{".n", ".n > 1", `.s == "ab" or .n`, `"a" in .s`, `"a" in .l && 1`, "not (.n % 2)", ".n ** 2 - 1 in [0, 8]", ".n != null"},
		[]string{"", "(", ".n +", "1 2"},
	}
)

// vectorArgument writes what the grammar of vector sets leaves open, and reports whether the argument was such.
func (a *author) vectorArgument(argument catalog.Argument) bool {
	switch argument.Name {
	case "format":
		a.vector()
	case "vector", "vector_or_element":
	case "reduce", "quant_type", "numlinks":
		// A set refuses what differs from its first call in these, so they are rarer than other options.
		return a.chance(75)
	default:
		return false
	}
	return true
}

func (a *author) vector() {
	switch dimension := 2 + a.IntN(20)/19; {
	case a.command.Name == "vsim" && a.chance(40):
		a.words = append(a.words, "ELE", pick(a, texts))
	case a.chance(10):
		a.words = append(a.words, "FP32", strings.Repeat("\x00\x00\x40\x40", dimension))
	default:
		a.words = append(a.words, "VALUES", string(rune('0'+dimension)))
		for range dimension {
			a.words = append(a.words, a.from(components))
		}
	}
}
