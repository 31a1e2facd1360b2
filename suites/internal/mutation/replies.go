package mutation

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/proxy"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// rewrite is a fault in a reply. It returns as it is a reply that cannot have the fault.
type rewrite func(resp.Value) resp.Value

var rewrites = map[Fault]rewrite{
	OtherType:       retyped,
	OtherInnerType:  lastRetyped,
	OtherNull:       everywhere(otherNull),
	OneTooHigh:      everywhere(plus(1)),
	OneTooLow:       everywhere(plus(-1)),
	Dropped:         shortened,
	Reordered:       reversed,
	ErrorForSuccess: failed,
	SuccessForError: succeeded,
	LastDigit:       everywhere(otherLastDigit),
}

func (r rewrite) plant(_ []string, sound resp.Value) (proxy.Change, bool) {
	return proxy.Change{Reply: r}, sound.Kind != 0 && !reflect.DeepEqual(r(sound), sound)
}

// everywhere rewrites each scalar of a reply.
func everywhere(scalar rewrite) rewrite {
	return func(v resp.Value) resp.Value {
		if len(v.Items) == 0 {
			return scalar(v)
		}
		v.Items = spec.Mapped(v.Items, everywhere(scalar))
		return v
	}
}

// retyped keeps the content, in the type that is most easily mistaken for its own.
func retyped(v resp.Value) resp.Value {
	switch v.Kind {
	case resp.Int:
		return resp.Value{Kind: resp.Bulk, Text: strconv.FormatInt(v.Int, 10)}
	case resp.Bool:
		v.Kind = resp.Int
	case resp.Bulk:
		v.Kind = resp.Status
	case resp.Status, resp.Double, resp.BigNumber:
		v.Kind = resp.Bulk
	case resp.Verbatim:
		v.Kind, v.Text = resp.Bulk, strings.TrimPrefix(v.Text, "txt:")
	case resp.Array:
		v.Kind = resp.Set
	case resp.Set, resp.Map, resp.Push:
		v.Kind = resp.Array
	default:
	}
	return v
}

// lastRetyped retypes the very last value within an aggregate.
func lastRetyped(v resp.Value) resp.Value {
	if len(v.Items) == 0 {
		return v
	}
	v.Items = slices.Clone(v.Items)
	if last := &v.Items[len(v.Items)-1]; len(last.Items) > 0 {
		*last = lastRetyped(*last)
	} else {
		*last = retyped(*last)
	}
	return v
}

func otherNull(v resp.Value) resp.Value {
	if v.Kind == resp.NullBulk {
		v.Kind = resp.NullArray
	} else if v.IsNull() {
		v.Kind = resp.NullBulk
	}
	return v
}

func plus(step int64) rewrite {
	return func(v resp.Value) resp.Value {
		if v.Kind == resp.Int {
			v.Int += step
		}
		if n, err := strconv.ParseFloat(v.Text, 64); v.Kind == resp.Double && err == nil && n+float64(step) != n {
			v.Text = strconv.FormatFloat(n+float64(step), 'g', -1, 64)
		}
		return v
	}
}

var fraction = regexp.MustCompile(`^-?\d+\.\d+$`)

func otherLastDigit(v resp.Value) resp.Value {
	if last := len(v.Text) - 1; fraction.MatchString(v.Text) {
		v.Text = v.Text[:last] + string(v.Text[last]^1) // This swaps an even digit with the next.
	}
	return v
}

func shortened(v resp.Value) resp.Value {
	width := 1
	if v.Kind == resp.Map {
		width = 2
	}
	v.Items = v.Items[:max(0, len(v.Items)-width)]
	return v
}

// reversed leaves sets and maps alone, which have no order.
func reversed(v resp.Value) resp.Value {
	if v.Kind == resp.Array || v.Kind == resp.Push {
		v.Items = slices.Clone(v.Items)
		slices.Reverse(v.Items)
	}
	return v
}

func failed(v resp.Value) resp.Value {
	if v.IsError() {
		return v
	}
	return resp.Value{Kind: resp.Error, Text: "ERR something went wrong"}
}

// succeeded keeps arity errors, or the specs made from the catalog would catch every such mutant.
func succeeded(v resp.Value) resp.Value {
	if !v.IsError() || strings.Contains(v.Text, "wrong number of arguments") {
		return v
	}
	return resp.Value{Kind: resp.Status, Text: "OK"}
}
