// Package shell spells commands as a POSIX shell reads them, and reads them back. It runs none.
package shell

import (
	"errors"
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Join returns a command line in which each word stays one literal word.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Split returns the words of a command line. Quotes and backslashes work as in a
// shell, and nothing is expanded.
func Split(line string) (words []string, err error) {
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(line) && escapes(quote, line[i+1]):
			i++
			word = append(word, line[i])
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote = c
			if word == nil {
				word = []byte{}
			}
		case !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}

// escapes reports whether a backslash, within that quote or none, stands for the byte after it.
func escapes(quote, next byte) bool {
	return quote == 0 || quote == '"' && (next == '"' || next == '\\')
}
