// Package durability has only tests. They run a server on disks that fill up, fail and lose power.
package durability

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/admin"
	"github.com/respgauge/respgauge/refserver/internal/aofkeeper"
	"github.com/respgauge/respgauge/refserver/internal/commands"
	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/scripting"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

const patience = 30 * time.Second

// server is a reference server whose files lie on a disk of the test's choice.
type server struct {
	*engine.Server
	keeper *aofkeeper.Keeper
	addr   string
}

func newServer(on disk.Disk, dir string, args ...string) (*server, error) {
	cfg := config.New()
	if err := cfg.ReadArgs(append([]string{"--dir", dir, "--bind", "127.0.0.1", "--port", "0", "--save", ""}, args...), nil); err != nil {
		return nil, err
	}
	core := engine.New(engine.Environment{Config: cfg, Disk: on})
	core.Network.FreePort = cfg.Port == 0
	administration, saver := admin.New(core), snapshot.NewSaver(core, scripting.New(core).Libraries())
	keeper := aofkeeper.New(core, saver)
	saver.Rewriter = keeper
	return &server{Server: core, keeper: keeper}, core.Assemble(engine.Parts{
		Handlers:    engine.Merge(commands.Handlers(), administration.Handlers(), saver.Handlers(), keeper.Handlers()),
		Guards:      []engine.Gate{saver, keeper},
		Persistence: keeper,
		Services:    []engine.Service{saver, keeper},
		Sections:    admin.Sections,
		Reporters:   []engine.Reporter{administration, saver, keeper},
	})
}

func (s *server) Start() error {
	addrs, err := s.Server.Start()
	if err == nil {
		s.addr = addrs[0]
	}
	return err
}

// tryStart starts a server with appendonly on, unless args say otherwise.
func tryStart(t *testing.T, on disk.Disk, dir string, args ...string) (*server, error) {
	t.Helper()
	s, err := newServer(on, dir, append([]string{"--appendonly", "yes"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Kill)
	return s, s.Start()
}

func start(t *testing.T, on disk.Disk, dir string, args ...string) *server {
	t.Helper()
	s, err := tryStart(t, on, dir, args...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *server) Kill() {
	_ = s.Stop(engine.Shutdown{NoSave: true, Force: true}) // Forced, it cannot fail.
	s.Wait()
}

type client struct {
	*resp.Conn
	t *testing.T
}

func dial(t *testing.T, addr string) client {
	t.Helper()
	socket, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return client{resp.NewConn(socket, patience), t}
}

// do returns the reply to a line, which may be an error.
func (c client) do(line string) resp.Value {
	c.t.Helper()
	args, _ := resp.Split(line)
	reply, err := c.Do(args...)
	if err != nil {
		c.t.Fatalf("%s: %v", line, err)
	}
	return reply
}

func (c client) must(lines ...string) (last resp.Value) {
	c.t.Helper()
	for _, line := range lines {
		if last = c.do(line); last.IsError() {
			c.t.Fatalf("%s: %v", line, last)
		}
	}
	return last
}

func (c client) expect(line, start string) {
	c.t.Helper()
	if reply := c.do(line); !strings.HasPrefix(reply.String(), start) {
		c.t.Fatalf("%s gives %v, want %s", line, reply, start)
	}
}

func (c client) awaitInfo(field string) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(c.do("INFO persistence").Text, field); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("INFO never says %s", field)
		}
	}
}

func spellCommands(lines ...string) string {
	var log []byte
	for _, line := range lines {
		log = resp.AppendCommand(log, strings.Fields(line)...)
	}
	return string(log)
}

func writeFiles(t *testing.T, on disk.Disk, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := on.Mkdir(filepath.Dir(path))
		if err == nil {
			err = disk.WriteFile(on, path, func(w io.Writer) error {
				_, err := io.WriteString(w, content)
				return err
			})
		}
		if err != nil || on.SyncDir(filepath.Dir(path)) != nil || on.SyncDir(dir) != nil {
			t.Fatal(name, err)
		}
	}
}

func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			files[strings.TrimPrefix(path, dir+"/")] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
