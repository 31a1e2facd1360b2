package ere

import (
	"errors"
	"strings"
	"testing"
)

func TestBytesBeyondASCIIAreSingleAndHaveNoCase(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"^.$", "\xe9", true}, {"^.$", "é", false}, {"\xe9", "\xc9", false}, {`\xe9`, "\xe9", true},
		{"[~-\xff]", "\x80", true}, {"[~-\xff]", "k", false}, {`\w`, "\xe9", false},
	} {
		e, err := Compile(c.pattern, true)
		if err != nil || e.Match([]byte(c.text)) != c.want {
			t.Errorf("%q on %q: error %v, want %v", c.pattern, c.text, err, c.want)
		}
	}
}

func TestNestedRepetitionsAreLimited(t *testing.T) {
	if _, err := Compile("((a{255}){255}){255}", false); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzCompile(f *testing.F) {
	for _, pattern := range strings.Fields(`^(a|b)*c{1,2}$ [^]a-c[:digit:]-] (?i:a)(?#c)\Q*\E \x{41}\1 a) *? (?-i)|`) {
		f.Add(pattern, "abc")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		e, err := Compile(pattern, false)
		if err == nil {
			e.Match([]byte(text))
		} else if errors.Is(err, errTooLarge) && len(pattern) < 100 && !strings.Contains(pattern, "{") {
			t.Errorf("the translation of %q does not compile", pattern)
		}
	})
}
