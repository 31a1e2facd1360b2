package workload

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
)

// call is a command as far as it is known before it is sent.
type call struct {
	// name is in lower case, and empty if the catalog lacks the command.
	name, group      string
	readOnly, writes bool
	// allocates says that a server at its memory limit refuses the command.
	allocates bool
	words     []term
	keys      []term
}

// term is a word of a call, with all the values that it can take.
type term struct {
	// text is the word with its largest numbers. It tells one pattern from another.
	text          string
	mean, longest float64
	// draws has a bit for each of the request's key numbers that the word holds.
	draws uint64
	// variants is the number of values that it has for the same key numbers.
	variants float64
	// lanes is the number of hash tags that it can have.
	lanes float64
	// compiled is the word as it is sent. A log's words have none.
	compiled *template
}

func literal(text string) term {
	return term{text: text, mean: float64(len(text)), longest: float64(len(text)), variants: 1, lanes: 1}
}

func literalCall(profile catalog.Profile, request []string) call {
	c := call{words: make([]term, len(request))}
	for i, word := range request {
		c.words[i] = literal(word)
	}
	facts := catalog.Find(profile, request)
	if facts == nil {
		return c
	}
	c.name, c.group = facts.Name, facts.Group
	c.readOnly, c.writes, c.allocates = facts.Has("readonly"), facts.Has("write"), facts.Has("denyoom")
	for _, key := range catalog.Keys(facts, request) {
		c.keys = append(c.keys, c.words[key.Position])
	}
	return c
}

// newCall describes a compiled command, of which sample is one rendering.
func (p *program) newCall(words []template, sample []string) call {
	c := literalCall(p.Profile, sample)
	for i := range words {
		p.vary(&c.words[i], &words[i])
	}
	if len(c.keys) > 0 {
		for i, at := range keyPositions(catalog.Find(p.Profile, sample), sample) {
			c.keys[i] = c.words[at]
		}
	}
	return c
}

// vary adds what the holes of a word can make of its sample.
func (p *program) vary(t *term, word *template) {
	t.compiled = word
	for _, piece := range word.pieces {
		switch piece.hole {
		case data:
			sampled := float64(p.values.size(p.values.numbers - 1))
			t.mean += meanSize(p.Sizes, p.SizeList) - sampled
			t.longest += float64(p.Sizes.Max) - sampled
			t.draws |= 1 << (piece.draw % 64)
		case paddedNumber, plainNumber:
			t.draws |= 1 << (piece.draw % 64)
		case defined:
			piece.use.vary(t)
		case tag:
			t.lanes = float64(word.lanes)
		case noise:
			t.variants = math.Inf(1)
		case digit:
			// A digit picks one of ten fields, which are new only if none was loaded.
			if p.NoLoad {
				t.variants *= 10
			}
		}
	}
}

// integer returns the largest value of a word that is a whole number.
func (t term) integer() (float64, bool) {
	n, err := strconv.ParseInt(t.text, 10, 64)
	return float64(n), err == nil
}

// word returns the word at a position. A malformed command may have none there.
func (c *call) word(at int) term {
	if at >= len(c.words) {
		return literal("")
	}
	return c.words[at]
}

// number returns the integer at a position, or 0.
func (c *call) number(at int) float64 {
	n, _ := c.word(at).integer()
	return n
}

// find returns the position of an option after the first argument, or -1.
func (c *call) find(keywords ...string) int {
	for at := 2; at < len(c.words); at++ {
		if slices.ContainsFunc(keywords, func(keyword string) bool { return strings.EqualFold(c.words[at].text, keyword) }) {
			return at
		}
	}
	return -1
}

// from returns the words from a position on.
func (c *call) from(at int) []term {
	return c.words[min(at, len(c.words)):]
}

// span returns how many elements lie between the indexes that follow the key,
// which is without bound if one counts from each end.
func (c *call) span() float64 {
	if start, stop := c.number(2), c.number(3); start < 0 == (stop < 0) {
		return max(0, stop-start+1)
	}
	return math.Inf(1)
}

func totalLength(words []term) float64 {
	return lo.SumBy(words, func(word term) float64 { return word.mean })
}
