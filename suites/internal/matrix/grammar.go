package matrix

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
)

// introduced is what Command.Introduced says of each command of each profile.
var introduced = sync.OnceValue(func() map[*catalog.Command]map[string]string {
	versions := map[*catalog.Command]map[string]string{}
	for _, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			versions[command] = command.Introduced()
		}
	}
	return versions
})

// Knows reports whether a release that is judged as a profile has a request's
// command and all its keywords, in whatever letter case.
func Knows(release catalog.Release, profile catalog.Profile, request []string) bool {
	command := catalog.Resolve(catalog.For(profile), request)
	if command == nil || len(command.Subcommands) > 0 && len(request) > 1 {
		return false
	}
	own, inAnyProfile := introduced()[command], keywords()[command.Name]
	for _, word := range append([]string{""}, request[1:]...) {
		word = strings.ToUpper(word)
		if !lo.HasKey(inAnyProfile, word) {
			continue
		}
		if since, has := own[word]; !has || release.Precedes(catalog.Release{Product: release.Product, Version: since}) {
			return false
		}
	}
	return true
}

// keywords has the keywords that each command has in any profile.
var keywords = sync.OnceValue(func() map[string]map[string]string {
	all := map[string]map[string]string{}
	for command, versions := range introduced() {
		all[command.Name] = lo.Assign(all[command.Name], versions)
	}
	return all
})

// HasEveryKeyword reports whether the matrices send each keyword of a command, such as "XINFO STREAM", in every letter case.
func HasEveryKeyword(command string) bool {
	var sent []string
	for _, table := range Recorded() {
		if table.Command != command || table.Label != LetterCase {
			continue
		}
		for _, round := range table.Rounds {
			for _, step := range round.Steps {
				sent = append(sent, strings.Fields(step.Line)...)
			}
		}
	}
	isUnsent := func(keyword string) bool {
		return HasLetters(keyword) && !slices.Contains(sent, strings.ToLower(keyword))
	}
	return !slices.ContainsFunc(catalog.Profiles, func(profile catalog.Profile) bool {
		known := catalog.For(profile).Lookup(strings.ReplaceAll(command, " ", "|"))
		return known != nil && slices.ContainsFunc(known.Tokens(), isUnsent)
	})
}

// ArgumentAt returns the argument whose value is the word at a position, if the request follows the command's grammar.
func ArgumentAt(command *catalog.Command, request []string, position int) (catalog.Argument, bool) {
	roles, _ := catalog.Roles(command, request, func(catalog.Argument, string) bool { return true })
	at := position - (len(request) - len(roles))
	if at < 0 || roles[at].IsKeyword {
		return catalog.Argument{}, false
	}
	return roles[at].Argument, true
}

// Name is what specs and mutants call an argument: its keyword, if it has one of its own.
func Name(argument catalog.Argument) string {
	return cmp.Or(strings.ToUpper(argument.Token), argument.Name)
}

// Values returns the arguments of a grammar that take a word of the user's.
func Values(arguments []catalog.Argument) []catalog.Argument {
	var values []catalog.Argument
	for _, argument := range arguments {
		if argument.Type != "pure-token" && argument.Arguments == nil {
			values = append(values, argument)
		}
		values = append(values, Values(argument.Arguments)...)
	}
	return values
}

// IsNumber reports whether an argument is a number. The catalog calls digests integers too.
func IsNumber(argument catalog.Argument) bool {
	return slices.Contains([]string{"integer", "double", "unix-time"}, argument.Type) && !strings.HasSuffix(argument.Name, "-digest")
}

// IsRange reports whether two adjacent arguments are the ends of a range.
func IsRange(first, second catalog.Argument) bool {
	return slices.Contains([]string{"start end", "start stop", "end start", "min max", "max min"}, first.Name+" "+second.Name)
}

// MixedCase spells a keyword in neither upper nor lower case, unless it is one letter.
func MixedCase(keyword string) string {
	return strings.ToLower(keyword[:1]) + strings.ToUpper(keyword[1:])
}

// HasLetters tells a keyword such as NX from a sign such as "~".
func HasLetters(keyword string) bool {
	return strings.ToLower(keyword) != strings.ToUpper(keyword)
}
