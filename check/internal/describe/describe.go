// Package describe turns bytes and commands into the text of findings.
package describe

import (
	"fmt"
	"io"
	"strings"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/shell"
)

const (
	excerptBytes = 16
	nameBytes    = 200
)

// Name returns a key or command name as printable text, with Go's escapes. A very long one is cut.
func Name[T ~string | ~[]byte](name T) string {
	if len(name) > nameBytes {
		return Name(name[:nameBytes]) + "..."
	}
	if len(name) == 0 {
		return `""`
	}
	return display.Escaped(string(name))
}

// Excerpt returns the bytes at offset in hex, fewer near the end of the file.
func Excerpt(file io.ReaderAt, offset int64) string {
	var excerpt [excerptBytes]byte
	n, _ := file.ReadAt(excerpt[:], offset) // A short read only shortens the excerpt.
	return fmt.Sprintf("% x", excerpt[:n])
}

// DefaultOut is the directory that a RepairCommand writes to.
const DefaultOut = "fixed"

// RepairCommand returns the command line that repairs path, safe to paste into a shell.
func RepairCommand(path string, flags ...string) string {
	return repairCommand(path, DefaultOut, flags)
}

// WithOut changes the directory of a RepairCommand for path. Any other command stays as it is.
func WithOut(command, path, out string) string {
	if flags, found := strings.CutPrefix(command+" ", RepairCommand(path)+" "); found {
		return strings.TrimSuffix(repairCommand(path, out, nil)+" "+flags, " ")
	}
	return command
}

func repairCommand(path, out string, flags []string) string {
	if len(path) > 1 && path[0] == '-' {
		path = "./" + path
	}
	return shell.Join(append([]string{"respgauge", "repair", path, "--out", out}, flags...)...)
}
