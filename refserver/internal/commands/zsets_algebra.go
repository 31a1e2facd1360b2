package commands

import (
	"iter"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var zsetAlgebraCommands = engine.Handlers{
	"zunion":      zsetUnion.reply,
	"zinter":      zsetIntersection.reply,
	"zdiff":       zsetDifference.reply,
	"zunionstore": zsetUnion.store,
	"zinterstore": zsetIntersection.store,
	"zdiffstore":  zsetDifference.store,
	"zintercard":  zintercard,
}

// operand is a set or a sorted set, as an input to their algebra.
type operand interface {
	Len() int
	All() iter.Seq2[string, float64]
	Score(member []byte) (score float64, found bool)
}

// setOperand gives each member of a set the score 1.
type setOperand struct{ *value.Set }

func (o setOperand) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		o.Set.All()(func(member string) bool { return yield(member, 1) })
	}
}

func (o setOperand) Score(member []byte) (float64, bool) { return 1, o.Has(member) }

// term is an operand with the factor for its scores.
type term struct {
	operand
	weight float64
}

// combination is the request of ZUNION, ZINTER or ZDIFF.
type combination struct {
	terms     []term
	aggregate func(total, score float64) float64
	// counting gives every member the score 1, before its weight.
	counting   bool
	withScores bool
}

// zsetOperation is one of the three ways to combine operands.
type zsetOperation struct {
	// members yields each member of the result once, in no order.
	members func(combination) iter.Seq[value.Scored]
	// weighs says that it takes WEIGHTS and AGGREGATE.
	weighs bool
}

var (
	zsetUnion        = zsetOperation{combination.union, true}
	zsetIntersection = zsetOperation{combination.intersection, true}
	zsetDifference   = zsetOperation{combination.difference, false}
)

func (operation zsetOperation) reply(c *engine.Call) error {
	request, err := operation.parse(c, c.Args, false)
	if err != nil {
		return err
	}
	members := slices.SortedFunc(operation.members(request), value.Scored.Compare)
	replyMembers(c.Reply, slices.Values(members), len(members), request.withScores)
	return nil
}

func (operation zsetOperation) store(c *engine.Call) error {
	request, err := operation.parse(c, c.Args[1:], true)
	if err != nil {
		return err
	}
	result := value.ZSetOf(c.Limits(), slices.Collect(operation.members(request)))
	c.DB.Put(c.Args[0], result, c.Command.Name)
	c.Reply.Count(result.Len())
	return nil
}

func zintercard(c *engine.Call) error {
	request, options, err := readOperands(c, c.Args)
	if err != nil {
		return err
	}
	limit, err := parseCardinalityLimit(options)
	if err != nil {
		return err
	}
	c.Reply.Int(countUpTo(request.intersection(), limit))
	return nil
}

// readOperands looks up a counted list of keys, and returns what follows it.
func readOperands(c *engine.Call, args [][]byte) (combination, engine.Options, error) {
	request := combination{aggregate: sumScores}
	keys, err := engine.Int(args[0])
	switch {
	case err != nil:
		return request, nil, err
	case keys < 1:
		return request, nil, engine.Errorf("at least 1 input key is needed for '%s' command", c.Command.Name)
	case keys >= int64(len(args)):
		return request, nil, engine.ErrSyntax
	}
	for _, key := range args[1 : 1+keys] {
		v, err := keyspace.Get[value.Value](c.DB, key)
		zset, _ := v.(*value.ZSet)
		if set, isSet := v.(*value.Set); isSet {
			request.terms = append(request.terms, term{setOperand{set}, 1})
		} else if err == nil && (v == nil || zset != nil) {
			request.terms = append(request.terms, term{zset, 1})
		} else {
			return request, nil, engine.ErrWrongType
		}
	}
	return request, args[1+keys:], nil
}

