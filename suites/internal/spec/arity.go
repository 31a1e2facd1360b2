package spec

import (
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/catalog"
)

// declareArity declares the specs that follow from a command's arity. They
// send no request that the profile would accept.
func declareArity(subject string) {
	words := strings.Fields(subject)
	name := commandName(words)
	var tooFew, tooMany Profiles
	for i, profile := range catalog.Profiles {
		command := catalog.For(profile).Lookup(name)
		// Redis 6.2 leaves a subcommand's arity to its parent's handler.
		if command == nil || profile == catalog.Redis62 && len(words) > 1 {
			continue
		}
		if fewestWords(command) > len(words) {
			tooFew |= 1 << i
		}
		if command.Arity > 0 {
			tooMany |= 1 << i
		}
	}

	refuses := func(rule string, profiles Profiles, surplus int) {
		if profiles == 0 {
			return
		}
		It(rule, func(c *Client, key string) {
			command := catalog.For(c.dialect.profile).Lookup(name)
			filler := slices.Repeat([]string{key}, fewestWords(command)+surplus-len(words))
			Expect(c.Do(Spread(filler, words...)...)).To(beArityErrorOf(command))
		}, Only(profiles), Label("arity"), RESP2Only, launchesNothing)
	}
	refuses("refuses too few arguments", tooFew, -1)
	refuses("refuses too many arguments", tooMany, +1)
}

// launchesNothing undoes the Launches of the command's other specs.
func launchesNothing(s *Spec) {
	s.Labels = slices.DeleteFunc(slices.Clone(s.Labels), func(label string) bool { return label == launchLabel })
}

func beArityErrorOf(command *catalog.Command) Shape {
	switch {
	case command.Group == "module":
		// The vector sets register their commands in upper case.
		return BeArityError(catalog.Spell(command.Name))
	case command.Name == "exec":
		return BeError("EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command")
	}
	return BeArityError(command.Name)
}

func fewestWords(command *catalog.Command) int {
	return max(command.Arity, -command.Arity)
}
