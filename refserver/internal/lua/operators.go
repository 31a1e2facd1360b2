package lua

import "math"

// maxMetaChain is how many __index or __newindex tables one access may follow.
const maxMetaChain = 100

func event(name string) key {
	return keyOf(String("__" + name))
}

var (
	indexEvent, newIndexEvent, callEvent       = event("index"), event("newindex"), event("call")
	equalEvent, lessEvent, atMostEvent         = event("eq"), event("lt"), event("le")
	concatEvent, toStringEvent, metatableEvent = event("concat"), event("tostring"), event("metatable")
)

func (m *Machine) metatable(v Value) *Table {
	if t := v.Table(); t != nil {
		return t.meta
	}
	if v.isString() {
		return m.stringMeta
	}
	return nil
}

// MetaField returns a field of a value's metatable, which may inherit it, or nil.
func (m *Machine) MetaField(v Value, name string) Value {
	if meta := m.metatable(v); meta != nil {
		return m.index(meta.Value(), keyOf(String(name)), "")
	}
	return Nil()
}

func (m *Machine) metamethod(v Value, event key) Value {
	if meta := m.metatable(v); meta != nil {
		return meta.hashed(event)
	}
	return Nil()
}

// viaMetamethod applies an operator through the metamethod of either operand.
func (m *Machine) viaMetamethod(event key, a, b Value) (result Value, found bool) {
	handler := m.metamethod(a, event)
	if handler.IsNil() {
		handler = m.metamethod(b, event)
	}
	if handler.IsNil() {
		return Nil(), false
	}
	return nth(m.call(handler, a, b), 0), true
}

// misuse raises the error for a value of the wrong type. Its name is empty, or
// says where it came from, as "local 'x'" does.
func (m *Machine) misuse(action, name string, v Value) {
	if name == "" {
		m.Errorf("attempt to %s a %s value", action, TypeName(v))
	}
	m.Errorf("attempt to %s %s (a %s value)", action, name, TypeName(v))
}

func (t *Table) lookUp(k key) Value {
	if place := t.element(k.Value); place != nil {
		return *place
	}
	return t.hashed(k)
}

func (m *Machine) index(object Value, k key, name string) Value {
	for range maxMetaChain {
		t := object.Table()
		if t != nil {
			if v := t.lookUp(k); !v.IsNil() || t.meta == nil {
				return v
			}
		}
		switch handler := m.metamethod(object, indexEvent); handler.Kind() {
		case NilKind:
			if t == nil {
				m.misuse("index", name, object)
			}
			return Nil()
		case FunctionKind:
			return nth(m.call(handler, object, k.Value), 0)
		default:
			object, name = handler, ""
		}
	}
	m.Errorf("loop in gettable")
	return Nil()
}

const readOnlyMessage = "Attempt to modify a readonly table"

func (m *Machine) assign(object Value, k key, v Value, name string) {
	for range maxMetaChain {
		t, handler := object.Table(), m.metamethod(object, newIndexEvent)
		switch {
		case t != nil && t.readOnly:
			m.Errorf(readOnlyMessage)
		case t != nil && (handler.IsNil() || !t.lookUp(k).IsNil()):
			m.store(t, k, v)
			return
		case handler.IsNil():
			m.misuse("index", name, object)
		case handler.Kind() == FunctionKind:
			m.call(handler, object, k.Value, v)
			return
		}
		object, name = handler, ""
	}
	m.Errorf("loop in settable")
}

// Store is Table.Set for a key that a script has chosen.
func (m *Machine) Store(t *Table, k, v Value) {
	m.store(t, m.keyOf(k), v)
}

// keyOf accounts for the time that a long string takes to hash.
func (m *Machine) keyOf(v Value) key {
	if text, isString := v.AsString(); isString {
		m.Spend(len(text) / bytesPerStep)
	}
	return keyOf(v)
}

func (m *Machine) store(t *Table, k key, v Value) {
	switch place := t.element(k.Value); {
	case place != nil:
		*place = v
	case k.IsNil():
		m.Errorf("table index is nil")
	case k.isNumber() && math.IsNaN(k.number()):
		m.Errorf("table index is NaN")
	default:
		t.setHashed(k, v)
	}
}

// operator is one of arithmetic.
type operator uint8

const (
	plus operator = iota
	minus
	times
	divided
	modulo
	power
	negation
)

var (
	operators      = map[string]operator{"+": plus, "-": minus, "*": times, "/": divided, "%": modulo, "^": power}
	operatorEvents = [...]key{event("add"), event("sub"), event("mul"), event("div"), event("mod"), event("pow"), event("unm")}
)

