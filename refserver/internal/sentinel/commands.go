package sentinel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// subcommand is one of SENTINEL's, which the catalog of a data server lacks.
type subcommand struct {
	arity   int
	handler engine.Handler
	help    string
}

func (s *Sentinel) subcommands() map[string]subcommand {
	return map[string]subcommand{
		"ckquorum":                {3, s.onGroup(checkQuorum), "<name>: Say whether enough sentinels answer for a failover."},
		"config":                  {-4, s.config, "GET <pattern> ... | SET <option> <value> ...: Read or change this sentinel's options."},
		"debug":                   {-2, s.debug, "[<timer> <milliseconds> ...]: List or change the protocol's timers."},
		"failover":                {3, s.onGroup(forceFailover), "<name>: Fail over now, without the others' consent."},
		"flushconfig":             {2, s.saveAndConfirm, ": Write the configuration file."},
		"get-master-addr-by-name": {3, s.primaryAddress, "<name>: Give the host and port to write to."},
		"info-cache":              {-3, s.infoCache, "<name> ...: Give each server's last INFO, and its age."},
		"is-master-down-by-addr":  {6, s.answerPeer, "<host> <port> <epoch> <id>|*: Give an opinion on a primary, and a vote."},
		"master":                  {3, s.onGroup(describePrimary), "<name>: Describe a primary."},
		"masters":                 {2, s.describePrimaries, ": Describe every primary."},
		"monitor":                 {6, s.monitor, "<name> <host> <port> <quorum>: Start to watch a primary."},
		"myid": {2, func(c *engine.Call) error {
			c.Reply.Text(s.id)
			return nil
		}, ": Give this sentinel's id."},
		"pending-scripts":  {2, s.pendingScripts, ": List the scripts that run or wait."},
		"remove":           {3, s.onGroup(remove), "<name>: Cease to watch a primary."},
		"replicas":         {3, s.onGroup(describeReplicas), "<name>: Describe the replicas."},
		"reset":            {3, s.reset, "<pattern>: Forget the replicas, sentinels and failover of the matching names."},
		"sentinels":        {3, s.onGroup(describePeers), "<name>: Describe the other sentinels."},
		"set":              {-5, s.onGroup(setPolicy), "<name> <option> <value> ...: Change a primary's options."},
		"simulate-failure": {-3, s.simulateFailure, "CRASH-AFTER-ELECTION|CRASH-AFTER-PROMOTION|HELP ...: Stop at that point."},
		"slaves":           {3, s.onGroup(describeReplicas), "<name>: The old name of REPLICAS."},
	}
}

// shared are the commands of a server that a sentinel has too.
var shared = []string{
	"acl", "auth", "client", "command", "hello", "info", "ping", "shutdown", "subscribe", "unsubscribe", "psubscribe", "punsubscribe",
}

// Commands returns the description of SENTINEL, and a sentinel's handlers: its own, and some of a server's.
func (s *Sentinel) Commands(ofServer engine.Handlers) ([]*catalog.Command, engine.Handlers) {
	admin := func(name string, arity int) *catalog.Command {
		return &catalog.Command{
			Name: name, Group: "sentinel", Arity: arity,
			Flags: []string{"admin"}, Categories: []string{"@admin", "@slow", "@dangerous"},
		}
	}
	parent := admin("sentinel", -2)
	handlers := engine.Handlers{"role": s.role, "publish": s.publish}
	var help []string
	subcommands := s.subcommands()
	for _, name := range slices.Sorted(maps.Keys(subcommands)) {
		sub := subcommands[name]
		parent.Subcommands = append(parent.Subcommands, admin("sentinel|"+name, sub.arity))
		handlers["sentinel|"+name] = sub.handler
		help = append(help, strings.Replace(strings.ToUpper(name)+" "+sub.help, " :", ":", 1))
	}
	parent.Subcommands = append(parent.Subcommands, &catalog.Command{
		Name: "sentinel|help", Group: "sentinel", Arity: 2, Flags: []string{"loading", "stale"}, Categories: []string{"@slow"},
	})
	handlers["sentinel|help"] = engine.Help(help...)

	for name, handler := range ofServer {
		if command, _, _ := strings.Cut(name, "|"); slices.Contains(shared, command) {
			handlers[name] = handler
		}
	}
	return []*catalog.Command{parent}, handlers
}

// onGroup makes a handler of a subcommand whose first argument names a group.
func (s *Sentinel) onGroup(handle func(*engine.Call, *group) error) engine.Handler {
	return func(c *engine.Call) error {
		g := s.groups[string(c.Args[0])]
		if g == nil {
			return engine.Error("ERR No such master with that name")
		}
		return handle(c, g)
	}
}

func (s *Sentinel) saveAndConfirm(c *engine.Call) error {
	if s.save() != nil {
		return engine.Error("ERR Failed to save config file. Check server logs.")
	}
	c.Reply.OK()
	return nil
}

