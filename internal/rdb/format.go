// Package rdb reads every version of the RDB format, validating it in depth, and writes version 9 and later.
//
// A file is a nine-byte header, records, an end marker and a checksum:
//
//	"REDIS0011" | aux... | function... | (select, size hint, key...)... | 0xFF | CRC-64
//	key:  [expiry] [idle time | frequency] [metadata] type name value
//
// A [Decoder] reads a stream and builds values. A [Scanner] validates a file at any offset and builds none.
package rdb

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	// Version is the version that an [Encoder] writes by default.
	Version = 11
	// LatestVersion is that of Redis 8.8, and the highest that an [Encoder] can write.
	LatestVersion = 14
	// HeaderSize is the offset of the first record.
	HeaderSize = 9
	// EndMarker is the byte between the last record and the checksum.
	EndMarker = 0xff

	// SizeHintVersion is the first version in which a size hint follows each select.
	SizeHintVersion = 7

	metadataVersion = 13
	templateVersion = 15
	newestRedis     = 15
	valkeyVersion   = 80
	pathHashVersion = 81
	newestValkey    = 81
	// forkVersion is the version that KeyDB and Dragonfly write, whatever their files hold.
	forkVersion = 9
)

// Header is the first nine bytes of a file. The zero Header stands for one that was lost: it reads every
// type that a released server has written.
type Header struct {
	Valkey  bool
	Version int
}

// ParseHeader reads the header at the start of data. A version that is too new comes back with an error.
func ParseHeader(data []byte) (Header, error) {
	if len(data) < HeaderSize {
		return Header{}, &Error{Problem: Truncated, Offset: int64(len(data)), Reason: "the file ends inside the header"}
	}
	digits, isRedis := strings.CutPrefix(string(data[:HeaderSize]), "REDIS")
	digits, isValkey := strings.CutPrefix(digits, "VALKEY")
	version, err := strconv.ParseUint(digits, 10, 16)
	if !isRedis && !isValkey || err != nil || version == 0 {
		return Header{}, &Error{Problem: Malformed, Reason: "no RDB header"}
	}
	header := Header{Valkey: isValkey, Version: int(version)}
	if isValkey && (version < valkeyVersion || version > newestValkey) || isRedis && version > newestRedis {
		return header, &Error{Problem: Unsupported, Reason: header.String() + " is not a version that respgauge reads"}
	}
	return header, nil
}

// Append appends the header's nine bytes to dst.
func (h Header) Append(dst []byte) []byte {
	if h.Valkey {
		return fmt.Appendf(dst, "VALKEY%03d", h.Version)
	}
	return fmt.Appendf(dst, "REDIS%04d", h.Version)
}

// HasChecksum reports whether eight bytes follow the end marker.
func (h Header) HasChecksum() bool {
	return h.Version >= 5 || h.Version == 0
}

func (h Header) String() string {
	if h.Valkey {
		return fmt.Sprintf("Valkey RDB %d", h.Version)
	}
	return fmt.Sprintf("RDB %d", h.Version)
}

// hasTemplates reports whether the file may hold hashes that share their field names.
func (h Header) hasTemplates() bool {
	return !h.Valkey && (h.Version >= templateVersion || h.Version == 0)
}

// Type says how a value is stored. Its low byte is the one in the file. Vendors give the same bytes
// different meanings, so their own types have higher bits too.
type Type uint16

const (
	typeString           Type = 0
	typeList             Type = 1
	typeSet              Type = 2
	typeZSetText         Type = 3
	typeHash             Type = 4
	typeZSet             Type = 5
	typeModuleOpaque     Type = 6
	typeModule           Type = 7
	typeHashZipmap       Type = 9
	typeListZiplist      Type = 10
	typeSetIntset        Type = 11
	typeZSetZiplist      Type = 12
	typeHashZiplist      Type = 13
	typeListZiplists     Type = 14
	typeStream           Type = 15
	typeHashListpack     Type = 16
	typeZSetListpack     Type = 17
	typeListListpacks    Type = 18
	typeStreamCounters   Type = 19
	typeSetListpack      Type = 20
	typeStreamActivity   Type = 21
	typeHashTTLEarly     Type = 22 // Valkey gives this number to a layout of its own.
	typeHashPackTTLEarly Type = 23
	typeHashTTL          Type = 24
	typeHashPackTTL      Type = 25
	typeStreamProducers  Type = 26
	typeStreamNacks      Type = 27
	typeArray            Type = 28
	typeHashPackNamed    Type = 29
	typeHashPackTemplate Type = 30
	typeHashNamed        Type = 31
	typeHashTemplate     Type = 32

	keyDBTypes    Type = 1 << 8
	typeKeyDBCron      = keyDBTypes + 64

	dragonflyTypes           Type = 2 << 8
	typeDragonflyHashTTL          = dragonflyTypes + 22
	typeDragonflyJSON             = dragonflyTypes + 30
	typeDragonflyHashSeconds      = dragonflyTypes + 31
	typeDragonflySetSeconds       = dragonflyTypes + 32

	valkeyTypes        Type = 3 << 8
	typeValkeyPathHash      = valkeyTypes + 23
)

