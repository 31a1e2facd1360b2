//go:build cgo

package refserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/respgauge/respgauge/fixtures/modules"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/modulehost"
)

var moduleLibraries = map[string]func() ([]byte, error){
	"trie":     sync.OnceValues(func() ([]byte, error) { return modules.Build("trie") }),
	"myths":    sync.OnceValues(func() ([]byte, error) { return modules.Build("myths") }),
	"probe":    sync.OnceValues(func() ([]byte, error) { return compileProbe("") }),
	"aborting": func() ([]byte, error) { return compileProbe("#define ABORTING_REWRITE\n") },
}

func compileProbe(prelude string) ([]byte, error) {
	paths, err := filepath.Glob("testdata/probe/*.c")
	source := []byte(prelude)
	for _, path := range paths {
		part, readErr := os.ReadFile(path)
		source, err = append(source, part...), errors.Join(err, readErr)
	}
	if err != nil {
		return nil, err
	}
	return modules.Compile(source)
}

func moduleFile(t *testing.T, name string) string {
	t.Helper()
	library, err := moduleLibraries[name]()
	if errors.Is(err, modules.ErrNoCompiler) {
		t.Skip(err)
	}
	check(t, err)
	path := filepath.Join(t.TempDir(), name+".so")
	check(t, os.WriteFile(path, library, 0o700))
	return path
}

// loggedServer returns a connection, and a function that checks the log.
func loggedServer(t *testing.T, args ...string) (c *session, expectLog func(want string)) {
	dir := t.TempDir()
	_, c = startIn(t, dir, append(args, "--logfile", "log", "--enable-module-command", "yes")...)
	return c, func(want string) {
		t.Helper()
		if log := string(readFile(t, filepath.Join(dir, "log"))); !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
}

func TestALackingFunctionIsNamed(t *testing.T) {
	c, expectLog := loggedServer(t)
	probe := moduleFile(t, "probe")
	c.expect("MODULE LOAD "+probe+" RedisModule_CreateTimer", "-ERR Error loading the extension")
	expectLog("function=RedisModule_CreateTimer")
	c.expect("probe.identity", "-ERR unknown command")

	c.given("MODULE LOAD "+probe, "probe.identity")
	expectLog(`module=probe text="the probe counts to 3"`)
	c.expect("probe.lacking RedisModule_Fork", "-ERR the module called RedisModule_Fork, which this server lacks")
	expectLog("function=RedisModule_Fork")
	c.expect("probe.list_failures", "*0")
}

// expectCrash gives commands to a server with the probe, in a process of its own that they must end.
// It returns the server's directory.
func expectCrash(t *testing.T, wantOutput string, commands ...string) (dir string) {
	const variable = "RESPGAUGE_TEST_PROBE"
	if probe := os.Getenv(variable); probe != "" {
		server, err := Start(Options{Modules: modulehost.New, Dir: filepath.Dir(probe), Log: os.Stderr, Args: []string{"--loadmodule", probe}})
		check(t, err)
		c := connect(t, server.Addr())
		for _, command := range commands {
			c.do(command)
		}
		t.SkipNow() // The process ends well, which fails its parent.
	}
	probe := moduleFile(t, "probe")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+probe)
	if output, err := child.CombinedOutput(); err == nil || !strings.Contains(string(output), wantOutput) {
		t.Fatalf("got %v and %s", err, output)
	}
	return filepath.Dir(probe)
}

func TestAFailedAssertionIsLogged(t *testing.T) {
	expectCrash(t, "1 == 2 failed at probe.c:7", "probe.assertion")
}

func TestWhatIsNoModuleStopsTheStart(t *testing.T) {
	trie, dir := moduleFile(t, "trie"), t.TempDir()
	other, err := modules.Compile([]byte("int other;"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "other.so"), other, 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "data.so"), other, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "text.so"), []byte("text"), 0o700))
	for args, want := range map[string]string{
		"missing.so":                   "no such file",
		"data.so":                      "execute permission",
		"text.so":                      "loadmodule text.so: ",
		"other.so":                     "does not export RedisModule_OnLoad",
		trie + " ENCODING 2":           "its RedisModule_OnLoad failed",
		trie + " --loadmodule " + trie: "its RedisModule_OnLoad failed",
	} {
		_, err := Start(Options{Modules: modulehost.New, Dir: dir, Args: strings.Fields("--loadmodule " + args)})
		expectError(t, err, want)
	}
}

func TestAFileThatNeedsAModuleNamesTheType(t *testing.T) {
	dir := t.TempDir()
	server, c := startIn(t, dir, "--loadmodule", moduleFile(t, "trie"))
	c.given("TRIE.INSERT words a")
	check(t, server.Close())
	_, err := Start(Options{Modules: modulehost.New, Dir: dir})
	expectError(t, err, `key "words" holds a value of the module type trie-demo, which is not loaded`)
}

func TestServersDoNotShareAModule(t *testing.T) {
	trie := moduleFile(t, "trie")
	first, second := connect(t, withModules(t, "--loadmodule", trie).Addr()), connect(t, withModules(t, "--loadmodule", trie).Addr())
	first.given("TRIE.INSERT words a", "TRIE.INSERT words b")
	second.expect("TRIE.STATS", "*2\r\n:0\r\n:0\r\n")
}

