// Package textspec owns specs that are written as text: redis-cli lines, each
// with the reply that it must get. It reads them, runs them through the kit of
// package spec, and records their replies from a server. docs/specs.md has the format.
//
//	# SETNX: leaves a key of another type alone
//	RPUSH key a
//	SETNX key v -> 0
//	TYPE key    -> list
package textspec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	arrow = "->"
	// mainConnection sends the lines that name no other.
	mainConnection = "main"
	// mostMistakes keeps a file that is no spec at all from filling the terminal.
	mostMistakes = 10
	longestSleep = 30 * time.Second
)

// File is a text of cases.
type File struct {
	path  string
	lines []line
	cases []*textCase
}

// line keeps its own end, so that a file is written back as it was.
type line struct{ text, end string }

// textCase is the lines between two blank ones. It is one rule.
type textCase struct {
	file   *File
	line   int
	title  string
	labels []string
	only   scope
	steps  []*step
}

// step is a request, a wait for what a connection receives unasked, a pause or a hang-up.
type step struct {
	// line and lastLine count from 1, and enclose the step's answers.
	line, lastLine int
	connection     string
	request        []string
	// answers are the forms of one reply. A request without any is set-up.
	answers []answer
	pause   time.Duration
	closes  bool
}

func (s *step) receives() bool { return s.request == nil && len(s.answers) > 0 }

func (f *File) place(line int) string { return fmt.Sprintf("%s:%d", f.path, line) }

var linePattern = regexp.MustCompile(`([^\r\n]*)(\r*\n|\r|$)`)

// Parse reads the text of a file. Its error has a line for each mistake.
func Parse(path, text string) (*File, error) {
	p := parser{file: &File{path: path}}
	for _, parts := range linePattern.FindAllStringSubmatch(text, -1) {
		p.file.lines = append(p.file.lines, line{parts[1], parts[2]})
	}
	var mistakes []error
	for i, next := range p.file.lines {
		p.number, p.text = i+1, next.text
		if err := p.readLine(); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: %w", p.file.place(p.number), err))
		}
		if len(mistakes) == mostMistakes {
			break
		}
	}
	return p.file, errors.Join(mistakes...)
}

type parser struct {
	file *File
	// number and text are those of the line that is being read.
	number int
	text   string
	// open is the case that the line belongs to, from its first line that is no comment.
	open *textCase
	// title starts the last paragraph of comments since the case before.
	title        string
	titleIsAbove bool
}

func (p *parser) readLine() error {
	// Files that were joined have a byte order mark in the middle too.
	rest := strings.TrimSpace(strings.TrimPrefix(p.text, byteOrderMark))
	switch {
	case rest == "":
		p.open, p.titleIsAbove = nil, true
		return nil
	case rest[0] == '#':
		if p.open == nil && (p.title == "" || p.titleIsAbove) {
			p.title, p.titleIsAbove = strings.Trim(rest, "# \t"), false
		}
		return nil
	}
	if p.open == nil {
		request, _, _ := cutArrow(rest)
		p.open = &textCase{file: p.file, line: p.number, title: cmp.Or(p.title, strings.TrimSpace(request))}
		p.file.cases, p.title = append(p.file.cases, p.open), ""
	}
	return p.readStep(rest)
}

var (
	connectionName = regexp.MustCompile(`^@([\w-]+):?\s+`)
	commandName    = regexp.MustCompile(`^[A-Za-z_][\w.:-]*$`)
)

func (p *parser) readStep(rest string) error {
	next := &step{line: p.number, lastLine: p.number, connection: mainConnection}
	named := connectionName.FindStringSubmatch(rest)
	if named != nil {
		next.connection, rest = strings.ToLower(named[1]), rest[len(named[0]):]
	}
	if rest[0] == '!' {
		return p.readDirective(next, strings.Fields(strings.ToLower(rest)))
	}
	request, reply, hasReply := cutArrow(rest)
	var err error
	if next.request, err = resp.Split(request); err != nil {
		return err
	}
	if next.request != nil && !commandName.MatchString(next.request[0]) {
		return fmt.Errorf("%.40q is no command; a reply starts with %s, and a comment with #", next.request[0], arrow)
	}
	if next.request != nil || named != nil {
		p.open.steps = append(p.open.steps, next)
	}
	if !hasReply {
		return nil
	}
	return p.readAnswer(reply)
}

// readAnswer adds to the last step, unless that has its reply: then the answer is the connection's next one.
func (p *parser) readAnswer(text string) error {
	stated, err := parseAnswer(text)
	if err != nil {
		return err
	}
	stated.line = p.number
	stated.column += len(strings.TrimRightFunc(p.text, unicode.IsSpace)) - len(text)
	if len(p.open.steps) == 0 {
		return errors.New("this reply has no request above it")
	}
	last := p.open.steps[len(p.open.steps)-1]
	switch {
	case last.closes || last.pause > 0:
		return errors.New("name the connection that gets this reply, as in @main " + arrow + " OK")
	case stated.scope == scope{} && len(last.answers) > 0:
		last = &step{line: p.number, connection: last.connection}
		p.open.steps = append(p.open.steps, last)
	case slices.ContainsFunc(last.answers, func(other answer) bool { return other.scope == stated.scope }):
		return errors.New("the reply is already stated for " + stated.scope.String())
	}
	if stated.text == blocks && last.request == nil {
		return errors.New("only a request blocks; write " + nothing + " for a connection that receives nothing")
	}
	last.answers, last.lastLine = append(last.answers, stated), p.number
	return nil
}

func (p *parser) readDirective(next *step, words []string) (err error) {
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment > 0 {
		words = words[:comment]
	}
	switch name, values := words[0], words[1:]; {
	case name == "!only" && len(values) > 0:
		p.open.only, err = p.open.only.with(values)
	case name == "!label" && len(values) > 0:
		if i := slices.IndexFunc(values, func(label string) bool { return !isWord(label) }); i >= 0 {
			return fmt.Errorf("the label %.40q is not a word of letters, digits and hyphens", values[i])
		}
		p.open.labels = append(p.open.labels, values...)
	case name == "!close" && len(values) == 0:
		next.closes = true
		p.open.steps = append(p.open.steps, next)
	case name == "!sleep" && len(values) == 1:
		if next.pause, err = time.ParseDuration(values[0]); err != nil || next.pause <= 0 || next.pause > longestSleep {
			return fmt.Errorf("!sleep takes a time such as 50ms, up to %s", longestSleep)
		}
		p.open.steps = append(p.open.steps, next)
	default:
		err = errors.New("expected !only PROFILE..., !label NAME..., !sleep TIME or !close")
	}
	return err
}

// cutArrow splits a line at the first arrow that is a word of its own, outside quotes.
func cutArrow(text string) (request, reply string, found bool) {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && (quote == '"' || quote == '\'' && strings.HasPrefix(text[i+1:], "'")):
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.HasPrefix(text[i:], arrow):
			after := text[i+len(arrow):]
			if i == 0 || isSpace(rune(text[i-1])) && (after == "" || isSpace(rune(after[0]))) {
				return text[:i], after, true
			}
		}
	}
	return text, "", false
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' }
