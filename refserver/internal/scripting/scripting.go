// Package scripting owns EVAL's scripts and FUNCTION's libraries: their caches,
// the redis table that they call, and the conversion of values.
package scripting

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
	"github.com/respgauge/respgauge/refserver/internal/lua/extras"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// Host is one server's scripts and functions.
type Host struct {
	server    *engine.Server
	scripts   scriptCache
	libraries libraries
	// client is who a script's commands come from.
	client *engine.Client
	// request and words save most commands of a script their allocations.
	request [16][]byte
	words   [1024]byte
	running *run
	// evicted counts the scripts that were dropped from a full cache.
	evicted int64
}

// New returns a host without scripts or functions.
func New(s *engine.Server) *Host {
	h := &Host{server: s, client: s.NewLocalClient()}
	h.client.Set(engine.Script, true)
	h.libraries.host = h
	return h
}

// Handlers returns the part's commands.
func (h *Host) Handlers() engine.Handlers {
	return engine.Merge(h.evalCommands(), h.functionCommands())
}

// Libraries returns the functions, for snapshots.
func (h *Host) Libraries() snapshot.Libraries { return &h.libraries }

// Memory implements engine.MemoryHolder.
func (h *Host) Memory() int64 { return h.scripts.bytes + h.libraries.bytes }

// Report implements engine.Reporter.
func (h *Host) Report(info *engine.Info) {
	if info.Section == "Stats" {
		info.Int("evicted_scripts", h.evicted)
	}
	if info.Section == "Memory" {
		info.Size("used_memory_lua", h.scripts.bytes)
		info.Int("used_memory_vm_eval", h.scripts.bytes)
		info.Int("used_memory_vm_functions", h.libraries.bytes)
		info.Size("used_memory_vm_total", h.scripts.bytes+h.libraries.bytes)
		info.Int("used_memory_scripts_eval", h.scripts.bytes)
		info.Count("number_of_cached_scripts", len(h.scripts.bySHA))
		info.Count("number_of_functions", len(h.libraries.functions))
		info.Count("number_of_libraries", len(h.libraries.byName))
		info.Int("used_memory_functions", h.libraries.bytes)
		info.Size("used_memory_scripts", h.scripts.bytes+h.libraries.bytes)
	}
}

// ResetStats implements engine.Reporter.
func (h *Host) ResetStats() { h.evicted = 0 }

// newSandbox returns a machine in which no script can leave anything for the next.
func newSandbox(redis *lua.Table) *lua.Machine {
	m := lua.New()
	extras.Open(m.Globals)
	m.Globals.SetField("os", newOSLibrary())
	m.Globals.SetField("redis", redis.Value())
	m.Globals.SetField("pcall", lua.NewFunction("pcall", pcall))
	seal(m.Globals)
	return m
}

// newOSLibrary has only a clock. Scripts can use no more than the difference of two
// readings, so the time since it was made serves for the processor's time.
func newOSLibrary() lua.Value {
	start := time.Now()
	clock := func(c lua.Call) []lua.Value { return c.Return(lua.Number(time.Since(start).Seconds())) }
	return lua.NewRecord("clock", lua.NewFunction("clock", clock))
}

// seal makes a table read-only, and a missing name in it an error.
func seal(t *lua.Table) {
	t.SetMetatable(lua.NewRecord("__index", lua.NewFunction("?", func(c lua.Call) []lua.Value {
		c.Errorf("Script attempted to access nonexistent global variable '%s'", lua.Describe(c.Arg(2)))
		return nil
	})).Table())
	t.Freeze()
}

// pcall gives the text of a command's error, as it did before Redis raised tables.
func pcall(c lua.Call) []lua.Value {
	results := lua.PCall(c)
	if !lua.Truth(results[0]) {
		if text := field(results[1], "err"); text.Kind() == lua.StringKind {
			results[1] = text
		}
	}
	return results
}

// field returns nil unless v is a table.
func field(v lua.Value, name string) lua.Value {
	if t := v.Table(); t != nil {
		return t.Field(name)
	}
	return lua.Nil()
}
