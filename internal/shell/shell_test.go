package shell_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/shell"
)

func TestAShellReadsTheWordsBack(t *testing.T) {
	words := []string{"plain", "", "a b", "it's", "$(echo no)", "*", "~", "{port}", "a\nb", `\`, "a\n"}
	out, err := exec.Command("sh", "-c", shell.Join(append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v, want %q", out, err, want)
	}
}

func TestSplitAgreesWithAShell(t *testing.T) {
	const line = `a  "b c"d --e="" '' "f \"g\" \x04 \\" 'h\' i\ j`
	out, err := exec.Command("sh", "-c", "printf '%s|' "+line).Output()
	words, mistake := shell.Split(line)
	if got := strings.Join(words, "|") + "|"; err != nil || mistake != nil || got != string(out) {
		t.Errorf("got %q, %v, want %q, %v", got, mistake, out, err)
	}
	if _, err := shell.Split(`a "b`); err == nil {
		t.Error("an open quote was accepted")
	}
}

func FuzzSplitUndoesJoin(f *testing.F) {
	f.Add(`it's "a" \`, "")
	f.Fuzz(func(t *testing.T, first, second string) {
		_, _ = shell.Split(first)
		if words, err := shell.Split(shell.Join(first, second)); err != nil || len(words) != 2 || words[0] != first || words[1] != second {
			t.Errorf("got %q, %v", words, err)
		}
	})
}