var types = [...]struct {
	name  string
	since int
}{
	typeString: {"string", 1}, typeModule: {"module", 8}, typeArray: {"array", 14},

	typeList: {"list", 1}, typeListZiplist: {"list", 2}, typeListZiplists: {"list", 7}, typeListListpacks: {"list", 10},

	typeSet: {"set", 1}, typeSetIntset: {"set", 2}, typeSetListpack: {"set", 11},

	typeZSetText: {"zset", 1}, typeZSetZiplist: {"zset", 2}, typeZSet: {"zset", 8}, typeZSetListpack: {"zset", 10},

	typeHash: {"hash", 1}, typeHashZipmap: {"hash", 2}, typeHashZiplist: {"hash", 4}, typeHashListpack: {"hash", 10},
	typeHashTTLEarly: {"hash", valkeyVersion}, typeHashPackTTLEarly: {"hash", 12},
	typeHashTTL: {"hash", 12}, typeHashPackTTL: {"hash", 12},

	typeStream: {"stream", 9}, typeStreamCounters: {"stream", 10}, typeStreamActivity: {"stream", 11},
	typeStreamProducers: {"stream", 13}, typeStreamNacks: {"stream", 14},

	typeHashPackNamed: {"hash", templateVersion}, typeHashPackTemplate: {"hash", templateVersion},
	typeHashNamed: {"hash", templateVersion}, typeHashTemplate: {"hash", templateVersion},

	typeKeyDBCron: {"cron", forkVersion}, typeValkeyPathHash: {"pathhash", pathHashVersion},
	typeDragonflyHashTTL: {"hash", forkVersion}, typeDragonflyHashSeconds: {"hash", forkVersion},
	typeDragonflyJSON: {"ReJSON-RL", forkVersion}, typeDragonflySetSeconds: {"set", forkVersion},
}

// Name returns what the TYPE command calls the type, or "module". It is empty for an unknown type.
func (t Type) Name() string {
	if int(t) >= len(types) {
		return ""
	}
	return types[t].name
}

// Since returns the oldest released header whose files hold the type, which must be a known one.
func (t Type) Since() Header {
	return Header{Valkey: types[t].since >= valkeyVersion, Version: types[t].since}
}

// IsPacked reports whether values of the type repeat their own sizes, so that other bytes do not pass for one.
func (t Type) IsPacked() bool {
	switch t {
	case typeListZiplist, typeListZiplists, typeSetIntset, typeSetListpack, typeZSetZiplist, typeZSetListpack,
		typeHashZiplist, typeHashListpack, typeHashPackTTL, typeListListpacks, typeHashPackNamed, typeHashPackTemplate:
		return true
	}
	return false
}

// Opcodes stand where a type byte can.
const (
	opKeyFlags      = 220 // Only in Dragonfly.
	opTemplate      = 242
	opMetadata      = 243 // In Valkey, a slot import.
	opSlotInfo      = 244
	opFunction      = 245
	opFunctionEarly = 246
	opModuleAux     = 247
	opIdle          = 248
	opFrequency     = 249
	opAux           = 250
	opSizeHint      = 251
	opExpiry        = 252
	opExpirySeconds = 253
	opSelect        = 254
)

// CanStartRecord reports whether b is a type or opcode that a file with this header may hold.
func (h Header) CanStartRecord(b byte) bool {
	switch b {
	case opExpirySeconds:
		return h.Version == 1 || h.Version == 2
	case opMetadata:
		return h.Version >= metadataVersion
	case opTemplate:
		return h.hasTemplates()
	}
	isForks := b == opKeyFlags || (keyDBTypes+Type(b)).Name() != "" || (dragonflyTypes+Type(b)).Name() != ""
	return b >= opMetadata || h.holds(Type(b)) || h.holds(valkeyTypes+Type(b)) || h.Version == forkVersion && isForks
}

// holds reports whether a type has its meaning under this header. A type that is merely newer than the
// header does, since servers load it and Dragonfly writes it.
func (h Header) holds(t Type) bool {
	switch {
	case t.Name() == "":
		return false
	case t >= valkeyTypes:
		return h.Valkey && h.Version >= t.Since().Version
	case t >= keyDBTypes:
		return h.Version == forkVersion
	case t >= typeHashPackNamed:
		return h.hasTemplates()
	}
	return !h.Valkey || t <= typeHashTTLEarly
}

// The first byte of a length or string: two bits of form, then a small length or one of these.
const (
	length14    = 0x40
	length32    = 0x80
	length64    = 0x81
	stringInt8  = 0xc0
	stringInt16 = 0xc1
	stringInt32 = 0xc2
	stringLZF   = 0xc3
)

// What a node of a list holds.
const (
	nodePlain  = 1
	nodePacked = 2
)
