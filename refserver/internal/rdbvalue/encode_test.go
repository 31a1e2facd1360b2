package rdbvalue

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

func collections(length int) []rdb.Value {
	var list rdb.List
	var hash rdb.Hash
	var zset rdb.SortedSet
	for n := range length {
		name := strconv.Itoa(n) + strings.Repeat("x", n%7)
		list = append(list, name)
		hash = append(hash, rdb.Field{Name: name, Value: strconv.Itoa(-n)})
		zset = append(zset, rdb.Member{Name: name, Score: float64(n % 100)})
	}
	return []rdb.Value{list, rdb.Set(list), hash, zset}
}

// additions returns what the commands that make a value add to it, in a fixed order unless it is a list.
func additions(stored rdb.Value) []string {
	var added []string
	rdb.Entry{Value: stored}.Commands(func(words ...string) {
		width := map[string]int{"RPUSH": 1, "SADD": 1, "HSET": 2, "ZADD": 2}[words[0]]
		for element := range slices.Chunk(words[2:], width) {
			added = append(added, words[0]+" "+strings.Join(element, " "))
		}
	})
	if !strings.HasPrefix(added[0], "RPUSH") {
		slices.Sort(added)
	}
	return added
}

func TestACollectionIsWrittenWholeAtEveryBoundOfAPiece(t *testing.T) {
	for _, length := range []int{pieceLength, pieceLength + 1, 2 * pieceLength} {
		for _, original := range collections(length) {
			item, err := Decode(rdb.Entry{Value: original}, value.DefaultLimits(), engine.NoModules{})
			if err != nil {
				t.Fatal(err)
			}
			stored, _ := Encode(item)
			if _, inPieces := stored.(*rdb.Pieces); inPieces != (length > pieceLength && item.Type() != "list") {
				t.Errorf("a %T of %d came as a %T", original, length, stored)
			}
			payload, _ := rdb.Dump(stored)
			restored, err := rdb.Restore(payload, rdb.Version)
			if err != nil || reflect.TypeOf(restored) != reflect.TypeOf(original) {
				t.Fatalf("a %T of %d was restored as a %T: %v", original, length, restored, err)
			}
			if want := additions(original); !slices.Equal(additions(restored), want) || !slices.Equal(additions(stored), want) {
				t.Errorf("a %T of %d changed", original, length)
			}
		}
	}
}
