package lua

import (
	"slices"
	"strings"
)

const (
	maxCaptures = 32
	// maxPatternItems bounds the matcher's recursion.
	maxPatternItems = 100_000
)

// item is one step of a pattern.
type item struct {
	kind itemKind
	// set and quantifier, which is 0 or one of *+-?, describe a run.
	set        byteSet
	quantifier byte
	// capture is the index of the one that is opened, closed or repeated.
	capture int
	// pair is the two brackets of %b.
	pair string
}

type itemKind uint8

const (
	run itemKind = iota
	opening
	closing
	backReference
	balanced
	frontier
	endOfText
)

type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b/64]&(1<<(b%64)) != 0 }

func (s *byteSet) add(first, last byte) {
	for b := int(first); b <= int(last); b++ {
		s[b/64] |= 1 << (b % 64)
	}
}

func (s byteSet) union(other byteSet) byteSet {
	return byteSet{s[0] | other[0], s[1] | other[1], s[2] | other[2], s[3] | other[3]}
}

func (s byteSet) complement() byteSet {
	return byteSet{^s[0], ^s[1], ^s[2], ^s[3]}
}

// escapes holds what % and each byte stand for: a class, or the byte itself.
var escapes = func() (sets [256]byteSet) {
	for b := range sets {
		sets[b].add(byte(b), byte(b))
	}
	for letter, ranges := range map[byte]string{
		'a': "azAZ", 'c': "\x00\x1f\x7f\x7f", 'd': "09", 'l': "az", 'p': "!/:@[`{~",
		's': "\t\r  ", 'u': "AZ", 'w': "azAZ09", 'x': "afAF09", 'z': "\x00\x00",
	} {
		var class byteSet
		for i := 0; i < len(ranges); i += 2 {
			class.add(ranges[i], ranges[i+1])
		}
		sets[letter], sets[letter-'a'+'A'] = class, class.complement()
	}
	return sets
}()

// pattern is what a matcher starts from.
type pattern struct {
	items    []item
	captures []capture
}

// matcher searches one text for one pattern.
type matcher struct {
	*Machine
	text     string
	items    []item
	anchored bool

	// start, end and captures describe the latest match.
	start, end int
	captures   []capture
}

type capture struct {
	start, end int
	// isPosition marks an empty pair of parentheses.
	isPosition, closed bool
}

func (m *Machine) newMatcher(text, source string, mayAnchor bool) matcher {
	anchored := false
	if mayAnchor {
		source, anchored = strings.CutPrefix(source, "^")
	}
	p := m.patterns[source]
	if p == nil {
		p = m.parsePattern(source)
	}
	return matcher{Machine: m, text: text, items: p.items, anchored: anchored, captures: slices.Clone(p.captures)}
}

// parsePattern remembers short patterns, which take 64 bytes for each of theirs.
func (m *Machine) parsePattern(source string) *pattern {
	const longestKept, mostKept = 100, 64
	m.Spend(len(source))
	source = strings.Clone(source) // It may be part of a long string.
	parser := matcher{Machine: m}
	for rest := source; rest != ""; {
		var next item
		next, rest = parser.parseItem(rest)
		if parser.items = append(parser.items, next); len(parser.items) > maxPatternItems {
			m.Errorf("pattern too complex")
		}
	}
	if parser.innermostOpen() >= 0 {
		m.Errorf("unfinished capture")
	}
	p := &pattern{parser.items, parser.captures}
	if len(m.patterns) == mostKept {
		clear(m.patterns)
	}
	if len(source) <= longestKept {
		m.patterns[source] = p
	}
	return p
}

func (m *matcher) innermostOpen() int {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].closed {
		i--
	}
	return i
}

func (m *matcher) parseItem(pattern string) (parsed item, rest string) {
	switch {
	case pattern == "$":
		return item{kind: endOfText}, ""
	case pattern[0] == '(':
		if m.captures = append(m.captures, capture{isPosition: strings.HasPrefix(pattern, "()")}); len(m.captures) > maxCaptures {
			m.Errorf("too many captures")
		}
		return item{kind: opening, capture: len(m.captures) - 1}, pattern[1:]
	case pattern[0] == ')':
		i := m.innermostOpen()
		if i < 0 {
			m.Errorf("invalid pattern capture")
		}
		m.captures[i].closed = true
		return item{kind: closing, capture: i}, pattern[1:]
	case strings.HasPrefix(pattern, "%b"):
		if len(pattern) < len("%b()") {
			m.Errorf("unbalanced pattern")
		}
		return item{kind: balanced, pair: pattern[2:4]}, pattern[4:]
	case strings.HasPrefix(pattern, "%f"):
		if !strings.HasPrefix(pattern, "%f[") {
			m.Errorf("missing '[' after '%%f' in pattern")
		}
		set, rest := m.parseSet(pattern[2:])
		return item{kind: frontier, set: set}, rest
	case len(pattern) > 1 && pattern[0] == '%' && escapes['d'].has(pattern[1]):
		i := int(pattern[1] - '1')
		if i >= len(m.captures) || !m.captures[i].closed {
			m.Errorf("invalid capture index")
		}
		return item{kind: backReference, capture: i}, pattern[2:]
	}
	parsed.set, rest = m.parseSet(pattern)
	if rest != "" && strings.Contains("*+-?", rest[:1]) {
		parsed.quantifier, rest = rest[0], rest[1:]
	}
	return parsed, rest
}

