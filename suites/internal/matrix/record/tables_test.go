package main

import (
	"strings"
	"testing"

	"github.com/respgauge/respgauge/suites/internal/matrix"
)

func TestEveryCellHasItsAnswers(t *testing.T) {
	cell := func(table matrix.Table, round matrix.Round, step matrix.Step) string {
		return table.Label + ", " + table.Command + ": " + strings.Join(round.Given, "; ") + "; " + step.Line
	}
	cells := func(all tables) map[string]bool {
		set := map[string]bool{}
		for _, table := range all {
			for _, round := range table.Rounds {
				for _, step := range round.Steps {
					set[cell(table, round, step)] = true
				}
			}
		}
		return set
	}
	answered := cells(matrix.Recorded())
	for wanted := range cells(expand()) {
		if !answered[wanted] {
			t.Errorf("run `make matrix`, or no build knows %s", wanted)
		}
	}
}
