package rdb

import (
	"github.com/respgauge/respgauge/internal/lzf"
	"github.com/respgauge/respgauge/internal/packed"
)

// This file has a Scanner's short cuts. Each takes only what is plainly valid, and leaves the rest to the parser.

// SkimStrings passes over the plainest and commonest records, several times as fast as Next: string keys with
// a short name and a value of under 16 KiB, and at most an expiry before them. It shows visit each
// name, and returns the offset of the first other record, or of the first that is not in memory yet.
func (s *Scanner) SkimStrings(visit func(name []byte, hasExpiry bool)) int64 {
	p := &s.parser
	for {
		rest := p.view[p.pos:]
		const expirySize, longestStart = 9, 9 + 2 + length14 + 5
		if len(rest) < longestStart {
			return p.offset()
		}
		at, hasExpiry := 0, rest[0] == opExpiry
		if hasExpiry {
			at = expirySize
		}
		// A nameless key is left to Next, since zeros read as one.
		nameSize := int(rest[at+1])
		if Type(rest[at]) != typeString || nameSize == 0 || nameSize >= length14 {
			return p.offset()
		}
		value := at + 2 + nameSize
		end := value + 1
		switch first := rest[value]; {
		case first < length32:
			size, width := shortLength(rest[value:])
			end = value + width + size
		case first >= stringInt8 && first <= stringInt32:
			end += 1 << (first - stringInt8)
		case first == stringLZF:
			end += compressedSize(rest[end:])
		default:
			return p.offset()
		}
		if end > len(rest) {
			return p.offset()
		}
		p.pos += end
		visit(rest[at+2:value], hasExpiry)
	}
}

// shortLength reads a length of one or two bytes.
func shortLength(data []byte) (length, width int) {
	if data[0] < length14 {
		return int(data[0]), 1
	}
	return int(data[0]-length14)<<8 | int(data[1]), 2
}

// compressedSize returns the bytes that an LZF string takes after its first. That is more than data has unless the
// string is there whole, has short lengths, and is valid.
func compressedSize(data []byte) int {
	stored, width := shortLength(data)
	claimed, more := shortLength(data[width:])
	if end := width + more + stored; data[0] < length32 && data[width] < length32 && end <= len(data) && claimed > 0 {
		if size, ok := lzf.Measure(data[width+more : end]); ok && size == claimed {
			return end
		}
	}
	return len(data) + 1
}

// skimEntries passes over the commonest entries of a stream's node, and returns their number: live ones with the
// master's fields and small elements, in rising order. It leaves all else, and so every fault, to entry.
func (s *streamReader) skimEntries(origin StreamID, fieldCount int) (entries int) {
	c := &s.cursor
	data, newest, size := c.data, s.newest, fieldCount+3
	for pos := c.pos; size < 0x80; entries++ {
		// The flags and two numbers take up to ten bytes.
		const longestStart = 10
		if pos+longestStart >= len(data) {
			break
		}
		start := (*[longestStart]byte)(data[pos:])
		ms, msSize := smallNumber(start[2:])
		seq, seqSize := smallNumber(start[2+msSize:])
		id := StreamID{Ms: origin.Ms + uint64(ms), Seq: origin.Seq + uint64(seq)}
		isRising := id.Ms > newest.Ms || id.Ms == newest.Ms && id.Seq > newest.Seq
		if start[0] != entrySameFields || start[1] != 1 || msSize == 0 || seqSize == 0 || !isRising {
			break
		}
		pos = skipSmall(data, pos+2+msSize+seqSize, fieldCount)
		if pos+2 >= len(data) || int(data[pos]) != size || data[pos+1] != 1 {
			break
		}
		pos += 2
		c.pos, newest = pos, id
	}
	c.seen += entries * (size + 1)
	s.newest, s.record.Elements = newest, s.record.Elements+int64(entries)
	return entries
}

// smallNumber returns the integer of 7, 12 or 16 bits that a listpack entry holds, and the entry's size, or zeros.
func smallNumber(entry []byte) (n int64, size int) {
	switch first := entry[0]; {
	case first < 0x80 && entry[1] == 1:
		return int64(first), 2
	case first&0xf0 == 0xc0 && entry[2] == 2:
		return int64(first&0xf)<<8 | int64(entry[1]), 3
	case first == 0xf1 && entry[3] == 3:
		return int64(int16(entry[1]) | int16(entry[2])<<8), 4
	}
	return 0, 0
}

// skipSmall returns the position after n small entries of a listpack, or its size if there is another among them.
func skipSmall(data []byte, pos, n int) int {
	for ; n > 0 && pos < len(data); n-- {
		size := packed.ShortSize(data[pos])
		if pos += size + 1; size == 0 || pos >= len(data) || int(data[pos-1]) != size {
			return len(data)
		}
	}
	return pos
}
