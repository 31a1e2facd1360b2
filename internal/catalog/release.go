package catalog

import (
	"slices"
	"strings"
)

// Release is one version of Redis or Valkey, such as {"redis", "7.2.4"}.
type Release struct {
	Product, Version string
}

// ValkeyFork is the last release of Redis that Valkey shares.
var ValkeyFork = Release{"redis", "7.2.4"}

// oracles are the releases that the profiles were taken from.
var oracles = map[Profile]string{Redis62: "6.2.6", Redis72: "7.2.11", Redis74: "7.4.7", Redis88: "8.8.0", Valkey91: "9.1.0"}

// Release returns the release that the profile was taken from.
func (p Profile) Release() Release {
	product, _, _ := strings.Cut(string(p), "-")
	return Release{product, oracles[p]}
}

func (r Release) String() string {
	return r.Product + " " + r.Version
}

// Precedes reports whether r is an earlier version of the same product.
func (r Release) Precedes(other Release) bool {
	return r.Product == other.Product && r != other && slices.Compare(numbers(r.Version), numbers(other.Version)) < 0
}

// Awaits returns the first of the releases with a change that r has to be
// upgraded to, and false if r has the change. They are listed from the oldest,
// one for each minor version that got it. Later minor versions all have it, and
// a product that is not listed never lacked it.
func (r Release) Awaits(changed []Release) (Release, bool) {
	for _, release := range changed {
		if release.Product == r.Product && CompareVersions(r.Version, release.Version) <= 0 {
			return release, r.Precedes(release)
		}
	}
	return Release{}, false
}

// Introduced returns the version that brought a command, under "", and each of its option keywords.
func (c *Command) Introduced() map[string]string {
	versions := map[string]string{"": c.Since}
	var visit func(arguments []Argument, inherited string)
	visit = func(arguments []Argument, inherited string) {
		for _, argument := range arguments {
			since := slices.MaxFunc([]string{inherited, argument.Since}, CompareVersions)
			// A keyword that stands in several places is as old as the oldest.
			token := strings.ToUpper(argument.Token)
			if other, seen := versions[token]; !seen || CompareVersions(since, other) < 0 {
				versions[token] = since
			}
			visit(argument.Arguments, since)
		}
	}
	visit(c.Arguments, c.Since)
	return versions
}
