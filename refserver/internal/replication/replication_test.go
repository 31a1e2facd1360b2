package replication

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestBacklogHoldsTheEndOfTheStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b := &backlog{size: 50}
	var kept []byte
	for range 20_000 {
		if random.IntN(20) == 0 {
			b.resize(1 + random.IntN(100))
		} else {
			data := make([]byte, random.IntN(1+random.IntN(150)))
			for i := range data {
				data[i] = byte(random.Uint32())
			}
			b.add(data)
			kept = append(kept, data...)
		}
		kept = kept[max(len(kept)-b.size, 0):]
		n := random.IntN(len(kept) + 1)
		if b.len() != len(kept) || !bytes.Equal(b.last(n), kept[len(kept)-n:]) {
			t.Fatalf("the last %d of %x are not %x", n, kept, b.last(n))
		}
	}
}

func FuzzParseAnswer(f *testing.F) {
	for _, reply := range []string{"+CONTINUE", "+CONTINUE " + noID, "+FULLRESYNC " + noID + " 7", "-LOADING"} {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		a, err := parseAnswer(reply)
		isSound := a.offset >= 0 && a.isFull == strings.HasPrefix(reply, "+FULLRESYNC ") &&
			(len(a.id) == len(noID) || reply == "+CONTINUE")
		if err == nil && !isSound {
			t.Fatalf("%q gave %+v", reply, a)
		}
	})
}
