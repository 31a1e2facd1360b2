package durability

import (
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/refserver/internal/aofkeeper"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// launcher runs servers in this process. A hasty one acknowledges a write without waiting for its log.
type launcher struct {
	isHasty bool
}

func (l launcher) Launch(port int, dir string, directives []string) (launch.Process, error) {
	p := &process{}
	var err error
	if p.server, err = newServer(p, dir, append([]string{"--port", strconv.Itoa(port)}, directives...)...); err != nil {
		return nil, err
	}
	if l.isHasty {
		p.server.Persistence = hastyKeeper{p.server.keeper}
	}
	return p, p.server.Start()
}

type hastyKeeper struct{ *aofkeeper.Keeper }

func (hastyKeeper) Commit() error { return nil }

// process is a server and its disk, which takes no more writes once the server is killed.
type process struct {
	disk.Real
	server   *server
	isKilled atomic.Bool
}

func (p *process) Stop() { _ = p.server.Stop(engine.Shutdown{}) }

func (p *process) Kill() {
	p.server.Do(func() {
		for _, c := range p.server.Clients.All() {
			c.Kill()
		}
		p.isKilled.Store(true)
	})
	p.server.Kill()
}

func (p *process) Wait() error {
	p.server.Wait()
	return nil
}

func (p *process) Open(path string, flag int) (disk.File, error) {
	file, err := p.Real.Open(path, flag)
	return mortalFile{file, &p.isKilled}, err
}

type mortalFile struct {
	disk.File
	isKilled *atomic.Bool
}

func (f mortalFile) Write(data []byte) (int, error) {
	if f.isKilled.Load() {
		return 0, syscall.EBADF
	}
	return f.File.Write(data)
}

func TestDurabilitySpecCatchesAServerThatAcknowledgesBeforeItLogs(t *testing.T) {
	for isHasty, want := range map[bool]string{false: "", true: "a kill loses acknowledged writes"} {
		result, err := suites.Run(t.Context(), suites.Config{
			Launcher: launcher{isHasty},
			Options:  suites.Options{Select: suites.Selection{IDs: []string{"durability/kill/*-always"}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		spec := result.Specs[0]
		if t.Log(spec.Measured); spec.Reason != want || (spec.Verdict == reports.Fail) != isHasty {
			t.Errorf("hasty %v: %s", isHasty, spec.Explain())
		}
	}
}
