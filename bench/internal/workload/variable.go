package workload

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/resp"
)

// mostVariables leaves half of a term's bits to key numbers.
const mostVariables = 32

// variable is a number with a range of its own, or a row of a data file. An
// operation draws it once, as an index below count.
type variable struct {
	name string
	// position is its place among those of its file.
	position uint64
	count    uint64
	// first is the number at the index 0.
	first int64

	distribution Distribution
	zipf         zipf
	bell         gaussian
}

// bit stands for the variable among a term's draws, of which it takes the highest.
func (v *variable) bit() uint64 {
	return 1 << (63 - v.position)
}

// column is what a placeholder that a file defines stands for.
type column struct {
	*variable
	placeholder string
	// values has one for each row of a data file. It is nil for a number.
	values        []string
	mean, longest float64
}

func numberColumn(v *variable) *column {
	digits := float64(max(len(strconv.FormatInt(v.first, 10)), len(strconv.FormatInt(v.first+int64(v.count-1), 10))))
	return &column{variable: v, placeholder: v.name, mean: digits, longest: digits}
}

func dataColumn(v *variable, placeholder string, values []string) *column {
	c := &column{variable: v, placeholder: placeholder, values: values}
	for _, value := range values {
		c.mean += float64(len(value)) / float64(len(values))
		c.longest = max(c.longest, float64(len(value)))
	}
	return c
}

// isDigits reports whether the column only ever gives digits.
func (c *column) isDigits() bool {
	return c.values == nil && c.first >= 0
}

// checkDeterminedBy returns an error if two rows agree in the other columns, and not in this one.
func (c *column) checkDeterminedBy(others []*column) error {
	seen := make(map[string]string, len(c.values))
	fields := make([]string, len(others))
	for row, value := range c.values {
		for i, other := range others {
			fields[i] = other.values[row]
		}
		key := resp.Join(fields...)
		if earlier, found := seen[key]; found && earlier != value {
			return fmt.Errorf("two rows with %s have %s and %s for __%s__, and no reply can be both: remove one row",
				key, resp.Quote(earlier), resp.Quote(value), c.placeholder)
		}
		seen[key] = value
	}
	return nil
}

// picking says where a variable's index comes from.
type picking uint8

const (
	drawn  picking = iota // from the request's salt
	inTurn                // from Memo[0], which counts the requests
	pinned                // Memo[0] itself, or else the last
)

// use is a column at one place in a command.
type use struct {
	*column
	picking picking
	// written collects the indexes of a key that has to be removed afterwards. It is otherwise nil.
	written numberSet
}

// useIn returns a use in a load over a variable, or for nil anywhere else.
func (c *column) useIn(over *variable) *use {
	if c.variable == over || c.distribution == Sequential {
		return &use{column: c, picking: inTurn}
	}
	return &use{column: c}
}

func (u *use) index(r *engine.Request) uint64 {
	switch u.picking {
	case inTurn:
		return r.Memo[0] % u.count
	case pinned:
		return min(r.Memo[0], u.count-1)
	}
	random := scramble(scramble(r.Salt) + u.position*golden)
	switch u.distribution {
	case Zipfian:
		return u.zipf.rank(random)
	case Gaussian:
		return u.bell.rank(random)
	}
	return below(random, u.count)
}

func (u *use) append(dst []byte, r *engine.Request) []byte {
	index := u.index(r)
	if u.written != nil {
		u.written.add(index)
	}
	if u.values != nil {
		return append(dst, u.values[index]...)
	}
	return strconv.AppendInt(dst, u.first+int64(index), 10)
}

// expect is the expectation of a reply that is the request's own value of the column.
func (u *use) expect(s *source, r *engine.Request, reply []byte) engine.Verdict {
	if isNull(reply) {
		return engine.Miss
	}
	_, text := (&cursor{rest: reply}).next()
	s.scratch = u.append(s.scratch[:0], r)
	return correctIf(ofScalar(s, r, reply) == engine.Correct && slices.Equal(text, s.scratch))
}

// vary adds to a term what the column can make of its sample, which has the last index.
func (u *use) vary(t *term) {
	sampled := float64(len(u.pinned().append(nil, &engine.Request{Memo: lastIndexes})))
	t.mean += u.mean - sampled
	t.longest += u.longest - sampled
	if t.draws&u.bit() == 0 {
		t.variants *= float64(u.count)
	}
	t.draws |= u.bit()
	if u.values != nil {
		// Two columns may end in the same value, and are different patterns all the same.
		t.text += "__" + u.placeholder + "__"
	}
}

// lastIndexes gives each pinned variable its last index.
var lastIndexes = [2]uint64{math.MaxUint64}

func (u *use) pinned() *use {
	return &use{column: u.column, picking: pinned}
}

// uses returns the columns in a word.
func (t *template) uses() []*use {
	return lo.FilterMap(t.pieces, func(p piece, _ int) (*use, bool) { return p.use, p.hole == defined })
}

// variable returns the first that a word holds, or nil.
func (t *template) variable() *variable {
	if uses := t.uses(); len(uses) > 0 {
		return uses[0].variable
	}
	return nil
}

// takesTurns reports whether an operation has a sequential variable.
func (r *routine) takesTurns() bool {
	return slices.ContainsFunc(r.steps, func(s step) bool {
		return slices.ContainsFunc(s.request.uses(), func(u *use) bool { return u.picking == inTurn })
	})
}

// countTurns returns what numbers an operation's requests, over all threads and shards.
func (p *program) countTurns() func(*source, *engine.Request) {
	var turns atomic.Uint64
	return func(_ *source, r *engine.Request) {
		r.Memo[0], r.Optional = turns.Add(1)-1, false
		if p.sharesKeys {
			r.Memo[0] = r.Memo[0]*uint64(p.Shards) + uint64(p.Shard)
		}
	}
}
