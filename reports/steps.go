package reports

import (
	"slices"
	"time"
)

// Step is one thing that was done on the way to a fault. It has one of Requests,
// Bytes, Close, Wait and Remark, or else only reads.
type Step struct {
	// Connection counts from 1, and is 0 for a step that concerns none. Each starts in RESP2.
	Connection int
	// Requests go out in one write. Each is a list of words.
	Requests [][]string
	// Bytes are written as they stand.
	Bytes string
	// Reads is how many replies and pushes the connection reads before the next step.
	Reads int
	Close bool
	Wait  time.Duration
	// Remark tells of what no client can do, such as killing the server.
	Remark string
}

// Steps are the whole way to a fault, for a program to follow. A repro is the same for people.
type Steps []Step

// Connections returns the highest number of a connection.
func (s Steps) Connections() int {
	if len(s) == 0 {
		return 0
	}
	return slices.MaxFunc(s, func(a, b Step) int { return a.Connection - b.Connection }).Connection
}
