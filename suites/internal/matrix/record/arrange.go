package main

import (
	"reflect"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/suites/internal/matrix"
)

// arranged gives the rounds that break a build a table of their own, since most
// servers are spared them, and joins rounds that can share their keys.
func arranged(all tables) tables {
	var result tables
	for _, table := range all {
		var joined, breaking []matrix.Round
		for _, round := range table.Rounds {
			round.Steps = slices.DeleteFunc(round.Steps, func(step matrix.Step) bool { return step.Answers == nil })
			if len(round.Steps) == 0 {
				continue
			}
			if matrix.HasBreak(round.Steps[0].Answers) {
				breaking = append(breaking, round)
			} else if at := slices.IndexFunc(joined, func(earlier matrix.Round) bool { return canJoin(earlier, round) }); at >= 0 {
				joined[at].Steps = slices.Insert(joined[at].Steps, len(joined[at].Steps)-len(round.Steps)+1, round.Steps[0])
			} else {
				joined = append(joined, round)
			}
		}
		for _, round := range joined {
			result.add(table.Label, table.Command, table.Rule, round)
		}
		for _, round := range breaking {
			result.add(table.Label, table.Command, table.Rule+", where some releases crash or hang", round)
		}
	}
	return result
}

// canJoin reports whether a round's request can follow those of an earlier round: none
// changes anything, the same releases know them, and the readers then say the same.
func canJoin(earlier, round matrix.Round) bool {
	readers := round.Steps[1:]
	return changesNothing(earlier.Steps[0]) && changesNothing(round.Steps[0]) &&
		slices.Equal(earlier.Given, round.Given) && slices.Equal(keywords(earlier), keywords(round)) &&
		len(earlier.Steps) > len(readers) && reflect.DeepEqual(earlier.Steps[len(earlier.Steps)-len(readers):], readers)
}

func changesNothing(step matrix.Step) bool {
	succeeds := func(answer matrix.Answer) bool { return !strings.HasPrefix(answer.Text, "error ") }
	return !catalog.Find(catalog.Redis88, request(step.Line)).Has("write") || !slices.ContainsFunc(step.Answers, succeeds)
}

// keywords returns those of a round's first request.
func keywords(round matrix.Round) []string {
	words := request(strings.ToUpper(round.Steps[0].Line))
	var known []string
	for _, profile := range []catalog.Profile{catalog.Redis88, catalog.Valkey91} {
		known = append(known, catalog.Find(profile, words).Tokens()...)
	}
	return slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}