func (s *Sentinel) role(c *engine.Call) error {
	c.Reply.Array(2)
	c.Reply.Text("sentinel")
	c.Reply.Texts(slices.Sorted(maps.Keys(s.groups))...)
	return nil
}

func (s *Sentinel) publish(c *engine.Call) error {
	if string(c.Args[0]) != helloChannel {
		return engine.Error("ERR Only HELLO messages are accepted by Sentinel instances.")
	}
	s.hear(string(c.Args[1]))
	c.Reply.Int(1)
	return nil
}

func (s *Sentinel) primaryAddress(c *engine.Call) error {
	g := s.groups[string(c.Args[0])]
	if g == nil {
		c.Reply.NullArray()
		return nil
	}
	a := g.leading().addr
	c.Reply.Texts(s.shown(a), a.port)
	return nil
}

func (s *Sentinel) answerPeer(c *engine.Call) error {
	request := vote{leader: string(c.Args[3])}
	if _, err := engine.Int(c.Args[1]); err != nil || !parseEpoch(string(c.Args[2]), &request.epoch) {
		return engine.ErrNotInteger
	}
	var primary *node
	if a, err := s.parseAddress(string(c.Args[0]), string(c.Args[1])); err == nil {
		primary = s.find(a, s.primaries()...)
	}
	var answer vote
	if primary != nil && request.leader != nobody {
		_ = primary.g.castVote(request) // If it fails, the answer is the earlier vote.
		answer = primary.g.vote
	}
	c.Reply.Array(3)
	c.Reply.Flag(primary != nil && primary.down() && !s.tilted())
	c.Reply.Text(cmp.Or(answer.leader, nobody))
	c.Reply.Int(answer.epoch)
	return nil
}

func (s *Sentinel) monitor(c *engine.Call) error {
	name := string(c.Args[0])
	quorum, isQuorum := resp.ParseInt(c.Args[3])
	_, isPort := resp.ParseInt(c.Args[2])
	a, err := s.parseAddress(string(c.Args[1]), string(c.Args[2]))
	switch {
	case !isQuorum || quorum > maxQuorum:
		return engine.Error("ERR Invalid quorum")
	case !isPort:
		return engine.Error("ERR Invalid port")
	case quorum < 1:
		return engine.Error("ERR Quorum must be 1 or greater.")
	case err != nil:
		return err
	case s.groups[name] != nil:
		return engine.Error("ERR Duplicate master name.")
	}
	if a = s.resolve(a); a.ip == "" {
		return errBadHost
	}
	s.addGroup(name, a, quorum).announceMonitoring()
	return s.saveAndConfirm(c)
}

func remove(c *engine.Call, g *group) error {
	g.primary.alert("-monitor")
	g.close()
	delete(g.s.groups, g.name)
	return g.s.saveAndConfirm(c)
}

func (s *Sentinel) reset(c *engine.Call) error {
	count := 0
	for _, g := range s.sortedGroups() {
		if glob.Match(c.Args[0], g.name) {
			g.reset()
			count++
		}
	}
	_ = s.save() // A failure is logged and tried again.
	c.Reply.Count(count)
	return nil
}

func forceFailover(c *engine.Call, g *group) error {
	if g.failover != nil {
		return engine.Error("INPROG Failover already in progress")
	}
	if g.bestReplica() == nil {
		return engine.Error("NOGOODSLAVE No suitable replica to promote")
	}
	if err := g.stand(true); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func checkQuorum(c *engine.Call, g *group) error {
	usable := g.count(func(peer *node) bool { return !peer.down() })
	var lacks []string
	if usable < g.quorum {
		lacks = append(lacks, "Not enough available Sentinels to reach the specified quorum for this master")
	}
	if usable < g.majority() {
		lacks = append(lacks, "Not enough available Sentinels to reach the majority and authorize a failover")
	}
	if len(lacks) > 0 {
		return engine.Codef("NOQUORUM", "%d usable Sentinels. %s", usable, strings.Join(lacks, ". "))
	}
	c.Reply.Status(fmt.Sprintf("OK %d usable Sentinels. Quorum and failover authorization can be reached", usable))
	return nil
}

func (s *Sentinel) simulateFailure(c *engine.Call) error {
	s.crashAfter = 0
	for _, arg := range c.Args {
		switch {
		case engine.Is(arg, "crash-after-election"):
			s.crashAfter |= crashAfterElection
		case engine.Is(arg, "crash-after-promotion"):
			s.crashAfter |= crashAfterPromotion
		case engine.Is(arg, "help"):
			c.Reply.Texts("crash-after-election", "crash-after-promotion")
			return nil
		default:
			return engine.Error("ERR Unknown failure simulation specified")
		}
	}
	c.Reply.OK()
	return nil
}
