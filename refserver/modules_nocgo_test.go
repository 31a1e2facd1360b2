//go:build !cgo

package refserver

import (
	"testing"

	"github.com/respgauge/respgauge/refserver/modulehost"
)

func TestWithoutCgoLoadingAModuleSaysWhy(t *testing.T) {
	_, err := Start(Options{Modules: modulehost.New, Args: []string{"--loadmodule", "trie.so"}})
	expectError(t, err, "built without cgo")
	c := connect(t, withModules(t, "--enable-module-command", "yes").Addr())
	c.expect("MODULE LOAD trie.so", "-ERR this server was built without cgo")
	c.expect("MODULE LIST", "*0")
}
