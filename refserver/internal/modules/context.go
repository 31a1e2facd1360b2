package modules

import "C"

import (
	"unsafe"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// context is a RedisModuleCtx. One thread uses it at a time.
type context struct {
	*module
	handle contextRef
	db     *keyspace.DB

	// These are nil outside a command and its callbacks.
	client  *engine.Client
	request [][]byte
	// call is nil outside the command itself.
	call    *engine.Call
	command string
	blocked *blocked
	purpose purpose

	replier
	automatic bool
	owned     map[resource]struct{} // what automatic memory will release
	pool      []cText
	lent      []stringRef
	positions []catalog.Key
	channels  []engine.Channel
}

// purpose is why a context was made, where that is not to run a command.
type purpose uint8

const (
	forThread purpose = iota + 1
	forBlockedReply
	forBlockedTimeout
	forKeyPositions
	forChannelPositions
)

// resource is a string, a key or a call's reply.
type resource interface{ release() }

var contexts registry[contextRef, context]

// newContext needs no lock. Its replies go nowhere.
func (m *module) newContext() *context {
	return &context{module: m, db: m.host.server.Keys.DBs()[0], replier: replier{reply: engine.NewReply(false)}}
}

// get makes do with a new context for NULL, or for one that has ended.
func (ref contextRef) get() *context {
	if ctx := contexts.get(ref); ctx != nil {
		return ctx
	}
	m := currentLibrary().module()
	if ref == contextRef(m.library) && m.onLoad != nil {
		return m.onLoad
	}
	ctx := m.newContext()
	ctx.purpose = forThread
	return ctx
}

func (ctx *context) ref() contextRef {
	if ctx.handle == 0 {
		ctx.handle = contexts.add(ctx)
	}
	return ctx.handle
}

// run calls a function that takes a context, argv and argc, and ends the context.
func (ctx *context) run(function cFunction, args [][]byte) (status, error) {
	argv := ctx.allocate(uintptr(len(args)) * unsafe.Sizeof(stringRef(0)))
	strings := unsafe.Slice(at[stringRef](argv), len(args))
	for i, arg := range args {
		strings[i] = ctx.lend(arg)
	}
	result, err := ctx.invoke(function, uintptr(argv), uintptr(len(args)))
	return status(result), err
}

// invoke calls a function that takes a context first, and ends the context.
func (ctx *context) invoke(function cFunction, args ...uintptr) (result uintptr, err error) {
	ctx.host.server.Atomically(func() {
		defer ctx.end()
		result, err = ctx.library.invoke(function, append([]uintptr{uintptr(ctx.ref())}, args...)...)
	})
	return result, err
}

func (ctx *context) end() {
	for r := range ctx.owned {
		r.release()
	}
	for _, s := range ctx.lent {
		s.release()
	}
	for _, memory := range ctx.pool {
		ctx.library.free(memory)
	}
	ctx.owned, ctx.lent, ctx.pool = nil, nil, nil
	contexts.remove(ctx.handle)
}

// own leaves a resource to automatic memory, if that is on.
func (ctx *context) own(r resource) {
	if !ctx.automatic {
		return
	}
	if ctx.owned == nil {
		ctx.owned = map[resource]struct{}{}
	}
	ctx.owned[r] = struct{}{}
}

// disown takes a resource back from automatic memory, and reports whether it was there.
func (ctx *context) disown(r resource) bool {
	_, owned := ctx.owned[r]
	delete(ctx.owned, r)
	return owned
}

// allocate returns memory that lasts as long as the context.
func (ctx *context) allocate(size uintptr) cText {
	memory := ctx.library.zeros(size)
	ctx.pool = append(ctx.pool, memory)
	return memory
}

// lend returns a string that lasts as long as the context.
func (ctx *context) lend(text []byte) stringRef {
	s := ctx.library.newString(text)
	ctx.lent = append(ctx.lent, s)
	return s
}

//export apiAutoMemory
func apiAutoMemory(ref contextRef) { ref.get().automatic = true }

//export apiPoolAlloc
func apiPoolAlloc(ref contextRef, size uintptr) cText {
	if size == 0 {
		return 0
	}
	return ref.get().allocate(size)
}

//export apiSetModuleAttribs
func apiSetModuleAttribs(ref contextRef, name cText, version, _ int32) {
	if ctx := ref.get(); ctx.name == "" {
		ctx.name, ctx.version = name.String(), version
	}
}

//export apiSetModuleOptions
func apiSetModuleOptions(ref contextRef, options int32) { ref.get().options = options }

//export apiIsModuleNameBusy
func apiIsModuleNameBusy(name cText) int32 {
	return cBool(currentLibrary().module().host.find(name.String()) != nil)
}

//export apiGetSelectedDb
func apiGetSelectedDb(ref contextRef) int32 { return int32(ref.get().db.ID) }

//export apiSelectDb
func apiSelectDb(ref contextRef, id int32) status {
	ctx := ref.get()
	db, err := ctx.host.server.DB(int(id))
	if err != nil {
		return failed
	}
	ctx.db = db
	if ctx.call != nil {
		ctx.client.DB = db // As in Redis, the client stays there.
	}
	return ok
}

// keys returns the selected database as it looks now, to the command's client if there is a command.
func (ctx *context) keys() *keyspace.DB {
	if ctx.call == nil {
		return ctx.db.For(ctx.host.server.Access(nil))
	}
	return ctx.db.For(ctx.call.DB.Access())
}
