package durability

import (
	"strconv"
	"sync/atomic"

	"github.com/respgauge/respgauge/internal/resp"
)

// sharedKey counts the transactions of all writers.
const sharedKey = "transactions"

// writer is one client's numbered writes, whose effect tells how many of them a server holds. An
// even one is an INCR. An odd one is a transaction that changes three keys.
type writer struct {
	name string
	// sent and acknowledged count writes. promised is how many the server must hold after a kill.
	sent                   int64
	acknowledged, promised atomic.Int64
}

func (w *writer) singleKey() string { return w.name + ":single" }
func (w *writer) firstKey() string  { return w.name + ":first" }
func (w *writer) lastKey() string   { return w.name + ":last" }

// write sends the next write, and waits until it is acknowledged.
func (w *writer) write(conn *resp.Conn) error {
	requests := [][]string{{"INCR", w.singleKey()}}
	if w.sent%2 == 1 {
		requests = [][]string{
			{"MULTI"},
			{"INCR", w.firstKey()},
			{"INCR", sharedKey},
			{"RPUSH", w.lastKey(), strconv.FormatInt(w.sent, 10)},
			{"EXEC"},
		}
	}
	var wire []byte
	for _, request := range requests {
		wire = resp.AppendCommand(wire, request...)
	}
	w.sent++
	if _, err := conn.Write(wire); err != nil {
		return err
	}
	for range requests {
		reply, err := conn.Receive()
		if err == nil {
			err = reply.Err()
		}
		if err != nil {
			return err
		}
	}
	w.acknowledged.Store(w.sent)
	return nil
}

// resume goes on after the writes that a server holds.
func (w *writer) resume(held int64) {
	w.sent = held
	w.acknowledged.Store(held)
	w.promised.Store(held)
}
