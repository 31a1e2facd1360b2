// Package rdbvalue converts between what a key holds and the values of the RDB
// codec, for snapshots and for DUMP and RESTORE.
package rdbvalue

import (
	"fmt"
	"iter"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Saver is a value of a type from elsewhere, such as a module's, that converts itself.
type Saver interface {
	Save() (rdb.Value, error)
}

// Encode returns an item's value in a form that the oldest possible RDB can hold. It only reads,
// so the item may be a snapshot's. The result shares memory with the item, and is
// valid until that is next written to.
func Encode(item keyspace.Item) (rdb.Value, error) {
	if hash, isHash := item.Value.(*value.Hash); isHash {
		return encodeHash(hash), nil
	}
	if packer, isPacker := item.Value.(value.Packer); isPacker {
		if layout, data := packer.Packed(); data != nil && layout != packed.List {
			return rdb.Packed{Layout: layout, Data: data}, nil
		}
	}
	switch v := item.Value.(type) {
	case nil:
		return rdb.String(item.Text), nil
	case *value.List:
		return rdb.PackedList(v.Nodes()), nil
	case *value.Set:
		return collect[rdb.Set](v.Len(), v.All()), nil
	case *value.ZSet:
		return collect[rdb.SortedSet](v.Len(), zsetMembers(v)), nil
	case *value.Stream:
		return encodeStream(v), nil
	case Saver:
		return v.Save()
	}
	return nil, fmt.Errorf("a value of type %s cannot be saved", item.Type())
}

// pieceLength is the most elements that are converted at a time.
const pieceLength = 512

type collection[Element string | rdb.Field | rdb.Member] interface {
	~[]Element
	rdb.Value
}

// collect returns a small collection whole, and a large one in pieces.
func collect[Whole collection[Element], Element string | rdb.Field | rdb.Member](length int, all iter.Seq[Element]) rdb.Value {
	if length <= pieceLength {
		return slices.AppendSeq(make(Whole, 0, length), all)
	}
	return &rdb.Pieces{Len: length, All: func(yield func(rdb.Value) bool) {
		piece := make(Whole, 0, pieceLength)
		for element := range all {
			if len(piece) == pieceLength {
				if !yield(piece) {
					return
				}
				piece = piece[:0]
			}
			piece = append(piece, element)
		}
		yield(piece)
	}}
}

// encodeHash leaves out a column of deadlines that has none, since RDB 11 has no place for it.
func encodeHash(hash *value.Hash) rdb.Value {
	earliest := hash.EarliestDeadline()
	if layout, data := hash.Packed(); data != nil && (layout == packed.Hash || earliest != 0) {
		return rdb.Packed{Layout: layout, Data: data}
	}
	stored := collect[rdb.Hash](hash.Len(), hash.Fields())
	if pieces, isInPieces := stored.(*rdb.Pieces); isInPieces {
		pieces.EarliestExpiry = earliest
	}
	return stored
}

// zsetMembers goes from the highest score down, the order that Redis loads fastest.
func zsetMembers(zset *value.ZSet) iter.Seq[rdb.Member] {
	return func(yield func(rdb.Member) bool) {
		for s := range zset.Range(0, zset.Len(), true) {
			if !yield(rdb.Member{Name: s.Member, Score: s.Score}) {
				return
			}
		}
	}
}
