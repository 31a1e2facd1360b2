// Package digest computes what DEBUG DIGEST and DEBUG DIGEST-VALUE report, equal
// to Redis's for the same data. Like Redis's, it covers whether a key or a field expires
// but not when, and leaves out consumer groups.
package digest

import (
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Sum is a digest. The zero value is that of no data, and of a missing key.
type Sum [sha1.Size]byte

// Digester is a value of a type from elsewhere, such as a module's, that adds itself to a Sum.
type Digester interface {
	Digest(*Sum)
}

func (s Sum) String() string { return hex.EncodeToString(s[:]) }

// Add takes in data whose order among its neighbours does not matter.
func Add[T resp.Text](s *Sum, data T) {
	hash := sha1.Sum([]byte(data))
	subtle.XORBytes(s[:], s[:], hash[:])
}

// Chain takes in data that follows all that came before.
func Chain[T resp.Text](s *Sum, data T) {
	Add(s, data)
	*s = sha1.Sum(s[:])
}

// Keyspace returns the digest of every key that is stored, even past its deadline.
func Keyspace(dbs []*keyspace.DB) Sum {
	var total Sum
	for _, db := range dbs {
		if db.Len() == 0 {
			continue
		}
		Chain(&total, binary.BigEndian.AppendUint32(nil, uint32(db.ID)))
		for key, item := range db.All() {
			var sum Sum
			Chain(&sum, key)
			sum.item(item)
			Add(&total, sum[:])
		}
	}
	return total
}

// Value returns the digest of one key's value.
func Value(item keyspace.Item) Sum {
	var sum Sum
	sum.item(item)
	return sum
}

// typeNumbers are Redis's. Any other type is a module's.
var typeNumbers = map[string]uint32{"string": 0, "list": 1, "set": 2, "zset": 3, "hash": 4, "stream": 6, "array": 7}

const moduleTypeNumber = 5

func (s *Sum) item(item keyspace.Item) {
	typeNumber, builtIn := typeNumbers[item.Type()]
	if !builtIn {
		typeNumber = moduleTypeNumber
	}
	Chain(s, binary.BigEndian.AppendUint32(nil, typeNumber))

	switch v := item.Value.(type) {
	case nil:
		Chain(s, item.Text)
	case *value.List:
		for _, element := range v.Walk(0, value.Tail) {
			Chain(s, element)
		}
	case *value.Set:
		for member := range v.All() {
			Add(s, member)
		}
	case *value.ZSet:
		for member, score := range v.All() {
			s.pair(member, string(number.AppendDigits(nil, score)), false)
		}
	case *value.Hash:
		for field := range v.Fields() {
			s.pair(field.Name, field.Value, field.ExpireAt != 0)
		}
	case *value.Stream:
		for entry := range v.Range(value.StreamID{}, value.MaxStreamID, false) {
			Chain(s, fmt.Sprintf("%d.%d", entry.ID.Time, entry.ID.Seq))
			for _, text := range entry.Fields {
				Chain(s, text)
			}
		}
	case *value.Array:
		s.array(v)
	case Digester:
		v.Digest(s)
	}
	if item.Deadline != keyspace.NoDeadline {
		Add(s, "!!expire!!")
	}
}

func (s *Sum) pair(first, second string, expires bool) {
	var pair Sum
	Chain(&pair, first)
	Chain(&pair, second)
	if expires {
		Add(&pair, "!!hexpire!!")
	}
	Add(s, pair[:])
}

// array takes in a word for each empty index, as Redis does. That could take years, so once an array has had
// mostEmpty of them, the length of a gap stands in for its words, and the digest is no longer Redis's.
func (s *Sum) array(array *value.Array) {
	const mostEmpty = 1 << 24
	var room value.Spelling
	var next, empty uint64
	for index, element := range array.Walk(0, value.MaxIndex) {
		if empty += index - next; empty > mostEmpty {
			Chain(s, fmt.Sprintf("(%d nulls)", index-next))
			next = index
		}
		for ; next < index; next++ {
			Chain(s, "(null)")
		}
		Chain(s, element.Bytes(&room))
		next++
	}
}
