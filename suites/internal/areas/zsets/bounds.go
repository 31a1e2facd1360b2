package zsets

import (
	"slices"
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// span is a range and the members of its scale's sample that lie in it.
type span struct{ name, min, max, members string }

func (s span) ascending() string  { return " " + s.min + " " + s.max }
func (s span) descending() string { return " " + s.max + " " + s.min }
func (s span) names() []string    { return strings.Fields(s.members) }

// scale is one of the three ways to bound a range. Every command that takes
// such bounds is checked against the same spans.
type scale struct {
	// option selects the scale in ZRANGE.
	option string
	sample Sample
	// all and middle hold "a b c d e" and "b c d".
	all, middle span
	edges       []span
	notBounds   []string
	refusal     Shape
}

func (s scale) spans() []span { return append([]span{s.all, s.middle}, s.edges...) }

// refusesBounds takes a line with "?" for both bounds.
func (s scale) refusesBounds(what, line string) {
	Refuses(what, s.sample, s.refusal, slices.Concat(
		Each(strings.ReplaceAll(line, "?", "? "+s.all.max), s.notBounds...),
		Each(strings.ReplaceAll(line, "?", s.all.min+" ?"), s.notBounds...))...)
}

var byRank = scale{
	sample: five,
	all:    span{"all ranks", "0", "-1", "a b c d e"},
	middle: span{"the ranks at both bounds", "1", "3", "b c d"},
	edges: []span{
		{"one rank between equal bounds", "0", "0", "a"},
		{"ranks counted from the end", "-2", "-1", "d e"},
		{"ranks up to a stop beyond the end", "2", "100", "c d e"},
		{"ranks from a start before the first", "-100", "1", "a b"},
		{"the ranks between the 64-bit limits", MinInt, MaxInt, "a b c d e"},
		{"no rank for a start after the stop", "3", "1", ""},
		{"no rank for a start beyond the end", "5", "10", ""},
		{"no rank for a stop before the first", "0", "-6", ""},
	},
	notBounds: []string{"x", "1.5", "(1", `""`},
	refusal:   BeNotInteger(),
}

var byScore = scale{
	option: "BYSCORE",
	sample: five,
	all:    span{"all scores", "-inf", "+inf", "a b c d e"},
	middle: span{"the scores at both bounds", "2", "4", "b c d"},
	edges: []span{
		{"the scores above an open minimum", "(2", "4", "c d"},
		{"the scores below an open maximum", "2", "(4", "b c"},
		{"the scores between fractions", "0.5", "25e-1", "a b"},
		{"one score between equal bounds", "5", "5", "e"},
		{"no score between equal bounds if one is open", "(3", "3", ""},
		{"no score for a minimum above the maximum", "4", "2", ""},
		{"no score in a gap", "(2", "(3", ""},
		{"no score beyond the highest", "(5", "inf", ""},
	},
	notBounds: []string{"x", "nan", "[1", "((1", "1)"},
	refusal:   BeError("ERR min or max is not a float"),
}

var byLex = scale{
	option: "BYLEX",
	sample: level,
	all:    span{"all members", "-", "+", "a b c d e"},
	middle: span{"the members at both bounds", "[b", "[d", "b c d"},
	edges: []span{
		{"the members after an open minimum", "(b", "[d", "c d"},
		{"the members before an open maximum", "-", "(c", "a b"},
		{"the members between bounds that are none", "[aa", "[cc", "b c"},
		{"the members from the empty text", "[", "[a", "a"},
		{"no member between equal bounds if one is open", "[c", "(c", ""},
		{"no member for a minimum after the maximum", "[d", "[b", ""},
		{"no member from plus to minus", "+", "-", ""},
		{"no member beyond the last", "(e", "+", ""},
	},
	notBounds: []string{"a", `""`, "+inf", "-a"},
	refusal:   BeError("ERR min or max not valid string range item"),
}

func reversed(names []string) []string {
	slices.Reverse(names)
	return names
}

// mirrored turns the members at some ranks into those at the same ranks from the top.
func mirrored(s span) []string {
	return strings.Fields(strings.NewReplacer("a", "e", "b", "d", "d", "b", "e", "a").Replace(s.members))
}
