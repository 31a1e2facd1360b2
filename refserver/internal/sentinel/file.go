package sentinel

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// forms gives the arguments of each line that is not simply an option.
var forms = map[string]string{
	"myid":           "ID",
	"current-epoch":  "EPOCH",
	"monitor":        "NAME HOST PORT QUORUM",
	"config-epoch":   "NAME EPOCH",
	"leader-epoch":   "NAME EPOCH",
	"known-replica":  "NAME HOST PORT",
	"known-slave":    "NAME HOST PORT",
	"known-sentinel": "NAME HOST PORT ID",
	"rename-command": "NAME COMMAND NEW-NAME",
}

var errBadEpoch = errors.New("an epoch is a whole number from 0")

// load takes the arguments of each `sentinel` line of the configuration, in any
// order. An error quotes no value, lest it be a password.
func (s *Sentinel) load(lines [][]string) error {
	lines = withoutOutdatedMonitors(lines)
	slices.SortStableFunc(lines, func(a, b []string) int { return s.rank(a[0]) - s.rank(b[0]) })
	for _, line := range lines {
		if err := s.loadLine(strings.ToLower(line[0]), line[1:]); err != nil {
			return fmt.Errorf("%s: sentinel %s: %w", s.server.Config.File, resp.Word(line[0]), err)
		}
	}
	for _, g := range s.groups {
		s.epoch = max(s.epoch, g.configEpoch, g.vote.epoch)
	}
	return nil
}

// rank puts first the lines that others depend on.
func (s *Sentinel) rank(keyword string) int {
	if _, global := s.settings.fileOptions().find(keyword); global || strings.EqualFold(keyword, "myid") {
		return 0
	}
	if strings.EqualFold(keyword, "monitor") {
		return 1
	}
	return 2
}

// withoutOutdatedMonitors lets the monitor line that a sentinel saved overrule
// one that it cannot rewrite, in an included file or among its arguments. A
// saved one has its config-epoch right after it.
func withoutOutdatedMonitors(lines [][]string) [][]string {
	is := func(line []string, keyword string) bool { return len(line) > 1 && strings.EqualFold(line[0], keyword) }
	saved := map[string]int{}
	for i := 1; i < len(lines); i++ {
		if is(lines[i-1], "monitor") && is(lines[i], "config-epoch") && lines[i-1][1] == lines[i][1] {
			saved[lines[i][1]] = i - 1
		}
	}
	var kept [][]string
	for i, line := range lines {
		if is(line, "monitor") {
			if at, found := saved[line[1]]; found && at != i {
				continue
			}
		}
		kept = append(kept, line)
	}
	return kept
}

func (s *Sentinel) loadLine(keyword string, args []string) error {
	global, isGlobal := s.settings.fileOptions().find(keyword)
	form := forms[keyword]
	if _, ofGroup := new(policy).options().find(keyword); ofGroup {
		form = "NAME VALUE"
	} else if isGlobal {
		form = "VALUE"
	}
	switch {
	case form == "":
		return errors.New("no such directive")
	case len(args) != len(strings.Fields(form)) && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "#") }):
		return fmt.Errorf("it takes %s (a comment needs a line of its own)", form)
	case len(args) != len(strings.Fields(form)):
		return fmt.Errorf("it takes %s", form)
	case isGlobal:
		return global.set(args[0])
	case keyword == "myid":
		if s.id = args[0]; len(s.id) != engine.IDLength {
			return fmt.Errorf("an id has %d characters", engine.IDLength)
		}
		return nil
	case keyword == "current-epoch":
		return loadEpoch(args[0], &s.epoch)
	case keyword == "monitor":
		return s.loadMonitor(args[0], args[1], args[2], args[3])
	case s.groups[args[0]] == nil:
		return errors.New("no `sentinel monitor` line has the name that comes first in this one")
	}
	return s.groups[args[0]].loadLine(keyword, args[1:])
}

