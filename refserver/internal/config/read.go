package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	maxIncludeDepth = 16
	maxFileSize     = 64 << 20
	byteOrderMark   = "\ufeff"
)

// retired are directives that Redis 7.2 still allows in a file, and ignores.
var retired = []string{"list-max-ziplist-entries", "list-max-ziplist-value", "lua-replicate-commands"}

// ReadArgs takes redis-server's arguments: an optional file, or "-" for stdin,
// and then --directive value... Relative paths start from the dir directive.
// An error names the place and the directive but no value, lest it be a password.
func (c *Config) ReadArgs(args []string, stdin io.Reader) error {
	r := reader{config: c}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		c.File, args = c.Path(args[0]), args[1:]
		if err := r.readFile(c.File); err != nil {
			return err
		}
	}
	if last := len(args) - 1; last >= 0 && stdin != nil && (args[0] == "-" || args[last] == "-") {
		if args[0] == "-" {
			args = args[1:]
		} else {
			args = args[:last]
		}
		if err := r.read("standard input", stdin); err != nil {
			return err
		}
	}
	for len(args) > 0 {
		var line []string
		var err error
		if line, args, err = nextOption(args); err != nil {
			return err
		}
		if err := r.apply(line); err != nil {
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
	return filepath.Join(c.String("dir"), name)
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
	depth   int
	sawSave bool
}

func (r *reader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.read(path, file)
}

func (r *reader) read(source string, in io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(in, maxFileSize+1))
	switch {
	case err != nil:
		return err
	case len(text) > maxFileSize:
		return fmt.Errorf("%s: over %d MiB, which is too large for a configuration", source, maxFileSize>>20)
	case slices.Contains(text, 0):
		return fmt.Errorf("%s: it holds zero bytes, so it is binary or UTF-16; save it as UTF-8", source)
	}
	for i, line := range SplitLines(string(text)) {
		words, err := splitLine(line)
		if err == nil && len(words) > 0 {
			err = r.apply(words)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", source, i+1, err)
		}
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// SplitLines returns the lines of a file that people edit, however their editor saved it.
func SplitLines(text string) []string {
	text = lineEnds.Replace(strings.TrimPrefix(text, byteOrderMark))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// splitLine returns no words for a comment.
func splitLine(line string) ([]string, error) {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return nil, nil
	}
	return resp.Split(line)
}

func (r *reader) apply(words []string) error {
	name, args := strings.ToLower(words[0]), words[1:]
	var err error
	switch {
	case slices.Contains(retired, name):
	case name == "include":
		err = r.include(args)
	case name == "save":
		err = r.addSavePoints(args)
	default:
		err = r.config.Set(name, args...)
	}
	if err == nil {
		return nil
	}
	if len(args) > 1 && slices.ContainsFunc(args[1:], func(arg string) bool { return strings.HasPrefix(arg, "#") }) {
		err = fmt.Errorf("%w (a comment needs a line of its own)", err)
	}
	name, _, _ = strings.Cut(name, "=")
	return fmt.Errorf("%s: %w", resp.Word(name), err)
}

// addSavePoints lets the first line replace the default, and later ones add to it.
func (r *reader) addSavePoints(args []string) error {
	if r.sawSave && strings.Join(args, "") != "" {
		args = append(r.config.Words("save"), args...)
	}
	r.sawSave = true
	return r.config.Set("save", args...)
}

func (r *reader) include(args []string) error {
	if len(args) != 1 {
		return errWordCount
	}
	if r.depth == maxIncludeDepth {
		return fmt.Errorf("nested more than %d deep; a file probably includes itself", maxIncludeDepth)
	}
	r.depth++
	defer func() { r.depth-- }()
	if !strings.ContainsAny(args[0], "*?[") {
		return r.readFile(r.config.Path(args[0]))
	}
	paths, err := filepath.Glob(r.config.Path(args[0]))
	for _, path := range paths {
		if err := r.readFile(path); err != nil {
			return err
		}
	}
	return err
}
