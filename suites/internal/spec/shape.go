package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// fit is how well a reply agrees with a Shape. Better is greater.
type fit int

const (
	wrong    fit = iota
	reworded     // the right error code with another text
	exact
)

func fitIf(agrees bool) fit {
	if agrees {
		return exact
	}
	return wrong
}

// pattern is a Shape once the profile and the protocol are known.
type pattern struct {
	kind resp.Kind // zero if several would do
	code string    // an error's first word
	// message is what follows the code, if the whole of that is expected.
	message string
	text    string
	fit     func(resp.Value) fit
}

// anError finds an error in a pattern's text: as the whole, as an element or as a choice.
var anError = regexp.MustCompile(`(^|\[|, |: | or )error `)

func (p pattern) hasError() bool {
	return strings.Contains(p.text, "error ") && anError.MatchString(p.text)
}

// Shape is an expected Reply, wire types included, and a Gomega matcher.
type Shape struct {
	in func(dialect) pattern
}

// leaf expects a reply of one kind that passes a test.
func leaf(kind resp.Kind, text string, accepts func(resp.Value) bool) Shape {
	expected := pattern{kind: kind, text: text, fit: func(v resp.Value) fit {
		return fitIf(v.Kind == kind && accepts(v))
	}}
	return Shape{func(dialect) pattern { return expected }}
}

// On states what some profiles answer instead.
func (s Shape) On(profiles Profiles, instead Shape) Shape {
	return Shape{func(d dialect) pattern {
		if profiles.has(d.profile) {
			return instead.in(d)
		}
		return s.in(d)
	}}
}

// InRESP3 states what RESP3 answers instead.
func (s Shape) InRESP3(instead Shape) Shape {
	return Shape{func(d dialect) pattern {
		if d.protocol == 3 {
			return instead.in(d)
		}
		return s.in(d)
	}}
}

// Match accepts a reworded error, and notes it, so that the spec goes on to
// look at the state afterwards.
func (s Shape) Match(actual any) (bool, error) {
	reply, isReply := actual.(Reply)
	if !isReply {
		return false, fmt.Errorf("a Shape matches a Reply, not %T", actual)
	}
	expected := s.in(reply.dialect)
	if expected.hasError() {
		reply.trial.expectsError = true
	}
	result := expected.fit(reply.Value)
	if result == reworded {
		reply.trial.noteWording(reply, expected)
	}
	return result != wrong, nil
}

// FailureMessage is part of Gomega's matcher interface.
func (s Shape) FailureMessage(actual any) string {
	reply, _ := actual.(Reply)
	return reply.trial.noteMismatch(reply, s.in(reply.dialect))
}

// NegatedFailureMessage is part of Gomega's matcher interface.
func (s Shape) NegatedFailureMessage(actual any) string {
	reply, _ := actual.(Reply)
	return reply.trial.noteMismatch(reply, pattern{text: "anything but " + s.in(reply.dialect).text})
}

// Reply is a reply together with what a Shape needs to judge it.
type Reply struct {
	resp.Value

	request []string
	dialect dialect
	trial   *trial
}

// Item returns an element of an aggregate, or no reply if there is none at i.
func (r Reply) Item(i int) Reply {
	if i < 0 || i >= len(r.Items) {
		return r.part(resp.Value{})
	}
	return r.part(r.Items[i])
}

// Field returns what a map, or RESP2's flat array, holds under a name.
func (r Reply) Field(name string) Reply {
	return r.part(r.Value.Field(name))
}

// Elements returns every element of an aggregate.
func (r Reply) Elements() []Reply {
	return Mapped(r.Items, r.part)
}

// Find returns the first element of an aggregate that has a shape, or no reply.
func (r Reply) Find(shape Shape) Reply {
	return r.Item(slices.IndexFunc(r.Elements(), func(element Reply) bool { return element.Is(shape) }))
}

// Is reports whether the reply has a shape, without asserting it.
func (r Reply) Is(shape Shape) bool {
	return shape.in(r.dialect).fit(r.Value) != wrong
}

// GomegaString keeps Gomega from printing the whole trial.
func (r Reply) GomegaString() string {
	return r.String()
}

func (r Reply) part(value resp.Value) Reply {
	r.Value = value
	return r
}
