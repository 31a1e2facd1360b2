package modules

import "C"

// locked reports whether the context's user may touch the keyspace.
func (ctx *context) locked() bool {
	return ctx.purpose != forThread || ctx.host.held.Load()
}

//export newThreadContext
func newThreadContext(library libraryRef, ref blockedRef) contextRef {
	ctx := library.module().newContext()
	if b := blockedClients.get(ref); b != nil {
		ctx.module, ctx.blocked, ctx.db, ctx.client, ctx.reply = b.module, b, b.db, b.client, b.threadReply
	}
	ctx.purpose = forThread
	return ctx.ref()
}

//export apiGetDetachedThreadSafeContext
func apiGetDetachedThreadSafeContext(ref contextRef) contextRef {
	return newThreadContext(ref.get().library, 0)
}

//export apiFreeThreadSafeContext
func apiFreeThreadSafeContext(ref contextRef) { ref.get().end() }

//export apiThreadSafeContextLock
func apiThreadSafeContextLock(ref contextRef) {
	h := ref.get().host
	h.server.Hold()
	h.held.Store(true)
	h.refreshState()
}

//export apiThreadSafeContextTryLock
func apiThreadSafeContextTryLock(ref contextRef) status {
	h := ref.get().host
	if !h.server.TryHold() {
		return failed
	}
	h.held.Store(true)
	h.refreshState()
	return ok
}

//export apiThreadSafeContextUnlock
func apiThreadSafeContextUnlock(ref contextRef) {
	if h := ref.get().host; h.held.Swap(false) {
		h.server.LetGo()
	}
}
