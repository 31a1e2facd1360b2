package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"strconv"

	"github.com/respgauge/respgauge/internal/duphash"
)

// Kind says what a [Record] is, and so which of its fields are set.
type Kind int

// The kinds of record.
const (
	// KindKey sets Entry, Type, Elements and, for a module's value, Module.
	KindKey Kind = iota + 1
	// KindEmptyKey is a collection without elements, which servers pass over. It sets Key.
	KindEmptyKey
	// KindAux is a fact about the file, such as "redis-ver". It sets Key and Text.
	KindAux
	// KindFunction sets Text to a library's source.
	KindFunction
	// KindEarlyFunction is KindFunction as release candidates of Redis 7.0 wrote it. No later version loads it.
	KindEarlyFunction
	// KindModuleAux is a module's data outside any key. It sets Module, and Value to a *Module whose
	// first field says when it was saved: 1 before the keys, 2 after.
	KindModuleAux
	// KindSelect sets DB.
	KindSelect
	// KindSizeHint sets Elements to the number of keys in the database, and Expiring. Both are only claims.
	KindSizeHint
	// KindSlot is a cluster's note on a slot.
	KindSlot
	// KindEnd sets Checksum.
	KindEnd
	// KindTemplate is field names that hashes further on refer to. The values built for those have the names.
	KindTemplate
)

// Record is one item of a file. It and its Key are valid until the next is read; its Value stays valid.
type Record struct {
	Kind Kind
	// Offset and End bound the record's bytes, a key's expiry included.
	Offset, End int64
	Entry
	// HasName says that Key was read whole, even if the rest could not be.
	HasName bool
	Type    Type
	// Elements counts a value's members, fields or entries. A string has one.
	Elements int64
	Expiring int64
	// EarliestExpiry is what a packed hash says of its fields. No server holds it to them.
	EarliestExpiry int64
	Text           string
	Module         ModuleID
	// HasMetadata says that a module attached data to the key. That data is validated and not kept.
	HasMetadata bool
	// MetadataClasses names those classes of that data without whose module a server refuses the key.
	MetadataClasses []string
	// RefusedBy has the servers that do not load the record, even with the modules that it needs.
	RefusedBy Servers
	// NodeSizes are those of the nodes of a list or a stream that were read since its last piece.
	NodeSizes []int
	// Compressed says that the record holds an LZF string.
	Compressed bool
	// Checksum is the stored one. Zero means none.
	Checksum uint64
	// Flaw is set if the value is whole but some servers refuse how it is stored.
	Flaw *Flaw
}

// Since returns the oldest released header whose files can hold the record.
func (r *Record) Since() Header {
	switch {
	case r.Kind == KindFunction:
		return Header{Version: 10}
	case r.Kind == KindSlot:
		return Header{Version: 12}
	case r.Kind == KindTemplate:
		return Header{Version: templateVersion}
	case r.Kind != KindKey && r.Kind != KindEmptyKey:
		return Header{Version: 1}
	case r.HasMetadata && r.Type.Since().Version < metadataVersion:
		return Header{Version: metadataVersion}
	}
	return r.Type.Since()
}

// Flaw is redundant data that disagrees with the value it describes.
type Flaw struct {
	Reason string
	// Edits repair the record. They are in rising order and do not overlap.
	Edits []Edit
}

// Edit replaces the bytes from Offset to End.
type Edit struct {
	Offset, End int64
	With        []byte
}

// addFlaw notes a flaw that only the tolerant servers load. The first flaw of a record gives the reason.
func (p *parser) addFlaw(reason string, tolerant Servers, edits ...Edit) {
	if p.record.Flaw == nil {
		p.record.Flaw = &Flaw{Reason: reason}
	}
	p.record.Flaw.Edits = append(p.record.Flaw.Edits, edits...)
	p.onlyIn(tolerant)
}

