package modules

import "C"

import (
	"cmp"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/digest"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// visit is one call of a data type's callback: a RedisModuleIO, a
// RedisModuleDigest or a RedisModuleKeyOptCtx.
type visit struct {
	of       *dataType
	handle   visitRef
	from, to place
	ctx      *context // made on demand
	err      error

	fields        []rdb.ModuleField // those saved so far, or those left to load
	commands      [][]string
	sum, sequence digest.Sum
}

var visits registry[visitRef, visit]

// nowhere is the place of data that belongs to no key.
var nowhere = place{db: -1}

func (t *dataType) visit(from place) *visit {
	return &visit{of: t, from: from, to: nowhere}
}

func (v *visit) ref() uintptr {
	if v.handle == 0 {
		v.handle = visits.add(v)
	}
	return uintptr(v.handle)
}

func (v *visit) invoke(callback cFunction, args ...uintptr) uintptr {
	result, err := v.of.library.invoke(callback, args...)
	v.err = cmp.Or(v.err, err)
	return result
}

func (v *visit) context() *context {
	if v.ctx == nil {
		v.ctx = v.of.newContext()
	}
	return v.ctx
}

func (v *visit) lend(text string) stringRef { return v.context().lend([]byte(text)) }

func (v *visit) nameOf(p place) stringRef {
	if p == nowhere {
		return 0
	}
	return v.lend(p.key)
}

func (v *visit) end() {
	if v.ctx != nil {
		v.ctx.end()
	}
	visits.remove(v.handle)
}

// Digest implements digest.Digester.
func (v *native) Digest(sum *digest.Sum) {
	if v.digest == 0 {
		return
	}
	visit := v.visit(v.place)
	defer visit.end()
	visit.invoke(v.digest, visit.ref(), v.pointer)
	digest.Add(sum, visit.sum[:])
}

//export apiDigestAddStringBuffer
func apiDigestAddStringBuffer(ref visitRef, text cText, length uintptr) {
	digest.Chain(&visits.get(ref).sequence, text.view(length))
}

//export apiDigestAddLongLong
func apiDigestAddLongLong(ref visitRef, n int64) {
	digest.Chain(&visits.get(ref).sequence, engine.IntArg(n))
}

//export apiDigestEndSequence
func apiDigestEndSequence(ref visitRef) {
	v := visits.get(ref)
	digest.Add(&v.sum, v.sequence[:])
	v.sequence = digest.Sum{}
}

//export apiGetContextFromIO
func apiGetContextFromIO(ref visitRef) contextRef { return visits.get(ref).context().ref() }

//export apiGetKeyNameFromIO
func apiGetKeyNameFromIO(ref visitRef) stringRef {
	v := visits.get(ref)
	return v.nameOf(v.from)
}

//export apiGetToKeyNameFromOptCtx
func apiGetToKeyNameFromOptCtx(ref visitRef) stringRef {
	v := visits.get(ref)
	return v.nameOf(v.to)
}

//export apiGetDbIdFromIO
func apiGetDbIdFromIO(ref visitRef) int32 { return int32(visits.get(ref).from.db) }

//export apiGetToDbIdFromOptCtx
func apiGetToDbIdFromOptCtx(ref visitRef) int32 { return int32(visits.get(ref).to.db) }
