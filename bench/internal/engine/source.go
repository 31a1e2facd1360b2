package engine

import "time"

// Request is one operation in flight. An operation may take several round
// trips, which are timed as one. A Request holds no pointer, so a queue of
// them costs the garbage collector nothing.
type Request struct {
	// Key, Salt, Memo and Step mean what the Source wants them to.
	Key  uint64
	Salt uint64
	Memo [2]uint64
	// Due is when the operation should have begun, in nanoseconds into the run.
	Due int64
	// Wait holds back the next round trip.
	Wait time.Duration

	began    int64 // when the operation was issued
	progress int64 // when its current round trip was

	// Client is the client's number within its thread.
	Client int32
	// Extra is the number of replies beyond one that the round trip brings.
	Extra     int32
	Operation uint16
	Step      uint16
	// Upkeep marks work that keeps the data in shape. It is neither timed nor
	// counted as an operation.
	Upkeep bool
	// Optional says that nothing relies on this operation, so that a closed loop
	// may draw another in its place while its node is stalled.
	Optional bool
	// InTransaction marks a request that must follow the one before it on the
	// same connection, as those after a MULTI must.
	InTransaction bool

	// detached says that its client does not wait for it.
	detached bool
	asking   bool
	hops     uint8
}

// Span returns, while a reply is judged, two times between which the server ran
// the operation so far. They are nanoseconds into the run.
func (r *Request) Span() (issued, answered int64) {
	return r.began, r.progress
}

// Verdict is what a Source makes of a reply.
type Verdict uint8

// The verdicts.
const (
	// Correct ends the operation.
	Correct Verdict = iota
	// Miss is a correct reply which says that the data was not there.
	Miss
	// Lost is a miss on data that was written, and that only eviction may remove.
	Lost
	// Wrong is a reply of the wrong type or content.
	Wrong
	// Stale is a value that an acknowledged write should have replaced.
	Stale
	// Refused is a reply with an error inside it.
	Refused
	// Continue asks for another round trip, for which Request has been set up.
	Continue
)

// Source makes and judges one thread's requests.
type Source interface {
	// Next fills in a new request, or reports that its client has no more.
	Next(r *Request) bool
	// Append appends the current round trip. After a redirect it is called
	// again, and must append the same.
	Append(dst []byte, r *Request) []byte
	// Slot returns the round trip's cluster slot, or -1 if any node will do.
	Slot(r *Request) int
	// Judge receives the round trip's replies, none of which is an error.
	Judge(r *Request, replies []byte) Verdict
	// Missed says whether a Miss is in fact Lost. It is apart from Judge so that
	// hits pay nothing for it.
	Missed(r *Request) Verdict
	// Abandon says that an operation ended without a correct reply, or was not sent.
	Abandon(r *Request)
}

// Listener is a connection that receives the messages that operations send.
// Where there are listeners, latency runs until a message is delivered.
type Listener struct {
	// Slot is the cluster slot whose node it connects to.
	Slot int
	// Greeting, such as SUBSCRIBE, is sent and answered once.
	Greeting []byte
	// Ask, such as BLPOP, is sent for each message.
	Ask []byte
	// Broadcast says that each listener gets each message. Otherwise one does.
	Broadcast bool
	// Open checks a message, and returns the Due of the request that sent it.
	Open func(message []byte) (due int64, ok bool)
}
