package engine

import (
	"bytes"

	"github.com/respgauge/respgauge/internal/resp"
)

// framer finds where replies end.
type framer struct {
	// latest is a copy of the latest array. Reads of one collection get the same
	// again and again, and comparing with it costs a fiftieth of parsing.
	latest []byte
}

// size returns that of the reply at the start of data, or 0 until all has arrived.
func (f *framer) size(data []byte) (int, error) {
	if size := shortReply(data); size > 0 {
		return size, nil
	}
	if kind := resp.Kind(data[0]); kind != resp.Array && kind != resp.Set && kind != resp.Map {
		return resp.Scan(data)
	}
	if len(data) < len(f.latest) && bytes.HasPrefix(f.latest, data) {
		return 0, nil
	}
	if len(f.latest) > 0 && bytes.HasPrefix(data, f.latest) {
		return len(f.latest), nil
	}
	// Keeping more would double the memory that a huge reply takes.
	const longestKept = 4 << 20
	size, err := resp.Scan(data)
	if size > 0 && size <= longestKept {
		f.latest = append(f.latest[:0], data[:size]...)
	}
	return size, err
}

// shortReply returns the size of an OK, a whole number or a string under 100 bytes
// at the start of data, and otherwise 0. These are most replies, and need no search.
func shortReply(data []byte) int {
	if len(data) < len(":0\r\n") {
		return 0
	}
	switch resp.Kind(data[0]) {
	case resp.Status:
		if len(data) >= 5 && string(data[:5]) == "+OK\r\n" {
			return 5
		}
	case resp.Int:
		end := 1
		for end < len(data)-2 && data[end]-'0' <= 9 {
			end++
		}
		if string(data[end:end+2]) == "\r\n" {
			return end + 2
		}
	case resp.Bulk:
		length := int(data[1] - '0')
		header := 4
		if second := data[2] - '0'; second <= 9 && length > 0 {
			length = length*10 + int(second)
			header = 5
		}
		size := header + length + 2
		if data[1]-'0' <= 9 && size <= len(data) && string(data[header-2:header]) == "\r\n" && string(data[size-2:size]) == "\r\n" {
			return size
		}
	}
	return 0
}

// frameAll frames a round trip of several replies, and picks out the first
// error. The size is 0 until all have arrived.
func frameAll(data []byte, r *Request) (replies, refusal []byte, size int, err error) {
	first := int32(0)
	if r.asking {
		first = -1
	}
	start := 0
	for i := first; i <= r.Extra; i++ {
		n, err := resp.Scan(data[size:])
		if n == 0 {
			return nil, nil, 0, err
		}
		if refusal == nil && isError(data[size:]) {
			refusal = data[size : size+n]
		}
		size += n
		if i < 0 {
			start = size
		}
	}
	return data[start:size], refusal, size, nil
}

func isError(reply []byte) bool {
	return resp.Kind(reply[0]) == resp.Error || resp.Kind(reply[0]) == resp.BulkError
}
