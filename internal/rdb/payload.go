package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"sync"
)

// PayloadFooterSize is that of the 16-bit version and the checksum, which in a payload follow a type and
// a value, or function records.
const PayloadFooterSize = 2 + ChecksumSize

// ErrPayloadFooter says that a payload's checksum is wrong, or its version newer than the caller accepts.
// Apart from those of [RestoreFunctions], any other fault in a payload is an *[Error].
var ErrPayloadFooter = errors.New("the payload's version or checksum is wrong")

// The errors of [RestoreFunctions] for a record of another kind.
var (
	ErrNotFunction   = errors.New("the payload holds something other than functions")
	ErrPreGAFunction = errors.New("the payload holds a function in the format of a release candidate of Redis 7.0")
)

// Dump returns value as the DUMP command does, in the oldest version from [Version] on that holds it.
func Dump(value Value) ([]byte, error) {
	return dump(value, EncoderOptions{})
}

// DumpUncompressed is a quicker [Dump], for a payload that is neither stored nor sent.
func DumpUncompressed(value Value) ([]byte, error) {
	return dump(value, EncoderOptions{NoCompression: true})
}

func dump(value Value, options EncoderOptions) ([]byte, error) {
	options.Format.Version = max(Version, Oldest(value, false).Version)
	t, err := options.format().typeOf(value)
	if err != nil {
		return nil, err
	}
	return payload(func(e *Encoder) {
		e.options = options
		e.buf = append(e.buf, byte(t))
		e.value(t, value)
	}), nil
}

// DumpFunctions returns the sources of libraries as FUNCTION DUMP does.
func DumpFunctions(sources []string) []byte {
	return payload(func(e *Encoder) {
		for _, source := range sources {
			e.Function(source)
		}
	})
}

// encoders spares each payload the buffers and the compressor of a new one, which are far larger than most payloads.
var encoders = sync.Pool{New: func() any { return new(Encoder) }}

func payload(write func(*Encoder)) []byte {
	var out bytes.Buffer
	e, _ := encoders.Get().(*Encoder)
	*e = Encoder{out: &out, buf: e.buf, compressor: e.compressor, compressed: e.compressed}
	write(e)
	e.buf = binary.LittleEndian.AppendUint16(e.buf, uint16(e.options.format().Version))
	out.Grow(len(e.buf) + ChecksumSize)
	e.flush()
	whole := binary.LittleEndian.AppendUint64(out.Bytes(), e.sum)
	e.out = nil
	encoders.Put(e)
	return whole
}

func openPayload(payload []byte, maxVersion int) (*parser, error) {
	body := len(payload) - PayloadFooterSize
	if body < 0 {
		return nil, ErrPayloadFooter
	}
	version := int(binary.LittleEndian.Uint16(payload[body:]))
	// Zero stands for no checksum, which is how an atomic slot migration sends and logs its keys.
	sum := binary.LittleEndian.Uint64(payload[body+2:])
	if version > maxVersion || sum != 0 && sum != Checksum(0, payload[:body+2]) {
		return nil, ErrPayloadFooter
	}
	header := Header{Valkey: version >= valkeyVersion, Version: version}
	return &parser{window: bytesWindow(payload[:body]), header: header, building: true, seed: maphash.MakeSeed()}, nil
}

// Restore returns the value in a DUMP payload whose version is at most maxVersion.
func Restore(payload []byte, maxVersion int) (Value, error) {
	p, err := openPayload(payload, maxVersion)
	if err != nil {
		return nil, err
	}
	return p.payloadValue()
}

// RestorePacked is [Restore] with the values of [Decoder.KeepPacked].
func RestorePacked(payload []byte, maxVersion int) (Value, error) {
	p, err := openPayload(payload, maxVersion)
	if err != nil {
		return nil, err
	}
	p.keepPacked()
	return p.payloadValue()
}

func (p *parser) payloadValue() (Value, error) {
	var value Value
	if t := Type(p.byte()); p.knows(t) {
		value = p.value(t)
		if p.isEmpty(t) {
			p.invalid("the value is empty")
		}
	}
	if !p.ok() || p.fault != "" {
		return nil, p.failure()
	}
	return value, nil
}

// RestoreFunctions returns the sources in a FUNCTION DUMP payload whose version is at most maxVersion.
func RestoreFunctions(payload []byte, maxVersion int) ([]string, error) {
	p, err := openPayload(payload, maxVersion)
	if err != nil {
		return nil, err
	}
	var sources []string
	for p.offset() < p.limit && p.ok() {
		switch p.byte() {
		case opFunction:
			sources = append(sources, string(p.string()))
		case opFunctionEarly:
			return nil, ErrPreGAFunction
		default:
			return nil, ErrNotFunction
		}
	}
	if !p.ok() || p.fault != "" {
		return nil, p.failure()
	}
	return sources, nil
}
