package value

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// Hash maps fields to strings. A small one keeps its fields in insertion order, but for those with a deadline.
type Hash struct {
	// The fields are in small, until they have outgrown it and are in large.
	small  packed.Listpack
	large  *table.Table
	limits *Limits
	// hasColumn says that a deadline follows each value in small.
	hasColumn bool
}

// NewHash returns an empty hash.
func NewHash(limits *Limits) *Hash { return &Hash{limits: limits, small: packed.NewListpack(nil)} }

// HashOf returns a hash of distinct fields. A deadline above MaxFieldDeadline is lowered to that.
func HashOf(limits *Limits, fields rdb.Hash) *Hash {
	h := NewHash(limits)
	if h.Expect(len(fields)); h.large != nil {
		h.large.Reserve(len(fields))
	}
	fill(h.large, fields, func(f rdb.Field) string { return f.Name }, func(f rdb.Field) {
		if h.Set(packed.Bytes(f.Name), packed.Bytes(f.Value)); f.ExpireAt != 0 {
			h.SetDeadline(packed.Bytes(f.Name), min(f.ExpireAt, MaxFieldDeadline))
		}
	})
	return h
}

// Type returns "hash".
func (h *Hash) Type() string { return "hash" }

// Encoding returns "listpack", "listpackex" or "hashtable".
func (h *Hash) Encoding() string {
	switch {
	case h.large != nil:
		return "hashtable"
	case h.hasColumn:
		return "listpackex"
	}
	return "listpack"
}

// Packed implements Packer.
func (h *Hash) Packed() (packed.Layout, []byte) {
	if h.hasColumn {
		return packed.ExpiringHash, h.small
	}
	return packed.Hash, h.small
}

// Size implements Value.
func (h *Hash) Size() int64 { return sizeOf(h.small, h.large) }

// Clone implements Value.
func (h *Hash) Clone() Value {
	if h.large != nil {
		return &Hash{limits: h.limits, large: h.large.Clone()}
	}
	return &Hash{limits: h.limits, small: slices.Clone(h.small), hasColumn: h.hasColumn}
}

// Len returns the number of fields. A nil hash, which stands for a missing key, has none.
func (h *Hash) Len() int {
	switch {
	case h == nil:
		return 0
	case h.large != nil:
		return h.large.Len()
	case h.hasColumn:
		return h.small.Len() / 3
	}
	return h.small.Len() / 2
}

// columns returns the entries that each field of a small hash takes.
func (h *Hash) columns() int {
	if h.hasColumn {
		return 3
	}
	return 2
}

// find returns the offset of a field in a small hash.
func (h *Hash) find(field []byte) (at int, found bool) {
	return h.small.Find(packed.View(field), h.columns())
}

// Get returns the text of a field. The hash may be nil.
func (h *Hash) Get(field []byte) (text string, found bool) {
	switch {
	case h == nil:
	case h.large != nil:
		if r := h.large.Get(packed.View(field)); r.Exists() {
			_, text = fieldOf(r)
			return text, true
		}
	default:
		if at, found := h.find(field); found {
			return textAt(h.small, h.small.Next(at)), true
		}
	}
	return "", false
}

func fieldOf(r table.Record) (field, text string) {
	field, data := r.Open()
	return field, packed.View(data)
}

// Expect says that so many fields are about to be set. Redis goes by that
// number, and not by how many of them prove to be new.
func (h *Hash) Expect(fields int) {
	if exceeds(fields, h.limits.HashMaxListpackEntries) {
		h.enlarge()
	}
}

func (h *Hash) enlarge() {
	if h.large != nil {
		return
	}
	large := table.New(h.limits.Seeds)
	for field := range h.Fields() {
		if large.Set(field.Name, field.Value); field.ExpireAt != 0 {
			large.SetDueAt(large.Locate(field.Name), field.ExpireAt)
		}
	}
	h.small, h.large, h.hasColumn = nil, large, false
}

// Set stores text in a field and clears its deadline. It reports whether the field is new.
func (h *Hash) Set(field, text []byte) (added bool) {
	if added = h.SetKeepingDeadline(field, text); !added && h.NextDeadline() != 0 {
		if deadline, _ := h.Deadline(field); deadline != 0 {
			h.SetDeadline(field, 0)
		}
	}
	return added
}

// SetKeepingDeadline is Set, but leaves a deadline as it is.
func (h *Hash) SetKeepingDeadline(field, text []byte) (added bool) {
	if exceeds(max(len(field), len(text)), h.limits.HashMaxListpackValue) || len(h.small)+len(field)+len(text) > packed.MaxSize {
		h.enlarge()
	}
	if h.large != nil {
		return h.large.Set(packed.View(field), packed.View(text))
	}
	at, found := h.find(field)
	switch {
	case found:
		h.small = h.small.Replace(h.small.Next(at), 1, packed.Text(packed.View(text)))
	case h.hasColumn:
		h.small = h.small.Append(packed.Text(packed.View(field)), packed.Text(packed.View(text)), packed.Number(0))
	default:
		h.small = h.small.Append(packed.Text(packed.View(field)), packed.Text(packed.View(text)))
	}
	h.Expect(h.Len())
	return !found
}

// Remove deletes a field, and reports whether it was there.
func (h *Hash) Remove(field []byte) bool {
	if h.large != nil {
		return h.large.Delete(packed.View(field)).Exists()
	}
	at, found := h.find(field)
	if found {
		h.small = h.small.Replace(at, h.columns())
	}
	return found
}

// All yields every field and its text. The hash may be nil.
func (h *Hash) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if h == nil {
			return
		}
		if h.large != nil {
			h.large.All()(func(r table.Record) bool { return yield(fieldOf(r)) })
			return
		}
		var speller packed.Speller
		for at := packed.First; at < h.small.End(); {
			field, next := h.small.Read(at)
			text, next := h.small.Read(next)
			if h.hasColumn {
				next = h.small.Next(next)
			}
			if at = next; !yield(speller.Text(field), speller.Text(text)) {
				return
			}
		}
	}
}

// Scan is one step of HSCAN.
func (h *Hash) Scan(cursor uint64, count int, visit func(field, text string)) uint64 {
	if h.large == nil {
		return visitAll(h.All(), visit)
	}
	return h.large.Scan(cursor, count, func(r table.Record) { visit(fieldOf(r)) })
}

// Random returns any field of a hash that is not empty.
func (h *Hash) Random(random *rand.Rand) (field, text string) {
	if h.large != nil {
		return fieldOf(h.large.Random(random))
	}
	at := h.small.Seek(h.columns() * random.IntN(h.Len()))
	return textAt(h.small, at), textAt(h.small, h.small.Next(at))
}
