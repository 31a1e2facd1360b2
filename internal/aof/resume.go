package aof

import "slices"

// A value may hold any bytes, whole commands among them, so bytes that parse prove nothing. What
// tells the log from a value is how a run of commands ends. The log goes on to the end of the file
// or to fresh damage. A run inside a value stumbles over the rest of that value, and never gets
// past the place where the value's header says that it ends.

const (
	// longRun is the number of commands, and largeRun the number of bytes, that make a run
	// believable although its end says nothing.
	longRun  = 16
	largeRun = 64 << 10
	// nearby is how much further a one-byte explanation may put the end of a hole.
	nearby  = 256
	maxName = 128
)

// run is a stretch of valid records.
type run struct {
	start    int64
	commands int64
	// next is what the run stopped at.
	next frame
}

// resume sets where the log goes on after the damaged record f, and what was passed over. It
// reports whether it passed over commands that could also be the log's.
func (p *probe) resume(h *Hole, f frame, mends []mend) (isDisputed bool) {
	h.End = p.size
	for offset := f.start + 1; ; {
		first, found := p.search(offset, p.size)
		if !found {
			break
		}
		r := p.follow(first)
		if r.commands > 0 && p.isLog(r, f, mends) {
			p.settle(h, r, f, mends)
			break
		}
		h.Withheld += r.commands
		if r.commands > 0 && r.start != f.value.start && !p.closesValue(r.next.start) {
			h.Disputed = append(h.Disputed, Span{r.start, r.next.start})
		}
		reachesEnd := r.next.start == p.size && r.start != f.value.start
		isDisputed = isDisputed || r.commands > 0 && (r.start >= f.stop || reachesEnd)
		offset = r.next.start
	}
	return isDisputed
}

// search returns the first record that the log could resume at, between the offsets from and to.
func (p *probe) search(from, to int64) (frame, bool) {
	for offset := p.find(from, "*#"); offset < min(to, p.size); offset = p.find(offset, "*#") {
		f := p.frame(offset)
		if p.canResumeAt(f) {
			return f, true
		}
		// Passing over the words that did parse keeps the search linear.
		offset = max(offset+1, f.numbers[1].start)
	}
	return frame{}, false
}

// canResumeAt reports whether f is a timestamp, or a command with a name that a server could have.
func (p *probe) canResumeAt(f frame) bool {
	if !f.sound || !f.isCommand() {
		return f.sound && p.has(f.start, timestampPrefix)
	}
	if f.name.end-f.name.start > maxName {
		return false
	}
	name := make([]byte, 0, maxName)
	for offset := f.name.start; offset < f.name.end; offset++ {
		name = append(name, byte(p.at(offset)))
	}
	return IsName(name)
}

// IsName reports whether a server could have a command of that name: a short word of printable ASCII.
func IsName(word []byte) bool {
	isOdd := func(c byte) bool { return c <= ' ' || c > '~' }
	return len(word) > 0 && len(word) <= maxName && !slices.ContainsFunc(word, isOdd)
}

func (p *probe) follow(first frame) run {
	r := run{start: first.start, next: first}
	for r.next.sound {
		if r.next.isCommand() {
			r.commands++
		}
		r.next = p.frame(r.next.stop)
	}
	return r
}

// isLog reports whether r, found after the start of the damaged record f, belongs to the log and not to a value.
func (p *probe) isLog(r run, f frame, mends []mend) bool {
	end := r.next.start
	staysInClaim := end <= f.stop
	switch {
	case p.closesValue(end):
		return false
	case staysInClaim && r.start == f.value.start:
		return false
	case end == p.size && f.stop >= p.size:
		return p.has(r.start-2, "\r\n") || r.commands >= longRun
	case slices.ContainsFunc(mends, func(m mend) bool { return m.end == r.start }):
		return true
	case staysInClaim && (f.stop < p.size || r.commands < longRun):
		return false
	}
	return end-r.start >= largeRun || p.isFreshDamage(r.next) || p.endsOverwritten(r)
}

// endsOverwritten reports whether r stops where the log was overwritten once more. That takes two of three
// signs, since a value can show any one of them.
func (p *probe) endsOverwritten(r run) bool {
	isLong := r.commands >= longRun && p.has(r.start-2, "\r\n")
	meetsNoise := p.isNoise(r.next.stop)
	if isLong && meetsNoise {
		return true
	}
	return (isLong || meetsNoise) && p.breaksInside(r.next)
}

// isNoise reports whether the bytes from offset on, where framing should be, are no text.
func (p *probe) isNoise(offset int64) bool {
	const sample = 8
	for end := min(offset+sample, p.size); offset < end; offset++ {
		if c := p.at(offset); c > '~' || c < ' ' && c != '\r' && c != '\n' && c != '\t' {
			return true
		}
	}
	return false
}

// breaksInside reports whether f begins as a record and then fails, other than by the end of a value around it.
func (p *probe) breaksInside(f frame) bool {
	if f.stop == f.start || p.closesValue(f.stop) || p.closesValue(f.stop-1) || p.closesValue(f.stop-2) {
		return false
	}
	next, found := p.search(f.start+1, f.stop)
	return !found || !p.has(next.start-2, "\r\n")
}

// closesValue reports whether offset holds the line end of a value, with more of the log behind it.
func (p *probe) closesValue(offset int64) bool {
	next := offset + 2
	return p.has(offset, "\r\n") && (next == p.size || p.opensRecord(next) || p.at(next) == '$' || p.at(next) == 0)
}

// isFreshDamage reports whether f fails as the log's own records do: at the end of the file, in zeros or in one byte.
func (p *probe) isFreshDamage(f frame) bool {
	zeros := p.zerosAround(f)
	return f.stop >= p.size || zeros.end == p.size || zeros.end-zeros.start >= zeroRun || len(p.mends(f)) > 0
}

// settle ends the hole at r, or further into r if one damaged byte makes r's first commands the end of a value.
func (p *probe) settle(h *Hole, r run, f frame, mends []mend) {
	h.End = r.start
	h.Contested = r.next.start <= f.stop
	for _, m := range mends {
		if m.end < r.start {
			continue
		}
		isCertain := !isDigit(int(m.patch.value)) || r.start == f.value.start
		if m.end <= r.next.start && (isCertain || m.end-r.start <= nearby) {
			for next := p.frame(r.start); next.sound && next.start < m.end; next = p.frame(next.stop) {
				h.Withheld++
			}
			h.End = m.end
			h.Contested = false
		}
		return
	}
}
