package modules

import "C"

import (
	"syscall"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// The flags of HashSet and HashGet.
const (
	hashIfMissing = 1 << iota
	hashIfPresent
	hashCFields
	hashExists
	hashCountAll
)

// hashDelete is REDISMODULE_HASH_DELETE, which stands in place of a value.
const hashDelete = 1

// hashFields yields each field of a list that ends in NULL, and the word after it.
func hashFields(flags int32, args cArguments) func(yield func([]byte, uintptr) bool) {
	return func(yield func([]byte, uintptr) bool) {
		for word := args.pointer(); word != 0; word = args.pointer() {
			var field []byte
			if flags&hashCFields != 0 {
				field = []byte(cText(word).String())
			} else {
				field = stringRef(word).view()
			}
			if !yield(field, args.pointer()) {
				return
			}
		}
	}
}

//export setHashFields
func setHashFields(ref keyRef, flags int32, args cArguments) (count int32) {
	k := ref.get()
	switch _, fits := view[*value.Hash](k); {
	case ref == 0 || flags&^(hashIfMissing|hashIfPresent|hashCFields|hashCountAll) != 0:
		fail(syscall.EINVAL)
	case !fits:
		fail(syscall.ENOTSUP)
	case !k.writable():
		fail(syscall.EBADF)
	default:
		edit(k, value.NewHash, func(hash *value.Hash) {
			for field, text := range hashFields(flags, args) {
				count += cBool(setHashField(hash, field, stringRef(text), flags, k.db.FieldClock()))
			}
		})
		if count == 0 {
			fail(syscall.ENOENT)
		}
	}
	return count
}

// setHashField reports whether the field counts: a new one does only on request.
func setHashField(hash *value.Hash, field []byte, text stringRef, flags int32, now int64) bool {
	switch _, exists := hash.GetLive(field, now); {
	case exists && flags&hashIfMissing != 0, !exists && flags&hashIfPresent != 0:
		return false
	case text == hashDelete:
		return hash.Remove(field)
	}
	added := hash.Set(field, text.view())
	return !added || flags&hashCountAll != 0
}

//export getHashFields
func getHashFields(ref keyRef, flags int32, args cArguments) status {
	k := ref.get()
	hash, fits := view[*value.Hash](k)
	if !fits {
		return failed
	}
	for field, out := range hashFields(flags, args) {
		switch text, found := hash.GetLive(field, k.db.FieldClock()); {
		case flags&hashExists != 0:
			*at[int32](out) = cBool(found)
		case found:
			*at[stringRef](out) = k.ctx.newString([]byte(text))
		default:
			*at[stringRef](out) = 0
		}
	}
	return ok
}
