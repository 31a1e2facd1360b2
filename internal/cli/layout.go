package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
)

// Layout prints a reply, with the text that ends it. Scripts parse these
// layouts, so each is redis-cli's.
type Layout func(resp.Value) string

// Typed is the layout for people: it shows types, numbers elements, and lets no
// control character through.
func Typed(v resp.Value) string {
	return typed(v, "")
}

var emptyNames = map[resp.Kind]string{resp.Array: "array", resp.Set: "set", resp.Map: "hash", resp.Push: "push"}

func typed(v resp.Value, indent string) string {
	switch {
	case v.IsNull():
		return "(nil)\n"
	case v.IsError():
		return "(error) " + display.Printable(v.Text) + "\n"
	case len(v.Items) > 0:
		return typedItems(v, indent)
	}
	switch v.Kind {
	case resp.Status:
		return display.Printable(v.Text) + "\n"
	case resp.Bulk:
		return resp.Quote(v.Text) + "\n"
	case resp.Verbatim:
		return display.PrintableLines(strings.ReplaceAll(plain(v), "\r\n", "\n")) + "\n"
	case resp.Int, resp.Double, resp.BigNumber:
		return "(" + v.Kind.String() + ") " + display.Printable(plain(v)) + "\n"
	case resp.Bool:
		return "(" + plain(v) + ")\n"
	default:
		return "(empty " + emptyNames[v.Kind] + ")\n"
	}
}

func typedItems(v resp.Value, indent string) string {
	mark, step := ')', 1
	switch v.Kind {
	case resp.Set:
		mark = '~'
	case resp.Map:
		mark, step = '#', 2
	}
	width := len(strconv.Itoa(len(v.Items) / step))
	inner := indent + strings.Repeat(" ", width+2)
	var b strings.Builder
	for i := 0; i < len(v.Items); i += step {
		if i > 0 {
			b.WriteString(indent)
		}
		fmt.Fprintf(&b, "%*d%c ", width, i/step+1, mark)
		item := typed(v.Items[i], inner)
		if v.Kind == resp.Map {
			value := typed(v.Items[i+1], inner)
			if strings.Count(value, "\n") > 1 {
				value = "\n" + inner + value
			}
			item = strings.TrimSuffix(item, "\n") + " => " + value
		}
		b.WriteString(item)
	}
	return b.String()
}

// plain is the text of a reply that has no elements.
func plain(v resp.Value) string {
	switch v.Kind {
	case resp.Int:
		return strconv.FormatInt(v.Int, 10)
	case resp.Bool:
		return strconv.FormatBool(v.Int != 0)
	case resp.Verbatim:
		return v.Text[min(len("txt:"), len(v.Text)):]
	default:
		return v.Text
	}
}

// Raw is the layout for pipes: the bytes as they are, with one text between
// elements and another after the reply.
func Raw(between, after string) Layout {
	var raw Layout
	raw = func(v resp.Value) string {
		switch {
		case v.IsError():
			return v.Text + "\n"
		case v.Kind == resp.Bool:
			return "(" + plain(v) + ")"
		case v.Kind == resp.Map:
			return joinItems(v, raw, " ", between)
		case len(v.Items) > 0:
			return joinItems(v, raw, between, between)
		default:
			return plain(v)
		}
	}
	return func(v resp.Value) string { return raw(v) + after }
}

// RawDocument prints the reply to a command such as INFO, which brings its own
// line ends. No choice of layout or delimiter applies to it.
func RawDocument(v resp.Value) string {
	if v.IsError() {
		return v.Text + "\n"
	}
	return plain(v)
}

// PrintableDocument is [RawDocument] for people: it lets only the line ends through.
func PrintableDocument(v resp.Value) string {
	var b strings.Builder
	for line := range strings.Lines(RawDocument(v)) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\r\n"), "\n")
		b.WriteString(display.Printable(text) + line[len(text):])
	}
	return b.String()
}

// CSV flattens a reply to one line.
func CSV(v resp.Value) string {
	return csv(v) + "\n"
}

func csv(v resp.Value) string {
	switch {
	case v.IsNull():
		return "NULL"
	case v.IsError():
		return "ERROR," + resp.Quote(v.Text)
	case isText(v):
		return resp.Quote(plain(v))
	default:
		return plain(v) + joinItems(v, csv, ",", ",")
	}
}

func isText(v resp.Value) bool {
	return v.Kind == resp.Status || v.Kind == resp.Bulk || v.Kind == resp.Verbatim
}

// joinItems puts afterKey behind each element at an even index, and afterValue
// behind the others but the last.
func joinItems(v resp.Value, show Layout, afterKey, afterValue string) string {
	var b strings.Builder
	for i, item := range v.Items {
		if i%2 == 1 {
			b.WriteString(afterKey)
		} else if i > 0 {
			b.WriteString(afterValue)
		}
		b.WriteString(show(item))
	}
	return b.String()
}
