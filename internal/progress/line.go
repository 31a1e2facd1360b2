package progress

import (
	"io"
	"os"
	"sync"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// eraseLine returns to the first column, and clears from there.
const eraseLine = "\r\x1b[K"

// Line is one line of a terminal that is rewritten in place. Its methods may be called concurrently.
type Line struct {
	out *os.File // nil unless it is a terminal

	mu      sync.Mutex
	isShown bool
}

// NewLine returns a line that is drawn on out if that is a terminal.
func NewLine(out io.Writer) *Line {
	return &Line{out: asTerminal(out)}
}

// asTerminal returns nil unless out is a terminal that can redraw a line.
func asTerminal(out io.Writer) *os.File {
	if file, isFile := out.(*os.File); isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		return file
	}
	return nil
}

// IsOnTerminal reports whether the line is drawn at all.
func (l *Line) IsOnTerminal() bool { return l.out != nil }

// Set shows a subject and then its figures. A line that wrapped could not be
// erased, so the subject loses its start, and then the figures their end.
func (l *Line) Set(subject, figures string) {
	if l.out == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	columns, _, err := term.GetSize(int(l.out.Fd()))
	if err != nil || columns == 0 {
		columns = 80
	}
	// Some terminals wrap as soon as the last column is filled.
	room := columns - 1
	if excess := runewidth.StringWidth(subject+figures) - room; excess > 0 {
		subject = runewidth.TruncateLeft(subject, excess+1, "…")
	}
	_, _ = io.WriteString(l.out, eraseLine+runewidth.Truncate(subject+figures, room, ""))
	l.isShown = true
}

// Clear removes the line. Call it before anything else is printed.
func (l *Line) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isShown {
		_, _ = io.WriteString(l.out, eraseLine)
		l.isShown = false
	}
}
