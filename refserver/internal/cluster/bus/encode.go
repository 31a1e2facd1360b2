package bus

import (
	"encoding/binary"
	"time"
)

// Numbers are big-endian, and texts are padded with NULs. The header is:
//
//	 0  "RCmb"           16  current epoch    2168  IP [46]
//	 4  total length     24  config epoch     2214  extension count
//	 8  version, 1       32  offset           2246  other port
//	10  port             40  sender [40]      2248  bus port
//	12  type             80  slots [2048]     2250  node flags
//	14  gossip count   2128  primary [40]     2252  down, message flags
//
// A body follows at 2256:
//
//	heartbeat  gossip entries of 104 bytes, then extensions
//	gossip     ID, ping, pong, IP, port, bus port, flags, other port, 2 unused
//	extension  length, kind, 2 unused, content padded to a multiple of 8
//	Fail       ID
//	Update     epoch, ID, slots
//	Publish    channel length, payload length, channel, payload
const (
	signature = "RCmb"
	version   = 1

	headerSize          = 2256
	idSize              = 40
	ipSize              = 46
	reservedSize        = 30
	gossipSize          = 104
	extensionHeaderSize = 8
)

// The kinds of extension.
const (
	hostnameExtension = iota
	nicknameExtension
	banExtension
	shardExtension
)

// The message flags.
const (
	pausedBit = 1 << iota
	forcedBit
	extensibleBit
)

// Encode returns the message as it is sent.
func (m *Message) Encode() []byte {
	extensions, extensionCount := m.encodeExtensions()
	w := make(writer, 0, headerSize+len(m.Gossip)*gossipSize+len(extensions)+8+len(m.Channel)+len(m.Payload))
	w.text(signature, len(signature))
	w.uint32(0) // the length, known at the end
	w.uint16(version, m.Port, int(m.Type), len(m.Gossip))
	w.uint64(m.CurrentEpoch, m.ConfigEpoch, uint64(m.Offset))
	w.text(m.Sender, idSize)
	w = append(w, m.Slots[:]...)
	w.text(m.PrimaryID, idSize)
	w.text(m.IP, ipSize)
	w.uint16(extensionCount)
	w.text("", reservedSize)
	w.uint16(m.OtherPort, m.BusPort, int(m.Flags))
	w = append(w, bit(m.ClusterDown, 1), bit(m.Paused, pausedBit)|bit(m.Forced, forcedBit)|bit(m.Extensible, extensibleBit), 0, 0)

	switch m.Type {
	case Ping, Pong, Meet:
		for _, g := range m.Gossip {
			w.text(g.ID, idSize)
			w.uint32(g.PingSent, g.PongReceived)
			w.text(g.IP, ipSize)
			w.uint16(g.Port, g.BusPort, int(g.Flags), g.OtherPort, 0)
		}
		w = append(w, extensions...)
	case Fail:
		w.text(m.FailedID, idSize)
	case Update:
		w.uint64(m.Claim.Epoch)
		w.text(m.Claim.Owner, idSize)
		w = append(w, m.Claim.Slots[:]...)
	case Publish, PublishShard:
		w.uint32(uint32(len(m.Channel)), uint32(len(m.Payload)))
		w = append(append(w, m.Channel...), m.Payload...)
	default: // The header says it all.
	}
	binary.BigEndian.PutUint32(w[len(signature):], uint32(len(w)))
	return w
}

func (e *Extensions) encodeExtensions() (w writer, count int) {
	add := func(kind int, content string) {
		padded := (len(content) + 7) &^ 7
		w.uint32(uint32(extensionHeaderSize + padded))
		w.uint16(kind, 0)
		w.text(content, padded)
		count++
	}
	if e.Hostname != "" {
		add(hostnameExtension, e.Hostname+"\x00")
	}
	if e.Nickname != "" {
		add(nicknameExtension, e.Nickname+"\x00")
	}
	for _, ban := range e.Bans {
		add(banExtension, string(binary.BigEndian.AppendUint64([]byte(ban.ID), uint64(ban.For/time.Second))))
	}
	if e.Shard != "" {
		add(shardExtension, e.Shard)
	}
	return w, count
}

func bit(set bool, value byte) byte {
	if set {
		return value
	}
	return 0
}

type writer []byte

func (w *writer) text(text string, size int) {
	*w = append(append(*w, text...), make([]byte, size-len(text))...)
}

func (w *writer) uint16(numbers ...int) {
	for _, n := range numbers {
		*w = binary.BigEndian.AppendUint16(*w, uint16(n))
	}
}

func (w *writer) uint32(numbers ...uint32) {
	for _, n := range numbers {
		*w = binary.BigEndian.AppendUint32(*w, n)
	}
}

func (w *writer) uint64(numbers ...uint64) {
	for _, n := range numbers {
		*w = binary.BigEndian.AppendUint64(*w, n)
	}
}
