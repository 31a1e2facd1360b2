// Package spec is the kit that conformance specs are written in. An area
// dot-imports it, together with Gomega:
//
//	var Describe = Area("string")
//
//	var _ = Describe("SETNX", func() {
//		It("leaves a key of another type alone", func(c *Client, key string) {
//			c.Given("RPUSH", key, "a")
//			Expect(c.Do("SETNX", key, "v")).To(BeInt(0))
//			Expect(c.Do("TYPE", key)).To(BeStatus("list"))
//		})
//	})
//
// Each spec runs once in RESP2 and once in RESP3, on a new connection and new
// keys, which are removed afterwards. It is skipped as soon as it sends a
// command, or an upper-case option, that the target's profile does not have.
package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/respgauge/respgauge/reports"
)

// Spec is one rule in one protocol.
type Spec struct {
	// ID is made of the area, the subject and the rule, so it does not move
	// when other specs are added. Rewording a rule changes it.
	ID   string
	Area string
	// Subject is a command, such as "CLIENT LIST", or a topic in lower case.
	Subject  string
	Rule     string
	Labels   []string
	Protocol int
	// Shares says that the spec may use a deployment that an earlier one of its area has left.
	Shares bool

	profiles Profiles
	first    []Step
	body     func(*Client)
	observer func(reports.Spec, Trace)
	// isInLowerCase says that the subject and its keywords are sent in lower case.
	isInLowerCase bool
}

// Command returns the subject if it is a command, and otherwise "".
func (s Spec) Command() string {
	if s.Subject != strings.ToUpper(s.Subject) {
		return ""
	}
	return s.Subject
}

// Trait narrows or labels a spec, or every spec of a Describe.
type Trait func(*Spec)

// Only skips a spec on all other profiles. A missing command or option needs
// no trait, and a different answer is better stated with Shape.On.
func Only(profiles Profiles) Trait {
	return func(s *Spec) { s.profiles &= profiles }
}

// Label adds names to select by, such as "blocking" or "large".
func Label(names ...string) Trait {
	return func(s *Spec) { s.Labels = slices.Concat(s.Labels, names) }
}

// RESP2Only is for a rule that RESP3 lacks, and for a slow spec that has
// nothing to learn from a second protocol.
func RESP2Only(s *Spec) { s.Protocol = 2 }

// RESP3Only is for a rule that RESP2 lacks.
func RESP3Only(s *Spec) { s.Protocol = 3 }

const launchLabel = "launch"

// Launches is for a spec that starts servers of its own. None may do so without it.
func Launches(s *Spec) { Label(launchLabel)(s) }

// SharesDeployments is for an area whose specs call Share. They run in turn, so that it is formed once.
func SharesDeployments(s *Spec) { s.Shares = true }

// SlowTopology is for a spec that waits for nodes of its own to agree.
func SlowTopology(s *Spec) {
	RESP2Only(s)
	Label("slow", "topology")(s)
}

// group is one Describe. Its body runs when the specs are first asked for.
type group struct {
	template Spec
	body     func()
	specs    []Spec
}

var (
	groups    []*group
	declaring *group
)

// Area returns the Describe of an area, with the traits of all its specs. A subject
// may be described more than once. A command gets its arity specs from the catalog.
func Area(name string, common ...Trait) func(subject string, body func(), traits ...Trait) bool {
	return func(subject string, body func(), traits ...Trait) bool {
		template := Spec{Area: name, Subject: subject, profiles: AllProfiles}
		for _, trait := range slices.Concat(common, traits) {
			trait(&template)
		}
		groups = append(groups, &group{template: template, body: body})
		return true
	}
}

// Body is a spec's code. It is handed as many unused keys as it takes.
type Body interface {
	func(c *Client) |
		func(c *Client, key string) |
		func(c *Client, key, other string) |
		func(c *Client, key, other, third string)
}

// It declares a spec, named by its rule.
func It[B Body](rule string, body B, traits ...Trait) {
	declared := declaring.template
	declared.Rule = rule
	for _, trait := range traits {
		trait(&declared)
	}
	declared.body = withKeys(declared.first, body)
	declared.ID = declared.Area + "/" + slug(declared.Subject) + "/" + slug(rule)
	declaring.specs = append(declaring.specs, declared.twins()...)
}

// twins returns the spec in each protocol that it holds for.
func (s Spec) twins() (specs []Spec) {
	inRESP2, inRESP3 := s, s
	inRESP2.Protocol = 2
	inRESP3.Protocol = 3
	inRESP3.ID += "/resp3"
	if s.Protocol != 3 {
		Label("resp2")(&inRESP2)
		specs = append(specs, inRESP2)
	}
	if s.Protocol != 2 {
		Label("resp3")(&inRESP3)
		specs = append(specs, inRESP3)
	}
	return specs
}

func withKeys[B Body](first []Step, body B) func(*Client) {
	return func(c *Client) {
		c.Take(first...)
		switch run := any(body).(type) {
		case func(*Client):
			run(c)
		case func(*Client, string):
			run(c, c.Key("key"))
		case func(*Client, string, string):
			run(c, c.Key("key"), c.Key("other"))
		case func(*Client, string, string, string):
			run(c, c.Key("key"), c.Key("other"), c.Key("third"))
		}
	}
}

var (
	// A minus sign is kept as a word, so that rules about 1 and -1 differ.
	minusSign  = regexp.MustCompile(`(^| )-(\d|inf)`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

func slug(text string) string {
	text = strings.ReplaceAll(strings.ToLower(text), "'", "")
	text = minusSign.ReplaceAllString(text, " minus $2")
	return strings.Trim(separators.ReplaceAllString(text, "-"), "-")
}

// All returns every declared spec, ordered by area and subject.
var All = sync.OnceValue(func() []Spec {
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(
			cmp.Compare(a.template.Area, b.template.Area),
			cmp.Compare(a.template.Subject, b.template.Subject),
		)
	})
	var specs []Spec
	described := map[string]bool{}
	for _, declaring = range groups {
		declaring.body()
		if command := declaring.template.Command(); command != "" && !described[command] {
			described[command] = true
			declareArity(command)
			declareRecorded(command)
		}
		specs = append(specs, declaring.specs...)
	}
	return withLowerCase(specs)
})