func (operation zsetOperation) parse(c *engine.Call, args [][]byte, storing bool) (combination, error) {
	request, options, err := readOperands(c, args)
	for options.More() && err == nil {
		switch {
		case operation.weighs && options.Valued("WEIGHTS", len(request.terms)):
			err = request.takeWeights(&options)
		case operation.weighs && options.Valued("AGGREGATE", 1):
			err = request.setAggregate(options.Next())
		case !storing && options.Flag("WITHSCORES"):
			request.withScores = true
		default:
			err = engine.ErrSyntax
		}
	}
	return request, err
}

func (r *combination) takeWeights(options *engine.Options) error {
	for i := range r.terms {
		weight, valid := number.ParseFloat(options.Next())
		if !valid {
			return engine.Errorf("weight value is not a float")
		}
		r.terms[i].weight = weight
	}
	return nil
}

func (r *combination) setAggregate(name []byte) error {
	r.counting = engine.Is(name, "COUNT")
	switch {
	case r.counting, engine.Is(name, "SUM"):
		r.aggregate = sumScores
	case engine.Is(name, "MIN"):
		r.aggregate = leastScore
	case engine.Is(name, "MAX"):
		r.aggregate = greatestScore
	default:
		return engine.ErrSyntax
	}
	return nil
}

// weigh returns what a member's score in a term contributes.
func (r combination) weigh(t term, score float64) float64 {
	if r.counting {
		return t.weight
	}
	return score * t.weight
}

func sumScores(total, score float64) float64 { return zeroIfNaN(total + score) }

// leastScore keeps total against NaN and the other zero, which the built-in min does not.
func leastScore(total, score float64) float64 {
	if score < total {
		return score
	}
	return total
}

func greatestScore(total, score float64) float64 { return -leastScore(-total, -score) }

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// smallestFirst is the order in which Redis adds scores up, which rounding shows.
func (r combination) smallestFirst() []term {
	return slices.SortedStableFunc(slices.Values(r.terms), func(a, b term) int { return a.Len() - b.Len() })
}

func (r combination) union() iter.Seq[value.Scored] {
	terms := r.smallestFirst()
	largest := terms[len(terms)-1].Len()
	members, places := make([]value.Scored, 0, 2*largest), make(map[string]int, largest)
	for i, t := range terms {
		for member, score := range t.All() {
			score = zeroIfNaN(r.weigh(t, score))
			if at, seen := places[member]; seen {
				members[at].Score = r.aggregate(members[at].Score, score)
				continue
			}
			if i < len(terms)-1 { // Nothing looks for those of the last.
				places[member] = len(members)
			}
			members = append(members, value.Scored{Member: member, Score: score})
		}
	}
	return slices.Values(members)
}

func (r combination) intersection() iter.Seq[value.Scored] {
	terms := r.smallestFirst()
	return func(yield func(value.Scored) bool) {
	members:
		for member, first := range terms[0].All() {
			name, total := packed.Bytes(member), zeroIfNaN(r.weigh(terms[0], first))
			for _, t := range terms[1:] {
				score, found := t.Score(name)
				if !found {
					continue members
				}
				total = r.aggregate(total, r.weigh(t, score))
			}
			if !yield(value.Scored{Member: member, Score: total}) {
				return
			}
		}
	}
}

func (r combination) difference() iter.Seq[value.Scored] {
	operands := make([]operand, len(r.terms))
	for i, t := range r.terms {
		operands[i] = t.operand
	}
	return difference(operands)
}

// difference yields the members of the first operand that no other has. Each of
// the others costs its own length or the first's, whichever is less.
func difference(operands []operand) iter.Seq[value.Scored] {
	var larger []operand
	excluded := map[string]bool{}
	for _, other := range operands[1:] {
		if other.Len() >= operands[0].Len() {
			larger = append(larger, other)
			continue
		}
		for member := range other.All() {
			excluded[member] = true
		}
	}
	return func(yield func(value.Scored) bool) {
		for member, score := range operands[0].All() {
			has := func(other operand) bool {
				_, found := other.Score(packed.Bytes(member))
				return found
			}
			if !excluded[member] && !slices.ContainsFunc(larger, has) && !yield(value.Scored{Member: member, Score: score}) {
				return
			}
		}
	}
}