func loadEpoch(text string, into *int64) error {
	if !parseEpoch(text, into) {
		return errBadEpoch
	}
	return nil
}

func (s *Sentinel) loadAddress(host, port string) (address, error) {
	a, err := s.parseAddress(host, port)
	switch {
	case errors.Is(err, errBadHost):
		return a, fmt.Errorf("%s is no IP address; a host name needs `sentinel resolve-hostnames yes`", resp.Word(host))
	case err != nil:
		return a, errors.New("a port is a number from 1 to 65535")
	}
	return s.resolve(a), nil
}

func (s *Sentinel) loadMonitor(name, host, port, quorum string) error {
	if s.groups[name] != nil {
		return fmt.Errorf("%s is monitored twice", resp.Word(name))
	}
	a, err := s.loadAddress(host, port)
	if err != nil {
		return err
	}
	if err := s.addGroup(name, a, 0).loadLine("quorum", []string{quorum}); err != nil {
		return fmt.Errorf("the quorum: %w", err)
	}
	return nil
}

func (g *group) loadLine(keyword string, args []string) error {
	switch keyword {
	case "config-epoch":
		return loadEpoch(args[0], &g.configEpoch)
	case "leader-epoch":
		return loadEpoch(args[0], &g.vote.epoch)
	case "rename-command":
		g.rename(args[0], args[1])
		return nil
	case "known-replica", "known-slave", "known-sentinel":
		a, err := g.s.loadAddress(args[0], args[1])
		switch {
		case err != nil:
			return err
		case keyword != "known-sentinel":
			g.addReplica(a)
		case args[2] != g.s.id:
			g.addPeer(args[2], a)
		}
		return nil
	}
	if err := g.s.checkScript(keyword, args[0]); err != nil {
		return err
	}
	o, _ := g.options().find(keyword)
	return o.set(args[0])
}

func isScript(option string) bool {
	return strings.HasSuffix(option, "-script")
}

// checkScript refuses, for an option that names a program, one that cannot be run.
func (s *Sentinel) checkScript(option, program string) error {
	if !isScript(option) || program == "" {
		return nil
	}
	_, err := exec.LookPath(s.server.Config.Path(program))
	return err
}

// lines is the inverse of load, in the form that Redis's sentinel reads too.
func (s *Sentinel) lines() [][]string {
	lines := [][]string{{"myid", s.id}, {"current-epoch", strconv.FormatInt(s.epoch, 10)}}
	lines = append(lines, changed(s.settings.fileOptions(), new(settings).fileOptions())...)
	for _, g := range s.sortedGroups() {
		for _, line := range g.lines() {
			lines = append(lines, slices.Insert(line, 1, g.name))
		}
	}
	return lines
}

// lines leaves out the group's name.
func (g *group) lines() [][]string {
	primary := g.leading()
	lines := [][]string{
		{"monitor", primary.addr.host, primary.addr.port, strconv.FormatInt(g.quorum, 10)},
		{"config-epoch", strconv.FormatInt(g.configEpoch, 10)},
		{"leader-epoch", strconv.FormatInt(g.vote.epoch, 10)},
	}
	lines = append(lines, changed(g.options(), (&policy{quorum: g.quorum}).options())...)
	for _, command := range slices.Sorted(maps.Keys(g.renamed)) {
		lines = append(lines, []string{"rename-command", command, g.renamed[command]})
	}
	for _, n := range g.servers() {
		if n != primary {
			lines = append(lines, []string{"known-replica", n.addr.host, n.addr.port})
		}
	}
	for _, n := range g.peers {
		lines = append(lines, []string{"known-sentinel", n.addr.host, n.addr.port, n.runID})
	}
	return lines
}

// changed returns a line for each option that differs from its like in a baseline.
func changed(current, baseline options) [][]string {
	var lines [][]string
	for i, o := range current {
		if o.get() != baseline[i].get() {
			lines = append(lines, []string{o.name, o.get()})
		}
	}
	return lines
}
