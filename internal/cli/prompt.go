package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/respgauge/respgauge/internal/display"
)

// maxTyped is the length at which the line editor starts to drop characters.
const maxTyped = 4096

// Prompt reads commands from a terminal until the user leaves. Ctrl-C ends a
// command that waits, and at the prompt, the session.
func (s *Session) Prompt(ctx context.Context, tty *os.File, historyFile string) error {
	if err := s.use(ctx, func() error { return nil }); err != nil {
		return err
	}
	before, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(tty.Fd()), before) }()

	keys := listen(ctx, tty)
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, s.out}, "")
	editor.History = loadHistory(historyFile)
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		completed, choices := complete(line[:at])
		if len(choices) > 1 {
			fmt.Fprintln(editor, strings.Join(choices, "  "))
		}
		return completed + line[at:], len(completed), true
	}
	screen := s.out
	s.out, s.options.Errors = editor, nil
	// An error that the user has seen and moved on from is no failure.
	defer func() { s.failed = false }()
	for {
		if width, height, err := term.GetSize(int(tty.Fd())); err == nil && width > 0 {
			_ = editor.SetSize(width, height)
		}
		editor.SetPrompt(s.prompt())
		line, err := editor.ReadLine()
		if err != nil {
			// The editor would draw its prompt again, in front of the shell's.
			fmt.Fprint(screen, "\r\n")
			return ctx.Err()
		}
		switch err := keys.during(ctx, func(ctx context.Context) error { return s.runTyped(ctx, line) }); {
		case errors.Is(err, errQuit):
			return nil
		case err != nil && !errors.Is(err, context.Canceled):
			fmt.Fprintln(editor, display.Printable(err.Error()))
		}
	}
}

func (s *Session) prompt() string {
	prompt := display.Printable(s.addr())
	if s.db != 0 {
		prompt += fmt.Sprintf("[%d]", s.db)
	}
	if s.queueing {
		prompt += "(TX)"
	}
	return prompt + "> "
}

func (s *Session) runTyped(ctx context.Context, line string) error {
	if utf8.RuneCountInString(line) >= maxTyped {
		return fmt.Errorf("not sent: the prompt takes under %d characters; pipe the command in, or use -x", maxTyped)
	}
	if words := strings.Fields(line); len(words) > 0 && strings.EqualFold(words[0], "help") {
		_, err := io.WriteString(s.out, help(words[1:]))
		return err
	}
	return s.runLine(ctx, line)
}

// keyboard reads ahead of the line editor, to see a Ctrl-C while a command runs.
type keyboard struct {
	typed     chan []byte
	unread    []byte
	ended     <-chan struct{}
	interrupt atomic.Pointer[context.CancelFunc]
}

func listen(ctx context.Context, tty io.Reader) *keyboard {
	const ctrlC, typeAhead = 3, 1024
	k := &keyboard{typed: make(chan []byte, typeAhead), ended: ctx.Done()}
	go func() {
		defer close(k.typed)
		for {
			keys := make([]byte, 256)
			n, err := tty.Read(keys)
			if err != nil {
				return
			}
			if interrupt := k.interrupt.Load(); interrupt != nil && bytes.IndexByte(keys[:n], ctrlC) >= 0 {
				(*interrupt)()
			} else {
				k.typed <- keys[:n]
			}
		}
	}()
	return k
}

func (k *keyboard) Read(p []byte) (int, error) {
	if len(k.unread) == 0 {
		select {
		case k.unread = <-k.typed:
		case <-k.ended:
		}
	}
	if len(k.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, k.unread)
	k.unread = k.unread[n:]
	return n, nil
}

// during runs work with a context that Ctrl-C ends.
func (k *keyboard) during(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.interrupt.Store(&cancel)
	defer k.interrupt.Store(nil)
	return work(ctx)
}
