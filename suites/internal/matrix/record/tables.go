package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/matrix"
)

// call is one valid request of a sample.
type call struct {
	sample

	command *catalog.Command
	words   []string
	// kinds has the kind of each number that is marked, by its position.
	kinds map[int]kind
}

func lines(text string) []string {
	var all []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		all = append(all, strings.TrimSpace(line))
	}
	return all
}

func newCall(s sample, line string) call {
	c := call{sample: s, words: strings.Fields(line), kinds: map[int]kind{}}
	for i, word := range c.words {
		if name, value, isMarked := strings.Cut(word, ":"); isMarked {
			c.words[i], c.kinds[i] = value, kinds[name]
			if c.kinds[i].limits == nil {
				panic("no such kind of number in " + line)
			}
		}
	}
	c.command = catalog.Find(catalog.Redis88, c.words)
	return c
}

// argument returns what the newest grammar that allows the call takes a word for.
func (c call) argument(position int) catalog.Argument {
	for _, profile := range []catalog.Profile{catalog.Redis88, catalog.Valkey91} {
		if command := catalog.For(profile).Lookup(c.command.Name); command != nil {
			if argument, found := matrix.ArgumentAt(command, c.words, position); found {
				return argument
			}
		}
	}
	panic(fmt.Sprintf("no grammar has word %d of %q", position, c.words))
}

// with returns the call with other words from a position on.
func (c call) with(position int, words ...string) []string {
	return slices.Replace(slices.Clone(c.words), position, position+len(words), words...)
}

// respelled returns the call with each word in capitals changed.
func (c call) respelled(spell func(string) string) []string {
	words := slices.Clone(c.words)
	for i, word := range words {
		if word == strings.ToUpper(word) {
			words[i] = spell(word)
		}
	}
	return words
}

// round sends a request and, if that is a write, the lines that read its effect.
func (c call) round(given string, request []string, readers string) matrix.Round {
	round := matrix.Round{Given: lines(given), Steps: []matrix.Step{{Line: strings.Join(request, " ")}}}
	if c.command.Has("write") {
		for _, line := range lines(readers) {
			round.Steps = append(round.Steps, matrix.Step{Line: line})
		}
	}
	return round
}

// tables are specs that have no answers yet.
type tables []matrix.Table

func (t *tables) add(label, command, rule string, round matrix.Round) {
	// An id is in lower case, so the arguments "count" and COUNT share a table.
	at := slices.IndexFunc(*t, func(table matrix.Table) bool { return table.Command == command && strings.EqualFold(table.Rule, rule) })
	if at < 0 {
		at, *t = len(*t), append(*t, matrix.Table{Label: label, Command: command, Rule: rule})
	}
	(*t)[at].Rounds = append((*t)[at].Rounds, round)
}

// expand makes each call into its cells of each matrix.
func expand() tables {
	var all tables
	for _, s := range samples {
		for _, line := range lines(s.calls) {
			c := newCall(s, line)
			c.expand(func(label, rule string, round matrix.Round) {
				all.add(label, catalog.Spell(c.command.Name), rule, round)
			})
		}
	}
	return all
}

func (c call) expand(add func(label, rule string, round matrix.Round)) {
	hasKeywords := !slices.Equal(c.respelled(strings.ToLower)[1:], c.words[1:])
	if hasKeywords && !c.isNeverSent {
		for _, spell := range []func(string) string{strings.ToUpper, strings.ToLower, matrix.MixedCase} {
			add(matrix.LetterCase, "reads its keywords in any letter case", c.round(c.given, c.respelled(spell), c.state))
		}
	}
	for i := range c.words {
		c.expandNumber(i, add)
	}
	if c.given != "" && !c.mayWait() && !c.isNeverSent {
		add(matrix.Missing, "answers in each form for missing keys", c.round("", c.words, "EXISTS "+matrix.Keys))
	}
	if c.command.Has("write") && c.readers != "" {
		add(matrix.ReadBack, "leaves a state that every reader agrees on", c.round(c.given, c.words, c.state+"\n"+strings.TrimSpace(c.readers)))
	}
}

func (c call) expandNumber(i int, add func(label, rule string, round matrix.Round)) {
	k, isMarked := c.kinds[i]
	if !isMarked {
		return
	}
	argument := c.argument(i)
	for _, limit := range k.limits {
		add(matrix.Limits, "takes "+matrix.Name(argument)+" at its limits", c.round(c.given, c.with(i, limit), c.state))
	}
	if _, hasNext := c.kinds[i+1]; hasNext && matrix.IsRange(argument, c.argument(i+1)) {
		for _, ends := range k.ranges {
			add(matrix.Reversed, "takes a range that is reversed or out of bounds", c.round(c.given, c.with(i, ends[:]...), c.state))
		}
	}
}

// mayWait reports whether the call would block if its keys were missing.
func (c call) mayWait() bool {
	return c.command.Has("blocking") && (c.command.Group != "stream" || slices.Contains(c.words, "BLOCK"))
}

// request splits a line, with a prefix for its keys.
func request(line string) []string {
	words, err := resp.Split(strings.ReplaceAll(line, "$", prefix))
	if err != nil {
		panic(line + ": " + err.Error())
	}
	return words
}

const prefix = "matrix:"
