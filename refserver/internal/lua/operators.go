package lua

import (
	"math"
	"strings"
)

// maxMetaChain is how many __index or __newindex tables one access may follow.
const maxMetaChain = 100

func (m *Machine) metatable(v Value) *Table {
	switch v := v.(type) {
	case *Table:
		return v.meta
	case String:
		return m.stringMeta
	}
	return nil
}

func (m *Machine) metamethod(v Value, event string) Value {
	if meta := m.metatable(v); meta != nil {
		return meta.Field(event)
	}
	return nil
}

// viaMetamethod applies an operator through the metamethod of either operand.
func (m *Machine) viaMetamethod(event string, a, b Value) (result Value, found bool) {
	handler := m.metamethod(a, event)
	if handler == nil {
		handler = m.metamethod(b, event)
	}
	if handler == nil {
		return nil, false
	}
	return nth(m.call(handler, Values(a, b), ""), 0), true
}

// misuse raises the error for a value of the wrong type. Its name is empty, or
// says where it came from, as "local 'x'" does.
func (m *Machine) misuse(action, name string, v Value) {
	if name == "" {
		m.Errorf("attempt to %s a %s value", action, TypeName(v))
	}
	m.Errorf("attempt to %s %s (a %s value)", action, name, TypeName(v))
}

func (m *Machine) index(object, key Value, name string) Value {
	for range maxMetaChain {
		t, isTable := object.(*Table)
		if isTable {
			if v := t.Get(key); v != nil || t.meta == nil {
				return v
			}
		}
		switch handler := m.metamethod(object, "__index").(type) {
		case nil:
			if !isTable {
				m.misuse("index", name, object)
			}
			return nil
		case *Function:
			return nth(m.call(handler, Values(object, key), ""), 0)
		default:
			object, name = handler, ""
		}
	}
	m.Errorf("loop in gettable")
	return nil
}

const readOnlyMessage = "Attempt to modify a readonly table"

func (m *Machine) assign(object, key, v Value, name string) {
	for range maxMetaChain {
		t, isTable := object.(*Table)
		handler := m.metamethod(object, "__newindex")
		switch {
		case isTable && t.readOnly:
			m.Errorf(readOnlyMessage)
		case isTable && (handler == nil || t.Get(key) != nil):
			m.Store(t, key, v)
			return
		case handler == nil:
			m.misuse("index", name, object)
		}
		if _, isFunction := handler.(*Function); isFunction {
			m.call(handler, Values(object, key, v), "")
			return
		}
		object, name = handler, ""
	}
	m.Errorf("loop in settable")
}

// Store is Table.Set for a key that a script has chosen.
func (m *Machine) Store(t *Table, key, v Value) {
	if n, isNumber := key.(Number); key == nil {
		m.Errorf("table index is nil")
	} else if isNumber && math.IsNaN(float64(n)) {
		m.Errorf("table index is NaN")
	}
	t.Set(key, v)
}

// arithmetic is an operator on numbers.
type arithmetic struct {
	event string
	apply func(a, b Number) Number
}

var (
	negation    = arithmetic{"__unm", func(a, _ Number) Number { return -a }}
	arithmetics = map[string]arithmetic{
		"+": {"__add", func(a, b Number) Number { return a + b }},
		"-": {"__sub", func(a, b Number) Number { return a - b }},
		"*": {"__mul", func(a, b Number) Number { return a * b }},
		"/": {"__div", func(a, b Number) Number { return a / b }},
		"%": {"__mod", func(a, b Number) Number { return a - Number(math.Floor(float64(a/b))*float64(b)) }},
		"^": {"__pow", func(a, b Number) Number { return Number(math.Pow(float64(a), float64(b))) }},
	}
)

func (m *Machine) calculate(op arithmetic, a, b Value, nameOfA, nameOfB string) Value {
	x, aIsNumber := ToNumber(a)
	y, bIsNumber := ToNumber(b)
	if aIsNumber && bIsNumber {
		return op.apply(x, y)
	}
	result, found := m.viaMetamethod(op.event, a, b)
	if aIsNumber {
		a, nameOfA = b, nameOfB
	}
	if !found {
		m.misuse("perform arithmetic on", nameOfA, a)
	}
	return result
}

// concatenate works from the right, and joins each run of strings at once.
func (m *Machine) concatenate(values []Value, names []string) Value {
	texts := make([]string, len(values))
	for last := len(values) - 1; last > 0; {
		first, length := last+1, 0
		for ; first > 0; first-- {
			text, isText := ToString(values[first-1])
			if !isText {
				break
			}
			texts[first-1], length = text, length+len(text)
		}
		if first < last {
			m.Reserve(length)
			values[first], last = String(strings.Join(texts[first:last+1], "")), first
			continue
		}
		result, found := m.viaMetamethod("__concat", values[last-1], values[last])
		if !found {
			if _, isText := ToString(values[last-1]); !isText {
				last--
			}
			m.misuse("concatenate", names[last], values[last])
		}
		last--
		values[last] = result
	}
	return values[0]
}

func (m *Machine) length(v Value, name string) Value {
	if text, isString := v.(String); isString {
		return Number(len(text))
	}
	t, isTable := v.(*Table)
	if !isTable {
		m.misuse("get length of", name, v)
	}
	return Number(t.Len())
}

// compareBy applies a comparison's metamethod, which both operands must share.
func (m *Machine) compareBy(event string, a, b Value) (result, found bool) {
	handler := m.metamethod(a, event)
	if handler == nil || handler != m.metamethod(b, event) {
		return false, false
	}
	return Truth(nth(m.call(handler, Values(a, b), ""), 0)), true
}

func (m *Machine) equal(a, b Value) bool {
	if _, isTable := a.(*Table); !isTable || a == b {
		return a == b
	}
	result, _ := m.compareBy("__eq", a, b)
	return result
}

func (m *Machine) less(a, b Value) bool {
	if x, y, ok := both[Number](a, b); ok {
		return x < y
	}
	if x, y, ok := both[String](a, b); ok {
		return x < y
	}
	result, found := m.compareBy("__lt", a, b)
	if !found {
		m.incomparable(a, b)
	}
	return result
}

func (m *Machine) atMost(a, b Value) bool {
	if x, y, ok := both[Number](a, b); ok {
		return x <= y
	}
	if x, y, ok := both[String](a, b); ok {
		return x <= y
	}
	if result, found := m.compareBy("__le", a, b); found {
		return result
	}
	greater, found := m.compareBy("__lt", b, a)
	if !found {
		m.incomparable(a, b)
	}
	return !greater
}

func both[T Value](a, b Value) (x, y T, ok bool) {
	if x, ok = a.(T); ok {
		y, ok = b.(T)
	}
	return x, y, ok
}

func (m *Machine) incomparable(a, b Value) {
	if TypeName(a) == TypeName(b) {
		m.Errorf("attempt to compare two %s values", TypeName(a))
	}
	m.Errorf("attempt to compare %s with %s", TypeName(a), TypeName(b))
}
