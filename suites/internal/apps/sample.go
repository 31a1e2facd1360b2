package apps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

// sample is the least request of a form, on keys that do not exist.
type sample struct {
	command *catalog.Command
	// wanted are the form's options that the request does not have yet.
	wanted []string
	form   Form
	prefix string
	words  []string
}

// sampleOf makes a request whose keys and channels start with the prefix.
func sampleOf(command *catalog.Command, form Form, prefix string) []string {
	s := sample{command: command, form: form, wanted: form.options(), prefix: prefix, words: strings.Fields(spell(command.Name))}
	if command.Name == "info" {
		return append(s.words, strings.Fields(strings.ToLower(form.Options))...)
	}
	s.addAll(command.Arguments)
	return s.words
}

func (s *sample) addAll(arguments []catalog.Argument) {
	for _, argument := range arguments {
		if !argument.Optional || s.wants(argument) {
			s.add(argument)
		}
	}
}

// wants reports whether an argument, or one inside it, is a wanted option.
func (s *sample) wants(argument catalog.Argument) bool {
	if argument.Token != "" {
		return slices.Contains(s.wanted, strings.ToUpper(argument.Token))
	}
	return isOptionalValue(argument) && slices.Contains(s.wanted, argument.Name) || slices.ContainsFunc(argument.Arguments, s.wants)
}

func (s *sample) add(argument catalog.Argument) {
	if keyword := strings.ToUpper(argument.Token); keyword != "" {
		s.words = append(s.words, keyword)
		s.wanted = slices.DeleteFunc(s.wanted, func(option string) bool { return option == keyword })
	}
	switch argument.Type {
	case "pure-token":
	case "block":
		s.addAll(argument.Arguments)
	case "oneof":
		s.add(s.choose(argument.Arguments))
	default:
		s.words = append(s.words, s.valueOf(argument))
	}
}

// choose prefers a wanted choice, and then one that is no option.
func (s *sample) choose(choices []catalog.Argument) catalog.Argument {
	if i := slices.IndexFunc(choices, s.wants); i >= 0 {
		return choices[i]
	}
	return choices[max(0, slices.IndexFunc(choices, func(choice catalog.Argument) bool { return choice.Token == "" }))]
}

// sampleValues are for the arguments that do not take 1.
var sampleValues = map[string]string{
	"cursor": "0", "protover": "2", "script": "return 1", "type": "string", "encoding": "u8",
	"ifdeq-digest": "0000000000000000", "ifdne-digest": "0000000000000000",
}

func (s *sample) valueOf(argument catalog.Argument) string {
	isLexical := strings.Contains(s.command.Name, "lex") || slices.Contains(s.form.options(), "BYLEX")
	switch {
	case argument.Type == "key", argument.Type == "pattern", strings.HasSuffix(argument.Name, "channel"):
		return s.prefix + argument.Name
	case isLexical && slices.Contains([]string{"min", "max", "start", "stop"}, argument.Name):
		return "[a"
	default:
		return cmp.Or(sampleValues[argument.Name], "1")
	}
}
