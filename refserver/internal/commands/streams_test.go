package commands

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

func TestAutomaticIdentifierIsRediss(t *testing.T) {
	// This is what Redis 8.8 has in the DUMP after XADD x IDMPAUTO p * f v g w.
	const want = "845d09935adce8c49c7b239550de2bcd"
	if got := hex.EncodeToString(identifierOf([][]byte{{'g'}, {'w'}, {'f'}, {'v'}})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMessagesAreForgottenAndFreedInTime(t *testing.T) {
	h := newHarness(t)
	first := h.do("XADD x IDMP q i * f v; XADD x IDMP p i * f v").Text
	h.advance(90 * time.Second)
	if again := h.do("XADD x IDMP p i * f v").Text; again != first {
		t.Errorf("the message became %s and %s", first, again)
	}
	h.advance(10 * time.Second)
	if tracked := h.do("XINFO STREAM x").Field("iids-tracked").Int; tracked != 0 {
		t.Errorf("%d messages are remembered after their time", tracked)
	}
	if again := h.do("XADD x IDMP p i * f v").Text; again == first {
		t.Error("the message was refused after its time")
	}
	item, _ := h.server.Keys.DBs()[0].Peek([]byte("x"))
	stored, _ := rdbvalue.Encode(item)
	if stream, _ := stored.(*rdb.Stream); len(stream.Idempotence.Sent) != 1 {
		t.Errorf("the stream holds %v, want only the last message", stream.Idempotence.Sent)
	}
}

func TestReplayAddsWhatThePrimaryAdded(t *testing.T) {
	h := newHarness(t)
	for _, id := range []string{"9000000000000-1", "*", "9000000000000-2"} {
		request := [][]byte{[]byte("XADD"), {'x'}, []byte("IDMP"), {'p'}, {'i'}, []byte(id), {'f'}, {'v'}}
		if err := h.client.Replay(request); err != nil {
			t.Fatal(err)
		}
	}
	info := h.do("XINFO STREAM x")
	if info.Field("length").Int != 2 || info.Field("iids-tracked").Int != 1 || info.Field("iids-duplicates").Int != 1 {
		t.Errorf("got %v, want two entries, one message and one duplicate", info)
	}
}

func TestAStreamIsSavedInTheOldestVersionThatHoldsIt(t *testing.T) {
	for script, want := range map[string]int{
		"XACKDEL x g IDS 1 1":                          11,
		"XNACK x g FAIL IDS 1 1; XAUTOCLAIM x g c 0 0": 11,
		"XADD x IDMP p i * f v":                        13,
		"XCFGSET x IDMP-MAXSIZE 5":                     13,
		"XNACK x g FAIL IDS 1 1":                       14,
	} {
		h := newHarness(t)
		payload := h.do("XADD x 1 f v; XGROUP CREATE x g 0; XREADGROUP GROUP g c STREAMS x >; " + script + "; DUMP x").Text
		snapshot := h.server.Keys.Snapshot()
		file, dump := rdbvalue.Format(snapshot).Version, int(payload[len(payload)-rdb.ChecksumSize-2])
		if file != want || dump != want {
			t.Errorf("after %s, a file has version %d and a payload %d, want %d", script, file, dump, want)
		}
		snapshot.Release()
	}
}
