// Package secret owns finding and hiding passwords: in targets, launch commands,
// respgauge's own command line, requests and the text of a server.
package secret

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// Hidden stands for a password in output.
const Hidden = "***"

// Settings are those of a server whose value is a password.
var Settings = []string{"requirepass", "masterauth", "primaryauth", "tls-key-file-pass", "tls-client-key-file-pass"}

var mention = regexp.MustCompile(`(?i)\bauth2?\b|\bsetuser\b|pass|masterauth|primaryauth`)

// MayBeIn reports whether a typed request may hold a password. It errs on the safe side.
func MayBeIn(line string) bool {
	return mention.MatchString(line)
}

// Among returns the passwords in the words of a launch command.
func Among(words []string) (secrets []string) {
	for i, word := range words {
		option, value, joined := strings.Cut(word, "=")
		switch {
		case i > 0 && isSecretOption(words[i-1]):
			secrets = append(secrets, word)
		case joined && isSecretOption(option+"="):
			secrets = append(secrets, value)
		}
		// An ACL rule adds a password with ">".
		if password, found := strings.CutPrefix(word, ">"); found {
			secrets = append(secrets, password)
		}
		// A word or its value may be a line of its own, for a shell or for the server. There, -a is another program's.
		line := word
		if joined && !strings.ContainsAny(option, " \t") {
			line = value
		}
		if inner := wordsOf(line); !slices.Equal(inner, []string{word}) {
			secrets = append(secrets, Among(slices.DeleteFunc(inner, func(w string) bool { return w == "-a" }))...)
		}
	}
	return secrets
}

func wordsOf(line string) []string {
	if words, err := resp.Split(line); err == nil {
		return words
	}
	return strings.Fields(line)
}

func isSecretOption(word string) bool {
	word = strings.ToLower(word)
	name, isAssignment := strings.CutSuffix(word, "=")
	if strings.ContainsAny(name, "= \t") || !isAssignment && !strings.HasPrefix(name, "-") {
		return false
	}
	return name == "-a" || strings.Contains(name, "pass") || strings.HasSuffix(name, "auth")
}

// HideInLaunch returns a launch command without the passwords that its options
// give, and without the login's where that is a word.
func HideInLaunch(command []string, password string) []string {
	words, secrets := slices.Clone(command), Among(command)
	login := cmp.Or(password, os.Getenv("REDISCLI_AUTH"))
	for i := 1; i < len(words); i++ {
		if words[i] == login || slices.Contains(wordsOf(words[i]), login) {
			words[i] = Hide(words[i], append([]string{login}, secrets...))
		} else {
			words[i] = Hide(words[i], secrets)
		}
	}
	return words
}

// Hide replaces secrets in a text, plain or quoted. The longest goes first, as a shorter one may be a part of it.
func Hide(text string, secrets []string) string {
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if quoted := resp.Quote(secret); secret != "" {
			text = strings.NewReplacer(quoted[1:len(quoted)-1], Hidden, secret, Hidden).Replace(text)
		}
	}
	return text
}

// HideInRequest returns words that hold a request, with the passwords
// of CONFIG SET, ACL SETUSER and MIGRATE hidden.
func HideInRequest(words []string) []string {
	shown := slices.Clone(words)
	var command, last, beforeLast string
	for i, word := range words {
		if command == "config" && slices.Contains(Settings, last) ||
			command == "migrate" && (last == "auth" || beforeLast == "auth2") ||
			command == "setuser" && strings.IndexAny(word, "><") == 0 {
			shown[i] = Hidden
		}
		last, beforeLast = strings.ToLower(word), last
		if command == "" && (last == "config" || last == "migrate" || last == "setuser") {
			command = last
		}
	}
	return shown
}

var credentials = regexp.MustCompile(`(?s)^((?:[a-zA-Z+]+://)?(?:[^:@]*:)?).*@`)

// HideInTarget returns a command-line argument with any password of a target
// hidden, also if the target is malformed. The password of -a may be given.
func HideInTarget(arg, password string) string {
	const launchScheme = "launch:"
	if line, isLaunch := strings.CutPrefix(arg, launchScheme); isLaunch {
		words, err := resp.Split(line)
		if err != nil {
			return launchScheme + Hidden
		}
		if shown := HideInLaunch(words, password); !slices.Equal(shown, words) {
			return launchScheme + resp.Join(shown...)
		}
		return arg
	}
	if !strings.Contains(arg, ":") {
		return arg
	}
	arg = credentials.ReplaceAllString(arg, "${1}"+Hidden+"@")
	if place, query, found := strings.Cut(arg, "?"); found && strings.Contains(strings.ToLower(query), "pass") {
		return place + "?" + Hidden
	}
	return arg
}
