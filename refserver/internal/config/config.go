// Package config owns the server's directives: their names, forms and defaults,
// redis.conf and redis-server's arguments, and the logic of CONFIG.
//
// Every directive of Redis 8.8 is known here, and those that the server acts on
// are fields of Values. Any other that affects safety or durability cannot leave its default.
package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Config is the value of every directive. It is not safe for concurrent use.
type Config struct {
	Values
	// File is the absolute path of the redis.conf that was read, if any.
	File string

	values    map[*directive]string     // in the spelling of CONFIG GET
	lines     map[*directive][][]string // of the repeated directives
	replaced  map[*directive]bool       // those given to SetLines
	followers []follower

	beforeRewrite []func()
}

type follower struct {
	directives []*directive
	apply      func() error
}

// New returns the defaults.
func New() *Config {
	c := &Config{values: map[*directive]string{}, lines: map[*directive][][]string{}, replaced: map[*directive]bool{}}
	for d := range fields {
		c.decode(d)
	}
	c.OnChange(c.checkSparseLimits("array-sparse-kmax must be greater than array-sparse-kmin when non-zero"), "array-sparse-kmax")
	c.OnChange(c.checkSparseLimits("array-sparse-kmin must be less than array-sparse-kmax"), "array-sparse-kmin")
	return c
}

// checkSparseLimits runs once CONFIG SET has taken all its pairs, so that both limits can move together.
func (c *Config) checkSparseLimits(otherwise refusal) func() error {
	return func() error {
		if c.ArraySparseKMax > 0 && c.ArraySparseKMax <= integer(c.value(named("array-sparse-kmin"))) {
			return otherwise
		}
		return nil
	}
}

// IsSet reports whether a directive was given a value, even its default.
func (c *Config) IsSet(name string) bool {
	_, set := c.values[named(name)]
	return set
}

// SetLines replaces the lines of a directive that can be given many times, for the next Rewrite.
func (c *Config) SetLines(name string, lines [][]string) {
	c.lines[named(name)], c.replaced[named(name)] = lines, true
	c.decode(named(name))
}

// OnChange calls apply after CONFIG SET has changed any of the directives.
// If it fails, the old values return and it is called again.
func (c *Config) OnChange(apply func() error, names ...string) {
	f := follower{apply: apply}
	for _, name := range names {
		f.directives = append(f.directives, named(name))
	}
	c.followers = append(c.followers, f)
}

// Follow is OnChange for settings that cannot fail, and also calls apply now.
func (c *Config) Follow(apply func(), names ...string) {
	apply()
	c.OnChange(func() error {
		apply()
		return nil
	}, names...)
}

// Set gives a directive a value, as a line of redis.conf does. It tells nobody,
// so it is for the start, and for a part that records its own change of state.
func (c *Config) Set(name string, args ...string) error {
	d := byName[strings.ToLower(name)]
	switch {
	case d == nil:
		return errors.New("no such directive in Redis 8.8")
	case d.is(repeated) && len(args) > 0:
		c.lines[d] = append(c.lines[d], args)
		c.decode(d)
		return nil
	case len(args) == 0 || len(args) > 1 && !d.is(multiword):
		return errWordCount
	}
	return c.parse(d, strings.Join(args, " "))
}

// CheckHonoured names a directive that is set but would have no effect, where
// that could cost safety or data.
func (c *Config) CheckHonoured() error {
	for _, d := range directives {
		if c.ignores(d) {
			return fmt.Errorf("%s: %w; remove it from the configuration", d.name, errUnsupported)
		}
	}
	return nil
}

// Names returns the names for CONFIG GET to match patterns against, aliases too.
func (c *Config) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(byName)), func(name string) bool {
		return byName[name].is(hidden | repeated)
	})
}

// Lookup returns the value of a directive that a client names.
func (c *Config) Lookup(name string) (value string, found bool) {
	d := byName[strings.ToLower(name)]
	if d == nil || d.is(repeated) {
		return "", false
	}
	return c.value(d), true
}

// Secret reports whether a name is that of a directive with a password.
func Secret(name string) bool {
	d := byName[strings.ToLower(name)]
	return d != nil && d.is(secret)
}

var errUnsupported = errors.New("this server does not support the setting")

func (c *Config) ignores(d *directive) bool {
	return d.is(guarded) && fields[d] == nil && c.value(d) != d.initial
}

func (c *Config) value(d *directive) string {
	if value, found := c.values[d]; found {
		return value
	}
	return d.initial
}

func (c *Config) parse(d *directive, text string) error {
	value, err := d.form(text, c.value(d))
	if err == nil {
		c.values[d] = value
		c.decode(d)
	}
	return err
}
