package modules

import "C"

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/respgauge/respgauge/internal/resp"
)

// callReply is a RedisModuleCallReply: a whole reply, or an element of one.
type callReply struct {
	ctx        *context
	wire       []byte // in C memory
	kind       resp.Kind
	line       []byte // what follows the marker
	text       []byte // of a string of any kind
	items      []replyRef
	attributes replyRef
	// memory is set in the whole reply, which alone can be freed.
	memory cText
}

var callReplies registry[replyRef, callReply]

func (ctx *context) newCallReply(wire []byte) replyRef {
	if size, _ := resp.Scan(wire); size == 0 {
		wire = []byte("-ERR the command gave no whole reply\r\n")
	}
	memory := ctx.library.copyText(wire)
	whole, _ := ctx.parseReply(memory.view(uintptr(len(wire))))
	whole.memory = memory
	ref := callReplies.add(whole)
	ctx.own(ref)
	return ref
}

// parseReply takes a reply that resp.Scan has passed. Unlike resp.Reader it
// keeps the place of each part, as the module gets pointers into the wire.
func (ctx *context) parseReply(wire []byte) (r *callReply, rest []byte) {
	r = &callReply{ctx: ctx, kind: resp.Kind(wire[0])}
	r.line, rest, _ = bytes.Cut(wire[1:], []byte("\r\n"))
	n, _ := resp.ParseInt(r.line)
	switch r.kind {
	case resp.Bulk, resp.Verbatim, resp.BulkError:
		if n < 0 {
			r.kind = resp.NullBulk
		} else {
			r.text, rest = rest[:n], rest[n+2:]
		}
	case resp.Status, resp.Error, resp.BigNumber:
		r.text = r.line
	case resp.Array, resp.Set, resp.Push, resp.Map, attribute:
		if n < 0 {
			r.kind = resp.NullArray
		}
		for range n * int64(r.width()) {
			var item *callReply
			item, rest = ctx.parseReply(rest)
			r.items = append(r.items, callReplies.add(item))
		}
	}
	r.wire = wire[:len(wire)-len(rest)]
	if r.kind == attribute {
		attributes := callReplies.add(r)
		r, rest = ctx.parseReply(rest)
		r.attributes, r.wire = attributes, wire[:len(wire)-len(rest)]
	}
	return r, rest
}

// width is how many items make one element.
func (r *callReply) width() int {
	if r.kind == resp.Map || r.kind == attribute {
		return 2
	}
	return 1
}

func (r *callReply) needsRESP3() bool {
	needs := r.attributes != 0 || !strings.ContainsRune("+-:$*nN", rune(r.kind))
	for _, item := range r.items {
		needs = needs || item.get().needsRESP3()
	}
	return needs
}

// get returns a reply of no kind for NULL.
func (ref replyRef) get() *callReply {
	return cmp.Or(callReplies.get(ref), &callReply{})
}

func (ref replyRef) release() {
	r := callReplies.get(ref)
	if r == nil {
		return
	}
	callReplies.remove(ref)
	r.attributes.release()
	for _, item := range r.items {
		item.release()
	}
	if r.memory != 0 {
		r.ctx.library.free(r.memory)
	}
}

// replyTypes are the values of REDISMODULE_REPLY_STRING and its like.
var replyTypes = map[resp.Kind]int32{
	resp.Bulk: 0, resp.Status: 0, resp.Error: 1, resp.BulkError: 1, resp.Int: 2, resp.Array: 3, resp.Push: 3,
	resp.Null: 4, resp.NullBulk: 4, resp.NullArray: 4, resp.Map: 5, resp.Set: 6, resp.Bool: 7, resp.Double: 8,
	resp.BigNumber: 9, resp.Verbatim: 10, attribute: 11,
}

// expose returns the address of a part of a reply, if it is wanted.
func expose(wanted bool, part []byte, length *uintptr) cText {
	if !wanted {
		return 0
	}
	store(length, uintptr(len(part)))
	return cText(unsafe.Pointer(unsafe.SliceData(part)))
}

