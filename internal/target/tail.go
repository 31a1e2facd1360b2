package target

import (
	"slices"
	"strings"
)

// tail keeps the end of a server's output, which says why it ended.
type tail struct {
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const size = 64 << 10
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*size {
		t.kept = slices.Clone(t.kept[len(t.kept)-size:])
	}
	return len(p), nil
}

// lastLines returns the few lines that tell the cause, as one line.
func (t *tail) lastLines() string {
	const count = 3
	var lines []string
	for line := range strings.Lines(string(t.kept)) {
		line = strings.TrimSpace(line)
		// A crash report opens with its cause and ends in a stack dump.
		if strings.HasPrefix(line, "panic: ") || strings.Contains(line, "crashed by signal") {
			return line
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-count):], " / ")
}
