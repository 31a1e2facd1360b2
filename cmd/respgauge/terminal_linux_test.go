package main

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// terminal is a command line that runs on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	keys   io.Writer
	screen *bufio.Reader
	status chan int
}

func onTerminal(t *testing.T, args ...string) *terminal {
	t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = master.Close() })
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)); err != nil {
		t.Fatal(err)
	}
	tty, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	status := make(chan int, 1)
	go func() {
		status <- execute(t.Context(), args, tty, tty, tty)
		_, _ = io.WriteString(tty, "shell$ ")
		_ = tty.Close()
	}()
	return &terminal{t, master, bufio.NewReader(master), status}
}

// answer waits for text to appear, and then types keys.
func (term *terminal) answer(text, keys string) {
	term.t.Helper()
	for shown := ""; !strings.HasSuffix(shown, text); {
		char, _, err := term.screen.ReadRune()
		if shown += string(char); err != nil || strings.HasSuffix(shown, "shell$ ") && !strings.HasSuffix(shown, text) {
			term.t.Fatalf("want %q, got %q and %v", text, shown, err)
		}
	}
	_, _ = io.WriteString(term.keys, keys)
}

func TestThePromptCompletesRecallsAndLeavesACleanLine(t *testing.T) {
	t.Setenv("REDISCLI_HISTFILE", filepath.Join(t.TempDir(), "history"))
	term := onTerminal(t, "cli", "-u", "ref")
	term.answer("> ", "incrbyf\tn 1.5\r")
	term.answer(`"1.5"`, "\x1b[A\r")
	term.answer(`"3"`, "")
	term.answer("> ", "\x04")
	term.answer("\nshell$ ", "")
	if status := <-term.status; status != 0 {
		t.Errorf("status %d", status)
	}
}

func TestThePromptOutlivesASilentServer(t *testing.T) {
	t.Setenv("REDISCLI_HISTFILE", filepath.Join(t.TempDir(), "history"))
	term := onTerminal(t, "cli", "--timeout", "1s", "-u", mockServer(t, func(net.Conn) {}))
	term.answer("> ", "PING\r")
	term.answer("no answer within 1s", "")
	term.answer("> ", "\x04")
	term.answer("\nshell$ ", "")
}

func TestNoBlankLineFollowsINFO(t *testing.T) {
	onTerminal(t, "cli", "-u", "ref", "INFO", "cluster").answer("cluster_enabled:0\r\r\nshell$ ", "")
}

func TestRepairAsksUntilItUnderstands(t *testing.T) {
	path, out := dataFile(t, "appendonly.aof", setA+"\x00\x00\x00\x00"+setB+setB+setB), t.TempDir()
	term := onTerminal(t, "repair", path, "--out", out)
	term.answer("nothing to stop: ", "yes\n")
	term.answer("nothing to stop: ", "Prefix\n")
	term.answer("shell$ ", "")
	if kept, _ := os.ReadFile(filepath.Join(out, "appendonly.aof")); <-term.status != 0 || string(kept) != setA {
		t.Errorf("kept %q", kept)
	}
}

func TestABenchmarkRewritesOneLineAndErasesIt(t *testing.T) {
	term := onTerminal(t, strings.Fields("bench ref -t get -r 10 -c 1 --rate 50 --duration 1s")...)
	term.answer("\r\x1b[Kget: loading", "")
	term.answer("0 errors, 0s left\r\x1b[K", "")
	term.answer("shell$ ", "")
}