// apply leaves power and negation to calculate, so that Go inlines it.
func (op operator) apply(a, b float64) float64 {
	switch op {
	case plus:
		return a + b
	case minus:
		return a - b
	case times:
		return a * b
	case divided:
		return a / b
	}
	return a - float64(math.Floor(a/b)*b) // The conversion forbids a fused operation.
}

func (m *Machine) negate(v Value, name string) Value {
	if n, isNumber := ToNumber(v); isNumber {
		return Number(-n)
	}
	return m.calculate(negation, v, v, name, name)
}

func (m *Machine) calculate(op operator, a, b Value, nameOfA, nameOfB string) Value {
	x, aIsNumber := ToNumber(a)
	y, bIsNumber := ToNumber(b)
	if aIsNumber && bIsNumber {
		if op == power {
			return Number(math.Pow(x, y))
		}
		return Number(op.apply(x, y))
	}
	result, found := m.viaMetamethod(operatorEvents[op], a, b)
	if aIsNumber {
		a, nameOfA = b, nameOfB
	}
	if !found {
		m.misuse("perform arithmetic on", nameOfA, a)
	}
	return result
}

func isText(v Value) bool {
	return v.isString() || v.isNumber()
}

// concatenate works from the right, and joins each run of strings at once.
func (m *Machine) concatenate(values []Value, names []string) Value {
	for last := len(values) - 1; last > 0; {
		first := last + 1
		for first > 0 && isText(values[first-1]) {
			first--
		}
		if first < last {
			values[first], last = m.join(values[first:last+1]), first
			continue
		}
		result, found := m.viaMetamethod(concatEvent, values[last-1], values[last])
		if !found {
			if !isText(values[last-1]) {
				last--
			}
			m.misuse("concatenate", names[last], values[last])
		}
		last--
		values[last] = result
	}
	return values[0]
}

func (m *Machine) join(texts []Value) Value {
	out, length := m.NewBuffer(), 0
	for _, v := range texts {
		if text, isString := v.AsString(); isString {
			length += len(text)
		} else {
			length += longestNumber
		}
	}
	out.reserve(length)
	for _, v := range texts {
		out.addText(v)
	}
	return out.Value()
}

func (m *Machine) length(v Value, name string) Value {
	if text, isString := v.AsString(); isString {
		return Number(len(text))
	}
	t := v.Table()
	if t == nil {
		m.misuse("get length of", name, v)
	}
	return Number(t.Len())
}

// relation is an operator of comparison.
type relation uint8

const (
	equal relation = iota
	unequal
	less
	atMost
	greater
	atLeast
)

var relations = map[string]relation{"==": equal, "~=": unequal, "<": less, "<=": atMost, ">": greater, ">=": atLeast}

func (r relation) holds(a, b float64) bool {
	switch r {
	case equal:
		return a == b
	case unequal:
		return a != b
	case less:
		return a < b
	case atMost:
		return a <= b
	case greater:
		return a > b
	}
	return a >= b
}

// compareBy applies a comparison's metamethod, which both operands must share.
func (m *Machine) compareBy(event key, a, b Value) (result, found bool) {
	handler := m.metamethod(a, event)
	if handler.IsNil() || !handler.Equal(m.metamethod(b, event)) {
		return false, false
	}
	return Truth(nth(m.call(handler, a, b), 0)), true
}

func (m *Machine) equal(a, b Value) bool {
	if same := a.Equal(b); same || a.Table() == nil {
		return same
	}
	result, _ := m.compareBy(equalEvent, a, b)
	return result
}

func (m *Machine) less(a, b Value) bool {
	if a.isNumber() && b.isNumber() {
		return a.number() < b.number()
	}
	if a.isString() && b.isString() {
		return a.text() < b.text()
	}
	result, found := m.compareBy(lessEvent, a, b)
	if !found {
		m.incomparable(a, b)
	}
	return result
}

// atMost is not for two numbers, which relation.holds compares.
func (m *Machine) atMost(a, b Value) bool {
	if a.isString() && b.isString() {
		return a.text() <= b.text()
	}
	if result, found := m.compareBy(atMostEvent, a, b); found {
		return result
	}
	isGreater, found := m.compareBy(lessEvent, b, a)
	if !found {
		m.incomparable(a, b)
	}
	return !isGreater
}

func (m *Machine) incomparable(a, b Value) {
	if TypeName(a) == TypeName(b) {
		m.Errorf("attempt to compare two %s values", TypeName(a))
	}
	m.Errorf("attempt to compare %s with %s", TypeName(a), TypeName(b))
}
