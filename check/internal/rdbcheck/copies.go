package rdbcheck

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

const (
	// maxChoices is how many choices between copies a checksum of 64 bits may make, and still be a proof.
	maxChoices = 32
	// near is how far before the damage that shows noise may have begun, inside a value that still parses.
	near = 64
)

// patched reads a file with some spans taken from another.
type patched struct {
	file, other io.ReaderAt
	taken       spans
}

func (p patched) ReadAt(data []byte, offset int64) (int, error) {
	n, err := p.file.ReadAt(data, offset)
	for _, taken := range p.taken.touching(span{offset, offset + int64(len(data))}) {
		from, to := max(taken.start-offset, 0), min(taken.end-offset, int64(len(data)))
		if read, err := p.other.ReadAt(data[from:to], offset+from); read < int(to-from) {
			return int(from) + read, err
		}
		if n = max(n, int(to)); n == len(data) {
			err = nil
		}
	}
	return n, err
}

// borrowed is a span of another copy.
type borrowed struct {
	span
	from *Survey
}

// with returns the content with some spans from other copies.
func (c content) with(taken ...borrowed) content {
	byCopy := map[*Survey]spans{}
	var copies []*Survey
	for _, b := range taken {
		if byCopy[b.from] == nil {
			copies = append(copies, b.from)
		}
		byCopy[b.from] = append(byCopy[b.from], b.span)
	}
	for _, other := range copies {
		slices.SortFunc(byCopy[other], func(a, b span) int { return cmp.Compare(a.start, b.start) })
		c.ReaderAt = patched{c.ReaderAt, other.content, byCopy[other]}
	}
	return c
}

