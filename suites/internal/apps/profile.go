// Package apps owns the answer to "will my application run?": the profile of an
// application's traffic, the reader of MONITOR logs that makes one, and the rules
// that say which of a server's faults bear on it.
package apps

import (
	"cmp"
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// Profile is the facts of an application's traffic. It has no key, value or script text.
type Profile struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Forms   []Form `json:"forms"`
	// Lua are the library functions and constructs in its scripts, such as "cjson.encode" and "while".
	Lua []string `json:"lua,omitempty"`
	// Patterns are what no one request shows, such as "expiring hash".
	Patterns []string `json:"patterns,omitempty"`

	// Optional are sets of commands. The application runs on a server that refuses all of one set.
	Optional [][]string `json:"optional,omitempty"`
	// LeastVersion is the oldest redis_version in INFO with which it runs, if it asks.
	LeastVersion string `json:"least_version,omitempty"`
	// AwaitsExpiry says that keys have to expire. A log cannot show otherwise, whereas the
	// driver of a built-in application is done before any key's time is up.
	AwaitsExpiry bool `json:"-"`
	// Unseen is what the traffic did not show.
	Unseen []string `json:"-"`
}

// Context is where a command is sent.
type Context string

// The contexts.
const (
	Direct   Context = ""
	InMulti  Context = " in MULTI"
	InScript Context = " in a script"
)

// Form is one way to send a command.
type Form struct {
	// Command is the catalog's name, such as "client|list".
	Command string
	// Options are sorted and set apart by spaces. A keyword is in upper case, an optional
	// value is named in lower case, and what else sets a request apart reads like "count=negative".
	Options string
	Context Context
}

func (f Form) options() []string { return strings.Fields(f.Options) }

// String reads like "SET NX PX in a script".
func (f Form) String() string {
	return strings.TrimSpace(spell(f.Command)+" "+f.Options) + string(f.Context)
}

// MarshalText is String with the catalog's name, which is one word.
func (f Form) MarshalText() ([]byte, error) {
	return []byte(strings.TrimSpace(f.Command+" "+f.Options) + string(f.Context)), nil
}

// UnmarshalText reads what MarshalText writes.
func (f *Form) UnmarshalText(text []byte) error {
	rest := string(text)
	for _, context := range []Context{InMulti, InScript} {
		if before, found := strings.CutSuffix(rest, string(context)); found {
			rest, f.Context = before, context
		}
	}
	f.Command, f.Options, _ = strings.Cut(rest, " ")
	return nil
}

func compareForms(a, b Form) int {
	return cmp.Or(cmp.Compare(a.Command, b.Command), cmp.Compare(a.Options, b.Options), cmp.Compare(a.Context, b.Context))
}

// Commands returns the catalog's name of each command that the application sends.
func (p *Profile) Commands() []string {
	var names []string
	for _, form := range p.Forms {
		names = append(names, form.Command)
	}
	return slices.Compact(names)
}

func (p *Profile) sends(command string) bool {
	return slices.ContainsFunc(p.Forms, func(f Form) bool { return f.Command == command })
}

// covers reports whether the application sends a form's command with each of its options.
// A command has the same meaning in any context, so one that is sent in MULTI or in
// a script covers the direct form too.
func (p *Profile) covers(form Form) bool {
	var options []string
	isInContext := false
	for _, own := range p.Forms {
		if own.Command == form.Command {
			options = append(options, own.options()...)
			isInContext = isInContext || form.Context == Direct || form.Context == own.Context
		}
	}
	return isInContext && isSubset(form.options(), options)
}

func (p *Profile) speaksRESP3() bool {
	return slices.Contains(p.Patterns, resp3)
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

//go:embed profiles/*.json
var files embed.FS

// Builtin returns the profiles that `make app-profiles` has recorded, by name.
var Builtin = sync.OnceValue(func() (profiles []*Profile) {
	entries, _ := files.ReadDir("profiles") // The folder is embedded.
	for _, entry := range entries {
		profile := new(Profile)
		encoded, err := files.ReadFile("profiles/" + entry.Name())
		if err = cmp.Or(err, json.Unmarshal(encoded, profile)); err != nil {
			panic("apps: an embedded profile is broken: " + err.Error())
		}
		profiles = append(profiles, profile)
	}
	return profiles
})
