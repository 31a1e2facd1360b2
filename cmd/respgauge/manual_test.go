package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/respgauge/respgauge/internal/resp"
)

// allPages are the manual and the pages for contributors.
func allPages(t *testing.T) []page { return pages(t, "*.md", "docs/*.md") }

func TestManualKeepsToItsLength(t *testing.T) {
	const limit = 24_000
	words := 0
	for _, p := range pages(t, "README.md", "docs/*.md", "docs/examples/*") {
		words += len(strings.Fields(p.text))
	}
	if words > limit {
		t.Errorf("README.md and docs have %d words, and may have %d", words, limit)
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	isLinked := map[string]bool{}
	for _, p := range allPages(t) {
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(p.prose(), ""), -1) {
			file, anchor := p.path, match[2]
			if match[1] != "" {
				file = path.Join(path.Dir(p.path), match[1])
			}
			isLinked[file] = isLinked[file] || p.path == "README.md"
			if _, err := os.Stat(filepath.Join(checkout, file)); err != nil {
				t.Errorf("%s links to %s, which is missing", p.path, file)
			} else if anchor != "" && !readPage(t, file).hasAnchor(anchor) {
				t.Errorf("%s links to #%s, which %s lacks", p.path, anchor, file)
			}
		}
	}
	for _, p := range pages(t, "docs/*.md") {
		if !isLinked[p.path] {
			t.Errorf("README.md does not link to %s", p.path)
		}
	}
}

var (
	// A call's arguments end at the first operator or comment outside quotes.
	programCall = regexp.MustCompile(`(?m)(?:^|[\s('])respgauge ((?:'[^'\n]*'|"[^"\n]*"|\\\n|[^'"|<>;&#)\n])+)`)
	makeCall    = regexp.MustCompile(`(?m)^make ([a-z][\w-]*)`)
)

// This covers the commands that cannot be run here, and those inside a sentence.
func TestManualNamesOnlyWhatExists(t *testing.T) {
	makefile := readPage(t, "Makefile").text
	for _, p := range allPages(t) {
		for _, command := range p.commands() {
			for _, call := range programCall.FindAllStringSubmatch(command, -1) {
				if err := checkArguments(call[1]); err != nil {
					t.Errorf("%s: respgauge %s: %v", p.path, call[1], err)
				}
			}
			for _, call := range makeCall.FindAllStringSubmatch(command, -1) {
				if !strings.Contains(makefile, "\n"+call[1]+":") {
					t.Errorf("%s: the Makefile has no target %s", p.path, call[1])
				}
			}
		}
	}
}

// checkArguments reads a subcommand, its flags and their values, and runs nothing.
func checkArguments(line string) error {
	words, err := resp.Split(strings.ReplaceAll(line, "\\\n", " "))
	if err != nil {
		return err
	}
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	cmd, args, err := root.Find(words)
	if err != nil {
		return err
	}
	if cmd.DisableFlagParsing && !cmd.HasFlags() {
		// It has a parser of its own, so only running it checks its arguments.
		return nil
	}
	cmd.InitDefaultHelpFlag()
	return cmd.Flags().ParseAll(args, func(flag *pflag.Flag, value string) error {
		if strings.Contains(value, "$") {
			return nil
		}
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("--%s: %w", flag.Name, err)
		}
		return nil
	})
}

func TestManualChecksNoticeWrongArguments(t *testing.T) {
	for _, line := range []string{"tset ref", "test --aera hash", "bench ref --rate fast", "check --stats --format"} {
		if checkArguments(line) == nil {
			t.Errorf("respgauge %s was accepted", line)
		}
	}
}
