package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Setting is one pair of CONFIG SET.
type Setting struct {
	Name, Value string
}

// Update is CONFIG SET: it changes every directive or none. Directives that
// hold a path are refused unless trusted. Errors have Redis's wording.
func (c *Config) Update(settings []Setting, trusted bool) error {
	var chosen []*directive
	for _, s := range settings {
		d := byName[strings.ToLower(s.Name)]
		switch {
		case d == nil || d.is(repeated):
			return unknownError(s.Name)
		case d.is(fixed):
			return updateError{s.Name, errors.New("can't set immutable config")}
		case d.is(protected) && !trusted:
			return updateError{s.Name, errors.New("can't set protected config")}
		case slices.Contains(chosen, d):
			return updateError{s.Name, errors.New("duplicate parameter")}
		}
		chosen = append(chosen, d)
	}

	before, beforeValues := maps.Clone(c.values), c.Values
	var changed []*directive
	for i, d := range chosen {
		old := c.value(d)
		err := c.parse(d, settings[i].Value)
		if err == nil && c.ignores(d) {
			err = errUnsupported
		}
		if err != nil {
			c.values, c.Values = before, beforeValues
			return updateError{d.name, err}
		}
		if c.value(d) != old || d.is(reread) {
			changed = append(changed, d)
		}
	}
	err := c.apply(changed)
	if err != nil {
		c.values, c.Values = before, beforeValues
		return errors.Join(err, c.apply(changed))
	}
	return nil
}

func (c *Config) apply(changed []*directive) error {
	for _, f := range c.followers {
		at := slices.IndexFunc(changed, func(d *directive) bool { return slices.Contains(f.directives, d) })
		if at < 0 {
			continue
		}
		if err := f.apply(); err != nil {
			return updateError{changed[at].name, err}
		}
	}
	return nil
}

type unknownError string

func (name unknownError) Error() string {
	return fmt.Sprintf("Unknown option or number of arguments for CONFIG SET - '%s'", string(name))
}

type updateError struct {
	name  string
	cause error
}

func (e updateError) Error() string {
	return fmt.Sprintf("CONFIG SET failed (possibly related to argument '%s') - %v", e.name, e.cause)
}
