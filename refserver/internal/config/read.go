package config

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/redisconf"
	"github.com/respgauge/respgauge/internal/resp"
)

// retired are directives that Redis 8.8 still allows in a file, and ignores.
var retired = []string{"io-threads-do-reads", "list-max-ziplist-entries", "list-max-ziplist-value", "lua-replicate-commands"}

// ReadArgs takes redis-server's arguments: an optional file, or "-" for stdin,
// and then --directive value... Relative paths start from the dir directive.
// An error names the place and the directive but no value, lest it be a password.
func (c *Config) ReadArgs(args []string, stdin io.Reader) error {
	r := redisconf.Reader{Set: (&reader{config: c}).set, Path: c.Path}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		c.File, args = c.Path(args[0]), args[1:]
		if err := r.ReadFile(c.File); err != nil {
			return err
		}
	}
	if last := len(args) - 1; last >= 0 && stdin != nil && (args[0] == "-" || args[last] == "-") {
		if args[0] == "-" {
			args = args[1:]
		} else {
			args = args[:last]
		}
		if err := r.Read("standard input", stdin); err != nil {
			return err
		}
	}
	for len(args) > 0 {
		var line []string
		var err error
		if line, args, err = nextOption(args); err != nil {
			return err
		}
		if err := r.Apply(line); err != nil {
			return fmt.Errorf("--%w", err)
		}
	}
	return nil
}

// Path resolves a file's name against the dir directive.
func (c *Config) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Dir, name)
}

// nextOption cuts one directive with its values from the front of args.
func nextOption(args []string) (line, rest []string, err error) {
	isOption := func(arg string) bool { return strings.HasPrefix(arg, "--") }
	// A directive may share one argument with its values.
	line, err = resp.Split(strings.TrimPrefix(args[0], "--"))
	if err != nil || len(line) == 0 || !isOption(args[0]) {
		return nil, nil, errors.New("the arguments must be an optional redis.conf and then --directive value")
	}
	if name, _, joined := strings.Cut(line[0], "="); joined {
		return nil, nil, fmt.Errorf("--%s: put a space before the value, in place of =", name)
	}
	rest = args[1:]
	if len(line) == 1 && strings.EqualFold(line[0], "save") && (len(rest) == 0 || isOption(rest[0])) {
		return append(line, ""), rest, nil
	}
	// The first value may itself start with dashes, as a password can.
	for len(rest) > 0 && (len(line) == 1 || !isOption(rest[0])) {
		line, rest = append(line, rest[0]), rest[1:]
	}
	return line, rest, nil
}

// reader is the state of reading one configuration, over all its sources.
type reader struct {
	config  *Config
	sawSave bool
}

func (r *reader) set(name string, args []string) error {
	switch {
	case slices.Contains(retired, name):
		return nil
	case name == "save":
		return r.addSavePoints(args)
	}
	return r.config.Set(name, args...)
}

// addSavePoints lets the first line replace the default, and later ones add to it.
// An empty argument removes them all, whereas a later line without any changes nothing.
func (r *reader) addSavePoints(args []string) error {
	if r.sawSave && !slices.Equal(args, []string{""}) {
		args = append(strings.Fields(r.config.value(named("save"))), args...)
	}
	r.sawSave = true
	return r.config.Set("save", strings.Join(args, " "))
}
