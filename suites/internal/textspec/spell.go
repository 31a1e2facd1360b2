package textspec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/resp"
)

// rule spells what holds for all the replies that one request got in several runs.
type rule func(replies []resp.Value) string

// exactly spells all that the replies have in common.
func exactly(replies []resp.Value) string {
	switch kind := replies[0].Kind; {
	case kind == resp.Set || kind == resp.Array && !areSame(replies) && areSame(sortedRuns(replies, 1)):
		return inAnyOrder(replies)
	case kind == resp.Map:
		return asPairs(replies)
	default:
		return elements(replies, func(int) rule { return exactly })
	}
}

// byPosition has a rule for each of an array's first elements.
func byPosition(rules ...rule) rule {
	return func(replies []resp.Value) string {
		return elements(replies, func(i int) rule { return lo.NthOr(rules, i, exactly) })
	}
}

// typesOnly spells the number of elements, and the type of each.
func typesOnly(replies []resp.Value) string {
	if len(replies[0].Items) == 0 && replies[0].Kind != resp.Array && replies[0].Kind != resp.Set {
		return typeOnly(replies)
	}
	return elements(replies, func(int) rule { return typesOnly })
}

func typeOnly(replies []resp.Value) string {
	first := replies[0]
	_, hasAny := anyOf[first.Kind.String()]
	switch {
	case areSame(replies) && (first.IsNull() || first.IsError() || first.Kind == resp.Status):
		return literal(first)
	case !hasAny || !allHave(replies, func(v resp.Value) resp.Kind { return v.Kind }):
		return "any"
	case first.IsError():
		return "error " + resp.ServerError(first.Text).Code()
	default:
		return "any " + first.Kind.String()
	}
}

func inAnyOrder(replies []resp.Value) string {
	text := elements(sortedRuns(replies, 1), func(int) rule { return sameOrTypes })
	if strings.HasPrefix(text, "[") && text != "[]" {
		return "unordered " + text
	}
	return text
}

// sameOrTypes is for an element that has no place of its own to be compared in.
func sameOrTypes(replies []resp.Value) string {
	return lo.Ternary[rule](areSame(replies), exactly, typesOnly)(replies)
}

func asPairs(replies []resp.Value) string {
	replies = sortedRuns(replies, 2)
	for i := range replies {
		if replies[i].Kind == resp.Array && len(replies[i].Items)%2 == 0 {
			replies[i].Kind = resp.Map
		}
	}
	return elements(replies, func(int) rule { return exactly })
}

// elements spells an aggregate by a rule for each element, and any other reply as it is.
func elements(replies []resp.Value, ruleAt func(i int) rule) string {
	first := replies[0]
	if !allHave(replies, func(v resp.Value) [2]int { return [2]int{int(v.Kind), len(v.Items)} }) {
		return typeOnly(replies)
	}
	parts := make([]string, len(first.Items))
	for i := range parts {
		parts[i] = ruleAt(i)(lo.Map(replies, func(v resp.Value, _ int) resp.Value { return v.Items[i] }))
	}
	switch first.Kind {
	case resp.Array:
		return "[" + strings.Join(parts, ", ") + "]"
	case resp.Set, resp.Push:
		return first.Kind.String() + " [" + strings.Join(parts, ", ") + "]"
	case resp.Map:
		pairs := lo.Map(lo.Chunk(parts, 2), func(pair []string, _ int) string { return strings.Join(pair, ": ") })
		return "{" + strings.Join(pairs, ", ") + "}"
	default:
		return scalar(replies)
	}
}

// textForms describe texts that differ from run to run: stream ids and counts.
var textForms = []*regexp.Regexp{regexp.MustCompile(`^\d+-\d+$`), regexp.MustCompile(`^\d+$`)}

func scalar(replies []resp.Value) string {
	if areSame(replies) {
		return literal(replies[0])
	}
	for _, form := range textForms {
		if lo.EveryBy(replies, func(v resp.Value) bool { return v.Kind == resp.Bulk && form.MatchString(v.Text) }) {
			return "/" + form.String() + "/"
		}
	}
	return typeOnly(replies)
}

// keywords cannot be written as a status without quotes.
var keywords = slices.Concat(lo.Keys(plainWords), []string{"any", "error", blocks, nothing, closed})

// literal spells a reply that has no elements.
func literal(v resp.Value) string {
	switch v.Kind {
	case resp.Bulk:
		return resp.Quote(v.Text)
	case resp.Int:
		return strconv.FormatInt(v.Int, 10)
	case resp.Bool:
		return strconv.FormatBool(v.Int != 0)
	case resp.Double:
		return "double " + v.Text
	case resp.BigNumber:
		return "big " + v.Text
	case resp.Verbatim:
		return "verbatim " + resp.Quote(strings.TrimPrefix(v.Text, "txt:"))
	case resp.NullArray:
		return "nil-array"
	case resp.NullBulk, resp.Null:
		return "nil"
	}
	if v.Kind == resp.Status && isWord(v.Text) && !slices.Contains(keywords, v.Text) {
		return v.Text
	}
	return v.Kind.String() + " " + resp.Quote(v.Text)
}

func allHave[T comparable](replies []resp.Value, property func(resp.Value) T) bool {
	first := property(replies[0])
	return lo.EveryBy(replies[1:], func(v resp.Value) bool { return property(v) == first })
}

func areSame(replies []resp.Value) bool { return allHave(replies, resp.Value.String) }

// sortedRuns orders each reply's runs of width elements by their first.
func sortedRuns(replies []resp.Value, width int) []resp.Value {
	return lo.Map(replies, func(v resp.Value, _ int) resp.Value {
		runs := lo.Map(lo.Chunk(v.Items, width), func(run []resp.Value, _ int) lo.Entry[string, []resp.Value] {
			return lo.Entry[string, []resp.Value]{Key: run[0].String(), Value: run}
		})
		slices.SortStableFunc(runs, func(a, b lo.Entry[string, []resp.Value]) int { return strings.Compare(a.Key, b.Key) })
		v.Items = lo.FlatMap(runs, func(run lo.Entry[string, []resp.Value], _ int) []resp.Value { return run.Value })
		return v
	})
}
