package target

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// A larger file is a program or data. Redis's own redis.conf has about 100 KB.
const maxConfigSize = 1 << 20

// configured returns the values that a directive has in the files that the command
// names and in those that they include. Any file counts, as a server takes any name.
func (c Command) configured(directive string) (values []string) {
	pending, seen := slices.Clone(c[1:]), map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		path := pending[0]
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxConfigSize || seen[path] {
			continue
		}
		seen[path] = true
		text, _ := os.ReadFile(path) // The server says what is wrong with a file that cannot be read.
		for line := range strings.Lines(string(text)) {
			switch words, _ := resp.Split(strings.TrimSpace(line)); {
			case len(words) != 2:
			case strings.EqualFold(words[0], directive):
				values = append(values, words[1])
			case strings.EqualFold(words[0], "include"):
				included, _ := filepath.Glob(words[1])
				pending = append(pending, included...)
			}
		}
	}
	return values
}
