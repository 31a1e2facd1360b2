//go:build !cgo

package refserver

import "testing"

func TestWithoutCgoLoadingAModuleSaysWhy(t *testing.T) {
	_, err := Start(Options{Args: []string{"--loadmodule", "trie.so"}})
	expectError(t, err, "built without cgo")
	c := connect(t, Test(t, "--enable-module-command", "yes").Addr())
	c.expect("MODULE LOAD trie.so", "-ERR this server was built without cgo")
	c.expect("MODULE LIST", "*0")
}
