package admin

import (
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Clients and tools probe for a cluster and for modules, and know only the
// answers of a Redis that has neither.
func init() {
	engine.Register(map[string]engine.Handler{
		"module|list": func(c *engine.Call) error { return c.Reply.EmptyArray() },
	})
	engine.Extend(func(s *engine.Server) {
		for _, command := range catalog.For(catalog.Redis72).Commands {
			if command.Group == "cluster" && s.Mode != "cluster" {
				s.AddCommand(command, refusals(command))
			}
		}
	})
}

func refusals(command *catalog.Command) map[string]engine.Handler {
	refuse := func(*engine.Call) error { return engine.Error("ERR This instance has cluster support disabled") }
	byName := map[string]engine.Handler{command.Name: refuse}
	for _, sub := range command.Subcommands {
		byName[sub.Name] = refuse
	}
	return byName
}
