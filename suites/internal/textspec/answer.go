package textspec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// The answers that are no reply.
const (
	blocks  = "blocks"
	nothing = "nothing"
	closed  = "closed"
)

// answer is a reply as some profiles give it, in some protocols.
type answer struct {
	scope scope
	// text stands at line and column. It is empty where a reply is left to be recorded.
	text         string
	line, column int
	shape        spec.Shape
}

var scopePrefix = regexp.MustCompile(`(?i)^\s*((?:resp|redis|valkey)[\w., \t-]*):`)

// parseAnswer reads what follows an arrow.
func parseAnswer(text string) (stated answer, err error) {
	rest := text
	if prefix := scopePrefix.FindStringSubmatch(text); prefix != nil {
		if stated.scope, err = stated.scope.with(strings.Fields(strings.ToLower(prefix[1]))); err != nil {
			return stated, err
		}
		rest = text[len(prefix[0]):]
	}
	rest = strings.TrimLeftFunc(rest, isSpace)
	stated.column = len(text) - len(rest)
	switch word, _, _ := strings.Cut(rest, "#"); strings.TrimSpace(word) {
	case "", closed, blocks, nothing:
		stated.text, stated.shape = strings.TrimSpace(word), spec.BeSilent()
	default:
		stated.shape, stated.text, err = parseReply(rest)
	}
	return stated, err
}

// answerFor returns the narrowest answer that holds for a profile in a protocol, or nil.
func (s *step) answerFor(profile catalog.Profile, protocol int) *answer {
	var best *answer
	for i, stated := range s.answers {
		if stated.scope.holds(profile, protocol) && (best == nil || stated.scope.rank() >= best.scope.rank()) {
			best = &s.answers[i]
		}
	}
	return best
}

// scope is some profiles and a protocol. Zero stands for all.
type scope struct {
	profiles spec.Profiles
	protocol int
}

func bitOf(profile catalog.Profile) spec.Profiles {
	return 1 << slices.Index(catalog.Profiles, profile)
}

func (s scope) with(names []string) (scope, error) {
	for _, name := range names {
		switch name = strings.TrimSuffix(name, ","); {
		case name == "resp2" && s.protocol != 3:
			s.protocol = 2
		case name == "resp3" && s.protocol != 2:
			s.protocol = 3
		case slices.Contains(catalog.Profiles, catalog.Profile(name)):
			s.profiles |= bitOf(catalog.Profile(name))
		default:
			return s, fmt.Errorf("%.40q: expected either resp2 or resp3, or any of %v", name, catalog.Profiles)
		}
	}
	return s, nil
}

func (s scope) holds(profile catalog.Profile, protocol int) bool {
	return (s.profiles == 0 || s.profiles&bitOf(profile) != 0) && (s.protocol == 0 || s.protocol == protocol)
}

// rank is higher for a narrower scope. A profile says more than a protocol.
func (s scope) rank() (rank int) {
	if s.profiles != 0 {
		rank += 2
	}
	if s.protocol != 0 {
		rank++
	}
	return rank
}

func (s scope) String() string {
	var names []string
	for _, profile := range catalog.Profiles {
		if s.profiles&bitOf(profile) != 0 {
			names = append(names, string(profile))
		}
	}
	if s.protocol != 0 {
		names = append(names, fmt.Sprint("resp", s.protocol))
	}
	return strings.Join(names, " ")
}
