package catalog

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// CountsRepeats reports whether the argument says how often later ones are repeated.
func (a Argument) CountsRepeats() bool {
	return slices.Contains([]string{"numkeys", "numfields", "numids", "numcomponents", "num-vertices"}, a.Name)
}

// Conforms reports whether a request follows its command's grammar, with values
// that all fit. Adjacent options may come in any order, each of them once.
func Conforms(c *Command, request []string, fits func(argument Argument, value string) bool) bool {
	return len(matcher{request: request, fits: fits}.whole(c)) > 0
}

// Role is what one word of a request is to its command.
type Role struct {
	Argument Argument
	// IsKeyword says that the word is the argument's Token, and not a value.
	IsKeyword bool
}

// Roles explains each word after the command's name, if the request Conforms.
// Of several ways to read it, it takes the one with the most keywords.
func Roles(c *Command, request []string, fits func(argument Argument, value string) bool) (roles []Role, conforms bool) {
	readings := matcher{request: request, fits: fits, keepsRoles: true}.whole(c)
	if len(readings) == 0 {
		return nil, false
	}
	best := slices.MaxFunc(readings, func(a, b reading) int { return a.keywords - b.keywords })
	for word := best.last; word != nil; word = word.previous {
		roles = append(roles, word.Role)
	}
	slices.Reverse(roles)
	return roles, true
}

// reading is one way to read a request up to a position. A grammar can allow
// several, so each method of matcher returns all that go on from a given one.
type reading struct {
	at int
	// repeats is the length of the request's lists, or 0 while that is open. It
	// keeps numkeys, the keys and their weights or stream IDs in agreement.
	repeats  int64
	keywords int
	// last is the word before the position, if the matcher keeps roles.
	last *readWord
}

// readWord is a list from the end, so that readings share the words that they agree on.
type readWord struct {
	Role
	previous *readWord
}

type matcher struct {
	request    []string
	fits       func(Argument, string) bool
	keepsRoles bool
}

// whole returns the readings that take in all of the request.
func (m matcher) whole(c *Command) []reading {
	if !c.Accepts(len(m.request)) {
		return nil
	}
	start := reading{at: 1 + strings.Count(c.Name, "|")}
	return slices.DeleteFunc(m.sequence(c.Arguments, start), func(r reading) bool { return r.at != len(m.request) })
}

// advance reads one word.
func (m matcher) advance(r reading, role Role) reading {
	r.at++
	if role.IsKeyword {
		r.keywords++
	}
	if m.keepsRoles {
		r.last = &readWord{role, r.last}
	}
	return r
}

func (m matcher) sequence(arguments []Argument, from reading) []reading {
	readings := []reading{from}
	for len(arguments) > 0 {
		options := 0
		for options < len(arguments) && arguments[options].Optional {
			options++
		}
		var next []reading
		for _, r := range readings {
			if options > 0 {
				next = append(next, m.options(arguments[:options], r)...)
			} else {
				next = append(next, m.argument(arguments[0], r)...)
			}
		}
		readings, arguments = next, arguments[max(options, 1):]
	}
	return readings
}

func (m matcher) options(options []Argument, from reading) []reading {
	readings := []reading{from}
	for i, option := range options {
		for _, r := range m.argument(option, from) {
			readings = append(readings, m.options(slices.Concat(options[:i], options[i+1:]), r)...)
		}
	}
	return readings
}

// argument reads an argument that is present, as often as it may be repeated.
func (m matcher) argument(a Argument, from reading) []reading {
	readings := m.once(a, from, true)
	if !a.Multiple {
		return readings
	}
	isList := a.Type != "oneof"
	var all []reading
	for n := int64(1); len(readings) > 0 && n <= int64(len(m.request)); n++ {
		var next []reading
		for _, r := range readings {
			if !isList {
				all = append(all, r)
			} else if r.repeats == 0 || r.repeats == n {
				all = append(all, reading{r.at, n, r.keywords, r.last})
			}
			next = append(next, m.once(a, r, a.MultipleToken)...)
		}
		readings = next
	}
	return all
}

func (m matcher) once(a Argument, r reading, withToken bool) []reading {
	if a.Token != "" && withToken {
		if r.at >= len(m.request) || !strings.EqualFold(m.request[r.at], a.Token) {
			return nil
		}
		r = m.advance(r, Role{a, true})
	}
	switch {
	case a.Type == "pure-token":
		return []reading{r}
	case a.Type == "block":
		return m.sequence(a.Arguments, r)
	case a.Type == "oneof":
		var readings []reading
		for _, choice := range a.Arguments {
			readings = append(readings, m.argument(choice, r)...)
		}
		return readings
	case strings.HasPrefix(a.Name, "vector") && strings.EqualFold(m.request[r.at-1], "VALUES"):
		return m.sequence(spelledVector, r)
	case r.at >= len(m.request) || !m.fits(a, m.request[r.at]):
		return nil
	case a.CountsRepeats():
		if r.repeats, _ = resp.ParseInt(m.request[r.at]); r.repeats < 1 {
			return nil
		}
	}
	return []reading{m.advance(r, Role{a, false})}
}

// spelledVector follows VALUES in VADD and VSIM, whose grammars show it as one word.
var spelledVector = []Argument{{Name: "numcomponents", Type: "integer"}, {Name: "component", Type: "double", Multiple: true}}
