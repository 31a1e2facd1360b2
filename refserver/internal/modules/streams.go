package modules

import "C"

import (
	"syscall"
	"unsafe"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Each of these is a flag of another function.
const (
	streamAutoID      = 1 << 0
	streamApproximate = 1 << 0
	streamExclusive   = 1 << 0
	streamReverse     = 1 << 1
)

// A RedisModuleStreamID has the layout of a value.StreamID.
func streamID(address uintptr, ifNull value.StreamID) value.StreamID {
	if address == 0 {
		return ifNull
	}
	return *at[value.StreamID](address)
}

// entryRange is a key's iterator over a stream.
type entryRange struct {
	first, last        value.StreamID // what is left
	reverse, exhausted bool
	current            value.Entry // with the fields that are left
}

// openStream returns the key's stream, or nil after it has set errno.
func (k *key) openStream(toWrite bool) *value.Stream {
	stream, _ := view[*value.Stream](k)
	switch {
	case stream == nil:
		fail(syscall.ENOTSUP)
	case toWrite && (!k.writable() || k.entries != nil):
		fail(syscall.EBADF)
	case toWrite:
		stream, _ = keyspace.Edit[*value.Stream](k.db, k.name)
		return stream
	default:
		return stream
	}
	return nil
}

//export apiStreamAdd
func apiStreamAdd(ref keyRef, flags int32, address uintptr, words *stringRef, pairs int) status {
	k := ref.get()
	stream, fits := view[*value.Stream](k)
	var last value.StreamID
	if stream != nil {
		last = stream.LastID
	}
	next, hasRoom := last.Next()
	switch {
	case flags&^streamAutoID != 0 || flags == 0 && address == 0:
		return fail(syscall.EINVAL)
	case !fits:
		return fail(syscall.ENOTSUP)
	case !k.writable():
		return fail(syscall.EBADF)
	case !hasRoom:
		return fail(syscall.EFBIG)
	case flags == 0:
		next = streamID(address, next)
	case uint64(k.ctx.host.server.Keys.Now) > last.Time:
		next = value.StreamID{Time: uint64(k.ctx.host.server.Keys.Now)}
	}
	if !last.Before(next) {
		return fail(syscall.EDOM)
	}
	var fields [][]byte
	for _, word := range unsafe.Slice(words, 2*pairs) {
		fields = append(fields, word.view())
	}
	edit(k, value.NewStream, func(stream *value.Stream) { stream.Add(next, fields) })
	k.ctx.host.signal(k.db, k.name)
	store(at[value.StreamID](address), next)
	return ok
}

//export apiStreamDelete
func apiStreamDelete(ref keyRef, address uintptr) status {
	return ref.get().deleteEntry(streamID(address, value.StreamID{}))
}

func (k *key) deleteEntry(id value.StreamID) status {
	stream := k.openStream(true)
	switch {
	case stream == nil:
		return failed
	case !stream.Delete(id):
		return fail(syscall.ENOENT)
	}
	return ok
}

func (k *key) trim(flags int32, trim value.Trim) int {
	const blocksAtOnce = 100
	stream := k.openStream(true)
	if stream == nil {
		return -1
	}
	if trim.Approximate = flags&streamApproximate != 0; trim.Approximate {
		trim.Limit = blocksAtOnce * k.ctx.host.server.Keys.Limits.StreamNodeMaxEntries
	}
	return stream.Trim(trim)
}

//export apiStreamTrimByLength
func apiStreamTrimByLength(ref keyRef, flags int32, length int64) int {
	if length < 0 {
		fail(syscall.EINVAL)
		return -1
	}
	return ref.get().trim(flags, value.Trim{MaxLen: length})
}

//export apiStreamTrimByID
func apiStreamTrimByID(ref keyRef, flags int32, address uintptr) int {
	return ref.get().trim(flags, value.Trim{ByID: true, MinID: streamID(address, value.StreamID{})})
}

//export apiStreamIteratorStart
func apiStreamIteratorStart(ref keyRef, flags int32, from, to uintptr) status {
	k := ref.get()
	if k.openStream(false) == nil {
		return failed
	}
	if k.entries != nil {
		return fail(syscall.EBADF)
	}
	r := &entryRange{first: streamID(from, value.StreamID{}), last: streamID(to, value.MaxStreamID), reverse: flags&streamReverse != 0}
	hasFirst, hasLast := true, true
	if flags&streamExclusive != 0 && from != 0 {
		r.first, hasFirst = r.first.Next()
	}
	if flags&streamExclusive != 0 && to != 0 {
		r.last, hasLast = r.last.Previous()
	}
	if !hasFirst || !hasLast {
		return fail(syscall.EDOM)
	}
	k.entries = r
	return ok
}

// iterating returns the key's stream if it has an iterator, or nil after it has set errno.
func (k *key) iterating() *value.Stream {
	stream := k.openStream(false)
	if stream != nil && k.entries == nil {
		fail(syscall.EBADF)
		return nil
	}
	return stream
}

//export apiStreamIteratorStop
func apiStreamIteratorStop(ref keyRef) status {
	k := ref.get()
	stream := k.iterating()
	k.entries = nil
	return statusOf(stream != nil)
}

//export apiStreamIteratorNextID
func apiStreamIteratorNextID(ref keyRef, address uintptr, pairs *int) status {
	k := ref.get()
	stream, r := k.iterating(), k.entries
	if stream == nil {
		return failed
	}
	r.current = value.Entry{}
	if r.exhausted {
		return fail(syscall.ENOENT)
	}
	for r.current = range stream.Range(r.first, r.last, r.reverse) {
		var more bool
		if r.reverse {
			r.last, more = r.current.ID.Previous()
		} else {
			r.first, more = r.current.ID.Next()
		}
		r.exhausted = !more
		store(at[value.StreamID](address), r.current.ID)
		store(pairs, len(r.current.Fields)/2)
		return ok
	}
	return fail(syscall.ENOENT)
}

//export apiStreamIteratorNextField
func apiStreamIteratorNextField(ref keyRef, field, text *stringRef) status {
	k := ref.get()
	if k.iterating() == nil {
		return failed
	}
	fields := k.entries.current.Fields
	if len(fields) == 0 {
		return fail(syscall.ENOENT)
	}
	for i, out := range []*stringRef{field, text} {
		if out != nil {
			*out = k.ctx.newString([]byte(fields[i]))
		}
	}
	k.entries.current.Fields = fields[2:]
	return ok
}

//export apiStreamIteratorDelete
func apiStreamIteratorDelete(ref keyRef) status {
	k := ref.get()
	if k.iterating() == nil {
		return failed
	}
	r := k.entries
	id := r.current.ID
	k.entries, r.current = nil, value.Entry{} // So that the stream may be written.
	result := k.deleteEntry(id)
	k.entries = r
	return result
}

//export apiCreateStringFromStreamID
func apiCreateStringFromStreamID(ref contextRef, address uintptr) stringRef {
	return ref.get().newString(streamID(address, value.StreamID{}).Append(nil))
}

//export apiStringToStreamID
func apiStringToStreamID(s stringRef, address uintptr) status {
	id, valid := value.ParseStreamID(s.view(), 0)
	if end, isEnd := map[string]value.StreamID{"-": {}, "+": value.MaxStreamID}[string(s.view())]; isEnd {
		id, valid = end, true
	}
	if valid {
		store(at[value.StreamID](address), id)
	}
	return statusOf(valid)
}
