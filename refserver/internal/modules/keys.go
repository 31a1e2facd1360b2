package modules

import "C"

import (
	"bytes"
	"cmp"
	"math"
	"runtime"
	"sync"
	"unsafe"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// The modes of OpenKey.
const (
	forReading = 1 << 0
	forWriting = 1 << 1
	noTouch    = 1 << 16
	noNotify   = 1 << 17
	noStats    = 1 << 18
	noExpire   = 1 << 19
	noEffects  = 1 << 20
)

// noExpiry is REDISMODULE_NO_EXPIRE.
const noExpiry = -1

// key is a RedisModuleKey. It holds a name, and looks the value up each time.
type key struct {
	ctx  *context
	db   *keyspace.DB
	name []byte
	mode int32

	closed     bool
	nameString stringRef      // made on demand
	pinned     runtime.Pinner // the bytes that StringDMA has handed out
	members    memberRange
	entries    *entryRange
}

var keys registry[keyRef, key]

// closedKeys keeps the latest closed keys alive. Modules do use a key after
// closing it, which in Redis works until the memory is reused.
type closedKeys struct {
	mu   sync.Mutex // A thread may free its context without the server's lock.
	refs [256]keyRef
	next int
}

func (c *closedKeys) add(ref keyRef) {
	c.mu.Lock()
	defer c.mu.Unlock()
	keys.remove(c.refs[c.next])
	c.refs[c.next], c.next = ref, (c.next+1)%len(c.refs)
}

// get returns a key that is missing and read-only for NULL.
func (ref keyRef) get() *key {
	if k := keys.get(ref); k != nil {
		return k
	}
	return &key{closed: true}
}

func (ref keyRef) release() {
	k := ref.get()
	if k.closed {
		return
	}
	k.closed = true
	k.pinned.Unpin()
	if k.nameString != 0 {
		k.nameString.release()
	}
	// The module may have written through a pointer.
	if k.writable() && k.ctx.options&signalsExplicitly == 0 && k.ctx.locked() {
		k.db.Changed(k.name, "")
	}
	k.ctx.host.closed.add(ref)
}

func (k *key) writable() bool { return k.mode&forWriting != 0 }

func (k *key) item() (keyspace.Item, bool) {
	if k.db == nil {
		return keyspace.Item{}, false
	}
	return k.asOpened().Peek(k.name)
}

// asOpened returns the database, in which nothing expires if the key was opened that way.
func (k *key) asOpened() *keyspace.DB {
	if k.mode&(noExpire|noEffects) != 0 {
		return k.db.For(k.db.Access()&keyspace.NoTouch | keyspace.KeepExpired)
	}
	return k.db
}

// view returns the key's value, and reports false if it holds another type.
func view[T value.Value](k *key) (v T, fits bool) {
	item, found := k.item()
	v, fits = item.Value.(T)
	return v, fits || !found
}

// edit changes the key's collection, which it creates if need be and removes if
// left empty. It reports false if the key is read-only or holds another type.
func edit[T value.Value](k *key, create func(*value.Limits) T, change func(T)) bool {
	if !k.writable() {
		return false
	}
	if !k.db.Exists(k.name) {
		v := create(k.ctx.host.server.Keys.Limits)
		if change(v); lengthOf(v) > 0 {
			k.db.Put(k.name, v, "")
		}
		return true
	}
	v, err := keyspace.Edit[T](k.db, k.name)
	if err != nil {
		return false
	}
	if change(v); lengthOf(v) == 0 {
		k.remove()
	} else {
		k.db.Changed(k.name, "")
	}
	return true
}

func lengthOf(v value.Value) int {
	if collection, counts := v.(interface{ Len() int }); counts {
		return collection.Len()
	}
	return 0
}

// remove sends no notification: those are for the module to send.
func (k *key) remove() {
	if k.db.Remove(k.name) {
		k.db.Changed(k.name, "")
		k.ctx.host.signalDeletion(k.db, k.name)
	}
}

//export apiOpenKey
func apiOpenKey(ref contextRef, name stringRef, mode int32) keyRef {
	ctx := ref.get()
	k := &key{ctx: ctx, db: ctx.keys(), name: bytes.Clone(name.view()), mode: mode}
	db := k.asOpened()
	if mode&(noTouch|noEffects) == 0 {
		db.Use(k.name)
	}
	if !k.writable() && mode&(noStats|noNotify|noEffects) == 0 {
		db.Inspect(k.name)
	}
	if !k.writable() && !db.Exists(k.name) {
		return 0
	}
	handle := keys.add(k)
	ctx.own(handle)
	return handle
}

//export apiGetOpenKeyModesAll
func apiGetOpenKeyModesAll() int32 {
	return forReading | forWriting | noTouch | noNotify | noStats | noExpire | noEffects
}

//export apiCloseKey
func apiCloseKey(ref keyRef) {
	if k := ref.get(); !k.closed {
		k.ctx.disown(ref)
		ref.release()
	}
}

//export apiKeyExists
func apiKeyExists(ref contextRef, name stringRef) int32 {
	return cBool(ref.get().keys().Exists(name.view()))
}

// keyTypes are the values of REDISMODULE_KEYTYPE_STRING and its like.
var keyTypes = map[string]int32{"string": 1, "list": 2, "hash": 3, "set": 4, "zset": 5, "stream": 7}

//export apiKeyType
func apiKeyType(ref keyRef) int32 {
	const empty, ofModule = 0, 6
	item, found := ref.get().item()
	if !found {
		return empty
	}
	return cmp.Or(keyTypes[item.Type()], ofModule)
}

//export apiValueLength
func apiValueLength(ref keyRef) int {
	item, _ := ref.get().item()
	return len(item.Text) + lengthOf(item.Value)
}

//export apiDeleteKey
func apiDeleteKey(ref keyRef) status {
	k := ref.get()
	if k.writable() {
		k.remove()
	}
	return statusOf(k.writable())
}

//export apiUnlinkKey
func apiUnlinkKey(ref keyRef) status { return apiDeleteKey(ref) }

//export apiGetAbsExpire
func apiGetAbsExpire(ref keyRef) int64 {
	if item, found := ref.get().item(); found {
		return item.Deadline
	}
	return noExpiry
}

//export apiGetExpire
func apiGetExpire(ref keyRef) int64 {
	deadline := apiGetAbsExpire(ref)
	if deadline == noExpiry {
		return noExpiry
	}
	return max(deadline-ref.get().ctx.host.server.Keys.Now, 0)
}

//export apiSetAbsExpire
func apiSetAbsExpire(ref keyRef, deadline int64) status {
	k := ref.get()
	if _, found := k.item(); !found || !k.writable() || deadline < noExpiry {
		return failed
	}
	k.db.SetDeadline(k.name, deadline)
	return ok
}

//export apiSetExpire
func apiSetExpire(ref keyRef, millis int64) status {
	if k := ref.get(); k.writable() && millis >= 0 {
		now := k.ctx.host.server.Keys.Now
		millis = now + min(millis, math.MaxInt64-now)
	}
	return apiSetAbsExpire(ref, millis)
}

//export apiGetKeyNameFromModuleKey
func apiGetKeyNameFromModuleKey(ref keyRef) stringRef {
	k := ref.get()
	if k.closed {
		return 0
	}
	if k.nameString == 0 {
		k.nameString = k.ctx.library.newString(k.name)
	}
	return k.nameString
}

//export apiGetDbIdFromModuleKey
func apiGetDbIdFromModuleKey(ref keyRef) int32 {
	if db := ref.get().db; db != nil {
		return int32(db.ID)
	}
	return -1
}

//export apiDbSize
func apiDbSize(ref contextRef) int64 { return int64(ref.get().db.Len()) }

//export apiRandomKey
func apiRandomKey(ref contextRef) stringRef {
	ctx := ref.get()
	name, found := ctx.keys().RandomKey()
	if !found {
		return 0
	}
	return ctx.newString([]byte(name))
}

//export apiSignalModifiedKey
func apiSignalModifiedKey(ref contextRef, name stringRef) status {
	ref.get().keys().Changed(name.view(), "")
	return ok
}

// eventClasses are the letters of notify-keyspace-events by the bits of the
// REDISMODULE_NOTIFY constants. A dash is a bit that is no class.
const eventClasses = "--g$lshzxetm-dnoc"

//export apiNotifyKeyspaceEvent
func apiNotifyKeyspaceEvent(ref contextRef, classes int32, event cText, name stringRef) status {
	ctx, letters := ref.get(), ""
	for bit, letter := range eventClasses {
		if classes&(1<<bit) != 0 {
			letters += string(letter)
		}
	}
	if server := ctx.host.server; !server.Loading() {
		ctx.host.hub.Notify(letters, ctx.db, name.view(), event.String())
	}
	return ok
}

//export apiStringSet
func apiStringSet(ref keyRef, s stringRef) status {
	k := ref.get()
	if k.writable() {
		k.db.SetString(k.name, s.view(), keyspace.NoDeadline)
	}
	return statusOf(k.writable())
}

//export apiStringDMA
func apiStringDMA(ref keyRef, length *uintptr, mode int32) cText {
	k := ref.get()
	item, found := k.item()
	if k.closed || item.Value != nil {
		return 0
	}
	text := item.Text
	if found && mode&forWriting != 0 {
		buffer, _ := k.db.EditString(k.name) // It is a string.
		buffer.Bytes = append(buffer.Bytes, 0)[:len(text)]
		text = buffer.Bytes
	} else if cap(text) == len(text) || text[:len(text)+1][len(text)] != 0 {
		// Modules count on a NUL after the bytes.
		text = append(text[:len(text):len(text)], 0)[:len(text)]
	}
	k.pinned.Pin(unsafe.SliceData(text))
	return expose(true, text, length)
}

//export apiStringTruncate
func apiStringTruncate(ref keyRef, length uintptr) status {
	const longest = 512 << 20
	k := ref.get()
	if !k.writable() || length > longest {
		return failed
	}
	if _, found := k.item(); !found && length == 0 {
		return ok
	}
	buffer, err := k.db.EditString(k.name)
	if err != nil {
		return failed
	}
	buffer.Grow(int(length))
	buffer.Bytes = buffer.Bytes[:length]
	return ok
}
