package spec

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/internal/catalog"
)

// Profiles is a set of the real servers that specs state answers for. Combine
// them with |.
type Profiles uint8

// The five profiles, in the order of catalog.Profiles.
const (
	Redis62 Profiles = 1 << iota
	Redis72
	Redis74
	Redis88
	Valkey91
)

// Valkey forked from Redis 7.2, so it has what 7.2 brought but not what 7.4 did.
const (
	Since74     = Redis74 | Redis88
	Since72     = Redis72 | Since74 | Valkey91
	AllProfiles = Redis62 | Since72
)

func (p Profiles) has(profile catalog.Profile) bool {
	return p&(1<<slices.Index(catalog.Profiles, profile)) != 0
}

// dialect is what decides the right form of a reply.
type dialect struct {
	profile  catalog.Profile
	protocol int
	// prefix starts the name of each of the spec's keys.
	prefix string
	trial  *trial
}

// feature is a command or subcommand, with the profiles that have it and each of its options.
type feature struct {
	name           string
	profiles       Profiles
	options        map[string]Profiles
	hasSubcommands bool
}

// features has each by its name, and again in upper case, which spares most requests a conversion.
var features = sync.OnceValue(func() map[string]*feature {
	all := map[string]*feature{}
	for i, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			f := all[command.Name]
			if f == nil {
				f = &feature{name: command.Name, options: map[string]Profiles{}}
				all[f.name], all[strings.ToUpper(f.name)] = f, f
			}
			f.profiles |= 1 << i
			f.hasSubcommands = f.hasSubcommands || len(command.Subcommands) > 0
			for _, token := range command.Tokens() {
				f.options[token] |= 1 << i
			}
		}
	}
	return all
})

// featureOf returns a request's command or subcommand. What no profile has is named by its first word.
func featureOf(request []string) *feature {
	command := featureNamed(request[0])
	if command.hasSubcommands && len(request) > 1 {
		if sub := featureNamed(request[0] + "|" + request[1]); sub.profiles != 0 {
			return sub
		}
	}
	return command
}

func featureNamed(name string) *feature {
	if f := features()[name]; f != nil {
		return f
	}
	name = strings.ToLower(name)
	return cmp.Or(features()[name], &feature{name: name})
}

// commandName returns the catalog's name for a request's command or subcommand.
func commandName(request []string) string {
	return featureOf(request).name
}

// absentFrom says whether a request has a command or an option that other
// profiles have and this one has not. It returns 0 if it has neither.
func absentFrom(profile catalog.Profile, request []string) absence {
	absent := func(having Profiles) bool { return having != 0 && !having.has(profile) }
	command := featureOf(request)
	switch {
	case absent(command.profiles):
		return absentCommand
	case slices.ContainsFunc(request[1:], func(word string) bool { return len(word) <= longestToken && absent(command.options[word]) }):
		return absentOption
	default:
		return 0
	}
}

const longestToken = 32
