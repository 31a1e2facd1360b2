package filter

import (
	"strings"
	"testing"
)

const film = `{"year": 1984, "name": "Dune", "genres": ["drama", 7], "seen": true, "note": null, "cast": {}, "length": "137"}`

// verdicts are those of Redis 8.8.
var verdicts = map[string]bool{
	`.year >= 1980 and "drama" in .genres`: true,
	`"un" in .name && !(.year % 2)`:        true,
	`2 ** 3 ** 2 == 512`:                   true,
	`8 - 2 -1 == 5`:                        true,
	`.length == 137 and .seen == 1`:        true,
	`.note == null`:                        true,
	`.name in ['Alien', "Dune"]`:           true,
	`.note == 0`:                           false,
	`.missing == 1 or 1`:                   false,
	`.cast or 1`:                           false,
	`""`:                                   false,
}

func TestExpressionsHaveRedissVerdicts(t *testing.T) {
	for expression, want := range verdicts {
		if f, err := Compile(expression); err != nil || f.Admits(film) != want {
			t.Errorf("%s is not %t: %v", expression, want, err)
		}
	}
}

func TestMalformedExpressionsAreRefused(t *testing.T) {
	for _, expression := range []string{"", "1 +", "(1", "1)", "1 2", "true", `"open`, "[1 2]", "[", "1.2.3", "1 + @x"} {
		if _, err := Compile(expression); err == nil {
			t.Errorf("%q compiles", expression)
		}
	}
}

func TestNestingTakesNoStack(t *testing.T) {
	const depth = 20_000
	f, err := Compile(strings.Repeat("(1+", depth) + "1" + strings.Repeat(")", depth))
	if err != nil || !f.Admits(film) {
		t.Error("it is not true:", err)
	}
}

func FuzzFilter(f *testing.F) {
	for expression := range verdicts {
		f.Add(expression, film)
	}
	f.Fuzz(func(t *testing.T, expression, attributes string) {
		compiled, err := Compile(expression)
		if err != nil {
			return
		}
		if first := compiled.Admits(attributes); compiled.Admits(attributes) != first {
			t.Error("a second run has another verdict")
		}
	})
}
