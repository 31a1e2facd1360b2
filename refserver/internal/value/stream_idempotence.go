package value

import (
	"iter"
	"maps"
	"math"
	"slices"
)

// Rough costs in bytes, for Size.
const (
	producerOverhead = 320
	messageOverhead  = 96
)

// Idempotence is what a stream remembers in order to add each message of a producer only once.
//
// A message is forgotten as soon as its time is up, but its memory is freed only by Sweep. So
// readers need not write, and nothing has to go through all the streams.
type Idempotence struct {
	// Seconds is how long a message is remembered, from the time in its entry's ID.
	Seconds int64
	// MaxSize is how many messages of each producer are remembered.
	MaxSize int64
	// Added and Duplicates count the messages that were ever recorded, and refused.
	Added, Duplicates int64

	producers map[string]*producer
	bytes     int64
	sweptAt   int64
}

// Message ties a producer's own identifier to the entry that it became.
type Message struct {
	Identifier string
	ID         StreamID
	// KeptUntil is a time before which it is not forgotten, however old the entry is.
	KeptUntil int64
}

type producer struct {
	// queue has the identifiers, oldest first.
	queue    []string
	messages map[string]Message
}

func (m *Idempotence) isOver(message Message, now int64) bool {
	return now >= message.KeptUntil && message.ID.Time <= math.MaxInt64 && int64(message.ID.Time) <= now-m.Seconds*1000
}

// over counts the messages at the front of a producer's queue whose time is up.
func (m *Idempotence) over(p *producer, now int64) (count int) {
	for count < len(p.queue) && m.isOver(p.messages[p.queue[count]], now) {
		count++
	}
	return count
}

// Find returns the entry that a producer's message became.
func (m *Idempotence) Find(name, identifier []byte, now int64) (StreamID, bool) {
	p := m.producers[string(name)]
	if p == nil {
		return StreamID{}, false
	}
	m.forget(string(name), p, m.over(p, now))
	message, found := p.messages[string(identifier)]
	return message.ID, found
}

// Record remembers a message in place of any with its identifier, and forgets the producer's oldest if it must.
func (m *Idempotence) Record(name []byte, message Message) {
	p := m.producers[string(name)]
	if p == nil {
		if m.producers == nil {
			m.producers = map[string]*producer{}
		}
		p = &producer{messages: map[string]Message{}}
		m.producers[string(name)] = p
		m.bytes += int64(producerOverhead + len(name))
	}
	if _, replaces := p.messages[message.Identifier]; replaces {
		p.queue = slices.DeleteFunc(p.queue, func(identifier string) bool { return identifier == message.Identifier })
	} else {
		m.bytes += int64(messageOverhead + len(message.Identifier))
	}
	p.queue, p.messages[message.Identifier] = append(p.queue, message.Identifier), message
	m.Added++
	if excess := len(p.queue) - int(m.MaxSize); excess > 0 {
		m.forget(string(name), p, excess)
	}
}

// forget drops a producer's oldest messages, and with the last of them the producer.
func (m *Idempotence) forget(name string, p *producer, count int) {
	for _, identifier := range p.queue[:count] {
		delete(p.messages, identifier)
		m.bytes -= int64(messageOverhead + len(identifier))
	}
	clear(p.queue[:count])
	if p.queue = p.queue[count:]; len(p.queue) == 0 {
		delete(m.producers, name)
		m.bytes -= int64(producerOverhead + len(name))
	}
}

// Sweep frees the messages whose time is up. It goes through the producers once a second at most.
func (m *Idempotence) Sweep(now int64) {
	if len(m.producers) == 0 || now/1000 == m.sweptAt/1000 {
		return
	}
	m.sweptAt = now
	for name, p := range m.producers {
		m.forget(name, p, m.over(p, now))
	}
}

// Configure forgets every message if the limits change, and reports whether they did.
func (m *Idempotence) Configure(seconds, maxSize int64) bool {
	if seconds == m.Seconds && maxSize == m.MaxSize {
		return false
	}
	*m = Idempotence{Seconds: seconds, MaxSize: maxSize, Added: m.Added, Duplicates: m.Duplicates}
	return true
}

// Tracked counts the producers and the messages that are remembered now.
func (m *Idempotence) Tracked(now int64) (producers, messages int) {
	for _, p := range m.producers {
		if left := len(p.queue) - m.over(p, now); left > 0 {
			producers++
			messages += left
		}
	}
	return producers, messages
}

// All yields the messages that are not yet freed, by producer and then oldest first.
func (m *Idempotence) All() iter.Seq2[string, Message] {
	return func(yield func(string, Message) bool) {
		for _, name := range slices.Sorted(maps.Keys(m.producers)) {
			p := m.producers[name]
			for _, identifier := range p.queue {
				if !yield(name, p.messages[identifier]) {
					return
				}
			}
		}
	}
}

func (m *Idempotence) clone() Idempotence {
	clone := *m
	clone.producers = maps.Clone(m.producers)
	for name, p := range clone.producers {
		clone.producers[name] = &producer{slices.Clone(p.queue), maps.Clone(p.messages)}
	}
	return clone
}
