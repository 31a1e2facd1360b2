package value

import (
	"iter"
	"math/rand/v2"

	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Hash maps fields to strings. A small one keeps its fields in insertion order.
type Hash struct {
	fields table.Table[string]
	limits *Limits
	bytes  int64
	large  bool
}

// NewHash returns an empty hash.
func NewHash(limits *Limits) *Hash { return &Hash{limits: limits} }

// Type returns "hash".
func (h *Hash) Type() string { return "hash" }

// Encoding returns "listpack" or "hashtable".
func (h *Hash) Encoding() string {
	if h.large {
		return "hashtable"
	}
	return "listpack"
}

// Size implements Value.
func (h *Hash) Size() int64 {
	return collectionOverhead + h.bytes + int64(h.Len())*(tableEntryOverhead+stringHeader)
}

// Clone implements Value.
func (h *Hash) Clone() Value {
	clone := *h
	clone.fields = h.fields.Clone()
	return &clone
}

// Len returns the number of fields. A nil hash, which stands for a missing key, has none.
func (h *Hash) Len() int {
	if h == nil {
		return 0
	}
	return h.fields.Len()
}

// Get returns the text of a field. The hash may be nil.
func (h *Hash) Get(field []byte) (text string, found bool) {
	if h == nil {
		return "", false
	}
	return h.fields.Get(field)
}

// Expect is as for a Set.
func (h *Hash) Expect(fields int) {
	h.large = h.large || int64(fields) > h.limits.HashMaxListpackEntries
}

// Set stores text in a field, and reports whether the field is new.
func (h *Hash) Set(field, text []byte) (added bool) {
	_, stored, added := h.fields.Upsert(field)
	if added {
		h.bytes += int64(len(field))
	}
	h.bytes += int64(len(text) - len(*stored))
	*stored = string(text)
	h.large = h.large || int64(h.Len()) > h.limits.HashMaxListpackEntries ||
		int64(max(len(field), len(text))) > h.limits.HashMaxListpackValue
	return added
}

// Remove deletes a field, and reports whether it was there.
func (h *Hash) Remove(field []byte) bool {
	text, found := h.fields.Delete(field)
	if found {
		h.bytes -= int64(len(field) + len(text))
	}
	return found
}

// All yields every field and its text. The hash may be nil.
func (h *Hash) All() iter.Seq2[string, string] {
	if h == nil {
		return func(func(string, string) bool) {}
	}
	return h.fields.All()
}

// Scan is one step of HSCAN.
func (h *Hash) Scan(cursor uint64, count int, visit func(field, text string)) uint64 {
	return scan(&h.fields, !h.large, cursor, count, visit)
}

// Random returns any field of a hash that is not empty.
func (h *Hash) Random(random *rand.Rand) (field, text string) {
	field, text, _ = h.fields.Random(random)
	return field, text
}
