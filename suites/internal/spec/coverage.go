package spec

import (
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
)

// coverage holds the features, as spelled there, of each request that the
// server answered.
type coverage map[string]bool

func (c coverage) add(name string, request []string) {
	c[name] = true
	c[strings.ToLower(request[0])] = true
	for _, word := range request[1:] {
		if len(word) > longestToken {
			continue
		}
		if option := name + " " + strings.ToUpper(word); features()[option] != 0 {
			c[option] = true
		}
	}
}

func (c coverage) against(profile catalog.Profile) *reports.Coverage {
	var result reports.Coverage
	for _, command := range catalog.For(profile).All() {
		result.Commands++
		if !c[command.Name] {
			result.UnsentCommands = append(result.UnsentCommands, catalog.Spell(command.Name))
		}
		for _, token := range command.Tokens() {
			result.Options++
			if !c[command.Name+" "+strings.ToUpper(token)] {
				result.UnsentOptions = append(result.UnsentOptions, catalog.Spell(command.Name)+" "+token)
			}
		}
	}
	return &result
}
