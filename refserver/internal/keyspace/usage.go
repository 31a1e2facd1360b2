package keyspace

import "time"

// A key's record of use takes one of two forms, by the eviction policy:
//
//	recency:   30 bits   the time of the last use, in ticks
//	frequency: 22 bits   the time of the last use, in minutes
//	            8 bits   a counter that grows with the logarithm of uses
//
// Both clocks wrap, after three years or more.
const (
	tickMillis     = 100
	minuteMillis   = 60_000
	counterBits    = 8
	maxCounter     = 1<<counterBits - 1
	minutesMask    = usageMask >> counterBits
	initialCounter = 5 // so that a new key has time to prove itself
)

func (k *Keyspace) recordFirstUse(e *entry) {
	if !k.Eviction.Policy.ByFrequency() {
		e.setUsage(k.recencyRecord(0))
		return
	}
	k.counted = e
	e.setUsage(k.frequencyRecord(initialCounter))
}

// NextUse makes the next lookup a use of its own. Call it before each command:
// until then, the lookups of one write count as one.
func (k *Keyspace) NextUse() {
	k.counted = nil
}

func (k *Keyspace) recordUse(e *entry) {
	if !k.Eviction.Policy.ByFrequency() {
		e.setUsage(k.recencyRecord(0))
		return
	}
	if e == k.counted {
		return
	}
	k.counted = e
	counter := k.frequency(*e)
	odds := float64(max(counter-initialCounter, 0))*float64(k.Eviction.LogFactor) + 1
	if counter < maxCounter && k.Rand.Float64()*odds < 1 {
		counter++
	}
	e.setUsage(k.frequencyRecord(counter))
}

func (e *entry) setUsage(record uint32) {
	e.bits = e.bits&^usageMask | record
}

func (k *Keyspace) recencyRecord(idle time.Duration) uint32 {
	return uint32((k.Now-idle.Milliseconds())/tickMillis) & usageMask
}

func (k *Keyspace) frequencyRecord(counter int) uint32 {
	return uint32(k.Now/minuteMillis)&minutesMask<<counterBits | uint32(counter)
}

func (k *Keyspace) idle(e entry) time.Duration {
	ticks := (k.recencyRecord(0) - e.bits) & usageMask
	if ticks > usageMask/2 {
		return 0 // the clock was set back
	}
	return time.Duration(ticks) * tickMillis * time.Millisecond
}

// frequency returns the counter, less one for each decay period without a use.
func (k *Keyspace) frequency(e entry) int {
	counter := int(e.bits & maxCounter)
	if k.Eviction.DecayMinutes == 0 {
		return counter
	}
	minutes := (uint32(k.Now/minuteMillis) - e.bits>>counterBits) & minutesMask
	return max(counter-int(minutes)/k.Eviction.DecayMinutes, 0)
}

// SetIdle sets how long ago key was used, unless the policy goes by frequency.
func (db *DB) SetIdle(key []byte, idle time.Duration) {
	const longest = usageMask / 2 * tickMillis * time.Millisecond
	if e := db.keys.Edit(key); e != nil && !db.space.Eviction.Policy.ByFrequency() {
		e.setUsage(db.space.recencyRecord(min(idle, longest)))
	}
}

// SetFrequency sets key's counter of uses, if the policy goes by frequency.
func (db *DB) SetFrequency(key []byte, counter uint8) {
	if e := db.keys.Edit(key); e != nil && db.space.Eviction.Policy.ByFrequency() {
		e.setUsage(db.space.frequencyRecord(int(counter)))
	}
}
