package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// checkout is the top of the repository, seen from this package.
const checkout = "../.."

// A page is one Markdown file, named by its path from the top of the checkout.
type page struct {
	path, text string
}

// A block is a fenced piece of a page. The words after its language, which no
// reader sees, tell the tests what to do with it. CONTRIBUTING.md lists them.
type block struct {
	language string
	marks    map[string]string
	text     string
}

// An example is one command of a console block, and the sample of its output.
type example struct {
	command, sample string
}

var (
	fenced     = regexp.MustCompile("(?ms)^```(\\w*)([^\n]*)\n(.*?)^```$")
	inlineCode = regexp.MustCompile("`([^`]+)`")
	prompted   = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n((?:[^$\n].*\n|\n)*)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, path))
	if err != nil {
		t.Fatal(err)
	}
	return page{path, string(text)}
}

// pages reads the files that the patterns match.
func pages(t *testing.T, patterns ...string) []page {
	t.Helper()
	var found []page
	for _, pattern := range patterns {
		paths, _ := fs.Glob(os.DirFS(checkout), pattern)
		if len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			found = append(found, readPage(t, path))
		}
	}
	return found
}

func (p page) blocks() []block {
	var blocks []block
	for _, match := range fenced.FindAllStringSubmatch(p.text, -1) {
		marks := map[string]string{}
		for mark := range strings.FieldsSeq(match[2]) {
			name, value, _ := strings.Cut(mark, "=")
			marks[name] = value
		}
		blocks = append(blocks, block{match[1], marks, match[3]})
	}
	return blocks
}

// prose is the page without its blocks.
func (p page) prose() string { return fenced.ReplaceAllString(p.text, "") }

// hasAnchor reports whether one of the headings gets that anchor on GitHub.
func (p page) hasAnchor(anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(p.prose(), -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

// commands returns the shell commands of the page, in blocks and in its prose.
func (p page) commands() []string {
	var commands []string
	for _, match := range inlineCode.FindAllStringSubmatch(p.prose(), -1) {
		commands = append(commands, strings.ReplaceAll(match[1], "\n", " "))
	}
	for _, b := range p.blocks() {
		if b.language == "sh" {
			commands = append(commands, b.text)
		}
		for _, e := range b.examples() {
			commands = append(commands, e.command)
		}
	}
	return commands
}

func (b block) has(mark string) bool {
	_, found := b.marks[mark]
	return found
}

func (b block) examples() []example {
	if b.language != "console" {
		return nil
	}
	var examples []example
	for _, match := range prompted.FindAllStringSubmatch(b.text, -1) {
		examples = append(examples, example{match[1], match[2]})
	}
	return examples
}

func (e example) String() string { return "$ " + e.command + "\n" + e.sample }
