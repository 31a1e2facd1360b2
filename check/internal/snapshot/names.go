package snapshot

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// maxName is the longest name that is taken for a sign of a real record.
const maxName = 1024

// likeness says how much a name looks like a key of this file. Near damage, where any bytes may happen to
// parse, it tells records from accidents.
type likeness int

const (
	// strange names are empty or binary, and like no others.
	strange likeness = iota
	// textual names are text, but like no others.
	textual
	// familiar names have the shape of several others.
	familiar
)

// shape is the first bytes of a text with all digits alike, or the length of a binary name.
type shape struct {
	prefix [3]byte
	length uint16
}

// names counts the shapes of a file's keys.
type names map[shape]int

func shapeOf(name []byte) shape {
	if !utf8.Valid(name) || bytes.ContainsFunc(name, unicode.IsControl) {
		return shape{length: uint16(len(name))}
	}
	var s shape
	for i := range copy(s.prefix[:], name) {
		if s.prefix[i]-'0' <= 9 {
			s.prefix[i] = '0'
		}
	}
	return s
}

func (n names) learn(name []byte) {
	if len(name) <= maxName {
		n[shapeOf(name)]++
	}
}

func (n names) likeness(name []byte) likeness {
	if len(name) == 0 || len(name) > maxName {
		return strange
	}
	s := shapeOf(name)
	isText := s.length == 0
	switch count := n[s]; {
	case isText && count >= 2, count >= 8:
		return familiar
	case isText:
		return textual
	}
	return strange
}
