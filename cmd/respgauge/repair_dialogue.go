package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/reports"
)

// dialogue asks the questions of a repair on standard error.
type dialogue struct {
	cmd     *cobra.Command
	answers *bufio.Reader
}

func newDialogue(cmd *cobra.Command) *dialogue {
	return &dialogue{cmd: cmd, answers: bufio.NewReader(cmd.InOrStdin())}
}

func (d *dialogue) say(text string) {
	fmt.Fprint(d.cmd.ErrOrStderr(), text)
}

// ask returns the answer in lower case. It is empty after the end of input or Ctrl-C.
func (d *dialogue) ask(question string) string {
	d.say(question)
	answer := make(chan string, 1)
	go func() {
		line, _ := d.answers.ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line
	case <-d.cmd.Context().Done():
		return ""
	}
}

// confirm asks as redis-check-aof does, so that a script can pipe in the same "y".
func (d *dialogue) confirm(planned reports.Check, changes []check.Change) bool {
	for _, line := range slices.Concat(planned.Repair.Actions, planned.Repair.Doubts) {
		d.say(reports.Printable(line) + "\n")
	}
	for _, change := range changes {
		path := reports.Printable(change.Path)
		if change.To < change.From && strings.Contains(planned.Format, "AOF") {
			d.say(fmt.Sprintf("This will shrink the AOF %s from %d bytes, with %d bytes, to %d bytes\n", path, change.From, change.From-change.To, change.To))
		} else {
			d.say(fmt.Sprintf("This will rewrite %s from %d bytes to %d bytes\n", path, change.From, change.To))
		}
	}
	return strings.HasPrefix(d.ask("Continue? [y/N]: "), "y")
}

// choose has the person at a terminal make the choice that err asks for, and reports whether they did.
func (d *dialogue) choose(err error, options *check.RepairOptions) bool {
	choice, isChoice := errors.AsType[*check.ChoiceError](err)
	stdin, isFile := d.cmd.InOrStdin().(*os.File)
	if !isChoice || !isFile || !term.IsTerminal(int(stdin.Fd())) {
		return false
	}
	d.say("A repair loses data. The choices:\n")
	for _, remedy := range choice.Remedies {
		d.say(fmt.Sprintf("  %-8s %s\n", remedy.Keep, reports.Printable(remedy.Outcome)))
	}
	answer := d.ask("Type one, or nothing to stop: ")
	for _, remedy := range choice.Remedies {
		if answer != "" && strings.HasPrefix(remedy.Keep, answer) {
			options.Keep = check.Keep(remedy.Keep)
			return true
		}
	}
	return false
}
