package differ

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/resp"
)

// aligner returns the reply of one release as another gives it. It leaves alone
// whatever is not the very difference that it stands for.
type aligner = func(this, that resp.Value) resp.Value

// pair takes two whole replies, as regular expressions for the way that reports show them.
func pair(this, that string) aligner {
	isThis, isThat := matchesWhole(this), matchesWhole(that)
	return func(a, b resp.Value) resp.Value {
		if isThis(a.String()) && isThat(b.String()) {
			return b
		}
		return a
	}
}

// matchesWhole compiles on first use, since there are hundreds of these and every start would pay for them.
func matchesWhole(expression string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expression + `)$`) })
	return func(text string) bool { return compiled().MatchString(text) }
}

// anyOf joins expressions for pair.
func anyOf(expressions ...string) string { return strings.Join(expressions, "|") }

// failure is the expression for an error with a text, in which ... stands for anything.
func failure(text string) string {
	return `error "` + strings.ReplaceAll(regexp.QuoteMeta(text), `\.\.\.`, `.*`) + `"`
}

// respelled is for one error in two texts that differ by these replacements, and by nothing else.
func respelled(thisAndThat ...string) aligner {
	replacer := strings.NewReplacer(thisAndThat...)
	return func(a, b resp.Value) resp.Value {
		if a.IsError() && b.IsError() && replacer.Replace(a.Text) == b.Text {
			return b
		}
		return a
	}
}

// numbers is for two spellings of a number, wherever they stand in the replies.
func numbers(same func(this, that string) bool) aligner {
	var walk aligner
	walk = func(a, b resp.Value) resp.Value {
		switch {
		case a.Kind != b.Kind || len(a.Items) != len(b.Items):
			return a
		case (a.Kind == resp.Bulk || a.Kind == resp.Double) && same(a.Text, b.Text):
			return b
		default:
			return mapItems(a, func(at int, item resp.Value) resp.Value { return walk(item, b.Items[at]) })
		}
	}
	return walk
}

// isShortForm matches a number without needless zeros or signs.
var isShortForm = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*[1-9])?(e[-+][1-9]\d*)?$`).MatchString

// printedWith17 reports whether long is what printf makes of short with a precision of 17: digits for 'g', decimals for 'f'.
func printedWith17(format byte) func(long, short string) bool {
	return func(long, short string) bool {
		n, err := strconv.ParseFloat(short, 64)
		if err != nil {
			return false
		}
		printed := strconv.FormatFloat(n, format, 17, 64)
		if format == 'f' {
			printed = strings.TrimSuffix(strings.TrimRight(printed, "0"), ".")
		}
		return printed == long && isShortForm(short)
	}
}

// addedFields is for the fields that XINFO has gained, at any depth.
func addedFields(names ...string) aligner {
	return func(a, b resp.Value) resp.Value {
		return withoutFields(a, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return hasText(b, name) }))
	}
}

func hasText(v resp.Value, text string) bool {
	return v.Text == text || slices.ContainsFunc(v.Items, func(item resp.Value) bool { return hasText(item, text) })
}

func withoutFields(v resp.Value, names []string) resp.Value {
	var kept []resp.Value
	for field := range slices.Chunk(v.Items, 2) {
		if len(field) < 2 || !slices.Contains(names, field[0].Text) {
			kept = append(kept, field...)
		}
	}
	v.Items = kept
	return mapItems(v, func(_ int, item resp.Value) resp.Value { return withoutFields(item, names) })
}

// inField applies another aligner to the values of a field of XINFO, at any depth.
func inField(name string, align aligner) aligner {
	var walk aligner
	walk = func(a, b resp.Value) resp.Value {
		if len(a.Items) != len(b.Items) {
			return a
		}
		return mapItems(a, func(at int, item resp.Value) resp.Value {
			if at > 0 && a.Items[at-1].Text == name {
				return align(item, b.Items[at])
			}
			return walk(item, b.Items[at])
		})
	}
	return walk
}
