package refserver

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyTheModuleHostBringsInCgo(t *testing.T) {
	cgoPackages := func(root string) string {
		list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.Name}}{{end}}", root)
		list.Env = append(os.Environ(), "CGO_ENABLED=1")
		names, err := list.Output()
		check(t, err)
		return strings.TrimSpace(string(names))
	}
	expectEqual(t, "refserver", cgoPackages("."), "")
	expectEqual(t, "the binary", cgoPackages("../cmd/respgauge"), "modules")
}

func TestWithoutAHostLoadingAModuleSaysWhatToAdd(t *testing.T) {
	_, err := Start(Options{Args: []string{"--loadmodule", "trie.so"}})
	expectError(t, err, "Modules: modulehost.New")
	c := connect(t, Test(t, "--enable-module-command", "yes").Addr())
	c.expect("MODULE LOAD trie.so", "-ERR this server was started without a module host")
	c.expect("MODULE LIST", "*0")
}

// An importer's go.mod is raised to this line, and Go keeps that as high as any dependency's.
func TestTheModuleNeedsNoPatchReleaseOfGo(t *testing.T) {
	mod, err := os.ReadFile("../go.mod")
	check(t, err)
	if line := regexp.MustCompile(`(?m)^go .*`).Find(mod); !regexp.MustCompile(`^go 1\.\d+(\.0)?$`).Match(line) {
		t.Errorf("go.mod says %q", line)
	}
}
