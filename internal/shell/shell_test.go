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
