// Package lua runs Lua 5.1 as Redis embeds it: with read-only tables, no way to
// a file or a process, and limits that turn runaway scripts into errors.
//
// gopher-lua parses the source. Its virtual machine is not used, because it
// gives other results than Redis's: it prints numbers with other digits, parts
// closures from their variables after a caught error, and takes 800 MB for
// t[50000000] = true.
package lua

import (
	"fmt"
	"math"
	"strconv"
	"unsafe"
)

// Value is any Lua value, and its zero value is nil. An interface would allocate
// for each number and string; these two words travel in registers. This file
// alone knows the layout:
//
//	number   pointer is &numberMark, bits are the float's
//	string   pointer is to the bytes, bits are length<<kindBits | StringKind
//	others   pointer is to the object, if there is one, and bits are the Kind
type Value struct {
	_       [0]func() // Forbids ==, which would compare strings by address.
	pointer unsafe.Pointer
	bits    uint64
}

// Kind is the type of a Value.
type Kind uint8

// The kinds. NullKind is JSON's null, which stands where nil would leave a gap.
const (
	NilKind Kind = iota
	FalseKind
	TrueKind
	NumberKind
	StringKind
	NullKind
	TableKind
	FunctionKind
	coroutineKind
	// cellKind is a local variable that closures share. Scripts never see one.
	cellKind

	kindBits = 8
)

var typeNames = [...]string{"nil", "boolean", "boolean", "number", "string", "userdata", "table", "function", "thread"}

var numberMark byte

// Nil returns nil.
func Nil() Value { return Value{} }

// Null returns JSON's null.
func Null() Value { return Value{bits: uint64(NullKind)} }

// Bool returns true or false.
func Bool(truth bool) Value {
	if truth {
		return Value{bits: uint64(TrueKind)}
	}
	return Value{bits: uint64(FalseKind)}
}

// Number returns Lua's one kind of number.
func Number[T ~int | ~int8 | ~int32 | ~int64 | ~uint8 | ~uint64 | ~float32 | ~float64](n T) Value {
	return Value{pointer: unsafe.Pointer(&numberMark), bits: math.Float64bits(float64(n))}
}

// String returns a string of any bytes.
func String(text string) Value {
	return Value{pointer: unsafe.Pointer(unsafe.StringData(text)), bits: uint64(len(text))<<kindBits | uint64(StringKind)}
}

// ownedString takes over bytes that nobody will change again.
func ownedString(text []byte) Value {
	return String(unsafe.String(unsafe.SliceData(text), len(text)))
}

func reference[T any](kind Kind, object *T) Value {
	return Value{pointer: unsafe.Pointer(object), bits: uint64(kind)}
}

// referent returns nil for a value of another kind.
func (v Value) referent(kind Kind) unsafe.Pointer {
	if v.bits != uint64(kind) || v.isNumber() {
		return nil
	}
	return v.pointer
}

// Value returns the table as a value.
func (t *Table) Value() Value { return reference(TableKind, t) }

// Value returns the function as a value.
func (f *Function) Value() Value { return reference(FunctionKind, f) }

// Table returns nil unless v is a table.
func (v Value) Table() *Table { return (*Table)(v.referent(TableKind)) }

// Function returns nil unless v is a function.
func (v Value) Function() *Function { return (*Function)(v.referent(FunctionKind)) }

func (v Value) coroutine() *coroutine { return (*coroutine)(v.referent(coroutineKind)) }
func (v Value) cell() *Value          { return (*Value)(v.referent(cellKind)) }
func (v Value) address() uintptr      { return uintptr(v.pointer) }
func (v Value) isNumber() bool        { return v.pointer == unsafe.Pointer(&numberMark) }
func (v Value) isString() bool        { return Kind(v.bits) == StringKind && !v.isNumber() }

// number means nothing unless v is a number.
func (v Value) number() float64 { return math.Float64frombits(v.bits) }

// text may be called only on a string.
func (v Value) text() string { return unsafe.String((*byte)(v.pointer), v.bits>>kindBits) }

// AsNumber returns a number, and converts nothing.
func (v Value) AsNumber() (n float64, ok bool) { return v.number(), v.isNumber() }

// AsString returns a string, and converts nothing.
func (v Value) AsString() (text string, ok bool) {
	if !v.isString() {
		return "", false
	}
	return v.text(), true
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.isNumber() {
		return NumberKind
	}
	return Kind(v.bits)
}

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.pointer == nil && v.bits == uint64(NilKind) }

// Truth is false for nil and false alone.
func Truth(v Value) bool { return v.pointer != nil || v.bits > uint64(FalseKind) }

// TypeName is Lua's type().
func TypeName(v Value) string { return typeNames[v.Kind()] }

// Equal is rawequal().
func (v Value) Equal(other Value) bool {
	if v.isNumber() || other.isNumber() {
		return v.pointer == other.pointer && v.number() == other.number()
	}
	return v.bits == other.bits && (v.pointer == other.pointer || Kind(v.bits) == StringKind && v.text() == other.text())
}

// isIdentical is a quicker Equal that misses the copies of a string.
func (v Value) isIdentical(other Value) bool {
	return v.pointer == other.pointer && v.bits == other.bits
}

// ToString returns a string, or the text of a number.
func ToString(v Value) (text string, ok bool) {
	if v.isNumber() {
		var room [longestNumber]byte
		return string(appendNumber(room[:0], v.number(), usualDigits)), true
	}
	return v.AsString()
}

// ToNumber returns a number, or the one that a string spells.
func ToNumber(v Value) (n float64, ok bool) {
	if v.isString() {
		return parseNumber(v.text())
	}
	return v.AsNumber()
}

// Describe is tostring() without metamethods.
func Describe(v Value) string {
	if text, ok := ToString(v); ok {
		return text
	}
	switch v.Kind() {
	case NilKind:
		return "nil"
	case FalseKind, TrueKind:
		return strconv.FormatBool(Truth(v))
	case NullKind:
		return "userdata: (nil)"
	}
	return fmt.Sprintf("%s: %p", TypeName(v), v.pointer)
}

// nth returns a value of a list that is padded with nil.
func nth(values []Value, i int) Value {
	if i < len(values) {
		return values[i]
	}
	return Value{}
}
