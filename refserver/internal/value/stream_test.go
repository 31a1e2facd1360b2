package value

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

type streamModel struct {
	ids []StreamID
	// pending maps an ID to its consumer.
	pending map[StreamID]string
}

func TestStreamMatchesSlice(t *testing.T) {
	model[*Stream, streamModel]{
		create: func(limits *Limits) *Stream {
			limits.StreamNodeMaxEntries = 7
			s := NewStream(limits)
			group := s.AddGroup([]byte("g"), StreamID{}, Unknown)
			group.AddConsumer([]byte("a"), 0)
			group.AddConsumer([]byte("b"), 0)
			return s
		},
		empty: func() streamModel { return streamModel{pending: map[StreamID]string{}} },
		clone: func(m streamModel) streamModel { return streamModel{slices.Clone(m.ids), maps.Clone(m.pending)} },
		step:  stepStream,
		equal: streamEquals,
	}.run(t, 10, 1000)
}

func stepStream(random *rand.Rand, s *Stream, m streamModel, growing bool) streamModel {
	group := s.Group([]byte("g"))
	if growing || len(m.ids) == 0 {
		id := StreamID{s.LastID.Time + random.Uint64N(2), s.LastID.Seq + 1}
		s.Add(id, [][]byte{[]byte("id"), id.Append(nil)})
		m.ids = append(m.ids, id)
	}
	at := random.IntN(len(m.ids))
	switch id := m.ids[at]; {
	case growing:
		m.pending[id] = []string{"a", "b"}[random.IntN(2)]
		group.SetPending(Pending{ID: id, Consumer: m.pending[id]})
	case at < 10:
		s.Trim(Trim{ByID: at%2 == 0, MinID: id, MaxLen: int64(len(m.ids) - at)})
		m.ids = m.ids[at:]
	default:
		s.Delete(id)
		group.Ack(id)
		m.ids = slices.Delete(m.ids, at, at+1)
		delete(m.pending, id)
	}
	return m
}

func streamEquals(random *rand.Rand, s *Stream, m streamModel) bool {
	cut := StreamID{Time: random.Uint64N(s.LastID.Time + 1)}
	entries := slices.Collect(s.Range(StreamID{}, cut, true))
	slices.Reverse(entries)
	entries = slices.AppendSeq(entries, s.Range(StreamID{cut.Time, 1}, MaxStreamID, false))
	group := s.Group([]byte("g"))
	pending := map[StreamID]string{}
	for consumer := range group.Consumers() {
		for p := range group.PendingFrom(StreamID{}, consumer) {
			pending[p.ID] = consumer.Name
		}
	}
	return s.Len() == len(m.ids) && group.PendingCount() == len(m.pending) && maps.Equal(pending, m.pending) &&
		slices.EqualFunc(entries, m.ids, func(e Entry, id StreamID) bool { return e.ID == id && e.Fields[1] == id.String() })
}

func FuzzParseStreamID(f *testing.F) {
	f.Add([]byte("1526919030474-55"))
	f.Add([]byte("+07"))
	f.Fuzz(func(t *testing.T, text []byte) {
		id, ok := ParseStreamID(text, 0)
		if back, _ := ParseStreamID(id.Append(nil), 1); ok && back != id {
			t.Errorf("%q reads as %v and back as %v", text, id, back)
		}
	})
}
