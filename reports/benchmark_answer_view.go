package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports/internal/page"
)

// opening says who is faster, by how much and how surely, and shows the figures that say so.
func (v benchmarkView) opening() (blocks []page.Block) {
	for i, answer := range v.answers() {
		if i == 0 {
			blocks, answer = append(blocks, page.Lead(answer[0])), answer[1:]
		}
		if len(answer) > 0 {
			blocks = append(blocks, page.Paragraph(strings.Join(answer, " ")))
		}
	}
	main, _ := v.charts()
	return append(blocks, page.Either{HTML: chartBlocks(main), Text: v.overview()})
}

// answers returns paragraphs, each as its sentences.
func (v benchmarkView) answers() [][]string {
	paragraphs := [][]string{v.answer(ClosedLoop), lo.Compact([]string{v.trailing()}), v.answer(RateSearch), v.answer(FixedRate)}
	return lo.Filter(paragraphs, func(sentences []string, _ int) bool { return len(sentences) > 0 })
}

// trailing says how far behind the targets are that lead under no load. The answer itself says that of two.
func (v benchmarkView) trailing() string {
	results := v.inMode(ClosedLoop)
	if len(results.byTarget()) <= 2 {
		return ""
	}
	changes, leads := map[string][]float64{}, map[string]bool{}
	for _, c := range contests(results) {
		for _, b := range c.ranked() {
			changes[b.Target] = append(changes[b.Target], b.against(c[0]).Change)
		}
		for _, b := range c.leaders() {
			leads[b.Target] = true
		}
	}
	var clauses []string
	for _, target := range results.byTarget() {
		if name := target[0].Target; !leads[name] && len(changes[name]) > 0 {
			bounds := []string{display.Change(slices.Min(changes[name])), display.Change(slices.Max(changes[name]))}
			clauses = append(clauses, name+" is "+strings.Join(slices.Compact(bounds), " to "))
		}
	}
	if clauses == nil {
		return ""
	}
	return "Against the best throughput, " + listed(clauses) + "."
}

// inMode returns the benchmarks of one mode.
func (v benchmarkView) inMode(mode Mode) benchmarkView {
	return lo.Filter(v, func(b Benchmark, _ int) bool { return b.Mode == mode })
}

func (v benchmarkView) compares() bool {
	return slices.ContainsFunc(v, func(b Benchmark) bool { return b.Target != v[0].Target })
}

// answer sums up the benchmarks of one mode, and is empty if they allow no statement.
func (v benchmarkView) answer(mode Mode) (sentences []string) {
	if !v.compares() {
		return lo.Compact([]string{v.loneAnswer(contest(v.inMode(mode)).ranked())})
	}
	// mostSentences keeps the answer short when many workloads have different winners.
	const mostSentences = 3
	all := lo.Filter(contests(v.inMode(mode)), func(c contest, _ int) bool { return len(c.ranked()) > 1 })
	alike := lo.PartitionBy(all, func(c contest) string { return fmt.Sprint(c.leaderNames(), c.margin().Interval == nil) })
	slices.SortStableFunc(alike, func(a, b []contest) int { return cmp.Compare(len(b), len(a)) })
	for _, same := range lo.Slice(alike, 0, mostSentences) {
		sentences = append(sentences, v.sentence(same, len(all)))
	}
	if rest := len(lo.Flatten(lo.Drop(alike, mostSentences))); rest > 0 {
		sentences = append(sentences, "Others lead in "+display.Count(rest, "load")+".")
	}
	if len(all) > 0 && slices.ContainsFunc(v.inMode(mode), func(b Benchmark) bool { return b.Generator.Limiting }) {
		sentences = append(sentences, "The generator was the limit, so this may not be the servers' own order.")
	}
	return sentences
}

func (c contest) leaderNames() []string {
	return slices.Sorted(slices.Values(lo.Map(c.leaders(), func(b Benchmark, _ int) string { return b.Target })))
}

// margin sets the best against the closest of the other leaders or, if it leads alone, against the next.
func (c contest) margin() Comparison {
	return c[0].against(lo.NthOr(c.leaders(), 1, c[1]))
}

