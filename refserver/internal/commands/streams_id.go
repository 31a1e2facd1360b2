package commands

import (
	"bytes"
	"math"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

const errStreamID = engine.Error("ERR Invalid stream ID specified as stream command argument")

// parseID reads the ID of an entry. A time alone has the sequence number zero.
func parseID(arg []byte) (value.StreamID, error) {
	return parseIDWith(arg, 0)
}

func parseIDWith(arg []byte, defaultSeq uint64) (value.StreamID, error) {
	id, valid := value.ParseStreamID(arg, defaultSeq)
	if !valid {
		return id, errStreamID
	}
	return id, nil
}

// parseIDOrEnd also takes "-" and "+", for the least and the greatest ID.
func parseIDOrEnd(arg []byte, defaultSeq uint64) (value.StreamID, error) {
	switch string(arg) {
	case "-":
		return value.StreamID{}, nil
	case "+":
		return value.MaxStreamID, nil
	}
	return parseIDWith(arg, defaultSeq)
}

// parseIDRange reads two ends, of which "(" makes either exclusive, and returns inclusive ones.
func parseIDRange(low, high []byte) (first, last value.StreamID, err error) {
	if first, err = parseRangeStart(low); err == nil {
		last, err = parseRangeEnd(high, math.MaxUint64, value.StreamID.Previous, "end")
	}
	return first, last, err
}

func parseRangeStart(arg []byte) (value.StreamID, error) {
	return parseRangeEnd(arg, 0, value.StreamID.Next, "start")
}

func parseRangeEnd(arg []byte, defaultSeq uint64, inward func(value.StreamID) (value.StreamID, bool), name string) (value.StreamID, error) {
	text, exclusive := bytes.CutPrefix(arg, []byte("("))
	if !exclusive {
		return parseIDOrEnd(arg, defaultSeq)
	}
	id, err := parseIDWith(text, defaultSeq)
	if err != nil {
		return id, err
	}
	id, exists := inward(id)
	if !exists {
		return id, engine.Errorf("invalid %s ID for the interval", name)
	}
	return id, nil
}

func parseIDs(args [][]byte) (ids []value.StreamID, err error) {
	ids = make([]value.StreamID, len(args))
	for i, arg := range args {
		if ids[i], err = parseID(arg); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// countIDs acts on each of a list of IDs, unless any is invalid, and counts those for which act is true.
func countIDs(args [][]byte, act func(value.StreamID) bool) (count int, err error) {
	ids, err := parseIDs(args)
	for _, id := range ids {
		if act(id) {
			count++
		}
	}
	return count, err
}

// newID is the ID that XADD was given: "*", "time-*", or all of it.
type newID struct {
	value.StreamID
	autoTime, autoSeq bool
}

func parseNewID(arg []byte) (id newID, err error) {
	if string(arg) == "*" {
		return newID{autoTime: true}, nil
	}
	arg, id.autoSeq = bytes.CutSuffix(arg, []byte("-*"))
	if id.autoSeq && bytes.ContainsRune(arg, '-') {
		return id, errStreamID
	}
	id.StreamID, err = parseID(arg)
	return id, err
}

// after completes the ID of the entry that is to follow last.
func (id newID) after(last value.StreamID, now int64) (value.StreamID, error) {
	next, exists := last.Next()
	if id.autoTime {
		id.Time = uint64(now)
	}
	switch {
	case !exists:
		return next, engine.DataError("ERR The stream has exhausted the last possible ID, unable to add more items")
	case last.Before(id.StreamID):
		return id.StreamID, nil
	case id.autoTime, id.autoSeq && id.Time == next.Time:
		return next, nil
	}
	return next, engine.DataError("ERR The ID specified in XADD is equal or smaller than the target stream top item")
}

func replyID(r *engine.Reply, id value.StreamID) {
	var room [41]byte
	r.Bulk(id.Append(room[:0]))
}