// parser reads records for both [Decoder] and [Scanner].
type parser struct {
	window
	header Header
	// building says whether values are built or only validated.
	building bool
	// pieces is set if large values are built a part at a time.
	pieces *pieces
	// validator is set if packed values are kept as they are. It walks them, and builds nothing.
	validator *parser

	// mayJump says that the parser is a Scanner's, on a file of that size. It trusts only the
	// preamble that it reads from the file's start, and hasPreamble says that it has done so.
	mayJump, hasPreamble bool
	size                 int64
	preamble             preamble

	db     int
	record Record
	// fault is the first broken rule in a record whose end can still be found.
	fault string

	collection collection
	cursor     cursor
	members    duphash.Finder
	seed       maphash.Seed
	key        []byte
	expanded   []byte
	digits     [20]byte
}

func (p *parser) invalid(reason string) {
	if p.fault == "" && p.ok() {
		p.fault = reason
	}
}

// next reads a record. With an error, the record has what was read of it.
func (p *parser) next() (*Record, error) {
	record := &p.record
	*record = Record{}
	record.Offset, record.DB = p.offset(), p.db
	p.fault = ""
	if op := p.keyPrefix(); op < opTemplate || op == opTemplate && !p.header.hasTemplates() {
		p.keyAndValue(p.typeOf(op))
		p.awaitPiece()
	} else if p.offset() > record.Offset+1 {
		p.fail(Malformed, "no key follows an expiry or access time")
	} else {
		p.opcode(op)
	}
	record.End = p.offset()
	if p.ok() && p.fault == "" {
		return record, nil
	}
	return record, p.failure()
}

func (p *parser) failure() error {
	fault := &Error{Problem: Invalid, Offset: p.record.Offset, Reason: p.fault}
	if !p.ok() && !errors.As(p.err, &fault) {
		return p.err
	}
	if p.record.Kind == KindKey && p.record.HasName {
		fault.Key = append([]byte{}, p.record.Key...)
	}
	return fault
}

// keyPrefix reads the opcodes that belong to the next key, and returns the byte after them.
func (p *parser) keyPrefix() byte {
	record := &p.record
	for {
		switch op := p.byte(); {
		case op < opKeyFlags:
			return op
		case op == opExpiry && !record.HasExpiry:
			record.ExpireAt, record.HasExpiry = p.time(), true
		case op == opExpirySeconds && !record.HasExpiry:
			record.ExpireAt, record.HasExpiry = 1000*int64(int32(binary.LittleEndian.Uint32(p.fixed(4)))), true
		case op == opIdle && !record.HasIdle:
			record.IdleSeconds, record.HasIdle = p.length(), true
		case op == opFrequency && !record.HasFrequency:
			record.Frequency, record.HasFrequency = p.byte(), true
		case op == opMetadata && !p.header.Valkey && !record.HasMetadata:
			p.metadata()
		case op == opAux && p.atTimestamp():
			p.skipString()
			p.skipString()
		case op == opKeyFlags && p.vendor() == dragonflyTypes:
			p.keyFlags()
		default:
			return op
		}
	}
}

// maxMetadataClasses is more than a server can register.
const maxMetadataClasses = 8

func (p *parser) metadata() {
	// A class is a name of four characters of six bits, above five bits of version and three of flags.
	const mayBeIgnored = 1
	p.record.HasMetadata = true
	p.onlyIn(WithKeyMetadata)
	for n := p.count(); n > 0 && p.ok(); n-- {
		class := binary.LittleEndian.Uint32(p.fixed(4))
		name := ModuleID(uint64(class) << 32).Name()[:4]
		if classes := &p.record.MetadataClasses; class&mayBeIgnored == 0 && len(*classes) < maxMetadataClasses {
			*classes = append(*classes, name)
		}
		p.moduleFields()
	}
}

