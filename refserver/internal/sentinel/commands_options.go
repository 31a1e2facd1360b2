package sentinel

import (
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const errScriptsFixed = engine.Error("ERR Reconfiguration of scripts path is denied for security reasons. " +
	"Check the deny-scripts-reconfig configuration directive in your Sentinel configuration")

// setPolicy is SENTINEL SET. It changes all of its options, or none.
func setPolicy(c *engine.Call, g *group) error {
	next := g.policy
	next.renamed = maps.Clone(g.renamed)
	var changes []string
	for args := engine.Options(c.Args[1:]); args.More(); {
		change, err := g.s.changePolicy(&next, &args)
		if err != nil {
			return err
		}
		changes = append(changes, change)
	}
	if next.user != g.user || next.password != g.password {
		g.close()
	}
	g.policy = next
	for _, change := range changes {
		g.alert("+set", g.primary.String()+" "+change)
	}
	return g.s.saveAndConfirm(c)
}

// changePolicy takes one option from args, and returns it as the event shows it.
func (s *Sentinel) changePolicy(p *policy, args *engine.Options) (string, error) {
	const invalid = "Invalid argument '%s' for SENTINEL SET '%s'"
	if args.Valued("rename-command", 2) {
		command, name := string(args.Next()), string(args.Next())
		if command == "" || name == "" {
			return "", engine.Errorf(invalid, "", "rename-command")
		}
		p.rename(command, name)
		return "rename-command " + command + " " + name, nil
	}
	name := args.Next()
	o, found := p.options().find(string(name))
	if !found || !args.More() {
		return "", engine.Errorf("Unknown option or number of arguments for SENTINEL SET '%s'", name)
	}
	value := string(args.Next())
	switch {
	case isScript(o.name) && !s.settings.scriptsMayChange:
		return "", errScriptsFixed
	case s.checkScript(o.name, value) != nil:
		kind := spelled(o.name == "notification-script", "Notification", "Client reconfiguration")
		return "", engine.Errorf("%s script seems non existing or non executable", kind)
	case o.set(value) != nil:
		return "", engine.Errorf(invalid, value, name)
	case o.name == "auth-pass":
		value = "******"
	}
	return o.name + " " + value, nil
}

func (s *Sentinel) config(c *engine.Call) error {
	switch {
	case engine.Is(c.Args[0], "GET"):
		s.configGet(c)
		return nil
	case engine.Is(c.Args[0], "SET") && len(c.Args) > 2:
		return s.configSet(c)
	}
	return engine.Error("ERR Only SENTINEL CONFIG GET <param> [<param> <param> ...]/ " +
		"SET <param> <value> [<param> <value> ...] are supported.")
}

func (s *Sentinel) configGet(c *engine.Call) {
	level := s.server.Config.LogLevel
	var matching fields
	for _, o := range append(s.settings.options(), text("loglevel", &level)) {
		if slices.ContainsFunc(c.Args[1:], func(pattern []byte) bool { return glob.MatchFold(pattern, o.name) }) {
			matching.add(o.name, o.get())
		}
	}
	matching.reply(c.Reply)
}

func (s *Sentinel) configSet(c *engine.Call) error {
	const invalid = "Invalid value '%s' to SENTINEL CONFIG SET '%s'"
	next, level := s.settings, s.server.Config.LogLevel
	known, seen := append(next.options(), text("loglevel", &level)), map[string]bool{}
	for pair := range slices.Chunk(c.Args[1:], 2) {
		o, found := known.find(string(pair[0]))
		switch {
		case !found:
			return engine.Errorf("Invalid argument '%s' to SENTINEL CONFIG SET", pair[0])
		case seen[o.name]:
			return engine.Errorf("Duplicate argument '%s' to SENTINEL CONFIG SET", pair[0])
		case len(pair) == 1:
			return engine.Errorf("Missing argument '%s' value", pair[0])
		case o.set(string(pair[1])) != nil:
			return engine.Errorf(invalid, pair[1], pair[0])
		}
		seen[o.name] = true
	}
	if s.server.Config.Update([]config.Setting{{Name: "loglevel", Value: level}}, false) != nil {
		return engine.Errorf(invalid, level, "loglevel")
	}
	if next.user != s.settings.user || next.password != s.settings.password {
		for _, g := range s.groups {
			for _, peer := range g.peers {
				peer.link.close()
			}
		}
	}
	s.settings = next
	return s.saveAndConfirm(c)
}

func (s *Sentinel) debug(c *engine.Call) error {
	timers := s.periods.options()
	if len(c.Args) == 0 {
		var all fields
		for _, o := range timers {
			all.add(strings.ToUpper(o.name), o.get())
		}
		all.reply(c.Reply)
		return nil
	}
	for pair := range slices.Chunk(c.Args, 2) {
		o, found := timers.find(string(pair[0]))
		if !found || len(pair) == 1 {
			return engine.Errorf("Unknown option or number of arguments for SENTINEL DEBUG '%s'", pair[0])
		}
		if o.set(string(pair[1])) != nil {
			return engine.Errorf("Invalid argument '%s' for SENTINEL DEBUG '%s'", pair[1], pair[0])
		}
	}
	c.Reply.OK()
	return nil
}
