package keyspace

import "time"

// A key's record of use takes one of two forms, by the eviction policy:
//
//	recency:   30 bits   the time of the last use, or under an LRM policy of the last change, in ticks
//	frequency: 22 bits   the time of the last use, in minutes
//	            8 bits   a counter that grows with the logarithm of uses
//
// Both clocks wrap, after three years or more.
const (
	usageMask      = 1<<30 - 1
	tickMillis     = 100
	minuteMillis   = 60_000
	counterBits    = 8
	maxCounter     = 1<<counterBits - 1
	minutesMask    = usageMask >> counterBits
	initialCounter = 5 // so that a new key has time to prove itself
)

// NextUse makes the next lookup a use of its own. Call it before each command:
// until then, the lookups of one write count as one.
func (k *Keyspace) NextUse() {
	k.counted = 0
}

// afterUse returns the record of use that a key has after one more, or after its first if it is new.
func (db *DB) afterUse(e *entry) uint32 {
	k := db.space
	isNew, isCounted := !e.exists(), k.counted == e.Hash|1
	switch {
	case !isNew && (db.access&NoTouch != 0 || k.Eviction.Policy.order == leastRecentlyModified):
		return e.usage()
	case !k.Eviction.Policy.ByFrequency():
		return k.recencyRecord(0)
	}
	k.counted = e.Hash | 1
	if isNew {
		return k.frequencyRecord(initialCounter)
	}
	counter := k.frequency(e.usage())
	odds := float64(max(counter-initialCounter, 0))*float64(k.Eviction.LogFactor) + 1
	if !isCounted && counter < maxCounter && k.Rand.Float64()*odds < 1 {
		counter++
	}
	return k.frequencyRecord(counter)
}

func (k *Keyspace) recencyRecord(idle time.Duration) uint32 {
	return uint32((k.Now-idle.Milliseconds())/tickMillis) & usageMask
}

func (k *Keyspace) frequencyRecord(counter int) uint32 {
	return uint32(k.Now/minuteMillis)&minutesMask<<counterBits | uint32(counter)
}

func (k *Keyspace) idle(usage uint32) time.Duration {
	ticks := (k.recencyRecord(0) - usage) & usageMask
	if ticks > usageMask/2 {
		return 0 // the clock was set back
	}
	return time.Duration(ticks) * tickMillis * time.Millisecond
}

// frequency returns the counter, less one for each decay period without a use.
func (k *Keyspace) frequency(usage uint32) int {
	counter := int(usage & maxCounter)
	if k.Eviction.DecayMinutes == 0 {
		return counter
	}
	minutes := (uint32(k.Now/minuteMillis) - usage>>counterBits) & minutesMask
	return max(counter-int(minutes)/k.Eviction.DecayMinutes, 0)
}

// SetIdle sets how long ago key was used, unless the policy goes by frequency.
func (db *DB) SetIdle(key []byte, idle time.Duration) {
	const longest = usageMask / 2 * tickMillis * time.Millisecond
	if e := db.locate(key); e.exists() && !db.space.Eviction.Policy.ByFrequency() {
		db.rewrite(&e, key, db.space.recencyRecord(min(idle, longest)), e.deadline())
	}
}

// SetFrequency sets key's counter of uses, if the policy goes by frequency.
func (db *DB) SetFrequency(key []byte, counter uint8) {
	if e := db.locate(key); e.exists() && db.space.Eviction.Policy.ByFrequency() {
		db.rewrite(&e, key, db.space.frequencyRecord(int(counter)), e.deadline())
	}
}
