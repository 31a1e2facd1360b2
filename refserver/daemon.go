package refserver

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// Go cannot fork, so daemonize runs the program again with daemonMark in its
// environment. The daemon says how its start went on its first extra file.
const (
	daemonMark   = "RESPGAUGE_DAEMON"
	reportFile   = 3
	reportsReady = "ready"
)

// startDaemon returns once the daemon accepts connections, or has failed to.
func startDaemon(args []string) error {
	if len(args) > 0 && slices.Contains([]string{args[0], args[len(args)-1]}, "-") {
		return errors.New("daemonize: a daemon cannot read its configuration from standard input")
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	report, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer report.Close()
	daemon := &exec.Cmd{
		Path:        program,
		Args:        os.Args,
		Env:         append(os.Environ(), daemonMark+"=1"),
		ExtraFiles:  []*os.File{reporter},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := errors.Join(daemon.Start(), reporter.Close()); err != nil {
		return err
	}
	outcome, err := io.ReadAll(report)
	if err != nil || string(outcome) == reportsReady {
		return err
	}
	return fmt.Errorf("the daemon did not start: %s", outcome)
}

func reportToParent(startErr error) {
	outcome := reportsReady
	if startErr != nil {
		outcome = startErr.Error()
	}
	_ = os.Unsetenv(daemonMark) // A sentinel's scripts may start daemons of their own.
	parent := os.NewFile(reportFile, "parent")
	_, _ = parent.WriteString(outcome) // The parent may have been interrupted.
	_ = parent.Close()
}
