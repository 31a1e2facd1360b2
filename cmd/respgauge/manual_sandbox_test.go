package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"

	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
)

// A sandbox is where a reader of the manual stands: a directory with the files that
// its examples name, and respgauge on PATH under each of its names.
type sandbox struct {
	t        *testing.T
	dir, bin string
	ports    map[string]string // The port that stands in for each of the manual's.
	status   int               // The exit status of the last command.
}

// manualPort matches the ports of the examples. Servers run on the first two.
var manualPort = regexp.MustCompile(`\b(6379|6380|6390|700\d|26379)\b`)

func newSandbox(t *testing.T) *sandbox {
	box := &sandbox{t: t, dir: t.TempDir(), bin: t.TempDir(), ports: map[string]string{}}
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, filepath.Join(box.dir, "myserver")))
	must(t, os.Symlink(self, filepath.Join(box.bin, "respgauge")))
	for name := range aliases {
		must(t, os.Symlink(self, filepath.Join(box.bin, name)))
	}
	must(t, os.CopyFS(box.dir, os.DirFS("testdata/manual")))
	must(t, os.CopyFS(box.dir, os.DirFS(checkout+"/fixtures/aof/redis-8.8/preamble")))
	box.write("dump.rdb", fixtures.RDBs()["redis-8.8/common"])
	box.write("data/appendonly.aof", fixtures.Zero(logOfUsers(10_000), 64*4096, 4096))
	return box
}

// logOfUsers returns an AOF that sets that many keys.
func logOfUsers(count int) []byte {
	aof := resp.AppendCommand(nil, "SELECT", "0")
	for i := range count {
		aof = resp.AppendCommand(aof, "SET", fmt.Sprintf("user:%04d", i), "active")
	}
	return aof
}

func (box *sandbox) write(name string, data []byte) {
	path := filepath.Join(box.dir, name)
	must(box.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(box.t, os.WriteFile(path, data, 0o644))
}

// run returns all that a script prints. The script finds the last exit status in $?.
func (box *sandbox) run(script string) string {
	ctx, cancel := context.WithTimeout(box.t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", fmt.Sprintf("(exit %d)\n%s", box.status, manualPort.ReplaceAllStringFunc(script, box.standIn)))
	cmd.Dir, cmd.WaitDelay = box.dir, time.Second
	cmd.Env = append(os.Environ(), "PATH="+box.bin+":"+os.Getenv("PATH"))
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		box.t.Fatal(err)
	}
	box.status = cmd.ProcessState.ExitCode()
	output := string(printed)
	for port, standIn := range box.ports {
		output = regexp.MustCompile(`\b`+standIn+`\b`).ReplaceAllString(output, port)
	}
	return strings.ReplaceAll(output, box.dir+"/", "")
}

// standIn returns a port of this test's own, so that no example meets another's server.
func (box *sandbox) standIn(port string) string {
	if box.ports[port] != "" {
		return box.ports[port]
	}
	if port == "6379" || port == "6380" {
		_, box.ports[port], _ = net.SplitHostPort(refserver.Test(box.t).Addr())
		return box.ports[port]
	}
	free, release, err := launch.ClaimPort()
	must(box.t, err)
	standIn := strconv.Itoa(free)
	box.ports[port] = standIn
	box.t.Cleanup(func() {
		// An example that failed halfway may have left its daemon there.
		_ = exec.Command(filepath.Join(box.bin, "respgauge"), "cli", "-p", standIn, "SHUTDOWN", "NOSAVE").Run()
		release()
	})
	return standIn
}

// serveMiniredis is the manual's `./myserver --port PORT`: a server that really differs from Redis.
func serveMiniredis(port string) {
	if err := miniredis.NewMiniRedis().StartAddr("127.0.0.1:" + port); err != nil {
		log.Fatal(err)
	}
	select {}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
