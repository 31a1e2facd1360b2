package rdb

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// largeValues returns a collection of each type with n elements.
func largeValues(n int, padding string) []Value {
	var (
		names   []string
		members SortedSet
		fields  Hash
	)
	stream := &Stream{EntriesAdded: uint64(n), LastID: StreamID{Ms: uint64(n)}}
	for i := range n {
		name := padding + strconv.Itoa(i)
		names, members, fields = append(names, name), append(members, Member{name, float64(i)}), append(fields, Field{Name: name, Value: "v" + name})
		stream.Entries = append(stream.Entries, StreamEntry{StreamID{Ms: uint64(i + 1)}, []string{strconv.Itoa(i % 3), name}})
	}
	return []Value{List(names), Set(names), members, fields, stream}
}

// joined returns the pieces so far with a copy of the next.
func joined(whole, piece Value) Value {
	switch piece := piece.(type) {
	case *Stream:
		stream := *piece
		stream.Entries = nil
		if whole != nil {
			stream.Entries = whole.(*Stream).Entries
		}
		for _, entry := range piece.Entries {
			stream.Entries = append(stream.Entries, StreamEntry{entry.ID, slices.Clone(entry.Fields)})
		}
		return &stream
	default:
		if whole == nil {
			whole = reflect.Zero(reflect.TypeOf(piece)).Interface().(Value)
		}
		return reflect.AppendSlice(reflect.ValueOf(whole), reflect.ValueOf(piece)).Interface().(Value)
	}
}

func decoderOf(t *testing.T, values ...Value) *Decoder {
	t.Helper()
	var file bytes.Buffer
	encoder := NewEncoder(&file, EncoderOptions{})
	for i, value := range values {
		_ = encoder.Key(Entry{Key: []byte(strconv.Itoa(i)), Value: value}) // Close repeats the error.
	}
	closeErr := encoder.Close()
	decoder, err := NewDecoder(&file)
	if err = errors.Join(closeErr, err); err == nil {
		_, err = decoder.Next() // The database.
	}
	if err != nil {
		t.Fatal(err)
	}
	return decoder
}

func TestPiecesAddUpToTheValue(t *testing.T) {
	values := slices.Concat(largeValues(4*pieceElements, ""), largeValues(3*pieceElements, "y"), largeValues(40, strings.Repeat("x", pieceBytes/16)))
	decoder := decoderOf(t, values...)
	var whole Value
	var pieces int
	decoder.InPieces(func(piece *Record) error {
		time.Sleep(time.Millisecond) // The next piece is built meanwhile, and must not overwrite this one.
		whole, pieces = joined(whole, piece.Value), pieces+1
		return nil
	})
	for i, want := range values {
		whole, pieces = nil, 1
		last, err := decoder.Next()
		if err != nil {
			t.Fatal(err)
		}
		if pieces < 3 || !reflect.DeepEqual(joined(whole, last.Value), want) {
			t.Errorf("value %d, a %T, differs in %d pieces", i, want, pieces)
		}
	}
}

func TestAnErrorInAPieceEndsTheRead(t *testing.T) {
	refusal := errors.New("no more")
	for _, value := range largeValues(3*pieceElements, "") {
		decoder, calls := decoderOf(t, value), 0
		decoder.InPieces(func(*Record) error {
			calls++
			return refusal
		})
		if _, err := decoder.Next(); !errors.Is(err, refusal) || calls != 1 {
			t.Errorf("%T: %v after %d calls", value, err, calls)
		}
	}
}
