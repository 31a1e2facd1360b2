// Package resp owns the wire format: RESP2 and RESP3 replies, requests in both
// their forms, and a strict client that keeps every type distinction.
package resp

import (
	"regexp"
	"strconv"
	"strings"
)

// Kind is the wire type of a reply. Where a type has a marker of its own, the
// constant is that byte.
type Kind byte

// The wire types. The three nulls stay apart because clients can tell them apart.
const (
	Status    Kind = '+'
	Error     Kind = '-'
	Int       Kind = ':'
	Bulk      Kind = '$'
	Array     Kind = '*'
	NullBulk  Kind = 'n' // $-1
	NullArray Kind = 'N' // *-1

	Null      Kind = '_'
	Double    Kind = ','
	Bool      Kind = '#'
	BigNumber Kind = '('
	BulkError Kind = '!'
	Verbatim  Kind = '='
	Map       Kind = '%'
	Set       Kind = '~'
	Push      Kind = '>'

	attribute Kind = '|'
)

var kindNames = map[Kind]string{
	Status: "status", Error: "error", Int: "integer", Bulk: "bulk", Array: "array",
	NullBulk: "null bulk", NullArray: "null array", Null: "null", Double: "double",
	Bool: "boolean", BigNumber: "big number", BulkError: "bulk error",
	Verbatim: "verbatim", Map: "map", Set: "set", Push: "push",
}

func (k Kind) String() string {
	if name, known := kindNames[k]; known {
		return name
	}
	return "no reply"
}

// Value is one reply exactly as it was sent.
type Value struct {
	Kind Kind
	// Text is the payload of a string or an error, and the digits of a double
	// or a big number. A verbatim string keeps its "txt:" prefix.
	Text string
	// Int is an integer, or 0 or 1 for a boolean.
	Int int64
	// Items are the elements of an aggregate. A map alternates keys and values.
	Items []Value
	// Attributes are the keys and values that RESP3 sent ahead of the reply.
	Attributes []Value
}

// IsNull reports whether v is any of the three nulls.
func (v Value) IsNull() bool {
	return v.Kind == Null || v.Kind == NullBulk || v.Kind == NullArray
}

// IsError reports whether v is an error reply.
func (v Value) IsError() bool {
	return v.Kind == Error || v.Kind == BulkError
}

// Err returns an error reply as a ServerError, and nil for any other reply.
func (v Value) Err() error {
	if v.IsError() {
		return ServerError(v.Text)
	}
	return nil
}

var unknownCommand = regexp.MustCompile(`(?i)^(ERR(OR)?:? )?(` +
	`(unknown|unsupported|unimplemented|unrecogni[sz]ed) (\w+ )?(sub-?)?command|` +
	`command (\S+ )?(is )?not (yet )?(implemented|supported)( yet)?$)`)

// SaysUnknownCommand reports whether v is a server's word that it lacks a command
// or subcommand. Redis 6.2 has one text for that and for a subcommand's wrong use.
func (v Value) SaysUnknownCommand() bool {
	return v.IsError() && unknownCommand.MatchString(v.Text) && !strings.Contains(v.Text, "wrong number of arguments")
}

// Field looks up a name in a map, or in the flat array that stands for one in
// RESP2. It returns the zero Value if the name is absent.
func (v Value) Field(name string) Value {
	for i := 0; i+1 < len(v.Items); i += 2 {
		if v.Items[i].Text == name {
			return v.Items[i+1]
		}
	}
	return Value{}
}

// Texts returns the Text of each element.
func (v Value) Texts() []string {
	texts := make([]string, len(v.Items))
	for i, item := range v.Items {
		texts[i] = item.Text
	}
	return texts
}

// String shows the reply with its wire types on one printable line, such as
// `array [bulk "a", integer 1]`.
func (v Value) String() string {
	var b strings.Builder
	v.describe(&b)
	return b.String()
}

func (v Value) describe(b *strings.Builder) {
	b.WriteString(v.Kind.String())
	switch v.Kind {
	case Int:
		b.WriteString(" " + strconv.FormatInt(v.Int, 10))
	case Bool:
		b.WriteString(" " + strconv.FormatBool(v.Int != 0))
	case Double, BigNumber:
		b.WriteString(" " + Word(v.Text))
	case Status, Error, Bulk, BulkError, Verbatim:
		b.WriteString(" " + Quote(v.Text))
	case Array, Set, Push, Map:
		b.WriteString(" [")
		for i, item := range v.Items {
			if v.Kind == Map && i%2 == 1 {
				b.WriteString(": ")
			} else if i > 0 {
				b.WriteString(", ")
			}
			item.describe(b)
		}
		b.WriteByte(']')
	}
}

// ServerError is the text of an error reply, such as "ERR syntax error".
type ServerError string

func (e ServerError) Error() string { return string(e) }

// Code returns the first word, which is what clients switch on.
func (e ServerError) Code() string {
	code, _, _ := strings.Cut(string(e), " ")
	return code
}

// ProtocolError says that bytes are not RESP. For a request, its text is the
// one that Redis sends after "ERR " before it closes the connection.
type ProtocolError string

func (e ProtocolError) Error() string { return "Protocol error: " + string(e) }
