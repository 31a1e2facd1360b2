package workload

import "time"

// Traffic counts the bytes and hits of a rotation's correct replies.
type Traffic struct {
	threads [][]Flow
}

// Flow is the traffic of one operation.
type Flow struct {
	// Hits and Misses count keys, of which one request may ask for many.
	Hits, Misses int64
	// Seconds has the requests by the second in which they were sent.
	Seconds []Volume
}

// Volume is a number of requests, and their bytes each way.
type Volume struct {
	Requests, Sent, Received int64
}

// Add adds other to v.
func (v *Volume) Add(other Volume) {
	v.Requests += other.Requests
	v.Sent += other.Sent
	v.Received += other.Received
}

// enrol returns the counters of one more thread. A nil Traffic keeps none.
func (t *Traffic) enrol(operations int) []Flow {
	flows := make([]Flow, operations)
	if t != nil {
		t.threads = append(t.threads, flows)
	}
	return flows
}

// Of returns an operation's traffic over all threads, once they have stopped.
func (t *Traffic) Of(operation int) Flow {
	var sum Flow
	for _, flows := range t.threads {
		sum.Merge(flows[operation])
	}
	return sum
}

// Merge adds other to f, second by second.
func (f *Flow) Merge(other Flow) {
	f.Hits += other.Hits
	f.Misses += other.Misses
	for i, volume := range other.Seconds {
		f.second(i).Add(volume)
	}
}

func (f *Flow) add(at time.Duration, sent, received int) {
	f.second(int(at / time.Second)).Add(Volume{1, int64(sent), int64(received)})
}

func (f *Flow) second(index int) *Volume {
	for len(f.Seconds) <= index {
		f.Seconds = append(f.Seconds, Volume{})
	}
	return &f.Seconds[index]
}
