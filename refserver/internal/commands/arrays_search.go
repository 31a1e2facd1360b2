package commands

import (
	"bytes"
	"math"
	"slices"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/ere"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var arraySearchCommands = engine.Handlers{"arscan": arscan, "argrep": argrep}

// arraySearch is the request of ARSCAN or ARGREP.
type arraySearch struct {
	start, end uint64
	limit      int64
	withValues bool
	// accepts is nil if every element is wanted.
	accepts func(text []byte) bool
}

func (s *arraySearch) reply(r *engine.Reply, array *value.Array) {
	var room value.Spelling
	mark, count := r.Mark(), 0
	for index, e := range array.Walk(s.start, s.end) {
		text := e.Bytes(&room)
		if s.accepts != nil && !s.accepts(text) {
			continue
		}
		if s.withValues {
			r.Array(2)
			replyIndex(r, index)
			r.Bulk(text)
		} else {
			replyIndex(r, index)
		}
		if count++; int64(count) == s.limit {
			break
		}
	}
	r.Enclose(mark, resp.Array, count)
}

func parseSearchLimit(arg []byte) (int64, error) {
	limit, err := engine.Int(arg)
	if err == nil && limit <= 0 {
		err = engine.Errorf("LIMIT must be positive")
	}
	return limit, err
}

func arscan(c *engine.Call) (err error) {
	search := arraySearch{withValues: true}
	switch search.start, search.end, err = parseEnds(c); {
	case err != nil, len(c.Args) == 3:
	case len(c.Args) != 5:
		err = c.ArityError()
	case !engine.Is(c.Args[3], "LIMIT"):
		err = engine.ErrSyntax
	default:
		search.limit, err = parseSearchLimit(c.Args[4])
	}
	if err != nil {
		return err
	}
	array, err := keyspace.Get[*value.Array](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	search.reply(c.Reply, array)
	return nil
}

// lastInUse stands for the bound "+" until the array is known.
const lastInUse = math.MaxUint64

func parseGrepBound(arg []byte) (uint64, error) {
	switch string(arg) {
	case "-":
		return 0, nil
	case "+":
		return lastInUse, nil
	}
	return parseIndex(arg)
}

func argrep(c *engine.Call) (err error) {
	var search arraySearch
	if search.start, err = parseGrepBound(c.Args[1]); err != nil {
		return err
	}
	if search.end, err = parseGrepBound(c.Args[2]); err != nil {
		return err
	}
	if err = search.parseGrepOptions(c.Args[3:]); err != nil {
		return err
	}
	array, err := keyspace.Get[*value.Array](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	for _, bound := range []*uint64{&search.start, &search.end} {
		if *bound == lastInUse {
			*bound = array.Span() - 1
		}
	}
	search.reply(c.Reply, array)
	return nil
}

var predicateKinds = []string{"EXACT", "MATCH", "GLOB", "RE"}

type predicate struct {
	kind    string
	pattern []byte
}

func (s *arraySearch) parseGrepOptions(options engine.Options) (err error) {
	const mostPredicates, longestExpression = 250, 2048
	var predicates []predicate
	needsAll, ignoresCase := false, false
	for options.More() && err == nil {
		switch kind := slices.IndexFunc(predicateKinds, func(kind string) bool { return options.Valued(kind, 1) }); {
		case kind >= 0:
			p := predicate{predicateKinds[kind], options.Next()}
			if predicates = append(predicates, p); len(predicates) > mostPredicates {
				err = engine.Errorf("too many predicates, maximum is %d", mostPredicates)
			} else if p.kind == "RE" && len(p.pattern) > longestExpression {
				err = engine.Errorf("regular expression is too long, maximum is %d bytes", longestExpression)
			}
		case options.Valued("LIMIT", 1):
			s.limit, err = parseSearchLimit(options.Next())
		case options.Flag("WITHVALUES"):
			s.withValues = true
		case options.Flag("NOCASE"):
			ignoresCase = true
		case options.Flag("AND"):
			needsAll = true
		case options.Flag("OR"):
			needsAll = false
		default:
			err = engine.ErrSyntax
		}
	}
	if err != nil {
		return err
	}
	if len(predicates) == 0 {
		return engine.ErrSyntax
	}
	s.accepts, err = combine(predicates, needsAll, ignoresCase)
	return err
}

func combine(predicates []predicate, needsAll, ignoresCase bool) (accepts func([]byte) bool, err error) {
	tests := make([]func([]byte) bool, len(predicates))
	for i, p := range predicates {
		if tests[i], err = p.compile(ignoresCase); err != nil {
			return nil, err
		}
	}
	return func(text []byte) bool {
		for _, test := range tests {
			if test(text) != needsAll {
				return !needsAll
			}
		}
		return needsAll
	}, nil
}

func (p predicate) compile(ignoresCase bool) (func(text []byte) bool, error) {
	test := bytes.Contains
	switch {
	case p.kind == "RE":
		expression, err := ere.Compile(string(p.pattern), ignoresCase)
		return expression.Match, err
	case p.kind == "GLOB" && ignoresCase:
		return func(text []byte) bool { return glob.MatchFold(p.pattern, text) }, nil
	case p.kind == "GLOB":
		return func(text []byte) bool { return glob.Match(p.pattern, text) }, nil
	case p.kind == "EXACT":
		test = bytes.Equal
	}
	if !ignoresCase {
		return func(text []byte) bool { return test(text, p.pattern) }, nil
	}
	var lowered []byte
	pattern := appendLower(nil, p.pattern)
	return func(text []byte) bool {
		lowered = appendLower(lowered[:0], text)
		return test(lowered, pattern)
	}, nil
}

// appendLower changes only ASCII letters, whatever the other bytes encode.
func appendLower(dst, text []byte) []byte {
	for _, b := range text {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}
