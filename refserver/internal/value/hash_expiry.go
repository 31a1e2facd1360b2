package value

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/table"
)

// A field's deadline is a Unix time in milliseconds, or zero for none. A hash only stores deadlines: a field stays
// until it is removed. A small hash has them as a third column, with the fields in their order of expiry and those
// that never expire last. A large one has them as the due times of its table.

// MaxFieldDeadline is the latest deadline that Redis's commands accept, in the year 4199.
const MaxFieldDeadline = 1<<46 - 1

// AllowDeadlines gives a small hash its column of deadlines, which it then keeps.
func (h *Hash) AllowDeadlines() {
	if h.large != nil || h.hasColumn {
		return
	}
	const noDeadlineSize = 2
	widened := packed.NewListpack(make([]byte, 0, len(h.small)+noDeadlineSize*h.Len()))
	for at := packed.First; at < h.small.End(); {
		field, next := h.small.Read(at)
		text, next := h.small.Read(next)
		widened, at = widened.Append(field, text, packed.Number(0)), next
	}
	h.small, h.hasColumn = widened, true
}

// deadlineAt returns the deadline of the field at an offset of a small hash.
func (h *Hash) deadlineAt(at int) int64 {
	if !h.hasColumn {
		return 0
	}
	deadline, _ := h.small.Read(h.small.Skip(at, 2))
	return deadline.Number
}

// Deadline returns a field's deadline. The hash may be nil.
func (h *Hash) Deadline(field []byte) (deadline int64, found bool) {
	switch {
	case h == nil:
	case h.large != nil:
		place := h.large.Locate(packed.View(field))
		return place.DueAt(), place.Record.Exists()
	default:
		if at, found := h.find(field); found {
			return h.deadlineAt(at), true
		}
	}
	return 0, false
}

// SetDeadline sets the deadline of a field that exists.
func (h *Hash) SetDeadline(field []byte, deadline int64) {
	if h.large != nil {
		h.large.SetDueAt(h.large.Locate(packed.View(field)), deadline)
		return
	}
	h.AllowDeadlines()
	at, _ := h.find(field)
	text, _ := h.small.Read(h.small.Next(at))
	text.Text = strings.Clone(text.Text)
	h.small = h.small.Replace(at, 3)
	h.small = h.small.Replace(h.placeFor(deadline), 0, packed.Text(packed.View(field)), text, packed.Number(deadline))
}

// placeFor returns the offset for a field of a small hash. As in Redis, it goes before others with its deadline.
func (h *Hash) placeFor(deadline int64) (at int) {
	if deadline == 0 {
		return h.small.End()
	}
	for at = packed.First; at < h.small.End(); {
		other, next := h.small.Read(h.small.Skip(at, 2))
		if other.Number == 0 || other.Number >= deadline {
			break
		}
		at = next
	}
	return at
}

// NextDeadline returns the earliest deadline or a time before it, and zero if there is none. The hash may be nil.
func (h *Hash) NextDeadline() int64 {
	switch {
	case h == nil:
	case h.large != nil:
		return h.large.NextDue()
	case h.hasColumn && h.small.End() > packed.First:
		return h.deadlineAt(packed.First)
	}
	return 0
}

// EarliestDeadline is NextDeadline made exact, in time proportional to the hash.
func (h *Hash) EarliestDeadline() int64 {
	if h.large != nil {
		return h.large.EarliestDue()
	}
	return h.NextDeadline()
}

// isBefore reports whether there is a deadline, and it is before now.
func isBefore(deadline, now int64) bool { return deadline != 0 && deadline < now }

// MayHaveExpired reports false only if no field's deadline is before now. The hash may be nil.
func (h *Hash) MayHaveExpired(now int64) bool {
	return isBefore(h.NextDeadline(), now)
}

// HasExpired reports whether a field has a deadline before now. The hash may be nil.
func (h *Hash) HasExpired(field []byte, now int64) bool {
	if !h.MayHaveExpired(now) {
		return false
	}
	deadline, _ := h.Deadline(field)
	return isBefore(deadline, now)
}

// GetLive is Get, but takes a field with a deadline before now for missing.
func (h *Hash) GetLive(field []byte, now int64) (text string, found bool) {
	if h.HasExpired(field, now) {
		return "", false
	}
	return h.Get(field)
}

// Live returns the hash for reading, without the fields whose deadline is before now. It may be nil.
func (h *Hash) Live(now int64) *Hash {
	if !h.MayHaveExpired(now) {
		return h
	}
	expired := h.Expired(now, math.MaxInt)
	if len(expired) == 0 {
		return h
	}
	live, _ := h.Clone().(*Hash)
	for _, field := range expired {
		live.Remove(field)
	}
	return live
}

// Fields yields every field with its deadline.
func (h *Hash) Fields() iter.Seq[rdb.Field] {
	return func(yield func(rdb.Field) bool) {
		if h.large != nil {
			for r, deadline := range h.large.AllWithDueTimes() {
				if field, text := fieldOf(r); !yield(rdb.Field{Name: field, Value: text, ExpireAt: deadline}) {
					return
				}
			}
			return
		}
		at := packed.First
		for field, text := range h.All() {
			if !yield(rdb.Field{Name: field, Value: text, ExpireAt: h.deadlineAt(at)}) {
				return
			}
			at = h.small.Skip(at, h.columns())
		}
	}
}

// Expired returns up to limit fields whose deadline is before now, the earliest of those first. They outlast
// writes to the hash. If there are none, NextDeadline is afterwards no longer before now.
func (h *Hash) Expired(now int64, limit int) (fields [][]byte) {
	if h.large == nil {
		for field := range h.Fields() {
			if len(fields) == limit || !isBefore(field.ExpireAt, now) {
				break
			}
			fields = append(fields, []byte(field.Name))
		}
		return fields
	}
	due := h.large.Due(now, limit)
	slices.SortFunc(due, func(a, b table.Timed) int { return cmp.Compare(a.DueAt, b.DueAt) })
	for _, r := range due {
		fields = append(fields, packed.Bytes(r.Key()))
	}
	return fields
}

// IsInOrder reports whether a small hash from elsewhere has its deadlines in order, and none above MaxFieldDeadline.
func (h *Hash) IsInOrder() bool {
	const never = MaxFieldDeadline + 1
	previous := int64(0)
	for at := packed.First; at < h.small.End(); at = h.small.Skip(at, h.columns()) {
		deadline := h.deadlineAt(at)
		if deadline > MaxFieldDeadline || cmp.Or(deadline, never) < previous {
			return false
		}
		previous = cmp.Or(deadline, never)
	}
	return true
}
