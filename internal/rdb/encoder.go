package rdb

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/respgauge/respgauge/internal/lzf"
	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
)

const (
	flushSize = 256 << 10
	// Shorter strings are not worth compressing, nor are smaller savings worth expanding.
	minCompressible = 21
	minSaving       = 4
)

// EncoderOptions are a format, and the two settings that servers have for it.
type EncoderOptions struct {
	NoCompression bool
	NoChecksum    bool
	// Format is Valkey's or a version from 9 to 14. Zero stands for [Version]. Before 11,
	// a stream loses those of its counters and times that the format has no place for.
	Format Header
}

func (o EncoderOptions) format() Header {
	return cmp.Or(o.Format, Header{Version: Version})
}

// An Encoder writes a file. It buffers its output. Its first error sticks, so it is
// enough to check that of Close.
type Encoder struct {
	out     io.Writer
	options EncoderOptions
	buf     []byte
	sum     uint64
	db      int
	err     error

	compressor *lzf.Compressor
	compressed []byte
	pack       packed.Listpack
}

// NewEncoder starts a file on w.
func NewEncoder(w io.Writer, options EncoderOptions) *Encoder {
	return &Encoder{out: w, options: options, buf: options.format().Append(nil), db: -1}
}

// Aux writes a fact about the file, such as "redis-ver", "ctime" or "aof-base".
func (e *Encoder) Aux(name, value string) {
	e.buf = append(e.buf, opAux)
	e.string(name)
	e.string(value)
}

// Function writes the source of a function library.
func (e *Encoder) Function(source string) {
	e.buf = append(e.buf, opFunction)
	e.string(source)
}

// ModuleAux writes a module's data outside any key, in the form that [KindModuleAux] describes.
func (e *Encoder) ModuleAux(module *Module) {
	e.buf = append(e.buf, opModuleAux)
	e.module(module)
}

// Database starts a database with the number of its keys and of those that expire. It can be left out, but
// the numbers speed up loading and let a repair count what was lost, so they should be exact.
func (e *Encoder) Database(db, keys, expiring int) {
	e.db = db
	e.buf = AppendSizeHint(AppendSelect(e.buf, db), int64(keys), int64(expiring))
}

// Key writes a key. The keys of a database should come together, and databases in rising order.
func (e *Encoder) Key(entry Entry) error {
	if e.err != nil {
		return e.err
	}
	t, err := e.options.format().typeOf(entry.Value)
	if err != nil {
		e.err = fmt.Errorf("key %.200q: %w", entry.Key, err)
		return e.err
	}
	if entry.DB != e.db {
		e.db = entry.DB
		e.buf = AppendSelect(e.buf, e.db)
	}
	e.key(t, entry)
	return e.err
}

func (e *Encoder) key(t Type, entry Entry) {
	if entry.HasExpiry {
		e.buf = append(e.buf, opExpiry)
		e.uint64(uint64(entry.ExpireAt))
	}
	if entry.HasIdle {
		e.buf = AppendLength(append(e.buf, opIdle), entry.IdleSeconds)
	}
	if entry.HasFrequency {
		e.buf = append(e.buf, opFrequency, entry.Frequency)
	}
	e.buf = append(e.buf, byte(t))
	e.bytes(entry.Key)
	e.value(t, entry.Value)
}

// Close ends the file. It neither syncs nor closes the writer.
func (e *Encoder) Close() error {
	e.buf = append(e.buf, EndMarker)
	e.flush()
	e.uint64(e.sum)
	e.flush()
	return e.err
}

func (e *Encoder) flush() {
	e.write(e.buf)
	e.buf = e.buf[:0]
}

func (e *Encoder) write(data []byte) {
	if e.err != nil {
		return
	}
	if !e.options.NoChecksum {
		e.sum = Checksum(e.sum, data)
	}
	_, e.err = e.out.Write(data)
}

// AppendSelect appends the record that selects a database.
func AppendSelect(dst []byte, db int) []byte {
	return AppendLength(append(dst, opSelect), uint64(db))
}

// AppendSizeHint appends the record that says how many keys a database has, and how many of them expire.
func AppendSizeHint(dst []byte, keys, expiring int64) []byte {
	return AppendLength(AppendLength(append(dst, opSizeHint), uint64(keys)), uint64(expiring))
}

// AppendLength appends n in the format's encoding of lengths.
func AppendLength(dst []byte, n uint64) []byte {
	switch {
	case n < 1<<6:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, length14|byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		return binary.BigEndian.AppendUint32(append(dst, length32), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(dst, length64), n)
}

func (e *Encoder) length(n uint64) {
	e.buf = AppendLength(e.buf, n)
}

func (e *Encoder) uint64(n uint64) {
	e.buf = binary.LittleEndian.AppendUint64(e.buf, n)
}

func (e *Encoder) string(s string) {
	e.bytes(packed.Bytes(s))
}

func (e *Encoder) bytes(s []byte) {
	if n, ok := resp.ParseInt(s); ok && n == int64(int32(n)) {
		e.integer(n)
		return
	}
	if e.compress(s) {
		e.buf = append(e.buf, stringLZF)
		e.length(uint64(len(e.compressed)))
		e.length(uint64(len(s)))
		e.raw(e.compressed)
		return
	}
	e.length(uint64(len(s)))
	e.raw(s)
}

func (e *Encoder) integer(n int64) {
	switch n {
	case int64(int8(n)):
		e.buf = append(e.buf, stringInt8, byte(n))
	case int64(int16(n)):
		e.buf = binary.LittleEndian.AppendUint16(append(e.buf, stringInt16), uint16(n))
	default:
		e.buf = binary.LittleEndian.AppendUint32(append(e.buf, stringInt32), uint32(n))
	}
	if len(e.buf) >= flushSize {
		e.flush()
	}
}

func (e *Encoder) compress(s []byte) bool {
	if e.options.NoCompression || len(s) < minCompressible {
		return false
	}
	if e.compressor == nil {
		e.compressor = new(lzf.Compressor)
	}
	e.compressed = e.compressor.Append(e.compressed[:0], s)
	return len(e.compressed) <= len(s)-minSaving
}

func (e *Encoder) raw(data []byte) {
	if len(e.buf)+len(data) < flushSize {
		e.buf = append(e.buf, data...)
		return
	}
	e.flush()
	e.write(data)
}
