package keyspace

import (
	"unsafe"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// entry is what a key maps to. Most keys hold short strings, so it is packed
// into 16 bytes with nothing between it and the string's bytes. An interface
// would cost each such key another 32 bytes and a cache miss.
type entry struct {
	data   unsafe.Pointer // a *box, or else the first byte of a string
	length uint32         // of that string
	bits   uint32         // the flags below, and the record of use
}

const (
	boxedFlag    = 1 << 31
	volatileFlag = 1 << 30 // the key is in the table of deadlines too
	usageMask    = volatileFlag - 1
)

// What bookkeeping adds to the memory of a key, in bytes.
const (
	keyOverhead      = 64
	deadlineOverhead = 32
	boxOverhead      = 32
)

// box holds any value but a string that was only ever set as a whole.
type box struct {
	value value.Value
	size  int64  // as last accounted for
	epoch uint64 // snapshots taken after this epoch share the value
}

// textEntry takes over text.
func textEntry(text []byte) entry {
	if len(text) == 0 {
		return entry{}
	}
	return entry{data: unsafe.Pointer(&text[0]), length: uint32(len(text))}
}

func (k *Keyspace) boxEntry(v value.Value) entry {
	b := &box{value: v, size: v.Size(), epoch: k.epoch}
	return entry{data: unsafe.Pointer(b), bits: boxedFlag}
}

// box returns nil for a plain string.
func (e entry) box() *box {
	if e.bits&boxedFlag == 0 {
		return nil
	}
	return (*box)(e.data)
}

// text returns the bytes of a string in either form.
func (e entry) text() (text []byte, isString bool) {
	b := e.box()
	if b == nil {
		return unsafe.Slice((*byte)(e.data), e.length), true
	}
	if buffer, ok := b.value.(*Buffer); ok {
		return buffer.Bytes, true
	}
	return nil, false
}

func (e entry) volatile() bool {
	return e.bits&volatileFlag != 0
}

func (e entry) valueSize() int64 {
	if b := e.box(); b != nil {
		return boxOverhead + b.size
	}
	return int64(e.length)
}

func (e entry) typeName() string {
	if b := e.box(); b != nil {
		return b.value.Type()
	}
	return "string"
}
