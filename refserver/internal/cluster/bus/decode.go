package bus

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

// ErrMalformed is the cause of every error about a message's content.
var ErrMalformed = errors.New("malformed bus message")

const (
	// maxControlSize bounds every message but a publication. Gossip about all
	// of 16,384 nodes takes 1.7 MB.
	maxControlSize = 4 << 20
	// maxPublicationSize fits a payload of 1 GB, twice the default of proto-max-bulk-len.
	maxPublicationSize = 1<<30 + maxControlSize
	longestBan         = time.Hour
)

// Read reads one message. It takes memory as the bytes arrive, whatever length
// they claim. A message of an unknown type comes back with its header alone.
func Read(from io.Reader) (*Message, error) {
	const leadSize = 14 // up to and with the type
	lead := make([]byte, leadSize, headerSize+8*gossipSize+bytes.MinRead)
	if _, err := io.ReadFull(from, lead); err != nil {
		return nil, err
	}
	r := reader{rest: lead}
	signed, size, spoken := string(r.bytes(len(signature))) == signature, int64(r.uint32()), r.uint16()
	m := &Message{}
	m.Port, m.Type = r.uint16(), Type(r.uint16())
	limit := int64(maxControlSize)
	if m.Type == Publish || m.Type == PublishShard {
		limit = maxPublicationSize
	}
	switch {
	case !signed:
		return nil, fmt.Errorf("%w: it starts with %q, so the peer is no cluster node", ErrMalformed, lead[:len(signature)])
	case spoken != version:
		return nil, fmt.Errorf("%w: it has version %d, not %d", ErrMalformed, spoken, version)
	case size < headerSize || size > limit:
		return nil, fmt.Errorf("%w: a %s of %d bytes, outside %d to %d", ErrMalformed, m.Type, size, headerSize, limit)
	}

	rest := bytes.NewBuffer(lead[:0])
	if _, err := io.CopyN(rest, from, size-leadSize); err != nil {
		return nil, err
	}
	r = reader{rest: rest.Bytes()}
	r.message(m)
	if r.fault != "" {
		return nil, fmt.Errorf("%w: a %s with %s", ErrMalformed, m.Type, r.fault)
	}
	return m, nil
}

// reader takes fields off a message. After a fault, they are all zero.
type reader struct {
	rest  []byte
	fault string
}

func (r *reader) message(m *Message) {
	gossipCount := r.uint16()
	m.CurrentEpoch, m.ConfigEpoch, m.Offset = r.uint64(), r.uint64(), int64(r.uint64())
	m.Sender, m.Slots = r.id(), r.slots()
	m.PrimaryID = r.text(idSize)
	r.require(m.PrimaryID == "" || ValidID(m.PrimaryID), "a bad node ID")
	m.IP = r.ip()
	extensionCount := r.uint16()
	r.bytes(reservedSize)
	m.OtherPort, m.BusPort, m.Flags = r.uint16(), r.uint16(), Flags(r.uint16())
	state := r.fixed(4)
	m.ClusterDown = state[0] != 0
	m.Paused, m.Forced, m.Extensible = state[1]&pausedBit != 0, state[1]&forcedBit != 0, state[1]&extensibleBit != 0

	switch m.Type {
	case Ping, Pong, Meet:
		for i := 0; i < gossipCount && r.fault == ""; i++ {
			m.Gossip = append(m.Gossip, r.gossip())
		}
		for i := 0; i < extensionCount && r.fault == ""; i++ {
			r.extension(&m.Extensions)
		}
	case Fail:
		m.FailedID = r.id()
	case Update:
		m.Claim = &Claim{Epoch: r.uint64(), Owner: r.id(), Slots: r.slots()}
	case Publish, PublishShard:
		channelSize, payloadSize := r.uint32(), r.uint32()
		m.Channel, m.Payload = r.bytes(int(channelSize)), r.bytes(int(payloadSize))
	case VoteRequest, Vote, Handover:
	default:
		return
	}
	r.require(len(r.rest) == 0, "bytes after its end")
}

func (r *reader) gossip() Gossip {
	g := Gossip{ID: r.id(), PingSent: r.uint32(), PongReceived: r.uint32()}
	g.IP, g.Port, g.BusPort = r.ip(), r.uint16(), r.uint16()
	g.Flags, g.OtherPort = Flags(r.uint16()), r.uint16()
	r.bytes(2)
	return g
}

// extension skips the kinds that later versions of Redis and Valkey have added.
func (r *reader) extension(into *Extensions) {
	size, kind := int(r.uint32()), r.uint16()
	r.bytes(2)
	r.require(size%8 == 0, "an unaligned extension")
	content := reader{rest: r.bytes(size - extensionHeaderSize)}
	switch kind {
	case hostnameExtension:
		into.Hostname = content.name()
	case nicknameExtension:
		into.Nickname = content.name()
	case banExtension:
		id, seconds := content.id(), min(content.uint64(), uint64(longestBan/time.Second))
		into.Bans = append(into.Bans, Ban{id, time.Duration(seconds) * time.Second})
	case shardExtension:
		into.Shard = content.id()
	}
	r.require(content.fault == "", content.fault)
}

func (r *reader) require(sound bool, fault string) {
	if !sound && r.fault == "" {
		r.rest, r.fault = nil, fault
	}
}

func (r *reader) bytes(size int) []byte {
	r.require(0 <= size && size <= len(r.rest), "a part that runs past its end")
	if r.fault != "" {
		return nil
	}
	field := r.rest[:size]
	r.rest = r.rest[size:]
	return field
}

// fixed is bytes for a size that the format sets, and always returns so many.
func (r *reader) fixed(size int) []byte {
	if field := r.bytes(size); field != nil {
		return field
	}
	return make([]byte, size)
}

func (r *reader) uint16() int    { return int(binary.BigEndian.Uint16(r.fixed(2))) }
func (r *reader) uint32() uint32 { return binary.BigEndian.Uint32(r.fixed(4)) }
func (r *reader) uint64() uint64 { return binary.BigEndian.Uint64(r.fixed(8)) }
func (r *reader) slots() SlotSet { return SlotSet(r.fixed(len(SlotSet{}))) }

func (r *reader) text(size int) string {
	text, _, _ := bytes.Cut(r.bytes(size), []byte{0})
	return string(text)
}

func (r *reader) id() string {
	id := r.text(idSize)
	r.require(ValidID(id), "a bad node ID")
	return id
}

func (r *reader) ip() string {
	ip := r.text(ipSize)
	r.require(ValidIP(ip), "a bad address")
	return ip
}

// name drops a name that would break a line of nodes.conf. Redis allows a few
// such, so it is no reason to turn the node away.
func (r *reader) name() string {
	if name := r.text(len(r.rest)); ValidName(name) {
		return name
	}
	return ""
}
