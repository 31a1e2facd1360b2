package acl

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
)

// ruleError is why a rule is invalid, in Redis's words.
type ruleError string

func (e ruleError) Error() string { return string(e) }

const (
	errSyntax         = ruleError("Syntax error")
	errUnknownCommand = ruleError("Unknown command or category name in ACL")
	errNoSuchPassword = ruleError("The password you are trying to remove from the user does not exist")
	errBadHash        = ruleError("The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters")
	errTooNarrow      = ruleError("Allowing first-arg of a subcommand is not supported")
	errAfterAllKeys   = ruleError("Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid " +
		"and does not have any effect. Try 'resetkeys' to start with an empty list of patterns")
	errAfterAllChannels = ruleError("Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid " +
		"and does not have any effect. Try 'resetchannels' to start with an empty list of channels")
)

var categories = strings.Fields(`keyspace read write set sortedset list hash string array bitmap hyperloglog
	geo stream pubsub admin fast slow blocking dangerous connection transaction scripting`)

// grammar is what the meaning of a rule depends on.
type grammar struct {
	// command finds "get" or "config|get", or returns nil.
	command func(name string) *catalog.Command
	// allChannels is acl-pubsub-default.
	allChannels bool
}

func (g grammar) newUser() *user {
	return &user{selectors: []selector{{allChannels: g.allChannels}}}
}

// joinSelectors makes one rule of the words from a "(" to a ")".
func joinSelectors(words []string) (rules []string, err error) {
	for len(words) > 0 {
		last := 0
		if strings.HasPrefix(words[0], "(") {
			last = slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, ")") })
		}
		if last < 0 {
			return nil, ruleError(fmt.Sprintf("Unmatched parenthesis in acl selector starting at '%s'.", words[0]))
		}
		rules = append(rules, strings.Join(words[:last+1], " "))
		words = words[last+1:]
	}
	return rules, nil
}

// apply changes a user by one rule.
func (g grammar) apply(u *user, rule string) error {
	switch keyword := strings.ToLower(rule); keyword {
	case "":
	case "on", "off":
		u.enabled = keyword == "on"
	case "nopass", "resetpass":
		u.noPassword, u.hashes = keyword == "nopass", nil
	case "sanitize-payload", "skip-sanitize-payload":
		u.trustsPayloads = keyword == "skip-sanitize-payload"
	case "clearselectors":
		u.selectors = u.selectors[:1]
	case "reset":
		*u = *g.newUser()
	default:
		return g.applyValued(u, rule)
	}
	return nil
}

func (g grammar) applyValued(u *user, rule string) error {
	switch sign, text := rule[0], rule[1:]; {
	case sign == '>':
		u.addHash(hashOf([]byte(text)))
	case sign == '<':
		return u.removeHash(hashOf([]byte(text)))
	case (sign == '#' || sign == '!') && !isHash(text):
		return errBadHash
	case sign == '#':
		u.addHash(text)
	case sign == '!':
		return u.removeHash(text)
	case sign == '(' && strings.HasSuffix(text, ")"):
		added := selector{allChannels: g.allChannels}
		for inner := range strings.FieldsFuncSeq(text[:len(text)-1], isSeparator) {
			// Saved, such a rule would be taken for the end of the selector.
			if strings.HasSuffix(inner, ")") {
				return errSyntax
			}
			if err := g.applyToSelector(&added, inner); err != nil {
				return err
			}
		}
		u.selectors = append(u.selectors, added)
	default:
		return g.applyToSelector(&u.selectors[0], rule)
	}
	return nil
}

func hashOf(password []byte) string {
	sum := sha256.Sum256(password)
	return hex.EncodeToString(sum[:])
}

func isHash(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

// isSeparator picks out what no name or pattern may hold, since an ACL file has no quoting.
func isSeparator(r rune) bool {
	return strings.ContainsRune(" \t\n\v\f\r\x00", r)
}

func (g grammar) applyToSelector(s *selector, rule string) error {
	switch keyword := strings.ToLower(rule); {
	case keyword == "allkeys" || rule == "~*" || keyword == "resetkeys":
		s.allKeys, s.keys = keyword != "resetkeys", nil
	case keyword == "allchannels" || rule == "&*" || keyword == "resetchannels":
		s.allChannels, s.channels = keyword != "resetchannels", nil
	case keyword == "allcommands" || keyword == "+@all":
		s.allCommands, s.commands = true, nil
	case keyword == "nocommands" || keyword == "-@all":
		s.allCommands, s.commands = false, nil
	case rule[0] == '~' || rule[0] == '%':
		return s.addKeys(rule)
	case rule[0] == '&':
		return s.addChannels(rule[1:])
	case rule[0] == '+' || rule[0] == '-':
		return g.addCommands(s, commandRule{allow: rule[0] == '+', subject: keyword[1:]})
	default:
		return errSyntax
	}
	return nil
}

var rightsByPrefix = map[string]rights{"": read | write, "%R": read, "%W": write, "%RW": read | write, "%WR": read | write}

func (s *selector) addKeys(rule string) error {
	prefix, pattern, _ := strings.Cut(rule, "~")
	granted := rightsByPrefix[strings.ToUpper(prefix)]
	switch at := slices.IndexFunc(s.keys, func(p keyPattern) bool { return p.pattern == pattern }); {
	case s.allKeys:
		return errAfterAllKeys
	case granted == 0 || strings.ContainsFunc(pattern, isSeparator):
		return errSyntax
	case at >= 0:
		s.keys[at].rights |= granted
	default:
		s.keys = append(s.keys, keyPattern{pattern, granted})
	}
	return nil
}

func (s *selector) addChannels(pattern string) error {
	switch {
	case s.allChannels:
		return errAfterAllChannels
	case strings.ContainsFunc(pattern, isSeparator):
		return errSyntax
	case !slices.Contains(s.channels, pattern):
		s.channels = append(s.channels, pattern)
	}
	return nil
}

func (g grammar) addCommands(s *selector, rule commandRule) error {
	if err := g.checkSubject(rule); err != nil {
		return err
	}
	s.commands = slices.DeleteFunc(s.commands, func(earlier commandRule) bool {
		return earlier.subject == rule.subject || strings.HasPrefix(earlier.subject, rule.subject+"|")
	})
	s.commands = append(s.commands, rule)
	return nil
}

func (g grammar) checkSubject(rule commandRule) error {
	category, isCategory := strings.CutPrefix(rule.subject, "@")
	if isCategory && slices.Contains(categories, category) || g.command(rule.subject) != nil {
		return nil
	}
	// What is left can only be a command that is allowed with one first argument.
	bar := strings.LastIndexByte(rule.subject, '|')
	if bar < 0 || !rule.allow {
		return errUnknownCommand
	}
	switch command, argument := g.command(rule.subject[:bar]), rule.subject[bar+1:]; {
	case command == nil:
		return errUnknownCommand
	case strings.Contains(command.Name, "|"):
		return errTooNarrow
	case argument == "" || strings.ContainsFunc(argument, isSeparator):
		return errSyntax
	case len(command.Subcommands) > 0:
		return errUnknownCommand
	}
	return nil
}
