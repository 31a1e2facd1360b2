package aof

import (
	"cmp"
	"slices"
)

const (
	digits = "0123456789"
	// smallestCommand is the size of EXEC.
	smallestCommand = 14
)

// mend is a change of one byte that gives a record sound framing with a valid record behind it.
type mend struct {
	patch patch
	end   int64
}

// mends returns the ways to explain a record by one damaged byte, the shortest record first.
func (p *probe) mends(f frame) []mend {
	var found []mend
	try := func(offset int64, values string) {
		for i := 0; i < len(values) && p.credit > 0 && offset < p.size; i++ {
			change := patch{offset, values[i]}
			if p.at(offset) == int(change.value) {
				continue
			}
			p.patch = change
			if mended := p.frame(f.start); mended.sound && (mended.stop == p.size || p.frame(mended.stop).sound) {
				found = append(found, mend{change, mended.stop})
			}
			p.patch = noPatch
		}
	}
	if !f.sound {
		try(f.stop, "*$\r\n"+digits)
		if p.has(f.stop+1, timestampPrefix[1:]) {
			try(f.stop, "#")
		}
		if f.stop > f.start {
			try(f.stop-1, "\r"+digits)
		}
	}
	for _, number := range f.numbers {
		for offset := number.start; offset < number.end; offset++ {
			try(offset, digits)
		}
	}
	slices.SortStableFunc(found, func(a, b mend) int { return cmp.Compare(a.end, b.end) })
	return found
}

// endsInWrongPlace reports whether a record that parses is itself the damaged one. Line ends are
// so dense in a log that a changed digit often lands on one, and only the rubble behind the record
// gives that away.
func (p *probe) endsInWrongPlace(f frame) bool {
	if p.opensRecord(f.stop) || p.at(f.stop) == 0 || p.isPadding(f.stop) {
		return false
	}
	return len(p.mends(p.frame(f.stop))) == 0 && len(p.mends(f)) > 0
}

func (p *probe) opensRecord(offset int64) bool {
	c := p.at(offset)
	return c == '*' || c == '#'
}

// isPadding reports whether nothing but blanks lies between offset and a record or the end.
func (p *probe) isPadding(offset int64) bool {
	next := p.skip(offset, blanks)
	return next == p.size || p.opensRecord(next)
}

// mendedArgs returns the words of a record under a mend, if the mend proves that the record is
// all that was lost. One that lengthens a record might instead be swallowing its overwritten neighbour.
func (p *probe) mendedArgs(f frame, m mend) [][]byte {
	isStructural := !isDigit(int(m.patch.value))
	if !isStructural && m.end-f.stop >= smallestCommand || m.end-f.start > readAhead {
		return nil
	}
	raw := make([]byte, m.end-f.start)
	if err := readFull(p.file, raw, f.start); err != nil {
		p.err = err
		return nil
	}
	raw[m.patch.offset-f.start] = m.patch.value
	args, _ := split(raw, [][]byte{})
	return args
}
