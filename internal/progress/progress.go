// Package progress owns the progress bars of long work. They appear on a
// terminal only, and vanish when the work ends.
package progress

import (
	"io"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// Bar shows one piece of work at a time. Its methods may be called concurrently.
type Bar struct {
	out io.Writer // nil unless it is a terminal

	mu      sync.Mutex
	label   string
	display *mpb.Progress
	bar     *mpb.Bar
}

// New returns a bar that draws on out if that is a terminal.
func New(out io.Writer) *Bar {
	if asTerminal(out) != nil {
		return &Bar{out: out}
	}
	return &Bar{}
}

// Set shows how much of the labelled work is done. A new label starts a new bar.
func (b *Bar) Set(label string, done, total int64) {
	if b.out == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bar == nil || label != b.label {
		b.clear()
		b.label = label
		b.display = mpb.New(mpb.WithOutput(b.out), mpb.WithWidth(30))
		b.bar = b.display.AddBar(0,
			mpb.PrependDecorators(decor.Name(label+" ")),
			mpb.AppendDecorators(decor.Percentage(), decor.Name(", "), decor.AverageETA(decor.ET_STYLE_GO), decor.Name(" left")),
		)
	}
	b.bar.SetTotal(total, false)
	b.bar.SetCurrent(done)
}

// Clear removes the bar. Call it before anything else is printed.
func (b *Bar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clear()
}

func (b *Bar) clear() {
	if b.bar != nil {
		b.bar.Abort(true)
		b.display.Wait()
		b.bar = nil
	}
}
