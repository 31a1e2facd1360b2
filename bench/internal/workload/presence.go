package workload

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// This file decides what a server is sure to hold, and so which misses are wrong.

// forever is how long data is kept that nothing removes.
const forever = time.Duration(math.MaxInt64)

const (
	unknownData = "the server's data is unknown"
	typedCaveat = "commands that are sent as typed are checked only for errors"
)

// surely reports whether data that is kept for so long cannot have expired yet.
// The tenth that is left out allows for the server's clock.
func (p *program) surely(kept time.Duration) bool {
	return kept == forever || kept > 0 && time.Since(p.compiled) < kept-kept/10
}

// Missed judges a lone command. Judge has done so for each of several.
func (s *source) Missed(r *engine.Request) engine.Verdict {
	if r.Extra > 0 {
		return engine.Miss
	}
	return s.missed(&s.routines[r.Operation], r, 0)
}

// missed judges a miss by one of the commands of a request's round trip.
func (s *source) missed(op *routine, r *engine.Request, command int) engine.Verdict {
	mayBeEmpty := op.chore != nil && s.ranDry.Load()
	mayBeUnwritten := r.Key >= s.Keys && (s.insertsFailed.Load() || op.mayLag)
	if s.surely(op.steps[r.Step].kept[command]) && !mayBeEmpty && !mayBeUnwritten {
		return engine.Lost
	}
	return engine.Miss
}

func (p *program) whyMisses() string {
	switch {
	case p.origin == typed:
		return unknownData
	case p.NoLoad:
		return "--no-load left the keys out"
	case p.origin == fromFile:
		return "the file asks for what it does not load, or may remove or expire"
	case p.ranDry.Load():
		return "pops got ahead of their refills"
	case p.ReadsReplicas && slices.ContainsFunc(p.routines, func(r routine) bool { return r.inserts }):
		return "a replica may lack the newest inserts"
	case p.insertsFailed.Load():
		return "some inserts were not carried out"
	}
	return "the keys expire after a day"
}

func (p *program) caveats() []string {
	switch {
	case p.origin == typed:
		return []string{typedCaveat}
	case p.unchecked:
		return []string{"keys that the file may remove are not read back"}
	}
	return nil
}

var (
	// creators leave their keys in existence, unless an option says otherwise.
	creators = strings.Fields(`
		set setnx setex psetex getset mset append incr incrby incrbyfloat decr decrby setbit
		hset hsetnx hmset hincrby hincrbyfloat sadd zadd zincrby geoadd pfadd lpush rpush xadd`)
	// keepers neither create nor remove, but for the expiry that some of them set.
	keepers = strings.Fields(`
		expire pexpire getex persist msetnx setrange bitfield lpushx rpushx linsert lset
		xgroup|create xreadgroup xack`)
	// memberReads give a null for each field or member that is not there.
	memberReads = strings.Fields("hget hmget zscore zmscore zrank zrevrank")
	// keyReads find something in any key that exists.
	keyReads = strings.Fields("get mget getex getset dump hgetall hkeys hvals smembers")
)

// datum is a pattern of keys, or of one field or member in them.
type datum struct {
	key, member string
	isMember    bool
	// keyDraws and memberDraws are the key numbers in each.
	keyDraws, memberDraws uint64
}

func (c *call) keyData() []datum {
	return lo.Map(c.keys, func(key term, _ int) datum { return datum{key: key.text, keyDraws: key.draws} })
}

func (c *call) memberData(members []term) []datum {
	return lo.Map(members, func(member term, _ int) datum { return memberDatum(c.keys[0], member) })
}

func memberDatum(key, member term) datum {
	return datum{key.text, member.text, true, key.draws, member.draws}
}

// family is the same for any two keys that could be equal.
func family(key term) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, key.text)
}

// presence is what can be told of a workload file's data from its commands.
type presence struct {
	*program
	// lifetimes has how long the keys of a family last, if not for ever.
	lifetimes map[string]time.Duration
	loaded    map[datum]bool
}

// inferPresence marks the reads of a workload file that cannot miss, and has its
// writes read back. Whatever it cannot follow is allowed to miss.
func (p *program) inferPresence() {
	known := presence{p, map[string]time.Duration{}, map[datum]bool{}}
	loads := slices.Concat(p.followedSetups(), p.loads)
	for _, r := range slices.Concat(loads, p.routines) {
		for _, c := range r.calls() {
			// A term tells 64 draws and variables apart.
			if c.isOpaque() || int(r.draws) > bits.OnesCount64(^p.variableBits) {
				p.unchecked = true
				return
			}
			known.noteRemovals(&c)
		}
	}
	for _, load := range loads {
		// Only the load's own number or variable takes every value.
		own := uint64(1)
		if load.over != nil {
			own = load.over.bit()
		}
		for _, c := range load.calls() {
			for _, d := range created(&c) {
				known.loaded[d] = known.loaded[d] || (d.keyDraws|d.memberDraws)&^own == 0
			}
		}
	}
	for i := range p.routines {
		known.follow(&p.routines[i])
	}
}

// isOpaque reports whether a command can remove keys that it does not name, or
// keep other commands from running.
func (c *call) isOpaque() bool {
	return c.name == "" || c.name == "discard" || c.name == "watch" || c.group == "scripting" || c.writes && len(c.keys) == 0
}

func (p *presence) noteRemovals(c *call) {
	if !c.writes {
		return
	}
	lifetime := c.lifetime()
	p.unchecked = p.unchecked || lifetime == 0
	p.expiring = p.expiring || lifetime > 0 && lifetime < forever
	for _, key := range c.keys {
		p.lifetimes[p.familyOf(key)] = min(lifetime, p.lifetime(key))
	}
}

