package modules

// The C is compiled without optimization: it only passes calls on, and its
// hundreds of tiny functions would take seconds.

// #cgo CFLAGS: -O0 -g0
// #cgo linux LDFLAGS: -ldl
// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// What a module takes for pointers are integers on this side: the addresses of
// C memory, or handles to Go objects, which C must not point to.
type (
	cText      uintptr // char *
	cFunction  uintptr
	cArguments uintptr // va_list *
	libraryRef uintptr // library *
	stringRef  uintptr // module_string *

	contextRef uintptr
	commandRef uintptr
	keyRef     uintptr
	replyRef   uintptr
	blockedRef uintptr
	typeRef    uintptr
	visitRef   uintptr // a RedisModuleIO, RedisModuleDigest or RedisModuleKeyOptCtx
)

// status is REDISMODULE_OK or REDISMODULE_ERR.
type status int32

const (
	ok status = iota
	failed
)

func statusOf(succeeded bool) status {
	if succeeded {
		return ok
	}
	return failed
}

// fail sets the calling thread's errno.
func fail(code syscall.Errno) status {
	C.set_errno(C.int(code))
	return failed
}

func cBool(truth bool) int32 {
	if truth {
		return 1
	}
	return 0
}

// at returns the C memory at an address.
func at[T any, A ~uintptr](address A) *T {
	return *(**T)(unsafe.Pointer(&address))
}

// store fills a result that the caller may have declined with NULL.
func store[T any](out *T, v T) {
	if out != nil {
		*out = v
	}
}

// registry gives handles to objects. It never gives one twice, so a stale
// handle finds nothing.
type registry[H ~uintptr, T any] struct {
	mu      sync.Mutex
	last    H
	objects map[H]*T
}

func (r *registry[H, T]) add(object *T) H {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects == nil {
		r.objects = map[H]*T{}
	}
	r.last++
	r.objects[r.last] = object
	return r.last
}

func (r *registry[H, T]) get(handle H) *T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.objects[handle]
}

func (r *registry[H, T]) remove(handle H) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.objects, handle)
}

func (t cText) String() string { return C.GoString(at[C.char](t)) }

// view is not a copy.
func (t cText) view(length uintptr) []byte { return unsafe.Slice(at[byte](t), length) }

func chars(text []byte) (*C.char, C.size_t) {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(text))), C.size_t(len(text))
}

func (a cArguments) pointer() uintptr { return uintptr(C.next_pointer(C.uintptr_t(a))) }
func (a cArguments) longLong() int64  { return int64(C.next_integer(C.uintptr_t(a))) }

func openLibrary(path string) (libraryRef, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var problem *C.char
	lib := C.library_open(name, &problem)
	if lib == nil {
		defer C.free(unsafe.Pointer(problem))
		return 0, errors.New(C.GoString(problem))
	}
	return libraryRef(unsafe.Pointer(lib)), nil
}

func isOpen(path string) bool {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	return C.library_is_open(name) != 0
}

func currentLibrary() libraryRef { return libraryRef(unsafe.Pointer(C.library_current())) }

func (l libraryRef) c() *C.library { return at[C.library](l) }

func (l libraryRef) close() { C.library_close(l.c()) }

func (l libraryRef) symbol(name string) cFunction {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return cFunction(C.library_symbol(l.c(), text))
}

func (l libraryRef) allocated() int64 {
	return atomic.LoadInt64((*int64)(unsafe.Pointer(&l.c().allocated)))
}

// invoke calls into the module. It fails if the module called a function that we lack.
func (l libraryRef) invoke(function cFunction, args ...uintptr) (result uintptr, err error) {
	var w [4]C.uintptr_t
	for i, arg := range args {
		w[i] = C.uintptr_t(arg)
	}
	out := C.library_invoke(l.c(), C.uintptr_t(function), w[0], w[1], w[2], w[3])
	if out.lacked != nil {
		err = fmt.Errorf("the module called %s, which this server lacks", C.GoString(out.lacked))
	}
	return uintptr(out.result), err
}

func (l libraryRef) copyText(text []byte) cText {
	bytes, length := chars(text)
	return cText(unsafe.Pointer(C.library_copy(l.c(), bytes, length)))
}

// zeros is like calloc.
func (l libraryRef) zeros(size uintptr) cText {
	return cText(unsafe.Pointer(C.library_copy(l.c(), nil, C.size_t(size))))
}

func (l libraryRef) free(text cText) { C.library_free(l.c(), unsafe.Pointer(at[byte](text))) }

func (l libraryRef) newString(text []byte) stringRef {
	bytes, length := chars(text)
	return stringRef(unsafe.Pointer(C.string_new(l.c(), bytes, length)))
}

func (s stringRef) c() *C.module_string { return at[C.module_string](s) }

// view is not a copy.
func (s stringRef) view() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(s.c().bytes)), s.c().length)
}

func (s stringRef) references() *int32 { return (*int32)(unsafe.Pointer(&s.c().references)) }

func (s stringRef) retain() { atomic.AddInt32(s.references(), 1) }

func (s stringRef) release() { C.string_release(s.c()) }

func (s stringRef) shared() bool { return atomic.LoadInt32(s.references()) > 1 }

func (s stringRef) append(text []byte) {
	bytes, length := chars(text)
	C.string_append(s.c(), bytes, length)
}
