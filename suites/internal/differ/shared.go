package differ

import (
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
)

// profile returns the catalog to ask about a side. A genuine release between two
// profiles has the newer one, less what is dated after it. Another server has the older.
func (s *side) profile() catalog.Profile {
	if newest := s.Profiles[len(s.Profiles)-1]; s.Server == newest.Release().Product {
		return newest
	}
	return s.Profile()
}

// command returns a command with the arguments that the side should have, or nil if it should lack it.
func (s *side) command(name string) *catalog.Command {
	command, release := catalog.For(s.profile()).Lookup(name), s.ReleaseAs(s.profile())
	if command == nil || isAfter(command.Since, release) {
		return nil
	}
	dated := *command
	dated.Arguments = argumentsIn(release, command.Arguments)
	return &dated
}

// isAfter is false for the zero Release, which has all that its profile has.
func isAfter(since string, release catalog.Release) bool {
	return release.Product != "" && release.Precedes(catalog.Release{Product: release.Product, Version: since})
}

func argumentsIn(release catalog.Release, arguments []catalog.Argument) []catalog.Argument {
	return lo.FilterMap(arguments, func(a catalog.Argument, _ int) (catalog.Argument, bool) {
		a.Arguments = argumentsIn(release, a.Arguments)
		return a, !isAfter(a.Since, release)
	})
}

// share settles the repertoire: the commands that both sides should have. It lists the others, and the options that one lacks.
func (r *run) share() {
	catalogs := []*catalog.Catalog{catalog.For(r.sides[0].profile()), catalog.For(r.sides[1].profile())}
	for _, name := range lo.Union(newRepertoire(catalogs[0], nil).names(), newRepertoire(catalogs[1], nil).names()) {
		a, b := r.sides[0].command(name), r.sides[1].command(name)
		if a == nil || b == nil {
			r.lacking[catalog.Spell(name)] = true
			if a != nil || b != nil {
				r.result.LeftOut[catalog.Spell(name)] = 0
			}
			continue
		}
		onlyA, onlyB := lo.Difference(a.Tokens(), b.Tokens())
		for _, option := range slices.Concat(onlyA, onlyB) {
			r.grammars[name] = []*catalog.Command{a, b}
			r.result.NotSent = append(r.result.NotSent, catalog.Spell(name)+" with "+option)
		}
	}
	r.repertoire = newRepertoire(slices.MinFunc(catalogs, func(a, b *catalog.Catalog) int { return len(a.Commands) - len(b.Commands) }), r.lacking)
}

// isShared reports whether both sides have all that a call uses. Where one has more
// options, the call must follow both grammars, since a stray word may be such an option.
func (r *run) isShared(c call) bool {
	return lo.EveryBy(r.grammars[c.command.Name], func(grammar *catalog.Command) bool { return call{grammar, c.words}.isWellFormed() }) &&
		!slices.ContainsFunc(r.forms, func(f form) bool { return f.covers(c) })
}

// isWellFormed looks at the grammar, and not at the values.
func (c call) isWellFormed() bool {
	return catalog.Conforms(c.command, c.words, func(catalog.Argument, string) bool { return true })
}