func (p *presence) lifetime(key term) time.Duration {
	return lo.ValueOr(p.lifetimes, p.familyOf(key), forever)
}

func (p *presence) familyOf(key term) string {
	if p.namesAreFree {
		return ""
	}
	return family(key)
}

// follow goes through an operation, whose reads also find what it has just written.
func (p *presence) follow(op *routine) {
	written := map[datum]bool{}
	readBack := step{request: template{lanes: op.lanes}}
	for _, s := range op.steps {
		for i := range s.calls {
			c := &s.calls[i]
			wanted := asked(c)
			if len(wanted) > 0 && !slices.ContainsFunc(wanted, func(d datum) bool { return !written[d] && !p.isLoaded(d) }) {
				s.kept[i] = forever
				for _, key := range c.keys {
					s.kept[i] = min(s.kept[i], p.lifetime(key))
				}
			}
			for _, d := range created(c) {
				if !written[d] && !p.isLoaded(d) {
					p.askFor(&readBack, c, d)
				}
				written[d] = true
			}
		}
	}
	if len(readBack.expects) > 0 {
		op.audited, op.reads, op.readAt = true, true, len(p.checks)
		p.checks = append(p.checks, routine{steps: []step{readBack}, lanes: op.lanes})
	}
}

func (p *presence) isLoaded(d datum) bool {
	if !d.isMember && d.keyDraws&p.variableBits == 0 {
		// Whichever number picks the key, it is one of those that were loaded.
		d.keyDraws = min(d.keyDraws, 1)
	}
	return p.loaded[d]
}

// askFor adds to a read-back the question whether what a command created is there.
func (p *presence) askFor(readBack *step, c *call, d datum) {
	key := c.keys[slices.IndexFunc(c.keys, func(key term) bool { return key.text == d.key && key.draws == d.keyDraws })]
	if p.lifetime(key) == 0 {
		return
	}
	name, expect, arguments := "EXISTS", isThere, []term{key}
	if d.isMember {
		members := c.members()
		arguments = append(arguments, members[slices.IndexFunc(members, func(m term) bool { return memberDatum(key, m) == d })])
		switch c.group {
		case "hash":
			name = "HEXISTS"
		case "set":
			name = "SISMEMBER"
		default:
			name, expect = "ZSCORE", someScore
		}
	}
	p.ask(readBack, name, arguments, expect, p.lifetime(key))
}

// created returns what is sure to exist once a command has run.
func created(c *call) []datum {
	if !slices.Contains(creators, c.name) || c.find("XX", "IFEQ", "IFNE", "IFDEQ", "IFDNE", "NOMKSTREAM") > 0 {
		return nil
	}
	return append(c.keyData(), c.memberData(c.members())...)
}

// asked returns what a command must lack to miss, if that can be told.
func asked(c *call) []datum {
	fromTheStart := c.word(2).text == "0" && c.word(3).draws == 0 && c.number(3) >= -1
	switch {
	case slices.Contains(memberReads, c.name):
		return c.memberData(c.from(2))
	case slices.Contains(keyReads, c.name),
		slices.Contains([]string{"lrange", "zrange", "zrevrange"}, c.name) && fromTheStart && c.find("BYSCORE", "BYLEX") < 0,
		slices.Contains([]string{"xrange", "xrevrange"}, c.name) && c.spansStream(),
		slices.Contains([]string{"srandmember", "hrandfield", "zrandmember"}, c.name) && len(c.words) == 2,
		c.name == "lindex" && (c.word(2).text == "0" || c.word(2).text == "-1"):
		return c.keyData()
	}
	return nil
}

func (c *call) spansStream() bool {
	bounds := map[string]string{"xrange": "-+", "xrevrange": "+-"}[c.name]
	return c.word(2).text+c.word(3).text == bounds && (len(c.words) == 4 || c.word(5).draws == 0 && c.count() > 0)
}

// members returns the fields or members that a command adds to its key.
func (c *call) members() []term {
	var members []term
	if words, each, name := c.elements(); c.name != "pfadd" {
		for at := name; at < len(words); at += each {
			members = append(members, words[at])
		}
	}
	return members
}

// lifetime returns how long a command that writes leaves its keys whole.
func (c *call) lifetime() time.Duration {
	var at int
	unit := time.Second
	switch option := c.find("EX", "PX"); {
	case !slices.Contains(creators, c.name) && !slices.Contains(keepers, c.name), c.find("EXAT", "PXAT", "MINID") > 0:
		return 0
	case c.find("MAXLEN") > 0 && c.name == "xadd":
		return c.unlessTrimmedToNothing()
	case c.name == "setex" || c.name == "expire":
		at = 2
	case c.name == "psetex" || c.name == "pexpire":
		at, unit = 2, time.Millisecond
	case option > 0 && (c.name == "set" || c.name == "getex"):
		if at = option + 1; strings.EqualFold(c.word(option).text, "PX") {
			unit = time.Millisecond
		}
	default:
		return forever
	}
	if c.word(at).draws != 0 {
		return 0
	}
	return time.Duration(min(max(0, c.number(at))*float64(unit), float64(forever/2)))
}

func (c *call) unlessTrimmedToNothing() time.Duration {
	at := c.find("MAXLEN") + 1
	if _, isLength := c.word(at).integer(); !isLength {
		at++
	}
	if c.word(at).draws != 0 || c.number(at) < 1 {
		return 0
	}
	return forever
}
