package extras

import (
	"fmt"
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// jsonOptions are the settings of one cjson table.
type jsonOptions struct {
	encodeDepth, decodeDepth, precision int
	// An array is too sparse if it is longer than sparseSafe, and than
	// sparseRatio times its elements.
	sparseRatio, sparseSafe int
	// The switches are "on" or "off", and encodeInvalid may be "null".
	convertSparse, encodeInvalid, decodeInvalid, keepBuffer, markArrays string
}

// arrayMark is the field of a metatable that makes a table an array, even an empty one.
const arrayMark = "__is_cjson_array"

func newJSONLibrary() *lua.Table {
	o := &jsonOptions{
		encodeDepth: 1000, decodeDepth: 1000, precision: 14, sparseRatio: 2, sparseSafe: 10,
		convertSparse: "off", encodeInvalid: "off", decodeInvalid: "on", keepBuffer: "on", markArrays: "off",
	}
	library := lua.NewLibrary(map[string]lua.Builtin{
		"encode": o.encode,
		"decode": o.decode,
		"new":    func(c lua.Call) []lua.Value { return c.Return(newJSONLibrary().Value()) },

		"encode_max_depth":        settings(numeric(&o.encodeDepth, 1, math.MaxInt32)),
		"decode_max_depth":        settings(numeric(&o.decodeDepth, 1, math.MaxInt32)),
		"encode_number_precision": settings(numeric(&o.precision, 1, 14)),
		"encode_keep_buffer":      settings(toggle(&o.keepBuffer)),
		"encode_invalid_numbers":  settings(toggle(&o.encodeInvalid, "null")),
		"decode_invalid_numbers":  settings(toggle(&o.decodeInvalid)),

		"decode_array_with_array_mt": settings(toggle(&o.markArrays)),
		"encode_sparse_array": settings(toggle(&o.convertSparse),
			numeric(&o.sparseRatio, 0, math.MaxInt32), numeric(&o.sparseSafe, 0, math.MaxInt32)),
	})
	library.SetField("null", lua.Null())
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
		wanted := map[lua.Kind]string{lua.TrueKind: "on", lua.FalseKind: "off"}[c.Arg(n).Kind()]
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
	return c.Return(e.out.Value())
}

// jsonEscapes is empty for a byte that stands for itself.
var jsonEscapes = func() [256]string {
	escapes := [256]string{'"': `\"`, '\\': `\\`, '/': `\/`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`, 0x7f: `\u007f`}
	for control := range ' ' {
		if escapes[control] == "" {
			escapes[control] = fmt.Sprintf(`\u%04x`, control)
		}
	}
	return escapes
}()

func (e jsonEncoder) value(v lua.Value, depth int) {
	e.Spend(1)
	switch v.Kind() {
	case lua.NilKind, lua.NullKind:
		e.out.Add("null")
	case lua.FalseKind, lua.TrueKind:
		e.out.Add(lua.Describe(v))
	case lua.NumberKind:
		e.number(v)
	case lua.StringKind:
		e.quote(v)
	case lua.TableKind:
		e.table(v.Table(), depth+1)
	default:
		e.Errorf("Cannot serialise %s: type not supported", lua.TypeName(v))
	}
}

func (e jsonEncoder) quote(v lua.Value) {
	text, _ := v.AsString()
	e.out.AddByte('"')
	written := 0
	for i := range len(text) {
		if escape := jsonEscapes[text[i]]; escape != "" {
			e.out.Add(text[written:i])
			e.out.Add(escape)
			written = i + 1
		}
	}
	e.out.Add(text[written:])
	e.out.AddByte('"')
}

func (e jsonEncoder) number(v lua.Value) {
	n, _ := v.AsNumber()
	switch isNaN := math.IsNaN(n); {
	case !isNaN && !math.IsInf(n, 0):
		e.out.AddNumber(n, e.precision)
	case e.encodeInvalid == "off":
		e.Errorf("Cannot serialise number: must not be NaN or Inf")
	case e.encodeInvalid == "null":
		e.out.Add("null")
	case isNaN:
		e.out.Add("nan")
	default:
		e.out.Add(lua.Describe(v))
	}
}

func (e jsonEncoder) table(t *lua.Table, depth int) {
	if depth > min(e.encodeDepth, maxNesting) {
		e.Errorf("Cannot serialise, excessive nesting (%d)", depth)
	}
	if lua.Truth(e.MetaField(t.Value(), arrayMark)) {
		e.array(t, t.Len(), depth)
		return
	}
	count, length, isArray := shape(e.Machine, t)
	if isArray && e.sparseRatio > 0 && length > count*e.sparseRatio && length > e.sparseSafe {
		if isArray = false; e.convertSparse == "off" {
			e.Errorf("Cannot serialise table: excessively sparse array")
		}
	}
	if count == 0 {
		e.out.Add("{}")
		return
	}
	if !isArray {
		e.object(t, depth)
		return
	}
	e.array(t, length, depth)
}

func (e jsonEncoder) array(t *lua.Table, length, depth int) {
	e.out.AddByte('[')
	for i := range length {
		if i > 0 {
			e.out.AddByte(',')
		}
		e.value(t.At(i+1), depth)
	}
	e.out.AddByte(']')
}

func (e jsonEncoder) object(t *lua.Table, depth int) {
	separator := byte('{')
	for key, v := range t.All() {
		e.out.AddByte(separator)
		switch key.Kind() {
		case lua.StringKind:
			e.quote(key)
		case lua.NumberKind:
			e.out.AddByte('"')
			e.number(key)
			e.out.AddByte('"')
		default:
			e.Errorf("Cannot serialise %s: table key must be a number or string", lua.TypeName(key))
		}
		e.out.AddByte(':')
		e.value(v, depth)
		separator = ','
	}
	e.out.AddByte('}')
}