// With returns the survey of a damaged file that has the help of others: the original, if they are copies that
// restore it, and otherwise this one with the keys that they supply, in the order given.
func (s *Survey) With(ctx context.Context, others []*Survey) (*Survey, error) {
	copies := slices.DeleteFunc(slices.Clone(others), func(other *Survey) bool { return !s.mayBeCopyOf(other) })
	// One copy alone leaves the checksum the fewest choices, and is not spoiled by a backup among the others.
	groups := slices.Collect(slices.Chunk(copies, 1))
	if len(copies) > 1 {
		groups = append(groups, copies)
	}
	for _, group := range groups {
		if restored, err := s.restore(ctx, group); restored != nil || err != nil {
			return restored, err
		}
	}
	for _, other := range others {
		if err := s.supply(other); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// mayBeCopyOf reports whether two files agree in their times of saving and their sizes, as far as both show them.
func (s *Survey) mayBeCopyOf(other *Survey) bool {
	a, b := s.tally.savedAt, other.tally.savedAt
	isCut := s.seal == sealLost || other.seal == sealLost
	return (a == b || a == 0 || b == 0) && (s.content.size == other.content.size || isCut)
}

// restore returns the survey of the file that the server saved, if this copy and the others have all its bytes
// between them and its checksum proves them. Otherwise it returns nil.
func (s *Survey) restore(ctx context.Context, copies []*Survey) (*Survey, error) {
	whole := s.content
	var tail []borrowed
	longest := slices.MaxFunc(copies, func(a, b *Survey) int { return cmp.Compare(a.content.size, b.content.size) })
	if longest.content.size > whole.size {
		tail, whole.size = []borrowed{{span{whole.size, longest.content.size}, longest}}, longest.content.size
		whole = whole.with(tail...)
	}
	taken, open, err := s.sortDifferences(whole, copies)
	if err != nil {
		return nil, err
	}
	whole = whole.with(taken...)
	chosen, found, err := whole.choose(open)
	if !found || err != nil {
		return nil, err
	}
	file := *s.file
	file.SectionReader = io.NewSectionReader(whole.with(chosen...), 0, whole.size)
	restored, err := Examine(ctx, &file, s.options)
	taken = slices.Concat(tail, taken, chosen)
	if err != nil || restored.seal != sealIntact || !s.isRemnantOf(restored, taken) {
		return nil, err
	}
	for _, other := range copies {
		if len(copies) == 1 || slices.ContainsFunc(taken, func(b borrowed) bool { return b.from == other }) {
			restored.restoredFrom = append(restored.restoredFrom, describe.Name(other.file.Path))
		}
	}
	return restored, nil
}

// sortDifferences finds where the copies differ from this file's bytes. If that is more often than the checksum can
// decide, those are taken where only this file shows damage, and dropped where only the copy does. The rest are open.
func (s *Survey) sortDifferences(own content, copies []*Survey) (taken, open []borrowed, err error) {
	var all []borrowed
	for _, other := range copies {
		differences, err := own.differences(other.content)
		if err != nil {
			return nil, nil, err
		}
		for _, d := range differences {
			all = append(all, borrowed{d, other})
		}
	}
	if len(all) <= maxChoices {
		return nil, all, nil
	}
	for _, b := range all {
		switch ours, theirs := s.suspects(b.span), b.from.suspects(b.span); {
		case ours == theirs:
			open = append(open, b)
		case ours:
			taken = append(taken, b)
		}
	}
	// Where one copy is free of damage, another that has some is not needed.
	open = slices.DeleteFunc(open, func(b borrowed) bool {
		return slices.ContainsFunc(taken, func(t borrowed) bool { return t.overlaps(b.span) })
	})
	return taken, open, nil
}

// isRemnantOf reports whether this file is what damage has left of a valid one, which differs from it in the
// taken spans. A checksum that was taken proves nothing of that, since any backup matches its own.
func (s *Survey) isRemnantOf(sound *Survey, taken []borrowed) bool {
	end := sound.content.size - rdb.ChecksumSize
	if bytes.Equal(s.content.peek(end, rdb.ChecksumSize), sound.content.peek(end, rdb.ChecksumSize)) {
		return true
	}
	var agreed int64
	hasHead := false
	for _, intact := range s.undamaged(min(s.content.size, end)) {
		if slices.ContainsFunc(taken, func(b borrowed) bool { return b.overlaps(intact) }) {
			return false
		}
		agreed, hasHead = agreed+intact.size(), hasHead || intact.start == 0 && intact.end >= blockSize
	}
	// The head has the time of saving and the count of keys. Without it, only the bulk of the file tells one save from the next.
	return hasHead || s.tally.savedAt != 0 && s.tally.savedAt == sound.tally.savedAt || agreed >= sound.content.size/2
}

// undamaged returns the spans before end in which the survey found no damage.
func (s *Survey) undamaged(end int64) (intact spans) {
	var from int64
	for _, d := range s.damages {
		to := d.start
		if d.cause != reports.CauseZeroed && d.cause != reports.CauseTornTail {
			to -= near
		}
		if to = min(to, end); from < to {
			intact = append(intact, span{from, to})
		}
		from = max(from, d.end)
	}
	if from < end {
		intact = append(intact, span{from, end})
	}
	return intact
}

// suspects reports whether the survey found damage in or just behind some bytes.
func (s *Survey) suspects(bytes span) bool {
	return slices.ContainsFunc(s.damages, func(d *damage) bool { return d.start < bytes.end+near && d.end > bytes.start })
}

// differences returns the spans in which two files differ, as far as both reach. Those that lie close
// together are one, unless one file has zeros in the first and the other file in the second.
func (c content) differences(other content) (found spans, err error) {
	const apart = 16
	c.size = min(c.size, other.size)
	ours, theirs := make([]byte, chunkSize), make([]byte, chunkSize)
	// ourZeros and theirZeros count the zeros in a row among the bytes that differ.
	var ourZeros, theirZeros int
	for offset := int64(0); offset < c.size; offset += chunkSize {
		a, err := c.read(ours, offset)
		if err != nil {
			return nil, err
		}
		b, err := other.read(theirs[:len(a)], offset)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(a, b) {
			continue
		}
		for i := range a {
			if a[i] == b[i] {
				continue
			}
			at, last := offset+int64(i), len(found)-1
			endsZeros := ourZeros >= apart && a[i] != 0 || theirZeros >= apart && b[i] != 0
			if last < 0 || at-found[last].end >= apart || endsZeros {
				found, last = append(found, span{at, at}), last+1
			}
			found[last].end = at + 1
			if ourZeros++; a[i] != 0 {
				ourZeros = 0
			}
			if theirZeros++; b[i] != 0 {
				theirZeros = 0
			}
		}
	}
	return found, nil
}

// choose returns those of the open spans that must come from their copies for the checksum to match.
// A CRC is linear, so each choice changes the mismatch by a fixed amount, and elimination finds the set.
func (c content) choose(open []borrowed) (chosen []borrowed, found bool, err error) {
	if len(open) > maxChoices || c.size <= rdb.ChecksumSize {
		return nil, false, nil
	}
	type change struct{ amount, choices uint64 }
	var basis [64]change
	reduce := func(v change) change {
		for v.amount != 0 && basis[bits.Len64(v.amount)-1].amount != 0 {
			b := basis[bits.Len64(v.amount)-1]
			v = change{v.amount ^ b.amount, v.choices ^ b.choices}
		}
		return v
	}
	mismatch, err := c.mismatch()
	for i := 0; i < len(open) && err == nil; i++ {
		var changed uint64
		changed, err = c.with(open[i]).mismatch()
		if v := reduce(change{changed ^ mismatch, 1 << i}); v.amount != 0 {
			basis[bits.Len64(v.amount)-1] = v
		}
	}
	solution := reduce(change{amount: mismatch})
	for i, choice := range open {
		if solution.choices>>i&1 == 1 {
			chosen = append(chosen, choice)
		}
	}
	return chosen, solution.amount == 0, err
}

// mismatch returns the bits in which the stored checksum differs from that of the bytes before it.
func (c content) mismatch() (uint64, error) {
	sum, body := &summed{out: io.Discard}, c.size-rdb.ChecksumSize
	_, err := io.CopyN(sum, c.section(span{0, body}), body)
	return sum.sum ^ binary.LittleEndian.Uint64(c.peek(body, rdb.ChecksumSize)), err
}
