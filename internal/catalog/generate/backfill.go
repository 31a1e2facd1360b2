package main

import (
	"cmp"
	"slices"

	"github.com/respgauge/respgauge/internal/catalog"
)

// backfill gives the commands of a server too old to describe its grammar that
// of a newer one, less whatever came after the old version.
func backfill(old, newer []*catalog.Command, version string) {
	for _, command := range old {
		at := slices.IndexFunc(newer, func(c *catalog.Command) bool { return c.Name == command.Name })
		if at < 0 {
			command.Group = "server"
			continue
		}
		known := newer[at]
		command.Group = known.Group
		command.Since = known.Since
		command.KeySpecs = known.KeySpecs
		command.Arguments = argumentsAsOf(known.Arguments, version)
		for _, sub := range known.Subcommands {
			if catalog.CompareVersions(sub.Since, version) <= 0 {
				then := *sub
				then.Arguments = argumentsAsOf(sub.Arguments, version)
				command.Subcommands = append(command.Subcommands, &then)
			}
		}
	}
}

// undated are later options that COMMAND DOCS gives no version for.
var undated = map[string]string{"ENTRIESREAD": "7.0", "WITHSCORE": "7.2"}

func argumentsAsOf(arguments []catalog.Argument, version string) []catalog.Argument {
	var kept []catalog.Argument
	for _, argument := range arguments {
		if catalog.CompareVersions(cmp.Or(argument.Since, undated[argument.Token]), version) <= 0 {
			argument.Arguments = argumentsAsOf(argument.Arguments, version)
			kept = append(kept, argument)
		}
	}
	return kept
}
