package mutation

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/matrix"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// option is a keyword that a server could read and then ignore.
type option struct {
	command *catalog.Command
	keyword string
	// values counts the words that follow it. Where they repeat, they run up to the next keyword.
	values  int
	repeats bool
	// instead replaces a choice that must be made, as LEFT does RIGHT. Other options are removed.
	instead string
}

// keywordMutants ignore each option, in any letter case or in lower case alone, and
// refuse each keyword and the command's name in lower case.
func keywordMutants(command *catalog.Command) []Mutant {
	var mutants []Mutant
	for _, o := range optionsOf(command) {
		mutants = append(mutants, Mutant{Fault: OptionIgnored, Option: o.keyword, plant: o.plant})
		if matrix.HasLetters(o.keyword) {
			mutants = append(mutants, Mutant{Fault: LowerCaseIgnored, Option: o.keyword, plant: inLowerCase(o.keyword, o.plant)})
		}
	}
	name := command.Name[strings.LastIndex(command.Name, "|")+1:]
	if len(command.Subcommands) == 0 {
		mutants = append(mutants, Mutant{Fault: LowerCaseRefused, plant: inLowerCase(name, refuse)})
	}
	for _, keyword := range command.Tokens() {
		if matrix.HasLetters(keyword) {
			mutants = append(mutants, Mutant{Fault: LowerCaseRefused, Option: keyword, plant: inLowerCase(keyword, refuse)})
		}
	}
	return mutants
}

// inLowerCase limits a fault to the requests that spell a keyword so.
func inLowerCase(keyword string, plant planter) planter {
	lower := strings.ToLower(keyword)
	return func(request []string, sound resp.Value) (proxy.Change, bool) {
		if !slices.Contains(request, lower) {
			return proxy.Change{}, false
		}
		return plant(request, sound)
	}
}

func refuse(_ []string, sound resp.Value) (proxy.Change, bool) {
	return proxy.Answer(func() resp.Value { return resp.Value{Kind: resp.Error, Text: "ERR syntax error"} }), !sound.IsError()
}

// optionsOf leaves out keywords that are mere syntax, such as STREAMS.
func optionsOf(command *catalog.Command) []option {
	var options []option
	add := func(argument catalog.Argument, instead string) {
		keyword := strings.ToUpper(argument.Token)
		if keyword != "" && !slices.ContainsFunc(options, func(o option) bool { return o.keyword == keyword }) {
			options = append(options, option{command, keyword, values(argument), repeats(argument), instead})
		}
	}
	var walk func(argument catalog.Argument, optional bool)
	walk = func(argument catalog.Argument, optional bool) {
		if optional = optional || argument.Optional; optional {
			add(argument, "")
		}
		for i, inner := range argument.Arguments {
			inner = keyed(inner)
			// What opens an optional part without a keyword of its own is optional too.
			opens := optional && argument.Token == "" && (argument.Type == "oneof" || i == 0)
			if other := alternative(argument, inner); other != "" && !opens && !inner.Optional {
				add(inner, other)
			}
			walk(inner, opens)
		}
	}
	walk(catalog.Argument{Arguments: command.Arguments}, false)
	return options
}

// keyed makes the keyword that opens a block the block's own, as most of the catalog has it.
func keyed(argument catalog.Argument) catalog.Argument {
	if argument.Type == "block" && argument.Token == "" && argument.Arguments[0].Type == "pure-token" {
		argument.Token, argument.Arguments = argument.Arguments[0].Token, argument.Arguments[1:]
	}
	return argument
}

// alternative returns the first other keyword that can stand in the place of a choice.
func alternative(parent, choice catalog.Argument) string {
	for _, other := range parent.Arguments {
		other = keyed(other)
		if parent.Type == "oneof" && other.Token != choice.Token && other.Token != "" && values(other) == values(choice) {
			return other.Token
		}
	}
	return ""
}

// values counts the words that an argument needs besides its keyword.
func values(argument catalog.Argument) int {
	switch argument.Type {
	case "pure-token":
		return 0
	case "block":
		count := 0
		for _, inner := range argument.Arguments {
			if !inner.Optional {
				count += max(1, values(inner))
			}
		}
		return count
	default:
		return 1
	}
}

func repeats(argument catalog.Argument) bool {
	return argument.Multiple && !argument.MultipleToken || slices.ContainsFunc(argument.Arguments, repeats)
}

// plant spares a request that is refused, so that a spec of syntax errors cannot catch the mutant.
func (o option) plant(request []string, sound resp.Value) (proxy.Change, bool) {
	name := 1 + strings.Count(o.command.Name, "|")
	changed := slices.Clone(request[:name])
	for rest := request[name:]; len(rest) > 0; {
		switch {
		case !strings.EqualFold(rest[0], o.keyword):
			changed, rest = append(changed, rest[0]), rest[1:]
		case o.instead != "":
			changed, rest = append(changed, o.instead), rest[1:]
		default:
			rest = rest[min(len(rest), 1+o.values):]
			for o.repeats && len(rest) > 0 && !slices.Contains(o.command.Tokens(), strings.ToUpper(rest[0])) {
				rest = rest[1:]
			}
		}
	}
	return proxy.Change{Request: changed}, !sound.IsError() && !slices.Equal(changed, request)
}
