package lua

import (
	"math"
	"math/bits"
)

// node is an entry of a hash table whose chains run through the table itself.
// A key that is set to nil keeps its node, so that a traversal can go on from it.
type node struct {
	key, value Value
	hash       uint32
	// next is the index of the chain's next node plus one, or 0 at its end.
	next int32
}

// key is a value with its hash, which is computed once for a name in the source.
type key struct {
	Value
	hash uint32
}

func keyOf(v Value) key {
	var hash uint32
	switch v.Kind() {
	case StringKind:
		text := v.text()
		hash = uint32(len(text))
		for i := len(text) - 1; i >= 0; i-- {
			hash ^= hash<<5 + hash>>2 + uint32(text[i])
		}
	case NumberKind:
		if n := v.number(); n != 0 { // Zero has two spellings.
			hash = uint32(math.Float64bits(n)) + uint32(math.Float64bits(n)>>32)
		}
	case TrueKind:
		hash = 1
	default:
		hash = uint32(v.address())
	}
	return key{v, hash}
}

// home returns the node at which a key's chain starts. The hashes of numbers
// and addresses end in zeros, so they are divided by an odd number.
func (t *Table) home(k key) int {
	mask := uint32(len(t.nodes) - 1)
	if kind := k.Kind(); kind == StringKind || kind == TrueKind {
		return int(k.hash & mask)
	}
	return int(k.hash % (mask | 1))
}

// find returns the index of a key's node, or -1.
func (t *Table) find(k key) int {
	if len(t.nodes) == 0 {
		return -1
	}
	at := t.home(k)
	for at >= 0 {
		n := &t.nodes[at]
		if n.hash == k.hash && (n.key.isIdentical(k.Value) || n.key.Equal(k.Value)) {
			break
		}
		at = int(n.next) - 1
	}
	return at
}

// hashed is Get for a key that is not in the array.
func (t *Table) hashed(k key) Value {
	if at := t.find(k); at >= 0 {
		return t.nodes[at].value
	}
	return Value{}
}

// fieldName is a string in the source that is used as a key. It remembers its
// last node, since a place in a script mostly sees tables of one shape.
type fieldName struct {
	key
	last uint
}

func (name *fieldName) get(t *Table) Value {
	if name.last < uint(len(t.nodes)) && t.nodes[name.last].key.isIdentical(name.Value) {
		return t.nodes[name.last].value
	}
	at := t.find(name.key)
	if at < 0 {
		return Nil()
	}
	// A library's spelling of the name is taken over, to be identical next time.
	// Another table's could be part of a long string, and keep that alive.
	if name.last = uint(at); t.readOnly {
		name.Value = t.nodes[at].key
	}
	return t.nodes[at].value
}

// setHashed is Set for a key that is not in the array.
func (t *Table) setHashed(k key, v Value) {
	if at := t.find(k); at >= 0 {
		t.nodes[at].value = v
	} else {
		t.add(k, v)
	}
}

// add stores a key that the table lacks.
func (t *Table) add(k key, v Value) {
	if place := t.element(k.Value); place != nil {
		*place = v
	} else if n := t.claim(k); n != nil {
		n.key, n.value, n.hash = k.Value, v, k.hash
	} else {
		t.rehash(k.Value)
		t.add(k, v)
	}
}

// claim links a node into the chain of a new key, or returns nil if none is left.
// A key has the first right to its home: one from another chain moves out.
func (t *Table) claim(k key) *node {
	if len(t.nodes) == 0 {
		return nil
	}
	home := t.home(k)
	occupant := &t.nodes[home]
	if occupant.value.IsNil() {
		return occupant
	}
	for t.free > 0 && !t.nodes[t.free-1].key.IsNil() {
		t.free--
	}
	if t.free == 0 {
		return nil
	}
	spare := &t.nodes[t.free-1]
	before := t.home(key{occupant.key, occupant.hash})
	if before == home {
		spare.next, occupant.next = occupant.next, t.free
		return spare
	}
	for int(t.nodes[before].next)-1 != home {
		before = int(t.nodes[before].next) - 1
	}
	t.nodes[before].next = t.free
	*spare, occupant.next = *occupant, 0
	return occupant
}

// maxArrayBits is the power of two at which Lua's arrays stop growing.
const maxArrayBits = 26

// rehash makes room for one more key. The array gets the greatest power of two
// that would be more than half full, and the nodes get the rest.
func (t *Table) rehash(added Value) {
	// needing[b] counts the keys that need an array of 1<<b.
	var needing [32]int32
	keys, positions := 0, 0
	count := func(k Value) {
		keys++
		if i := int(k.number()); k.isNumber() && float64(i) == k.number() && uint(i-1) < 1<<maxArrayBits {
			needing[bits.Len(uint(i-1))]++
			positions++
		}
	}
	count(added)
	for i := range t.nodes {
		if n := &t.nodes[i]; !n.value.IsNil() {
			count(n.key)
		}
	}
	for b, from := 0, 0; from < len(t.array); b, from = b+1, 1<<b {
		present := 0
		for _, v := range t.array[from:min(1<<b, len(t.array))] {
			if !v.IsNil() {
				present++
			}
		}
		needing[b] += int32(present)
		keys, positions = keys+present, positions+present
	}
	size, inArray := 0, 0
	for b, fitting := 0, 0; fitting < positions; b++ {
		if fitting += int(needing[b]); fitting > 1<<b/2 {
			size, inArray = 1<<b, fitting
		}
	}
	t.resize(size, keys-inArray)
}

// leastCapacity saves a table that grows from nothing two allocations.
const leastCapacity = 4

// resize gives the array a size, and the nodes room for so many keys.
func (t *Table) resize(size, hashed int) {
	var few [leastCapacity]node
	array, nodes := t.array, t.nodes
	if cap(nodes) <= len(few) {
		nodes = few[:copy(few[:], nodes)]
		clear(t.nodes)
	} else {
		t.nodes = nil
	}
	if len(array) <= size && size <= cap(array) {
		t.array = array[:size]
	} else {
		t.array = make([]Value, size, max(size, leastCapacity))
		copy(t.array, array)
	}
	t.makeNodes(hashed)
	for i := size; i < len(array); i++ {
		if !array[i].IsNil() {
			t.add(keyOf(Number(i+1)), array[i])
		}
	}
	for i := len(nodes) - 1; i >= 0; i-- {
		if n := &nodes[i]; !n.value.IsNil() {
			t.add(key{n.key, n.hash}, n.value)
		}
	}
}

// makeNodes uses the room of the present nodes, which must be blank, if it is enough.
func (t *Table) makeNodes(keys int) {
	size := ceilingPower(keys)
	if size > cap(t.nodes) {
		t.nodes = make([]node, max(size, leastCapacity))
	}
	t.nodes, t.free = t.nodes[:size], int32(size)
}

// ceilingPower rounds up to a power of two, and leaves 0 as it is.
func ceilingPower(n int) int {
	if n == 0 {
		return 0
	}
	return 1 << bits.Len(uint(n-1))
}

// constructorSize rounds up to four significant bits, as Lua does the sizes in a constructor.
func constructorSize(n int) int {
	unit := 1 << max(bits.Len(uint(n))-4, 0)
	return (n + unit - 1) / unit * unit
}
