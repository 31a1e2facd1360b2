// Package modules holds the specs of hosting modules. They compile the two in
// fixtures/modules, and load them into servers that they launch.
package modules

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/fixtures/modules"
	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("modules")

// The names of the two modules.
const (
	trie  = "trie"
	myths = "myths"
)

var libraries = map[string]func() ([]byte, error){
	trie:  sync.OnceValues(func() ([]byte, error) { return modules.Build(trie) }),
	myths: sync.OnceValues(func() ([]byte, error) { return modules.Build(myths) }),
}

// unlocked adds the directives that allow MODULE and DEBUG.
func unlocked(c *Client, directives ...string) []string {
	if c.Is(Redis62) {
		return directives
	}
	return append(directives, "--enable-module-command", "yes", "--enable-debug-command", "yes")
}

// install puts a module in the directory of a launched server, and returns its path.
func install(c *Client, name string) string {
	path := filepath.Join(c.Server().Dir(), name+".so")
	library, err := libraries[name]()
	if err != nil {
		c.Skip(err.Error())
	}
	// Writing into a library that is still mapped would wreck the process that maps it.
	Expect(renameio.WriteFile(path, library, 0o700)).To(Succeed())
	return path
}

// launch connects to a new server that may load modules. It skips the spec on
// one that says that it was built without them.
func launch(c *Client, directives ...string) *Client {
	c = c.Launch(unlocked(c, directives...)...).Connect()
	if reply := c.Do("MODULE", "LOAD", "./nonesuch.so"); strings.Contains(reply.Text, "built without") {
		c.Skip("needs a server that was built with module support")
	}
	return c
}

// hosting connects to a new server that has loaded a module.
func hosting(c *Client, name string, directives ...string) *Client {
	c = launch(c, directives...)
	c.Given("MODULE", "LOAD", install(c, name))
	return c
}

// restart kills a server, and starts it with the trie module and these arguments.
func restart(c *Client, args ...string) *Client {
	return c.Server().Restart(unlocked(c, Spread(args, "--loadmodule", install(c, trie))...)...)
}

// runsWith declares a spec of steps on a server that has loaded a module.
func runsWith(name, rule string, steps ...Step) {
	It(rule, func(c *Client) { hosting(c, name).Take(steps...) }, RESP2Only, Launches)
}
