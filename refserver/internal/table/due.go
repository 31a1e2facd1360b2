package table

import (
	"iter"
	"math"
	"sync"
)

// A record may have a due time, which is above zero and stays when the record is replaced. Only the pages that
// have one spend memory on it. Each of those knows a time before which none of its records is due, and so does
// the table, so finding what is due takes no index and reads no other record.

// dueTimes lies beside the slots of a page.
type dueTimes struct {
	at       []int64
	count    int
	earliest int64 // or earlier
}

const dueTimeSize = 8

// spareDueTimes are all zero. They save an allocation where a page's only due time comes and goes.
var spareDueTimes sync.Pool

func newDueTimes(slots int, earliest int64) *dueTimes {
	if d, _ := spareDueTimes.Get().(*dueTimes); d != nil && len(d.at) == slots {
		d.earliest = earliest
		return d
	}
	return &dueTimes{at: make([]int64, slots), earliest: earliest}
}

// resized returns a copy with so many slots.
func (d *dueTimes) resized(slots int) *dueTimes {
	copied := &dueTimes{at: make([]int64, slots), count: d.count, earliest: d.earliest}
	copy(copied.at, d.at)
	return copied
}

func (p *page) dueAt(slot int) int64 {
	if p.due == nil {
		return 0
	}
	return p.due.at[slot]
}

// setDueAt returns by how much it changed the number of due times.
func (p *page) setDueAt(slot int, time int64) (change int) {
	old := p.dueAt(slot)
	if old == time {
		return 0
	}
	if p.due == nil {
		p.due = newDueTimes(len(p.hashes), time)
	}
	if old != 0 {
		change--
	}
	if time != 0 {
		change++
		p.due.earliest = min(p.due.earliest, time)
	}
	p.due.at[slot] = time
	if p.due.count += change; p.due.count == 0 {
		spareDueTimes.Put(p.due)
		p.due = nil
	}
	return change
}

// DueAt returns the due time of the record at a place, or zero.
func (p Place) DueAt() int64 {
	if !p.Record.Exists() {
		return 0
	}
	return p.page.dueAt(p.at)
}

// SetDueAt gives a due time to the record at a place that has one. Zero takes it away.
func (t *Table) SetDueAt(place Place, time int64) {
	if place.DueAt() == time {
		return
	}
	if time != 0 && (t.timed == 0 || time < t.nextDue) {
		t.nextDue = time
	}
	place.page.own()
	t.timed += place.page.setDueAt(place.at, time)
}

// Timed returns the number of records with a due time.
func (t *Table) Timed() int { return t.timed }

// NextDue returns the earliest due time or a time before it, and zero if there is none.
func (t *Table) NextDue() int64 {
	if t.timed == 0 {
		return 0
	}
	return t.nextDue
}

// Timed is a record with its due time.
type Timed struct {
	Record
	DueAt int64
}

// Due returns up to limit records that are due before now, in no order. If there are none, NextDue is
// afterwards no longer before now.
func (t *Table) Due(now int64, limit int) (due []Timed) {
	if t.timed == 0 || t.nextDue >= now {
		return nil
	}
	next := int64(math.MaxInt64)
	for i := range t.pages {
		p := &t.pages[i]
		if p.due == nil {
			continue
		}
		if p.due.earliest < now {
			if due = p.appendDue(due, now); len(due) >= limit {
				return due[:limit]
			}
		}
		next = min(next, p.due.earliest)
	}
	t.nextDue = next
	return due
}

// appendDue also makes the page's earliest time exact, which holds for every clone that shares the page.
func (p *page) appendDue(due []Timed, now int64) []Timed {
	earliest := int64(math.MaxInt64)
	for slot, time := range p.due.at {
		if time == 0 {
			continue
		}
		if earliest = min(earliest, time); time < now {
			due = append(due, Timed{p.records[slot], time})
		}
	}
	p.due.earliest = earliest
	return due
}

// AllWithDueTimes is All, with each record's due time or zero.
func (t *Table) AllWithDueTimes() iter.Seq2[Record, int64] {
	return func(yield func(Record, int64) bool) {
		for i := range t.pages {
			p := &t.pages[i]
			for slot, r := range p.records {
				if slot%WarmBatch == 0 {
					warm(p.records[slot:min(slot+WarmBatch, len(p.records))])
				}
				if r.Exists() && !yield(r, p.dueAt(slot)) {
					return
				}
			}
		}
	}
}

// EarliestDue is NextDue made exact, at the cost of a look at every slot.
func (t *Table) EarliestDue() (earliest int64) {
	for i := range t.pages {
		if due := t.pages[i].due; due != nil {
			for _, time := range due.at {
				if time != 0 && (earliest == 0 || time < earliest) {
					earliest = time
				}
			}
		}
	}
	return earliest
}
