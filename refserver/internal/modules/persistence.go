package modules

import "C"

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// When a type's data outside the keys is saved.
const (
	beforeKeys = 1 << iota
	afterKeys
)

// Save implements rdbvalue.Saver.
func (v *native) Save() (rdb.Value, error) {
	if v.save == 0 {
		return nil, fmt.Errorf("the module type %s has no rdb_save", v.Type())
	}
	visit := v.visit(v.place)
	defer visit.end()
	if _, err := v.library.invoke(v.save, visit.ref(), v.pointer); err != nil {
		return nil, fmt.Errorf("rdb_save of the module type %s: %w", v.Type(), err)
	}
	return &rdb.Module{ID: v.id, Fields: visit.fields}, visit.err
}

// abortingRewrite is RediSearch's aof_rewrite. It calls abort, which costs Redis a child process and would end this server.
const abortingRewrite = "GenericAofRewrite_DisabledHandler"

// Rewrite implements keyspace.Foreign.
func (v *native) Rewrite() ([][]string, error) {
	if v.rewrite == 0 || v.rewrite == v.library.symbol(abortingRewrite) {
		return nil, fmt.Errorf("the module type %s has no usable aof_rewrite", v.Type())
	}
	visit := v.visit(v.place)
	defer visit.end()
	if _, err := v.library.invoke(v.rewrite, visit.ref(), uintptr(visit.lend(v.key)), v.pointer); err != nil {
		return nil, fmt.Errorf("aof_rewrite of the module type %s: %w", v.Type(), err)
	}
	return visit.commands, visit.err
}

// LoadValue implements engine.Modules.
func (h *Host) LoadValue(entry rdb.Entry) (value.Value, error) {
	stored, _ := entry.Value.(*rdb.Module)
	t := h.findType(stored.ID)
	if t == nil {
		return engine.NoModules{}.LoadValue(entry)
	}
	v, err := t.loadValue(place{entry.DB, string(entry.Key)}, stored.Fields, stored.ID.Version())
	if err != nil {
		return nil, fmt.Errorf("a value of the module type %s, in encoding %d: %w", t.id.Name(), stored.ID.Version(), err)
	}
	return v, nil
}

func (t *dataType) loadValue(from place, fields []rdb.ModuleField, version int) (*native, error) {
	pointer, err := t.read(t.load, from, fields, uintptr(version))
	if pointer == 0 {
		return nil, cmp.Or(err, errRefused)
	}
	v := &native{dataType: t, pointer: pointer, place: from}
	if err != nil {
		v.Free()
	}
	return v, err
}

// SaveAux implements engine.Modules.
func (h *Host) SaveAux() (before, after []*rdb.Module, err error) {
	for _, t := range h.types {
		if before, err = t.appendAux(before, beforeKeys); err == nil {
			after, err = t.appendAux(after, afterKeys)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("aux_save of the module type %s: %w", t.id.Name(), err)
		}
	}
	return before, after, nil
}

func (t *dataType) appendAux(saved []*rdb.Module, when int32) ([]*rdb.Module, error) {
	callback := cmp.Or(t.saveAux2, t.saveAux)
	if callback == 0 || t.auxTriggers&when == 0 {
		return saved, nil
	}
	visit := t.visit(nowhere)
	defer visit.end()
	visit.add(rdb.ModuleUnsigned, uint64(when))
	if _, err := t.library.invoke(callback, visit.ref(), uintptr(when)); err != nil {
		return nil, err
	}
	// With aux_save2, a file that has no data of the module loads without it.
	if t.saveAux2 != 0 && len(visit.fields) == 1 {
		return saved, nil
	}
	return append(saved, &rdb.Module{ID: t.id, Fields: visit.fields}), nil
}

// LoadAux implements engine.Modules.
func (h *Host) LoadAux(stored *rdb.Module) error {
	t := h.findType(stored.ID)
	if t == nil || len(stored.Fields) == 0 {
		return engine.NoModules{}.LoadAux(stored)
	}
	result, err := t.read(t.loadAux, nowhere, stored.Fields[1:], uintptr(stored.ID.Version()), uintptr(stored.Fields[0].Number))
	if status(result) != ok {
		err = cmp.Or(err, errRefused)
	}
	if err != nil {
		return fmt.Errorf("it holds data of the module type %s: %w", t.id.Name(), err)
	}
	return nil
}

var (
	errRefused = errors.New("the module cannot load it")
	errMisfit  = errors.New("its fields are not those that the module reads")
)

// read has a callback load fields, all of which it must take.
func (t *dataType) read(callback cFunction, from place, fields []rdb.ModuleField, args ...uintptr) (result uintptr, err error) {
	if callback == 0 {
		return 0, errRefused
	}
	visit := t.visit(from)
	visit.fields = fields
	defer func() {
		visit.end()
		if cause := recover(); cause != nil {
			if err = visit.err; err == nil {
				panic(cause)
			}
		}
	}()
	result = visit.invoke(callback, append([]uintptr{visit.ref()}, args...)...)
	if visit.err == nil && len(visit.fields) > 0 {
		return result, errMisfit
	}
	return result, visit.err
}

func (v *visit) add(tag rdb.ModuleTag, number uint64) {
	v.fields = append(v.fields, rdb.ModuleField{Tag: tag, Number: number})
}

