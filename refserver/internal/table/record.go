package table

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Record is a key with its data, in one allocation that holds no pointers:
//
//	varint of the key's length + 1, varint of the data's length, key, data
//
// A pointer to it is all that a table keeps for an element, and the collector never looks inside. The key never
// changes. The zero Record stands for none.
type Record struct {
	start unsafe.Pointer
}

// NewRecord returns a record of key with size zero bytes of data, and that data to fill in.
func NewRecord(key string, size int) (Record, []byte) {
	var room [2 * binary.MaxVarintLen32]byte
	lengths := binary.AppendUvarint(binary.AppendUvarint(room[:0], uint64(len(key)+1)), uint64(size))
	memory := make([]byte, len(lengths)+len(key)+size)
	copy(memory[copy(memory, lengths):], key)
	return Record{unsafe.Pointer(&memory[0])}, memory[len(memory)-size:]
}

// Exists reports whether r is a record at all.
func (r Record) Exists() bool { return r.start != nil }

// Key returns the record's key.
func (r Record) Key() string {
	key, _ := r.Open()
	return key
}

// Open returns the key and the data. The data may be written to while no clone of a table has the record.
func (r Record) Open() (key string, data []byte) {
	whole, keyAt, dataAt := r.layout()
	return unsafe.String(unsafe.SliceData(whole[keyAt:]), dataAt-keyAt), whole[dataAt:]
}

func (r Record) layout() (whole []byte, keyAt, dataAt int) {
	if holder := r.Holder(); holder != nil {
		r = holder.record
	}
	lengths := (*[2]byte)(r.start)
	keyLength, dataLength, keyAt := int(lengths[0]), int(lengths[1]), len(lengths)
	if keyLength|dataLength >= 0x80 {
		keyLength, keyAt = r.varint(0)
		dataLength, keyAt = r.varint(keyAt)
	}
	dataAt = keyAt + keyLength - 1
	return unsafe.Slice((*byte)(r.start), dataAt+dataLength), keyAt, dataAt
}

func (r Record) varint(at int) (n, next int) {
	for shift := 0; ; shift += 7 {
		b := *(*byte)(unsafe.Add(r.start, at))
		if n, at = n|int(b&0x7f)<<shift, at+1; b < 0x80 {
			return n, at
		}
	}
}

// Size returns the memory that the record takes, without its holder.
func (r Record) Size() int64 {
	whole, _, _ := r.layout()
	return Allocated(len(whole))
}

// Allocated returns about how much memory Go sets aside for so many bytes. Its sizes lie up to an eighth apart.
func Allocated(size int) int64 {
	const page = 8 << 10
	step := min(max(16, 1<<bits.Len(uint(size))/16), page)
	if size <= 32 {
		step = 8
	}
	return int64((size + step - 1) / step * step)
}

// Holder lets a record have Go values beside it. Make it the first field of a struct.
type Holder struct {
	// No record begins with a zero byte.
	_      byte
	record Record
}

// Hold returns a record with the key and data of r, whose Holder is h.
func (h *Holder) Hold(r Record) Record {
	h.record = r
	return Record{unsafe.Pointer(h)}
}

// Holder returns nil unless the record comes from [Holder.Hold].
func (r Record) Holder() *Holder {
	if *(*byte)(r.start) != 0 {
		return nil
	}
	return (*Holder)(r.start)
}
