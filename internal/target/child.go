package target

import (
	"fmt"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// Child is the Process of a Command. It has its own process group, so that a
// server's forks end with it and Ctrl-C leaves it running for the clean-up.
type Child struct {
	cmd     *exec.Cmd
	output  tail
	secrets []string
	reaped  atomic.Bool
}

// Pid returns the process id.
func (p *Child) Pid() int {
	return p.cmd.Process.Pid
}

// Stop sends SIGTERM.
func (p *Child) Stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
}

// Kill sends SIGKILL to the server and its forks.
func (p *Child) Kill() {
	if !p.reaped.Load() {
		_ = syscall.Kill(-p.Pid(), syscall.SIGKILL)
	}
}

// Wait returns once the server has ended.
func (p *Child) Wait() error {
	err := p.cmd.Wait()
	p.Kill()
	p.reaped.Store(true)
	if last := p.output.lastLines(); err != nil && last != "" {
		return fmt.Errorf("%w: %s", err, redact(last, p.secrets))
	}
	return err
}