// take returns the next field. A module that has not promised to check for
// errors would go on with nonsense, so a panic leaves its callback for read.
func (v *visit) take(tag rdb.ModuleTag) (field rdb.ModuleField) {
	if v.err == nil && len(v.fields) > 0 && v.fields[0].Tag == tag {
		field, v.fields = v.fields[0], v.fields[1:]
		return field
	}
	v.err = cmp.Or(v.err, errMisfit)
	if v.of.options&handlesIOErrors == 0 {
		panic(v.err)
	}
	return field
}

//export emitCommand
func emitCommand(ref visitRef, name, format cText, args cArguments) {
	v := visits.get(ref)
	request, _ := readRequest(name, format, args)
	if request == nil || v.of.host.server.Commands.Find(name.String()) == nil {
		v.err = fmt.Errorf("the module type %s emitted %s, which is no command or has a bad format", v.of.id.Name(), name)
		return
	}
	v.commands = append(v.commands, engine.Words(request))
}

//export apiIsIOError
func apiIsIOError(ref visitRef) int32 { return cBool(visits.get(ref).err != nil) }

//export apiSaveUnsigned
func apiSaveUnsigned(ref visitRef, n uint64) { visits.get(ref).add(rdb.ModuleUnsigned, n) }

// Redis gives a signed number the tag of an unsigned one.
//
//export apiSaveSigned
func apiSaveSigned(ref visitRef, n int64) { apiSaveUnsigned(ref, uint64(n)) }

//export apiSaveDouble
func apiSaveDouble(ref visitRef, f float64) {
	visits.get(ref).add(rdb.ModuleDouble, math.Float64bits(f))
}

//export apiSaveFloat
func apiSaveFloat(ref visitRef, f float32) {
	visits.get(ref).add(rdb.ModuleFloat, uint64(math.Float32bits(f)))
}

func (v *visit) addString(text []byte) {
	v.fields = append(v.fields, rdb.ModuleField{Tag: rdb.ModuleString, String: string(text)})
}

//export apiSaveString
func apiSaveString(ref visitRef, s stringRef) { visits.get(ref).addString(s.view()) }

//export apiSaveStringBuffer
func apiSaveStringBuffer(ref visitRef, text cText, length uintptr) {
	visits.get(ref).addString(text.view(length))
}

//export apiLoadUnsigned
func apiLoadUnsigned(ref visitRef) uint64 { return visits.get(ref).take(rdb.ModuleUnsigned).Number }

//export apiLoadSigned
func apiLoadSigned(ref visitRef) int64 { return int64(apiLoadUnsigned(ref)) }

//export apiLoadDouble
func apiLoadDouble(ref visitRef) float64 { return visits.get(ref).take(rdb.ModuleDouble).Float() }

//export apiLoadFloat
func apiLoadFloat(ref visitRef) float32 {
	return float32(visits.get(ref).take(rdb.ModuleFloat).Float())
}

//export apiLoadString
func apiLoadString(ref visitRef) stringRef {
	v := visits.get(ref)
	if text := v.take(rdb.ModuleString).String; v.err == nil {
		return v.of.library.newString([]byte(text))
	}
	return 0
}

//export apiLoadStringBuffer
func apiLoadStringBuffer(ref visitRef, length *uintptr) cText {
	v := visits.get(ref)
	if text := v.take(rdb.ModuleString).String; v.err == nil {
		store(length, uintptr(len(text)))
		return v.of.library.copyText([]byte(text))
	}
	return 0
}

// dumpSuffix is what follows a module's fields in a DUMP payload: the end of
// the fields, a version and a checksum.
const dumpSuffix = 1 + rdb.PayloadFooterSize

// frame returns a DUMP payload without fields, and the place where they belong.
func (t *dataType) frame() (payload []byte, at int) {
	payload, _ = rdb.Dump(&rdb.Module{ID: t.id}) // It is a value that RDB can hold.
	return payload, len(payload) - dumpSuffix
}

//export apiSaveDataTypeToString
func apiSaveDataTypeToString(ref contextRef, pointer uintptr, t typeRef) stringRef {
	v := &native{dataType: dataTypes.get(t), pointer: pointer, place: nowhere}
	stored, err := v.Save()
	if err != nil {
		return 0
	}
	payload, _ := rdb.Dump(stored) // It is a value that RDB can hold.
	_, start := v.frame()
	return ref.get().newString(payload[start : len(payload)-dumpSuffix])
}

//export apiLoadDataTypeFromStringEncver
func apiLoadDataTypeFromStringEncver(s stringRef, ref typeRef, version int32) uintptr {
	t := dataTypes.get(ref)
	payload, start := t.frame()
	payload = slices.Insert(payload[:len(payload)-rdb.ChecksumSize], start, s.view()...)
	stored, err := rdb.Restore(binary.LittleEndian.AppendUint64(payload, rdb.Checksum(0, payload)), rdb.Version)
	saved, isModule := stored.(*rdb.Module)
	if err != nil || !isModule {
		return 0
	}
	v, err := t.loadValue(nowhere, saved.Fields, int(version))
	if err != nil {
		return 0
	}
	return v.pointer
}

//export apiLoadDataTypeFromString
func apiLoadDataTypeFromString(s stringRef, ref typeRef) uintptr {
	return apiLoadDataTypeFromStringEncver(s, ref, 0)
}
