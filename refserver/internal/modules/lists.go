package modules

import "C"

import (
	"syscall"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

func endOf(where int32) value.End {
	const head = 0
	if where == head {
		return value.Head
	}
	return value.Tail
}

// listIndex resolves an index that may count from the tail, or sets errno.
func (k *key) listIndex(index int, toWrite bool) (list *value.List, resolved int, result status) {
	list, _ = view[*value.List](k)
	if index < 0 {
		index += list.Len()
	}
	switch {
	case list == nil:
		result = fail(syscall.ENOTSUP)
	case toWrite && !k.writable():
		result = fail(syscall.EBADF)
	case index < 0 || index >= list.Len():
		result = fail(syscall.EDOM)
	}
	return list, index, result
}

func (k *key) editListAt(index int, change func(list *value.List, index int)) status {
	_, index, result := k.listIndex(index, true)
	if result == ok {
		edit(k, value.NewList, func(list *value.List) { change(list, index) })
	}
	return result
}

//export apiListPush
func apiListPush(ref keyRef, where int32, element stringRef) status {
	k := ref.get()
	if _, fits := view[*value.List](k); !fits {
		return fail(syscall.ENOTSUP)
	}
	if !edit(k, value.NewList, func(list *value.List) { list.Push(endOf(where), element.view()) }) {
		return fail(syscall.EBADF)
	}
	return ok
}

//export apiListPop
func apiListPop(ref keyRef, where int32) (element stringRef) {
	k := ref.get()
	k.editListAt(0, func(list *value.List, _ int) {
		element = k.ctx.newString(list.Peek(endOf(where)))
		list.Drop(endOf(where), 1)
	})
	return element
}

//export apiListGet
func apiListGet(ref keyRef, index int) stringRef {
	k := ref.get()
	list, index, result := k.listIndex(index, false)
	if result != ok {
		return 0
	}
	return k.ctx.newString(list.At(index))
}

//export apiListSet
func apiListSet(ref keyRef, index int, element stringRef) status {
	return ref.get().editListAt(index, func(list *value.List, i int) { list.Set(i, element.view()) })
}

// The index is the one that the element will have.
//
//export apiListInsert
func apiListInsert(ref keyRef, index int, element stringRef) status {
	const head, tail = 0, 1
	switch length := apiValueLength(ref); index {
	case 0, -length - 1:
		return apiListPush(ref, head, element)
	case -1, length:
		return apiListPush(ref, tail, element)
	}
	if index < 0 {
		index++
	}
	return ref.get().editListAt(index, func(list *value.List, i int) { list.Insert(i, element.view()) })
}

//export apiListDelete
func apiListDelete(ref keyRef, index int) status {
	return ref.get().editListAt(index, (*value.List).Delete)
}
