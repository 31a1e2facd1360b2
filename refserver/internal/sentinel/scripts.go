package sentinel

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

const (
	maxQueuedScripts  = 256
	maxRunningScripts = 16
	maxScriptRuns     = 10
)

// scripts are the runs of the user's programs that have not yet succeeded.
type scripts struct {
	queue   []*job
	running int
}

type job struct {
	argv []string
	runs int
	// pid is 0 while the job waits.
	pid int
	// at is when the job started, or while it waits, when it may.
	at time.Time
}

// tellClients runs the client-reconfig-script, as the "leader" or an "observer".
func (g *group) tellClients(as string, next *node) {
	s, from, to := g.s, g.primary.addr, next.addr
	s.schedule(g.reconfigScript, g.name, as, "start", s.shown(from), from.port, s.shown(to), to.port)
}

// schedule queues a run of a program, if there is one. A full queue loses its oldest.
func (s *Sentinel) schedule(program string, args ...string) {
	if program == "" {
		return
	}
	queue := s.scripts.queue
	if len(queue) == maxQueuedScripts {
		oldest := slices.IndexFunc(queue, func(j *job) bool { return j.pid == 0 })
		queue = slices.Delete(queue, oldest, oldest+1)
	}
	s.scripts.queue = append(queue, &job{argv: append([]string{s.server.Config.Path(program)}, args...)})
}

func (s *Sentinel) runScripts() {
	for _, j := range slices.Clone(s.scripts.queue) {
		if j.pid == 0 && s.scripts.running < maxRunningScripts && time.Now().After(j.at) {
			s.run(j)
		}
	}
}

func (s *Sentinel) run(j *job) {
	ctx, cancel := context.WithTimeout(s.server.Context(), s.periods.scriptRuntime)
	cmd := exec.CommandContext(ctx, j.argv[0], j.argv[1:]...)
	cmd.Dir = s.server.Config.Dir
	j.runs++
	if err := cmd.Start(); err != nil {
		cancel()
		s.emit("-script-error", j.argv[0]+" "+err.Error())
		s.dequeue(j)
		return
	}
	j.pid, j.at = cmd.Process.Pid, time.Now()
	s.scripts.running++
	s.server.Go(func() {
		defer cancel()
		_ = cmd.Wait() // The exit code says it all.
		s.server.Do(func() {
			if ctx.Err() != nil {
				s.emit("-script-timeout", fmt.Sprintf("%s %d", j.argv[0], j.pid))
			}
			s.conclude(j, cmd.ProcessState.ExitCode())
		})
	})
}

// conclude tries a job again, ever later, if it exited with 1 or by a signal.
func (s *Sentinel) conclude(j *job, exitCode int) {
	const bySignal = -1
	j.pid = 0
	s.scripts.running--
	if (exitCode == 1 || exitCode == bySignal) && j.runs < maxScriptRuns {
		j.at = time.Now().Add(s.periods.scriptRetry << (j.runs - 1))
		return
	}
	if exitCode != 0 {
		s.emit("-script-error", fmt.Sprintf("%s 0 %d", j.argv[0], exitCode))
	}
	s.dequeue(j)
}

func (s *Sentinel) dequeue(done *job) {
	s.scripts.queue = slices.DeleteFunc(s.scripts.queue, func(j *job) bool { return j == done })
}
