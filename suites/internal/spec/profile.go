package spec

import (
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

// features maps each command, and each option as "set GET", to the profiles
// that have it.
var features = sync.OnceValue(func() map[string]Profiles {
	having := map[string]Profiles{}
	for i, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			having[command.Name] |= 1 << i
			for _, token := range command.Tokens() {
				having[command.Name+" "+token] |= 1 << i
			}
		}
	}
	return having
})

// commandName returns the catalog's name for a request's command or
// subcommand. What no profile has is named by its first word.
func commandName(request []string) string {
	name := strings.ToLower(request[0])
	if len(request) > 1 {
		if sub := name + "|" + strings.ToLower(request[1]); features()[sub] != 0 {
			return sub
		}
	}
	return name
}

// absentFrom says whether a request has a command or an option that other
// profiles have and this one has not. It returns 0 if it has neither.
func absentFrom(profile catalog.Profile, request []string) absence {
	absent := func(feature string) bool {
		having := features()[feature]
		return having != 0 && !having.has(profile)
	}
	name := commandName(request)
	switch {
	case absent(name):
		return absentCommand
	case slices.ContainsFunc(request[1:], func(word string) bool { return len(word) <= longestToken && absent(name+" "+word) }):
		return absentOption
	default:
		return 0
	}
}

const longestToken = 32
