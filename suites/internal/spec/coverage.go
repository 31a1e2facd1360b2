package spec

import (
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
)

// coverage holds each command, and each option as "set GET", of the requests that the server answered.
type coverage map[string]bool

func (c coverage) add(request []string) {
	command := featureOf(request)
	parent, _, _ := strings.Cut(command.name, "|")
	c[command.name], c[parent] = true, true
	if len(command.options) == 0 {
		return
	}
	for _, word := range request[1:] {
		if len(word) > longestToken {
			continue
		}
		if option := strings.ToUpper(word); command.options[option] != 0 {
			c[command.name+" "+option] = true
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
