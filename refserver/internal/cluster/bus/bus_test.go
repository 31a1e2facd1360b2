package bus

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func samples() []*Message {
	a, b := strings.Repeat("a", idSize), strings.Repeat("b", idSize)
	header := Header{
		Sender: a, Address: Address{"::1", 7000, 7001, 17000}, Flags: Replica | Myself, PrimaryID: b,
		CurrentEpoch: 1 << 40, ConfigEpoch: 7, Offset: 99, Paused: true, Extensible: true,
	}
	header.Slots.Add(16383)
	return []*Message{
		{
			Type: Meet, Header: header,
			Gossip:     []Gossip{{b, Address{"127.0.0.1", 1, 2, 3}, Primary | Suspected, 4, 5}},
			Extensions: Extensions{"eight.ch", "nick", b, []Ban{{a, time.Minute}}},
		},
		{Type: Fail, Header: header, FailedID: b},
		{Type: Update, Header: header, Claim: &Claim{b, 9, header.Slots}},
		{Type: PublishShard, Header: header, Channel: []byte("news"), Payload: []byte("\x00\r\n")},
		{Type: Vote, Header: header},
	}
}

func TestAMessageIsReadAsItWasWritten(t *testing.T) {
	for _, want := range samples() {
		if got, err := Read(bytes.NewReader(want.Encode())); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("a %s came back changed (error: %v)", want.Type, err)
		}
	}
}

func TestAMalformedMessageIsRefusedByName(t *testing.T) {
	const firstExtension = headerSize + gossipSize
	for cause, patch := range map[string]struct {
		at    int
		bytes string
	}{
		"no cluster node":     {0, "*1\r\n"},
		"outside 2256":        {4, "\x7f\x00\x00\x00"},
		"version 2":           {8, "\x00\x02"},
		"bad node ID":         {40, "a b"},
		"bad address":         {2168, "1\n2"},
		"bytes after its end": {2214, "\x00\x01"},
		"unaligned extension": {firstExtension, "\x00\x00\x00\x09"},
		"runs past its end":   {firstExtension, "\x00\x00\x00\x00"},
	} {
		wire := samples()[0].Encode()
		copy(wire[patch.at:], patch.bytes)
		if _, err := Read(bytes.NewReader(wire)); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestAClaimedLengthTakesNoMemory(t *testing.T) {
	wire := samples()[3].Encode()
	binary.BigEndian.PutUint32(wire[4:], maxPublicationSize)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(bytes.NewReader(wire))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, io.EOF) || taken > 1<<20 {
		t.Errorf("took %d bytes, and gave %v", taken, err)
	}
}

func TestSlotsFormRanges(t *testing.T) {
	var set SlotSet
	for _, slot := range []int{0, 7, 8, 9, 16383} {
		set.Add(slot)
	}
	if got, want := set.Ranges(), []Range{{0, 0}, {7, 9}, {16383, 16383}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, m := range samples() {
		f.Add(m.Encode())
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		first, err := Read(bytes.NewReader(wire))
		if err != nil {
			return
		}
		if second, err := Read(bytes.NewReader(first.Encode())); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("a %s changed when it was written again (error: %v)", first.Type, err)
		}
	})
}