// parseSet reads what matches one byte.
func (m *matcher) parseSet(pattern string) (set byteSet, rest string) {
	switch pattern[0] {
	case '.':
		return set.complement(), pattern[1:]
	case '[':
		return m.parseBrackets(pattern[1:])
	case '%':
		if len(pattern) == 1 {
			m.Errorf("malformed pattern (ends with '%%')")
		}
		return escapes[pattern[1]], pattern[2:]
	}
	set.add(pattern[0], pattern[0])
	return set, pattern[1:]
}

func (m *matcher) parseBrackets(pattern string) (set byteSet, rest string) {
	rest, negated := strings.CutPrefix(pattern, "^")
	for first := true; first || !strings.HasPrefix(rest, "]"); first = false {
		switch {
		case len(rest) < 2:
			m.Errorf("malformed pattern (missing ']')")
		case rest[0] == '%':
			set, rest = set.union(escapes[rest[1]]), rest[2:]
		case len(rest) > 2 && rest[1] == '-' && rest[2] != ']':
			set.add(rest[0], rest[2])
			rest = rest[3:]
		default:
			set.add(rest[0], rest[0])
			rest = rest[1:]
		}
	}
	if negated {
		set = set.complement()
	}
	return set, rest[1:]
}

// search finds the first match at or after an offset.
func (m *matcher) search(from int) bool {
	for m.start = from; m.start <= len(m.text); m.start++ {
		if !m.anchored {
			m.skipMisfits()
		}
		if m.matches(m.items, m.start) {
			return true
		}
		if m.anchored {
			break
		}
	}
	return false
}

// skipMisfits moves the start past the bytes that the first item refuses.
func (m *matcher) skipMisfits() {
	items, at := m.items, m.start
	for len(items) > 0 && items[0].kind == opening {
		items = items[1:]
	}
	if len(items) == 0 || items[0].kind != run || items[0].quantifier != 0 && items[0].quantifier != '+' {
		return
	}
	for at < len(m.text) && !items[0].set.has(m.text[at]) {
		at++
	}
	m.Spend((at - m.start) / bytesPerStep)
	m.start = at
}

// nextStart is where to search after a match. An empty one must not repeat.
func (m *matcher) nextStart() int {
	return max(m.end, m.start+1)
}

func (m *matcher) matches(items []item, at int) bool {
	for i := range items {
		m.Spend(1)
		if items[i].quantifier != 0 {
			return m.matchesRun(&items[i], items[i+1:], at)
		}
		if at = m.step(&items[i], at); at < 0 {
			return false
		}
	}
	m.end = at
	return true
}

// matchesRun tries each length of a run: the shortest first for -, and
// otherwise the longest.
func (m *matcher) matchesRun(it *item, rest []item, at int) bool {
	fits := func(i int) bool { return i < len(m.text) && it.set.has(m.text[i]) }
	if it.quantifier == '-' {
		for ; !m.matches(rest, at); at++ {
			if !fits(at) {
				return false
			}
		}
		return true
	}
	end := at
	for fits(end) && (it.quantifier != '?' || end == at) {
		end++
	}
	if it.quantifier == '+' {
		at++
	}
	for ; end >= at; end-- {
		if m.matches(rest, end) {
			return true
		}
	}
	return false
}

// step matches an item that leaves no choice, and returns where it ends, or -1.
func (m *matcher) step(it *item, at int) int {
	rest, length, fits := m.text[at:], 0, true
	switch it.kind {
	case run:
		length, fits = 1, rest != "" && it.set.has(rest[0])
	case opening:
		m.captures[it.capture].start = at
	case closing:
		m.captures[it.capture].end = at
	case backReference:
		c := m.captures[it.capture]
		length, fits = c.end-c.start, strings.HasPrefix(rest, m.text[c.start:c.end])
	case balanced:
		length, fits = balancedLength(rest, it.pair)
	case frontier:
		fits = !it.set.has(m.byteAt(at-1)) && it.set.has(m.byteAt(at))
	case endOfText:
		fits = rest == ""
	}
	if m.Spend(length / bytesPerStep); !fits {
		return -1
	}
	return at + length
}

func (m *matcher) byteAt(i int) byte {
	if i < 0 || i >= len(m.text) {
		return 0
	}
	return m.text[i]
}

func balancedLength(text, pair string) (length int, found bool) {
	if text == "" || text[0] != pair[0] {
		return 0, false
	}
	for i, depth := 1, 1; i < len(text); i++ {
		switch text[i] {
		case pair[1]:
			if depth--; depth == 0 {
				return i + 1, true
			}
		case pair[0]:
			depth++
		}
	}
	return len(text), false
}

// captured returns some values and then the captures, which last until the next push.
func (m *matcher) captured(first ...Value) []Value {
	base := len(m.stack)
	m.pushAll(first)
	for _, c := range m.captures {
		if c.isPosition {
			m.push(Number(c.start + 1))
		} else {
			m.push(String(m.text[c.start:c.end]))
		}
	}
	return m.pop(base)
}

// results are the captures, or the whole match if the pattern has none.
func (m *matcher) results() []Value {
	if len(m.captures) == 0 {
		return m.Return(String(m.text[m.start:m.end]))
	}
	return m.captured()
}
