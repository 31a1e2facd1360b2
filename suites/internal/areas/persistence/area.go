// Package persistence holds the specs of what survives a restart, and of the files that carry it.
// Each launches a server of its own.
package persistence

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("persistence", Launches)

const (
	singleFile = "appendonly.aof"
	logDir     = "appendonlydir"
)

// logging returns the directives that turn the AOF on, and more.
func logging(more ...string) []string {
	return append([]string{"--appendonly", "yes"}, more...)
}

// always is logging under which a kill loses nothing, on any server.
func always(more ...string) []string {
	return append(logging("--appendfsync", "always"), more...)
}

// launch starts a server and connects to it.
func launch(c *Client, directives ...string) *Client {
	return c.Launch(directives...).Connect()
}

// stoppedWith returns a server that has taken the directives and ended, and in whose
// directory lie only these files.
func stoppedWith(c *Client, directives []string, files map[string]string) *Server {
	server := c.Launch(directives...)
	server.Kill()
	for _, name := range []string{singleFile, logDir} {
		Expect(os.RemoveAll(filepath.Join(server.Dir(), name))).To(Succeed())
	}
	for name, content := range files {
		path := filepath.Join(server.Dir(), name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	return server
}

// commands spells lines as a log has them.
func commands(lines ...string) string {
	var log []byte
	for _, line := range lines {
		log = resp.AppendCommand(log, strings.Fields(line)...)
	}
	return string(log)
}

// logFiles returns the content of the files in the appendonlydir that match a pattern.
func logFiles(c *Client, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(c.Server().Dir(), logDir, pattern))
	Expect(err).NotTo(HaveOccurred())
	contents := make([]string, len(paths))
	for i, path := range paths {
		content, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		contents[i] = string(content)
	}
	return contents
}

func rewrite(c *Client) {
	c.Given("BGREWRITEAOF")
	c.AwaitRewrite()
}
