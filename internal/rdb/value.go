package rdb

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
)

// Entry is a key with its value. Times are Unix milliseconds throughout the package.
type Entry struct {
	DB    int
	Key   []byte
	Value Value

	ExpireAt  int64
	HasExpiry bool
	// IdleSeconds is stored under an LRU policy.
	IdleSeconds uint64
	HasIdle     bool
	// Frequency is the logarithmic counter stored under an LFU policy.
	Frequency    byte
	HasFrequency bool
}

// Value is one of [String], [List], [Set], [SortedSet], [Hash], *[Stream], *[Array] and *[Module],
// however it was stored; for a server, also [Packed] and [PackedList]; or for writing only, *[Pieces].
// A decoded Value shares no memory with the decoder.
type Value interface {
	isValue()
}

type (
	// String is also what a bitmap or a HyperLogLog is stored as.
	String []byte
	// List runs from head to tail.
	List []string
	// Set has distinct members in no order.
	Set []string
	// SortedSet has distinct members in no order.
	SortedSet []Member
	// Hash has distinct fields.
	Hash []Field
)

// Pieces is a large collection that comes a part at a time, so that writing it takes no copy of the whole.
type Pieces struct {
	// Len counts the elements of all pieces, and is not zero.
	Len int
	// All yields values of one type: [Set], [SortedSet] or [Hash]. Each is
	// valid until the next. It may be run more than once.
	All iter.Seq[Value]
	// EarliestExpiry is that of a hash's fields, none of which is above [MaxRedisFieldExpiry], or zero if none expires.
	EarliestExpiry int64
}

// Member belongs to a sorted set. Its score is never NaN.
type Member struct {
	Name  string
	Score float64
}

// Field belongs to a hash.
type Field struct {
	Name, Value string
	// ExpireAt is zero if the field does not expire. Version 11 holds no other.
	ExpireAt int64
}

// Stream is a stream with its consumer groups.
type Stream struct {
	// Entries are those not deleted, in rising order.
	Entries []StreamEntry
	// Nodes hold the entries instead for a server. Each has a live one.
	Nodes        []StreamNode
	LastID       StreamID
	MaxDeletedID StreamID
	EntriesAdded uint64
	Groups       []Group
	// Idempotence is nil before Redis 8.6. Version 11 does not hold it.
	Idempotence *Idempotence
}

// live returns the number of entries, and the ID of the first.
func (s *Stream) live() (count uint64, first StreamID) {
	if len(s.Entries) > 0 {
		return uint64(len(s.Entries)), s.Entries[0].ID
	}
	for _, node := range s.Nodes {
		if count == 0 {
			first = node.FirstLive().ID
		}
		live, _ := node.Counts()
		count += uint64(live)
	}
	return count, first
}

// StreamID identifies an entry of a stream.
type StreamID struct {
	Ms, Seq uint64
}

// Compare orders IDs as [cmp.Compare] orders numbers.
func (id StreamID) Compare(other StreamID) int {
	if id.Ms != other.Ms {
		return cmp.Compare(id.Ms, other.Ms)
	}
	return cmp.Compare(id.Seq, other.Seq)
}

func (id StreamID) String() string {
	return string(id.Append(make([]byte, 0, 41)))
}

// Append appends the ID as a server spells it.
func (id StreamID) Append(dst []byte) []byte {
	return strconv.AppendUint(append(strconv.AppendUint(dst, id.Ms, 10), '-'), id.Seq, 10)
}

// StreamEntry is one entry of a stream.
type StreamEntry struct {
	ID StreamID
	// Fields alternates names and values.
	Fields []string
}

// Group is a consumer group.
type Group struct {
	Name   string
	LastID StreamID
	// EntriesRead is -1 if unknown.
	EntriesRead int64
	// IsReadEstimated says that the file is older than EntriesRead, which was worked out from the entries.
	IsReadEstimated bool
	// Pending is in rising order, and may name deleted entries.
	Pending   []Pending
	Consumers []Consumer
}

// Released returns the pending entries that have no consumer, in their turn.
func (g Group) Released() (released []Pending) {
	for _, entry := range g.Pending {
		if entry.Released {
			released = append(released, entry)
		}
	}
	slices.SortStableFunc(released, func(a, b Pending) int { return cmp.Compare(a.Turn, b.Turn) })
	return released
}

// Pending is an entry that was delivered and not acknowledged.
type Pending struct {
	ID StreamID
	// Consumer is the name of the owner, one of the group's consumers, unless Released.
	Consumer    string
	DeliveredAt int64
	Deliveries  uint64
	// Released says that XNACK took the entry from its owner. Version 11 cannot hold that.
	Released bool
	// Turn orders the released entries of a group as they will be delivered again.
	Turn int
}

// Consumer is a member of a group.
type Consumer struct {
	Name   string
	SeenAt int64
	// ActiveAt is -1 if the consumer never read or claimed anything.
	ActiveAt int64
}

// Idempotence is what a stream remembers in order to refuse an entry that a producer sends again.
type Idempotence struct {
	Seconds, MaxSize  uint64
	Sent              []Sent
	Added, Duplicates uint64
}

// Sent ties a producer's own identifier to the entry that it became.
type Sent struct {
	Producer, Identifier string
	ID                   StreamID
}

// Array is Redis 8.8's sparse array.
type Array struct {
	Elements []ArrayElement
	// Source yields SourceLen elements instead for a server, each text valid until the next. It may be run more than once.
	Source    iter.Seq2[uint64, []byte]
	SourceLen int
	// LastInsert is the index that ARINSERT last wrote, if HasInserted.
	LastInsert  uint64
	HasInserted bool
}

// ArrayElement is an occupied place of an array.
type ArrayElement struct {
	Index uint64
	Value string
}

// Module is what a module saved, which can be read without the module.
type Module struct {
	ID     ModuleID
	Fields []ModuleField
	// Source, which only an encoder reads, gives the fields that follow those in Fields.
	Source func(emit func(ModuleField))
}

// ModuleTag says which of a module's save functions wrote a field.
type ModuleTag byte

// The tags.
const (
	moduleEnd ModuleTag = iota
	ModuleSigned
	ModuleUnsigned
	ModuleFloat
	ModuleDouble
	ModuleString
)

// ModuleField is one saved item.
type ModuleField struct {
	Tag ModuleTag
	// Number holds an integer, or the IEEE 754 bits of a float or double.
	Number uint64
	String string
}

// Float returns the value of a field tagged [ModuleFloat] or [ModuleDouble].
func (f ModuleField) Float() float64 {
	if f.Tag == ModuleFloat {
		return float64(math.Float32frombits(uint32(f.Number)))
	}
	return math.Float64frombits(f.Number)
}

// ModuleID is a type's name, nine characters of six bits, above ten bits of encoding version.
type ModuleID uint64

// ModuleAlphabet holds the characters of a module type's name, in the order of their codes.
const ModuleAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

// Name returns the type's name.
func (id ModuleID) Name() string {
	var name [9]byte
	for i := range name {
		name[i] = ModuleAlphabet[id>>(58-6*i)&63]
	}
	return string(name[:])
}

// Version returns the type's encoding version.
func (id ModuleID) Version() int {
	return int(id & 1023)
}

func (String) isValue()     {}
func (List) isValue()       {}
func (Set) isValue()        {}
func (SortedSet) isValue()  {}
func (Hash) isValue()       {}
func (*Stream) isValue()    {}
func (*Array) isValue()     {}
func (*Module) isValue()    {}
func (*Pieces) isValue()    {}
func (Packed) isValue()     {}
func (PackedList) isValue() {}
