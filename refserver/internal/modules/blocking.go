package modules

import "C"

import (
	"bytes"
	"math"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// wakeOnDelete is REDISMODULE_BLOCK_UNBLOCK_DELETED.
const wakeOnDelete = 1

type dbKey struct {
	db  int
	key string
}

// blocked is a RedisModuleBlockedClient. It lasts until the module unblocks it,
// even past a timeout or the client's leaving. One that waits on keys has no
// thread to do that, and lasts as long as the wait.
type blocked struct {
	*module
	handle  blockedRef
	client  *engine.Client
	db      *keyspace.DB
	command string
	request [][]byte
	timeout time.Duration

	onReply, onTimeout, onDisconnect, freeData cFunction
	data                                       uintptr
	// threadReply holds what thread-safe contexts write, until the unblocking.
	threadReply *engine.Reply

	// signalled has each key that it waits on, and whether that is ready.
	signalled map[string]bool
	onDelete  bool
	readyKey  []byte

	refused  bool // it was made where a client cannot wait
	waiting  bool
	answered bool
	released atomic.Bool
}

var blockedClients registry[blockedRef, blocked]

func (ctx *context) block(onReply, onTimeout, freeData cFunction, millis int64) *blocked {
	b := &blocked{
		module: ctx.module, client: ctx.client, db: ctx.db, command: ctx.command, request: engine.CloneArgs(ctx.request),
		timeout: time.Duration(min(millis, int64(math.MaxInt64/time.Millisecond))) * time.Millisecond,
		onReply: onReply, onTimeout: onTimeout, freeData: freeData, threadReply: engine.NewReply(ctx.reply.RESP3()),
	}
	b.handle = blockedClients.add(b)
	ctx.blocking++
	ctx.host.refreshState()
	if refusal := ctx.blockRefusal(); refusal != "" {
		b.refused = true
		ctx.reply.Error(engine.Errorf("Blocking module command called from %s", refusal))
	}
	if ctx.call != nil {
		ctx.blocked = b
	}
	return b
}

func (ctx *context) blockRefusal() string {
	switch {
	case ctx.call == nil:
		return "a Reply callback context"
	case ctx.client.Is(engine.Script):
		return "Lua script"
	case !ctx.call.CanBlock():
		return "transaction"
	}
	return ""
}

// begin makes the client wait, once the command's function has returned. It
// reports false if it cannot, or if that function failed.
func (b *blocked) begin(call *engine.Call, failure error) bool {
	if b.refused || failure != nil {
		if b.signalled != nil {
			b.finish()
		}
		return false
	}
	wait := engine.Wait{
		Timeout: b.timeout, OnTimeout: b.timeOut, Firm: b.onTimeout == 0,
		OnDelete: b.onDelete, Wakes: b.wakes, OnEnd: b.ended,
	}
	for key := range b.signalled {
		wait.Keys = append(wait.Keys, []byte(key))
		b.host.waiting[dbKey{b.db.ID, key}] = append(b.host.waiting[dbKey{b.db.ID, key}], b)
		b.host.sleepers[b.client] = b
	}
	b.waiting = true
	call.DB = b.db
	_ = call.Block(wait) // It can block, so it writes nothing.
	return true
}

func (b *blocked) newContext(why purpose) *context {
	ctx := b.module.newContext()
	ctx.db, ctx.client, ctx.command, ctx.request = b.db, b.client, b.command, b.request
	ctx.blocked, ctx.purpose = b, why
	return ctx
}

// answer has a callback write the reply.
func (b *blocked) answer(callback cFunction, why purpose, reply *engine.Reply) (status, error) {
	if callback == 0 {
		return ok, nil
	}
	ctx, mark := b.newContext(why), reply.Mark()
	ctx.reply = reply
	result, err := ctx.run(callback, b.request)
	if err == nil {
		err = ctx.outcome(mark)
	}
	if err != nil {
		reply.Rewind(mark)
	}
	return result, err
}

func (b *blocked) timeOut(reply *engine.Reply) error {
	b.answered = true
	if b.onTimeout == 0 {
		reply.NullArray()
		return nil
	}
	_, err := b.answer(b.onTimeout, forBlockedTimeout, reply)
	return err
}

func (b *blocked) wakes(key []byte) bool {
	signalled := b.signalled[string(key)]
	b.signalled[string(key)] = false
	b.readyKey = bytes.Clone(key)
	return signalled && !b.released.Load() && (b.onDelete || b.db.For(b.host.server.Access(nil)).Exists(key))
}

// retry offers a ready key to the reply callback, which may go on waiting.
func (b *blocked) retry(call *engine.Call) error {
	result, err := b.answer(b.onReply, forBlockedReply, call.Reply)
	if result != ok && err == nil {
		return call.Block(engine.Wait{})
	}
	b.answered = true
	return err
}

func (b *blocked) ended() {
	b.waiting = false
	if !b.answered && b.onDisconnect != 0 && b.clientLeft() {
		_, _ = b.newContext(0).invoke(b.onDisconnect, uintptr(b.handle)) // A lacking function is in the log.
	}
	if b.signalled == nil {
		return
	}
	delete(b.host.sleepers, b.client)
	for key := range b.signalled {
		k := dbKey{b.db.ID, key}
		b.host.waiting[k] = slices.DeleteFunc(b.host.waiting[k], func(other *blocked) bool { return other == b })
		if len(b.host.waiting[k]) == 0 {
			delete(b.host.waiting, k)
		}
	}
	b.finish()
}

func (b *blocked) clientLeft() bool {
	return b.client == nil || b.host.server.Clients.ByID(b.client.ID) != b.client
}

// release unblocks the client soon. It may be called with or without the lock.
func (b *blocked) release(reply func(*engine.Reply) error) {
	if b.released.Swap(true) {
		return
	}
	go b.host.server.Do(func() {
		if b.waiting {
			b.answered = true
			b.client.Unblock(reply)
		}
		b.finish()
	})
}

func (b *blocked) deliver(reply *engine.Reply) error {
	if _, err := b.answer(b.onReply, forBlockedReply, reply); err != nil {
		return err
	}
	reply.Raw(b.threadReply.Since(0))
	return nil
}

func (b *blocked) finish() {
	if blockedClients.get(b.handle) == nil {
		return
	}
	if b.data != 0 && b.freeData != 0 {
		_, _ = b.newContext(0).invoke(b.freeData, b.data) // A lacking function is in the log.
	}
	blockedClients.remove(b.handle)
	b.blocking--
}

// KeyEvent signals a key where Redis does: when it appears or disappears, and
// when a stream grows. Other writes, and a new key of a type that no built-in
// command waits for, are for a module to signal.
func (h *Host) KeyEvent(e *keyspace.Event) {
	if len(h.waiting) == 0 {
		return
	}
	switch {
	case e.Kind == keyspace.Replacing:
		for k := range h.waiting {
			if k.db == e.DB.ID {
				h.signal(e.DB, []byte(k.key))
			}
		}
	case e.Name == "new" && slices.Contains([]string{"string", "hash", "set"}, e.DB.Type(e.Key)):
	case e.Name == "new" || e.Name == "xadd":
		h.signal(e.DB, e.Key)
	case e.Kind == keyspace.Dropped || slices.Contains([]string{"del", "rename_from", "move_from"}, e.Name):
		h.signalDeletion(e.DB, e.Key)
	}
}

func (h *Host) signalDeletion(db *keyspace.DB, key []byte) {
	for _, b := range h.waiting[dbKey{db.ID, string(key)}] {
		b.signalled[string(key)] = b.onDelete
	}
}

func (h *Host) signal(db *keyspace.DB, key []byte) {
	for _, b := range h.waiting[dbKey{db.ID, string(key)}] {
		b.signalled[string(key)] = true
	}
	h.server.Blocking.MarkReady(db, key)
}

//export apiBlockClient
func apiBlockClient(ref contextRef, onReply, onTimeout, freeData cFunction, millis int64) blockedRef {
	return ref.get().block(onReply, onTimeout, freeData, millis).handle
}

//export apiBlockClientOnKeys
func apiBlockClientOnKeys(ref contextRef, onReply, onTimeout, freeData cFunction, millis int64,
	keys *stringRef, count int32, data uintptr,
) blockedRef {
	return apiBlockClientOnKeysWithFlags(ref, onReply, onTimeout, freeData, millis, keys, count, data, 0)
}

//export apiBlockClientOnKeysWithFlags
func apiBlockClientOnKeysWithFlags(ref contextRef, onReply, onTimeout, freeData cFunction, millis int64,
	keys *stringRef, count int32, data uintptr, flags int32,
) blockedRef {
	b := ref.get().block(onReply, onTimeout, freeData, millis)
	b.data, b.onDelete, b.signalled = data, flags&wakeOnDelete != 0, map[string]bool{}
	for _, key := range unsafe.Slice(keys, count) {
		b.signalled[string(key.view())] = false
	}
	return b.handle
}

//export apiSignalKeyAsReady
func apiSignalKeyAsReady(ref contextRef, key stringRef) {
	ctx := ref.get()
	ctx.host.signal(ctx.db, key.view())
}

//export apiUnblockClient
func apiUnblockClient(ref blockedRef, data uintptr) status {
	switch b := blockedClients.get(ref); {
	case b == nil:
		return failed
	case b.signalled == nil:
		b.data = data
		b.release(b.deliver)
	case b.onTimeout == 0:
		return failed
	default:
		b.release(b.timeOut)
	}
	return ok
}

//export apiAbortBlock
func apiAbortBlock(ref blockedRef) status {
	b := blockedClients.get(ref)
	if b == nil {
		return failed
	}
	b.onReply, b.onDisconnect = 0, 0
	b.release(b.deliver)
	return ok
}

//export apiSetDisconnectCallback
func apiSetDisconnectCallback(ref blockedRef, callback cFunction) {
	if b := blockedClients.get(ref); b != nil {
		b.onDisconnect = callback
	}
}

//export apiBlockClientGetPrivateData
func apiBlockClientGetPrivateData(ref blockedRef) uintptr {
	if b := blockedClients.get(ref); b != nil {
		return b.data
	}
	return 0
}

//export apiBlockClientSetPrivateData
func apiBlockClientSetPrivateData(ref blockedRef, data uintptr) {
	if b := blockedClients.get(ref); b != nil {
		b.data = data
	}
}

//export apiGetBlockedClientHandle
func apiGetBlockedClientHandle(ref contextRef) blockedRef {
	if b := ref.get().blocked; b != nil {
		return b.handle
	}
	return 0
}

//export apiGetBlockedClientPrivateData
func apiGetBlockedClientPrivateData(ref contextRef) uintptr {
	return apiBlockClientGetPrivateData(apiGetBlockedClientHandle(ref))
}

//export apiGetBlockedClientReadyKey
func apiGetBlockedClientReadyKey(ref contextRef) stringRef {
	ctx := ref.get()
	if ctx.purpose != forBlockedReply || ctx.blocked.readyKey == nil {
		return 0
	}
	return ctx.lend(ctx.blocked.readyKey)
}

//export apiIsBlockedReplyRequest
func apiIsBlockedReplyRequest(ref contextRef) int32 {
	return cBool(ref.get().purpose == forBlockedReply)
}

//export apiIsBlockedTimeoutRequest
func apiIsBlockedTimeoutRequest(ref contextRef) int32 {
	return cBool(ref.get().purpose == forBlockedTimeout)
}

//export apiBlockedClientDisconnected
func apiBlockedClientDisconnected(ref contextRef) int32 {
	b := ref.get().blocked
	return cBool(b != nil && b.clientLeft())
}

// The statistics count only the time for which a command holds the lock.
//
//export apiBlockedClientMeasureTimeStart
func apiBlockedClientMeasureTimeStart(blockedRef) status { return ok }

//export apiBlockedClientMeasureTimeEnd
func apiBlockedClientMeasureTimeEnd(blockedRef) status { return ok }
