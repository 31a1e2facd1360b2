// Package describe turns bytes, counts and commands into the text of findings.
package describe

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	excerptBytes = 16
	nameBytes    = 200
)

// Name returns a key or command name as printable text, with Go's escapes. A very long one is cut.
func Name(name []byte) string {
	if len(name) > nameBytes {
		return Name(name[:nameBytes]) + "..."
	}
	quoted := strconv.Quote(string(name))
	if len(name) == 0 {
		return quoted
	}
	return quoted[1 : len(quoted)-1]
}

// Excerpt returns the bytes at offset in hex, fewer near the end of the file.
func Excerpt(file io.ReaderAt, offset int64) string {
	var excerpt [excerptBytes]byte
	n, _ := file.ReadAt(excerpt[:], offset) // A short read only shortens the excerpt.
	return fmt.Sprintf("% x", excerpt[:n])
}

// Number returns n with its thousands separated.
func Number(n int64) string {
	return english.Sprint(n)
}

// Count returns a number with its noun, such as "1 key" or "4,096 zero bytes".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

var english = message.NewPrinter(language.English)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// RepairCommand returns the command line that repairs path, safe to paste into a shell.
func RepairCommand(path string, flags ...string) string {
	if len(path) > 1 && path[0] == '-' {
		path = "./" + path
	}
	words := append([]string{"respgauge", "repair", path, "--out", "fixed"}, flags...)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
