package extras

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// jsonOptions are the settings of one cjson table.
type jsonOptions struct {
	encodeDepth, decodeDepth, precision int
	// An array is too sparse if it is longer than sparseSafe, and than
	// sparseRatio times its elements.
	sparseRatio, sparseSafe int
	// The switches are "on" or "off", and encodeInvalid may be "null".
	convertSparse, encodeInvalid, decodeInvalid, keepBuffer string
}

func newJSONLibrary() *lua.Table {
	o := &jsonOptions{
		encodeDepth: 1000, decodeDepth: 1000, precision: 14, sparseRatio: 2, sparseSafe: 10,
		convertSparse: "off", encodeInvalid: "off", decodeInvalid: "on", keepBuffer: "on",
	}
	library := lua.NewLibrary(map[string]lua.Builtin{
		"encode": o.encode,
		"decode": o.decode,
		"new":    func(lua.Call) []lua.Value { return lua.Values(newJSONLibrary()) },

		"encode_max_depth":        settings(numeric(&o.encodeDepth, 1, math.MaxInt32)),
		"decode_max_depth":        settings(numeric(&o.decodeDepth, 1, math.MaxInt32)),
		"encode_number_precision": settings(numeric(&o.precision, 1, 14)),
		"encode_keep_buffer":      settings(toggle(&o.keepBuffer)),
		"encode_invalid_numbers":  settings(toggle(&o.encodeInvalid, "null")),
		"decode_invalid_numbers":  settings(toggle(&o.decodeInvalid)),
		"encode_sparse_array": settings(toggle(&o.convertSparse),
			numeric(&o.sparseRatio, 0, math.MaxInt32), numeric(&o.sparseSafe, 0, math.MaxInt32)),
	})
	library.SetField("null", lua.Null{})
	library.SetField("_NAME", lua.String("cjson"))
	library.SetField("_VERSION", lua.String("2.1.0"))
	return library
}

// setting takes argument n as its new value, unless that is nil, and returns its value.
type setting func(c lua.Call, n int) lua.Value

func settings(each ...setting) lua.Builtin {
	return func(c lua.Call) (values []lua.Value) {
		c.Require(len(c.Args) <= len(each), len(each)+1, "found too many arguments")
		for i, update := range each {
			values = append(values, update(c, i+1))
		}
		return values
	}
}

func numeric(value *int, low, high int) setting {
	return func(c lua.Call, n int) lua.Value {
		wanted := c.IntOr(n, *value)
		c.Require(low <= wanted && wanted <= high, 1, fmt.Sprintf("expected integer between %d and %d", low, high))
		*value = wanted
		return lua.Number(wanted)
	}
}

func toggle(value *string, others ...string) setting {
	return func(c lua.Call, n int) lua.Value {
		wanted := map[lua.Value]string{lua.Bool(true): "on", lua.Bool(false): "off"}[c.Arg(n)]
		if wanted == "" {
			wanted = c.StringOr(n, *value)
		}
		isSwitch := wanted == "on" || wanted == "off"
		c.Require(isSwitch || slices.Contains(others, wanted), n, "invalid option '"+wanted+"'")
		if *value = wanted; isSwitch {
			return lua.Bool(wanted == "on")
		}
		return lua.String(wanted)
	}
}

type jsonEncoder struct {
	*lua.Machine
	*jsonOptions
	out *lua.Buffer
}

func (o *jsonOptions) encode(c lua.Call) []lua.Value {
	c.Require(len(c.Args) == 1, 1, "expected 1 argument")
	e := jsonEncoder{c.Machine, o, c.NewBuffer()}
	e.value(c.Arg(1), 0)
	return lua.Values(e.out.Value())
}

var jsonEscaper = func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "/", `\/`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x7f", `\u007f`}
	for control := range ' ' {
		pairs = append(pairs, string(control), fmt.Sprintf(`\u%04x`, control))
	}
	return strings.NewReplacer(pairs...)
}()

func (e jsonEncoder) value(v lua.Value, depth int) {
	switch v := v.(type) {
	case nil, lua.Null:
		e.out.Add("null")
	case lua.Bool:
		e.out.Add(lua.Describe(v))
	case lua.Number:
		e.number(v)
	case lua.String:
		// Escapes make a string up to six times as long, so the limit is met piece by piece.
		const piece = 1 << 16
		for e.out.Add(`"`); v != ""; v = v[min(piece, len(v)):] {
			e.out.Add(jsonEscaper.Replace(string(v[:min(piece, len(v))])))
		}
		e.out.Add(`"`)
	case *lua.Table:
		e.table(v, depth+1)
	default:
		e.Errorf("Cannot serialise %s: type not supported", lua.TypeName(v))
	}
}

func (e jsonEncoder) number(n lua.Number) {
	switch isNaN := math.IsNaN(float64(n)); {
	case !isNaN && !math.IsInf(float64(n), 0):
		e.out.Add(n.Format(e.precision))
	case e.encodeInvalid == "off":
		e.Errorf("Cannot serialise number: must not be NaN or Inf")
	case e.encodeInvalid == "null":
		e.out.Add("null")
	case isNaN:
		e.out.Add("nan")
	default:
		e.out.Add(lua.Describe(n))
	}
}

func (e jsonEncoder) table(t *lua.Table, depth int) {
	if depth > min(e.encodeDepth, maxNesting) {
		e.Errorf("Cannot serialise, excessive nesting (%d)", depth)
	}
	count, length, isArray := shape(e.Machine, t)
	if isArray && e.sparseRatio > 0 && length > count*e.sparseRatio && length > e.sparseSafe {
		if isArray = false; e.convertSparse == "off" {
			e.Errorf("Cannot serialise table: excessively sparse array")
		}
	}
	if !isArray || count == 0 {
		e.object(t, depth)
		return
	}
	separator := "["
	for i := range length {
		e.out.Add(separator)
		e.value(t.At(i+1), depth)
		separator = ","
	}
	e.out.Add("]")
}

func (e jsonEncoder) object(t *lua.Table, depth int) {
	e.out.Add("{")
	separator := ""
	for key, v := range t.All() {
		e.out.Add(separator)
		switch key := key.(type) {
		case lua.String:
			e.value(key, depth)
		case lua.Number:
			e.out.Add(`"`)
			e.number(key)
			e.out.Add(`"`)
		default:
			e.Errorf("Cannot serialise %s: table key must be a number or string", lua.TypeName(key))
		}
		e.out.Add(":")
		e.value(v, depth)
		separator = ","
	}
	e.out.Add("}")
}