func (p *parser) keyAndValue(t Type) {
	record := &p.record
	record.Kind, record.Type = KindKey, t
	if !p.knows(t) {
		return
	}
	record.RefusedBy |= typeRefusedBy[t]
	p.readKey()
	record.Value = p.value(t)
	if p.isEmpty(t) {
		record.Kind = KindEmptyKey
	}
}

// isEmpty reports whether the value just read is valid, but a collection that cannot exist without elements.
func (p *parser) isEmpty(t Type) bool {
	return p.record.Elements == 0 && p.ok() && p.fault == "" && t.Name() != "stream" && t != typeModule
}

func (p *parser) knows(t Type) bool {
	switch {
	case t == typeModuleOpaque:
		p.fail(Unsupported, "a module value of Redis 4.0's release candidates, which only its module can read")
	case !p.header.holds(t):
		p.fail(Unsupported, "unknown type or opcode "+strconv.Itoa(int(byte(t))))
	}
	return p.ok()
}

func (p *parser) readKey() {
	p.key = append(p.key[:0], p.name()...)
	p.record.Key, p.record.HasName = p.key, p.ok() && p.fault == ""
}

func (p *parser) opcode(op byte) {
	record := &p.record
	switch op {
	case EndMarker:
		record.Kind = KindEnd
		if p.header.HasChecksum() {
			record.Checksum = p.uint64()
		}
	case opSelect:
		record.Kind = KindSelect
		p.selectDatabase()
	case opSizeHint:
		record.Kind = KindSizeHint
		record.Elements, record.Expiring = int64(p.length()), int64(p.length())
	case opAux:
		record.Kind = KindAux
		p.readKey()
		record.Text = string(p.name())
		if !p.mayJump {
			p.preamble.noteAux(string(record.Key), record.Text)
		}
	case opTemplate:
		record.Kind = KindTemplate
		p.template()
	case opModuleAux:
		record.Kind = KindModuleAux
		record.Value = p.module()
	case opFunction:
		record.Kind = KindFunction
		p.function()
	case opFunctionEarly:
		record.Kind = KindEarlyFunction
		p.onlyIn(Redis70)
		p.earlyFunction()
	case opSlotInfo:
		record.Kind = KindSlot
		p.onlyIn(Redis74 | Redis86 | Redis88 | Valkey91)
		p.slot()
		p.length() // Keys.
		p.length() // Keys with an expiry.
	case opMetadata:
		record.Kind = KindSlot
		p.onlyIn(Valkey91)
		p.slotImport()
	}
}

func (p *parser) selectDatabase() {
	db := p.length()
	if db > math.MaxInt32 {
		p.fail(Malformed, "a database number is out of range")
	}
	if p.ok() {
		p.db, p.record.DB = int(db), int(db)
	}
}

func (p *parser) function() {
	source := p.name()
	if !bytes.HasPrefix(source, []byte("#!")) {
		p.invalid("a function library does not begin with #!")
	}
	p.record.Text = string(source)
	p.onlyIn(WithFunctions)
	p.onlyIn(LibraryLoadsIn(source))
}

// LibraryLoadsIn returns the servers whose Lua has the API that a function library registers through.
func LibraryLoadsIn(source []byte) Servers {
	// Only Valkey's Lua also calls the API "server".
	if bytes.Contains(source, []byte("server.register_function")) && !bytes.Contains(source, []byte("redis.register_function")) {
		return Valkey91
	}
	return AllServers
}

func (p *parser) earlyFunction() {
	p.readKey()
	p.skipString() // The engine.
	if hasDescription := p.length() != 0; hasDescription {
		p.skipString()
	}
	p.record.Text = string(p.name())
}

func (p *parser) slot() {
	const slots = 16384
	if p.length() >= slots {
		p.fail(Malformed, "a slot number is out of range")
	}
}

func (p *parser) slotImport() {
	p.skipString() // The job.
	for n := p.count(); n > 0 && p.ok(); n-- {
		p.slot()
		p.slot()
	}
}
