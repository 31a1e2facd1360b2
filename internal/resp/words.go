package resp

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const (
	spaces       = " \t\n\r\v\f"
	escapeNames  = "nrtba"
	escapedBytes = "\n\r\t\b\a"
)

// Split cuts a line into words by the rules that inline commands, redis-cli,
// redis.conf and AOF manifests share. Double quotes know \xHH and the C
// escapes, single quotes only \', and a closing quote must end its word.
func Split(line string) ([]string, error) {
	var words []string
	for {
		line = strings.TrimLeft(line, spaces)
		if line == "" {
			return words, nil
		}
		end := strings.IndexAny(line, " \t\n\r\"'")
		if end < 0 {
			return append(words, line), nil
		}
		word := line[:end]
		line = line[end:]
		if line[0] == '"' || line[0] == '\'' {
			quoted, rest, err := unquote(line)
			if err != nil {
				return nil, err
			}
			word, line = word+quoted, rest
		}
		words = append(words, word)
	}
}

// unquote reads the quoted text at the start of line.
func unquote(line string) (text, rest string, err error) {
	quote := line[0]
	var b strings.Builder
	for rest = line[1:]; rest != ""; {
		if rest[0] == quote {
			if len(rest) > 1 && !strings.Contains(spaces, rest[1:2]) {
				break
			}
			return b.String(), rest[1:], nil
		}
		c, size := unescape(rest, quote)
		b.WriteByte(c)
		rest = rest[size:]
	}
	return "", "", errors.New("unbalanced quotes")
}

// unescape returns the byte that s starts with and the size of its spelling.
func unescape(s string, quote byte) (c byte, size int) {
	if s[0] != '\\' || len(s) == 1 || quote == '\'' && s[1] != quote {
		return s[0], 1
	}
	if s[1] == 'x' && len(s) >= 4 {
		if decoded, err := hex.DecodeString(s[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte(escapeNames, s[1]); i >= 0 {
		return escapedBytes[i], 2
	}
	return s[1], 2
}

// Quote spells any bytes in double quotes and printable ASCII, as redis-cli
// and MONITOR do. Split reads it back.
func Quote(text string) string {
	quoted := append(make([]byte, 0, len(text)+len(`""`)), '"')
	for _, c := range []byte(text) {
		named := strings.IndexByte(escapedBytes, c)
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case named >= 0:
			quoted = append(quoted, '\\', escapeNames[named])
		case c < ' ' || c > '~':
			quoted = fmt.Appendf(quoted, `\x%02x`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// Word is Quote, but leaves alone text that Split reads back as it stands.
func Word(text string) string {
	special := func(r rune) bool {
		return r <= ' ' || r > '~' || r == '"' || r == '\'' || r == '\\'
	}
	if text == "" || strings.ContainsFunc(text, special) {
		return Quote(text)
	}
	return text
}

// Join spells a command as one line to paste into redis-cli.
func Join(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = Word(arg)
	}
	return strings.Join(words, " ")
}
