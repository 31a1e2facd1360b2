package admin

import (
	"bytes"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var configCommands = engine.Handlers{
	"config|get":       configGet,
	"config|set":       configSet,
	"config|rewrite":   configRewrite,
	"config|resetstat": configResetstat,
	"config|help": engine.Help(
		"GET <pattern> [<pattern> ...]: The directives that match, with their values.",
		"SET <directive> <value> [<directive> <value> ...]: Changes all of them, or none.",
		"RESETSTAT: Sets the counters of INFO to zero.",
		"REWRITE: Writes the settings in force to the configuration file.",
	),
}

// configGet answers a name without wildcards in the spelling that it was asked in.
func configGet(c *engine.Call) error {
	cfg := c.Server.Config
	var pairs []string
	seen := map[string]bool{}
	add := func(name string) {
		if value, found := cfg.Lookup(name); found && !seen[strings.ToLower(name)] {
			seen[strings.ToLower(name)] = true
			pairs = append(pairs, name, value)
		}
	}
	for _, pattern := range c.Args {
		if add(string(pattern)); !bytes.ContainsAny(pattern, `*?[\`) {
			continue
		}
		for _, name := range cfg.Names() {
			if glob.MatchFold(pattern, name) {
				add(name)
			}
		}
	}
	c.Reply.Map(len(pairs) / 2)
	for _, text := range pairs {
		c.Reply.Text(text)
	}
	return nil
}

func configSet(c *engine.Call) error {
	if len(c.Args)%2 != 0 {
		return engine.ErrSyntax
	}
	var settings []config.Setting
	for pair := range slices.Chunk(c.Args, 2) {
		settings = append(settings, config.Setting{Name: string(pair[0]), Value: string(pair[1])})
	}
	if err := c.Server.Config.Update(settings, c.Client.Enabled(c.Server.Config.EnableProtectedConfigs)); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func configRewrite(c *engine.Call) error {
	if c.Server.Config.File == "" {
		return engine.Error("ERR The server is running without a config file")
	}
	if err := c.Server.Config.Rewrite(); err != nil {
		return engine.Errorf("Rewriting config file: %v", err)
	}
	c.Reply.OK()
	return nil
}

func configResetstat(c *engine.Call) error {
	c.Server.ResetStats()
	c.Reply.OK()
	return nil
}