func (r *callReply) isText() bool {
	return r.kind == resp.Bulk || r.kind == resp.Status || r.kind == resp.Error || r.kind == resp.BulkError
}

// element returns nil unless the reply is of the kind, and long enough.
func (r *callReply) element(kind resp.Kind, index uintptr) []replyRef {
	if r.kind != kind || index >= uintptr(len(r.items)/r.width()) {
		return nil
	}
	return r.items[int(index)*r.width():]
}

func firstOf(element []replyRef) replyRef {
	if element == nil {
		return 0
	}
	return element[0]
}

func storePair(element []replyRef, key, value *replyRef) status {
	if element != nil {
		store(key, element[0])
		store(value, element[1])
	}
	return statusOf(element != nil)
}

//export apiFreeCallReply
func apiFreeCallReply(ref replyRef) {
	if r := ref.get(); r.memory != 0 {
		r.ctx.disown(ref)
		ref.release()
	}
}

//export apiCallReplyType
func apiCallReplyType(ref replyRef) int32 {
	if number, known := replyTypes[ref.get().kind]; known {
		return number
	}
	return -1
}

//export apiCallReplyLength
func apiCallReplyLength(ref replyRef) int {
	r := ref.get()
	if r.isText() {
		return len(r.text)
	}
	return len(r.items) / r.width()
}

//export apiCallReplyInteger
func apiCallReplyInteger(ref replyRef) int64 {
	r := ref.get()
	if r.kind != resp.Int {
		return math.MinInt64
	}
	n, _ := resp.ParseInt(r.line)
	return n
}

//export apiCallReplyDouble
func apiCallReplyDouble(ref replyRef) float64 {
	r := ref.get()
	if r.kind != resp.Double {
		return math.MinInt64
	}
	f, _ := strconv.ParseFloat(string(r.line), 64) // The server wrote it.
	return f
}

//export apiCallReplyBool
func apiCallReplyBool(ref replyRef) int32 {
	r := ref.get()
	if r.kind != resp.Bool {
		return math.MinInt32
	}
	return cBool(r.line[0] == 't')
}

//export apiCallReplyStringPtr
func apiCallReplyStringPtr(ref replyRef, length *uintptr) cText {
	r := ref.get()
	return expose(r.isText(), r.text, length)
}

//export apiCallReplyBigNumber
func apiCallReplyBigNumber(ref replyRef, length *uintptr) cText {
	r := ref.get()
	return expose(r.kind == resp.BigNumber, r.text, length)
}

//export apiCallReplyVerbatim
func apiCallReplyVerbatim(ref replyRef, length *uintptr, format *cText) cText {
	r := ref.get()
	if r.kind != resp.Verbatim {
		return 0
	}
	store(format, expose(true, r.text, nil))
	return expose(true, r.text[len("txt:"):], length)
}

//export apiCallReplyProto
func apiCallReplyProto(ref replyRef, length *uintptr) cText {
	return expose(true, ref.get().wire, length)
}

//export apiCallReplyArrayElement
func apiCallReplyArrayElement(ref replyRef, index uintptr) replyRef {
	return firstOf(ref.get().element(resp.Array, index))
}

//export apiCallReplySetElement
func apiCallReplySetElement(ref replyRef, index uintptr) replyRef {
	return firstOf(ref.get().element(resp.Set, index))
}

//export apiCallReplyMapElement
func apiCallReplyMapElement(ref replyRef, index uintptr, key, value *replyRef) status {
	return storePair(ref.get().element(resp.Map, index), key, value)
}

//export apiCallReplyAttribute
func apiCallReplyAttribute(ref replyRef) replyRef { return ref.get().attributes }

//export apiCallReplyAttributeElement
func apiCallReplyAttributeElement(ref replyRef, index uintptr, key, value *replyRef) status {
	return storePair(ref.get().element(attribute, index), key, value)
}

//export apiCreateStringFromCallReply
func apiCreateStringFromCallReply(ref replyRef) stringRef {
	switch r := ref.get(); {
	case r.isText():
		return r.ctx.newString(r.text)
	case r.kind == resp.Int:
		return r.ctx.newString(r.line)
	}
	return 0
}
