package modules

import "C"

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// methods has the layout of RedisModuleTypeMethods, to which each version has added.
type methods struct {
	_                                         uint64 // the version
	load, save, rewrite, usage, digest, free  cFunction
	loadAux, saveAux                          cFunction // 2
	auxTriggers                               int32
	freeEffort, unlink, duplicate, defragment cFunction // 3
	usage2, freeEffort2, unlink2, duplicate2  cFunction // 4
	saveAux2                                  cFunction // 5
}

const latestMethods = 5

// readMethods reads no further than the module's own struct reaches.
func readMethods(address uintptr) (m methods) {
	sizes := []uintptr{
		0, unsafe.Offsetof(m.loadAux), unsafe.Offsetof(m.freeEffort),
		unsafe.Offsetof(m.usage2), unsafe.Offsetof(m.saveAux2), unsafe.Sizeof(m),
	}
	size := sizes[min(*at[uint64](address), latestMethods)]
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&m)), size), cText(address).view(size))
	return m
}

// dataType is a RedisModuleType.
type dataType struct {
	*module
	methods
	id     rdb.ModuleID
	handle typeRef
}

var dataTypes registry[typeRef, dataType]

// typeID packs a name and an encoding version, and reports whether they fit.
func typeID(name string, version int32) (id rdb.ModuleID, valid bool) {
	const nameLength, letterBits, versionBits = 9, 6, 10
	for _, letter := range name {
		code := strings.IndexRune(rdb.ModuleAlphabet, letter)
		if code < 0 {
			return 0, false
		}
		id = id<<letterBits | rdb.ModuleID(code)
	}
	return id<<versionBits | rdb.ModuleID(version), len(name) == nameLength && id != 0 && version>>versionBits == 0
}

// findType goes by the name alone, as a type reads its other encodings too.
func (h *Host) findType(id rdb.ModuleID) *dataType {
	i := slices.IndexFunc(h.types, func(t *dataType) bool { return t.id.Name() == id.Name() })
	if i < 0 {
		return nil
	}
	return h.types[i]
}

// TypeNames implements engine.Modules.
func (h *Host) TypeNames() (names []string) {
	for _, t := range h.types {
		names = append(names, t.id.Name())
	}
	return names
}

//export apiCreateDataType
func apiCreateDataType(ref contextRef, name cText, version int32, address uintptr) typeRef {
	m := ref.get().module
	id, valid := typeID(name.String(), version)
	if m.onLoad == nil || !valid || m.host.findType(id) != nil || *at[uint64](address) == 0 {
		return 0
	}
	t := &dataType{module: m, methods: readMethods(address), id: id}
	t.handle = dataTypes.add(t)
	m.host.types = append(m.host.types, t)
	return t.handle
}

// native is a value of a module's type. It is a keyspace.Foreign.
type native struct {
	*dataType
	pointer uintptr
	place
}

// place is where a value is stored.
type place struct {
	db  int
	key string
}

func (v *native) Type() string     { return v.id.Name() }
func (v *native) Encoding() string { return "raw" }
func (v *native) Size() int64      { return 0 }

// Clone is never called: only a value that is edited through the keyspace is cloned.
func (v *native) Clone() value.Value { panic("a module's value cannot be cloned") }

func (v *native) Place(db int, key string) { v.place = place{db, key} }

func (v *native) Usage() int64 {
	const samples = 5
	visit := v.visit(v.place)
	defer visit.end()
	switch {
	case v.usage2 != 0:
		return int64(visit.invoke(v.usage2, visit.ref(), v.pointer, samples))
	case v.usage != 0:
		return int64(visit.invoke(v.usage, v.pointer))
	}
	return 0
}

func (v *native) Copy(db int, key string) (value.Value, error) {
	visit := v.visit(v.place)
	defer visit.end()
	visit.to = place{db, key}
	copied := &native{dataType: v.dataType}
	switch {
	case v.duplicate2 != 0:
		copied.pointer = visit.invoke(v.duplicate2, visit.ref(), v.pointer)
	case v.duplicate != 0:
		copied.pointer = visit.invoke(v.duplicate, uintptr(visit.lend(v.key)), uintptr(visit.lend(key)), v.pointer)
	default:
		return nil, engine.ErrNoModuleCopy
	}
	if copied.pointer == 0 {
		return nil, engine.Error("ERR module key failed to copy")
	}
	return copied, nil
}

func (v *native) Free() {
	visit := v.visit(v.place)
	defer visit.end()
	if v.unlink2 != 0 {
		visit.invoke(v.unlink2, visit.ref(), v.pointer)
	} else if v.unlink != 0 {
		visit.invoke(v.unlink, uintptr(visit.lend(v.key)), v.pointer)
	}
	if v.free != 0 {
		visit.invoke(v.free, v.pointer)
	}
}

//export apiModuleTypeSetValue
func apiModuleTypeSetValue(ref keyRef, t typeRef, pointer uintptr) status {
	k, v := ref.get(), &native{dataType: dataTypes.get(t), pointer: pointer}
	if !k.writable() || v.dataType == nil {
		return failed
	}
	k.db.Remove(k.name) // So that the key is new to clients that wait on it.
	k.db.Put(k.name, v, "")
	return ok
}

//export apiModuleTypeGetType
func apiModuleTypeGetType(ref keyRef) typeRef {
	if v, _ := view[*native](ref.get()); v != nil {
		return v.handle
	}
	return 0
}

//export apiModuleTypeGetValue
func apiModuleTypeGetValue(ref keyRef) uintptr {
	if v, _ := view[*native](ref.get()); v != nil {
		return v.pointer
	}
	return 0
}

//export apiModuleTypeReplaceValue
func apiModuleTypeReplaceValue(ref keyRef, t typeRef, pointer uintptr, old *uintptr) status {
	k := ref.get()
	v, _ := view[*native](k)
	if !k.writable() || v == nil || v.handle != t {
		return failed
	}
	store(old, v.pointer)
	v.pointer = pointer
	return ok
}