// sentence is about contests that have the same leaders.
func (v benchmarkView) sentence(same []contest, total int) string {
	first := same[0]
	leaders, margin, best, where := first.leaderNames(), first.margin(), first[0].superlative(), v.where(same, total)
	if len(leaders) > 1 {
		text := fmt.Sprintf("%s have the %s in %s, with no significant difference", listed(leaders), best, where)
		if len(leaders) == len(first.ranked()) {
			text = fmt.Sprintf("The rounds show no significant difference in %s between %s in %s", first[0].scoreName(),
				lo.Ternary(len(leaders) > 2, "the best of "+display.Count(len(leaders), "target")+" and the others", listed(leaders)), where)
		}
		if len(same) == 1 {
			text += ": " + first[0].Target + " is " + margin.describe()
		}
		return text + "."
	}
	claim := leaders[0] + " has"
	if margin.Interval == nil {
		claim = "It takes more rounds to confirm that " + claim
	}
	if len(same) == 1 {
		return fmt.Sprintf("%s the %s in %s: %s.", claim, best, where, margin.describe())
	}
	changes := lo.Map(same, func(c contest, _ int) float64 { return c.margin().Change })
	rivals := lo.Uniq(lo.Map(same, func(c contest, _ int) string { return c[1].Target }))
	sureness := notRepeated
	if margin.Interval != nil {
		sureness = "each significant at " + margin.Interval.describeConfidence()
	}
	return fmt.Sprintf("%s the %s in %s: %s to %s against %s (%s).", claim, best, where,
		display.Change(slices.Min(changes)), display.Change(slices.Max(changes)), lo.Ternary(len(rivals) == 1, rivals[0], "the next"), sureness)
}

const notRepeated = "not compared in rounds, so with no interval"

func (c Comparison) describe() string {
	sureness := notRepeated
	if i := c.Interval; i != nil {
		sureness = i.describeConfidence() + " interval " + i.describeChanges()
	}
	return fmt.Sprintf("%s against %s (%s)", display.Change(c.Change), c.Against, sureness)
}

func (i Interval) describeConfidence() string { return fmt.Sprintf("%.4g%%", 100*i.Confidence) }

func (i Interval) describeChanges() string {
	return display.Change(i.Low) + " to " + display.Change(i.High)
}

func (b Benchmark) scoreName() string {
	switch {
	case b.Search != nil:
		return "rate that holds " + b.Search.objective()
	case b.Mode == FixedRate:
		return TailLatency.label()
	}
	return Throughput.label()
}

func (b Benchmark) superlative() string {
	return lo.Ternary(b.Mode == FixedRate, "lowest ", "highest ") + b.scoreName()
}

// mostLoadsNamed is how many loads a sentence names before it counts them.
const mostLoadsNamed = 4

func (v benchmarkView) where(some []contest, total int) string {
	if len(some) == total && total > 2 {
		return fmt.Sprintf("all %d loads", total)
	}
	if len(some) > mostLoadsNamed {
		return fmt.Sprintf("%d of %d loads", len(some), total)
	}
	return listed(lo.Map(some, func(c contest, _ int) string { return v.loadName(c[0]) }))
}

// loadName names what a benchmark shares with the others of its contest.
func (v benchmarkView) loadName(b Benchmark) string {
	if b.Mode == RateSearch {
		return v.label(b)
	}
	return v.labelWithRate(b)
}

// listed joins words as "a, b and c".
func listed(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(lo.DropRight(words, 1), ", ") + " and " + words[len(words)-1]
}

// loneAnswer gives the scores of one target, or their range if they are many.
func (v benchmarkView) loneAnswer(results []Benchmark) string {
	if len(results) == 0 {
		return ""
	}
	score := func(b Benchmark, _ int) string { return b.describeScore() + " in " + v.loadName(b) }
	scores := listed(lo.Map(results, score))
	if len(results) > mostLoadsNamed {
		byScore := func(a, b Benchmark) int { return cmp.Compare(a.score(), b.score()) }
		scores = "from " + score(slices.MinFunc(results, byScore), 0) + " to " + score(slices.MaxFunc(results, byScore), 0)
	}
	b := results[0]
	return fmt.Sprintf("The %s is %s.", lo.Ternary(b.Search == nil, b.scoreName()+" of ", b.superlative()+" on ")+b.Target, scores)
}

func (b Benchmark) describeScore() string {
	if b.Mode == FixedRate {
		return display.Latency(b.score())
	}
	return display.Rounded(b.score()) + "/s"
}