func TestASnapshotOfModuleValuesIsOneInstant(t *testing.T) {
	const keys = 20
	_, c := startIn(t, t.TempDir(), "--loadmodule", moduleFile(t, "trie"), "--enable-debug-command", "yes", "--rdb-key-save-delay", "5000")
	for i := range keys {
		c.given(fmt.Sprintf("TRIE.INSERT k%d before", i))
	}
	want := c.do("DEBUG DIGEST").Text
	c.given("BGSAVE")
	for i := range keys {
		c.given(fmt.Sprintf("TRIE.INSERT k%d after", i))
	}
	c.given("DEL k0 k1 k2 k3 k4")
	c.awaitInfo("rdb_bgsave_in_progress", "0")
	c.given("DEBUG RELOAD NOSAVE")
	c.expect("DEBUG DIGEST", "+"+want)
}

func TestAnAOFRewriteThatIsKnownToAbortIsNotCalled(t *testing.T) {
	c, expectLog := loggedServer(t, "--appendonly", "yes", "--aof-use-rdb-preamble", "no", "--enable-debug-command", "yes")
	c.given("MODULE LOAD "+moduleFile(t, "aborting"), "probe.box box 13", "BGREWRITEAOF")
	c.awaitInfo("aof_rewrite_in_progress", "0")
	c.awaitInfo("aof_last_bgrewrite_status", "ok")
	expectLog("the module type probe-box has no usable aof_rewrite")
	c.given("DEBUG LOADAOF")
	c.expect("probe.box box 0", ":13")
}

// The probe's aux_save aborts after 14. So does the C library when it finds the heap corrupt.
func TestAnAbortInASaveEndsTheServerAndLeavesTheOldFile(t *testing.T) {
	dir := expectCrash(t, "SIGABRT", "probe.box box 1", "SAVE", "probe.box box 14", "SAVE")
	_, c := startIn(t, dir, "--loadmodule", moduleFile(t, "probe"))
	c.expect("probe.box box 0", ":1")
}

// Redis ends its process for these, unless the module handles errors itself.
func TestRestoreRefusesFieldsThatAModuleDoesNotExpect(t *testing.T) {
	c := connect(t, withModules(t, "--loadmodule", moduleFile(t, "probe")).Addr())
	c.given("probe.box box 1")
	stored, err := rdb.Restore([]byte(c.do("DUMP box").Text), rdb.Version)
	check(t, err)
	box, _ := stored.(*rdb.Module)
	for _, fields := range [][]rdb.ModuleField{nil, box.Fields[:5], box.Fields[2:], append(box.Fields, box.Fields[0])} {
		payload, err := rdb.Dump(&rdb.Module{ID: box.ID, Fields: fields})
		check(t, err)
		_, err = c.Must("RESTORE", "box2", "0", string(payload))
		expectError(t, err, "Bad data format")
	}
	c.expect("probe.box box 2", ":1")
}

func TestModuleCommandsLeaveNoMemory(t *testing.T) {
	c := connect(t, withModules(t, "--loadmodule", moduleFile(t, "probe")).Addr())
	used := func() int {
		c.given("probe.memory", "probe.calls", "probe.keys", "probe.lists", "probe.hashes", "probe.zsets", "probe.box box 1", "FLUSHALL")
		info := c.do("INFO memory").Text
		return infoNumber(t, info, "used_memory") - infoNumber(t, info, "mem_clients_normal")
	}
	if first, second := used(), used(); first != second {
		t.Errorf("used_memory, without the client's buffers, went from %d to %d", first, second)
	}
}

func TestAModuleCannotNestScripts(t *testing.T) {
	c := connect(t, withModules(t, "--loadmodule", moduleFile(t, "probe")).Addr())
	c.expect(`EVAL "return redis.pcall('probe.as_user', 'EVAL', 'return 1', 0)" 0`, "-ERR a script cannot run within another")
	c.expect(`probe.as_user EVAL "return 1" 0`, ":1")
}

func TestCommandsOfAnUnloadedModuleFailInATransaction(t *testing.T) {
	c := connect(t, withModules(t, "--loadmodule", moduleFile(t, "myths"), "--enable-module-command", "yes").Addr())
	c.given("MULTI", "MODULE UNLOAD myths", "DECRBYFLOAT n 1")
	c.expect("EXEC", "*2\r\n+OK\r\n-ERR the module of 'decrbyfloat' was unloaded")
}

func TestConfigRewriteRecordsModules(t *testing.T) {
	dir, trie := t.TempDir(), moduleFile(t, "trie")
	path := filepath.Join(dir, "redis.conf")
	check(t, os.WriteFile(path, []byte("enable-module-command yes\nloadmodule "+moduleFile(t, "myths")+"\n"), 0o600))
	_, c := startIn(t, dir, path)
	c.given("MODULE UNLOAD myths", "MODULE LOAD "+trie+" ENCODING 0", "CONFIG REWRITE")
	if text := string(readFile(t, path)); strings.Contains(text, "myths") || !strings.Contains(text, trie+" ENCODING 0") {
		t.Errorf("the file became:\n%s", text)
	}
}
